"""The words of a matched group that the models doubt, as left out, added or changed."""

import difflib
from collections.abc import Iterator
from dataclasses import replace

from ...text.word_overlap import FUNCTION_WORDS, stems
from ..evidence.case import Case, Evidence, Opinion, on_side, quote
from ..evidence.suspects import Suspect, find_suspects, phrase, word
from ..findings import Finding

KINDS = {"contradicted": "says the opposite", "changed": "says something else"}

_MESSAGES = {
    "contradicted": "“{1}” contradicts “{0}”",
    "changed": "“{0}” became “{1}”",
    "dropped": "Left out: “{0}”",
    "added": "Not in the source: “{1}”",
}
_ONE_SIDED = ("dropped", "added")
# Under this score, two sentences that share few words are wholly different.
_UNRELATED_SCORE, _FEW_WORDS = 20, 1 / 3

# The words of each side that stand between the same shared words.
Gap = tuple[range, range]


def find(case: Case) -> Iterator[Finding]:
    for group in case.groups:
        if not (opinion := group.opinion) or not all(group.sentences):
            continue
        if not all(reading.words for reading in opinion.readings) or _is_unrelated(opinion):
            kind = "changed" if _is_unrelated(opinion) else _kind_of_whole(opinion)
            yield case.finding(kind, _MESSAGES[kind], group.written, group, opinion.risk)
        else:
            yield from _by_phrase(case, group, opinion)


def _is_unrelated(opinion: Opinion) -> bool:
    one, other = (stems(reading.passage.text) - FUNCTION_WORDS for reading in opinion.readings)
    shares_little = len(one & other) < _FEW_WORDS * min(len(one), len(other))
    return opinion.score < _UNRELATED_SCORE and shares_little


def _is_contradiction(opinion: Opinion) -> bool:
    """One direction alone often mistakes a loose paraphrase for a contradiction."""
    backward, forward = (reading.contradiction for reading in opinion.readings)
    return forward >= 70 and (backward >= 50 or opinion.score < 50)


def _kind_of_whole(opinion: Opinion) -> str:
    if _is_contradiction(opinion):
        return "contradicted"
    is_kept, is_supported = (reading.entailment >= 50 for reading in opinion.readings)
    return "changed" if is_kept == is_supported else "added" if is_kept else "dropped"


def _by_phrase(case: Case, group: Evidence, opinion: Opinion) -> Iterator[Finding]:
    words = [[word(own, n) for n in range(len(own.words))] for own in opinion.readings]
    edits = difflib.SequenceMatcher(None, words[0], words[1], autojunk=False).get_opcodes()
    gaps = [(range(a, b), range(c, d)) for tag, a, b, c, d in edits if tag == "replace"]
    waiting = [own for own in find_suspects(opinion) if not own.is_marker]
    waiting.sort(key=lambda own: -own.doubt)
    contradicts = _is_contradiction(opinion)
    while waiting:
        own = waiting.pop(0)
        partner = _partner(own, waiting, gaps, opinion)
        waiting = [other for other in waiting if other is not partner]
        counterpart = partner.words if partner else _counterpart(own, gaps, words)
        other = opinion.readings[1 - own.side]
        has_moved = stems(own.passage.text) <= stems(other.passage.text)
        risk = opinion.risk if contradicts else max(own.risk, partner.risk if partner else 0)
        kind = "contradicted" if contradicts else "changed" if counterpart else _ONE_SIDED[own.side]
        message = _MESSAGES[kind]
        if not counterpart and contradicts:
            message = ("Without “{0}”, it says the opposite", "“{1}” makes it the opposite")[
                own.side
            ]
        elif not counterpart and has_moved and other.entailment < 50:
            # Its words are all still there, so only the two sentences show what is different.
            kind, message = "changed", ""
        mine, counterpart = _without_shared_ends(own, counterpart, words)
        elsewhere = phrase(other, counterpart) if counterpart else group.written[1 - own.side]
        is_placed = counterpart or kind in _ONE_SIDED
        parts = on_side(
            own.side,
            phrase(opinion.readings[own.side], mine),
            elsewhere if is_placed else elsewhere[:0],
        )
        whole = _MESSAGES["changed"].format(*(quote(side.text) for side in group.written))
        found = case.finding(kind, message, parts, group, risk)
        yield found if message else replace(found, message=whole)
        contradicts = False


def _partner(
    own: Suspect, others: list[Suspect], gaps: list[Gap], opinion: Opinion
) -> Suspect | None:
    """The phrase on the other side that took this one's place."""
    facing = [other for other in others if other.side != own.side]
    theirs = [gap[1 - own.side] for gap in gaps if _touch(gap[own.side], own.words)]
    is_sure = opinion.risks[1 - own.side] >= 0.5
    for other in facing:
        is_like_in_size = len(own.words) <= 2 * len(other.words) + 2
        if any(_touch(words, other.words) for words in theirs) and (is_sure or is_like_in_size):
            return other
    is_alone = not any(other.side == own.side for other in others) or _is_contradiction(opinion)
    return facing[0] if facing and is_sure and is_alone else None


def _counterpart(own: Suspect, gaps: list[Gap], words: list[list[str]]) -> range:
    """New words in its very place make it a change, though the models doubt only one side."""
    for gap in gaps:
        mine, theirs = gap[own.side], gap[1 - own.side]
        new = {words[1 - own.side][n] for n in theirs} - {*words[own.side]}
        is_like_in_size = max(len(mine), len(theirs)) <= len(own.words) + 1 <= 2 * len(theirs) + 1
        if _touch(mine, own.words) and is_like_in_size and new:
            return theirs
    return range(0)


def _without_shared_ends(own: Suspect, theirs: range, words: list[list[str]]) -> Gap:
    mine = own.words
    for end, rest in ((0, slice(1, None)), (-1, slice(-1))):
        while min(len(mine), len(theirs)) > 1:
            if words[own.side][mine[end]] != words[1 - own.side][theirs[end]]:
                break
            mine, theirs = mine[rest], theirs[rest]
    return mine, theirs


def _touch(one: range, other: range) -> bool:
    return one.start < other.stop and other.start < one.stop
