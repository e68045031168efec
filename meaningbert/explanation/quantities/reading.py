"""Finds the quantities in a text, and puts them in base units."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from .numbers import NUMBER, PARTS, value_of
from .units import Unit, unit_named


@dataclass(frozen=True)
class Quantity:
    """`values` has two for a range, and a date's year, month and day, with None for one left out.

    `start` and `end` leave out the words of a bound, and `span` takes them in. A `weak` one, such
    as "one" or "a day", often is no quantity at all.
    """

    start: int
    end: int
    values: tuple[float | None, ...]
    unit: Unit
    weak: bool = False
    rough: bool = False
    bound: str = ""
    span: tuple[int, int] = (0, 0)


Match = re.Match[str]
Reader = Callable[[Match], Quantity | None]

PLAIN, RATIO, DATE, CLOCK, WEEKDAY = map(Unit, ("", "ratio", "date", "clock", "weekday"))
PERIOD, TIME = "period", "[time]"
_MONTHS = "January February March April May June July August September October November December"
_MONTH = (
    rf"(?-i:{_MONTHS.replace(' ', '|')}|(?:Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)\b\.?)"
)
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_DAY = rf"(?:\d\d?(?:st|nd|rd|th)?|{_ORDINALS.replace(' ', '|')})\b"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_SPAN = r"(?:second|minute|min|hour|day|night|week|fortnight|month|year|annum)"
_ADVERBS = {"hourly": "hour", "daily": "day", "nightly": "day", "weekly": "week"}
_ADVERBS |= {"fortnightly": "fortnight", "monthly": "month", "yearly": "year", "annually": "year"}
_EVERY = rf"(?:(?:an?|per|each|every) (?P<span>{_SPAN})\b|(?P<adverb>{'|'.join(_ADVERBS)})\b)"
_TIMES = rf"(?:\b(?P<word>once|twice)|(?P<times>{NUMBER}) times)"
_SIGN = r"(?:US\$|[$£€¥₹]|\b(?-i:USD|EUR|GBP|JPY|INR|CHF|CAD|AUD) ?)"
_PART = rf"(?P<part>{'|'.join(PARTS)})s?\b"
_HALF_DAY = (
    r"(?P<half>[ap])\.?m\b|(?:o['’]clock )?(?:in the |at )(?P<of>morning|afternoon|evening|night)"
)
_ROUGH = r"about|around|roughly|approximately|approx\.|nearly|almost|some|close to|~"
_BEFORE = {
    ">=": r"at least|no(?:t)? (?:less|fewer) than|(?:a )?minimum(?: of)?|≥",
    "<=": r"at most|up to|within|no(?:t)? (?:more|later|longer) than|(?:a )?maximum(?: of)?|≤",
    ">": r"(?:more|greater|higher|longer|older|later) than|over|above|after|exceed(?:s|ing)?|>",
    "<": r"(?:less|fewer|lower|shorter|younger|earlier) than|under|below|before|<",
}
_AFTER = {
    ">=": r"(?:or|and) (?:more|over|above|older|higher|later|longer)|at least",
    "<=": r"(?:or|and) (?:less|fewer|under|below|younger|lower|earlier)|at most",
}


def find_quantities(text: str) -> list[Quantity]:
    # Offsets stay as they are. A list's numbering is no quantity, and any space is a space.
    text = re.sub(r"(?m)^[ \t]*\d{1,2}[.)](?=\s)", lambda number: " " * len(number[0]), text)
    text = re.sub(r"[^\S\n]|\n(?!\d)", " ", text)
    found: list[Quantity] = []
    for pattern, read in _READERS:  # an earlier kind takes its text from the later ones
        free = list(text)
        for taken in found:
            free[taken.start : taken.end] = "\0" * (taken.end - taken.start)
        found += _read_all(pattern, read, "".join(free))
    return [_bounded(quantity, text) for quantity in _joined(found, text)]


def _joined(found: list[Quantity], text: str) -> list[Quantity]:
    """In the text's order, with "1 hour 30 minutes" as one."""
    joined: list[Quantity] = []
    for own in sorted(found, key=lambda quantity: quantity.start):
        last = joined[-1] if joined else own
        smaller = own.unit.dimension == last.unit.dimension and own.unit.factor < last.unit.factor
        if (
            smaller
            and text[last.end : own.start] in (" ", " and ", ", ")
            and len(own.values + last.values) == 2
        ):
            part = (own.values[0] or 0) * own.unit.factor / last.unit.factor
            if part < 1:
                own = Quantity(
                    last.start, own.end, ((last.values[0] or 0) + part,), joined.pop().unit
                )
        joined.append(own)
    return joined


def _read_all(pattern: re.Pattern[str], read: Reader, text: str) -> Iterator[Quantity]:
    place = 0
    while match := pattern.search(text, place):
        quantity = read(match)
        place = quantity.end if quantity else match.end()
        yield from [quantity] if quantity else ()


def _bounded(quantity: Quantity, text: str) -> Quantity:
    start, end, bound = quantity.start, quantity.end, ""
    opening = max(0, start - 40)
    if rough := re.search(rf"(?i)(?<!\w)(?:{_ROUGH}) ?$", text[opening:start]):
        start = opening + rough.start()
    for sign, words in _BEFORE.items():
        if not bound and (m := re.search(rf"(?i)(?<!\w)(?:{words}) ?$", text[opening:start])):
            bound, start = sign, opening + m.start()
    for sign, words in _AFTER.items():
        if not bound and (
            m := re.match(rf"(?i)(?: \w+)?? (?:{words})\b(?! than)", text[end : end + 40])
        ):
            bound, end = sign, end + m.end()
    return replace(quantity, rough=quantity.rough or bool(rough), bound=bound, span=(start, end))


def _seconds(name: str) -> float:
    unit = unit_named(_ADVERBS.get(name.lower(), name.lower().replace("annum", "year")))
    return unit.factor if unit else 0


def _date(match: Match) -> Quantity | None:
    parts = match.groupdict()
    day, month = (parts.get("day") or "").lower(), parts["month"]
    if month == "May" and not (day or parts["year"] or match.start()):
        return None
    number = int(month) if month.isdigit() else _MONTHS[: _MONTHS.index(month[:3])].count(" ") + 1
    if day in (ordinals := _ORDINALS.split()):
        day = str(ordinals.index(day) + 1)
    numbers = [int(n) if n else None for n in (parts["year"], number, re.sub(r"\D", "", day))]
    return Quantity(*match.span(), tuple(numbers), DATE)


def _digits_date(match: Match) -> Quantity:
    """Day or month first? The comparison accepts either."""
    first, second, year = map(int, re.split("[/.]", match[0]))
    return Quantity(*match.span(), (year + 2000 * (year < 100), second, first), DATE, rough=True)


def _clock(match: Match) -> Quantity | None:
    parts = match.groupdict()
    if parts.get("word"):
        return Quantity(*match.span(), (0 if "night" in parts["word"].lower() else 720,), CLOCK)
    hour, minutes = value_of(parts["hour"]), int(parts.get("minutes") or 0)
    if hour is None or hour > 24:
        return None
    if half := (parts.get("half") or parts.get("of") or "").lower():
        hour = hour % 12 + 12 * (half not in ("a", "morning"))
    minutes += {"half past": 30, "quarter past": 15, "quarter to": -15}.get(
        (parts.get("past") or "").lower(), 0
    )
    either = not half and 0 < hour <= 12 and not parts["hour"].startswith("0")
    return Quantity(*match.span(), ((60 * hour + minutes) % 1440,), CLOCK, rough=either)


def _weekday(match: Match) -> Quantity:
    day = _WEEKDAYS.split().index(match[1].lower())
    return Quantity(*match.span(), (day,), WEEKDAY)


def _times(parts: dict[str, str | None]) -> float | None:
    word = (parts.get("word") or "").lower()
    return {"once": 1, "twice": 2}.get(word) or value_of(parts.get("times") or "1")


def _period(match: Match) -> Quantity | None:
    """ "Twice a day" and "every 12 hours" are one period."""
    parts = match.groupdict()
    seconds = _seconds(parts.get("span") or parts.get("adverb") or "day")
    counts = [
        2 if n.lower() == "other" else value_of(n)
        for n in (parts.get("count"), parts.get("to"))
        if n
    ]
    if not (times := _times(parts)) or None in counts:
        return None
    values = tuple((count or 0) / times for count in counts or [1])
    weak = not (counts or parts.get("word") or parts.get("times"))
    return Quantity(*match.span(), values, Unit(PERIOD, seconds), weak)


def _ratio(match: Match) -> Quantity | None:
    parts = match.groupdict()
    top = 1 if (parts["top"] or "a").lower() == "a" else value_of(parts["top"])
    bottom = PARTS[parts["part"].lower()] if parts.get("part") else value_of(parts["bottom"])
    is_year = re.fullmatch(r"(?:19|20)\d\d", parts.get("bottom") or "") and " in " in match[0]
    if top is None or not bottom or top > bottom or is_year:
        return None
    if unit := _unit_after(match.string, match.end(), r"(?: of)?(?: an?)? "):
        if not parts.get("part") and "/" not in match[0]:
            return None  # "4 in 24 hours"
        return Quantity(match.start(), unit[1], (top / bottom,), unit[0])
    if parts.get("part") and not parts["top"] and parts["part"].lower() != "half":
        return None  # "the third"
    return Quantity(*match.span(), (top / bottom,), RATIO, weak=bool(parts.get("part")))


def _amount(match: Match) -> Quantity | None:
    parts, end = match.groupdict(), match.end()
    low, high = value_of(parts["low"]), value_of(parts["high"]) if parts["high"] else None
    if low is None:
        return None
    if parts["high"] and (" and " in parts["link"]) != bool(parts["between"]):
        high, end = None, match.end("low")
    values: tuple[float, ...] = (low,) if high is None else (low, high)
    if parts["sign"] and (scale := re.match(r"[km]\b", match.string[end:], re.IGNORECASE)):
        values, end = tuple(v * (1e3 if scale[0] in "kK" else 1e6) for v in values), end + 1
    unit = parts["sign"] and unit_named(parts["sign"].strip())
    if not unit and (after := _unit_after(match.string, end, "[ -]?")):
        unit, end = after
    weak = not unit and parts["low"].lower() == "one"
    start = match.start("sign" if parts["sign"] else "low")
    return Quantity(start, end, values, unit or PLAIN, weak)


def _unit_after(text: str, place: int, gap: str) -> tuple[Unit, int] | None:
    """The unit and where it ends. "A day" is left for a period, but not "an hour" in a speed."""
    if not (simple := _name_after(text, place, gap)):
        return None
    (unit, end), per = (
        simple,
        _name_after(text, simple[1], r"(?:/| per | an? | for (?:each|every) )"),
    )
    if not per or (per[0].dimension == TIME and unit.dimension != "[length]"):
        return simple
    if per[0].dimension == TIME:
        return Unit("[length] / [time]", unit.factor / per[0].factor), per[1]
    if " a" in text[end : end + 2] and unit.dimension.startswith("["):
        return simple
    return Unit(f"{unit.dimension} / {per[0].dimension}", unit.factor / per[0].factor), per[1]


def _name_after(text: str, place: int, gap: str) -> tuple[Unit, int] | None:
    for name in (r"[^\s\d]+\.? [^\W\d]+\b", r"%|[°º] ?[CFcf]\b|m2\b|[^\W\d]+[²³]?(?!\w)"):
        match = re.compile(rf"{gap}({name})").match(text, place, place + 60)
        is_decade = match and match[0] == "s"  # "the 1990s"
        if match and not is_decade and (unit := unit_named(match[1])):
            return unit, match.end()
    return None


def _one_of_a_unit(match: Match) -> Quantity | None:
    if not (after := _unit_after(match.string, match.end(), " ")) or after[1] - match.end() < 4:
        return None
    if half := re.match(" and a half", match.string[after[1] :]):
        return Quantity(match.start(), after[1] + half.end(), (1.5,), after[0])
    return Quantity(match.start(), after[1], (1,), after[0], weak=True)


def _repeats(match: Match) -> Quantity | None:
    times = _times(match.groupdict())
    return Quantity(*match.span(), (times,), PLAIN, weak=times == 1) if times else None


def _ordinal(match: Match) -> Quantity:
    word = match[0].lower()
    value = _ORDINALS.split().index(word) + 1 if word.isalpha() else int(word[:-2])
    return Quantity(*match.span(), (value,), PLAIN, weak=word.isalpha())


_YEAR = r"(?: ?,? (?P<year>\d{4})\b)?"
_HOUR = r"(?:(?P<past>half past|quarter past|quarter to) )?(?P<hour>(?<![\d.:])\d\d?|\b[a-z]{3,6})"
_READERS: list[tuple[re.Pattern[str], Reader]] = [
    (re.compile(pattern, re.IGNORECASE), read)
    for pattern, read in (
        (r"\b(?P<year>\d{4})-(?P<month>[01]\d)-(?P<day>[0-3]\d)\b", _date),
        (r"\b[0-3]?\d(?:/[0-3]?\d/(?:\d\d){1,2}|\.[01]?\d\.\d{4})\b", _digits_date),
        (rf"\b(?P<day>{_DAY}) (?:of )?(?P<month>{_MONTH})(?!\w){_YEAR}", _date),
        (rf"\b(?P<month>{_MONTH})(?!\w)(?: (?:the )?(?P<day>{_DAY})(?![:.,]\d))?{_YEAR}", _date),
        (rf"{_HOUR}(?:[:.](?P<minutes>[0-5]\d))? ?(?:{_HALF_DAY})", _clock),
        (r"(?<![\d:])(?P<hour>\d\d?):(?P<minutes>[0-5]\d)\b(?!:)", _clock),
        (rf"(?=half past|quarter (?:past|to)|\w+ o['’]clock){_HOUR}\b(?: o['’]clock)?", _clock),
        (r"\b(?:12 )?(?P<word>noon|midday|midnight)\b", _clock),
        (rf"\b({_WEEKDAYS.replace(' ', '|')})s?\b", _weekday),
        (
            rf"(?:{_TIMES} )?\bevery (?P<count>other|{NUMBER})"
            rf"(?:(?: to | or |[-–])(?P<to>{NUMBER}))? (?P<span>{_SPAN})s?\b",
            _period,
        ),
        (rf"{_TIMES}[ -]{_EVERY}", _period),
        (
            rf"(?P<top>{NUMBER})(?: \w+)?? (?:in|out of|of)(?: the| every)? (?P<bottom>{NUMBER})",
            _ratio,
        ),
        (r"(?<![\d/])(?P<top>\d)/(?P<bottom>\d\d?)(?![\d/])", _ratio),
        (
            rf"(?<!and )(?<!and a )\b(?:(?P<top>a|one|two|three|four)[ -])?{_PART}"
            r"(?! a (?:mill|bill|doz))",
            _ratio,
        ),
        (_TIMES + r"\b", _repeats),
        (r"\b(?:\d+(?:st|nd|rd|th))\b", _ordinal),
        (
            rf"(?P<between>between )?(?P<sign>{_SIGN})?(?P<low>{NUMBER})"
            rf"(?:(?P<link> to | and | or | ?[-–] ?){_SIGN}?(?P<high>{NUMBER}))?",
            _amount,
        ),
        (rf"(?:(?<=\0 )|(?<=\0)/|\b(?=per |each |every |\w+ly\b))(?:{_EVERY}|(?<=/)day)", _period),
        (r"\ban?\b", _one_of_a_unit),
        (rf"\b(?:{_ORDINALS.replace(' ', '|')})\b", _ordinal),
    )
]
