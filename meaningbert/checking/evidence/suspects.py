"""Joins the words that the models doubt into phrases."""

import re
from typing import NamedTuple

from ...documents.passages import Passage
from ...text.word_overlap import FUNCTION_WORDS
from .case import Opinion, Reading

# A phrase starts at a word with this share of the group's highest doubt, and grows over
# neighbours with this share of that. Both were chosen on words that people marked.
_STARTS_AT, _GROWS_AT = 0.3, 0.3
# A condition that is lost beside another fault is a finding of its own.
_CLAUSE_OPENERS = {"unless", "if", "except", "until", "because", "provided", "but", "although"}


class Suspect(NamedTuple):
    """`words` are numbers in its side's reading. `is_marker` if it only sets the certainty."""

    side: int
    words: range
    passage: Passage
    doubt: float
    risk: float
    is_marker: bool


def find_suspects(opinion: Opinion) -> list[Suspect]:
    """At least one for each side that has words. The most doubted carries the group's risk."""
    highest = max(max(reading.doubts, default=0) for reading in opinion.readings)
    suspects = []
    for side, reading in enumerate(opinion.readings):
        start_at = min(_STARTS_AT * highest, max(reading.doubts, default=0))
        for words in _phrases(reading, start_at):
            doubt = max(reading.doubts[number] for number in words)
            risk, is_marker = min(opinion.risk, opinion.risks[side]), _is_marker(reading, words[0])
            suspects.append(Suspect(side, words, phrase(reading, words), doubt, risk, is_marker))
    most = max((own.doubt for own in suspects), default=0)
    return [own._replace(risk=opinion.risk) if own.doubt == most else own for own in suspects]


def phrase(reading: Reading, words: range) -> Passage:
    return reading.passage[reading.words[words[0]][0] : reading.words[words[-1]][1]]


def word(reading: Reading, number: int) -> str:
    return reading.passage.text[slice(*reading.words[number])].lower()


def _phrases(reading: Reading, start_at: float) -> list[range]:
    runs: list[range] = []
    for number, doubt in enumerate(reading.doubts):
        if doubt < _GROWS_AT * start_at:
            continue
        if runs and _belong_together(reading, runs[-1][-1], number):
            runs[-1] = range(runs[-1].start, number + 1)
        else:
            runs.append(range(number, number + 1))
    runs = [run for run in runs if any(reading.doubts[n] >= start_at for n in run)]
    # A marker inside a longer phrase goes with it: "which may be cloudy" is one omission.
    divided = []
    for run in runs:
        markers = [n for n in run if _is_marker(reading, n)]
        others = [n for n in run if n not in markers and word(reading, n) not in FUNCTION_WORDS]
        if markers and len(others) <= 1:
            divided.append(range(markers[0], markers[-1] + 1))
            divided += [range(n, n + 1) for n in others if reading.doubts[n] >= start_at]
        else:
            divided.append(run[1:] if run[0] in markers else run)
            divided += [run[:1]] * (run[0] in markers)
    return divided


def _belong_together(reading: Reading, last: int, number: int) -> bool:
    between = reading.passage.text[reading.words[last][1] : reading.words[number][0]]
    gap = [word(reading, n) for n in range(last + 1, number)]
    is_small = len(gap) <= 1 or (len(gap) <= 3 and FUNCTION_WORDS.issuperset(gap))
    opens_clause = not _CLAUSE_OPENERS.isdisjoint([*gap, word(reading, number)])
    return (
        is_small
        and not opens_clause
        and not re.search(r"[.!?;:] ", between)
        and not (gap and "," in between)
    )


def _is_marker(reading: Reading, number: int) -> bool:
    return any(start <= reading.words[number][0] < end for start, end in reading.markers)
