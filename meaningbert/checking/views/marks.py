"""Finds the numbers, names and negations that differ between two matched texts."""

from collections.abc import Iterable
from typing import NamedTuple

from ...text.negation import NEGATION
from ...text.sentences import Span
from ..evidence.names import new_names
from ..evidence.quantities.reading import find_quantities


class Mark(NamedTuple):
    """`kind` is number, name or negation."""

    kind: str
    start: int
    end: int


def find_marks(text: str, other: str, numbers: Iterable[Span]) -> list[Mark]:
    """What `text` has and `other` lacks. `numbers` are the spans of its quantities that differ."""
    found = [("number", *span) for span in numbers]
    if len(NEGATION.findall(text)) > len(NEGATION.findall(other)):
        found += [("negation", *match.span()) for match in NEGATION.finditer(text)]
    measured = [quantity.span for quantity in find_quantities(text)]
    for match in new_names(text, other):
        if not any(start <= match.start() < end for start, end in measured):
            found.append(("name", *match.span()))
    marks: list[Mark] = []
    for kind, start, end in sorted(found, key=lambda item: item[1]):
        if not marks or marks[-1].end <= start:
            marks.append(Mark(kind, start, end))
    return marks
