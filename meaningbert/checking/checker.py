"""Checks rewrites against their sources."""

import functools
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from ..basics.options import check_choice
from ..explanation.findings import KINDS, Finding
from ..explanation.result import Explanation
from ..explanation.verdicts import explain_pairs, judges_signature, load_judges, require_libraries
from ..files.table import PathLike
from ..models.catalog import CHECKPOINTS
from ..scoring.meaning import MeaningBERTScorer
from ..scoring.scorer import Scorer
from ..text.inputs import Pair, Row, check_rows, is_blank
from .form import form_findings, language_findings
from .result import CheckResult

DEFAULT_MODEL = "open-large"


class Checker:
    result_type = CheckResult

    def __init__(self, scorer: MeaningBERTScorer, nli: Scorer, allow: Iterable[str] = ()) -> None:
        self._judges, self._allow = (scorer, nli), allowed_kinds(allow)
        allowed = "+".join(self._allow) or "none"
        self.signature = str(judges_signature(scorer, nli).extended(metric="check", allow=allowed))

    def explain(self, pairs: list[Pair]) -> list[tuple[Explanation | None, list[Finding]]]:
        """A pair that no model can read, for its language or for being empty, is not explained."""
        known = {pair: _empty(pair) or list(language_findings(pair)) for pair in pairs}
        readable = [pair for pair, found in known.items() if self._goes_on(pair, found)]
        explained = dict(zip(readable, explain_pairs(readable, *self._judges), strict=True))
        for pair, explanation in explained.items():
            known[pair] += form_findings(pair)
            known[pair] += [finding for group in explanation.groups for finding in group.findings]
        return [
            (explained.get(p), [replace(f, allowed=f.kind in self._allow) for f in known[p]])
            for p in pairs
        ]

    def score_rows(self, rows: list[Row]) -> CheckResult:
        results = iter(
            self.explain([(text, row.prediction) for row in rows for text in row.references])
        )
        scores, findings, references = [], [], []
        for row in rows:
            own = [next(results) for _ in row.references]
            ranks = [(sum(not f.allowed for f in found), -e.score if e else 0) for e, found in own]
            references.append(best := ranks.index(min(ranks)))
            scores.append(float(-ranks[best][1]))
            findings.append([finding.to_dict() for finding in own[best][1]])
        return CheckResult(
            scores, [], [], self.signature, {"findings": findings, "reference": references}
        )

    def _goes_on(self, pair: Pair, found: list[Finding]) -> bool:
        return not any(map(is_blank, pair)) and (not found or "language" in self._allow)


def allowed_kinds(allow: Iterable[str]) -> list[str]:
    names = ",".join([allow] if isinstance(allow, str) else allow).split(",")
    return sorted({check_choice("allow", name.strip(), KINDS) for name in names if name})


def load_checker(
    model: PathLike | Scorer = DEFAULT_MODEL,
    allow: Iterable[str] = (),
    nli_model: PathLike | Scorer | None = None,
    **options: Any,
) -> Checker:
    allow = allowed_kinds(allow)  # both fail before any download
    require_libraries()
    # A name keeps its weights, so its models can stay loaded. A folder may change.
    if isinstance(model, str) and model in CHECKPOINTS and nli_model is None:
        return Checker(*_last_judges(model, None, **options), allow)
    return Checker(*load_judges(model, nli_model, **options), allow)


def check(
    sources: Any,
    rewrites: Any,
    model: PathLike | Scorer = DEFAULT_MODEL,
    allow: Iterable[str] = (),
    *,
    nli_model: PathLike | Scorer | None = None,
    **options: Any,
) -> CheckResult:
    """A row passes if it has no finding of a kind outside `allow`. See docs/check.md.

    `model` and `nli_model` are checkpoints or loaded scorers, and `options` are those of
    MeaningBERTScorer. The last named checkpoint stays loaded.
    """
    rows = check_rows(sources, rewrites, ("sources", "rewrites"))
    return load_checker(model, allow, nli_model, **options).score_rows(rows)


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


_last_judges = functools.lru_cache(1)(load_judges)


def _empty(pair: Pair) -> list[Finding]:
    """It is `changed` as well, so that allowing omissions lets no empty output through."""
    source, rewrite = (None if is_blank(text) else (0, len(text)) for text in pair)
    if source and rewrite:
        return []
    found = [
        Finding.at(
            "changed", pair, source, rewrite, f"The {'rewrite' if source else 'source'} is empty"
        )
    ]
    if source:
        found.append(Finding.at("dropped", pair, source, None, "Left out: “{0}”"))
    return found
