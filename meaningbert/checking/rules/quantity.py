"""A quantity whose exact value, unit or bound is another."""

from collections.abc import Iterator

from ..evidence.case import Case
from ..findings import Finding

KINDS = {"quantity": "a number, unit, date or limit differs"}


def find(case: Case) -> Iterator[Finding]:
    for group in case.groups:
        for old, new in group.quantities.replaced:
            parts = group.texts[0][slice(*old)], group.texts[1][slice(*new)]
            yield case.finding("quantity", "{0} became {1}", parts, group)
