"""A literal that is changed, lost or new. One that moved to another sentence is none of these."""

from collections.abc import Iterator

from ..evidence import Case, on_side
from ..findings import Finding
from ..literals import is_in

KINDS = {"literal": "a link, placeholder, piece of code or reference differs"}


def find(case: Case) -> Iterator[Finding]:
    # Elsewhere it can only have arrived where something was rewritten, and where it is new there.
    arrived = [
        "\n".join(
            group.texts[side].text[slice(*span)]
            for group in case.groups
            for span in (group.literals.lost, group.literals.new)[side]
        )
        for side in (0, 1)
    ]
    for group in case.groups:
        for old, new in group.literals.replaced:
            parts = group.texts[0][slice(*old)], group.texts[1][slice(*new)]
            yield case.finding("literal", "“{0}” became “{1}”", parts, group)
        for side, spans in enumerate((group.literals.lost, group.literals.new)):
            for own in (group.texts[side][slice(*span)] for span in spans):
                if not is_in(own.text, f"{group.around[1 - side]}\n{arrived[1 - side]}"):
                    message = ("“{0}” was lost", "“{1}” is new")[side]
                    yield case.finding("literal", message, on_side(side, own), group)
