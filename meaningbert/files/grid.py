"""Finds the header in rows of cells, from a delimited file or a spreadsheet."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from .columns import matching
from .table import Source
from .text import BadRowError

# A line number, and the cells that start on that line.
Cells = tuple[int, list[Any]]
SAMPLE_ROWS = 40


def filled(cells: list[Any]) -> list[str]:
    return [str(cell) for cell in cells if str(cell).strip()]


def find_header(sample: list[Cells], known: Collection[str]) -> Cells:
    """The header among a file's first non-empty rows, which may open with a title."""
    for row in sample:
        if len(matching(filled(row[1]), known)) >= 2:
            return row
    width = Counter(len(cells) for _, cells in reversed(sample)).most_common(1)[0][0]
    for row in sample:
        wide = len(filled(row[1])) >= 2 and len(row[1]) == width
        if wide or matching(filled(row[1]), known):
            return row
    return sample[0]


def column_names(header: Cells, source: Source) -> list[str]:
    if (
        header[0] > 1
        and (note := f"{source.name}: the header is on line {header[0]}.") not in source.notes
    ):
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
                f"{source.name}, line {line}: found {len(cells)} fields where the header has "
                f"{named}, in {str(cells[0])[:40]!r}. Correct the line, and quote any text with a "
                "delimiter."
            )
        if cells == header[1] and len(names) > 1:
            raise BadRowError(f"{source.name}, line {line} repeats the header. Delete that line.")
        yield line, dict(zip(names, [*cells, *[""] * (len(names) - len(cells))], strict=False))
