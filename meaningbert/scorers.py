"""Picks a scorer by the name of its metric."""

import importlib
import inspect
import os
from typing import Any

METRICS = {"meaningbert": "MeaningBERTScorer", "semscore": "SemScoreScorer", "nli": "NLIScorer"}


def scorer_type(metric: str) -> Any:
    if metric not in METRICS:
        raise ValueError(f"Unknown metric {metric!r}. Use one of: {', '.join(METRICS)}.")
    return getattr(importlib.import_module(__package__), METRICS[metric])


def resolve_scorer(model: Any = None, metric: str = "meaningbert", **options: Any) -> Any:
    """Load `model`, or the metric's default if it is None. A ready scorer is returned as it is."""
    if model is not None and not isinstance(model, str | os.PathLike):
        if options:
            raise TypeError(f"{next(iter(options))} cannot change a scorer that is already loaded.")
        return model
    scorer = scorer_type(metric)
    for name in sorted(set(options) - set(inspect.signature(scorer.__init__).parameters)):
        raise TypeError(f"The {metric} metric has no option {name!r}. Leave it out.")
    return scorer(**options) if model is None else scorer(model, **options)
