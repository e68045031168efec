"""Joins tables on an id."""

import contextlib
import json
import sqlite3
from collections.abc import Callable
from typing import Any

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
        self._columns = [
            names.find_column(t.columns, id_column, (), "id_column", t.name) for t in tables
        ]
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
                if lacking:
                    raise ValueError(
                        f"{tables[-1].where(record[0])}: the id {key!r} is not in "
                        f"{tables[min(lacking)].name}. Check that the files belong together."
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
        count, example = self._store.execute(
            "SELECT COUNT(DISTINCT id), MIN(id) FROM rows "
            "WHERE id NOT IN (SELECT id FROM rows WHERE file = -1)"
        ).fetchone()
        note = (
            f"{self._tables[-1].name} is missing {count} of the references' ids, such as "
            f"{example!r}. Those rows are not scored."
        )
        return count, [note] if count and self._complete else []

    def _find(self, key: str) -> list[tuple[int, str]]:
        query = "SELECT file, texts FROM rows WHERE id = ? AND file >= 0 ORDER BY file"
        return self._store.execute(query, (key,)).fetchall()

    def _insert(self, file: int, record: Record, texts: str) -> str:
        key = self.id_of(file, record)
        try:
            self._store.execute("INSERT INTO rows VALUES (?,?,?,?)", (file, key, record[0], texts))
        except sqlite3.IntegrityError:
            raise ValueError(
                f"{self._tables[file].where(record[0])}: the id {key!r} is repeated. "
                "Give each row its own id."
            ) from None
        return key
