"""Turns labelled pairs into training examples: a pair, and the range its logit should be in."""

import math
import random
from typing import NamedTuple

from ..auditing.controls import surface_pairs, unrelated_pairs
from ..files.labelled import LabelledPair
from ..models.tokens import shorter_first
from ..text.inputs import is_blank
from .constructed.pairs import construct
from .settings import Settings
from .splits import Sets

# Controls aim past the clamp, so that the score lands on 100 or 0 and not just near it.
PAST_CLAMP = 0.04
# A class is not a rating: it only bounds the score.
KEEP_ABOVE = 0.8
REVERSE_BELOW = 0.2
FAITHFUL_FROM = 85


class Example(NamedTuple):
    first: str
    second: str
    low: float
    high: float
    weight: float = 1.0


def is_usable(pair: LabelledPair) -> bool:
    labelled = pair.rating is not None or pair.keeps is not None or pair.bounds != (None, None)
    return (
        labelled and pair.weight > 0 and not is_blank(pair.source) and not is_blank(pair.candidate)
    )


def training_examples(sets: Sets, settings: Settings) -> list[Example]:
    pairs = [pair for rows in sets.values() for pair in rows]
    rng = random.Random(settings.seed)
    examples = [_labelled(pair, pair.weight) for pair in pairs]
    paragraphs = _paragraphs(pairs, settings.paragraphs, rng)
    texts = list(dict.fromkeys(text for pair in pairs for text in pair[:2]))
    examples += paragraphs + _controls(texts, round(settings.controls * len(pairs)), rng)
    long_texts = [paragraph.first for paragraph in paragraphs]
    examples += _controls(long_texts, round(settings.controls * len(paragraphs)), rng)
    examples += _constructed(pairs, settings)
    if not settings.canonical_order:
        examples += [Example(b, a, *rest) for a, b, *rest in examples if a != b]
    return _ordered(examples, settings)


def dev_examples(sets: Sets, settings: Settings) -> list[Example]:
    """Each file weighs the same, so that the largest does not choose the model alone."""
    examples = [_labelled(pair, 1 / len(rows)) for rows in sets.values() for pair in rows]
    made = _constructed([pair for rows in sets.values() for pair in rows], settings)
    examples += [example._replace(weight=1 / len(made)) for example in made]
    return _ordered(examples, settings)


def _ordered(examples: list[Example], settings: Settings) -> list[Example]:
    if not settings.canonical_order:
        return examples
    return [Example(*shorter_first(example[:2]), *example[2:]) for example in examples]


def _labelled(pair: LabelledPair, weight: float) -> Example:
    low, high = pair.bounds if pair.rating is None else (pair.rating, pair.rating)
    if (low, high) == (None, None):
        low, high = (100 * KEEP_ABOVE, None) if pair.keeps else (None, 100 * REVERSE_BELOW)
    if low is not None and high is not None and low > high:
        raise ValueError(f"{pair.where}: low is above high. Swap them.")
    if pair.source == pair.candidate:  # raters give these about 95, against the controls' 100
        low = high = 100
    return _bounded(pair.source, pair.candidate, low or 0, 100 if high is None else high, weight)


def _bounded(first: str, second: str, low: float, high: float, weight: float = 1.0) -> Example:
    # The head clamps, so going past either end of the scale is no error.
    low, high = low / 100 if low > 0 else -math.inf, high / 100 if high < 100 else math.inf
    return Example(first, second, low, high, weight)


def _constructed(pairs: list[LabelledPair], settings: Settings) -> list[Example]:
    def is_faithful(pair: LabelledPair) -> bool:
        least = pair.bounds[0] if pair.rating is None else pair.rating
        return bool(pair.keeps) if least is None else least >= FAITHFUL_FROM

    faithful = [(pair.source, pair.candidate) for pair in pairs if is_faithful(pair)]
    count = round(settings.constructed * len(faithful))
    return [
        _bounded(*pair[:4]) for pair in construct(faithful, count, random.Random(settings.seed))
    ]


def _controls(texts: list[str], count: int, rng: random.Random) -> list[Example]:
    def sample() -> list[str]:
        return rng.sample(texts, min(count, len(texts)))

    return [
        *(Example(text, text, 1 + PAST_CLAMP, math.inf) for text in sample()),
        *(Example(*pair, 1 + PAST_CLAMP / 2, math.inf) for pair in surface_pairs(sample(), rng)),
        *(Example(*pair, -math.inf, -PAST_CLAMP) for pair in unrelated_pairs(texts, count, rng)),
    ]


def _paragraphs(pairs: list[LabelledPair], share: float, rng: random.Random) -> list[Example]:
    """Joined pairs, rated by their mean weighted by length. A sentence left out counts as 0."""
    rated = [pair for pair in pairs if pair.rating is not None]
    examples = []
    for _ in range(round(share * len(rated))):
        drawn = rng.sample(rated, min(len(rated), rng.randint(2, 6)))
        if rng.random() < 0.4:  # a mean of random rows is rarely high, and real rewrites often are
            drawn = [max(rng.choices(rated, k=3), key=lambda p: p.rating or 0) for _ in drawn]
        drawn = list({pair.source: pair for pair in drawn}.values())
        left_out = rng.sample(drawn, rng.randrange(len(drawn))) if rng.random() < 0.35 else []
        kept = [pair for pair in drawn if pair not in left_out]
        size = sum(len(pair.source) for pair in drawn)
        rating = sum(len(pair.source) * (pair.rating or 0) for pair in kept) / size
        source, candidate = " ".join(p.source for p in drawn), " ".join(p.candidate for p in kept)
        examples.append(_bounded(source, candidate, rating, rating))
    return examples
