"""Lays out a PDF's lines as blocks: as its partner does where it can, and else by guess."""

import bisect
import itertools
from collections import defaultdict
from dataclasses import replace

from ..document import Block, Cell, Document, Table
from .edited import in_place_of
from .following import Follower, Found
from .furniture import without_furniture
from .layout import Fillings, Guesser
from .printed import Page
from .writing import Writer


def laid_out(printed: list[Page], name: str, partner: Document | None) -> Document:
    pages = without_furniture(printed, partner)
    lines, guesser = [line for page in pages for line in page.lines], Guesser(pages)
    theirs = partner.blocks if partner else []
    follower = Follower(lines, theirs, guesser)
    fillings, found = follower.fillings, follower.found
    fixed = [
        own for own in found if theirs[own.number].kind != "note" and not theirs[own.number].floats
    ]
    placed = {own.start: [theirs[own.number]] for own in found}
    missing = sorted({*range(len(theirs))} - {own.number for own in found})
    gaps: dict[int, list[int]] = defaultdict(list)
    for number in filter(follower.is_left, range(len(lines))):
        gaps[bisect.bisect(fixed, Found(number, 0))].append(number)
    for place, numbers in gaps.items():
        after = fixed[place - 1].number if place else -1
        before = fixed[place].number if place < len(fixed) else len(theirs)
        own = missing[bisect.bisect(missing, after) : bisect.bisect(missing, before)]
        replaced = [theirs[n] for n in own if not any(map(fillings.get, theirs[n].leaves()))]
        rows = guesser.rows([lines[number] for number in numbers])
        placed[numbers[0]] = in_place_of(rows, replaced, guesser, fillings)
    blocks = [block for start in sorted(placed) for block in placed[start]]
    blocks = _in_their_columns(_with_floats_at_home(blocks, theirs), fillings)
    document = Writer(pages, fillings).document(_with_tables_whole(blocks), name)
    document.original = printed
    return document


def _with_floats_at_home(blocks: list[Block], theirs: list[Block]) -> list[Block]:
    """A text box is printed before or after its page, wherever it stands."""
    present, home = set(blocks), None
    boxes: dict[Block | None, list[Block]] = defaultdict(list)
    for block in (own for own in theirs if own in present):
        if block.floats:
            boxes[home].append(block)
        else:
            home = block
    fixed = (block for block in blocks if not block.floats)
    return [*boxes[None], *(own for block in fixed for own in (block, *boxes[block]))]


def _with_tables_whole(blocks: list[Block]) -> list[Block]:
    """A line that nothing explains does not part the rows of a table."""
    whole: list[Block] = []
    strays: list[Block] = []
    for block in blocks:
        goes_on = block.table and block.passage and block is not block.table.rows[0]
        if not block.passage and not block.table and whole and whole[-1].table:
            strays.append(block)
        elif goes_on:
            whole.append(block)
        else:
            whole, strays = [*whole, *strays] if strays else whole, []
            whole.append(block)
    return whole + strays


def _in_their_columns(blocks: list[Block], fillings: Fillings) -> list[Block]:
    """Beside an empty cell, equal words may still stand in another column."""

    def extents(row: Block) -> dict[int, tuple[float, float]]:
        starts = itertools.accumulate((cell.width for cell in row.cells), initial=0)
        found = {}
        for start, cell in zip(starts, row.cells, strict=False):
            leaves = (leaf for block in cell.blocks for leaf in block.leaves() if leaf in fillings)
            words = [word for leaf in leaves for word in fillings[leaf].words]
            if words and cell.width == 1:
                found[start] = min(w.left for w in words), max(w.right for w in words)
        return found

    columns: dict[Table | None, dict[int, tuple[float, float]]] = defaultdict(dict)
    rows = [block for block in blocks if block.table and block.passage]
    for row in rows:
        if row.table and (row is row.table.rows[0] or all(cell.blocks for cell in row.cells)):
            for column, (left, right) in extents(row).items():
                old = columns[row.table].get(column, (left, right))
                columns[row.table][column] = min(left, old[0]), max(right, old[1])
    moved = {}
    for row in (own for own in rows if all(cell.width == 1 for cell in own.cells)):
        cells = list(row.cells)
        for column, (left, right) in extents(row).items():
            under = [n for n, (a, b) in columns[row.table].items() if left < b and a < right]
            if len(under) == 1 and under[0] != column and under[0] < len(cells):
                cells[under[0]], cells[column] = (
                    Cell(cells[under[0]].blocks + cells[column].blocks),
                    Cell(),
                )
                moved[row] = replace(row, cells=cells)
    return [moved.get(block, block) for block in blocks]
