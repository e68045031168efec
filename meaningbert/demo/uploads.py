"""Opens what a visitor uploads or pastes, within limits."""

import contextlib
import itertools
import zipfile
from dataclasses import replace
from pathlib import Path

from ..basics.options import option
from ..files.columns import is_id
from ..files.compression import unpacked
from ..files.documents.reading import Document, read_document
from ..files.opening import open_table
from ..files.pairs import open_side
from ..files.sides import text_column
from ..files.table import Reading, Table, as_text

MOST_MEGABYTES = 5
MOST_ROWS = 2000
MOST_CHARACTERS = 20_000
LIMITS = (
    f"Up to {MOST_MEGABYTES} MB and {MOST_ROWS:,} rows a file, "
    f"and {MOST_CHARACTERS:,} characters a text."
)


def open_upload(file: str | Path, reading: Reading, role: str | None = None) -> Table:
    """With a `role`, the file holds one side, and may be plain lines."""
    _check_size(path := Path(file))
    table = (
        open_side(path, role, reading, path.name)
        if role
        else open_table(path, reading, name=path.name)
    )
    for count, (line, values) in enumerate(itertools.islice(table.records(), MOST_ROWS + 1), 1):
        if count > MOST_ROWS or any(len(str(v)) > MOST_CHARACTERS for v in values.values()):
            raise ValueError(f"{table.where(line)} is over the limit. {LIMITS}")
    return table


def open_document(file: str | Path) -> Document:
    _check_size(path := Path(file))
    if len((document := read_document(path, name=path.name)).text) > MOST_CHARACTERS:
        raise ValueError(f"{path.name} is too long. {LIMITS} Use the command line for more.")
    return document


def open_pasted(text: str, reading: Reading, scratch: Path) -> Table:
    (path := scratch / "pasted rows").write_text(text, encoding="utf-8", newline="")
    return open_upload(path, replace(reading, encoding="utf-8"))


def likely_columns(table: Table) -> dict[str, str | None]:
    """What the pickers start on, where the visitor sees and can change it."""
    found: dict[str, str | None] = {"id_column": next(filter(is_id, table.columns[::-1]), None)}
    for role in ("reference", "prediction"):
        found[f"{role}_column"] = None
        with contextlib.suppress(ValueError):
            found[f"{role}_column"] = text_column(table, role, found.get("reference_column"))
    if len(texts := text_columns(table)) == 2:
        free = iter(column for column in texts if column not in found.values())
        for name in ("reference_column", "prediction_column"):
            found[name] = found[name] or next(free, None)
    return found


def likely_side(table: Table, role: str) -> str | None:
    with contextlib.suppress(ValueError):
        return text_column(table, role, alone=True)
    return texts[0] if len(texts := text_columns(table)) == 1 else None


def text_columns(table: Table) -> list[str]:
    """Those that are neither ids nor numbers."""
    rows = [values for _, values in itertools.islice(table.records(), 20)]
    return [
        column
        for column in table.columns
        if not is_id(column) and any(any(map(str.isalpha, as_text(r.get(column)))) for r in rows)
    ]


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
        raise ValueError(f"{path.name} is too large. {LIMITS} Use the command line for more.")
