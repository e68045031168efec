"""Edits that look as large as the harmful ones, and keep the meaning."""

import random
import re

from .rules import (
    BEFORE_AMOUNT,
    MONTH,
    NUMBER,
    NUMBER_WORD,
    NUMBER_WORDS,
    Edit,
    among,
    any_of,
    replacing,
    written,
)

# A unit, how many of the next it holds, and that one.
_CONVERSIONS = (
    *(("kg", 1000, "g"), ("g", 1000, "mg"), ("mg", 1000, "mcg"), ("litres", 1000, "ml")),
    *(("km", 1000, "m"), ("m", 100, "cm"), ("cm", 10, "mm"), ("years", 12, "months")),
    *(("weeks", 7, "days"), ("days", 24, "hours"), ("hours", 60, "minutes")),
    ("minutes", 60, "seconds"),
)
_UNIT_NAMES = {
    **{"mcg": "micrograms", "mg": "milligrams", "g": "grams", "kg": "kilograms"},
    **{"ml": "millilitres", "mm": "millimetres", "cm": "centimetres", "km": "kilometres"},
}
_LONGEST_AMOUNT = 4
# Converting one end of a range would change the other.
_NOT_IN_RANGE = r"(?<!\d to )(?<!\d and )(?<!\d or )(?<!\d by )"


def _converting(unit: str, factor: float, other: str) -> Edit:
    def convert(match: re.Match[str], _: random.Random) -> str:
        exact = float(match[1].replace(",", "")) * factor
        amount = written(exact)
        natural = len(amount) <= _LONGEST_AMOUNT and abs(float(amount) - exact) < 1e-9
        name = other.removesuffix("s") if amount == "1" else other
        return f"{amount} {name}" if natural else match[0]

    return replacing(rf"{_NOT_IN_RANGE}(?<![$£€])({NUMBER}) ?{unit}(?![\w/])", convert)


def _twelve_hours(match: re.Match[str], _: random.Random) -> str:
    hour, minutes = int(match[1]), "" if match[2] == "00" else f":{match[2]}"
    return f"{hour % 12 or 12}{minutes} {'am' if hour < 12 else 'pm'}"


def _twenty_four_hours(match: re.Match[str], _: random.Random) -> str:
    return f"{int(match[1]) % 12 + 12 * (match[3] == 'pm'):02}:{match[2] or '00'}"


_DIGITS = {word: str(number) for number, word in NUMBER_WORDS.items()}
_COUNT = rf"(?<![$£€])(?<![A-Z][a-z]{{2}} )(?=(?:{'|'.join(_DIGITS.values())}) [a-z]{{3}}){NUMBER}"

HARMLESS: dict[str, Edit] = {
    "number": any_of(
        replacing(_COUNT, lambda match, _: NUMBER_WORDS[int(match[0])]),
        replacing(NUMBER_WORD, lambda match, _: _DIGITS[match[0]]),
        among("twice", "two times"),
    ),
    "conversion": any_of(
        *(_converting(large, factor, small) for large, factor, small in _CONVERSIONS),
        *(_converting(small, 1 / factor, large) for large, factor, small in _CONVERSIONS),
    ),
    "unit": any_of(
        *(among(*names, before=r"(?<=\d )", after=r"(?![\w/])") for names in _UNIT_NAMES.items()),
        replacing(r"(?<=\d) ?%", " percent"),
        replacing(rf"\$({NUMBER})(?! ?[mbk]i?)", r"\1 dollars"),
        replacing(rf"€({NUMBER})(?! ?[mbk]i?)", r"\1 euros"),
    ),
    "date": any_of(
        replacing(r"\b(0\d|1[3-9]|2[0-3]):([0-5]\d)\b(?! ?[ap]\.?m|:)", _twelve_hours),
        replacing(r"(?<![\d:.])(1[0-2]|[1-9])(?::([0-5]\d))? ?([ap]m)\b", _twenty_four_hours),
        replacing(rf"\b(\d\d?) ({MONTH})\b(?! \d)", r"\2 \1"),
        replacing(rf"\b(\d\d?) ({MONTH}) (\d{{4}})", r"\2 \1, \3"),
        replacing(rf"\b({MONTH}) (\d\d?)\b(?:,(?= \d{{4}}))?", r"\2 \1"),
    ),
    "bound": any_of(
        among("at least", "no less than", "a minimum of", after=BEFORE_AMOUNT),
        among("at most", "no more than", "a maximum of", after=BEFORE_AMOUNT),
        replacing(rf"(?<!no )(?<!not )\bmore than{BEFORE_AMOUNT}", "over"),
        replacing(rf"(?<!no )(?<!not )\bless than{BEFORE_AMOUNT}", "under"),
    ),
    "obligation": any_of(
        replacing(r"\bmust\b(?! not| never| have)", "will have to"),
        replacing(r"(?<!not )(?<!n't )(?<!will )\bha(?:ve|s) to\b", "must"),
    ),
    "negation": any_of(
        replacing(r"\b([Dd]o|does|did|is|are|was|were|should|has|have) not\b", r"\1n't"),
        replacing(r"\b([Dd]o|does|did|is|are|was|were|should|has|have)n['’]t\b", r"\1 not"),
        among("cannot", "can't"),
    ),
    "condition": replacing(
        r"^(If|Unless|When) ([^,.;]+), ([^,.;]+)\.$",
        lambda match, _: f"{match[3]} {match[1].lower()} {match[2]}.",
    ),
}
