"""Decides what happened to one group of sentences. docs/check.md gives the rules."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ..text.alignment import Group
from ..text.inputs import Pair
from ..text.sentences import Span
from ..text.word_overlap import FUNCTION_WORDS, stems
from .findings import Finding
from .marks import find_marks
from .quantities.changes import Changes, compare_quantities
from .quantities.reading import Quantity
from .result import ExplainedGroup

KEPT_SCORE = 80.0
KEPT_SCORE_IF_EQUIVALENT = 65.0
# Where one side is entailed by under DENIED_PERCENT.
KEPT_SCORE_IF_DENIED = 88.0
DENIED_PERCENT = 10.0
CONTRADICTION_PERCENT = 70.0
ENTAILMENT_PERCENT = 50.0
# By whether the source entails the rewrite, and the rewrite the source.
_DIRECTIONS = {
    (True, True): "equivalent",
    (True, False): "says less",
    (False, True): "says more",
    (False, False): "differs",
}
_CLAUSE_BREAK = re.compile(
    r"[,;:()]\s+|[.!?]\s+(?=[A-Z])|\s[-–—]\s|\n"
    r"|(?<!only)\s(?=(?:and|but|unless|except|until|because|provided"
    r"|only if|if|when|while|which)\b)"
)
_CONDITION = re.compile(r"(?i)\b(?:if|unless|except|provided|as long as|until|only)\b")


class Inference(NamedTuple):
    entailment: float
    contradiction: float


@dataclass
class Case:
    """A group, and the evidence on it. `around` is the nearby text on each side."""

    pair: Pair
    group: Group
    around: Pair
    changes: Changes = field(init=False)
    score: float = 0.0
    # Whether the source gives the rewrite, then the reverse; alone, and with the text around.
    inferences: tuple[Inference, ...] = ()
    in_context: dict[int, Inference] = field(default_factory=dict)

    def __post_init__(self) -> None:
        spans = self.group.source or (0, 0), self.group.rewrite or (0, 0)
        self.texts = self.pair[0][slice(*spans[0])], self.pair[1][slice(*spans[1])]
        self.offsets = spans[0][0], spans[1][0]
        self.changes = compare_quantities(*self.texts)
        # Models are poor at "14:30" and "2:30 pm", so they get one spelling.
        self.judged = self.texts[0], self.changes.respelled
        self.is_copy = self.judged[0].split() == self.judged[1].split()

    def support(self, side: int) -> float:
        """How surely this side's text follows from the other side, in percent."""
        found = [*self.inferences[1 - side : 2 - side], self.in_context.get(side)]
        return max((inference.entailment for inference in found if inference), default=0)

    def follows(self, side: int) -> bool:
        return self.support(side) >= ENTAILMENT_PERCENT


def judge(case: Case) -> ExplainedGroup:
    source, rewrite, _ = group = case.group
    if source is None or rewrite is None:
        side, verdict = (0, "dropped") if source else (1, "added")
        message = ("Left out: “{0}”", "Not in the source: “{1}”")[side]
        finding = Finding.at(verdict, case.pair, source, rewrite, message)
        return ExplainedGroup(*group, verdict, findings=() if case.follows(side) else (finding,))
    if case.is_copy:
        return ExplainedGroup(*group, "kept", "equivalent")
    changes, direction = case.changes, _DIRECTIONS[case.follows(1), case.follows(0)]
    lost = [q for q in changes.lost if not case.follows(0)]
    new = [q for q in changes.new if not case.follows(1)]
    close = case.score >= _score_needed(case)
    replaced = changes.replaced + ([] if close else changes.doubted)
    numbers = [
        [q.span for q in [*(p[n] for p in replaced), *own]]
        for n, own in enumerate((changes.lost, changes.new))
    ]
    marks = [
        tuple(find_marks(case.texts[n], case.texts[1 - n], case.offsets[n], numbers[n]))
        for n in (0, 1)
    ]
    condition = not case.follows(0) and _lost_condition(case)
    forward, backward = case.inferences
    # One direction alone often mistakes a loose paraphrase for a contradiction.
    corroborated = backward.contradiction >= ENTAILMENT_PERCENT or not close
    renamed = direction != "equivalent" and all(
        any(mark.kind == "name" for mark in own) for own in marks
    )
    if forward.contradiction >= CONTRADICTION_PERCENT and corroborated:
        verdict = "contradicted"
    elif not close or replaced or lost or new or renamed or condition:
        verdict = "changed"
    else:
        verdict = "kept"
    findings = (
        () if verdict == "kept" else tuple(_findings(case, verdict, direction, replaced, lost, new))
    )
    return ExplainedGroup(*group, verdict, direction, marks[0], marks[1], findings)


def _score_needed(case: Case) -> float:
    if (weaker := min(case.support(0), case.support(1))) >= ENTAILMENT_PERCENT:
        return KEPT_SCORE_IF_EQUIVALENT
    return KEPT_SCORE if weaker >= DENIED_PERCENT else KEPT_SCORE_IF_DENIED


def _findings(
    case: Case,
    verdict: str,
    direction: str,
    replaced: list[tuple[Quantity, Quantity]],
    lost: list[Quantity],
    new: list[Quantity],
) -> Iterator[Finding]:
    def placed(side: int, span: Span) -> Span:
        return case.offsets[side] + span[0], case.offsets[side] + span[1]

    source, rewrite, _ = case.group
    for old, fresh in replaced:
        yield Finding.at(
            "quantity", case.pair, placed(0, old.span), placed(1, fresh.span), "{0} became {1}"
        )
    if replaced:  # the models' verdict is then about the quantity
        if condition := _lost_condition(case):
            yield Finding.at("dropped", case.pair, placed(0, condition), rewrite, "Left out: “{0}”")
    elif verdict == "contradicted":
        yield Finding.at(verdict, case.pair, source, rewrite, "“{1}” contradicts “{0}”")
    elif direction == "says less" or (not case.follows(0) and not new and _lost_condition(case)):
        span = _lost_condition(case) or _least_covered(*case.texts, lost)
        yield Finding.at("dropped", case.pair, placed(0, span), rewrite, "Left out: “{0}”")
    elif direction == "says more":
        span = placed(1, _least_covered(*case.texts[::-1], new))
        yield Finding.at("added", case.pair, source, span, "Not in the source: “{1}”")
    else:
        yield Finding.at("changed", case.pair, source, rewrite, "“{0}” became “{1}”")


def _clauses(text: str) -> list[Span]:
    ends = [0, *(end for gap in _CLAUSE_BREAK.finditer(text) for end in gap.span()), len(text)]
    return [(a, b) for a, b in zip(ends[::2], ends[1::2], strict=True) if text[a:b].strip()] or [
        (0, len(text))
    ]


def _missing(text: str, span: Span, other: str) -> float:
    words = stems(text[slice(*span)]) - FUNCTION_WORDS
    return len(words - stems(other)) / (len(words) + 1)


def _least_covered(text: str, other: str, quantities: list[Quantity]) -> Span:
    def weight(span: Span) -> float:
        return _missing(text, span, other) + any(span[0] <= q.start < span[1] for q in quantities)

    return max(_clauses(text), key=weight)


def _lost_condition(case: Case) -> Span | None:
    """A clause that sets a condition, of which next to nothing is left."""
    source, rewrite = case.texts
    if len(_CONDITION.findall(rewrite)) >= len(_CONDITION.findall(source)):
        return None
    conditions = [span for span in _clauses(source) if _CONDITION.search(source[slice(*span)])]
    return next((span for span in conditions if _missing(source, span, rewrite) >= 0.55), None)
