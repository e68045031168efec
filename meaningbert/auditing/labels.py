"""Sets one file's scores against its labels."""

from collections.abc import Set

import numpy as np

from ..files.labelled import LabelledPair, source_key
from ..text.inputs import Pair
from . import figures
from .report import FileFigures, Misjudged

# Where a file has ratings and no classes, a pair is good from this rating up.
GOOD_RATING = 70
_WORST_SHOWN = 5


def file_figures(
    name: str,
    rows: list[LabelledPair],
    scores: np.ndarray,
    truncated: Set[Pair] | None,
    resamples: int,
    seed: int,
    split: bool = True,
) -> FileFigures:
    sources = np.array([row.group or source_key(row.source) for row in rows])
    ratings = classes = cut = None
    if rated := [n for n, row in enumerate(rows) if row.rating is not None]:
        given = np.array([rows[n].rating for n in rated])
        ratings = figures.agreement(scores[rated], given, list(sources[rated]), resamples, seed)
    if classed := [n for n, row in enumerate(rows) if row.label]:
        labels, keeps = [str(rows[n].label) for n in classed], [rows[n].keeps for n in classed]
        classes = figures.separation(scores[classed], labels, keeps)
    aims = {n: aim for n, row in enumerate(rows) if (aim := _aim(row)) is not None}
    if aims:
        good = np.array(
            [aims[n] >= GOOD_RATING if rows[n].keeps is None else rows[n].keeps for n in aims]
        )
        cut = figures.threshold(scores[list(aims)], good, list(sources[list(aims)]), seed)
    worst = [
        Misjudged(rows[n].where, float(scores[n]), _expected(rows[n]), *rows[n][:2])
        for n in sorted(aims, key=lambda n: -abs(scores[n] - aims[n]))[:_WORST_SHOWN]
    ]
    groups = []
    for value in sorted({row.by for row in rows if split and row.by is not None}):
        own = [n for n, row in enumerate(rows) if row.by == value]
        groups.append(
            file_figures(
                value, [rows[n] for n in own], scores[own], truncated, resamples, seed, False
            )
        )
    count = None if truncated is None else sum(row[:2] in truncated for row in rows)
    return FileFigures(name, len(rows), ratings, classes, cut, worst, groups, count)


def _aim(row: LabelledPair) -> float | None:
    return row.rating if row.rating is not None or row.keeps is None else 100.0 * row.keeps


def _expected(row: LabelledPair) -> float | str:
    return str(row.label) if row.rating is None else row.rating
