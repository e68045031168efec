"""Scores several systems on the rows they share, and tests their differences."""

import logging
import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..auditing.paired import FEW_UNITS
from ..basics.options import check_choice, check_count, check_flag, option
from ..basics.wording import counted
from ..files.labelled import source_key
from ..files.table import PathLike
from ..scoring.notices import paragraph_advice
from ..scoring.registry import DEFAULT_METRIC, METRICS
from ..scoring.scorer import Scorer
from ..text.inputs import Row, as_list, check_rows
from .measure import CUT_SUFFIX, Measure, Texts
from .measuring import measure_all
from .result import Comparison
from .saved import RESERVED
from .specs import Spec, specs_of
from .standings import Method
from .tables import Figures


def compare(
    references: Any,
    predictions: Mapping[str, Any],
    model: PathLike | Scorer | None = None,
    *,
    metric: str = "meaningbert",
    metrics: Any = None,
    gold: Any = None,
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
    `metrics` takes several metrics in place of `model`, and `gold` people's rewrites for those
    that need them. See docs/comparing.md.
    """
    if not isinstance(predictions, Mapping) or len(predictions) < 2:
        raise ValueError("Pass at least two systems, the baseline first: {name: texts, ...}.")
    check_count("resamples", resamples)
    specs = _specs(model, metric, metrics)
    ids, rows, left_out = _shared_rows(references, predictions)
    sources = [row.references for row in next(iter(rows.values()))]
    units, unit, notices = _units(resample_by, ids, sources)
    labels = None if by is None else list(map(str, _row_labels("by", by, ids)))
    if gold is not None:
        given = check_rows(_row_labels("gold", gold, ids), [""] * len(ids), ("gold", "rows"))
        gold = [row.references for row in given]
    texts, method = Texts(ids, rows, gold), Method(resamples, seed, check_flag("rank", rank), 2)
    members: dict[str, list[int]] = {}
    for label in sorted(set(labels or ())):
        chosen = [n for n, own in enumerate(labels or ()) if own == label]
        if len({units[n] for n in chosen}) < 2:
            notices.append(f"The group {label!r} has only one {unit}, so it gets no table.")
        else:
            members[label] = chosen
    measures, scorer = measure_all(specs, texts, [*map(texts.only, members.values())], options)

    def table(chosen: list[int]) -> list[Figures]:
        return [_figures(own, texts, chosen, units, method) for own in measures]

    whole, groups = table([*range(len(ids))]), {label: table(own) for label, own in members.items()}
    notices += dict.fromkeys(notice for own in measures for notice in own.notices)
    notices += dict.fromkeys(
        f"{own.measure.name} was saved for other sets of rows, so some of its figures are n/a. To "
        f"compute them, name it again in {option('metrics')}."
        for figures in (whole, *groups.values())
        for own in figures
        if None in own.values.values()
    )
    for notice in notices:
        warnings.warn(notice, stacklevel=2)
    first = next(iter(rows.values()))
    for advice in dict.fromkeys(a for m in measures for a in paragraph_advice(m.signature, first)):
        logging.getLogger(__name__).info(advice)
        notices.append(advice)
    return Comparison(whole, groups, method, unit, texts, labels, left_out, notices, scorer)


def _specs(model: PathLike | Scorer | None, metric: str, metrics: Any) -> list[Spec]:
    if metrics is None:
        return [Spec("", check_choice("metric", metric, METRICS), model)]
    if model is not None or metric != DEFAULT_METRIC:
        raise ValueError(
            f"Name every metric in {option('metrics')}, and leave out {option('checkpoint')} and "
            f"{option('metric')}."
        )
    specs = specs_of(metrics)
    for name in (spec.name for spec in specs):
        if not name or name in RESERVED or name.endswith(CUT_SUFFIX):
            raise ValueError(f"A metric cannot be called {name!r}. Name it, as in NAME=open-small.")
    return specs


def _figures(
    measure: Measure, texts: Texts, chosen: list[int], units: list[Any], method: Method
) -> Figures:
    own = texts.only(chosen)
    if not measure.columns:
        return Figures(measure, {n: measure.figures.get(own.digest(n)) for n in own.rows}, None)
    method = replace(method, digits=max(2, measure.digits), sign=1 - 2 * measure.lower_is_better)
    scores, cut = measure.scores(texts)[:, chosen], measure.cut(texts)[:, chosen]
    standings = method.standings(own.rows, scores, cut, [units[n] for n in chosen])
    return Figures(measure, {system.name: system.mean for system in standings.systems}, standings)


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
        notices + [few] * (resample_by != "row" and len(set(units)) < FEW_UNITS),
    )


def _row_labels(name: str, labels: Any, ids: list[Any]) -> list[Any]:
    if isinstance(labels, Mapping):
        for missing in (key for key in ids if key not in labels):
            raise ValueError(f"{option(name)} has nothing for the id {missing!r}. Add one.")
        return [labels[key] for key in ids]
    if len(labels := as_list(labels, name)) != len(ids):
        raise ValueError(
            f"{option(name)} has {len(labels)} items for {len(ids)} shared rows. Give one for "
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
