"""What every reader gives: the blocks that a reader of the page sees, and what was set aside."""

import bisect
import functools
import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .passages import EMPTY, Passage

HEADER, FOOTER = "page header", "page footer"


@dataclass(eq=False)
class Table:
    """`has_header` is None where the file does not say whether the first row is one."""

    rows: list["Block"] = field(default_factory=list)
    has_header: bool | None = None


@dataclass(eq=False)
class Cell:
    """A cell that `continues` is the lower part of a merged one."""

    blocks: list["Block"] = field(default_factory=list)
    width: int = 1
    continues: bool = False


@dataclass(eq=False)
class Block:
    """`kind` is heading, paragraph, item, row, code or note.

    `level` is a heading's rank or an item's depth, from 1. `marker` is a number such as "2.1" that
    only counts. `heading` and `lead_in` are the blocks that it stands under, and the steps of one
    numbered list have the same `steps`. A note's `marks` are where it is referred to. A block that
    `floats`, such as a text box, has no fixed place in print.
    """

    kind: str
    passage: Passage = EMPTY
    level: int = 0
    marker: Passage = EMPTY
    is_bold: bool = False
    floats: bool = False
    heading: "Block | None" = None
    lead_in: "Block | None" = None
    steps: int | None = None
    marks: list[int] = field(default_factory=list)
    table: Table | None = None
    cells: list[Cell] = field(default_factory=list)
    is_header: bool = False

    @property
    def label(self) -> str:
        return self.marker.text

    def leaves(self) -> Iterator["Block"]:
        """Itself, or what a row's cells hold."""
        if self.kind != "row":
            yield self
        for cell in self.cells:
            for block in cell.blocks:
                yield from block.leaves()


class Aside(NamedTuple):
    """A part that no model reads. It is compared by its `text`, and by the `digest` of the rest.

    It stands at the offset `at`. One that `is_optional`, such as a watermark, may come or go.
    """

    kind: str
    at: int
    text: str = ""
    digest: str = ""
    is_optional: bool = False
    page: int | None = None


class Place(NamedTuple):
    """A text file has lines, and a PDF has pages."""

    file: str = ""
    line: int | None = None
    page: int | None = None
    heading: str | None = None

    def __str__(self) -> str:
        if self.line:
            return f"{self.file}:{self.line}" if self.file else f"line {self.line}"
        parts = (
            f"page {self.page}" * bool(self.page),
            f"under “{self.heading}”" * bool(self.heading),
        )
        return ", ".join(filter(None, parts))


@dataclass(eq=False)
class Document:
    """`format` is string, text, markdown, html, word or pdf.

    Offsets point into `text`, which is the file's own, or for Word and PDF the words as read.
    `pages` has each offset at which the page changes, with the page's number. `notes` are for the
    user, and `original` is what the format's own code may want again.
    """

    name: str
    format: str
    text: str
    blocks: list[Block]
    aside: list[Aside] = field(default_factory=list)
    pages: list[tuple[int, int]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    original: Any = None

    def block_at(self, offset: int) -> Block | None:
        """The last one that starts no later."""
        starts, blocks = self._starts
        number = bisect.bisect(starts, offset)
        return blocks[number - 1] if number else None

    def place(self, offset: int) -> Place:
        block = self.block_at(offset)
        heading = block and (block if block.kind == "heading" else block.heading)
        return Place(
            self.name,
            None if self.format in ("word", "pdf") else bisect.bisect(self._lines, offset),
            self.pages[max(0, bisect.bisect(self.pages, (offset + 1,)) - 1)][1]
            if self.pages
            else None,
            " ".join(heading.passage.text.split())[:80] if heading else None,
        )

    @functools.cached_property
    def _lines(self) -> list[int]:
        return [0, *(end.end() for end in re.finditer("\n(?=.)", self.text, re.DOTALL))]

    @functools.cached_property
    def _starts(self) -> tuple[list[int], list[Block]]:
        starts = {span[0]: block for block in self.blocks if (span := block.passage.span)}
        return sorted(starts), [starts[start] for start in sorted(starts)]


def digest_of(*parts: object) -> str:
    hashed = hashlib.sha256()
    for part in parts:
        hashed.update(part if isinstance(part, bytes) else ascii(part).encode())
    return hashed.hexdigest()[:16]
