"""A sentence whose words are kept, and whose new place gives them another meaning."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import replace

from ..evidence.case import Case, Evidence, Rehousing, quote
from ..evidence.sentences import Sentence
from ..findings import Finding

_POINTS_BACK = re.compile(
    r"(?:It|They|He|She|(?:These|Those|This)(?= (?:is|are|was|were|will|can|may|must|should)\b))"
    r"\b(?! (?:is|was) \w+ (?:to|that)\b)"
)


def find(case: Case) -> Iterator[Finding]:
    owners = case.owners()
    previous = {own: last for side in case.sentences for last, own in itertools.pairwise(side)}
    for group in case.groups:
        if not all(group.sentences):
            continue
        firsts = [own[0] for own in group.sentences]
        if group.rehousing:
            yield _under_another(case, group, group.rehousing, owners)
        yield from _moved_note(case, group, owners)
        pronouns = [_POINTS_BACK.match(first.text) for first in firsts]
        before = [owners.get(previous.get(first, first)) for first in firsts]
        has_moved = all(before) and before[0] is not before[1] and group not in before
        if pronouns[0] and pronouns[1] and has_moved:
            parts = firsts[0].passage[: pronouns[0].end()], firsts[1].passage[: pronouns[1].end()]
            message = "“{1}” now follows another sentence, so it may mean something else"
            yield case.finding("changed", message, parts, group, 0.9)
        elif group.move:
            old, new = (own.text for own in group.move.follows)
            message = "“{1}” now follows “{3}”" if new else "“{1}” no longer follows “{2}”"
            message += ", and not “{2}”" * bool(old and new)
            yield case.finding(
                "changed", message, group.written, group, group.move.risk, (old, new)
            )


def _under_another(
    case: Case, group: Evidence, moved: Rehousing, owners: dict[Sentence, Evidence]
) -> Finding:
    """It points at the headings if they are each other's, and else at the text that moved."""
    old, new = moved.over
    if old and new and old in owners and owners[old] is owners.get(new):
        parts = old.passage, new.passage
        return case.finding("changed", "“{0}” became “{1}”", parts, owners[old], moved.risk)
    about = [own.text if own else "" for own in moved.over]
    message = "“{1}” moved from “{2}” to “{3}”"
    if not (old and new):
        message = "“{1}” is now under “{3}”" if new else "“{1}” is no longer under “{2}”"
    found = case.finding("changed", message, group.written, group, moved.risk, about)
    return replace(found, context=(*found.context, *map(quote, about)))


def _moved_note(case: Case, group: Evidence, owners: dict[Sentence, Evidence]) -> Iterator[Finding]:
    old, new = (own[0].note_on for own in group.sentences)
    if old and new and all(own in owners for own in (*old, *new)):
        theirs = [{owners[own] for own in side} for side in (old, new)]
        if theirs[0] != theirs[1]:
            about = [" ".join(own.text for own in side) for side in (old, new)]
            message = "The note “{1}” moved from “{2}” to “{3}”"
            yield case.finding("changed", message, group.written, group, about=about)
