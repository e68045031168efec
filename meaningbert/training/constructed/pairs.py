"""Draws constructed pairs, alone and in paragraphs, each with the range of scores it deserves."""

import random
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ...text.inputs import Pair
from .harmful import HARMFUL
from .harmless import HARMLESS
from .rules import Edit, any_of

# No person rated these, so each only has a bound.
HARMLESS_ABOVE = 88
HARMFUL_BELOW = {"negation": 25, "condition": 55, "paragraph": 55}
OTHERWISE_BELOW = 45
_SHARES = {"harmful": 0.52, "harmless": 0.40, "repeated": 0.04, "keywords": 0.04}
_IN_PARAGRAPHS = 0.3
# Else a model could learn that "2:30 pm" for "14:30" is right whatever the hour.
_DISGUISED = 0.35
_MOST_USES = 3
_any_harmless = any_of(*HARMLESS.values())


class Constructed(NamedTuple):
    source: str
    rewrite: str
    low: float
    high: float
    kind: str


def construct(faithful: Sequence[Pair], count: int, rng: random.Random) -> list[Constructed]:
    """Up to `count` pairs. Rules take turns, so that the rare ones are learned too."""
    if not faithful or not count:
        return []
    edited = {
        "harmful": _edited(faithful, HARMFUL, rng),
        "harmless": _edited(faithful, HARMLESS, rng),
    }
    made = []
    for group in rng.choices(list(_SHARES), list(_SHARES.values()), k=count):
        if group not in edited:
            source, rewrite = rng.choice(faithful)
            spoil = _repeated if group == "repeated" else _keywords
            made.append(Constructed(source, spoil(rewrite, rng), 0, OTHERWISE_BELOW, group))
        elif found := next(edited[group], None):
            kind, pair = found
            if rng.random() < _IN_PARAGRAPHS:
                kind, pair = "paragraph", _in_paragraph(pair, faithful, rng)
            limit = HARMFUL_BELOW.get(kind, OTHERWISE_BELOW)
            low, high = (0, limit) if group == "harmful" else (HARMLESS_ABOVE, 100)
            made.append(Constructed(*pair, low, high, f"{group} {kind}"))
    return list(
        dict.fromkeys(pair for pair in made if pair.rewrite and pair.source != pair.rewrite)
    )


def _edited(
    faithful: Sequence[Pair], edits: Mapping[str, Edit], rng: random.Random
) -> Iterator[tuple[str, Pair]]:
    def applied(edit: Edit) -> Iterator[Pair]:
        for _ in range(_MOST_USES):
            for source, rewrite in rng.sample(faithful, len(faithful)):
                if edits is HARMFUL and rng.random() < _DISGUISED:
                    rewrite = _any_harmless(rewrite, rng) or rewrite
                if changed := edit(rewrite, rng):
                    yield source, changed

    streams = {kind: applied(edit) for kind, edit in edits.items()}
    while streams:
        for kind, stream in list(streams.items()):
            if pair := next(stream, None):
                yield kind, pair
            else:
                del streams[kind]


def _in_paragraph(pair: Pair, faithful: Sequence[Pair], rng: random.Random) -> Pair:
    drawn = dict(rng.sample(faithful, min(len(faithful), rng.randint(1, 4))))
    rows = [pair, *(other for other in drawn.items() if other[0] != pair[0])]
    sources, rewrites = zip(*rng.sample(rows, len(rows)), strict=True)
    return " ".join(sources), " ".join(rewrites)


def _repeated(text: str, rng: random.Random) -> str:
    tail = " ".join(text.split()[-rng.randint(3, 6) :])
    return " ".join([text, *([text] * 2 if rng.random() < 0.5 else [tail] * rng.randint(4, 6))])


def _keywords(text: str, rng: random.Random) -> str:
    words = re.findall(r"\w{4,}|\d+", text)
    if len(words) < 4:
        return ""
    return rng.choice((", ", " ")).join(
        words if rng.random() < 0.5 else rng.sample(words, len(words))
    )
