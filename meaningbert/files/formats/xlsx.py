"""Excel workbooks."""

import contextlib
import datetime
import io
import re
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ...basics.extras import require
from ...basics.options import option
from ..compression import unpacked
from ..grid import SAMPLE_ROWS, Cells, body, column_names, filled, find_header
from ..table import FORMAT_VERSION, Format, Output, Source, Table, as_text

XLSX_ROWS, XLSX_CHARACTERS = 1_048_575, 32_767
_LARGEST_UNPACKED_WORKBOOK = 1 << 30
# XML cannot hold most control characters, so xlsx spells them _x0001_.
_XLSX_ESCAPED = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


class Workbook(Format):
    suffixes = (".xlsx",)
    most_characters = XLSX_CHARACTERS
    magic = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # the second is .xls, which gets advice

    def read(self, source: Source) -> Table:
        name, wanted, sheets = source.name, source.reading.sheet, _read_sheets(source)
        if not sheets:
            raise ValueError(f"{name} is empty. Give it a header and one pair a row.")
        listed = f"Its sheets are {', '.join(map(repr, sheets))}: pick one with {option('sheet')}."
        title = next(
            (t for t in sheets if wanted is None or t.casefold() == wanted.casefold()), None
        )
        if title is None:
            raise ValueError(f"{name} has no data in a sheet named {wanted!r}. {listed}")
        width = max(len(row) for _, row in sheets[title])
        cells = [(number, row + [""] * (width - len(row))) for number, row in sheets[title]]
        header = find_header(cells[:SAMPLE_ROWS], source)
        if len(sheets) > 1:
            source.notes.append(f"{name}: read only the sheet {title!r}. {listed}")
            source.advice = f"{source.advice} That is the sheet {title!r}. {listed}".strip()
        return Table(
            source,
            column_names(header, source),
            lambda: body(cells, header, source),
            "row",
            header_row=header[0],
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

        # In memory, since an archive that fails half-way fails again, loudly, when it is freed.
        packed = io.BytesIO()
        try:
            for number, values in enumerate(output.grid()):
                sheet.append([cell(value, number) for value in values])
            if output.notices:
                notices = workbook.create_sheet("Notices")
                for notice in output.notices:
                    notices.append([cell(notice, 0)])
            workbook.save(packed)
        except BaseException as error:
            for unfinished in (sheet._rows, sheet._writer):  # noqa: SLF001
                with contextlib.suppress(Exception):
                    unfinished.close()
            if type(error).__name__ == "SerialisationError":  # lxml's name for a failed write
                raise OSError(f"Could not write a temporary file ({error})") from None
            raise
        path.write_bytes(packed.getbuffer())

    def check_row(self, number: int, values: Iterable[Any]) -> None:
        require("openpyxl", "xlsx")
        if number > XLSX_ROWS or any(len(as_text(value)) > XLSX_CHARACTERS for value in values):
            raise ValueError(
                f"Row {number} does not fit in xlsx, which holds {XLSX_ROWS:,} rows and "
                f"{XLSX_CHARACTERS:,} characters a cell. Write .jsonl or .parquet instead."
            )


def _read_sheets(source: Source) -> dict[str, list[Cells]]:
    openpyxl, sheets = require("openpyxl", "xlsx"), {}
    try:
        with unpacked(source.path, source.name) as file:
            members = zipfile.ZipFile(file).infolist()
            if sum(member.file_size for member in members) > _LARGEST_UNPACKED_WORKBOOK:
                raise ValueError("it unpacks to over 1 GB")
            for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # some writers record a wrong size
                rows = ((n, list(map(_cell_value, row))) for n, row in enumerate(sheet.rows, 1))
                if kept := [row for row in rows if filled(row[1])]:
                    sheets[sheet.title] = kept
    except (zipfile.BadZipFile, KeyError, OSError, SyntaxError, ValueError) as error:
        raise ValueError(
            f"Could not read {source.name} ({error}). Save it as xlsx or CSV."
        ) from None
    return sheets


def _cell_value(cell: Any) -> Any:
    if not isinstance(cell.value, str):
        return "" if cell.value is None else cell.value
    text = require("openpyxl.utils.escape", "xlsx").unescape(cell.value)
    # An emoji may be spelled as its two UTF-16 halves.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
