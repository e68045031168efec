"""Opens what a visitor uploads or pastes, within limits."""

import contextlib
import itertools
import zipfile
from dataclasses import replace
from pathlib import Path

from ..files.columns import is_id, matching
from ..files.compression import unpacked
from ..files.documents.reading import Document, read_document
from ..files.opening import open_table
from ..files.pairs import open_side
from ..files.sides import text_column
from ..files.table import Reading, Table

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
    """Pasted rows often have no header. One has a few words in each cell, and no full stop."""
    (path := scratch / "pasted rows").write_text(text, encoding="utf-8", newline="")
    reading = replace(reading, encoding="utf-8")
    if reading.header_row is None:
        table = open_upload(path, replace(reading, header_row=0))
        cells = list(next(iter(table.records()))[1].values())
        like_names = all(len(c.split()) <= 3 and not c.endswith((".", "!", "?")) for c in cells)
        if not like_names and len(matching(cells, reading.known_columns)) < 2:
            return table
    return open_upload(path, reading)


def likely_columns(table: Table) -> dict[str, str | None]:
    """What the pickers start on, where the visitor sees and can change it."""
    ids = [column for column in table.columns if is_id(column)]
    found: dict[str, str | None] = {"id_column": ids[-1] if ids else None}
    for role in ("reference", "prediction"):
        found[f"{role}_column"] = None
        with contextlib.suppress(ValueError):
            found[f"{role}_column"] = text_column(table, role, found.get("reference_column"))
    texts = [column for column in table.columns if column not in ids]
    if len(texts) == 2:
        free = iter(column for column in texts if column not in found.values())
        for name in ("reference_column", "prediction_column"):
            found[name] = found[name] or next(free, None)
    return found


def _check_size(path: Path) -> None:
    with unpacked(path, path.name) as stream:  # a small file can unpack to a huge one
        size = len(stream.read((MOST_MEGABYTES << 20) + 1))
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            size = max(size, sum(member.file_size for member in archive.infolist()) // 10)
    if size > MOST_MEGABYTES << 20:
        raise ValueError(f"{path.name} is too large. {LIMITS} Use the command line for more.")
