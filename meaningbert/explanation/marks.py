"""Finds the numbers, names and negations that differ between two matched texts."""

import re
from typing import NamedTuple

from ..text.word_overlap import FUNCTION_WORDS

_UNITS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: value for value, word in enumerate(_UNITS.split())}
_VALUES |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_NUMBER_WORD = "|".join([*_VALUES, *_SCALES])
_NUMBER = re.compile(
    rf"(?<![\w.])[-−]?\d+(?:[.,:]\d+)*(?: (?:{'|'.join(_SCALES)})\b)?"
    rf"|\b(?:{_NUMBER_WORD})\b(?:[ -](?:{_NUMBER_WORD})\b)*",
    re.IGNORECASE | re.ASCII,
)
_NEGATION = re.compile(
    r"\b(?:not|no|never|none|nobody|nothing|nowhere|neither|nor|without|cannot|\w+n['’]t)\b",
    re.IGNORECASE,
)
_WORD = re.compile(r"[^\W\d_]+")
_OPENS_SENTENCE = re.compile(r"(?:^|(?<!\b[DM]r)(?<!\bMs)(?<!\bMrs)[.!?:\n•*-])\W*$")


class Mark(NamedTuple):
    """`kind` is number, name or negation. Offsets are into the whole text."""

    kind: str
    start: int
    end: int


def find_marks(text: str, other: str, offset: int, first_word: bool = True) -> list[Mark]:
    """What `text` has and `other` lacks. `first_word` lets the opening word count as a name."""
    numbers = {_value(match[0]) for match in _NUMBER.finditer(other)}
    found = [
        ("number", match)
        for match in _NUMBER.finditer(text)
        # "One" is more often a pronoun than a count.
        if _value(match[0]) not in numbers and (match[0].lower() != "one" or numbers)
    ]
    if len(_NEGATION.findall(text)) > len(_NEGATION.findall(other)):
        found += [("negation", match) for match in _NEGATION.finditer(text)]
    found += [("name", match) for match in _new_names(text, other, first_word)]
    marks: list[Mark] = []
    for kind, match in sorted(found, key=lambda item: item[1].start()):
        if not marks or marks[-1].end <= offset + match.start():
            marks.append(Mark(kind, offset + match.start(), offset + match.end()))
    return marks


def _new_names(text: str, other: str, first_word: bool) -> list[re.Match[str]]:
    words, other_words = list(_WORD.finditer(text)), _WORD.findall(other)
    known = {word.casefold() for word in other_words} | FUNCTION_WORDS
    names = []
    for place, word in enumerate(words):
        if not word[0][0].isupper() or word[0].casefold() in known:
            continue
        # Any word is capitalised at the start, so there it must have replaced another in place.
        replaced = first_word and place == 0 and [w[0] for w in words[1:3]] == other_words[1:3]
        if replaced or not _OPENS_SENTENCE.search(text[: word.start()]):
            names.append(word)
    return names


def _value(number: str) -> float | str:
    """The same for "2,000", "2000" and "two thousand"."""
    total = current = 0.0
    for word in re.split(r"(?<=\w)[ -]", number.lower()):
        if word == "hundred":
            current = (current or 1) * 100
        elif word in _SCALES:
            total, current = total + (current or 1) * _SCALES[word], 0
        elif word in _VALUES:
            current += _VALUES[word]
        else:
            try:
                current += float(re.sub(r",(?=\d{3}\b)", "", word).replace("−", "-"))
            except ValueError:
                return number  # a time or a date
    return round(total + current, 9)
