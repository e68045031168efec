"""Tells whether a rewrite kept the meaning of its source, from 0 to 100."""

import importlib
from typing import TYPE_CHECKING, Any

from .basics.version import __version__
from .scoring import registry as _registry
from .scoring.registry import metric_path

if TYPE_CHECKING:
    from .auditing.run import audit
    from .checking.calls import assert_meaning_kept, check, explain
    from .checking.views.reward import reward
    from .comparison.systems import compare
    from .scoring.meaning import MeaningBERTScorer, score_pairs
    from .scoring.nli import NLIScorer
    from .scoring.semscore import SemScoreScorer
    from .training.run import train

# Imported on first use: torch alone takes seconds, and `meaningbert --help` needs none of it.
_MODULES = {
    **{metric.scorer: metric.module for metric in _registry.METRICS.values()},
    "assert_meaning_kept": "checking.calls",
    "check": "checking.calls",
    "reward": "checking.views.reward",
    "audit": "auditing.run",
    "compare": "comparison.systems",
    "explain": "checking.calls",
    "score_pairs": "scoring.meaning",
    "train": "training.run",
}
__all__ = ["__version__", "metric_path", *_MODULES]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
