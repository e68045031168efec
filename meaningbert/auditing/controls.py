"""Builds pairs whose right score is known without a rater."""

import random
import re
from collections.abc import Callable, Sequence

from ..text.inputs import Pair

_TRIES = 20
_MOST_SHARED_WORDS = 0.2

SURFACE_CHANGES: tuple[Callable[[str], str], ...] = (
    str.lower,
    str.upper,
    str.title,
    lambda text: text[:1].swapcase() + text[1:],
    lambda text: text.replace(" ", "  ", 2) + " ",
    lambda text: re.sub(r"(?<=\w)([,.;:!?)])(?!\w)", r" \1", text),
    lambda text: re.sub(r" +([,.;:!?)])", r"\1", text),
    lambda text: text.rstrip(".! ") if text.rstrip().endswith((".", "!")) else text + ".",
    lambda text: re.sub(r"\.\s*$", "!", text),
)


def unrelated_pairs(texts: Sequence[str], count: int, rng: random.Random) -> list[Pair]:
    """Random pairings that share few words, since two rows may have the same subject."""
    pairs = []
    for text in rng.sample(texts, min(count, len(texts))):
        words = _long_words(text)
        for other in rng.sample(texts, min(_TRIES, len(texts))):
            others = _long_words(other)
            shared = len(words & others) / max(1, min(len(words), len(others)))
            if other != text and shared <= _MOST_SHARED_WORDS:
                pairs.append((text, other))
                break
    return pairs


def surface_pairs(texts: Sequence[str], rng: random.Random) -> list[Pair]:
    """Each text beside itself with another case, spacing or final punctuation."""
    pairs = []
    for text in texts:
        if changed := [new for change in SURFACE_CHANGES if (new := change(text)) != text]:
            pairs.append((text, rng.choice(changed)))
    return pairs


def _long_words(text: str) -> set[str]:
    return set(re.findall(r"\w{4,}", text.casefold()))
