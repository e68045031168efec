"""Opens what a visitor uploads or pastes, within limits."""

import itertools
import zipfile
from dataclasses import replace
from pathlib import Path

from ..basics.options import option
from ..documents.document import Document
from ..documents.reading import read_document
from ..files.columns import KNOWN, matching
from ..files.compression import unpacked
from ..files.kinds import is_binary_document
from ..files.opening import open_table
from ..files.pairs import open_side
from ..files.table import Reading, Table

MOST_MEGABYTES = 5
MOST_ROWS = 2000
MOST_CHARACTERS = 20_000
LIMITS = (
    f"Up to {MOST_MEGABYTES} MB and {MOST_ROWS:,} rows a file, "
    f"and {MOST_CHARACTERS:,} characters a text."
)


class RefusedUploadError(ValueError):
    """The file is of the wrong kind or over a limit, so it is taken off the page."""


def open_upload(
    file: str | Path, reading: Reading, one_side: bool = False, name: str | None = None
) -> Table:
    """A file for `one_side` may be plain lines."""
    _check_size(path := Path(file))
    name = name or path.name
    if is_binary_document(path):
        raise RefusedUploadError(f"{name} is a document. Open it on the tab “One pair”.")
    if one_side:
        table = open_side(path, "prediction", reading, name)
    else:
        table = open_table(path, reading, name=name)
    for count, (line, values) in enumerate(itertools.islice(table.records(), MOST_ROWS + 1), 1):
        if count > MOST_ROWS or any(len(str(v)) > MOST_CHARACTERS for v in values.values()):
            raise RefusedUploadError(f"{table.where(line)} is over the limit. {LIMITS}")
    return table


def open_document(file: str | Path, encoding: str | None = None) -> Document:
    _check_size(path := Path(file))
    if len((document := read_document(path, encoding, name=path.name)).text) > MOST_CHARACTERS:
        raise ValueError(f"{path.name} is too long. {LIMITS} Use the command line for more.")
    return document


def open_pasted(text: str, reading: Reading, scratch: Path) -> Table:
    """Unlike a file, pasted rows are not expected to open with a title."""
    (path := scratch / "pasted rows").write_text(text, encoding="utf-8", newline="")
    table = open_upload(path, reading := replace(reading, encoding="utf-8"))
    first = next(number for number, line in enumerate(text.split("\n"), 1) if line.strip())
    if _skips_rows(table, reading, first):
        return open_upload(path, replace(reading, header_row=0))
    return table


def _skips_rows(table: Table, reading: Reading, first: int) -> bool:
    """The rows above were taken for a title, though no usual name shows this to be a header."""
    is_late = reading.header_row is None and (table.header_row or 0) > first
    return is_late and not matching(table.columns, KNOWN)


def picked_column(table: Table, name: str, picked: str | None) -> str:
    """Only what a picker shows is scored."""
    if not picked:
        listed = ", ".join(repr(column[:40]) for column in table.columns[:50])
        raise ValueError(f"{table.name} has the columns {listed}. Name one with {option(name)}.")
    return table.find(picked, (), name)


def _check_size(path: Path) -> None:
    with unpacked(path, path.name) as stream:  # a small file can unpack to a huge one
        size = len(stream.read((MOST_MEGABYTES << 20) + 1))
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            size = max(size, sum(member.file_size for member in archive.infolist()) // 10)
    if size > MOST_MEGABYTES << 20:
        raise RefusedUploadError(
            f"{path.name} is too large. {LIMITS} Use the command line for more."
        )
