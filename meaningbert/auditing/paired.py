"""Paired statistics, as pure functions of per-row numbers."""

from collections.abc import Hashable, Iterator, Sequence

import numpy as np

# A bootstrap of fewer sources gives intervals that are too narrow.
FEW_UNITS = 20
_NUMBERS_AT_ONCE = 1 << 22


def unit_totals(table: np.ndarray, units: Sequence[Hashable]) -> tuple[np.ndarray, np.ndarray]:
    """Each system's sum of scores in each unit that is resampled whole, and the units' sizes."""
    numbers: dict[Hashable, int] = {}
    unit_of = [numbers.setdefault(unit, len(numbers)) for unit in units]
    return np.array([np.bincount(unit_of, scores) for scores in table]), np.bincount(unit_of)


def bootstrap_means(totals: np.ndarray, sizes: np.ndarray, resamples: int, seed: int) -> np.ndarray:
    """(systems, resamples). The systems share their draws, so differences are paired."""
    rng, means = np.random.default_rng(seed), []
    for count in _blocks(resamples, 32 * len(sizes)):  # small, to keep `score`'s memory flat
        drawn = rng.integers(len(sizes), size=(count, len(sizes)))
        means.append(np.array([own[drawn].sum(1) for own in totals]) / sizes[drawn].sum(1))
    return np.concatenate(means, axis=1)


def interval(draws: np.ndarray) -> list[float]:
    return np.percentile(draws, [2.5, 97.5]).tolist()


def sign_flip_p_value(differences: np.ndarray, resamples: int, seed: int) -> float:
    """A two-sided paired permutation test, exact when `resamples` can cover every outcome."""
    moved = differences[differences != 0]
    # Ties count as extreme, rounding errors included, so that no difference gives p = 1.
    threshold = abs(moved.sum()) - 1e-12 * np.abs(moved).sum()
    if len(moved) <= np.log2(resamples):
        flips = np.arange(2 ** len(moved))[:, None] >> np.arange(len(moved)) & 1
        return float(np.mean(np.abs((2 * flips - 1) @ moved) >= threshold))
    rng = np.random.default_rng(seed)
    extreme = sum(
        np.sum(np.abs((2 * rng.integers(2, size=(count, len(moved))) - 1) @ moved) >= threshold)
        for count in _blocks(resamples, len(moved))
    )
    return float((extreme + 1) / (resamples + 1))


def every_pair_p_values(totals: np.ndarray, resamples: int, seed: int) -> np.ndarray:
    """The same test for each two systems, as a matrix, from one set of flips."""
    systems, units = totals.shape
    if units <= np.log2(resamples):
        return np.array(
            [[sign_flip_p_value(a - b, resamples, seed) for b in totals] for a in totals]
        )
    sums, rng = totals.sum(1), np.random.default_rng(seed)
    thresholds = np.abs(sums[:, None] - sums) - 1e-12 * np.abs(totals).sum(1).max()
    extreme = np.zeros((systems, systems))
    for count in _blocks(resamples, max(units, systems)):
        flipped = totals @ (2.0 * rng.integers(2, size=(units, count), dtype=np.int8) - 1)
        for one in range(systems):
            gaps = np.abs(flipped[one:] - flipped[one])
            extreme[one, one:] += (gaps >= thresholds[one, one:, None]).sum(1)
    return (np.maximum(extreme, extreme.T) + 1) / (resamples + 1)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down correction for several comparisons."""
    order = np.argsort(p_values)
    stepped = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return np.minimum(stepped, 1.0)[np.argsort(order)].tolist()


def _blocks(resamples: int, size: int) -> Iterator[int]:
    step = max(1, _NUMBERS_AT_ONCE // size)
    return (min(step, resamples - start) for start in range(0, resamples, step))
