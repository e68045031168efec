"""A tick, a box, an emoji or a sign that became another. An emoji alone may come or go."""

from collections.abc import Iterator

from ..evidence.case import Case, on_side
from ..evidence.signs import differences, meaning
from ..findings import Finding

_BECAME = "“{0}” became “{1}”"


def find(case: Case) -> Iterator[Finding]:
    for group in (group for group in case.groups if all(group.sentences)):
        old, new = ([p for own in side for p in own.pictures] for side in group.sentences)
        for a, b in differences(*([meaning(own.text) for own in side] for side in (old, new))):
            if a is not None and b is not None:
                yield case.finding("changed", _BECAME, (old[a], new[b]), group)
        for one, other in group.signs.replaced:
            parts = group.texts[0][slice(*one)], group.texts[1][slice(*other)]
            yield case.finding("changed", _BECAME, parts, group)
        for side, spans in enumerate((group.signs.lost, group.signs.new)):
            for own in (group.texts[side][slice(*span)] for span in spans):
                message = ("“{0}” was lost", "“{1}” is new")[side]
                yield case.finding("changed", message, on_side(side, own), group)
