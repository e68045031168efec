"""Finds a partner's blocks among a PDF's lines, by runs of equal words.

The partner settles only what a PDF leaves open: where a block ends, what kind it is, and whether a
line broke at a space. Every letter, and the order of the blocks, is the PDF's own.
"""

import bisect
import functools
import itertools
from collections.abc import Iterator
from typing import NamedTuple

from ..document import Block
from ..labels import LABEL
from .layout import Filling, Fillings, Guesser
from .printed import BREAKABLE, Line, key_of

# How many lines may interrupt a block, as footnotes do, and how many like blocks are tried.
_MOST_SKIPPED, _MOST_TRIED = 80, 40


class Found(NamedTuple):
    """The partner's block with this `number` starts on the line `start`."""

    start: int
    number: int


@functools.lru_cache(maxsize=4096)
def spelling(leaf: Block) -> tuple[str, dict[int, str]]:
    """Its key, and the spaces and hyphens that stand at each place in that."""
    key, gaps = "", {}
    parts = BREAKABLE.split(leaf.passage.printed())
    for word, gap in itertools.zip_longest(parts[::2], parts[1::2], fillvalue=""):
        key += key_of(word)
        gaps[len(key)] = gap
    return key, gaps


class Follower:
    def __init__(self, lines: list[Line], blocks: list[Block], guesser: Guesser) -> None:
        self._lines, self._blocks, self._guesser = lines, blocks, guesser
        # How many words of each line are taken.
        self._taken = [0] * len(lines)
        self._trial: dict[int, int] = {}
        self._last = 0
        self.fillings: Fillings = {}
        self.found: list[Found] = []
        keys = ("".join(spelling(leaf)[0] for leaf in block.leaves()) for block in blocks)
        self._waiting = sorted(zip(keys, itertools.count()))
        self._keys = {number: key for key, number in self._waiting}
        self._follow()
        spelling.cache_clear()

    def is_left(self, number: int) -> bool:
        return not self._taken[number]

    def _follow(self) -> None:
        expected, header, page = 0, list[Block](), 0
        for start, line in enumerate(self._lines):
            # A table's header is printed again on each page.
            if self._taken[start] or (
                line.page > page and any(self._match(r, start) for r in header)
            ):
                continue
            for number in self._candidates(start, expected):
                if number in self._keys and (own := self._match(self._blocks[number], start)):
                    self._note_found(Found(start, number), own)
                    if (block := self._blocks[number]).kind != "note" and not block.floats:
                        rows = block.table.rows if block.table else []
                        marked = [row for row in rows[:9] if row.is_header] or rows[:1]
                        header = [] if block in (*marked, *rows[-1:]) else marked
                        expected, page = number + 1, line.page
                    break

    def _note_found(self, found: Found, fillings: Fillings) -> None:
        self.fillings |= fillings
        self.found.append(found)
        entry = self._keys.pop(found.number), found.number
        del self._waiting[bisect.bisect_left(self._waiting, entry)]

    def _candidates(self, start: int, expected: int) -> Iterator[int]:
        yield expected
        line = self._lines[start]
        before = self._lines[start - 1] if start and not self._taken[start - 1] else None
        if before and self._guesser.wraps(before, line) and before.text[-1] not in ".!?:":
            return
        for skipped in (0, 1):
            unmarked = (key_of(word.text) for word in line.words[skipped:] if word.shift < 1)
            for own in dict.fromkeys(filter(None, map("".join, (line.keys[skipped:], unmarked)))):
                first = bisect.bisect_left(self._waiting, (own,))
                near = self._waiting[first : first + _MOST_TRIED]
                numbers = [number for text, number in near if text.startswith(own)]
                yield from sorted(numbers, key=lambda n: (n < expected, abs(n - expected)))

    def _match(self, block: Block, start: int) -> Fillings | None:
        """Takes the lines if they say all of the block, in its order, and no more."""
        self._trial, own = {}, Fillings()
        if not self._match_leaves(block, start, own, None):
            return None
        if any(count < len(self._lines[n].words) for n, count in self._trial.items()):
            return None
        for number, count in self._trial.items():
            self._taken[number] = count
        return own

    def _match_leaves(self, block: Block, start: int, own: Fillings, last: int | None) -> bool:
        if block.kind != "row":
            starts = [self._next_free(start)] if last is None else self._next_lines(last)
            return any(self._match_leaf(block, number, own) for number in starts)
        for cell in block.cells:
            below = last
            for inner in cell.blocks:
                if not self._match_leaves(inner, start, own, below):
                    return False
                below = self._last
            last = None
        return True

    def _match_leaf(self, leaf: Block, number: int, own: Fillings) -> bool:
        if number >= len(self._lines):
            return False
        taken, words = self._count(number), self._lines[number].words
        before = dict(self._trial)
        for skipped in (1, 0) if leaf.kind == "note" else range(min(3, len(words) - taken + 1)):
            label = " ".join(word.text for word in words[taken : taken + skipped])
            is_number = label == leaf.label or (leaf.kind == "note" and len(label) < 5)
            is_dash = label in ("-", "–") and leaf.kind == "item"
            if not skipped or is_number or is_dash or LABEL.fullmatch(label):
                filling = Filling(label="" if is_dash else label, is_followed=True)
                if self._say(leaf, number, taken + skipped, filling):
                    own[leaf] = filling
                    return True
                self._trial = dict(before)
        return False

    def _say(self, leaf: Block, number: int, first: int, filling: Filling) -> bool:
        key, gaps = spelling(leaf)
        place = 0
        while True:
            line = self._lines[number]
            taken, after = self._read_on(line, first, key, place, gaps, filling)
            self._trial[number], self._last = taken, number
            filling.lines.append(line)
            if taken == first:
                return False
            if (place := after) == len(key):
                return bool(filling.words)
            if 0 < taken < len(line.words):  # the next cell may follow closely
                last, word = line.words[taken - 1 : taken + 1]
                if word.left - last.right < 0.4 * line.size:
                    return False
            for following in self._next_lines(number):
                first, other = self._count(following), self._lines[following]
                if self._read_on(other, first, key, place, gaps, Filling())[1] > place:
                    break
            else:
                return False
            number = following

    @staticmethod
    def _read_on(
        line: Line, first: int, key: str, place: int, gaps: dict[int, str], filling: Filling
    ) -> tuple[int, int]:
        """As far as the line says the key. Gives the next word, and the next place in the key."""
        for index in range(first, len(line.words)):
            word, own = line.words[index], line.keys[index]
            says = key.startswith(own, place) and (place < len(key) or not own)
            if word.shift > 0:
                rest = "".join(line.keys[index + 1 : index + 2])
                fits_only_without = key.startswith(rest, place) > key.startswith(own + rest, place)
                if not says or fits_only_without:
                    filling.words.append(word)
                    filling.marks.add(word)
                    continue
            if not says:
                return index, place
            if place and (index == first or word.space is None):
                filling.gaps[word] = gaps.get(place, "")
            filling.words.append(word)
            place += len(own)
        return len(line.words), place

    def _next_lines(self, number: int) -> Iterator[int]:
        """Where a block may go on: the next line, the one below, or one on the next page."""
        line, is_blocked = self._lines[number], False
        free = (
            n
            for n in range(number, min(number + _MOST_SKIPPED, len(self._lines)))
            if self._is_free(n)
        )
        for order, candidate in enumerate(free):
            other = self._lines[candidate]
            if other.page > line.page + 1:
                return
            is_below = other.page == line.page and other.overlaps(line) and other.y < line.y
            if not order or other.page > line.page or (is_below and not is_blocked):
                yield candidate
            is_blocked |= is_below

    def _next_free(self, start: int) -> int:
        return next(
            (n for n in range(start, len(self._lines)) if self._is_free(n)), len(self._lines)
        )

    def _is_free(self, number: int) -> bool:
        return self._count(number) < len(self._lines[number].words)

    def _count(self, number: int) -> int:
        return self._trial.get(number, self._taken[number])
