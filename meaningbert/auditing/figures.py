"""The audit's statistics, as pure functions of scores and labels."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..basics.extras import require
from .paired import FEW_UNITS
from .report import Agreement, Class, Control, Estimate, Separation, Symmetry, Threshold

_FOLDS = 10


def agreement(
    scores: np.ndarray, ratings: np.ndarray, sources: Sequence[str], resamples: int, seed: int
) -> Agreement:
    """Correlations and RMSE with 95 % intervals. Rewrites of one source are resampled together."""
    count = len(set(sources))
    drawn = resampled_rows(sources, resamples if count >= FEW_UNITS else 0, seed)
    draws = [_agreement(scores[rows], ratings[rows]) for rows in drawn]
    figures = {}
    for name, value in _agreement(scores, ratings).items():
        values = [draw[name] for draw in draws if draw[name] is not None]
        low, high = (
            np.percentile(np.array(values), [2.5, 97.5]).tolist() if values else (None, None)
        )
        figures[name] = Estimate(value, low, high)
    return Agreement(len(scores), count, **figures)


def resampled_rows(sources: Sequence[str], resamples: int, seed: int) -> Iterator[np.ndarray]:
    _, source_of = np.unique(sources, return_inverse=True)
    count, rng = source_of.max() + 1, np.random.default_rng(seed)
    for _ in range(resamples):
        copies = np.bincount(rng.integers(count, size=count), minlength=count)[source_of]
        yield np.repeat(np.arange(len(sources)), copies)


def auc(kept: np.ndarray, flipped: np.ndarray) -> float | None:
    if not (len(kept) and len(flipped)):
        return None
    ranks = require("scipy.stats", "audit").rankdata(np.concatenate([kept, flipped]))
    return float((ranks[: len(kept)].mean() - (len(kept) + 1) / 2) / len(flipped))


def separation(
    scores: np.ndarray, labels: Sequence[str], keeps: Sequence[bool | None]
) -> Separation:
    """Each class's mean, and the chance that a keeping pair outscores a reversing one."""
    kept, flipped = (scores[[k is wanted for k in keeps]] for wanted in (True, False))
    classes = {}
    for label, verdict in sorted(dict(zip(labels, keeps, strict=True)).items()):
        chosen = scores[[other == label for other in labels]]
        classes[label] = Class(len(chosen), float(chosen.mean()), verdict)
    return Separation(auc(kept, flipped), classes)


def threshold(
    scores: np.ndarray, good: np.ndarray, sources: Sequence[str], seed: int
) -> Threshold | None:
    """Cross-validated over sources. None if some fold would have to choose with one class."""
    names, source_of = np.unique(sources, return_inverse=True)
    fold_of = np.random.default_rng(seed).permutation(len(names))[source_of] % _FOLDS
    accepted = np.zeros(len(scores), dtype=bool)
    for fold in np.unique(fold_of):
        held = fold_of == fold
        if len(set(good[~held])) < 2:
            return None
        accepted[held] = scores[held] >= _best_cut(scores[~held], good[~held])
    errors = _percent(~accepted[good]), _percent(accepted[~good])
    return Threshold(_best_cut(scores, good), *errors, int(good.sum()), int((~good).sum()))


def _best_cut(scores: np.ndarray, good: np.ndarray) -> float:
    """Half-way between two scores, where the two error rates have their smallest sum."""
    values = np.unique(scores)
    cuts = (values[1:] + values[:-1]) / 2 if len(values) > 1 else values
    below = [np.searchsorted(np.sort(scores[own]), cuts) / own.sum() for own in (good, ~good)]
    return float(cuts[np.argmin(below[0] - below[1])])


def control(scores: np.ndarray, high: bool) -> Control | None:
    """The percentage of rounded scores within 5 to 1 points of the right end of the scale."""
    if not len(scores):
        return None
    rounded, side = np.round(scores), "at_least" if high else "at_most"
    limits = range(95, 100) if high else range(5, 0, -1)
    shares = {str(t): _percent(rounded >= t if high else rounded <= t) for t in limits}
    return Control(len(scores), float(scores.mean()), side, shares)


def symmetry(forward: np.ndarray, backward: np.ndarray) -> Symmetry:
    gaps = np.abs(forward - backward)
    figures = gaps.mean(), np.median(gaps), gaps.max(), _percent(gaps > 10)
    return Symmetry(len(gaps), *map(float, figures))


def _agreement(scores: np.ndarray, ratings: np.ndarray) -> dict[str, float | None]:
    stats = require("scipy.stats", "audit")
    varies = np.ptp(scores) > 0 and np.ptp(ratings) > 0
    tests = {"pearson": stats.pearsonr, "spearman": stats.spearmanr, "kendall": stats.kendalltau}
    figures = {name: float(f(scores, ratings)[0]) if varies else None for name, f in tests.items()}
    return {**figures, "rmse": float(np.sqrt(np.mean((scores - ratings) ** 2)))}


def _percent(flags: np.ndarray) -> float:
    return float(100 * flags.mean())
