"""The one list of metrics. Importing it loads none of them."""

import importlib
import inspect
import os
from typing import TYPE_CHECKING, Any, NamedTuple

from ..basics.options import check_choice, option
from ..basics.project import project_file

if TYPE_CHECKING:
    from .scorer import Scorer


class Metric(NamedTuple):
    module: str
    scorer: str
    script: str


DEFAULT_METRIC = "meaningbert"
LONG_TEXT_MODES = ("passages", "align", "truncate")
METRICS = {
    "meaningbert": Metric("scoring.meaning", "MeaningBERTScorer", "meaningbert.py"),
    "semscore": Metric("scoring.semscore", "SemScoreScorer", "metrics/semscore/semscore.py"),
    "nli": Metric("scoring.nli", "NLIScorer", "metrics/nli/nli.py"),
}


def metric_path(name: str = DEFAULT_METRIC) -> str:
    """The script to give `evaluate.load`, by the name of its metric."""
    return str(project_file(METRICS[check_choice("name", name, METRICS)].script))


def scorer_type(metric: str) -> "type[Scorer]":
    entry = METRICS[check_choice("metric", metric, METRICS)]
    return getattr(importlib.import_module(f"..{entry.module}", __package__), entry.scorer)


def resolve_scorer(
    model: "str | os.PathLike[str] | Scorer | None" = None,
    metric: str = DEFAULT_METRIC,
    **options: Any,
) -> "Scorer":
    """Load `model`, or the metric's default if it is None. A ready scorer is returned as it is."""
    if model is not None and not isinstance(model, str | os.PathLike):
        for name in options:
            raise TypeError(f"{option(name)} cannot change a scorer that is already loaded.")
        return model
    scorer = scorer_type(metric)
    for name in sorted(set(options) - set(inspect.signature(scorer).parameters)):
        raise TypeError(f"The {metric} metric has no option {option(name)}. Leave it out.")
    return scorer(*([] if model is None else [model]), **options)
