"""Opens any supported file as a table whose rows can be read again and again."""

import contextlib
import itertools
import json
import os
import shutil
import sys
import tempfile
import weakref
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..core.extras import require
from .columns import KNOWN, normal
from .delimited import DelimitedFile
from .grid import SAMPLE_ROWS, body, column_names, filled, find_header
from .text import BadRowError, TextFile, without_ending

PathLike = str | os.PathLike[str]
Record = tuple[int, dict[str, Any]]

TABLE_SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet", ".xlsx")
_LARGEST_UNPACKED_WORKBOOK = 1 << 30


@dataclass(eq=False)
class Table:
    name: str
    path: Path
    columns: list[str]
    records: Callable[[], Iterable[Record]]
    unit: str = "line"
    notes: list[str] = field(default_factory=list)
    arrow_schema: Any = None
    plain: bool = False

    def where(self, number: int) -> str:
        return f"{self.name}, {self.unit} {number}"


def open_table(
    source: PathLike,
    wanted: Collection[str | None] = (),
    *,
    plain: bool = False,
    name: str | None = None,
) -> Table:
    """`source` may be "-". With `plain`, a file with no table extension has one text a line."""
    path = Path(source)
    name = name or ("standard input" if source == "-" else os.fspath(source))
    known = KNOWN | {normal(column) for column in wanted if column}
    if source != "-" and (not path.exists() or path.is_dir()):
        problem = "is a folder" if path.is_dir() else "does not exist"
        raise ValueError(f"{name} {problem}. Pass the path of a file.")
    if source != "-" and path.is_file():
        return _open(path, name, known, plain)
    # A pipe can be read only once, so it is copied.
    with (
        tempfile.NamedTemporaryFile(suffix=path.suffix, delete=False) as copy,
        contextlib.nullcontext(sys.stdin.buffer) if source == "-" else path.open("rb") as stream,
    ):
        shutil.copyfileobj(stream, copy)
    weakref.finalize(sys, Path(copy.name).unlink, missing_ok=True)  # at exit
    return _open(Path(copy.name), name, known, plain)


def _open(path: Path, name: str, known: Collection[str], plain: bool) -> Table:
    suffix = path.suffix.lower()
    with path.open("rb") as file:
        magic = file.read(4)
    if suffix == ".parquet" or magic == b"PAR1":
        return _open_parquet(path, name)
    if suffix in (".xlsx", ".xls") or magic == b"PK\x03\x04":
        return _open_workbook(path, name, known)
    text = TextFile(path, name)
    if plain and suffix not in TABLE_SUFFIXES:
        return Table(name, path, ["text"], lambda: _plain_lines(text), plain=True)
    first = next((line.strip() for line in text if line.strip()), "")
    if "json" in suffix or (suffix not in TABLE_SUFFIXES and first.startswith(("{", "["))):
        lines = suffix in (".jsonl", ".ndjson") and not first.startswith("[")
        return _open_json(text, path, first, lines)
    rows = DelimitedFile(text, "," if suffix == ".csv" else "\t", known)
    return Table(name, path, rows.columns, lambda: rows, notes=_title_note(name, rows.header_line))


def _title_note(name: str, header_line: int) -> list[str]:
    return [f"{name}: the header is on line {header_line}."] if header_line > 1 else []


def _plain_lines(text: TextFile) -> Iterator[Record]:
    return ((number, {"text": without_ending(line)}) for number, line in enumerate(text, 1))


def _open_json(text: TextFile, path: Path, first: str, lines: bool) -> Table:
    def read_lines() -> Iterator[Record]:
        for number, line in enumerate(text, 1):
            if line.strip():
                yield number, _as_record(_parse(line, text.name, number), text.name, "line", number)

    with contextlib.suppress(ValueError):
        several = len(list(itertools.islice(filter(str.strip, text), 2))) > 1
        lines = lines or (several and isinstance(json.loads(first), dict))
    table = Table(text.name, path, [], read_lines)
    if not lines:
        items = enumerate(_json_rows(_parse("".join(text), text.name, 1), text.name), 1)
        records = [(number, _as_record(item, text.name, "item", number)) for number, item in items]
        table.records, table.unit = lambda: records, "item"
    columns: dict[str, Any] = {}
    try:
        for _, values in table.records():
            columns.update(values)
    except BadRowError:
        if not columns:  # a later fault is raised when reading reaches it
            raise
    if not columns:
        raise ValueError(f"{text.name} has no rows. Give it one object for each pair.")
    table.columns = list(columns)
    return table


def _parse(text: str, name: str, first_line: int) -> Any:
    try:
        return json.loads(text.rstrip(), strict=False)
    except json.JSONDecodeError as error:
        raise BadRowError(
            f"{name}, line {first_line + error.lineno - 1}: not valid JSON ({error.msg}, near "
            f"{error.doc[max(0, error.pos - 20) : error.pos + 20]!r}). Correct that line."
        ) from None


def _json_rows(document: Any, name: str) -> list[Any]:
    """A list of rows, an object that wraps one, an object of columns, or a single row."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    lists = {key: value for key, value in document.items() if isinstance(value, list)}
    wrapped = [rows for rows in lists.values() if rows and isinstance(rows[0], dict)]
    if len(wrapped) == 1:
        return wrapped[0]
    if len(lists) < len(document):
        return [document]
    if len({len(column) for column in lists.values()}) > 1:
        counts = ", ".join(f"{len(column)} in {key!r}" for key, column in lists.items())
        raise ValueError(f"{name} has lists of unequal length: {counts}. Make them equal.")
    return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]


def _as_record(item: Any, name: str, unit: str, number: int) -> dict[str, Any]:
    if not isinstance(item, dict | str):
        raise BadRowError(
            f"{name}, {unit} {number}: got {str(item)[:40]}. Write each row as a JSON object."
        )
    return item if isinstance(item, dict) else {"text": item}


def _open_parquet(path: Path, name: str) -> Table:
    import pyarrow
    from pyarrow import parquet

    def read() -> Iterator[Record]:
        # Buffered reads keep memory flat even when the file is one large row group.
        with parquet.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
            batches = file.iter_batches(2048, use_threads=False)
            yield from enumerate((row for batch in batches for row in batch.to_pylist()), 1)

    try:
        schema = parquet.read_schema(path)
    except pyarrow.ArrowException:
        raise ValueError(f"{name} is not a whole Parquet file. Export it again.") from None
    return Table(name, path, schema.names, read, unit="row", arrow_schema=schema)


def _open_workbook(path: Path, name: str, known: Collection[str]) -> Table:
    openpyxl = require("openpyxl", "xlsx")
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > _LARGEST_UNPACKED_WORKBOOK:
                raise ValueError("it unpacks to over 1 GB")
        with path.open("rb") as file:
            sheets = {}
            for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # some writers record a wrong size
                rows = ((n, list(map(_cell_value, row))) for n, row in enumerate(sheet.rows, 1))
                if kept := [row for row in rows if filled(row[1])]:
                    sheets[sheet.title] = kept
    except (zipfile.BadZipFile, KeyError, OSError, SyntaxError, ValueError) as error:
        raise ValueError(f"Could not read {name} ({error}). Save it as xlsx or CSV.") from None
    if not sheets:
        raise ValueError(f"{name} is empty. Give it a header and one pair a row.")
    title, cells = next(iter(sheets.items()))
    width = max(len(row) for _, row in cells)
    cells = [(number, row + [""] * (width - len(row))) for number, row in cells]
    header = find_header(cells[:SAMPLE_ROWS], known)
    notes = [f"{name}: read only the first sheet, {title!r}."] if len(sheets) > 1 else []
    notes += _title_note(name, header[0])
    columns = column_names(header, name)
    return Table(name, path, columns, lambda: body(cells, header, name), "row", notes)


def _cell_value(cell: Any) -> Any:
    if isinstance(cell.value, str):
        return require("openpyxl.utils.escape", "xlsx").unescape(cell.value)
    return "" if cell.value is None else cell.value
