"""What a PDF says about its pages: words, and where they stand."""

import functools
import re
import unicodedata
from dataclasses import dataclass, field
from typing import NamedTuple

SOFT_HYPHEN = "\xad"
# What may come or go where a line breaks.
BREAKABLE = re.compile(r"([\s\xad\u200b\u2010\u2011-]+)")


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.bottom <= y <= self.top


@dataclass(eq=False, slots=True)
class Word:
    """`y` is the baseline, and grows upwards. `space` is what the file has before the word: a
    space, nothing, or None for a gap that may be either. `shift` is 1 if raised, and -1 if lowered.
    """

    text: str
    left: float
    right: float
    y: float
    size: float
    space: str | None = " "
    is_bold: bool = False
    address: str = ""
    shift: int = 0


@dataclass(eq=False)
class Line:
    """Words on one baseline with no wide gap between them, as the line of a cell is."""

    page: int
    words: list[Word]
    y: float
    size: float
    angle: int = 0
    has_bullet: bool = False

    @property
    def left(self) -> float:
        return self.words[0].left

    @property
    def right(self) -> float:
        return self.words[-1].right

    @functools.cached_property
    def text(self) -> str:
        return "".join(" " * (word.space != "") + word.text for word in self.words).strip()

    @functools.cached_property
    def keys(self) -> list[str]:
        return [key_of(word.text) for word in self.words]

    def overlaps(self, other: "Line") -> bool:
        return self.left < other.right and other.left < self.right


class Part(NamedTuple):
    """Something to set aside, at the height `y`."""

    kind: str
    y: float
    text: str = ""
    digest: str = ""
    is_optional: bool = False


@dataclass(eq=False)
class Page:
    number: int
    height: float
    lines: list[Line] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)


def key_of(text: str) -> str:
    """What stays the same however a text is laid out."""
    return unicodedata.normalize("NFKC", BREAKABLE.sub("", text)).casefold()
