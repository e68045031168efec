"""What an edit is, and the English vocabulary that both kinds of edit share."""

import random
import re
from collections.abc import Callable

# Gives the edited text, or None where the rule finds nothing to change.
Edit = Callable[[str, random.Random], str | None]
Replacement = Callable[[re.Match[str], random.Random], str]

# "one" is left out: it is too often a pronoun.
_SMALL = "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS = dict(enumerate(_SMALL.split(), 2)) | {
    10 * tens: word for tens, word in enumerate(_TENS.split(), 2)
}
NUMBER_WORD = rf"(?<!-)\b(?:{'|'.join(NUMBER_WORDS.values())})\b(?!-)"
NUMBER = r"(?<![\w.,:/-])\d+(?:,\d{3})*(?:\.\d+)?(?![\d:/]|[.,]\d|st\b|nd\b|rd\b|th\b)"
MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)
MONTH = f"(?:{'|'.join(MONTHS)})"
BEFORE_AMOUNT = rf"(?= [$£€]?\d| {NUMBER_WORD})"


def replacing(pattern: str, replacement: Replacement | str) -> Edit:
    """Changes one match of `pattern`, chosen at random."""
    compiled = re.compile(pattern)

    def edit(text: str, rng: random.Random) -> str | None:
        if not (matches := list(compiled.finditer(text))):
            return None
        match = rng.choice(matches)
        new = match.expand(replacement) if isinstance(replacement, str) else replacement(match, rng)
        edited = text[: match.start()] + new + text[match.end() :]
        if text[:1].isupper():
            edited = edited[:1].upper() + edited[1:]
        return edited if edited != text else None

    return edit


def among(*words: str, before: str = r"\b", after: str = r"\b") -> Edit:
    """Replaces one of the words by another of them."""
    longest_first = "|".join(map(re.escape, sorted(words, key=len, reverse=True)))

    def other(match: re.Match[str], rng: random.Random) -> str:
        return rng.choice([word for word in words if word.lower() != match[0].lower()])

    cased = longest_first if words[0][0].isupper() else f"(?i:{longest_first})"
    return replacing(f"{before}(?:{cased}){after}", other)


def any_of(*edits: Edit) -> Edit:
    def edit(text: str, rng: random.Random) -> str | None:
        return next(filter(None, (one(text, rng) for one in rng.sample(edits, len(edits)))), None)

    return edit


def written(value: float) -> str:
    return f"{value:.6f}".rstrip("0").rstrip(".")
