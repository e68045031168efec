"""Excel workbooks."""

import datetime
import re
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ...basics.extras import require
from ..grid import SAMPLE_ROWS, body, column_names, filled, find_header
from ..table import FORMAT_VERSION, Format, Output, Source, Table, as_text

XLSX_ROWS, XLSX_CHARACTERS = 1_048_575, 32_767
_LARGEST_UNPACKED_WORKBOOK = 1 << 30
# XML cannot hold most control characters, so xlsx spells them _x0001_.
_XLSX_ESCAPED = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


class Workbook(Format):
    suffixes = (".xlsx",)
    magic = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # the second is .xls, which gets advice

    def read(self, source: Source) -> Table:
        path, name, openpyxl = source.path, source.name, require("openpyxl", "xlsx")
        try:
            with zipfile.ZipFile(path) as archive:
                if (
                    sum(member.file_size for member in archive.infolist())
                    > _LARGEST_UNPACKED_WORKBOOK
                ):
                    raise ValueError("it unpacks to over 1 GB")
            with path.open("rb") as file:
                sheets = {}
                for sheet in openpyxl.load_workbook(
                    file, read_only=True, data_only=True
                ).worksheets:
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
        header = find_header(cells[:SAMPLE_ROWS], source.reading.known_columns)
        source.notes += [f"{name}: read only the first sheet, {title!r}."] * (len(sheets) > 1)
        return Table(
            source, column_names(header, source), lambda: body(cells, header, source), "row"
        )

    def write(self, path: Path, suffix: str, output: Output) -> None:
        openpyxl = require("openpyxl", "xlsx")
        workbook = openpyxl.Workbook(write_only=True)
        workbook.properties.description, workbook.properties.version = (
            output.signature,
            str(FORMAT_VERSION),
        )
        sheet = workbook.create_sheet("Scores")

        def cell(value: Any, number: int) -> Any:
            exact_number = isinstance(value, int | float) and abs(value) < 1e15
            naive_date = isinstance(value, datetime.date) and not getattr(value, "tzinfo", None)
            if value is None or exact_number or naive_date:
                return value
            text = _XLSX_ESCAPED.sub(lambda found: f"_x{ord(found[0]):04X}_", as_text(value))
            self.check_row(number, [text])
            made = openpyxl.cell.WriteOnlyCell(sheet, text)
            made.data_type = "s"  # never a formula
            return made

        for number, values in enumerate(output.grid()):
            sheet.append([cell(value, number) for value in values])
        workbook.save(path)

    def check_row(self, number: int, values: Iterable[Any]) -> None:
        require("openpyxl", "xlsx")
        if number > XLSX_ROWS or any(len(as_text(value)) > XLSX_CHARACTERS for value in values):
            raise ValueError(
                f"Row {number} does not fit in xlsx, which holds {XLSX_ROWS:,} rows and "
                f"{XLSX_CHARACTERS:,} characters a cell. Write .jsonl or .parquet instead."
            )


def _cell_value(cell: Any) -> Any:
    if isinstance(cell.value, str):
        return require("openpyxl.utils.escape", "xlsx").unescape(cell.value)
    return "" if cell.value is None else cell.value
