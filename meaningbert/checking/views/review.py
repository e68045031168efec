"""Sets each section of a document opposite its rewrite, with the words marked."""

import difflib
import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ...documents.document import Block
from ...documents.passages import VERBATIM, Passage
from ...documents.tables import cell_text, header_rows
from ..evidence.case import Case
from ..findings import Finding
from .highlights import pieces
from .rows import CheckedRow, unread_line


@dataclass(eq=False)
class Section:
    blocks: tuple[list[Block], list[Block]]
    has_moved: bool = False
    findings: list[tuple[str, Finding]] = field(default_factory=list)


class Piece(NamedTuple):
    """`kind` is that of the finding on it, and `anchors` are the findings that start here."""

    text: str
    kind: str
    is_code: bool
    anchors: list[str]


class Review:
    """One pair of documents. Each finding comes with its anchor on the page."""

    cell_text, header_rows = staticmethod(cell_text), staticmethod(header_rows)

    def __init__(self, row: CheckedRow, number: int) -> None:
        self.row = row
        self.findings = [(f"f{number}-{n}", finding) for n, finding in enumerate(row.findings)]
        self.unread = list(dict.fromkeys(map(unread_line, row.verdict.unread)))
        self.sections = (_sections(row.case) if row.case else []) or [Section(([], []))]
        self._marks = [self._findings_by_character(side) for side in (0, 1)]
        self._anchors: list[dict[int, list[str]]] = [defaultdict(list), defaultdict(list)]
        self._shown: set[str] = set()
        homes = {block: own for own in self.sections for side in own.blocks for block in side}
        for anchor, finding in self.findings:
            side = 1 if finding.words(1) else 0
            start, end = finding.words(side) or (0, 0)
            self._anchors[side][start] += [anchor] * (start < end)
            block = row.case and row.case.documents[side].block_at(start - (0 < start == end))
            (homes[block] if block else self.sections[0]).findings.append((anchor, finding))

    def pieces(self, passage: Passage, side: int) -> Iterator[Piece]:
        starts, ends, flags = passage.places.T
        states = 2 * self._marks[side][starts] * (ends > starts) + (flags & VERBATIM > 0)
        cuts = np.flatnonzero(np.diff(states, prepend=-1, append=-1)).tolist()
        for start, end in itertools.pairwise(cuts):
            number, is_code = divmod(int(states[start]), 2)
            kind = self.row.findings[number - 1].kind if number else ""
            here = self._anchors[side].get(int(starts[start]), []) if number else []
            anchors = [own for own in here if not self.has_shown(own)]
            self._shown.update(anchors)
            yield Piece(passage.text[start:end], kind, bool(is_code), anchors)

    def has_shown(self, anchor: str) -> bool:
        """If not, the link leads to the finding's note."""
        return anchor in self._shown

    def _findings_by_character(self, side: int) -> np.ndarray:
        """Counted from 1."""
        text, numbered = (self.row.source, self.row.rewrite)[side], enumerate(self.row.findings, 1)
        marks = ((span, str(n)) for n, finding in numbered if (span := finding.words(side)))
        found = [*pieces(text, marks, (0, len(text))), (" ", "")]
        return np.repeat([int(n or 0) for _, n in found], [len(piece) for piece, _ in found])


def _sections(case: Case) -> list[Section]:
    """Parts that share the most matched text stand opposite each other, in the source's order."""
    parts = [_parts(document.blocks) for document in case.documents]
    numbers = {block: n for side in parts for n, part in enumerate(side) for block in part}
    shared = Counter[tuple[int, int]]()
    for group in (own for own in case.groups if all(own.sentences)):
        for old, new in itertools.product(*group.sentences):
            shared[numbers[old.block], numbers[new.block]] += min(len(old.text), len(new.text))
    homes: list[dict[int, Section]] = [{}, {}]
    for (old_part, new_part), _ in shared.most_common():
        if old_part not in homes[0] and new_part not in homes[1]:
            homes[0][old_part] = homes[1][new_part] = Section(([], []))
    paired = [[side[number] for number in sorted(side)] for side in homes]
    edits = difflib.SequenceMatcher(None, paired[0], paired[1], autojunk=False).get_opcodes()
    for section in (own for edit, a, b, _, _ in edits if edit != "equal" for own in paired[0][a:b]):
        section.has_moved = True
    # A part with no partner of its own stays with the one before it, unless it has a heading.
    after: dict[Section | None, list[Section]] = defaultdict(list)
    for side in (0, 1):
        last = current = None
        for number, part in enumerate(parts[side]):
            if number in homes[side]:
                last = current = homes[side][number]
            elif not current or part[0].kind == "heading":
                after[last].append(current := Section(([], [])))
            current.blocks[side].extend(part)
    return [*after[None], *(own for section in paired[0] for own in (section, *after[section]))]


def _parts(blocks: list[Block]) -> list[list[Block]]:
    """A heading with what first follows it, a paragraph with its list, or part of a long list."""
    parts: list[list[Block]] = []
    for block in blocks:
        is_new = block.kind in ("heading", "paragraph", "note") or (parts and len(parts[-1]) >= 30)
        if not parts or (is_new and (parts[-1][-1].kind != "heading" or block.kind == "heading")):
            parts.append([])
        parts[-1].append(block)
    return parts
