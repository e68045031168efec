"""A duty that became advice or a choice, or the other way round. Small models hardly see it."""

from collections.abc import Iterator

from ..evidence.case import Case
from ..evidence.markers import swapped_obligations
from ..findings import Finding

# Some writers do mean "must" by "should", so this is not sure.
_RISK = 0.95


def find(case: Case) -> Iterator[Finding]:
    for group in (own for own in case.groups if not own.is_copy and all(own.sentences)):
        source, rewrite = group.texts
        for old, new in swapped_obligations(source.text, rewrite.text):
            parts = source[slice(*old)], rewrite[slice(*new)]
            yield case.finding("certainty", "“{0}” became “{1}”", parts, group, _RISK)
