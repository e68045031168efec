"""Scores a pair that does not fit in the largest passages that do. See docs/long-texts.md."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from .alignment import TokenCounter, sure_matches
from .inputs import Pair
from .sentences import divide_to_fit, split_sentences
from .word_overlap import WordOverlap

# Less overlap than this is chance, and what is further away than so many sentences is too.
_FAINT_SIMILARITY = 0.1
_NEAR = 6
# A cut costs the similarity of the sentences that it parts. These are on the same scale.
_PASSAGE_COST = 0.5
_SAME_HOME_COST = 0.5
_PARTNER_COST = 100.0
_UNEVEN_COST = 0.1
_PAIRS_A_COUNT = 256


class _Sentence(NamedTuple):
    """`home` is a sentence of the longer text, side 0, which ranks just before its partner's 0."""

    home: int
    rank: float
    side: int
    number: int


def score_passages(
    pairs: Sequence[Pair],
    score: Callable[[list[Pair]], tuple[np.ndarray, np.ndarray]],
    tokenizer: TokenCounter,
) -> tuple[np.ndarray, np.ndarray]:
    """Each pair's score, and whether text was cut all the same. One that fits is left as it is."""
    fitting = zip(pairs, _fitting(pairs, tokenizer), strict=True)
    divided = [[pair] if fits else passages(pair, tokenizer) for pair, fits in fitting]
    asked = [passage for own in divided for passage in own if all(passage)]
    known = dict(zip(asked, zip(*score(asked), strict=True), strict=True)) if asked else {}
    scores = np.zeros(len(pairs))
    cut = np.zeros(len(pairs), dtype=bool)
    for row, own in enumerate(divided):
        if len(own) == 1:
            scores[row], cut[row] = known.get(own[0], (0.0, False))
            continue
        values, flags = zip(*(known.get(passage, (0.0, False)) for passage in own), strict=True)
        # By its longer side, so that lost text weighs the same alone as inside a passage.
        mean = np.average(values, weights=[max(map(len, passage)) for passage in own])
        scores[row], cut[row] = np.clip(mean, min(values), max(values)), any(flags)
    return scores, cut


def passages(pair: Pair, tokenizer: TokenCounter) -> list[Pair]:
    """Pairs that fit, and hold every sentence once. A side is empty where the other is alone."""
    # The longer text leads, so that a symmetric model stays symmetric.
    step = 1 if (len(pair[0]), pair[0]) >= (len(pair[1]), pair[1]) else -1
    longer, shorter = (_sentences(text, tokenizer) for text in pair[::step])
    sides = longer, shorter
    overlap = WordOverlap(sides)
    row = _interleave(overlap, len(longer), len(shorter))
    texts = [sides[own.side][own.number] for own in row]
    # Some tokenizers read a word differently after a space.
    sizes = np.maximum(tokenizer.count(texts), tokenizer.count([f" {text}" for text in texts]))
    found = []
    for start, end in itertools.pairwise(_cuts(sizes, _cut_costs(row, overlap), tokenizer.room)):
        held = sorted((own.number, own.side) for own in row[start:end])
        one, other = (" ".join(sides[s][n] for n, s in held if s == side) for side in (0, 1))
        found.append((one, other) if step == 1 else (other, one))
    return found


def _fitting(pairs: Sequence[Pair], tokenizer: TokenCounter) -> Iterator[bool]:
    for start in range(0, len(pairs), _PAIRS_A_COUNT):
        sizes = tokenizer.count([t for pair in pairs[start : start + _PAIRS_A_COUNT] for t in pair])
        yield from (a + b <= tokenizer.room for a, b in zip(sizes[::2], sizes[1::2], strict=True))


def _sentences(text: str, tokenizer: TokenCounter) -> list[str]:
    # A quarter leaves room for a sentence beside the three that it may have become.
    spans = divide_to_fit(text, split_sentences(text), tokenizer.count, tokenizer.room // 4)
    return [text[start:end] for start, end in spans]


def _interleave(overlap: WordOverlap, longer: int, shorter: int) -> list[_Sentence]:
    """Both texts in one row: the longer in order, and each other sentence beside its likeness."""
    candidates = sorted(overlap.candidates(each=2, taken=((), ())))
    partners = dict(sure_matches(overlap, candidates, min(longer, shorter), ((), ())))
    homes = {number: home for home, number in partners.items()}
    for before, after in itertools.pairwise([-1, *sorted(homes), shorter]):
        if not (loose := range(before + 1, after)):
            continue
        first, last = homes.get(before, -1), homes.get(after, longer)
        onward = itertools.takewhile(lambda n: n not in partners, range(first + 1, longer))
        back = itertools.takewhile(lambda n: n not in partners, range(last - 1, -1, -1))
        ends = [home for home in (first, last) if 0 <= home < longer]
        free = list(dict.fromkeys([*onward, *reversed(list(back))])) or ends
        for place, number in enumerate(loose):
            even = int((place + 0.5) * len(free) / len(loose))
            near = [*free[max(0, even - _NEAR) : even + _NEAR], *free[:2], *free[-2:], *ends]
            likeness, home = max((overlap.similarity(home, number), home) for home in near)
            homes[number] = home if likeness >= _FAINT_SIMILARITY else free[even]
    row = [_Sentence(home, -0.5, 0, home) for home in range(longer)]
    row += [_Sentence(home, n - partners.get(home, -1), 1, n) for n, home in homes.items()]
    return sorted(row)


def _cut_costs(row: list[_Sentence], overlap: WordOverlap) -> np.ndarray:
    """What is torn by a cut before each sentence, and after the last."""
    costs = np.zeros(len(row) + 1)
    for start, one in enumerate(row):
        for end, other in enumerate(row[start + 1 : start + 1 + _NEAR], start + 1):
            if one.side != other.side:
                left, right = (other, one) if one.side else (one, other)
                likeness = overlap.similarity(left.number, right.number)
                costs[start + 1 : end + 1] += likeness * (likeness >= _FAINT_SIMILARITY)
                costs[start + 1 : end + 1] += _SAME_HOME_COST * (one.home == other.home)
        costs[start] += _PARTNER_COST * (one.rank == 0)
    return costs


def _cuts(sizes: np.ndarray, costs: np.ndarray, room: int) -> list[int]:
    """The cheapest places to cut, with both ends, such that each passage fits."""
    reach = np.concatenate([[0], np.cumsum(sizes)])
    cheapest, previous = np.zeros(len(reach)), [0] * len(reach)
    for end in range(1, len(reach)):
        first = min(int(np.searchsorted(reach, reach[end] - room)), end - 1)
        totals = cheapest[first:end] + _UNEVEN_COST * ((reach[end] - reach[first:end]) / room) ** 2
        previous[end] = first + int(totals.argmin())
        cheapest[end] = totals.min() + _PASSAGE_COST + costs[end]
    cuts = [len(sizes)]
    while cuts[-1]:
        cuts.append(previous[cuts[-1]])
    return cuts[::-1]
