"""Finds the header in rows of cells, from a delimited file or a spreadsheet."""

import statistics
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from ..basics.options import option
from ..basics.wording import counted
from .columns import matching
from .table import Source
from .text import BadRowError

# A line number, and the cells that start on that line.
Cells = tuple[int, list[Any]]
SAMPLE_ROWS = 40


def filled(cells: list[Any]) -> list[str]:
    return [str(cell) for cell in cells if str(cell).strip()]


def find_header(sample: list[Cells], source: Source) -> Cells:
    """The header among a file's first non-empty rows, which may open with a title."""
    known, wanted = source.reading.known_columns, source.reading.header_row
    if wanted == 0:
        return _numbered(sample[0])
    if wanted is not None:
        if header := next((row for row in sample if row[0] == wanted), None):
            return header
        raise ValueError(
            f"{source.name} has no text on line {wanted}. Change {option('header_row')}."
        )
    for place, row in enumerate(sample):
        if len(matching(filled(row[1]), known)) >= 2:
            return _header_above(sample[:place], row, source) or row
    width = Counter(len(cells) for _, cells in reversed(sample)).most_common(1)[0][0]
    header = sample[0]
    for row in reversed(sample):
        wide = len(filled(row[1])) >= 2 and len(row[1]) == width
        header = row if wide or matching(filled(row[1]), known) else header
    # A first pair with an empty cell looks like a title, and the next pair like a header.
    if not matching(filled(header[1]), known) and _opens_with_data(sample[sample.index(header) :]):
        return _numbered(header)
    return header


def _numbered(row: Cells) -> Cells:
    return 0, [f"column {number}" for number in range(1, len(row[1]) + 1)]


def _opens_with_data(sample: list[Cells]) -> bool:
    """Half of the first row's texts are sentences, or about as long as the texts under them."""
    prose = []
    for place, cell in enumerate(sample[0][1]):
        if any(map(str.isalpha, text := str(cell).strip())):
            below = [len(str(cells[place]).split()) for _, cells in sample[1:] if cells[place:]]
            words, is_sentence = len(text.split()), text.rstrip("\"'”").endswith((".", "!", "?"))
            is_as_long = words > 3 and 2 * words > statistics.median(below or [0])
            prose.append(is_as_long or (words > 1 and is_sentence))
    return sum(prose) >= min(2, max(1, len(prose) / 2))


def _header_above(above: list[Cells], named: Cells, source: Source) -> Cells | None:
    """A row with the table's shape is no title, so `named` may be data that looks like names."""
    shaped = [
        (line, cells)
        for line, cells in above
        if len(cells) == len(named[1]) and len(filled(cells)) > len(filled(named[1])) / 2
    ]
    if not shaped or (len(shaped) == 1 and shaped[0][0] + 1 < named[0] and shaped[0] == above[-1]):
        return None  # one line that an empty line sets apart is a title, also with a comma in it
    source.advice = f"If the header is on line {named[0]}, use {option('header_row', named[0])}."
    return shaped[0]


def column_names(header: Cells, source: Source) -> list[str]:
    known = source.reading.known_columns
    note = f"{source.name}: the header is on line {header[0]}."
    if is_guess := header[0] == 0 and source.reading.header_row is None:
        source.advice = note = (
            f"{source.name} opens with sentences, so it is read as having no header. If it has "
            f"one, use {option('header_row', 1)}."
        )
    elif source.reading.header_row is None and not matching(filled(header[1]), known):
        note += f" Anything above it is skipped. With no header, use {option('header_row', 0)}."
    if (header[0] > 1 or is_guess) and note not in source.notes:
        source.notes.append(note)
    names = [str(cell).strip() for cell in header[1]]
    names = [name or f"column {number}" for number, name in enumerate(names, 1)]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(
            f"{source.name}, line {header[0]}: the header has {repeated[0][:40]!r} twice. "
            "Give each column its own name."
        )
    return names


def body(
    rows: Iterable[Cells], header: Cells, source: Source
) -> Iterator[tuple[int, dict[str, Any]]]:
    names = column_names(header, source)
    named = max(number for number, cell in enumerate(header[1], 1) if str(cell).strip())
    for line, cells in rows:
        if line <= header[0] or not filled(cells):
            continue
        if len(cells) < named or filled(cells[len(names) :]):
            raise BadRowError(
                f"{source.name}, line {line}: found {counted(len(cells), 'field')} where the "
                f"header has {named}, in {str(cells[0])[:40]!r}. Correct the line, and quote any "
                "text with a delimiter."
            )
        if cells == header[1] and len(names) > 1:
            raise BadRowError(f"{source.name}, line {line} repeats the header. Delete that line.")
        yield line, dict(zip(names, [*cells, *[""] * (len(names) - len(cells))], strict=False))
