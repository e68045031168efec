"""Matches headings by what stands under them, and finds the text that is under another one."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ...text.word_overlap import WordOverlap
from .case import Case, Evidence
from .sentences import Sentence, Sides, as_prose

# Headings with nothing matched under them are partners if their words are this alike.
_ALIKE = 0.3


class Rehoused(NamedTuple):
    """What a group stood under and stands under, and one sentence after each of the two."""

    group: Evidence
    over: tuple[Sentence | None, Sentence | None]
    texts: tuple[str, str]


def match_headings(free: Sides, groups: list[Evidence]) -> list[tuple[Sentence, Sentence]]:
    votes = Counter[tuple[Sentence, Sentence]]()
    for group in (own for own in groups if all(own.sentences)):
        over = [[p for p in own[0].parents if p.is_heading] for own in group.sentences]
        # Depths may differ, so the nearest are counted from below, and the titles from above.
        votes.update({*zip(*over, strict=False), *zip(over[0][-1:], over[1][-1:], strict=False)})
    overlap = WordOverlap(([own.text for own in free[0]], [own.text for own in free[1]]))
    numbers = {own: number for side in free for number, own in enumerate(side)}
    pairs = [(numbers[a], numbers[b]) for a, b in votes if a in numbers and b in numbers]
    pairs += [p for p in overlap.candidates(2, ((), ())) if overlap.similarity(*p) >= _ALIKE]

    def evidence(pair: tuple[int, int]) -> float:
        return votes[free[0][pair[0]], free[1][pair[1]]] + 3 * overlap.similarity(*pair)

    matches, taken = [], set[Sentence]()
    for left, right in sorted(sorted(set(pairs)), key=evidence, reverse=True):
        if taken.isdisjoint(match := (free[0][left], free[1][right])):
            matches.append(match)
            taken.update(match)
    return matches


def rehoused(case: Case) -> Iterator[Rehoused]:
    """Of the groups that went from one heading to another, the shortest depends on it most."""
    shortest: dict[tuple[Sentence | None, Sentence | None], tuple[str, Evidence]] = {}
    for group in (own for own in case.groups if all(own.sentences) and not own.is_read_in_context):
        firsts = [own[0] for own in group.sentences]
        known = [{parent.text for parent in first.parents} for first in firsts]
        old, new = (_nearest_unshared(firsts[side], known[1 - side]) for side in (0, 1))
        # The longer side is the more likely to say for itself what a heading said for the other.
        text = max((as_prose([first])[0].text for first in firsts), key=len)
        is_shorter = (old, new) not in shortest or len(text) < len(shortest[old, new][0])
        if (old or new) and is_shorter:
            shortest[old, new] = text, group
    for over, (text, group) in shortest.items():
        one, other = (under(own.text if own else "", text) for own in over)
        yield Rehoused(group, over, (one, other))


def _nearest_unshared(sentence: Sentence, known: set[str]) -> Sentence | None:
    """A line that is a heading in one text and plain in the other has only changed its form."""
    parents = (p for p in sentence.parents if not p.copy or p.copy.is_heading == p.is_heading)
    return next((parent for parent in parents if parent.text not in known), None)


def under(heading: str, text: str) -> str:
    return f"{heading}{':' * (heading[-1] not in '.?!:')} {text}" if heading else text
