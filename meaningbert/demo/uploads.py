"""The limits on what a visitor may upload."""

import itertools
import zipfile
from pathlib import Path

from ..files.pairs import open_side
from ..files.table import Reading, Table
from .one_pair import MOST_CHARACTERS

MOST_MEGABYTES = 5
MOST_ROWS = 2000
LIMITS = (
    f"Up to {MOST_MEGABYTES} MB and {MOST_ROWS:,} rows a file, "
    f"and {MOST_CHARACTERS:,} characters a text."
)


def check_size(path: Path) -> None:
    size = path.stat().st_size
    if zipfile.is_zipfile(path):  # a small workbook can unpack to a huge one
        with zipfile.ZipFile(path) as archive:
            size = max(size, sum(member.file_size for member in archive.infolist()) // 10)
    if size > MOST_MEGABYTES << 20:
        raise ValueError(f"{path.name} is too large. {LIMITS} Use the command line for more.")


def check_table(table: Table) -> Table:
    records = itertools.islice(table.records(), MOST_ROWS + 1)
    for count, (line, values) in enumerate(records, 1):
        if count > MOST_ROWS or any(len(str(v)) > MOST_CHARACTERS for v in values.values()):
            raise ValueError(f"{table.where(line)} is over the limit. {LIMITS}")
    return table


def open_upload(path: str, role: str, reading: Reading) -> Table:
    check_size(Path(path))
    return check_table(open_side(path, role, reading, name=Path(path).name))
