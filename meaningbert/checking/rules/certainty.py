"""A hedge, an obligation or a scope that changed, if the models doubt those very words."""

from collections.abc import Iterator

from ...documents.passages import EMPTY
from ..evidence.case import Case, Evidence, Opinion
from ..evidence.suspects import find_suspects
from ..findings import Finding

KINDS = {"certainty": "a hedge, an obligation or a scope differs"}


def find(case: Case) -> Iterator[Finding]:
    for group in case.groups:
        if group.opinion and all(group.sentences):
            yield from _changes(case, group, group.opinion)


def _changes(case: Case, group: Evidence, opinion: Opinion) -> Iterator[Finding]:
    markers = [[r.passage[slice(*span)] for span in r.markers] for r in opinion.readings]
    doubted = [(own.side, own.passage, own.risk) for own in find_suspects(opinion) if own.is_marker]
    if not any(reading.words for reading in opinion.readings):  # the NLI model has no head
        doubted = [(side, own, opinion.risk) for side in (0, 1) for own in markers[side]]
    for side, passage, risk in sorted(doubted, key=lambda item: -item[2]):
        start, end = passage.span or (0, 0)
        if not (
            own := [m for m in markers[side] if m.span and m.span[0] < end and start < m.span[1]]
        ):
            continue  # it was the other half of an earlier change
        markers[side].remove(own[0])
        is_question = own[0].text == "?"
        others = [other for other in markers[1 - side] if other.text != "?" and not is_question]
        other = others[0] if others else EMPTY
        markers[1 - side] = [marker for marker in markers[1 - side] if marker is not other]
        parts = (other, own[0]) if side else (own[0], other)
        if is_question:
            message = ("The question “{0}” became a claim", "The claim “{0}” became a question")[
                side
            ]
            parts = group.written
        else:
            message = "“{0}” became “{1}”" if other else ("“{0}” was lost", "“{1}” is new")[side]
        yield case.finding("certainty", message, parts, group, risk)
