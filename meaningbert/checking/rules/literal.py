"""A literal that is changed, lost or new. The models judge one that moved to another sentence."""

from collections.abc import Iterator

from ..evidence.case import Case, on_side
from ..findings import Finding

KINDS = {"literal": "a link, placeholder, piece of code or reference differs"}


def find(case: Case) -> Iterator[Finding]:
    for group in case.groups:
        for old, new in group.literals.replaced:
            parts = group.texts[0][slice(*old)], group.texts[1][slice(*new)]
            is_spacing = parts[0].text.split() == parts[1].text.split()
            message = "“{1}” is indented in another way" if is_spacing else "“{0}” became “{1}”"
            yield case.finding("literal", message, parts, group)
        for side, spans in enumerate((group.literals.lost, group.literals.new)):
            for span in (span for span in spans if (side, span) not in group.arrived_elsewhere):
                own, messages = group.texts[side][slice(*span)], ("“{0}” was lost", "“{1}” is new")
                yield case.finding("literal", messages[side], on_side(side, own), group)
