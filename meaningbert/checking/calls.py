"""The public functions that check and explain."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ..files.table import PathLike
from ..scoring.scorer import Scorer
from ..text.inputs import check_rows, check_text
from .accepted import read_accepted, with_accepted
from .checker import DEFAULT_MODEL, load_checker
from .explanation import Explanation
from .policy import Policy
from .result import CheckResult


def check(
    sources: Any,
    rewrites: Any,
    model: PathLike | Scorer = DEFAULT_MODEL,
    allow: Iterable[str] = (),
    *,
    nli_model: PathLike | Scorer | None = None,
    max_risk: float | None = None,
    protect: Iterable[str] = (),
    deny: Iterable[str] = (),
    accepted: PathLike | None = None,
    **options: Any,
) -> CheckResult:
    """A row passes if it has no finding of a kind outside `allow`. See docs/check.md.

    A lower `max_risk` is stricter. `protect` has terms that must stay as they are, `deny` may have
    "framing", and `accepted` is a file of findings that a person has accepted. `model` and
    `nli_model` are checkpoints or loaded scorers, and `options` are those of MeaningBERTScorer.
    The last models used stay loaded.
    """
    rows = check_rows(sources, rewrites, ("sources", "rewrites"))
    policy = Policy.of(allow, deny, protect, max_risk)  # both fail before any download
    entries = read_accepted(Path(accepted)) if accepted else set()
    result = load_checker(model, nli_model, policy, **options).score_rows(rows)
    return with_accepted(result, entries)


def assert_meaning_kept(
    source: str,
    rewrite: str,
    model: PathLike | Scorer = DEFAULT_MODEL,
    allow: Iterable[str] = (),
    **options: Any,
) -> None:
    """Raise an AssertionError that lists the findings, unless the pair passes `check`."""
    __tracebackhide__ = True  # pytest then shows the caller's line
    if not (result := check([source], [rewrite], model, allow, **options)):
        lines = (f"- {finding}" for finding in result.findings[0])
        raise AssertionError("\n".join(["The rewrite does not keep the meaning:", *lines]))


def explain(
    source: str,
    rewrite: str,
    model: PathLike | Scorer = "large",
    nli_model: PathLike | Scorer | None = None,
    **options: Any,
) -> Explanation:
    """Align two texts and say what was kept, changed, contradicted, dropped or added.

    `model` and `nli_model` are checkpoints or loaded scorers, and `options` are those of
    MeaningBERTScorer.
    """
    pair = check_text(source, "source"), check_text(rewrite, "rewrite")
    checker = load_checker(model, nli_model, skip_copies=False, **options)
    return Explanation.of(checker.judge([pair])[0], str(checker.describe_judges()))
