"""Lines up the rows of several tables, by position or by id."""

import contextlib
import itertools
import json
import sqlite3
from collections.abc import Callable, Sequence
from typing import Any

from ..basics.options import option
from ..basics.wording import counted
from . import columns as names
from .table import Record, Table
from .text import BadRowError


def as_id(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else str(value).strip()


class IdIndex:
    """References by id, in a temporary database so that memory does not grow with the files."""

    def __init__(
        self, tables: list[Table], texts: Callable[[int, Record], object], id_column: str
    ) -> None:
        self._tables = tables
        self._columns = [table.find(id_column, (), "id_column") for table in tables]
        self._extra = 0
        self._store = sqlite3.connect("", check_same_thread=False)
        self._store.execute("CREATE TABLE rows (file, id, line, texts, PRIMARY KEY (id, file))")
        for file, table in enumerate(tables[:-1]):
            for record in table.records():
                self._insert(file, record, json.dumps(texts(file, record)))
        self._complete = False
        # A broken line is raised again when reading reaches it.
        with contextlib.suppress(BadRowError):
            for record in tables[-1].records():
                key = self._insert(-1, record, "")
                lacking = set(range(len(tables) - 1)) - {file for file, _ in self._find(key)}
                self._extra += bool(lacking)
                if lacking and not tables[-1].source.reading.ignore_extra_ids:
                    raise ValueError(
                        f"{tables[-1].where(record[0])}: the id {key!r} is not in "
                        f"{tables[min(lacking)].name}. Check that the files belong together. If "
                        f"the references are a sample, use {option('ignore_extra_ids', True)}."
                    )
            self._complete = True

    def id_of(self, file: int, record: Record) -> str:
        if key := as_id(record[1].get(self._columns[file])):
            return key
        where = self._tables[file].where(record[0])
        raise BadRowError(f"{where} has no {self._columns[file]!r}. Give every row an id.")

    def references(self, key: str) -> list[tuple[str, ...]]:
        return [tuple(json.loads(texts)) for _, texts in self._find(key)]

    def missing(self) -> tuple[int, list[str]]:
        ((count, example),) = self._query(
            "SELECT COUNT(DISTINCT id), MIN(id) FROM rows "
            "WHERE id NOT IN (SELECT id FROM rows WHERE file = -1)"
        )
        note = (
            f"{self._tables[-1].name} is missing {count} of the references' ids, such as "
            f"{example!r}. Those rows are not scored."
        )
        extra = (
            f"{self._tables[-1].name}: left out {counted(self._extra, 'id')} that the references "
            "lack."
        )
        return count, [note] * bool(count and self._complete) + [extra] * bool(self._extra)

    def _query(self, query: str, *values: Any) -> list[Any]:
        try:
            return self._store.execute(query, values).fetchall()
        except sqlite3.OperationalError as error:
            raise OSError(f"Could not index the ids ({error}). Free some temporary space") from None

    def _find(self, key: str) -> list[tuple[int, str]]:
        query = "SELECT file, texts FROM rows WHERE id = ? AND file >= 0 ORDER BY file"
        return self._query(query, key)

    def _insert(self, file: int, record: Record, texts: str) -> str:
        key = self.id_of(file, record)
        try:
            self._query("INSERT INTO rows VALUES (?,?,?,?)", file, key, record[0], texts)
        except sqlite3.IntegrityError:
            raise ValueError(
                f"{self._tables[file].where(record[0])}: the id {key!r} is repeated. "
                "Give each row its own id."
            ) from None
        return key


def aligned_rows(tables: Sequence[Table]) -> int | None:
    """How many rows pair up by position, or None if a broken one hides the end."""
    ids = [c for c in tables[-1].columns if names.is_id(c) and all(c in t.columns for t in tables)]
    counts, with_text, clash = [0] * len(tables), 0, None
    try:
        for number, records in enumerate(itertools.zip_longest(*(t.records() for t in tables)), 1):
            for place, (table, record) in enumerate(zip(tables, records, strict=True)):
                counts[place] += record is not None
                if record and (not table.plain or record[1]["text"].strip()):
                    with_text = number
            for column in ids if clash is None and all(records) else ():
                keys = [as_id(values.get(column)) for _, values in records]
                if others := [place for place, key in enumerate(keys) if key != keys[0]]:
                    where = tables[others[0]].where(records[others[0]][0])
                    clash = f"{where} has {column} {keys[others[0]]!r}"
    except BadRowError:
        counts = []  # raised again when reading reaches it, after the rows before it are scored
    if not clash and (not counts or with_text <= min(counts)):  # blank last lines may differ
        return min(counts, default=None)
    unique = next((c for c in ids if all(_is_unique(table, c) for table in tables)), None)
    fix = f"Join the files with {option('id_column', unique)}."
    if not unique:
        fix = (
            f"Line them up, or give every table a unique id and name it with {option('id_column')}."
        )
    if len(set(counts)) > 1:
        sizes = ", ".join(f"{t.name} has {n}" for t, n in zip(tables, counts, strict=True))
        raise ValueError(f"The files have different numbers of rows: {sizes}. {fix}")
    raise ValueError(f"{clash}, unlike the same row of {tables[0].name}. {fix}")


def labels_by_row(tables: Sequence[Table], column: str, setting: str) -> dict[str | int, str]:
    """A column of the first table that has it, by id where that joins them, or else by position."""
    having = (t for t in tables if names.matching(t.columns, {names.normal(column)}))
    table = next(having, tables[0])
    column, wanted = table.find(column, (), setting), table.source.reading.id_column
    key = len(tables) > 1 and wanted and table.find(wanted, (), "id_column")
    labels: dict[str | int, str] = {}
    with contextlib.suppress(BadRowError):  # raised again when scoring reaches it
        for number, (_, values) in enumerate(table.records(), 1):
            labels[as_id(values.get(key)) if key else number] = as_id(values.get(column))
    return labels


def _is_unique(table: Table, column: str) -> bool:
    keys = [as_id(values.get(column)) for _, values in table.records()]
    return all(keys) and len(set(keys)) == len(keys)
