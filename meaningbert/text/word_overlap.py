"""The cheap similarity that proposes which sentences to match."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence

_STEM_LETTERS = 5
# A word in more sentences than this proposes no match, which keeps the search linear.
_MOST_SENTENCES = 24
_FUNCTION_WORD_WEIGHT = 0.2
FUNCTION_WORDS = frozenset(
    re.findall(
        r"\w+",
        "a also an and are as at be been but by can could did do does for from had has have he her "
        "him his i if in is it its may me my of on or our s she so some such than that the their "
        "them then there these they this to us very was we were what when which who will with "
        "would you your",
    )
)


class WordOverlap:
    """Compares the sentences of two sides, 0 and 1, by their shared words; rare ones count most."""

    def __init__(self, sides: tuple[list[str], list[str]]) -> None:
        self._sides = sides
        self._words = [[stems(sentence) for sentence in side] for side in sides]
        frequency = Counter(word for side in self._words for words in side for word in words)
        # The constant keeps weights alike in a paragraph and in a book.
        self._weights = {
            word: math.log(1 + 16 / count)
            * (_FUNCTION_WORD_WEIGHT if word in FUNCTION_WORDS else 1)
            for word, count in frequency.items()
        }
        self._norms = [[math.sqrt(self._mass(words)) for words in side] for side in self._words]

    def similarity(self, left: int, right: int) -> float:
        """A cosine from 0 to 1, which is 0 beyond either text's ends."""
        if not (0 <= left < len(self._words[0]) and 0 <= right < len(self._words[1])):
            return 0.0
        if self._sides[0][left] == self._sides[1][right]:
            return 1.0
        shared = self._mass(self._words[0][left] & self._words[1][right])
        return shared and shared / (self._norms[0][left] * self._norms[1][right])

    def candidates(self, each: int, taken: Sequence[Container[int]]) -> set[tuple[int, int]]:
        """Every free sentence's closest few among the other side's, as (left, right)."""
        free = [
            [(number, words) for number, words in enumerate(side) if number not in own]
            for side, own in zip(self._words, taken, strict=True)
        ]
        pairs = set()
        for side in (0, 1):
            holders = defaultdict(list)
            for number, words in free[1 - side]:
                for word in (*words, self._sides[1 - side][number]):
                    holders[word].append(number)
            for number, words in free[side]:
                lists = (holders[word] for word in (*words, self._sides[side][number]))
                others = {n for found in lists if len(found) <= _MOST_SENTENCES for n in found}
                near = [(number, other) if side == 0 else (other, number) for other in others]
                near.sort(key=lambda p: (-self.similarity(*p), abs(p[0] - p[1]), p))
                pairs.update(near[:each])
        return pairs

    def explained(self, side: int, number: int, own: Iterable[int], other: Iterable[int]) -> float:
        """The share of a sentence that `other` holds and its own side's `own` does not yet."""
        words = self._words[side][number]
        new = words.difference(*(self._words[side][n] for n in own))
        found = new & frozenset().union(*(self._words[1 - side][n] for n in other))
        return self._mass(found) / self._mass(words) if found else 0.0

    def moved(self, origin: tuple[range, range], target: tuple[range, range]) -> float:
        """The share of one match's source that left its rewrite, and is new in the other's."""
        (source, rewrite), (other_source, other_rewrite) = (
            [frozenset().union(*(self._words[side][n] for n in match[side])) for side in (0, 1)]
            for match in (origin, target)
        )
        words = ((source - rewrite) & (other_rewrite - other_source)) - FUNCTION_WORDS
        is_clause = sum(word.isalpha() for word in words) > 1
        smaller = min(self._mass(source), self._mass(other_rewrite))
        return self._mass(words) / smaller if is_clause else 0.0

    def _mass(self, words: frozenset[str]) -> float:
        return math.fsum(self._weights[word] for word in words)  # exact, so set order is moot


def stems(sentence: str) -> frozenset[str]:
    words = re.findall(r"\w+", sentence.casefold())
    return frozenset(
        word if word in FUNCTION_WORDS or word.isdigit() else _stem(word) for word in words
    )


def _stem(word: str) -> str:
    return re.sub(r"(?<=\w{3})(?:ing|ed|es|s|e)$", "", word[:30])[:_STEM_LETTERS]
