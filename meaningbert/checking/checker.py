"""Checks rewrites against their sources."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ..basics.extras import require
from ..basics.options import option
from ..documents.document import Document
from ..documents.reading import read_string
from ..files.table import PathLike
from ..models.catalog import CHECKPOINTS
from ..scoring.loaded import loaded
from ..scoring.meaning import MeaningBERTScorer
from ..scoring.nli import NLIScorer
from ..scoring.registry import resolve_scorer
from ..scoring.scorer import Scorer
from ..scoring.signature import Signature
from ..text.inputs import Pair, Row
from .evidence.case import Case
from .evidence.gathering import gather
from .evidence.head import head_for
from .evidence.judges import Judges
from .policy import Policy
from .result import CheckResult, Verdict
from .verdicts import verdict_on

DEFAULT_MODEL = "open-large-2"
# Raise it when a rule changes. A head has its own hash.
JUDGE_VERSION = 3
# The layers that the two models share are run once for so many pairs.
_PAIRS_AT_ONCE = 64


class Judged(NamedTuple):
    """The one result: the matched documents with their evidence, and what follows from it."""

    case: Case
    verdict: Verdict


class Checker:
    result_type = CheckResult

    def __init__(
        self, scorer: MeaningBERTScorer, nli: NLIScorer, policy: Policy | None = None
    ) -> None:
        self.runtime, self.policy = scorer.runtime, policy or Policy()
        fits = nli.encoder.tokenizer.max_length >= scorer.encoder.tokenizer.max_length
        head = head_for(nli.encoder.identity.get("revision") if fits else None)
        self.judges = Judges(scorer.aligning(), nli, head)
        self.max_risk = head.max_risk if self.policy.max_risk is None else self.policy.max_risk

    def describe_judges(self) -> Signature:
        named = self.judges.nli.describe().only("model", "revision", "sha256").fields
        own = {f"nli_{name}": value for name, value in named.items()}
        scorer, head = self.judges.scorer.describe(), self.judges.head.sha256
        return scorer.extended(**own, judge=JUDGE_VERSION, judge_head=head)

    @property
    def signature(self) -> str:
        allow, deny, protect = self.policy.allow, self.policy.deny, self.policy.protect
        terms = hashlib.sha256(json.dumps(protect).encode()).hexdigest()[:12]
        signature = self.describe_judges().extended(
            metric="check",
            allow="+".join(allow) or "none",
            **{"deny": "+".join(deny)} if deny else {},
            **{"protect": terms} if protect else {},
            max_risk=f"{self.max_risk:g}",
        )
        return str(signature)

    def under(self, policy: Policy) -> "Checker":
        return Checker(self.judges.scorer, self.judges.nli, policy)

    def judge_documents(self, pairs: Sequence[tuple[Document, Document]]) -> list[Judged]:
        scorer = self.judges.scorer.remembering()
        with scorer.encoder.sharing_with(self.judges.nli.encoder, scorer.runtime):
            cases = gather(pairs, replace(self.judges, scorer=scorer), self.policy.protect)
        return [Judged(case, verdict_on(case, self.policy, self.max_risk)) for case in cases]

    def judge(self, pairs: Sequence[Pair]) -> list[Judged]:
        distinct, judged = list(dict.fromkeys(pairs)), dict[Pair, Judged]()
        for start in range(0, len(distinct), _PAIRS_AT_ONCE):
            chunk = distinct[start : start + _PAIRS_AT_ONCE]
            documents = [(read_string(source), read_string(rewrite)) for source, rewrite in chunk]
            judged.update(zip(chunk, self.judge_documents(documents), strict=True))
        return [judged[pair] for pair in pairs]

    def score_rows(self, rows: list[Row]) -> CheckResult:
        """Of a row's sources, the one with the fewest faults counts."""
        pairs = [(text, row.prediction) for row in rows for text in row.references]
        judged, best = iter(self.judge(pairs)), []
        for row in rows:
            own = [replace(next(judged).verdict, reference=n) for n in range(len(row.references))]
            best.append(min(own, key=lambda verdict: (len(verdict.faults), -verdict.score)))
        return CheckResult(best, self.signature)


def require_libraries() -> None:
    for module in ("sentencex", "text_to_num", "pyromark"):
        require(module)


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
