"""Reads a number in digits or in words, as an exact value."""

import re
import unicodedata
from fractions import Fraction

from ....basics.extras import require

_WORD = (
    r"(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
    r"|(?:thir|four|fif|six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty)\b"
)
SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "lakh": 10**5, "million": 10**6}
SCALES |= {"crore": 10**7, "billion": 10**9, "bn": 10**9, "trillion": 10**12}
SCALE = rf"(?:{'|'.join(SCALES)})\b"
PARTS = {"half": 2, "halve": 2, "third": 3, "quarter": 4, "fifth": 5, "tenth": 10}
_GROUPED = r"[1-9]\d{0,2}(?:(?:,\d\d){0,6}(?:,\d{3}){1,6}|(?:[ \u202f]\d{3}){1,6})(?!\d)"
DIGITS = (
    rf"(?:{_GROUPED}|\d{{1,40}})(?:\.\d{{1,40}}|,\d\d?(?!,?\d)|(?<=\b0),\d{{1,40}})?|\.\d{{1,40}}"
)
_AND_A_PART = r"(?:[ -]and[ -]a[ -]half\b| ?[½¼¾⅓⅔]| [1-7]/[2-8]\b)"
_OF_A = r"(?:half|(?:a|one|three)[ -]quarters? of) a "
NUMBER = (
    rf"(?:(?<![\w.])(?:(?<![\d%)])(?<![\d%] )[-−]|minus |negative )?(?:{DIGITS})"
    rf"{_AND_A_PART}?(?: ?{SCALE})?"
    rf"|[½¼¾⅓⅔]|\b(?:minus |negative )?(?:(?:{_OF_A}|a ){SCALE}|{_WORD})"
    rf"(?:[ -](?:{_WORD}|{SCALE})"
    rf"|(?:(?<=hundred)|(?<=thousand)) and {_WORD}| point {_WORD}){{0,9}}"
    rf"(?:{_AND_A_PART}(?: {SCALE})?)?)"
)
ORDINALS = re.findall(
    r"\w+",
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth",
)
ORDINAL = rf"(?:(?:(?:twen|thir|for|fif|six|seven|eigh|nine)ty[ -])?(?:{'|'.join(ORDINALS)}))"


def value_of(number: str) -> Fraction | None:
    """For a match of NUMBER. None if the words make no number, as in "nine five"."""
    text = number.lower().strip()
    if opening := re.match(rf"[-−]|minus |negative |{_OF_A}", text):
        share = {"h": "1/2", "a": "1/4", "o": "1/4", "t": "3/4"}.get(text[0], "-1")
        size = value_of(("" if share == "-1" else "a ") + text[opening.end() :])
        return size and size * Fraction(share)
    if part := re.search(_AND_A_PART, text):
        written = part[0].strip() if "/" in part[0] else unicodedata.numeric(part[0][-1], 0.5)
        whole, scale = text[: part.start()] or "0", text[part.end() :].strip()
        extra = Fraction(written).limit_denominator(8)
        return ((value_of(whole) or 0) + extra) * SCALES.get(scale, 1)
    if digits := re.match(DIGITS, text):
        grouped = re.match(_GROUPED, text)
        plain = re.sub(r"[, \u202f]", "", digits[0]) if grouped else digits[0].replace(",", ".")
        return Fraction(plain) * SCALES.get(text[digits.end() :].strip(), 1)
    rest, _, last = re.sub(r"^a ", "one ", text).rpartition(" ")
    if last in ("dozen", "lakh", "crore", "trillion") or (last in SCALES and " point " in rest):
        return (own := value_of(rest)) and own * SCALES[last]
    read = require("text_to_num").text2num
    whole, _, decimals = f"{rest} {last}".strip().partition(" point ")
    try:
        places = "".join(str(read(place, "en")) for place in decimals.split())
        return Fraction(f"{read(whole, 'en')}.{places or 0}")
    except ValueError:
        return None


def ordinal_value(word: str) -> int:
    if word[0].isdigit():
        return int(re.sub(r"\D", "", word))
    *tens, last = re.split("[ -]", word.lower())
    return ORDINALS.index(last) + 1 + sum(int(value_of(ten) or 0) for ten in tens)
