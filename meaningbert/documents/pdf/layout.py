"""Guesses paragraphs, headings, lists, tables and footnotes from where lines stand."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from ..document import Block, Cell, Table
from ..labels import LABEL
from .printed import Line, Page, Word

Paragraph = list[Line]
Row = list[Paragraph]

_ITEM = re.compile(rf"(?:{LABEL.pattern}|[-–☐☑☒]) ")


@dataclass(eq=False)
class Filling:
    """The printed words of one block. `gaps` has what stands before a word, where that is known.

    `marks` are raised words that the block is known not to say.
    """

    lines: list[Line] = field(default_factory=list)
    words: list[Word] = field(default_factory=list)
    gaps: dict[Word, str] = field(default_factory=dict)
    marks: set[Word] = field(default_factory=set)
    label: str = ""
    is_followed: bool = False

    @classmethod
    def of(cls, lines: Paragraph) -> "Filling":
        return cls(lines, [word for line in lines for word in line.words])


Fillings = dict[Block, Filling]


class Guesser:
    def __init__(self, pages: list[Page]) -> None:
        sizes = Counter[int]()
        self._margins: dict[Line, float] = {}
        for page in pages:
            for number, line in enumerate(page.lines):
                sizes[round(line.size)] += len(line.text)
                near = page.lines[max(0, number - 25) : number + 25]
                self._margins[line] = max(o.right for o in near if o is line or o.overlaps(line))
        self._body = sizes.most_common(1)[0][0] if sizes else 0
        self._levels = sorted((size for size in sizes if size > 1.1 * self._body), reverse=True)
        self._indents: list[float] = []

    def rows(self, lines: list[Line]) -> list[Row]:
        """Paragraphs that start side by side are the cells of a row."""
        rows: list[Row] = []
        notes: list[Row] = []
        for line, following in zip(lines, [*lines[1:], None], strict=False):
            last = rows[-1][-1] if rows else []
            is_wrapped = last and line.words[0].shift < 1 and self.wraps(last[-1], line)
            if self.is_note(line) and not is_wrapped:
                notes.append([[line]])
                continue
            note = notes[-1][0] if notes else []
            if note and note[-1].page == line.page and self._wraps(note[-1], line, False):
                note.append(line)
                continue
            opens_row = following and abs(following.y - line.y) < 2 and following.left > line.right
            if last and _is_beside(last, line):
                is_box = last[-1].text in "☐☑☒" and line.left - last[-1].right < 2 * line.size
                rows[-1][-1:] = [[*last, line]] if is_box else [last, [line]]
            elif last and not opens_row and self._wraps(last[-1], line, len(rows[-1]) > 1):
                last.append(line)
            elif rows and (cell := _cell_above(rows[-1], line)):
                cell.append(line)
            else:
                rows.append([[line]])
        order = {line: number for number, line in enumerate(lines)}
        return sorted(rows + notes, key=lambda row: order[row[0][0]])

    def wraps(self, line: Line, following: Line) -> bool:
        return self._wraps(line, following, False)

    def is_note(self, line: Line) -> bool:
        """A footnote starts with its number, which is raised, or else its print is small."""
        first, *rest = line.words
        is_small = line.size < 0.95 * self._body and bool(rest) and rest[0].text[:1].isupper()
        is_number = re.fullmatch(r"\d{1,3}|[*†‡]|[ivx]{1,4}", first.text)
        return bool(rest and is_number) and (first.shift > 0 or (is_small and line.y < 250))

    def blocks(self, rows: Iterable[Row], fillings: Fillings) -> list[Block]:
        blocks: list[Block] = []
        columns: list[tuple[float, float]] = []
        for row in rows:
            if len(row) == 1:
                blocks.append(block := self._block(row[0]))
                fillings[block] = Filling.of(row[0])
                continue
            table = (blocks[-1].table if blocks else None) or Table()
            spans = [(min(o.left for o in cell), max(o.right for o in cell)) for cell in row]
            columns = spans if not table.rows or len(spans) > len(columns) else columns
            block = Block("row", table=table, cells=[Cell() for _ in columns])
            for number, (cell, (left, right)) in enumerate(zip(row, spans, strict=True)):
                # A cell goes under the one that it overlaps most, so an empty one shifts nothing.
                shares = [min(right, b) - max(left, a) for a, b in columns]
                place = number if len(row) == len(columns) else shares.index(max(shares))
                block.cells[place].blocks.append(leaf := Block("paragraph"))
                fillings[leaf] = Filling.of(cell)
            if not _repeats_header(block, table, fillings):
                table.rows.append(block)
                blocks.append(block)
        return blocks

    def _block(self, lines: Paragraph) -> Block:
        first, size = lines[0], round(lines[0].size)
        if self.is_note(first):
            return Block("note")
        if size in self._levels and sum(len(line.text) for line in lines) < 200:
            self._indents = []
            return Block("heading", level=min(6, self._levels.index(size) + 1))
        if not (first.has_bullet or _ITEM.match(first.text)):
            self._indents = []
            return Block("paragraph")
        start = first.left if first.has_bullet else first.words[1].left
        self._indents = [*(left for left in self._indents if left < start - 9), start]
        return Block("item", level=len(self._indents))

    def _wraps(self, line: Line, following: Line, in_cell: bool) -> bool:
        is_alike = abs(line.size - following.size) < 0.6 and line.angle == following.angle
        is_alike &= not in_cell or line.words[-1].is_bold == following.words[0].is_bold
        if not is_alike or following.has_bullet:
            return False
        room = self._margins[line] - line.right
        is_full = room < 0.6 * following.size * (len(following.words[0].text) + 2)
        is_item = _ITEM.match(following.text)
        goes_on = following.text[0].islower() and line.text[-1] not in ".!?" and not is_item
        is_open = goes_on or (is_full and line.text[-1] not in ".!?:;")
        pitch = (line.y - following.y) / line.size
        if following.page > line.page or (pitch < -3 and following.left > line.right):
            return not in_cell and not is_item and (goes_on or (is_open and len(line.text) > 40))
        is_below = line.overlaps(following) or following.right > line.left - 3 * line.size > 0
        is_below &= following.left < line.right
        is_below &= not in_cell or following.left > line.left - 3 * line.size
        if not is_below or (is_item and not (is_full and is_open and len(line.text) > 40)):
            return False
        return 0 < pitch < (2.6 if is_open else 1.45 if is_full or in_cell else 0)


def _is_beside(cell: Paragraph, line: Line) -> bool:
    """A second column of prose is no cell."""
    is_level = cell[-1].y - 2 - line.size * (len(cell) == 1) < line.y < cell[0].y + 3 * line.size
    is_right = line.left > max(own.right for own in cell[-12:])
    return line.page == cell[-1].page and is_right and is_level and len(cell) < 12


def _cell_above(row: Row, line: Line) -> Paragraph | None:
    """Some programs print a row's first lines, and then its second ones."""
    for cell in row if len(row) > 1 and line.text[0].islower() else ():
        pitch = (cell[-1].y - line.y) / line.size
        if cell[-1].page == line.page and cell[-1].overlaps(line) and 0 < pitch < 1.3:
            return cell
    return None


def _repeats_header(row: Block, table: Table, fillings: Fillings) -> bool:
    def lines(block: Block) -> list[Line]:
        return [line for leaf in block.leaves() for line in fillings[leaf].lines]

    if len(table.rows) < 2 or lines(table.rows[-1])[-1].page == lines(row)[0].page:
        return False
    return [line.text for line in lines(row)] == [line.text for line in lines(table.rows[0])]
