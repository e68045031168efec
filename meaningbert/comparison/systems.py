"""Scores several systems on the rows they share, and tests each against the first."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..basics.options import check_count
from ..files.table import PathLike
from ..scoring.registry import resolve_scorer
from ..scoring.scorer import Scorer
from ..text.inputs import Row, as_list, check_rows
from .paired import holm, mean_interval, sign_flip_p_value
from .result import Comparison, System


def compare(
    references: Any,
    predictions: Mapping[str, Any],
    model: PathLike | Scorer | None = None,
    *,
    metric: str = "meaningbert",
    resamples: int = 10_000,
    seed: int = 0,
    **options: Any,
) -> Comparison:
    """Compare systems with the first one in `predictions`, a dict from name to texts.

    Texts are lists in one order, or dicts by id, in which case the shared ids are compared.
    `model` is a checkpoint with the scorer's `options`, or a loaded scorer.
    """
    if not isinstance(predictions, Mapping) or len(predictions) < 2:
        raise ValueError("Pass at least two systems, the baseline first: {name: texts, ...}.")
    check_count("resamples", resamples)
    ids, rows, left_out = _shared_rows(references, predictions)
    scorer = resolve_scorer(model, metric, **options)
    # One call, so that a rewrite which two systems share gets the very same score.
    result = scorer.score_rows([row for system in rows.values() for row in system])
    table = np.reshape(result.scores, (len(rows), len(ids)))
    systems, notices = [], []
    for number, (name, scores) in enumerate(zip(rows, table, strict=True)):
        blank, cut = (
            sum(r // len(ids) == number for r in f) for f in (result.blank, result.truncated)
        )
        notices += [f"{name}: {notice}" for notice in result.describe(len(ids), blank, cut)]
        interval = list(mean_interval(scores, resamples, seed))
        system = System(name=name, mean=float(scores.mean()), interval=interval, truncated=cut)
        if number:
            system.difference = float((gaps := scores - table[0]).mean())
            system.difference_interval = list(mean_interval(gaps, resamples, seed))
            system.p_uncorrected = sign_flip_p_value(gaps, resamples, seed)
        systems.append(system)
    corrected = holm([system.p_uncorrected or 0 for system in systems[1:]])
    for system, p in zip(systems[1:], corrected, strict=True):
        system.p = p
    for notice in notices:
        warnings.warn(notice, stacklevel=2)
    by_system = dict(zip(rows, table.tolist(), strict=True))
    return Comparison(
        systems, ids, by_system, left_out, resamples, seed, scorer.signature, notices, rows, scorer
    )


def _shared_rows(
    references: Any, predictions: Mapping[str, Any]
) -> tuple[list[Any], dict[str, list[Row]], int]:
    if isinstance(references, Mapping):
        for name, texts in predictions.items():
            if not isinstance(texts, Mapping):
                raise TypeError(f"The references are a dict by id, so {name!r} must be one too.")
            for unknown in (key for key in texts if key not in references):
                raise ValueError(f"{name} has the id {unknown!r}, which the references lack.")
        ids = [key for key in references if all(key in texts for texts in predictions.values())]
        sources = [references[key] for key in ids]
        predictions = {name: [texts[key] for key in ids] for name, texts in predictions.items()}
        left_out = len(references) - len(ids)
    else:
        sources = as_list(references, "references")
        ids, left_out = list(range(len(sources))), 0
    if len(ids) < 2:
        raise ValueError(f"The systems share {len(ids)} rows. A comparison needs at least two.")
    rows = {
        str(name): check_rows(sources, texts, ("references", f"predictions of {name}"))
        for name, texts in predictions.items()
    }
    return ids, rows, left_out
