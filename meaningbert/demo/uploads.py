"""The limits on what a visitor may upload, and scoring it with a progress bar."""

import itertools
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..core.inputs import Row
from ..core.results import Result
from ..files.pairs import open_side
from ..files.tables import Table
from .one_pair import MOST_CHARACTERS

MOST_MEGABYTES = 5
MOST_ROWS = 2000
LIMITS = (
    f"Up to {MOST_MEGABYTES} MB and {MOST_ROWS:,} rows a file, "
    f"and {MOST_CHARACTERS:,} characters a text."
)
# Small, so that other visitors get a turn on the model during a long file.
_CHUNK_ROWS = 32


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


def open_upload(path: str, column: str | None, id_column: str | None) -> Table:
    check_size(Path(path))
    return check_table(open_side(path, column, id_column, name=Path(path).name))


class WithProgress:
    """A scorer that reports the share of rows done."""

    def __init__(self, scorer: Any, report: Callable[..., Any]) -> None:
        self._scorer, self._report = scorer, report
        self.signature, self._best_score = scorer.signature, scorer._best_score

    def score_rows(self, rows: list[Row]) -> Result:
        # Each distinct row once, so that equal rows get the very same score.
        distinct, parts = list(dict.fromkeys(rows)), {}
        for start in range(0, len(distinct), _CHUNK_ROWS):
            self._report((start, len(distinct)), desc="Scoring", unit="rows")
            chunk = distinct[start : start + _CHUNK_ROWS]
            result = self._scorer.score_rows(chunk)
            for n, row in enumerate(chunk):
                flags = ([0] * (n in found) for found in (result.truncated, result.blank))
                parts[row] = Result([result.scores[n]], next(flags), next(flags), self.signature)
        return Result.joined((parts[row] for row in rows), self.signature)
