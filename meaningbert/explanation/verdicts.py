"""Gives each aligned group of sentences a verdict."""

from typing import Any

from ..files.table import PathLike
from ..scoring.meaning import MeaningBERTScorer
from ..scoring.registry import resolve_scorer
from ..scoring.scorer import Scorer
from ..text.alignment import Group
from ..text.inputs import Pair, Row, check_text
from ..text.sentences import Span, require_splitter
from .marks import find_marks
from .result import ExplainedGroup, Explanation

KEPT_SCORE = 80.0
KEPT_SCORE_IF_EQUIVALENT = 60.0
CONTRADICTION_PERCENT = 70.0
# By whether the source entails the rewrite, and the rewrite the source.
_DIRECTIONS = {
    (True, True): "equivalent",
    (True, False): "says less",
    (False, True): "says more",
    (False, False): "differs",
}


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
    require_splitter()
    scorer = resolve_scorer(model, **options)
    shared = {"device": options["device"]} if "device" in options else {}
    nli = nli_model if isinstance(nli_model, Scorer) else resolve_scorer(nli_model, "nli", **shared)
    return explain_pairs([pair], scorer, nli)[0]


def explain_pairs(pairs: list[Pair], scorer: Scorer, nli: Scorer) -> list[Explanation]:
    if not isinstance(scorer, MeaningBERTScorer):
        raise TypeError("An explanation needs a checkpoint or a MeaningBERTScorer as its model.")
    alignments = scorer.align(pairs)
    matched = [
        texts
        for pair, alignment in zip(pairs, alignments, strict=True)
        for group in alignment.groups
        if group.source and group.rewrite
        if (texts := _texts(pair, group.source, group.rewrite))[0] != texts[1]
    ]
    questions = [*matched, *((second, first) for first, second in matched)]
    answers = nli.score_rows([Row((first,), second) for first, second in questions]).details
    readings = zip(answers["labels"], answers["contradiction"], strict=True)
    inference = dict(zip(questions, readings, strict=True))
    judge = nli.describe().only("model", "revision", "sha256").fields
    signature = str(scorer.aligning().describe().extended(**{f"nli_{k}": judge[k] for k in judge}))
    explanations = []
    for pair, alignment in zip(pairs, alignments, strict=True):
        groups = [_judge(pair, group, inference) for group in _reading_order(alignment.groups)]
        explanations.append(Explanation(*pair, alignment.score, groups, signature))
    return explanations


def _texts(pair: Pair, source: Span, rewrite: Span) -> Pair:
    return pair[0][slice(*source)], pair[1][slice(*rewrite)]


def _judge(pair: Pair, group: Group, inference: dict[Pair, tuple[str, float]]) -> ExplainedGroup:
    if group.source is None or group.rewrite is None:
        return ExplainedGroup(*group, "dropped" if group.source else "added")
    source, rewrite = _texts(pair, group.source, group.rewrite)
    if source == rewrite:
        return ExplainedGroup(*group, "kept", "equivalent")
    (forward, against), (backward, _) = inference[source, rewrite], inference[rewrite, source]
    direction = _DIRECTIONS[forward == "entailment", backward == "entailment"]
    close = group.score >= (KEPT_SCORE_IF_EQUIVALENT if direction == "equivalent" else KEPT_SCORE)
    lost = find_marks(source, rewrite, group.source[0], first_word=not close)
    new = find_marks(rewrite, source, group.rewrite[0], first_word=not close)
    # One direction alone often mistakes a loose paraphrase for a contradiction.
    corroborated = backward == "contradiction" or any(m.kind != "name" for m in lost + new)
    replaced = {mark.kind for mark in lost} & {mark.kind for mark in new}
    if against >= CONTRADICTION_PERCENT and corroborated:
        verdict = "contradicted"
    elif close and (direction == "equivalent" or not replaced):
        verdict = "kept"
    else:
        verdict = "changed"
    return ExplainedGroup(*group, verdict, direction, tuple(lost), tuple(new))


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
