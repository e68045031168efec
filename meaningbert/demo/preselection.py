"""Which columns the pickers start on. Where two could be meant, that is none."""

import re
from collections.abc import Callable, Sequence
from typing import TypeVar

from ..files import columns as names
from ..files.ids import as_id
from ..files.table import Table, as_text

Item = TypeVar("Item")
# A file and one of its columns.
Place = tuple[Table, str]


def text_columns(table: Table) -> list[str]:
    """Those that hold words, and not numbers, dates or codes."""
    if table.plain:
        return table.columns
    return _mostly(table, [c for c in table.columns if not names.is_id(c)], _is_words)


def likely_pair(table: Table) -> tuple[str | None, str | None]:
    """The source column and the rewrite column."""
    texts = _candidates(table, needed=2)
    if table.header_row == 0 and len(texts) == 2:
        return texts[0], texts[1]  # the order that the page asks for
    sources = names.matching(texts, names.REFERENCE)
    others = [column for column in texts if column not in sources]
    rewrites = names.matching(others, names.PREDICTION | names.MODEL_OUTPUT)
    if not sources and len(texts) == 2 and len(rewrites) == 1:
        return _only([column for column in texts if column not in rewrites]), rewrites[0]
    return _only(sources), _only(others if sources else rewrites * (len(texts) == 1))


def likely_comparison(tables: Sequence[Table]) -> tuple[Place | None, list[Place]]:
    """The sources, and the systems in the order of the files."""
    if len(tables) == 1:
        table, (source, _) = tables[0], likely_pair(tables[0])
        if not source:
            return None, []
        return (table, source), [(table, c) for c in _candidates(table, 2) if c != source]
    holders = [table for table in tables if _source_columns(table)]
    bare = [table for table in holders if not _rewrite_columns(table)]
    # A data set has people's rewrites beside its sources, and those are no system.
    apart = bare or [table for table in holders if _is_data_set(table, tables)]
    # A run's file often repeats the sources, and serves for them if no other file does.
    home = _only(apart) if apart else next(iter(holders), None)
    if home is None:
        return None, []
    source = _only(_source_columns(home))
    runs = [table for table in tables if table is not home or home not in apart]
    systems = [(table, column) for table in runs if (column := _only(_rewrite_columns(table)))]
    return (home, source) if source else None, systems * (len(systems) == len(runs))


def likely_id(tables: Sequence[Table]) -> str | None:
    """It has an id's name, and a value of its own on every row of every table."""

    def is_unique(table: Table, column: str) -> bool:
        keys = [as_id(values.get(column)) for _, values in table.records()]
        return all(keys) and len(set(keys)) == len(keys)

    ids = filter(names.is_id, shared_columns(tables))
    return _only([column for column in ids if all(is_unique(t, column) for t in tables)])


def shared_columns(tables: Sequence[Table]) -> list[str]:
    return [c for c in tables[0].columns if all(c in t.columns and not t.plain for t in tables)]


def _is_data_set(table: Table, tables: Sequence[Table]) -> bool:
    is_unlike = all(other is table or other.columns != table.columns for other in tables)
    rewrites = _rewrite_columns(table)
    is_run = len(rewrites) == 1 and not names.matching(rewrites, names.MAYBE_GOLD)
    return is_unlike and not is_run


def _source_columns(table: Table) -> list[str]:
    """A file with one text a row may say it in its name, as sources.txt and test.src do."""
    texts = _candidates(table, needed=1)
    words = re.findall("[a-z]+", table.name.casefold())
    is_named = len(texts) == 1 and names.matching(words, names.REFERENCE)
    return texts if is_named else names.matching(texts, names.REFERENCE)


def _rewrite_columns(table: Table) -> list[str]:
    sources = _source_columns(table)
    return [column for column in _candidates(table, len(sources) + 1) if column not in sources]


def _candidates(table: Table, needed: int) -> list[str]:
    """Beside enough columns of phrases, a column of single words is a label."""
    texts = text_columns(table)
    phrases = _mostly(table, texts, lambda cell: len(cell.split()) > 1)
    if len(phrases) < needed:
        return texts
    # A system may answer in one word.
    outputs = names.matching(texts, names.PREDICTION | names.MODEL_OUTPUT)
    return [column for column in texts if column in phrases or column in outputs]


def _is_words(cell: str) -> bool:
    letters, digits = (sum(map(test, cell)) for test in (str.isalpha, str.isdigit))
    return letters > digits and (not digits or len(cell.split()) > 1)


def _mostly(table: Table, columns: list[str], test: Callable[[str], bool]) -> list[str]:
    rows = [values for _, values in table.records()]

    def holds(column: str) -> bool:
        cells = [cell[:200] for row in rows if (cell := as_text(row.get(column)).strip())]
        return bool(cells) and 2 * sum(map(test, cells)) >= len(cells)

    return list(filter(holds, columns))


def _only(items: Sequence[Item]) -> Item | None:
    return items[0] if len(items) == 1 else None
