"""Gives each aligned group of sentences a verdict."""

from dataclasses import dataclass
from typing import Any

from ..core.alignment import Group
from ..core.inputs import Pair, Row, check_text
from ..core.meaning_scorer import MeaningBERTScorer
from ..core.sentences import Span, require_splitter
from ..scorers import resolve_scorer
from .marks import Mark, find_marks
from .views import as_html, as_text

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


@dataclass(frozen=True)
class ExplainedGroup:
    """`source` and `rewrite` are (start, end) in characters, or None where a side has no text."""

    source: Span | None
    rewrite: Span | None
    score: float
    verdict: str
    direction: str | None = None
    source_marks: tuple[Mark, ...] = ()
    rewrite_marks: tuple[Mark, ...] = ()


@dataclass(frozen=True)
class Explanation:
    """Prints side by side in a terminal, and shows in colour in a notebook."""

    source: str
    rewrite: str
    score: float
    groups: list[ExplainedGroup]
    signature: str

    def to_dict(self) -> dict[str, Any]:
        def side(text: str, span: Span | None, marks: tuple[Mark, ...]) -> dict[str, Any] | None:
            if span is None:
                return None
            found = [{**mark._asdict(), "text": text[mark.start : mark.end]} for mark in marks]
            return {"start": span[0], "end": span[1], "text": text[slice(*span)], "marks": found}

        groups = [
            {
                "verdict": group.verdict,
                "score": group.score,
                "direction": group.direction,
                "source": side(self.source, group.source, group.source_marks),
                "rewrite": side(self.rewrite, group.rewrite, group.rewrite_marks),
            }
            for group in self.groups
        ]
        return {"format": 1, "score": self.score, "groups": groups, "hashcode": self.signature}

    def __str__(self) -> str:
        return as_text(self.to_dict())

    def _repr_html_(self) -> str:
        return as_html(self.to_dict())


def explain(
    source: str, rewrite: str, model: Any = "large", nli_model: Any = None, **options: Any
) -> Explanation:
    """Align two texts and say what was kept, changed, contradicted, dropped or added.

    `model` and `nli_model` are checkpoints, or scorers that are already loaded, which is quicker
    for repeated calls. `options` are those of MeaningBERTScorer.
    """
    pair = check_text(source, "source"), check_text(rewrite, "rewrite")
    require_splitter()
    scorer = resolve_scorer(model, **options)
    shared = {"device": options["device"]} if "device" in options else {}
    nli = nli_model if hasattr(nli_model, "score") else resolve_scorer(nli_model, "nli", **shared)
    return explain_pairs([pair], scorer, nli)[0]


def explain_pairs(pairs: list[Pair], scorer: MeaningBERTScorer, nli: Any) -> list[Explanation]:
    if not isinstance(scorer, MeaningBERTScorer):
        raise TypeError("An explanation needs a checkpoint or a MeaningBERTScorer as its model.")
    alignments = scorer._align(pairs)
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
    signature = scorer._aligning().signature
    signature += "".join(f"|nli_{field}" for field in nli.signature.split("|")[1:3])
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
