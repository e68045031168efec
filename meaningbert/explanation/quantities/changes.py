"""Compares the quantities of two texts."""

import itertools
import math
from collections.abc import Callable
from typing import NamedTuple

from ...text.negation import NEGATION
from .reading import CLOCK, DATE, PERIOD, PLAIN, TIME, WEEKDAY, Quantity, find_quantities

_ROUGHLY = 0.1
_CONVERTED = 0.03
_ROUNDED_TO_A_BOUND = 0.2
_MONTH_SECONDS = 2_629_800


class Changes(NamedTuple):
    """`doubted` have one value but other bounds, which the rest of the sentence may make up for.

    `respelled` is the rewrite with its equal quantities written as the source has them.
    """

    replaced: list[tuple[Quantity, Quantity]]
    doubted: list[tuple[Quantity, Quantity]]
    lost: list[Quantity]
    new: list[Quantity]
    respelled: str


def compare_quantities(source: str, rewrite: str) -> Changes:
    lost, new = find_quantities(source), find_quantities(rewrite)
    old, fresh = list(lost), list(new)
    same = _take_pairs(
        lost, new, lambda a, b: is_same(a, b) and a.unit.dimension == b.unit.dimension
    )
    same += _take_pairs(lost, new, is_same)
    replaced = _take_pairs(
        lost, new, lambda a, b: a.unit.dimension == b.unit.dimension and not _is_aside(a, b)
    )
    replaced += _take_pairs(lost, new, _takes_the_place)
    # A quantity may be said twice, or in two units.
    lost = [a for a in lost if not a.weak and not any(is_same(a, b) for b in fresh)]
    new = [b for b in new if not b.weak and not any(is_same(a, b) for a in old)]
    flipped = (
        len(NEGATION.findall(_outside(source, old))) % 2
        != len(NEGATION.findall(_outside(rewrite, fresh))) % 2
    )
    doubted: list[tuple[Quantity, Quantity]] = []
    respelled = rewrite
    for a, b in sorted(same, key=lambda pair: -pair[1].start):
        if a.bound != b.bound and _equal(a, b, 1e-9):
            certain = a.bound and b.bound and not flipped and _clash(a, b)
            (replaced if certain else doubted).append((a, b))
        if a.unit.dimension == b.unit.dimension and not (a.weak or b.weak) and _is_respelling(a, b):
            whole = not (a.bound or b.bound) and a.unit not in (DATE, CLOCK)
            (i, j), (k, m) = (q.span if whole else (q.start, q.end) for q in (a, b))
            respelled = respelled[:k] + source[i:j] + respelled[m:]
    return Changes(sorted(replaced, key=lambda pair: pair[0].start), doubted, lost, new, respelled)


def is_same(a: Quantity, b: Quantity) -> bool:
    kinds = {a.unit, b.unit}
    if kinds == {DATE}:
        rough = a.rough or b.rough
        orders = [b.values, *[(b.values[0], b.values[2], b.values[1])] * rough]
        return any(
            all(x == y or None in (x, y) for x, y in zip(a.values, v, strict=True)) for v in orders
        )
    if kinds == {CLOCK}:
        return ((a.values[0] or 0) - (b.values[0] or 0)) % (
            720 if a.rough or b.rough else 1440
        ) == 0
    if PLAIN in kinds and len(kinds) == 2:  # "aged 65" and "65 years", or "at nine" and "9 am"
        plain, other = (a, b) if a.unit == PLAIN else (b, a)
        if other.unit == CLOCK:
            return (
                len(plain.values) == 1
                and (60 * (plain.values[0] or 0) - (other.values[0] or 0)) % 720 == 0
            )
        if other.unit == DATE:
            return plain.values[0] in other.values[::2]
        return (
            other.unit != WEEKDAY
            and other.unit.dimension != PERIOD
            and plain.values == other.values
        )
    if _is_money(a, b):
        x, y = (
            q.values[0] if q.unit.dimension == "[mass]" else _in_base_units(q)[0] for q in (a, b)
        )
        return math.isclose(x or 0, y or 0)
    if {a.unit.dimension, b.unit.dimension} == {PERIOD, TIME}:
        return (a.weak or b.weak) and _equal(a, b, 1e-9)
    return a.unit.dimension == b.unit.dimension and (
        _equal(a, b, _tolerance(a, b)) or _fits(a, b) or _fits(b, a)
    )


def _take_pairs(
    lost: list[Quantity], new: list[Quantity], belong: Callable[[Quantity, Quantity], bool]
) -> list[tuple[Quantity, Quantity]]:
    pairs = []
    for a, b in itertools.product(*(sorted(side, key=lambda q: q.weak) for side in (lost, new))):
        if a in lost and b in new and belong(a, b):
            pairs.append((a, b))
            lost.remove(a)
            new.remove(b)
    return pairs


def _in_base_units(quantity: Quantity) -> list[float]:
    return [(value or 0) * quantity.unit.factor + quantity.unit.offset for value in quantity.values]


def _equal(a: Quantity, b: Quantity, tolerance: float) -> bool:
    if len(a.values) != len(b.values):
        return False
    if a.unit.offset:  # a share of a temperature means nothing
        degrees = 0.3 if a.unit != b.unit else 1e-6
        return all(
            abs(x - y) < (1 if tolerance >= _ROUGHLY else degrees)
            for x, y in zip(_in_base_units(a), _in_base_units(b), strict=True)
        )
    pairs = zip(_in_base_units(a), _in_base_units(b), strict=True)
    return all(math.isclose(x, y, rel_tol=tolerance) for x, y in pairs)


def _tolerance(a: Quantity, b: Quantity) -> float:
    is_year = a.unit == PLAIN and 1500 <= (a.values[0] or 0) <= 2100 and (a.values[0] or 0) % 100
    if (a.rough or b.rough) and not (a.rough and b.rough and a.unit == b.unit) and not is_year:
        return _ROUGHLY
    small, large = sorted((a.unit.factor, b.unit.factor))
    if a.unit.dimension == "ratio":
        return _CONVERTED if a.weak != b.weak or small != large else 1e-9
    is_exact = math.isclose(large / small, round(large / small), rel_tol=1e-6)
    return 1e-9 if is_exact else _ROUGHLY if large == _MONTH_SECONDS else _CONVERTED


def _fits(bounded: Quantity, exact: Quantity) -> bool:
    """As "over half" does 54 %."""
    if (
        bounded.bound not in ("<", ">")
        or exact.bound
        or len(bounded.values) != 1
        or bounded.unit.offset
    ):
        return False
    limit, value = _in_base_units(bounded)[0], _in_base_units(exact)[0]
    return (value > limit) == (bounded.bound == ">") and _equal(bounded, exact, _ROUNDED_TO_A_BOUND)


def _is_money(a: Quantity, b: Quantity) -> bool:
    """Spelled in two ways that the dimensions do not show: pounds and £, or cents and $."""
    names = [set(q.unit.dimension.split()) for q in (a, b)]
    pounds = any(math.isclose(q.unit.factor, 0.45359237) for q in (a, b))
    return (pounds and {"GBP"} in names) or ({"USD", "EUR"} in names and bool(names[0] & names[1]))


def _is_aside(a: Quantity, b: Quantity) -> bool:
    """ "One" or "first" beside some other count says nothing about that count."""
    return (
        a.unit == PLAIN
        and (a.weak or b.weak)
        and not all(1 <= (q.values[0] or 0) <= 12 for q in (a, b))
    )


def _takes_the_place(a: Quantity, b: Quantity) -> bool:
    """With another dimension: the same number in another unit, or another number with no unit."""
    if (
        a.weak
        or b.weak
        or {a.unit, b.unit} & {DATE, CLOCK, WEEKDAY}
        or PERIOD in (a.unit.dimension, b.unit.dimension)
    ):
        return False
    return a.values == b.values or (
        PLAIN in (a.unit, b.unit) and "ratio" not in (a.unit.dimension, b.unit.dimension)
    )


def _clash(a: Quantity, b: Quantity) -> bool:
    """Opposite bounds, or "over 18" for "18 or over"."""
    if a.unit.dimension in (TIME, DATE.dimension, CLOCK.dimension, WEEKDAY.dimension):
        return False  # "within a day" and "after a day" fit other verbs, so the models decide
    return a.bound[0] != b.bound[0] or a.unit == b.unit == PLAIN


def _is_respelling(a: Quantity, b: Quantity) -> bool:
    """It must not hide a part of a date that one side lacks, nor a rounded bound."""
    if a.unit == DATE:
        return [v is None for v in a.values] == [v is None for v in b.values]
    return a.unit == CLOCK or _equal(a, b, _tolerance(a, b))


def _outside(text: str, quantities: list[Quantity]) -> str:
    ends = [0, *(end for quantity in quantities for end in quantity.span), len(text)]
    return " ".join(text[a:b] for a, b in zip(ends[::2], ends[1::2], strict=True))
