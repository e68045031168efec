"""Says whether two quantities are the same."""

import enum
import itertools
import re
from fractions import Fraction

from .quantity import CLOCK, DATE, PERIOD, PLAIN, Quantity, Values
from .units import Unit

_ROUGHLY, _CONVERTED, _ROUNDED_TO_A_BOUND = Fraction(1, 10), Fraction(1, 50), Fraction(1, 5)
_DAY, _MONTH = 86_400, 2_629_800
# These add no more to a number than a noun would.
_COUNTING = ("times", "ordinal")


class Likeness(enum.IntEnum):
    """A pair in `DOUBT` is left, as it was written, to the models."""

    DIFFERENT, DOUBT, EQUAL = range(3)


def likeness(a: Quantity, b: Quantity) -> Likeness:
    if a.text == b.text and a.values == b.values and a.units == b.units:
        return Likeness.EQUAL
    if a.ambiguous or b.ambiguous:
        return Likeness.DIFFERENT
    found = Likeness.DIFFERENT
    for units in itertools.product(a.units, b.units):
        found = max(found, _compare(a, b, (a.values, b.values), units))
        if not (a.others and b.others and a.dimension == DATE.dimension):
            for values in itertools.product((a.values, *a.others), (b.values, *b.others)):
                found = max(found, min(Likeness.DOUBT, _compare(a, b, values, units)))
    # Taking one reading of "9:00" or "04/05/2021" says more than the text did.
    resolves = a.dimension in (DATE.dimension, CLOCK.dimension) and bool(a.others) != bool(b.others)
    return min(found, Likeness.DOUBT) if resolves or _hides_something(a, b) else found


def _compare(
    a: Quantity, b: Quantity, values: tuple[Values, Values], units: tuple[Unit, Unit]
) -> Likeness:
    (u, v), (one, other) = units, values
    if u.dimension != v.dimension:
        return Likeness.DOUBT if _may_be_alike(a, b, values, units) else Likeness.DIFFERENT
    if len(one) > 1 or len(other) > 1 or u.dimension in ("clock", "weekday"):
        agree = len(one) == len(other) and all(
            x == y or None in (x, y) for x, y in zip(one, other, strict=True)
        )
        return Likeness(agree + (one == other))
    is_change = a.is_change or b.is_change
    x, y = (
        Fraction(own[0] or 0) * unit.factor + unit.offset * (not is_change)
        for own, unit in zip(values, units, strict=True)
    )
    if x == y:
        return _of_equal_values(a, b)
    ratio = max(u.factor / v.factor, v.factor / u.factor)
    if u.offset != v.offset:
        return Likeness((abs(x - y) <= 3) + (abs(x - y) < Fraction(3, 10)))
    gap = abs(x - y) / max(abs(x), abs(y))
    if ratio.denominator > 1 and u.dimension != "ratio":  # such as miles and kilometres
        is_rounded = gap <= _CONVERTED and _is_rounded(a, b, abs(x - y), units)
        return Likeness((gap < _ROUGHLY) + is_rounded)
    is_share = u.dimension == "ratio" and (u != v or a.weak != b.weak) and gap <= 2 * _CONVERTED
    return Likeness(is_share or _is_about(a, b, x, y) or _is_about(b, a, y, x))


def _of_equal_values(a: Quantity, b: Quantity) -> Likeness:
    if a.is_count and b.is_count and a.numbers != b.numbers:
        return Likeness.DIFFERENT  # 2 of 4 patients are not 500 of 1,000
    # In a code, a version or a section's number, every zero counts.
    digits = [re.fullmatch(r"0\d\d+|[1-9]\d*\.\d*[1-9]0+", own.text) for own in (a, b)]
    is_label = a.units == b.units == (PLAIN,) and any(digits)
    return Likeness.DIFFERENT if is_label else Likeness.EQUAL


def _hides_something(a: Quantity, b: Quantity) -> bool:
    if a.weak or b.weak:  # "a day" is "once a day", but "one" may be a pronoun
        return a.dimension in ("", *_COUNTING, DATE.dimension)
    if {unit.dimension for unit in a.units} != {unit.dimension for unit in b.units}:
        return True  # "50 pounds" may be money or a weight
    has_two_readings = any(re.search(r"(?<!\d)[1-9]\d{0,2}\.\d\d0\b", own.text) for own in (a, b))
    is_padded = any(re.match(r"0\d", own.text) for own in (a, b)) and a.dimension == ""
    return has_two_readings or is_padded or a.is_count != b.is_count or a.dimension == "weekday"


def _is_rounded(a: Quantity, b: Quantity, gap: Fraction, units: tuple[Unit, Unit]) -> bool:
    """Whether one is the other, converted and rounded to the digits that it shows."""
    for own, unit in zip((a, b), units, strict=True):
        decimals = re.search(r"\.(\d+)", own.text)
        if 2 * gap <= unit.factor / 10 ** len(decimals[1] if decimals else ""):
            return True
    return False


def _is_about(loose: Quantity, other: Quantity, limit: Fraction, value: Fraction) -> bool:
    """As "about a quarter" fits 24.8 %, and "over half" 54 %."""
    is_year = loose.dimension == "" and 1500 <= limit <= 2100 and limit % 100
    if is_year or (other.rough and loose.units == other.units):
        return False
    if loose.bound in ("<", ">") and not other.bound:
        is_inside = (value > limit) == (loose.bound == ">")
        return is_inside and abs(value - limit) <= _ROUNDED_TO_A_BOUND * abs(limit)
    is_past = loose.rough in ("nearly", "almost") and value > limit
    return bool(loose.rough) and not is_past and abs(value - limit) < _ROUGHLY * abs(limit)


def _may_be_alike(
    a: Quantity, b: Quantity, values: tuple[Values, Values], units: tuple[Unit, Unit]
) -> bool:
    dimensions = [unit.dimension.removeprefix(PERIOD) for unit in units]
    x, y = (Fraction(v[0] or 0) * unit.factor for v, unit in zip(values, units, strict=True))
    periods = [unit.dimension.startswith(PERIOD) for unit in units]
    if periods[0] != periods[1] and dimensions[0] == dimensions[1]:
        return x == y  # "a day" and "daily"
    if set(dimensions) == {"time", "months"}:  # months differ in length
        seconds, months = (x, y) if dimensions[0] == "time" else (y, x)
        return abs(seconds - months * _MONTH) <= max(Fraction(3 * _DAY), seconds * _CONVERTED)
    if any(own in ("", *_COUNTING, "series") for own in dimensions):  # "aged 65", "65 years"
        shared = set(a.numbers) & set(b.numbers) - {None}
        return "weekday" not in dimensions and bool(shared)
    return False
