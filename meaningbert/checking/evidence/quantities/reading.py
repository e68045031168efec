"""Finds the quantities in a text."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from fractions import Fraction

from ....text.sentences import Span
from .calendar import BARE_PERIOD, DATES_AND_TIMES, TIMES, times_of
from .numbers import NUMBER, ORDINAL, PARTS, SCALE, SCALES, ordinal_value, value_of
from .quantity import CLOCK, PERIOD, PLAIN, RATIO, SERIES, Quantity
from .units import Unit, units_named

Match = re.Match[str]
Units = tuple[Unit, ...]

_SIGN = r"(?:US\$|[$£€¥₹]|\b(?-i:USD|EUR|GBP|JPY|INR|CHF|CAD|AUD)) ?"
_SUFFIXES = {"k": 10**3, "K": 10**3, "m": 10**6, "M": 10**6, "b": 10**9, "B": 10**9}
_PART = rf"(?P<part>{'|'.join(PARTS)})s?\b"
_ROUGH = r"about|around|roughly|approximately|approx\.|nearly|almost|some|close to|circa|~"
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
# A change of 2 °C is one of 3.6 °F.
_CHANGE = re.compile(
    r"(?i)(?:\bby|(?:rise|increase|drop|fall|decrease|change|difference|warming|cooling)s? of)"
    r"(?: \w+)? \0|\0 (?:warmer|colder|hotter|cooler|higher|lower|above|below|rise|increase|of w)"
)
_RANGE_LINK = re.compile(r" ?[-–—] ?|,? (?:to|and|or) |, ")


def find_quantities(text: str, without: Iterable[Span] = ()) -> list[Quantity]:
    # Offsets stay as they are. Any space is a space, and no rare letter passes for a plain one.
    written, text = text, re.sub(r"[^\S\u202f]|(?<!\d)\u202f|\u202f(?!\d)", " ", text)
    text = re.sub("[İıſ\u212a]", "x", text)
    free = list(text)
    found: list[Quantity] = []
    taken = list(without)
    for pattern, read in _READERS:  # an earlier kind takes its text from the later ones
        for start, end in taken:
            free[start:end] = "\0" * (end - start)
        found += (new := list(_read_all(pattern, read, "".join(free))))
        taken = [(quantity.start, quantity.end) for quantity in new]
    found.sort(key=lambda quantity: quantity.start)
    return [_qualified(own, text, written) for own in _shared_out(_joined(found, text), text)]


def with_its_range(span: Span, text: str) -> Span:
    """Both ends of "one or two" and "5 to 10 mg"."""
    for low, high in itertools.pairwise(find_quantities(text)):
        is_linked = re.fullmatch(r" ?[-–] ?| to | or ", text[low.span[1] : high.span[0]])
        if span in (low.span, high.span) and is_linked and low.dimension in ("", high.dimension):
            return low.span[0], high.span[1]
    return span


def _read_all(
    pattern: re.Pattern[str], read: Callable[[Match], Quantity | None], text: str
) -> Iterator[Quantity]:
    place = 0
    while match := pattern.search(text, place):
        quantity = read(match)
        place = quantity.end if quantity else match.end()
        yield from [quantity] if quantity else ()


def _joined(found: list[Quantity], text: str) -> list[Quantity]:
    """With "1 hour 30 minutes" as one."""
    joined: list[Quantity] = []
    for own in found:
        last = joined[-1] if joined else own
        share = own.units[0].factor / last.units[0].factor
        adjoins = own.dimension == last.dimension and text[last.end : own.start] in (
            " ",
            " and ",
            ", ",
            ", and ",
        )
        if adjoins and share < 1 and own.number * share < 1:
            total, numbers = last.number + own.number * share, (last.number, own.number)
            own = Quantity(last.start, own.end, (total,), joined.pop().units, numbers=numbers)
        joined.append(own)
    return joined


def _shared_out(found: list[Quantity], text: str) -> list[Quantity]:
    """The ends of a range share what only one of them says: "5 to 10 mg", "$2 to 3 million"."""
    for place in reversed(range(len(found) - 1)):
        low, high = found[place : place + 2]
        if not _RANGE_LINK.fullmatch(link := text[low.end : high.start]) or len(high.values) > 1:
            continue
        is_bare = low.units == (PLAIN,)
        scale = re.search(SCALE, text[high.start : high.end], re.IGNORECASE)
        if scale and low.number * SCALES[scale[0].lower()] < high.number:
            low = replace(
                low, values=(low.number * SCALES[scale[0].lower()],), others=(low.values,)
            )
        is_counted = high.dimension not in ("weekday", CLOCK.dimension)
        if is_bare and is_counted and not high.dimension.startswith(PERIOD) and link != ", ":
            low = replace(low, units=(*high.units, PLAIN) if high.dimension else low.units)
        if is_bare and 1000 < low.number < 2100 and low.number % 100 < high.number < 100:
            years = (low.number // 100 * 100 + high.number,), (high.values,)  # "2012-13"
            high = replace(high, values=years[0], others=years[1]) if len(link) == 1 else high
        found[place : place + 2] = low, high
    return found


def _qualified(quantity: Quantity, text: str, written: str) -> Quantity:
    start, end, bound = quantity.start, quantity.end, ""
    opening = max(0, start - 40)
    is_change = bool(_CHANGE.search(f"{text[opening:start]}\0{text[end : end + 12]}"))
    if rough := re.search(rf"(?i)(?<!\w)({_ROUGH}) ?$", text[opening:start]):
        start = opening + rough.start()
    # In "after three or more", the first word is no bound.
    has_own = re.match(r"(?i) or (?:more|fewer|less)\b(?! than)", text[end : end + 20])
    for sign, words in () if has_own else _BEFORE.items():
        if not bound and (m := re.search(rf"(?i)(?<!\w)(?:{words}) ?$", text[opening:start])):
            bound, start = sign, opening + m.start()
    for sign, words in _AFTER.items():
        following = text[end : end + 40]
        if not bound and (m := re.match(rf"(?i)(?: \w+)?? (?:{words})\b(?! than)", following)):
            bound, end = sign, end + m.end()
    return replace(
        quantity,
        numbers=quantity.numbers or quantity.values,
        is_change=is_change,
        rough=rough[1].lower() if rough else "",
        bound=bound,
        text=written[quantity.start : quantity.end],
        span=(start, end),
    )


def _ratio(match: Match) -> Quantity | None:
    parts = match.groupdict()
    top = Fraction(1) if (parts["top"] or "a").lower() == "a" else value_of(parts["top"])
    bottom = PARTS[parts["part"].lower()] if parts.get("part") else value_of(parts["bottom"])
    is_year = re.fullmatch(r"(?:1\d|20)\d\d", parts.get("bottom") or "") and " in " in match[0]
    if top is None or not bottom or top > bottom or (is_year and bottom % 1000):
        return None
    is_bare = parts.get("part") and not parts["top"]
    if is_bare and parts["part"].lower() not in ("half", "quarter"):
        return None  # "the third year"
    if after := _unit_after(match.string, match.end(), r"(?: of)?(?: an?)? "):
        if not parts.get("part") and "/" not in match[0]:
            return None  # "4 in 24 hours"
        return Quantity(match.start(), after[1], (top / bottom,), after[0])
    if is_bare and parts["part"].lower() != "half":
        return None  # "the last quarter"
    is_count = parts.get("link") == "of"
    weak = bool(parts.get("part")) or (is_count and parts["top"].lower() == "one")
    return Quantity(
        *match.span(), (top / bottom,), (RATIO,), (), (top, bottom), weak=weak, is_count=is_count
    )


def _series(match: Match) -> Quantity:
    """A blood pressure, or a day and a month: the order counts."""
    return Quantity(*match.span(), tuple(map(int, match[0].split("/"))), (SERIES,))


def _decade(match: Match) -> Quantity:
    """ "The 80s" are the 1980s, or an age."""
    value = int(re.sub(r"\D", "", match[0]))
    others = ((1900 + value,), (2000 + value,)) if value < 100 else ()
    return Quantity(*match.span(), (value,), (Unit("decade"),), others)


def _amount(match: Match) -> Quantity | None:
    if (value := value_of(match["number"])) is None:
        return None
    text, end = match.string, match.end()
    units = units_named(match["sign"].strip()) if match["sign"] else ()
    suffix = re.compile(r"(?<=\d)[kKmMbB]\b(?![²³/])").match(text, end)
    if suffix and (units or suffix[0] != "m"):
        value, end = value * _SUFFIXES[suffix[0]], end + 1
    if after := _unit_after(text, end, "[ -]?"):
        if not units or after[0][0] == units[0]:
            units, end = after
        units += (Unit("", Fraction(10**6)),) if suffix and end == suffix.end() and after else ()
    is_name = text[end : end + 1].isupper()  # "5G"
    weak = not units and (match["number"].lower() == "one" or is_name)
    # "2 500 mg tablets" are two of 500 mg, or some of 2,500 mg.
    ambiguous = bool(after and re.fullmatch(r"\d [1-9]\d\d", match["number"]))
    return Quantity(match.start(), end, (value,), units or (PLAIN,), weak=weak, ambiguous=ambiguous)


def _unit_after(text: str, place: int, gap: str) -> tuple[Units, int] | None:
    """The unit and where it ends. "A day" is left for a period, but not "an hour" in a speed."""
    if not (simple := _name_after(text, place, gap)):
        return None
    units, end = simple
    if not (per := _name_after(text, end, r"(?: ?/ ?| per | an? | for (?:each|every) )")):
        return simple
    below = per[0][0]
    if below.dimension == "time" and units[0].dimension == "length" and below.factor <= 3600:
        return (Unit("speed", units[0].factor / below.factor),), per[1]
    periods = "time", "months", "nights"
    if below.dimension in periods or (
        text[end : end + 2] == " a" and units[0].dimension in periods
    ):
        return simple  # "after 2 days a unit fails"
    rates = (Unit(f"{u.dimension}/{below.dimension}", u.factor / below.factor) for u in units)
    return tuple(rates), per[1]


def _name_after(text: str, place: int, gap: str) -> tuple[Units, int] | None:
    for name in (r"[^\s\d]+\.? [^\W\d]+\b", r"[%$£€¢℃℉]|[°º] ?[CF]\b|[^\W\d]+[23²³]?(?!\w)"):
        match = re.compile(rf"{gap}({name})").match(text, place, place + 60)
        if match and (units := units_named(match[1])):
            return units, match.end()
    return None


def _one_of_a_unit(match: Match) -> Quantity | None:
    if not (after := _unit_after(match.string, match.end(), " ")) or after[1] - match.end() < 4:
        return None
    if match.string.startswith(half := " and a half", after[1]):
        return Quantity(match.start(), after[1] + len(half), (Fraction(3, 2),), after[0])
    return Quantity(match.start(), after[1], (1,), after[0], weak=True)


def _repeats(match: Match) -> Quantity | None:
    times = times_of(match)
    return Quantity(*match.span(), (times,), (Unit("times"),), weak=times == 1) if times else None


def _ordinal(match: Match) -> Quantity:
    value = ordinal_value(match[0])
    return Quantity(*match.span(), (value,), (Unit("ordinal"),), weak=not match[0][0].isdigit())


_READERS = [
    (re.compile(pattern, re.IGNORECASE), read)
    for pattern, read in (
        *DATES_AND_TIMES,
        (
            rf"(?P<top>{NUMBER})(?: \w+)?? (?P<link>in|out of|of)(?: the| every)? "
            rf"(?P<bottom>{NUMBER})",
            _ratio,
        ),
        (r"(?<![\d/.])(?<!\d )(?P<top>[1-9])/(?P<bottom>[1-9]\d?)(?![\d/])", _ratio),
        (r"(?<![\d/.,])(?!(?<=\d )\d/\d\b)\d{1,4}(?:/\d{1,4})+(?![.,]?\d)", _series),
        (
            r"(?<!and[ -]a[ -])(?!(?<=and[ -])a[ -])"
            rf"\b(?:(?P<top>a|one|two|three|four)[ -])?{_PART}"
            rf"(?! (?:of )?a {SCALE})",
            _ratio,
        ),
        (r"\b(?:1\d|20)?\d0['’]?(?-i:s)\b", _decade),
        (TIMES + r"\b", _repeats),
        (rf"\b(?:\d{{1,9}}(?:st|nd|rd|th)|(?=\w+ty[ -]){ORDINAL})\b", _ordinal),
        (rf"(?P<sign>{_SIGN})?(?P<number>{NUMBER})", _amount),
        BARE_PERIOD,
        (r"\ban?\b", _one_of_a_unit),
        (rf"\b{ORDINAL}\b", _ordinal),
    )
]
