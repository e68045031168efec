"""Compares the quantities of two texts."""

import itertools
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ....text.negation import NEGATION
from ....text.sentences import Span
from ....text.word_overlap import FUNCTION_WORDS, stems
from .likeness import Likeness, likeness
from .quantity import PERIOD, Quantity
from .reading import find_quantities

Matched = list[tuple[Quantity, Quantity]]
_CALENDAR = ("date", "clock", "weekday")
_CLAUSE_END = r"[,;.!?] | and | but "
_NUMBER = r"\d(?:[.,:/]?\d)*"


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

    def same_part(a: Quantity, b: Quantity) -> bool:
        return _play_one_part(a, b, source, rewrite)

    differing = _take(
        lost, new, lambda a, b: a.dimension == b.dimension and _compete(a, b) and same_part(a, b)
    )
    differing += _take(lost, new, lambda a, b: _differ_in_unit(a, b) and same_part(a, b))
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


def _play_one_part(a: Quantity, b: Quantity, source: str, rewrite: str) -> bool:
    """They do unless the words beside them differ, and one's are still there without it."""
    one, other = _words_beside(a, source), _words_beside(b, rewrite)
    if one & other or not (one and other):
        return True
    is_year = [
        not own.dimension and bool(re.fullmatch(r"1[5-9]\d\d|20\d\d", own.text)) for own in (a, b)
    ]
    return is_year[0] == is_year[1] and not (one <= stems(rewrite) or other <= stems(source))


def _words_beside(own: Quantity, text: str) -> frozenset[str]:
    before = re.split(_CLAUSE_END, text[max(0, own.span[0] - 80) : own.span[0]])[-1].split()[-4:]
    after = re.split(_CLAUSE_END, text[own.span[1] : own.span[1] + 80])[0].split()[:4]
    return stems(" ".join([*before, *after])) - FUNCTION_WORDS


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
    # "Teams 1 and 2" are "Teams 2 and 1".
    listed = re.compile(rf"(?<=[a-z]s )(?:{_NUMBER}(?:,? and |,? or |, ))+{_NUMBER}")
    in_order = [
        listed.sub(lambda own: str(sorted(re.findall(_NUMBER, own[0]))), text).split()
        for text in (source, rewrite)
    ]
    if in_order[0] == in_order[1] and "respectively" not in source:
        return []
    numbers = zip(*(re.finditer(_NUMBER, text) for text in (source, rewrite)), strict=True)
    return [(a.span(), b.span()) for a, b in numbers if a[0] != b[0]]


def _outside(text: str, quantities: list[Quantity]) -> str:
    ends = [0, *itertools.chain.from_iterable(quantity.span for quantity in quantities), len(text)]
    return " ".join(text[a:b] for a, b in zip(ends[::2], ends[1::2], strict=True))
