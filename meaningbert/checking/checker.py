"""Checks rewrites against their sources."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..basics.extras import require
from ..basics.options import option
from ..files.table import PathLike
from ..models.catalog import CHECKPOINTS
from ..models.runtime import Runtime
from ..scoring.loaded import loaded
from ..scoring.meaning import MeaningBERTScorer
from ..scoring.nli import NLIScorer
from ..scoring.registry import resolve_scorer
from ..scoring.scorer import Scorer
from ..scoring.signature import Signature
from ..text.inputs import Pair, Row, is_blank
from .evidence import Case
from .findings import Finding
from .gathering import Judges, gather
from .head import head_for
from .policy import Policy
from .result import CheckResult
from .rules import RULES

DEFAULT_MODEL = "open-large"
# Raise it when a rule changes. A head has its own hash.
JUDGE_VERSION = 2
# The layers that the two models share are run once for so many pairs.
_PAIRS_AT_ONCE = 64


class Judged(NamedTuple):
    """`unlisted_risk` is the highest of the doubts that are too slight to be findings."""

    case: Case
    findings: list[Finding]
    unlisted_risk: float
    score: float
    cut: bool


class Checker(Scorer):
    result_type = CheckResult

    def __init__(
        self, scorer: MeaningBERTScorer, nli: NLIScorer, policy: Policy | None = None
    ) -> None:
        self.runtime, self.policy = scorer.runtime, policy or Policy()
        fits = nli.encoder.tokenizer.max_length >= scorer.encoder.tokenizer.max_length
        head = head_for(nli.encoder.identity.get("revision") if fits else None)
        self._judges = Judges(scorer.aligning(), nli, head)
        self.max_risk = head.max_risk if self.policy.max_risk is None else self.policy.max_risk

    def describe_judges(self) -> Signature:
        scorer, nli, head = self._judges
        named = nli.describe().only("model", "revision", "sha256").fields
        own = {f"nli_{name}": value for name, value in named.items()}
        return scorer.describe().extended(**own, judge=JUDGE_VERSION, judge_head=head.sha256)

    def describe(self) -> Signature:
        allow, deny, protect = self.policy.allow, self.policy.deny, self.policy.protect
        terms = hashlib.sha256(json.dumps(protect).encode()).hexdigest()[:12]
        return self.describe_judges().extended(
            metric="check",
            allow="+".join(allow) or "none",
            **{"deny": "+".join(deny)} if deny else {},
            **{"protect": terms} if protect else {},
            max_risk=f"{self.max_risk:g}",
        )

    def running(self, runtime: Runtime) -> "Checker":
        scorer, nli, _ = self._judges
        return Checker(scorer.running(runtime), nli.running(runtime), self.policy)

    def under(self, policy: Policy) -> "Checker":
        return Checker(self._judges.scorer, self._judges.nli, policy)

    def judge(self, pairs: Sequence[Pair], aligned_scores: bool = True) -> list[Judged]:
        """Without `aligned_scores`, a score is that of the content, which costs no more."""
        distinct, judged = list(dict.fromkeys(pairs)), {}
        for start in range(0, len(distinct), _PAIRS_AT_ONCE):
            chunk = distinct[start : start + _PAIRS_AT_ONCE]
            scorer = self._judges.scorer.remembering()
            scored = [pair for pair in chunk if aligned_scores and not any(map(is_blank, pair))]
            with scorer.encoder.sharing_with(self._judges.nli.encoder, scorer.runtime):
                cases = gather(chunk, self._judges._replace(scorer=scorer), self.policy.protect)
                alignments = dict(zip(scored, scorer.align(scored), strict=True))
            for case in cases:
                own = alignments.get(case.pair)
                score = (own.score, own.cut) if own else (case.score, False)
                judged[case.pair] = Judged(case, *self._findings(case), *score)
        return [judged[pair] for pair in pairs]

    def score_rows(self, rows: list[Row]) -> CheckResult:
        pairs = [(text, row.prediction) for row in rows for text in row.references]
        judged, best, references = iter(self.judge(pairs)), [], []
        for row in rows:
            own = [next(judged) for _ in row.references]
            ranks = [(sum(not f.allowed for f in one.findings), -one.score) for one in own]
            references.append(ranks.index(min(ranks)))
            best.append(own[references[-1]])
        return self.result_of(best, references)

    def result_of(self, best: Sequence[Judged], references: list[int]) -> CheckResult:
        """From each row's judged pair, and which of the row's sources that was."""
        details: dict[str, list[Any]] = {
            "findings": [[finding.to_dict() for finding in own.findings] for own in best],
            "reference": references,
            "unlisted_risk": [own.unlisted_risk for own in best],
            "matches": [own.case.matches() for own in best],
        }
        return CheckResult([own.score for own in best], [], [], self.signature, details)

    def _score_pairs(self, pairs: list[Pair]) -> tuple[np.ndarray, np.ndarray]:
        judged = self.judge(pairs)
        return np.array([[own.score] for own in judged]), np.array([own.cut for own in judged])

    def _findings(self, case: Case) -> tuple[list[Finding], float]:
        """In the order of the text. What is said of a table's header is said once."""
        listed: dict[object, Finding] = {}
        unlisted = 0.0
        for finding in (finding for rule in RULES for finding in rule.find(case)):
            risk, allowed = round(finding.risk, 4), self.policy.allows(finding.kind)
            if risk > self.max_risk or risk == 1:
                key = finding.kind, finding.message, finding.words(0), finding.words(1)
                listed.setdefault(key, replace(finding, risk=risk, allowed=allowed))
            elif not allowed:
                unlisted = max(unlisted, risk)
        return sorted(listed.values(), key=lambda f: f.rewrite or f.source or (0, 0)), unlisted


def require_libraries() -> None:
    for module in ("sentencex", "text_to_num", "markdown_it"):
        require(module, "check")


def load_checker(
    model: PathLike | Scorer = DEFAULT_MODEL,
    nli_model: PathLike | Scorer | None = None,
    policy: Policy | None = None,
    skip_copies: bool = True,
    **options: Any,
) -> Checker:
    """With `skip_copies`, an unchanged sentence counts 100 and no model reads it."""
    require_libraries()
    if isinstance(model, Scorer):
        scorer = resolve_scorer(model, **options)
    else:
        scorer = loaded(resolve_scorer, model, kept_for="check", **options)
    if not isinstance(scorer, MeaningBERTScorer):
        raise TypeError("The model must be a checkpoint or a MeaningBERTScorer.")
    nli = nli_model if isinstance(nli_model, Scorer) else nli_for(scorer, nli_model)
    if not isinstance(nli, NLIScorer):
        raise TypeError(f"{option('nli_model')} must be a model's name, a folder or an NLIScorer.")
    scorer = scorer.aligning()
    scorer.identical_is_100 |= skip_copies
    return Checker(scorer, nli, policy)


def nli_for(
    scorer: MeaningBERTScorer, model: PathLike | None = None, kept_for: object = "check's NLI"
) -> NLIScorer:
    """A shipped adapter's backbone is an NLI model that is already here."""
    own, adapter = scorer.runtime, getattr(scorer.encoder.weights.config, "meaningbert_adapter", {})
    options = {"device": own.place, "dtype": own.dtype, "batch_size": own.batch_size}
    options |= {"engine": own.engine, "progress": own.progress is True}
    if not model and adapter and scorer.describe().fields["checkpoint"] in CHECKPOINTS:
        model, options["model_revision"] = adapter["backbone"], adapter["revision"]
    return loaded(NLIScorer, *[model] if model else [], kept_for=kept_for, **options)
