"""Scores long texts by matching their sentences. docs/long-texts.md describes the method."""

import statistics
from collections.abc import Callable, Container, Generator, Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from .inputs import Pair
from .negation import affirmed
from .sentences import Span, divide_to_fit, split_sentences
from .word_overlap import WordOverlap

# Word overlap that makes a match whatever the model says, so that a negated sentence stays with
# its source and is not reported as one sentence dropped and another added.
SURE_SIMILARITY = 0.3
SURE_EXPLAINED = 0.3
# How much the overlap of the sentences before and after counts towards a match.
CONTEXT_WEIGHT = 0.2
# On less overlap the model decides: the score for a new match, and the gain for joining one.
MATCH_SCORE = 25.0
JOIN_GAIN = 1.0
ROUNDS = 4
# The share of a sentence that shows up in its neighbour's match, when a clause has moved there.
MOVED_SHARE = 0.2
# The signature states this. A change to aligned scores raises it.
ALIGNER_VERSION = 2

# Consecutive sentence numbers in the source, and in the rewrite.
Match = tuple[range, range]


class TokenCounter(Protocol):
    room: int

    def count(self, texts: list[str]) -> list[int]: ...


class Group(NamedTuple):
    """Matched text. A side is None where text was dropped or added. `numbers` count sentences."""

    source: Span | None
    rewrite: Span | None
    score: float
    numbers: Match = (range(0), range(0))


class Alignment(NamedTuple):
    groups: list[Group]
    score: float
    cut: bool


class Layout(NamedTuple):
    """A pair whose sentences are known, and short enough. Those in `solitary` are never joined."""

    texts: Pair
    sentences: tuple[tuple[Span, ...], ...]
    solitary: tuple[frozenset[int], ...] = (frozenset(), frozenset())
    copies: tuple[tuple[int, int], ...] = ()


def align_pairs(
    pairs: Sequence[Pair | Layout],
    score: Callable[[list[Pair]], tuple[np.ndarray, np.ndarray]],
    tokenizer: TokenCounter,
) -> list[Alignment]:
    """Align all pairs in step, so that each round's questions go to the model in full batches."""
    known: dict[Pair, tuple[float, bool]] = {}
    aligners = {pair: _Aligner(pair, tokenizer, known) for pair in dict.fromkeys(pairs)}
    searches = [aligner.search() for aligner in aligners.values()]
    for _ in range(ROUNDS + 1):
        wanted = [pair for search in searches for pair in next(search, []) if pair not in known]
        if wanted:
            scores, cut = score(wanted)
            known.update(zip(wanted, zip(scores.tolist(), cut.tolist(), strict=True), strict=True))
    for search in searches:
        next(search, None)
    results = {pair: aligner.result() for pair, aligner in aligners.items()}
    return [results[pair] for pair in pairs]


def sure_matches(
    overlap: WordOverlap,
    candidates: list[tuple[int, int]],
    shortest: int,
    taken: Sequence[Container[int]],
) -> list[tuple[int, int]]:
    """The free sentences that their words alone match one to one, in any order."""
    similarity = overlap.similarity

    def evidence(pair: tuple[int, int]) -> float:
        left, right = pair
        context = similarity(left - 1, right - 1) + similarity(left + 1, right + 1)
        # Context breaks ties between equal sentences, but never outweighs being equal.
        return similarity(*pair) + (similarity(*pair) == 1) + CONTEXT_WEIGHT * context

    matches: dict[int, int] = {}
    matched = set()
    same_place = [(n, n) for n in range(shortest)]
    for left, right in sorted([*same_place, *candidates], key=evidence, reverse=True):
        is_taken = left in taken[0] or right in taken[1] or left in matches or right in matched
        if not is_taken and similarity(left, right) >= SURE_SIMILARITY:
            matches[left] = right
            matched.add(right)
    return list(matches.items())


class _Aligner:
    def __init__(
        self,
        pair: Pair | Layout,
        tokenizer: TokenCounter,
        known: dict[Pair, tuple[float, bool]],
    ) -> None:
        is_laid_out = isinstance(pair, Layout)
        if not isinstance(pair, Layout):
            pair = Layout(pair, tuple(tuple(split_sentences(text)) for text in pair))
        self._texts, self._spans, self._solitary, self._copies = pair
        self._tokenizer, self._known = tokenizer, known
        self._single = all(len(own) == 1 for own in self._spans) and self._fits(self._texts)
        if not (self._single or is_laid_out):
            self._spans = tuple(
                tuple(divide_to_fit(text, list(spans), tokenizer.count, tokenizer.room // 2))
                for text, spans in zip(self._texts, self._spans, strict=True)
            )
        self._owners: list[dict[int, Match]] = [{}, {}]

    def search(self) -> Generator[list[Pair], None, None]:
        """Yield the pairs whose scores the next step needs."""
        if self._single:
            self._adopt((range(1), range(1)))
            yield [self._texts]
            return
        left, right = (
            [text[start:end] for start, end in spans]
            for text, spans in zip(self._texts, self._spans, strict=True)
        )
        self._overlap = WordOverlap((left, right))
        for source, rewrite in self._copies:
            self._adopt((range(source, source + 1), range(rewrite, rewrite + 1)))
        self._candidates = sorted(self._overlap.candidates(each=2, taken=self._owners))
        self._match_by_overlap()
        for _ in range(ROUNDS):
            self._join_by_overlap()
            moves = [move for move in self._moves() if self._fits(self._pair(move[0]))]
            yield [pair for move in moves for m in move if m for pair in self._readings(m)]
            self._take_best(moves)
        self._merge_moved_clauses()
        yield [self._pair(match) for match in self._matches()]

    def result(self) -> Alignment:
        matches = self._matches()
        groups = [
            Group(self._span(0, m[0]), self._span(1, m[1]), self._score(m), m) for m in matches
        ]
        lost, new = ([range(n, n + 1) for n in self._unmatched(side)] for side in (0, 1))
        groups += [Group(self._span(0, own), None, 0.0, (own, range(0))) for own in lost]
        groups += [Group(None, self._span(1, own), 0.0, (range(0), own)) for own in new]
        sizes = [statistics.fmean([s[1] - s[0] for s in g[:2] if s]) for g in groups]
        shares = np.array(sizes) / sum(sizes)
        total = round(float(shares @ [group.score for group in groups]), 10)  # 100 stays 100
        return Alignment(groups, total, any(self._known[self._pair(m)][1] for m in matches))

    def _match_by_overlap(self) -> None:
        shortest = min(map(len, self._spans))
        for left, right in sure_matches(self._overlap, self._candidates, shortest, self._owners):
            self._adopt((range(left, left + 1), range(right, right + 1)))

    def _join_by_overlap(self) -> None:
        for side in (0, 1):
            for number in self._unmatched(side):
                options = [
                    (self._overlap.explained(side, number, old[side], old[1 - side]), new)
                    for new, old in self._joins(side, number)
                ]
                share, new = max(options, key=lambda option: option[0], default=(0.0, None))
                if new and share >= SURE_EXPLAINED and self._fits(self._pair(new)):
                    self._adopt(new)

    def _merge_moved_clauses(self) -> None:
        for number in range(1, len(self._spans[0])):
            one, other = (self._owners[0].get(n) for n in (number - 1, number))
            if not one or not other or one[1].stop != other[1].start:
                continue
            if self._is_solitary(one) or self._is_solitary(other):
                continue
            both = range(one[0].start, other[0].stop), range(one[1].start, other[1].stop)
            moved = max(self._overlap.moved(one, other), self._overlap.moved(other, one))
            if moved >= MOVED_SHARE and self._fits(self._pair(both)):
                self._adopt(both)

    def _joins(self, side: int, number: int) -> Iterator[tuple[Match, Match]]:
        """Each way for a sentence to join its neighbour's match, with the match it replaces."""
        is_solitary = number in self._solitary[side]
        for neighbour in () if is_solitary else (number - 1, number + 1):
            if (old := self._owners[side].get(neighbour)) and not self._is_solitary(old):
                grown = range(min(old[side].start, number), max(old[side].stop, number + 1))
                yield ((grown, old[1]) if side == 0 else (old[0], grown)), old

    def _moves(self) -> list[tuple[Match, Match | None]]:
        """A few options for each unmatched sentence, so that the model's work stays linear."""
        free = [set(self._unmatched(side)) for side in (0, 1)]
        pairs = {*self._candidates, (0, 0), (len(self._spans[0]) - 1, len(self._spans[1]) - 1)}
        for left, right in self._matches():
            pairs |= {(left.start - 1, right.start - 1), (left.stop, right.stop)}
        moves: list[tuple[Match, Match | None]] = [
            ((range(left, left + 1), range(right, right + 1)), None)
            for left, right in sorted(pairs)
            if left in free[0] and right in free[1]
        ]
        joins = (self._joins(side, number) for side in (0, 1) for number in sorted(free[side]))
        return moves + [move for options in joins for move in options]

    def _take_best(self, moves: list[tuple[Match, Match | None]]) -> None:
        def belonging(match: Match) -> float:
            return max(self._known[pair][0] for pair in self._readings(match))

        def gain(move: tuple[Match, Match | None]) -> float:
            new, old = move
            return belonging(new) - (belonging(old) + JOIN_GAIN if old else MATCH_SCORE)

        for new, old in sorted(moves, key=gain, reverse=True):
            untouched = all(
                self._owners[side].get(number) == (old if old and number in old[side] else None)
                for side in (0, 1)
                for number in new[side]
            )
            if untouched and gain((new, old)) >= 0:
                self._adopt(new)

    def _is_solitary(self, match: Match) -> bool:
        return any(match[side][0] in self._solitary[side] for side in (0, 1))

    def _adopt(self, match: Match) -> None:
        for owners, numbers in zip(self._owners, match, strict=True):
            owners.update(dict.fromkeys(numbers, match))

    def _matches(self) -> list[Match]:
        return list(dict.fromkeys(self._owners[0].values()))

    def _unmatched(self, side: int) -> list[int]:
        return [n for n in range(len(self._spans[side])) if n not in self._owners[side]]

    def _span(self, side: int, numbers: range) -> Span:
        return self._spans[side][numbers[0]][0], self._spans[side][numbers[-1]][1]

    def _pair(self, match: Match) -> Pair:
        if self._single:
            return self._texts
        left, right = (self._texts[side][slice(*self._span(side, match[side]))] for side in (0, 1))
        return left, right

    def _readings(self, match: Match) -> list[Pair]:
        """Also without negations: a sentence belongs with the one that it denies."""
        left, right = self._pair(match)
        if (affirmed(left) == left) == (affirmed(right) == right):
            return [(left, right)]
        return [(left, right), (affirmed(left), affirmed(right))]

    def _score(self, match: Match) -> float:
        return self._known[self._pair(match)][0]

    def _fits(self, pair: Pair) -> bool:
        return pair in self._known or sum(self._tokenizer.count(list(pair))) <= self._tokenizer.room
