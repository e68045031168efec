"""The page on which an editor reviews documents: section beside section, with the words marked."""

import bisect
import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..reports.html import render
from ..text.blocks import Block, read_blocks
from ..text.passages import VERBATIM, Passage
from .findings import Finding
from .highlights import pieces
from .reports import CheckedRow, summary


class Section(NamedTuple):
    blocks: tuple[list[Block], list[Block]]
    findings: list[tuple[str, Finding]]


class Review:
    """One pair of documents. Each finding comes with its anchor on the page."""

    def __init__(self, row: CheckedRow, number: int) -> None:
        self.row = row
        self.findings = [(f"f{number}-{n}", finding) for n, finding in enumerate(row.findings)]
        self._blocks = read_blocks(row.source), read_blocks(row.rewrite)
        self._starts = [[(b.passage.span or (0, 0))[0] for b in own] for own in self._blocks]
        self._marks = [self._findings_by_character(side) for side in (0, 1)]
        self.sections = self._sections()
        homes = {block: own for own in self.sections for side in own.blocks for block in side}
        for anchor, finding in self.findings:
            side = 1 if finding.words(1) else 0
            place = self._block_at(side, (finding.words(side) or (0, 0))[0])
            home = homes[self._blocks[side][place]] if self._blocks[side] else self.sections[0]
            home.findings.append((anchor, finding))
        self.step_numbers: dict[Block, int] = {}
        for blocks in self._blocks:
            counts = Counter[int]()
            for block in blocks:
                if block.steps is not None:
                    counts[block.steps] += 1
                    self.step_numbers[block] = counts[block.steps]

    def pieces(self, passage: Passage, side: int) -> Iterator[tuple[str, str, bool]]:
        """Text, the kind of finding on it, and whether it is code."""
        starts, ends, flags = passage.places.T
        states = 2 * self._marks[side][starts] * (ends > starts) + (flags & VERBATIM > 0)
        cuts = np.flatnonzero(np.diff(states, prepend=-1, append=-1)).tolist()
        for start, end in itertools.pairwise(cuts):
            number, is_code = divmod(int(states[start]), 2)
            kind = self.row.findings[number - 1].kind if number else ""
            yield passage.text[start:end], kind, bool(is_code)

    def _findings_by_character(self, side: int) -> np.ndarray:
        """Counted from 1."""
        text, numbered = (self.row.source, self.row.rewrite)[side], enumerate(self.row.findings, 1)
        marks = ((span, str(n)) for n, finding in numbered if (span := finding.words(side)))
        found = [*pieces(text, marks, (0, len(text))), (" ", "")]
        return np.repeat([int(n or 0) for _, n in found], [len(piece) for piece, _ in found])

    def _block_at(self, side: int, place: int) -> int:
        return max(0, bisect.bisect(self._starts[side], place) - 1)

    def _sections(self) -> list[Section]:
        """Matched headings start one wherever they moved to, and so do paragraphs that stay."""
        starts, taken = {0: 0}, {0}
        last, homes = (0, 0), (None, None)
        for match in self.row.matches:
            one, other = (self._block_at(side, match[side]) for side in (0, 1))
            old, new = self._blocks[0][one], self._blocks[1][other]
            are_headings = old.kind == new.kind == "heading"
            stays = one > last[0] and other > last[1] and (old.heading, new.heading) == homes
            is_break = are_headings or (
                stays and old.kind == new.kind == "paragraph" and one > last[0] + 1
            )
            homes = (old, new) if are_headings else homes  # type: ignore[assignment]
            if is_break and one not in starts and other not in taken:
                starts[one], last = other, (one, other)
                taken.add(other)
        ends = [dict(itertools.pairwise([*sorted(own), None])) for own in (starts, taken)]
        return [
            Section((self._blocks[0][a : ends[0][a]], self._blocks[1][b : ends[1][b]]), [])
            for a, b in sorted(starts.items())
        ]


def review_page(rows: Sequence[CheckedRow], signature: str) -> bytes:
    reviews = [Review(row, number) for number, row in enumerate(rows)]
    reviews.sort(key=lambda own: (own.row.passed, -own.row.risk))
    ranked = [(review, *item) for review in reviews for item in review.findings]
    ranked.sort(key=lambda item: (item[2].allowed, -item[2].risk))
    legend = {kind: meaning for row in rows for kind, meaning in row.legend.items()}
    verdict = summary(rows, "document")
    return render("review.page", reviews, ranked, verdict, legend, signature).encode()
