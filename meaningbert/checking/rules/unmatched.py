"""A sentence with no partner, unless its neighbours' partners say it."""

from collections.abc import Iterator

from ..evidence.case import Case
from ..findings import Finding

KINDS = {"dropped": "missing from the rewrite", "added": "not in the source"}


def find(case: Case) -> Iterator[Finding]:
    for group in case.groups:
        if group.opinion and not group.sentences[1]:
            yield case.finding(
                "dropped", "Left out: “{0}”", group.written, group, group.opinion.risk
            )
        elif group.opinion and not group.sentences[0]:
            message = "Not in the source: “{1}”"
            yield case.finding("added", message, group.written, group, group.opinion.risk)
