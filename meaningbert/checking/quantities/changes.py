"""Compares the quantities of two texts."""

import itertools
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ...text.negation import NEGATION
from ...text.sentences import Span
from .likeness import Likeness, likeness
from .quantity import PERIOD, Quantity
from .reading import find_quantities

Matched = list[tuple[Quantity, Quantity]]
_CALENDAR = ("date", "clock", "weekday")


class Changes(NamedTuple):
    """Spans in the source, and in the rewrite. Only `replaced` ones are surely a fault."""

    replaced: list[tuple[Span, Span]]
    equal: list[tuple[Span, Span]]
    lost: list[Span]
    new: list[Span]


def compare_quantities(
    source: str, rewrite: str, without: tuple[Sequence[Span], Sequence[Span]] = ((), ())
) -> Changes:
    old, fresh = find_quantities(source, without[0]), find_quantities(rewrite, without[1])
    lost, new = list(old), list(fresh)
    equal = _take(lost, new, lambda a, b: a.text == b.text and likeness(a, b) == Likeness.EQUAL)
    equal += _take(lost, new, lambda a, b: likeness(a, b) == Likeness.EQUAL)
    _take(lost, new, lambda a, b: bool(likeness(a, b)) and a.dimension == b.dimension)
    _take(lost, new, lambda a, b: bool(likeness(a, b)))
    _take(lost, new, lambda a, b: _is_total(a, b, old, fresh) or _is_total(b, a, fresh, old))
    # A quantity may be said twice, or in two units.
    echoes = {a for a in lost if any(likeness(a, b) for b in fresh)}
    echoes |= {b for b in new if any(likeness(a, b) for a in old)}
    differing = _take(lost, new, lambda a, b: a.dimension == b.dimension and _compete(a, b))
    differing += _take(lost, new, _differ_in_unit)
    negations = len(NEGATION.findall(_outside(source, old) + " " + _outside(rewrite, fresh)))
    differing += [(a, b) for a, b in equal if negations % 2 == 0 and _bounds_clash(a, b)]
    replaced = sorted((a.span, b.span) for a, b in differing) or _other_digits(source, rewrite)
    return Changes(
        [pair for pair in replaced if not any(a <= pair[0][0] < b for a, b in without[0])],
        [((a.start, a.end), (b.start, b.end)) for a, b in equal if (a, b) not in differing],
        *([q.span for q in side if not q.weak and q not in echoes] for side in (lost, new)),
    )


def _take(
    lost: list[Quantity], new: list[Quantity], belong: Callable[[Quantity, Quantity], bool]
) -> Matched:
    pairs = []
    for a in sorted(lost, key=lambda quantity: quantity.weak):
        if b := next((b for b in sorted(new, key=lambda q: q.weak) if belong(a, b)), None):
            pairs.append((a, b))
            lost.remove(a)
            new.remove(b)
    return pairs


def _is_total(each: Quantity, total: Quantity, own: list[Quantity], other: list[Quantity]) -> bool:
    """As 1 g is the total of "two 500 mg tablets", but not in "two 1 g tablets"."""
    counts = [
        [q.number for q in found if not q.dimension and q.end + 1 == amount.start]
        for amount, found in ((each, own), (total, other))
    ]
    if not counts[0] or counts[1]:
        return False
    return likeness(replace(each, values=(each.number * counts[0][0],)), total) == Likeness.EQUAL


def _compete(a: Quantity, b: Quantity) -> bool:
    """ "One" or "first" beside some other count says nothing about that count."""
    if a.dimension not in ("", "ordinal", "times") or not (a.weak or b.weak):
        return True
    return all(1 <= own.number <= 12 for own in (a, b))


def _differ_in_unit(a: Quantity, b: Quantity) -> bool:
    """One number with two units, two periods, or two numbers of which one has no unit."""
    if all(own.dimension.startswith(PERIOD) for own in (a, b)):
        return not (a.weak and b.weak) or "nights" not in a.dimension + b.dimension
    dimensions = {a.dimension, b.dimension}
    if a.weak or b.weak or dimensions & {*_CALENDAR} or any(PERIOD in d for d in dimensions):
        return False
    if "" in dimensions:
        return "ratio" not in dimensions
    return a.values == b.values or dimensions == {"time", "months"}


def _bounds_clash(a: Quantity, b: Quantity) -> bool:
    """Opposite bounds, or "over 18" for "18 or over"."""
    if not (a.bound and b.bound) or a.bound == b.bound:
        return False
    if a.dimension in ("time", "months", *_CALENDAR):
        return False  # "within a day" and "after a day" fit other verbs, so the models decide
    return a.bound[0] != b.bound[0] or a.dimension == b.dimension == ""


def _other_digits(source: str, rewrite: str) -> list[tuple[Span, Span]]:
    """Where all else is the same, another digit is a change, however the number is read."""
    if re.sub(r"\d", "0", source).split() != re.sub(r"\d", "0", rewrite).split():
        return []
    numbers = zip(*(re.finditer(r"\d(?:[.,:/]?\d)*", t) for t in (source, rewrite)), strict=True)
    return [(a.span(), b.span()) for a, b in numbers if a[0] != b[0]]


def _outside(text: str, quantities: list[Quantity]) -> str:
    ends = [0, *itertools.chain.from_iterable(quantity.span for quantity in quantities), len(text)]
    return " ".join(text[a:b] for a, b in zip(ends[::2], ends[1::2], strict=True))
