"""Reads a number in digits or in words."""

import re
import unicodedata

from ...basics.extras import require

_WORD = (
    r"(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
    r"|(?:thir|four|fif|six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty)\b"
)
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1e3, "million": 1e6, "billion": 1e9}
_SCALES |= {"trillion": 1e12, "bn": 1e9}
_SCALE = rf"(?:{'|'.join(_SCALES)})\b"
PARTS = {"half": 2, "halve": 2, "third": 3, "quarter": 4, "fifth": 5, "tenth": 10}
_DIGITS = r"(?:\d{1,3}(?:[, \u202f]\d{3})+(?!\d)|\d+)(?:\.\d+|,\d\d?(?!\d))?|\.\d+"
_AND_A_HALF = r"(?: and a half\b| ?[½¼¾])"
NUMBER = (
    rf"(?:(?<![\w.])(?:(?<![\d%)])[-−]|minus )?(?:{_DIGITS}){_AND_A_HALF}?(?: ?{_SCALE})?|[½¼¾]"
    rf"|\b(?:minus )?(?:{_WORD}|(?:half )?a {_SCALE})"
    rf"(?:[ -](?:{_WORD}|{_SCALE})"
    rf"|(?:(?<=hundred)|(?<=thousand)) and {_WORD}| point {_WORD}){{0,9}}"
    rf"(?:{_AND_A_HALF}(?: {_SCALE})?)?)"
)


def value_of(number: str) -> float | None:
    """For a match of NUMBER. None if the words make no number, as in "nine five"."""
    text = number.lower().strip()
    if sign := re.match(r"[-−]|minus |half (?=a )", text):
        rest = value_of(text[sign.end() :])
        return rest and rest * (0.5 if sign[0] == "half " else -1)
    if part := re.search(_AND_A_HALF, text):
        share = unicodedata.numeric(part[0][-1], 0.5)
        whole, scale = text[: part.start()] or "0", text[part.end() :].strip()
        return ((value_of(whole) or 0) + share) * _SCALES.get(scale, 1)
    if digits := re.match(_DIGITS, text):
        plain = re.sub(r"[, \u202f](?=\d{3})", "", digits[0]).replace(",", ".")
        return float(plain) * _SCALES.get(text[digits.end() :].strip(), 1)
    if text.endswith(" dozen"):
        return 12 * (value_of(text.removesuffix(" dozen").replace("a", "one")) or 1)
    read = require("text_to_num", "check").text2num
    try:
        whole, _, decimals = re.sub(r"^a ", "one ", text).partition(" point ")
        places, factor = decimals.split(), 1.0
        if places and places[-1] in _SCALES:
            factor = _SCALES[places.pop()]
        return factor * float(f"{read(whole, 'en')}.{''.join(str(read(p, 'en')) for p in places)}")
    except ValueError:
        return None
