"""Measures `check` on a user's labelled rows, and suggests their `max_risk`."""

import random
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..basics.options import option
from ..basics.wording import counted
from ..files.labelled import LabelledPair, Labelling, source_key, split_name
from ..files.table import PathLike
from ..reports.tables import text_table
from ..text.inputs import Row

_FOLDS, _LEAST_ROWS = 5, 5
# Ratings between these say too little.
_FAULTY_UP_TO, _FAITHFUL_FROM = 60, 80
_SETTINGS = np.arange(5, 100) / 100


def read_labelled(
    file: PathLike, labelling: Labelling, split: str | None
) -> tuple[list[LabelledPair], list[str]]:
    """The rows that are clearly faithful or faulty, and notes for the user."""
    pairs, notes = labelling.read(file)
    pairs = [pair for pair in pairs if split is None or pair.split == split_name(split)]
    clear = [pair._replace(keeps=keeps) for pair in pairs if (keeps := _keeps(pair)) is not None]
    faithful = sum(bool(pair.keeps) for pair in clear)
    if min(faithful, len(clear) - faithful) < _LEAST_ROWS:
        raise ValueError(
            f"{file} has {faithful} faithful and {len(clear) - faithful} faulty rows, and needs "
            f"{_LEAST_ROWS} of each. Add rows, or name your labels with {option('keep')} and "
            f"{option('reverse')}."
        )
    left_out = f"{file}: left out {counted(len(pairs) - len(clear), 'row')} with no clear label."
    return clear, notes + [left_out] * (len(clear) < len(pairs))


def as_rows(pairs: Sequence[LabelledPair]) -> list[Row]:
    return [Row((pair.source,), pair.candidate) for pair in pairs]


def figures(
    pairs: Sequence[LabelledPair], risks: Sequence[float], max_risk: float, seed: int
) -> dict[str, Any]:
    """The suggested setting's rates are from rows, and sources, that did not choose it."""
    values, faulty = np.array(risks), np.array([not pair.keeps for pair in pairs])
    groups = [pair.group or source_key(pair.source) for pair in pairs]
    order = random.Random(seed).sample(sorted(set(groups)), len(set(groups)))
    fold_of = {group: number % _FOLDS for number, group in enumerate(order)}
    folds, limits = np.array([fold_of[group] for group in groups]), np.zeros(len(pairs))
    for fold in range(_FOLDS):
        others = folds != fold
        has_both = 0 < faulty[others].sum() < others.sum()
        limits[~others] = _best(values[others], faulty[others]) if has_both else max_risk
    good = np.sort(values[~faulty])
    below = sum(np.searchsorted(good, values[faulty], side) for side in ("left", "right"))
    return {
        "faithful": len(good),
        "faulty": int(faulty.sum()),
        "auc": float(np.mean(below) / 2 / len(good)),
        "now": {"max_risk": max_risk, **_rates(values, faulty, max_risk)},
        "suggested": {"max_risk": _best(values, faulty), **_rates(values, faulty, limits)},
    }


def as_text(facts: dict[str, Any]) -> str:
    rows = [
        [name, f"{own['max_risk']:g}", f"{own['faithful_pass']:.1%}", f"{own['faulty_fail']:.1%}"]
        for name, own in (("Now", facts["now"]), ("Suggested", facts["suggested"]))
    ]
    return (
        f"{facts['file']}: {facts['faithful']:,} faithful and {facts['faulty']:,} faulty rows. "
        f"The AUC of their risks is {facts['auc']:.3f}.\n\n"
        f"{text_table(['Setting', 'Max risk', 'Faithful rows pass', 'Faulty rows fail'], rows)}\n\n"
        f"{option('max_risk', facts['suggested']['max_risk'])} weighs both errors alike. Its rates "
        "are estimated on rows that did not choose it.\n"
    )


def _keeps(pair: LabelledPair) -> bool | None:
    if pair.keeps is not None or pair.rating is None:
        return pair.keeps
    return None if _FAULTY_UP_TO < pair.rating < _FAITHFUL_FROM else pair.rating >= _FAITHFUL_FROM


def _rates(risks: np.ndarray, faulty: np.ndarray, limit: Any) -> dict[str, float]:
    fails = (risks > limit) | (risks == 1)
    return {
        "faithful_pass": float(np.mean(~fails[~faulty])),
        "faulty_fail": float(np.mean(fails[faulty])),
    }


def _best(risks: np.ndarray, faulty: np.ndarray) -> float:
    """The middle one of the settings with the fewest errors."""
    right = np.array([sum(_rates(risks, faulty, limit).values()) for limit in _SETTINGS])
    best = _SETTINGS[right == right.max()]
    return float(best[len(best) // 2])
