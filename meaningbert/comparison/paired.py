"""Paired statistics, as pure functions of per-row numbers."""

from collections.abc import Iterator, Sequence

import numpy as np

_NUMBERS_AT_ONCE = 1 << 22


def mean_interval(values: np.ndarray, resamples: int, seed: int) -> tuple[float, float]:
    """The 95 % percentile bootstrap interval of the mean."""
    rng = np.random.default_rng(seed)
    means = [
        values[rng.integers(len(values), size=(count, len(values)))].mean(1)
        for count in _blocks(resamples, len(values))
    ]
    low, high = np.percentile(np.concatenate(means), [2.5, 97.5])
    return float(low), float(high)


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


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down correction for several comparisons."""
    order = np.argsort(p_values)
    stepped = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return np.minimum(stepped, 1.0)[np.argsort(order)].tolist()


def _blocks(resamples: int, size: int) -> Iterator[int]:
    step = max(1, _NUMBERS_AT_ONCE // size)
    return (min(step, resamples - start) for start in range(0, resamples, step))
