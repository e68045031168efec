"""Sums up a run's scores in memory that does not grow with its rows."""

import math
import zlib
from collections.abc import Iterable

import numpy as np

from ..files.labelled import source_key
from ..scoring.result import Result
from ..text.inputs import Row

# Past this many sources, new ones share a unit by their hash. Such units are independent too.
_MOST_UNITS = 2000


class Tally:
    """`totals` and `sizes` are by unit: a source, whose rows are resampled together."""

    def __init__(self, results: Iterable[Result], rows: Iterable[Row]) -> None:
        self.nrefs: set[int] = set()
        units: dict[str, int] = {}
        totals, sizes = [0.0] * _MOST_UNITS, [0] * _MOST_UNITS
        scores = (score for result in results for score in result.scores)
        for score, row in zip(scores, rows, strict=True):
            key = "\0".join(map(source_key, row.references))
            if len(units) < _MOST_UNITS:
                units.setdefault(key, len(units))
            unit = units[key] if key in units else zlib.crc32(key.encode()) % _MOST_UNITS
            totals[unit] += score
            sizes[unit] += 1
            self.nrefs.add(len(row.references))
        self.totals, self.sizes = np.array(totals[: len(units)]), np.array(sizes[: len(units)])
        self.rows = sum(sizes)
        self.mean = math.fsum(totals) / self.rows if self.rows else math.nan
