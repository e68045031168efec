"""A quantity whose exact value, unit or bound is another."""

from collections.abc import Iterator
from dataclasses import replace

from ..evidence.case import Case, quote
from ..evidence.quantities.reading import with_its_range
from ..findings import Finding

KINDS = {"quantity": "a number, unit, date or limit differs"}


def find(case: Case) -> Iterator[Finding]:
    for group in case.groups:
        for old, new in group.quantities.replaced:
            parts = group.texts[0][slice(*old)], group.texts[1][slice(*new)]
            sides = zip(group.texts, (old, new), strict=True)
            shown = (quote(own.text[slice(*with_its_range(s, own.text))]) for own, s in sides)
            yield replace(
                case.finding("quantity", "", parts, group), message=" became ".join(shown)
            )
