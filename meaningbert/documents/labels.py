"""Tells a list's numbers, which only count, from a number that says something."""

import re
from collections import Counter

_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}
_COUNT = r"(?:\d{1,3}|[A-Za-z]|[ivx]{2,6}|[IVX]{2,6})"
BULLET = re.compile(r"[•‣◦▪▫●○■∙·➢➤►▸❖◆＊]|[-–*](?=\s+[^\s\d])")
LABEL = re.compile(
    rf"\({_COUNT}\)|\d{{1,3}}(?:\.\d{{1,3}})+\.?|{_COUNT}[.)]|(?i:step) \d+ ?[.:)–—-]"
)


def roman(number: int) -> str:
    letters = ""
    for symbol, value in _ROMAN.items():
        count, number = divmod(number, value)
        letters += symbol * count
    return letters


_ROMAN_VALUES = {roman(number): number for number in range(1, 400)}


class Counting:
    """Follows the lists of one document."""

    def __init__(self) -> None:
        self._open = Counter[tuple[str, tuple[int, ...]]]()
        self._prefixes: set[tuple[int, ...]] = {(), (1,)}

    def counts(self, label: str) -> bool:
        """Whether it starts a list, or comes next in one."""
        readings = _readings(label)
        self._prefixes.update(numbers for system, numbers in readings if system == "digits")
        for system, (*outer, last) in readings:
            if self._open[before := (system, (*outer, last - 1))]:
                self._open[before] -= 1
                self._open[system, (*outer, last)] += 1
                return True
        firsts = [own for own in readings if own[1][-1] == 1 and self._may_start(own[1][:-1])]
        self._open.update(firsts or readings)
        return bool(firsts)

    def _may_start(self, outer: tuple[int, ...]) -> bool:
        """A level may be skipped, and a section may have no number of its own."""
        if outer in self._prefixes or (*outer[:-1], outer[-1] - 1, 1) in self._prefixes:
            return True
        return outer[-1] <= 1 and self._may_start(outer[:-1])


def is_first(label: str) -> bool:
    return any(numbers[-1] == 1 for _, numbers in _readings(label))


def is_step(label: str) -> bool:
    """Letters and clause numbers list things in no order."""
    return len(re.findall(r"\d+", label)) == 1


def _readings(label: str) -> list[tuple[str, tuple[int, ...]]]:
    if digits := re.findall(r"\d+", label):
        return [("digits", tuple(map(int, digits)))]
    letters = label.strip("().").lower()
    readings = [("roman", (_ROMAN_VALUES[letters],))] if letters in _ROMAN_VALUES else []
    return [*readings, *([("letters", (ord(letters) - 96,))] if len(letters) == 1 else [])]
