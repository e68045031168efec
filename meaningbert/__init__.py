"""Tells whether a rewrite kept the meaning of its source, from 0 to 100."""

import importlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .core.version import __version__

if TYPE_CHECKING:
    from .auditing.report import audit
    from .comparison.systems import compare
    from .explanation.verdicts import explain
    from .nli import NLIScorer
    from .scorer import MeaningBERTScorer, score_pairs
    from .semscore import SemScoreScorer
    from .training.run import train

__all__ = [
    "MeaningBERTScorer",
    "NLIScorer",
    "SemScoreScorer",
    "__version__",
    "audit",
    "compare",
    "explain",
    "metric_path",
    "score_pairs",
    "train",
]

# Imported on first use: torch alone takes seconds, and `meaningbert --help` needs none of it.
_MODULES = {
    "MeaningBERTScorer": "scorer",
    "NLIScorer": "nli",
    "SemScoreScorer": "semscore",
    "audit": "auditing.report",
    "compare": "comparison.systems",
    "explain": "explanation.verdicts",
    "score_pairs": "scorer",
    "train": "training.run",
}
_SCRIPTS = {
    "meaningbert": "meaningbert.py",
    "semscore": "metrics/semscore/semscore.py",
    "nli": "metrics/nli/nli.py",
}


def metric_path(name: str = "meaningbert") -> str:
    """The script to give `evaluate.load`: meaningbert, semscore or nli."""
    if name not in _SCRIPTS:
        raise ValueError(f"Unknown metric {name!r}. Use one of: {', '.join(_SCRIPTS)}.")
    return str(_project_file(_SCRIPTS[name]))


def _project_file(name: str) -> Path:
    """A file from the top of the repository. A wheel carries copies inside the package."""
    package = Path(__file__).resolve().parent
    return (package / "_project" if (package / "_project").is_dir() else package.parent) / name


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
