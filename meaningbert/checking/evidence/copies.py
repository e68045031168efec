"""Finds the sentences that both texts have, and those among them that follow something else."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple

from ...documents.passages import EMPTY, Passage, spaced
from .case import Case, Evidence
from .sentences import Sentence, Sides, as_prose

_LONGEST_NEIGHBOUR = 600


class Surroundings(NamedTuple):
    """For each side: the sentence before a copy, the two together, and the other side's
    sentences that must bear that out.
    """

    follows: tuple[Passage, Passage]
    claims: tuple[Passage, Passage]
    premises: tuple[str, str]


def match_copies(sides: Sides) -> None:
    """Of equal sentences, those in like places and like surroundings are matched first."""
    texts = [["", *(sentence.text for sentence in side), ""] for side in sides]
    under = [[tuple(parent.text for parent in own.parents) for own in side] for side in sides]
    for step in (1, -1):
        numbers = [range(len(side))[::step] for side in sides]
        for a, b in zip(*numbers, strict=False):
            one, other = sides[0][a], sides[1][b]
            if one.copy or other.copy or (one.text, under[0][a]) != (other.text, under[1][b]):
                break
            one.copy, other.copy = other, one
    keys: list[Callable[[int, int], Hashable]] = [
        lambda side, n: (under[side][n], *texts[side][n : n + 3]),
        lambda side, n: (under[side][n], *texts[side][n : n + 2]),
        lambda side, n: (under[side][n], *texts[side][n + 1 : n + 3]),
        lambda side, n: (under[side][n], texts[side][n + 1]),
        lambda side, n: texts[side][n + 1],
    ]
    for key in keys:
        waiting: dict[Hashable, deque[Sentence]] = defaultdict(deque)
        for number, sentence in enumerate(sides[0]):
            if not sentence.copy:
                waiting[key(0, number)].append(sentence)
        for number, sentence in enumerate(sides[1]):
            if not sentence.copy and (same := waiting.get(key(1, number))):
                sentence.copy = same.popleft()
                sentence.copy.copy = sentence


def in_new_surroundings(case: Case) -> Iterator[tuple[Evidence, Surroundings]]:
    """A row, an item, a heading and a note say where they belong, so they may change places."""
    owners = case.owners()
    chains = [
        [s for s in side if s in owners and s.block.kind != "note"] for side in case.sentences
    ]
    numbers = {own: number for chain in chains for number, own in enumerate(chain)}

    def before(side: int, own: Sentence) -> Sentence | None:
        last = chains[side][numbers[own] - 1] if numbers[own] else None
        goes_on = last and (last.block is own.block or own.block.kind == "paragraph")
        return last if last and goes_on and last.block.kind in ("paragraph", "item") else None

    for group in (own for own in case.groups if own.is_copy and own.sentences[0][0] in numbers):
        copies = [side[0] for side in group.sentences]
        if copies[1] not in numbers:
            continue
        old, new = lasts = [before(side, own) for side, own in enumerate(copies)]
        if (old and owners[old]) is (new and owners[new]) or (old and new and old.text == new.text):
            continue
        if any(own.block.kind != "paragraph" for own in copies) and not (old and new):
            continue
        claims, premises = [], []
        for side, last in enumerate(lasts):
            partners = owners[last].sentences[1 - side] if last else []
            wanted = {numbers[own] for own in partners if own in numbers}
            wanted |= {max(wanted, default=0) + 1, *(numbers[copies[1 - side]] - n for n in (0, 1))}
            chain = chains[1 - side]
            near = as_prose([chain[n] for n in sorted(wanted) if 0 <= n < len(chain)])
            premises.append(" ".join(own.text[-_LONGEST_NEIGHBOUR:] for own in near))
            claims.append(spaced(as_prose([last, copies[side]])) if last else EMPTY)
        follows = (old.passage if old else EMPTY), (new.passage if new else EMPTY)
        yield group, Surroundings(follows, (claims[0], claims[1]), (premises[0], premises[1]))
