"""Runs the metrics of a comparison, one after another."""

import inspect
import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..basics.options import option
from ..scoring.notices import notices_of
from ..scoring.registry import METRICS, resolve_scorer, scorer_type
from ..scoring.scorer import Scorer
from .foreign import measure_foreign
from .measure import CUT_SUFFIX, Measure, Texts
from .specs import Spec


def measure_all(
    specs: list[Spec], texts: Texts, groups: Sequence[Texts], options: dict[str, Any]
) -> tuple[list[Measure], Scorer | None]:
    """Also the scorer of the first metric with row scores, if it is ours. It explains rows."""
    ours = _with_options([spec for spec in specs if spec.kind in METRICS], options)
    # The others go first: they are the likelier to fail, and mostly quick.
    measures = {
        spec.name: spec.target
        if isinstance(spec.target, Measure)
        else measure_foreign(spec, texts, groups)
        for spec in specs
        if spec.kind not in METRICS
    }
    with_rows = [s for s in specs if s.kind in METRICS or measures[s.name].columns]
    if not with_rows:
        raise ValueError(
            f"None of {option('metrics')} scores single rows, so nothing can be tested. Add one "
            "that does, such as open-small."
        )
    scorer = None
    for spec in reversed(ours):  # one model in memory at a time, and the first stays
        del scorer
        if len(specs) > 1:
            logging.getLogger(__name__).info(f"Scoring with {spec.name}.")
        scorer = resolve_scorer(spec.target, spec.kind, **spec.options)
        measures[spec.name] = _measure(scorer, spec.name, texts)
    in_order = [measures[spec.name] for spec in specs]
    return in_order, scorer if with_rows[0].kind in METRICS else None


def _with_options(specs: list[Spec], options: dict[str, Any]) -> list[Spec]:
    """Each scorer gets the options that it has. A lone one gets all, and refuses the others."""
    if len(specs) == 1:
        return [replace(specs[0], options=options | specs[0].options)]
    shared, unused = [], dict(options)
    for spec in specs:
        known = inspect.signature(scorer_type(spec.kind)).parameters
        own = {
            n: v for n, v in options.items() if n in known and not isinstance(spec.target, Scorer)
        }
        unused = {name: value for name, value in unused.items() if name not in own}
        shared.append(replace(spec, options=own | spec.options))
    for name in unused:
        raise ValueError(f"None of these metrics has the option {option(name)}. Leave it out.")
    return shared


def _measure(scorer: Scorer, name: str, texts: Texts) -> Measure:
    """With no `name`, the columns are called as `score` calls them."""
    # One call, so that a rewrite which two systems share gets the very same score.
    result = scorer.score_rows([row for rows in texts.rows.values() for row in rows]).signed()
    numbers = np.arange(len(result.scores)).reshape(len(texts.rows), -1)
    cut, blank = np.isin(numbers, result.truncated), np.isin(numbers, result.blank)
    notices = []
    for place, (system, rows) in enumerate(texts.rows.items()):
        flagged = (np.flatnonzero(flags[place]).tolist() for flags in (cut, blank))
        own = type(result)([], next(flagged), next(flagged), result.signature)
        found = notices_of(own, rows, lambda row: f"row {texts.ids[row]}", len(rows))
        notices += [f"{system}: {notice}" for notice in found]
    columns: dict[str, list[Any]] = {name: result.scores, name + CUT_SUFFIX: cut.ravel().tolist()}
    return Measure(
        name or result.label,
        result.signature,
        columns if name else result.columns(),
        digits=result.digits,
        best=result.best,
        notices=notices,
    )
