"""Reads dates, times of day, and how often something happens."""

import re
from fractions import Fraction

from .numbers import NUMBER, ORDINAL, ordinal_value, value_of
from .quantity import CLOCK, DATE, PERIOD, WEEKDAY, Quantity
from .units import Unit, units_named

Match = re.Match[str]

MONTHS = re.findall(
    r"\w+", "January February March April May June July August September October November December"
)
WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
_MONTH = (
    rf"(?P<month>(?-i:{'|'.join(MONTHS)}|(?:Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)\b\.?))"
)
_DAY = rf"(?P<day>[0-3]?\d(?:st|nd|rd|th)?|{ORDINAL})\b"
_YEAR = r"(?: ?,? (?:of )?(?P<year>[12]\d{3})\b)?"
_HOUR = r"(?:(?P<past>half past|quarter past|quarter to) )?(?P<hour>(?<![\d.:])\d\d?|\b[a-z]{3,6})"
_MINUTES = r"(?:[:.](?P<minutes>[0-5]\d))?"
_OF_THE_DAY = r" (?:o['’]clock )?(?:in the |at )(?P<of>morning|afternoon|evening|night)"
_SPAN = r"(?P<span>second|minute|min|hour|day|night|week|fortnight|month|year|annum)"
_ADVERBS = {"hourly": "hour", "daily": "day", "nightly": "night", "weekly": "week"}
_ADVERBS |= {"fortnightly": "fortnight", "monthly": "month", "yearly": "year", "annually": "year"}
_EVERY = rf"(?:(?:(?:an?|per|each|every) |/){_SPAN}\b|(?P<adverb>{'|'.join(_ADVERBS)})\b)"
TIMES = rf"(?:\b(?P<word>once|twice)|(?P<times>{NUMBER}) times)"


def times_of(match: Match) -> Fraction | None:
    parts = match.groupdict()
    word = {"once": "1", "twice": "2"}.get((parts.get("word") or "").lower())
    return value_of(word or parts.get("times") or "1")


def _date(match: Match) -> Quantity | None:
    day, month, year = (match.groupdict().get(name) for name in ("day", "month", "year"))
    if not month or (month == "May" and not (day or year or match.start())):
        return None
    number = int(month) if month.isdigit() else [m[:3] for m in MONTHS].index(month[:3]) + 1
    values = int(year) if year else None, number, ordinal_value(day) if day else None
    return Quantity(*match.span(), values, (DATE,), weak=not (day or year))


def _date_in_digits(match: Match) -> Quantity:
    first, second, year = map(int, re.split("[/.]", match[0]))
    year += 2000 * (year < 100)
    orders = [(year, month, day) for month, day in ((second, first), (first, second))]
    possible = list(dict.fromkeys(order for order in orders if order[1] <= 12)) or orders[:1]
    return Quantity(*match.span(), possible[0], (DATE,), tuple(possible[1:]))


def _clock(match: Match) -> Quantity | None:
    parts = match.groupdict()
    if parts.get("word"):
        return Quantity(*match.span(), (0 if "night" in parts["word"].lower() else 720,), (CLOCK,))
    if (hour := value_of(parts["hour"])) is None or hour > 24:
        return None
    written, half = hour, (parts.get("half") or parts.get("of") or "").lower()
    if half and 0 < hour <= 12:
        is_early = half in ("a", "morning") or (half == "night" and hour % 12 < 6)
        hour = hour % 12 + 12 * (not is_early)
    past = {"half past": 30, "quarter past": 15, "quarter to": -15}
    minutes = (
        60 * hour + int(parts.get("minutes") or 0) + past.get((parts["past"] or "").lower(), 0)
    )
    either = not half and 0 < hour <= 12 and not parts["hour"].startswith("0")
    others = (((minutes + 720) % 1440,),) if either else ()
    numbers = written, int(parts.get("minutes") or 0) or None
    return Quantity(*match.span(), (minutes % 1440,), (CLOCK,), others, numbers)


def _weekday(match: Match) -> Quantity:
    return Quantity(*match.span(), (WEEKDAYS.index(match[1].title()),), (WEEKDAY,))


def _period(match: Match) -> Quantity | None:
    """ "Twice a day" and "every 12 hours" are one period."""
    parts = match.groupdict()
    (unit, *_) = units_named(parts.get("span") or _ADVERBS[parts["adverb"].lower()])
    written = parts.get("count") or "1"
    count, times = 2 if written.lower() == "other" else value_of(written), times_of(match)
    if not count or not times:
        return None
    weak = not (parts.get("count") or parts.get("word") or parts.get("times"))
    units = (Unit(PERIOD + unit.dimension, unit.factor),)
    return Quantity(*match.span(), (count / times,), units, (), (max(count, times),), weak)


DATES_AND_TIMES = (
    (r"\b(?P<year>\d{4})-(?P<month>[01]\d)-(?P<day>[0-3]\d)\b", _date),
    (r"\b[0-3]?\d(?:/[0-3]?\d/(?:\d\d){1,2}|\.[01]?\d\.\d{4})\b", _date_in_digits),
    (rf"\b(?<![.,]){_DAY} (?:of )?{_MONTH}(?!\w)(?! \d\d?\b){_YEAR}", _date),
    (rf"\b{_MONTH}(?!\w)(?: (?:the )?{_DAY}(?![:.,]\d))?{_YEAR}", _date),
    (rf"{_HOUR}{_MINUTES} ?(?P<half>[ap])\.?m\b", _clock),
    (
        rf"(?:(?<=\bat )|(?<=\bby )|(?=\S+ (?:past|o['’]))|(?=\d\d?:))"
        rf"{_HOUR}{_MINUTES}{_OF_THE_DAY}",
        _clock,
    ),
    (r"(?P<past>)(?<![\d:])(?P<hour>\d\d?):(?P<minutes>[0-5]\d)\b(?!:)", _clock),
    (rf"\b(?=half past|quarter (?:past|to)|\w+ o['’]clock){_HOUR}\b(?: o['’]clock)?", _clock),
    (r"\b(?:12 )?(?P<word>noon|midday|midnight)\b", _clock),
    (rf"\b({'|'.join(WEEKDAYS)})s?\b", _weekday),
    (rf"(?:{TIMES} )?\bevery (?P<count>other|{NUMBER}) {_SPAN}s?\b", _period),
    (rf"{TIMES}[ -]{_EVERY}", _period),
)
# Such as "a day" after an amount, which has become "\0" by then.
BARE_PERIOD = (rf"(?:(?<=\0 )|(?<=\0)(?=/)|\b(?=per |each |every |\w+ly\b)){_EVERY}", _period)
