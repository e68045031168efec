"""Tests whether one model agrees with the labels better than another."""

import itertools
from collections.abc import Callable, Iterator, Mapping

import numpy as np

from ..basics.extras import require
from ..basics.wording import counted
from ..files.labelled import LabelledPair, source_key
from . import figures, paired
from .report import Audit, Contrast

Figure = Callable[[np.ndarray, np.ndarray], float | None]
_FEWEST_RESAMPLES = 1000


def contrasts(
    sets: Mapping[str, list[LabelledPair]], audits: Mapping[str, Audit], resamples: int, seed: int
) -> list[Contrast]:
    """Every two models on each file: by Pearson's r on ratings, and by the AUC on classes."""
    found: list[Contrast] = []
    for file, rows in sets.items():
        for title, figure, labels in (
            ("Pearson", _pearson, [row.rating for row in rows]),
            ("AUC", _auc, [row.keeps for row in rows]),
        ):
            if own := [n for n, label in enumerate(labels) if label is not None]:
                scores = {name: np.array(audit.scores[file])[own] for name, audit in audits.items()}
                sources = [rows[n].group or source_key(rows[n].source) for n in own]
                given = np.array([labels[n] for n in own])
                found += _tested(file, title, figure, scores, given, sources, resamples, seed)
    return found


def _tested(
    file: str,
    title: str,
    figure: Figure,
    scores: dict[str, np.ndarray],
    labels: np.ndarray,
    sources: list[str],
    resamples: int,
    seed: int,
) -> Iterator[Contrast]:
    """A paired bootstrap of whole sources, with Holm's correction."""
    values = {name: v for name, own in scores.items() if (v := figure(own, labels)) is not None}
    tests = list(itertools.combinations(sorted(values, key=lambda name: -values[name]), 2))
    count = len(set(sources))
    resamples = max(resamples, _FEWEST_RESAMPLES) if count >= paired.FEW_UNITS else 0
    draws = [
        {name: figure(scores[name][rows], labels[rows]) for name in values}
        for rows in figures.resampled_rows(sources, resamples, seed)
    ]
    gaps = [np.array([(own[a] or 0) - (own[b] or 0) for own in draws]) for a, b in tests]
    raw = [_p(values[a] - values[b], own, count) for (a, b), own in zip(tests, gaps, strict=True)]
    for (a, b), own, p in zip(tests, gaps, paired.holm(raw) if tests else (), strict=True):
        facts = f"{title} {values[a]:.3f} against {values[b]:.3f}"
        level = f"p = {p:.4f}" if p >= 5e-5 else "p < 0.0001"
        if not resamples:
            said = f"{a} and {b} cannot be told apart on only {counted(count, 'source')} ({facts})."
        elif p < 0.05:
            said = f"{a} agrees with the labels significantly better than {b} ({facts}, {level})."
        else:
            said = f"The gap between {a} and {b} could be chance ({facts}, {level})."
        ends, shown = (paired.interval(own), p) if resamples else (None, None)
        yield Contrast(file, title.lower(), a, b, [values[a], values[b]], ends, shown, said)


def _p(gap: float, draws: np.ndarray, sources: int) -> float:
    """Student's t on the bootstrap's spread. Its percentiles overstate a gap on few sources."""
    if not gap or not len(draws):
        return 1.0
    spread = max(draws.std() * (sources / (sources - 1)) ** 0.5, 1e-12)
    return float(2 * require("scipy.stats", "audit").t.sf(gap / spread, sources - 1))


def _pearson(scores: np.ndarray, ratings: np.ndarray) -> float | None:
    varies = np.ptp(scores) > 0 and np.ptp(ratings) > 0
    # Rounded, so that two scales of the same scores tie.
    return round(float(np.corrcoef(scores, ratings)[0, 1]), 12) if varies else None


def _auc(scores: np.ndarray, keeps: np.ndarray) -> float | None:
    return figures.auc(scores[keeps], scores[~keeps])
