"""Notices, by the sources that a file repeats, that its rows are paired with the wrong ones."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence

from ..basics.options import option
from . import columns as names
from .sides import holding_prose
from .table import Record, Table
from .text import BadRowError

# Each row of a file, with the texts that it is paired with.
Paired = Callable[[], Iterable[tuple[Sequence[str], Record]]]
_MOST_MISFITS = 1000


def check_order(first: Table, table: Table, scored: str) -> None:
    """For two tables that are paired by position. Any text of the first may be repeated."""

    def paired() -> Iterator[tuple[Sequence[str], Record]]:
        for (_, values), record in zip(first.records(), table.records(), strict=False):
            yield [cell for cell in values.values() if isinstance(cell, str)], record

    check_sources(first, table, scored, paired)


def check_sources(
    first: Table, table: Table, scored: str, paired: Paired, sources: str | None = None
) -> None:
    """Refuse a column of `table` that holds the texts of other rows of `first`.

    One that is named as the `sources` column of `first` must also be like it in most rows.
    """
    if first.source.path == table.source.path:
        return
    others = [column for column in table.columns if column != scored]
    named = names.matching(others, names.REFERENCE | {names.normal(sources or scored)})
    for column in dict.fromkeys([*named, *holding_prose(table, others)]):
        rows, misfits = 0, []
        for texts, (line, values) in _readable(paired):
            if isinstance(cell := values.get(column), str) and cell.strip():
                rows += 1
                if cell not in texts and not _is_among(names.normal(cell), texts):
                    misfits.append((line, cell))
                    if len(misfits) == _MOST_MISFITS:
                        break
        if not misfits:
            continue
        unseen = {names.normal(cell) for _, cell in misfits}
        for texts, _ in _readable(paired):
            unseen.difference_update(map(names.normal, texts))
        moved = [misfit for misfit in misfits if names.normal(misfit[1]) not in unseen]
        if 2 * len(moved) > len(misfits):
            (line, cell), problem = moved[0], "belongs to another row of"
        elif column == sources and 2 * len(misfits) > rows:
            (line, cell), problem = misfits[0], "is not that row's in"
        else:
            continue
        join = option("id_column", column if column in first.columns else None)
        raise ValueError(
            f"{table.where(line)}: its {column!r}, {cell[:40]!r}, {problem} {first.name}. Put the "
            f"files in one order, or join them with {join}. If they do match, remove that column."
        )


def _is_among(key: str, texts: Sequence[str]) -> bool:
    """A run may hold its source tokenised, cut short or inside a prompt."""
    keys = map(names.normal, texts)
    return any(key in own or (own in key and 4 * len(own) > len(key)) for own in keys)


def _readable(paired: Paired) -> Iterator[tuple[Sequence[str], Record]]:
    with contextlib.suppress(BadRowError):  # raised again when reading reaches it
        yield from paired()
