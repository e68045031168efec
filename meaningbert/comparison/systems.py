"""Scores several systems on the rows they share, and tests their differences."""

import logging
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..basics.options import check_choice, check_count, check_flag, option
from ..basics.wording import counted
from ..files.labelled import source_key
from ..files.table import PathLike
from ..scoring.notices import notices_of, paragraph_advice
from ..scoring.registry import resolve_scorer
from ..scoring.scorer import Scorer
from ..text.inputs import Row, as_list, check_rows
from .result import Comparison
from .standings import Method

_FEW_UNITS = 20


def compare(
    references: Any,
    predictions: Mapping[str, Any],
    model: PathLike | Scorer | None = None,
    *,
    metric: str = "meaningbert",
    resamples: int = 10_000,
    seed: int = 0,
    rank: bool = False,
    by: Any = None,
    resample_by: Any = None,
    **options: Any,
) -> Comparison:
    """Compare systems with the first one in `predictions`, a dict from name to texts.

    Texts are lists in one order, or dicts by id, in which case the shared ids are compared.
    `model` is a checkpoint with the scorer's `options`, or a loaded scorer. `by` holds a label for
    each row, in a list or a dict. So does `resample_by`, unless it is "source" or "row".
    """
    if not isinstance(predictions, Mapping) or len(predictions) < 2:
        raise ValueError("Pass at least two systems, the baseline first: {name: texts, ...}.")
    check_count("resamples", resamples)
    ids, rows, left_out = _shared_rows(references, predictions)
    sources = [row.references for row in next(iter(rows.values()))]
    units, unit, notices = _units(resample_by, ids, sources)
    labels = None if by is None else list(map(str, _row_labels("by", by, ids)))
    scorer = resolve_scorer(model, metric, **options)
    # One call, so that a rewrite which two systems share gets the very same score.
    result = scorer.score_rows([row for system in rows.values() for row in system])
    scores = np.reshape(result.scores, (len(rows), len(ids)))
    numbers = np.arange(scores.size).reshape(scores.shape)
    blank, cut = np.isin(numbers, result.blank), np.isin(numbers, result.truncated)
    for place, name in enumerate(rows):
        own_cut, own_blank = (np.flatnonzero(own[place]).tolist() for own in (cut, blank))
        own_result = type(result)(scores[place].tolist(), own_cut, own_blank, result.signature)
        own_notices = notices_of(own_result, rows[name], lambda row: f"row {ids[row]}")
        notices += [f"{name}: {notice}" for notice in own_notices]
    method, groups = Method(resamples, seed, check_flag("rank", rank), max(2, result.digits)), {}
    for label in sorted(set(labels or ())):
        chosen = [n for n, own in enumerate(labels or ()) if own == label]
        if len(set(own_units := [units[n] for n in chosen])) < 2:
            notices.append(f"The group {label!r} has only one {unit}, so it gets no table.")
            continue
        own_rows = {name: [system[n] for n in chosen] for name, system in rows.items()}
        groups[label] = method.standings(own_rows, scores[:, chosen], cut[:, chosen], own_units)
    for notice in notices:
        warnings.warn(notice, stacklevel=2)
    for advice in paragraph_advice(result.signature, next(iter(rows.values()))):
        logging.getLogger(__name__).info(advice)
        notices.append(advice)
    overall = method.standings(rows, scores, cut, units)
    return Comparison(
        overall, groups, method, unit, ids, labels, left_out, notices, rows, result, scorer
    )


def _units(
    resample_by: Any, ids: list[Any], sources: list[tuple[str, ...]]
) -> tuple[list[Any], str, list[str]]:
    """What each row is resampled with, what that is called, and notices."""
    units: list[Any] = [tuple(map(source_key, texts)) for texts in sources]
    if resample_by is None:
        notice = (
            f"The {len(ids)} rows have only {counted(len(set(units)), 'different source')}, so "
            f"the intervals are too narrow and p too small. Use {option('resample_by', 'source')}."
        )
        return ids, "row", [notice] * (len(set(units)) < len(ids))
    notices = []
    if not isinstance(resample_by, str):
        units, resample_by = _row_labels("resample_by", resample_by, ids), "cluster"
        blank = {
            n for n, own in enumerate(units) if own is None or own != own or not str(own).strip()
        }
        units = [f"\0{n}" if n in blank else own for n, own in enumerate(units)]
        notice = (
            f"{option('resample_by')} has no label for {counted(len(blank), 'row')}. Each such row "
            "stands alone."
        )
        notices += [notice] * bool(blank)
    elif check_choice("resample_by", resample_by, ("source", "row")) == "row":
        units = ids
    if len(set(units)) < 2:
        raise ValueError(
            f"All rows have one {resample_by}. Choose another {option('resample_by')}."
        )
    few = f"With {len(set(units))} {resample_by}s, the intervals are too narrow. Go by p."
    return (
        units,
        resample_by,
        notices + [few] * (resample_by != "row" and len(set(units)) < _FEW_UNITS),
    )


def _row_labels(name: str, labels: Any, ids: list[Any]) -> list[Any]:
    if isinstance(labels, Mapping):
        for missing in (key for key in ids if key not in labels):
            raise ValueError(f"{option(name)} has no label for the id {missing!r}. Add one.")
        return [labels[key] for key in ids]
    if len(labels := as_list(labels, name)) != len(ids):
        raise ValueError(
            f"{option(name)} has {len(labels)} labels for {len(ids)} shared rows. Give one for "
            "each, or a dict by id."
        )
    return labels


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
        raise ValueError(
            f"The systems share {counted(len(ids), 'row')}. A comparison needs at least two."
        )
    rows = {
        str(name): check_rows(sources, texts, ("references", f"predictions of {name}"))
        for name, texts in predictions.items()
    }
    return ids, rows, left_out
