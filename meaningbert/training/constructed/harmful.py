"""Small edits that change what a text says."""

import itertools
import random
import re

from .rules import (
    BEFORE_AMOUNT,
    MONTHS,
    NUMBER,
    NUMBER_WORD,
    NUMBER_WORDS,
    Edit,
    among,
    any_of,
    replacing,
    written,
)

_UNITS = (
    "mcg mg g kg",
    "ml litres teaspoons tablespoons cups units",
    "mm cm m km",
    "micrograms milligrams grams kilograms pounds ounces",
    "millimetres centimetres metres kilometres miles feet inches",
    "KB MB GB TB",
    "°C °F",
    "km/h mph",
)
_PERIODS = ("minute", "hour", "day", "week", "month", "year")
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_CONDITION = "(?:only if|unless|except|provided that|as long as|until|only when|if)"
_STANDS_ALONE = "(?<!even)(?<! as)(?<! or)(?<! and)"
_AUXILIARY = "is|are|was|were|will|should|must|would|could|does|did|do"
_PARTY = re.compile(
    r"(?<=\b[Tt]he )[a-z]{2,}(?:er|or|ant|ent|ee|ian|ist|lord)\b"
    r"|(?<=[a-z] )[A-Z][a-z]+(?: [A-Z][a-z]+)*"
)


def _other_number(match: re.Match[str], rng: random.Random) -> str:
    value = float(match[0].replace(",", ""))
    if re.fullmatch(r"1[5-9]\d\d|20\d\d", match[0]):  # a year
        return written(value + rng.choice((-20, -10, -3, -1, 1, 2, 10)))
    others = (value * 10, value * 2, value * 3, value / 2, value / 10, value + 1, value + 5)
    whole = "." not in match[0]
    other = rng.choice([n for n in others if n != value and (n == int(n) or not whole)])
    return f"{other:,.0f}" if "," in match[0] and whole else written(other)


def _other_word(match: re.Match[str], rng: random.Random) -> str:
    return rng.choice([word for word in NUMBER_WORDS.values() if word != match[0]])


def _other_hour(match: re.Match[str], rng: random.Random) -> str:
    return str(rng.choice([hour for hour in range(1, 12) if hour != int(match[0]) % 12]))


def _swap_parties(text: str, rng: random.Random) -> str | None:
    def differ_in_role(first: re.Match[str], second: re.Match[str]) -> bool:
        between = text[first.end() : second.start()]
        alike = first[0][0].isupper() == second[0][0].isupper() and first[0] != second[0]
        return alike and not re.search(r",|\b(and|or|nor|with)\b|^ (is|was) ", between)

    pairs = [pair for pair in itertools.pairwise(_PARTY.finditer(text)) if differ_in_role(*pair)]
    if not pairs:
        return None
    a, b = rng.choice(pairs)
    return text[: a.start()] + b[0] + text[a.end() : b.start()] + a[0] + text[b.end() :]


HARMFUL: dict[str, Edit] = {
    "number": any_of(
        replacing(NUMBER, _other_number),
        replacing(NUMBER_WORD, _other_word),
        among("once", "twice", "three times", after=r"(?= a | per | daily| every| each)"),
    ),
    "unit": any_of(
        *(
            among(*units.split(), before=r"(?:(?<=\d )|(?<=\d))", after=r"(?![\w/])")
            for units in _UNITS
        ),
        among(*(f"{period}s" for period in _PERIODS)),
        among(*_PERIODS, before=r"(?:(?<=\ba )|(?<=per )|(?<=every )|(?<=each ))"),
        among("hourly", "daily", "weekly", "monthly", "yearly"),
        among("thousand", "million", "billion"),
        among("$", "£", "€", before="", after=r"(?=\d)"),
    ),
    "date": any_of(
        among(*MONTHS, after=r"(?= \d)"),
        among(*MONTHS, before=r"(?<=\d )"),
        among(*_WEEKDAYS),
        among("am", "pm", before=r"(?:(?<=\d )|(?<=\d))"),
        replacing(r"\b\d\d?(?=:\d\d)", _other_hour),
    ),
    "bound": any_of(
        among("at least", "at most"),
        among("more than", "less than"),
        among("fewer than", "more than", after=BEFORE_AMOUNT),
        among("over", "under", after=BEFORE_AMOUNT),
        among("above", "below", after=BEFORE_AMOUNT),
        among("or more", "or less"),
        among("maximum", "minimum"),
        among("before", "after"),
        replacing(rf"\bup to{BEFORE_AMOUNT}", "at least"),
        replacing(rf"\bwithin{BEFORE_AMOUNT}", "after"),
    ),
    "obligation": any_of(
        replacing(r"\b(?:must|shall|ha(?:ve|s) to|needs? to)\b(?! not)", "may"),
        replacing(r"\b(?:may|can)\b(?! not|['’]t)", "must"),
        replacing(r"\bmust not\b", "need not"),
        replacing(r"\b(?:might|may|could)\b(?! not|n['’]t)", "will certainly"),
        replacing(r"\b(?:sometimes|occasionally|rarely)\b", "always"),
    ),
    "negation": any_of(
        replacing(r"\b(?:[Dd]o not|[Dd]on['’]t|[Nn]ever) ", ""),
        replacing(rf"\b({_AUXILIARY})(?: not|n['’]t)\b(?! only)", r"\1"),
        replacing(r"\bcan(?:not|['’]t)\b", "can"),
        replacing(rf"\b({_AUXILIARY}) (?!not\b|no\b|never\b)(?=[^?]*$)", r"\1 not "),
    ),
    "roles": _swap_parties,
    "condition": any_of(
        replacing(
            rf"(?<=\w){_STANDS_ALONE},? (?:but )?{_CONDITION} [^,.;]+(?=[.;](?!\d))",
            "",
        ),
        replacing(rf"^(?i:{_CONDITION}) [^,.;]+, ", ""),
    ),
}
