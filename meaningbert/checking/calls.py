"""The public functions that check and explain."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from ..documents.document import Document
from ..documents.reading import read_string
from ..files.table import PathLike
from ..scoring.scorer import Scorer
from ..text.inputs import check_rows, check_text
from .checker import DEFAULT_MODEL, load_checker
from .policy import Policy
from .result import CheckResult
from .review.accepted import Accepted
from .views.explanation import Explanation
from .views.rows import checked_texts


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
    entries = Accepted(Path(accepted)) if accepted else None
    result = load_checker(model, nli_model, policy, **options).score_rows(rows)
    if entries is None:
        return result
    checked = (checked_texts("", *own) for own in zip(rows, result.verdicts, strict=True))
    return CheckResult([entries.excusing(row).verdict for row in checked], result.signature)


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
        lines = (f"- {finding} [{finding.id}]" for finding in result.findings[0])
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
    texts = check_text(source, "source"), check_text(rewrite, "rewrite")
    return explain_documents(list(map(read_string, texts)), model, nli_model, **options)


def explain_documents(
    documents: Sequence[Document],
    model: PathLike | Scorer = "large",
    nli_model: PathLike | Scorer | None = None,
    **options: Any,
) -> Explanation:
    checker = load_checker(model, nli_model, skip_copies=False, **options)
    (judged,) = checker.judge_documents([(documents[0], documents[1])])
    return Explanation.of(judged, str(checker.describe_judges()))
