"""Aligns texts, gathers the models' evidence on each group, and has it judged."""

from typing import Any

from ..basics.extras import require
from ..files.table import PathLike
from ..models.catalog import CHECKPOINTS
from ..scoring.meaning import MeaningBERTScorer
from ..scoring.nli import NLIScorer
from ..scoring.registry import resolve_scorer
from ..scoring.scorer import Scorer
from ..scoring.signature import Signature
from ..text.alignment import Group
from ..text.inputs import Pair, Row, check_text
from .judge import Case, Inference, judge
from .result import Explanation

# Raise it when a rule or a threshold changes.
JUDGE_VERSION = 1
_CHARACTERS_AROUND = 600


def explain(
    source: str,
    rewrite: str,
    model: PathLike | Scorer = "large",
    nli_model: PathLike | Scorer | None = None,
    **options: Any,
) -> Explanation:
    """Align two texts and say what was kept, changed, contradicted, dropped or added.

    `model` and `nli_model` are checkpoints, or scorers that are already loaded, which is quicker
    for repeated calls. `options` are those of MeaningBERTScorer.
    """
    pair = check_text(source, "source"), check_text(rewrite, "rewrite")
    return explain_pairs([pair], *load_judges(model, nli_model, **options))[0]


def require_libraries() -> None:
    for module in ("sentencex", "pint", "text_to_num"):
        require(module, "check")


def load_judges(
    model: PathLike | Scorer, nli_model: PathLike | Scorer | None, **options: Any
) -> tuple[MeaningBERTScorer, Scorer]:
    require_libraries()
    if not isinstance(scorer := resolve_scorer(model, **options), MeaningBERTScorer):
        raise TypeError("The model must be a checkpoint or a MeaningBERTScorer.")
    if isinstance(nli_model, Scorer):
        return scorer, nli_model
    own = scorer.runtime
    shared: dict[str, Any] = {
        "device": own.place,
        "dtype": own.dtype,
        "progress": own.progress is True,
    }
    shared |= {"model_name": nli_model} if nli_model else nli_for(scorer)
    return scorer, NLIScorer(**shared)


def nli_for(scorer: MeaningBERTScorer) -> dict[str, Any]:
    """NLIScorer's arguments. A shipped adapter's backbone is an NLI model that is already here."""
    adapter = getattr(scorer.encoder.weights.config, "meaningbert_adapter", None)
    if not adapter or scorer.describe().fields["checkpoint"] not in CHECKPOINTS:
        return {}
    return {"model_name": adapter["backbone"], "model_revision": adapter["revision"]}


def judges_signature(scorer: MeaningBERTScorer, nli: Scorer) -> Signature:
    named = nli.describe().only("model", "revision", "sha256").fields
    return (
        scorer.aligning()
        .describe()
        .extended(**{f"nli_{k}": named[k] for k in named}, judge=JUDGE_VERSION)
    )


def explain_pairs(pairs: list[Pair], scorer: MeaningBERTScorer, nli: Scorer) -> list[Explanation]:
    alignments = scorer.align(pairs)
    cases = [_cases(p, _reading_order(a.groups)) for p, a in zip(pairs, alignments, strict=True)]
    everything = [case for own in cases for case in own]
    matched = [case for case in everything if all(case.texts) and not case.is_copy]
    respelled = [case for case in matched if case.judged != case.texts]
    scores = scorer.aligning(False).score_rows([_row(case.judged) for case in respelled]).scores
    for case in matched:
        case.score = case.group.score
    for case, score in zip(respelled, scores, strict=True):
        case.score = score
    known = _infer(nli, [q for case in matched for q in (case.judged, case.judged[::-1])])
    for case in matched:
        case.inferences = known[case.judged], known[case.judged[::-1]]
    # What a group seems to lose or add may stand in the sentence before or after.
    doubts = [
        (case, side, (case.around[1 - side], case.texts[side]))
        for case in everything
        if judge(case).verdict in ("dropped", "added", "changed")
        for side in (0, 1)
        if case.texts[side]
        and not case.follows(side)
        and case.around[1 - side] != case.texts[1 - side]
    ]
    known = _infer(nli, [question for _, _, question in doubts])
    for case, side, question in doubts:
        case.in_context[side] = known[question]
    signature = str(judges_signature(scorer, nli))
    return [
        Explanation(*pair, alignment.score, list(map(judge, own)), signature, alignment.cut)
        for pair, alignment, own in zip(pairs, alignments, cases, strict=True)
    ]


def _row(texts: Pair) -> Row:
    return Row(texts[:1], texts[1])


def _infer(nli: Scorer, questions: list[Pair]) -> dict[Pair, Inference]:
    answers = nli.score_rows(list(map(_row, questions))).details
    return dict(
        zip(questions, map(Inference, answers["entailment"], answers["contradiction"]), strict=True)
    )


def _cases(pair: Pair, groups: list[Group]) -> list[Case]:
    def around(place: int, side: int) -> str:
        spans = [group[side] for group in groups[max(0, place - 1) : place + 2]]
        texts = [
            pair[side][slice(*span)] for span in sorted(s for s in spans if isinstance(s, tuple))
        ]
        return " ".join(text for text in texts if len(text) <= _CHARACTERS_AROUND)

    return [Case(pair, group, (around(n, 0), around(n, 1))) for n, group in enumerate(groups)]


def _reading_order(groups: list[Group]) -> list[Group]:
    """The source's order, with added text after whatever it follows in the rewrite."""
    places = {group: (group.source[0], 0) for group in groups if group.source}
    anchor = -1
    for start, group in sorted((g.rewrite[0], g) for g in groups if g.rewrite):
        if group.source:
            anchor = group.source[0]
        else:
            places[group] = anchor, start + 1
    return sorted(groups, key=places.__getitem__)
