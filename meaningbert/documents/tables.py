"""Reads a table's rows as sentences, with each value after its own column's header."""

import re
from collections.abc import Iterator, Set

from .document import Block, Cell, Table
from .limits import LimitError
from .passages import EMPTY, Passage, spaced

# Headers are said again in every row.
_MOST_CHARACTERS = 5_000_000


def cell_text(cell: Cell) -> Passage:
    parts: list[Passage | str] = []
    for block in cell.blocks:
        if block.table and block is block.table.rows[0]:
            parts += ["\n", spaced((own for _, own in row_sentences(block.table)), "; ")]
        elif not block.table:
            parts += ["\n", block.passage]
    return Passage.joined(parts[1:])


def header_key(table: Table) -> str:
    return " ".join(table.rows[0].passage.text.split())


def header_rows(table: Table, known: Set[str] = frozenset()) -> int:
    """How many rows at the top are headers. `known` has those of the document's partner."""
    marked = next((n for n, row in enumerate(table.rows) if not row.is_header), len(table.rows))
    if marked or len(table.rows) < 2:
        return min(marked, len(table.rows) - 1)
    first, second = table.rows[:2]
    if table.has_header or header_key(table) in known or (first.is_bold and not second.is_bold):
        return 1
    # Two columns are as often names and their values.
    is_wide = len(first.cells) > 2 and not re.search(r"\d", first.passage.text)
    return int(table.has_header is None and is_wide)


def row_sentences(table: Table, known: Set[str] = frozenset()) -> Iterator[tuple[Block, Passage]]:
    """A header that no value stands under comes last, as a row of its own."""
    count, above, size = header_rows(table, known), list[Passage](), 0
    titles: list[list[Passage]] = []
    used: set[Passage] = set()
    for number, row in enumerate(table.rows):
        above = columns = _columns(row, above)
        titles += [[] for _ in columns[len(titles) :]]
        if number < count:
            for own, text in zip(titles, columns, strict=False):
                own += [text] * bool(text and text not in own)
            continue
        parts: list[Passage] = []
        for column, text in enumerate(columns):
            own = titles[column] if len(row.cells) > 1 else []
            if own and text:
                used.update(own)
                parts.append(Passage.joined([spaced(own).borrowed(), ": ", text]))
            elif not own and (not column or text is not columns[column - 1] or not text):
                parts.append(text)
        if (size := size + sum(len(part.text) for part in parts)) > _MOST_CHARACTERS:
            raise LimitError("has a table that is too large with its headers. Split it.")
        is_named = len(parts) == 2 and not count
        yield (
            row,
            _joined(parts, (" " if parts[0].text[-1:] == ":" else ": ") if is_named else ", "),
        )
    unused = dict.fromkeys(text for own in titles for text in own if text not in used)
    if unused:
        yield table.rows[0], spaced(unused, ", ")


def _columns(row: Block, above: list[Passage]) -> list[Passage]:
    """A merged cell stands in each column and row that it covers."""
    columns: list[Passage] = []
    for cell in row.cells:
        text = cell_text(cell) if cell.blocks else EMPTY
        if cell.continues and not text and len(columns) < len(above):
            text = above[len(columns)]
        columns += [text] * cell.width
    return columns


def _joined(parts: list[Passage], separator: str) -> Passage:
    """With no header to say which column a value is in, an empty cell before it shows."""
    while parts and not parts[-1]:
        parts.pop()
    return spaced((part or Passage.joined(["–"]) for part in parts), separator)
