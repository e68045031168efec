"""Writes rows in the format of a file's extension. A file appears only when it is whole."""

import csv
import datetime
import itertools
import json
import re
import types
import warnings
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from ..core.extras import require
from .atomic import replacing
from .tables import TABLE_SUFFIXES, Table

Rows = Callable[[], Iterable[dict[str, Any]]]

FORMAT_VERSION = 1
XLSX_ROWS, XLSX_CHARACTERS = 1_048_575, 32_767
_FORMULA = re.compile(r"\s*(?:[=@]|[+-](?![\d.,]+$))")
# XML cannot hold most control characters, so xlsx spells them _x0001_.
_XLSX_ESCAPED = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def check_output(
    path: Path, inputs: Sequence[Table], suffixes: Sequence[str] = TABLE_SUFFIXES
) -> None:
    if path.exists() and any(path.samefile(table.path) for table in inputs):
        raise ValueError(f"{path} is also an input, and would be overwritten. Choose another path.")
    if path.suffix.lower() not in suffixes:
        raise ValueError(f"Cannot write {path}. End its name with one of: {', '.join(suffixes)}.")
    if path.is_dir() or not path.parent.is_dir():
        raise ValueError(f"Cannot write {path}. Name a file in a folder that exists.")
    if path.suffix.lower() == ".xlsx":
        require("openpyxl", "xlsx")


def write_table(
    path: Path, columns: list[str], rows: Rows, signature: str, schema: Any = None
) -> None:
    """`schema` gives the Arrow types of columns that came from a Parquet file."""
    suffix = path.suffix.lower()
    with replacing(path) as draft:
        if suffix == ".parquet":
            _write_parquet(draft, columns, rows, signature, schema)
        elif suffix == ".xlsx":
            _write_workbook(draft, columns, rows, signature)
        else:
            with draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
                if suffix in (".csv", ".tsv"):
                    _write_delimited(file, columns, rows, "," if suffix == ".csv" else "\t")
                else:
                    _write_json(file, rows, as_array=suffix == ".json")


def check_fits_workbook(number: int, values: Iterable[Any]) -> None:
    if number > XLSX_ROWS or any(len(_as_text(value)) > XLSX_CHARACTERS for value in values):
        raise ValueError(
            f"Row {number} does not fit in xlsx, which holds {XLSX_ROWS:,} rows and "
            f"{XLSX_CHARACTERS:,} characters a cell. Write .jsonl or .parquet instead."
        )


def _as_text(value: Any) -> str:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return "" if value is None else str(value)


def _with_header(columns: list[str], rows: Rows) -> Iterable[list[Any]]:
    yield list(columns)
    yield from ([row.get(column) for column in columns] for row in rows())


def _write_delimited(file: Any, columns: list[str], rows: Rows, delimiter: str) -> None:
    # The writer quotes a lone CR only if its own line ending has one, so that is swapped after.
    unix_lines = types.SimpleNamespace(write=lambda line: file.write(line[:-2] + "\n"))
    writer, formulas = csv.writer(unix_lines, delimiter=delimiter), 0
    for cells in _with_header(columns, rows):
        formulas += sum(isinstance(cell, str) and bool(_FORMULA.match(cell)) for cell in cells)
        writer.writerow(map(_as_text, cells))
    if formulas:
        warnings.warn(
            f"{formulas} cells open with =, +, - or @, which a spreadsheet may run as a formula. "
            "They are written unchanged: for a spreadsheet, write .xlsx instead.",
            stacklevel=3,
        )


def _write_json(file: Any, rows: Rows, as_array: bool) -> None:
    file.write("[" * as_array)
    for number, row in enumerate(rows()):
        line = json.dumps(row, ensure_ascii=False, default=str)
        # Escaped, because many programs split lines at these too.
        line = re.sub("[\x85\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", line)
        file.write(f"{',' * (number > 0)}\n{line}" if as_array else f"{line}\n")
    file.write("\n]\n" * as_array)


def _write_workbook(path: Path, columns: list[str], rows: Rows, signature: str) -> None:
    openpyxl = require("openpyxl", "xlsx")
    workbook = openpyxl.Workbook(write_only=True)
    workbook.properties.description, workbook.properties.version = signature, str(FORMAT_VERSION)
    sheet = workbook.create_sheet("Scores")

    def cell(value: Any, number: int) -> Any:
        exact_number = isinstance(value, int | float) and abs(value) < 1e15
        naive_date = isinstance(value, datetime.date) and not getattr(value, "tzinfo", None)
        if value is None or exact_number or naive_date:
            return value
        text = _XLSX_ESCAPED.sub(lambda found: f"_x{ord(found[0]):04X}_", _as_text(value))
        check_fits_workbook(number, [text])
        made = openpyxl.cell.WriteOnlyCell(sheet, text)
        made.data_type = "s"  # never a formula
        return made

    for number, values in enumerate(_with_header(columns, rows)):
        sheet.append([cell(value, number) for value in values])
    workbook.save(path)


def _write_parquet(path: Path, columns: list[str], rows: Rows, signature: str, schema: Any) -> None:
    import pyarrow
    from pyarrow import parquet

    kinds = {field.name: field.type for field in schema or ()}
    seen: dict[str, set[Any]] = {column: set() for column in columns if column not in kinds}
    for row in rows():
        for column, found in seen.items():
            if (value := row.get(column)) is not None:
                found.add(_arrow_type(pyarrow, value))
    as_text = set()
    for column, found in seen.items():
        found = {pyarrow.float64()} if found == {pyarrow.int64(), pyarrow.float64()} else found
        if len(found) != 1 or None in found:  # mixed or nested values are kept as JSON text
            as_text.add(column)
        kinds[column] = pyarrow.string() if column in as_text else found.pop()
    metadata = {"meaningbert_format": str(FORMAT_VERSION), "meaningbert_signature": signature}
    layout = pyarrow.schema([(column, kinds[column]) for column in columns], metadata)
    remaining = (
        row | {c: _as_text(row[c]) for c in as_text if row.get(c) is not None} for row in rows()
    )
    with parquet.ParquetWriter(path, layout) as writer:
        while batch := list(itertools.islice(remaining, 8192)):
            writer.write_table(pyarrow.Table.from_pylist(batch, layout))


def _arrow_type(pyarrow: Any, value: Any) -> Any:
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return pyarrow.list_(pyarrow.string())
    if type(value) is int:
        return pyarrow.int64() if abs(value) < 2**53 else None
    return {str: pyarrow.string(), float: pyarrow.float64(), bool: pyarrow.bool_()}.get(type(value))
