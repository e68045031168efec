"""Finds the pairs to score in one table, or across separate files."""

import contextlib
import itertools
import json
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..core.inputs import Row, check_text
from . import columns as names
from .tables import PathLike, Record, Table, open_table
from .text import BadRowError


class FileRow(NamedTuple):
    row: Row
    values: dict[str, Any]
    line: int
    id: str | None = None


@dataclass
class Pairs:
    """`tables` ends with the one that holds the predictions. `notes` are for the user."""

    tables: list[Table]
    columns: list[str]
    text_columns: list[str]
    notes: list[str]
    read: Callable[[], Iterator[FileRow]]
    missing_ids: int = 0


def open_pairs(
    source: PathLike,
    reference_column: str | None = None,
    prediction_column: str | None = None,
    name: str | None = None,
) -> Pairs:
    table = open_table(source, (reference_column, prediction_column), name=name)
    prediction = prediction_column and _text_column(table, prediction_column, "prediction")
    reference = _text_column(table, reference_column, "reference", taken=prediction)
    prediction = prediction or _text_column(table, None, "prediction", taken=reference)

    if reference == prediction:
        raise ValueError(f"{reference!r} is named for both sides. Name two different columns.")

    def read() -> Iterator[FileRow]:
        for record in table.records():
            row = Row(_texts(table, record, reference), _text(table, record, prediction))
            yield FileRow(row, record[1], record[0])

    note = f"{table.name}: references in {reference!r}, predictions in {prediction!r}."
    return Pairs([table], table.columns, [reference, prediction], [*table.notes, note], read)


def join_pairs(
    references: Sequence[PathLike | Table],
    predictions: PathLike | Table,
    reference_column: str | None = None,
    prediction_column: str | None = None,
    id_column: str | None = None,
) -> Pairs:
    """Pair files by position, or by id in the order of the predictions."""
    tables = [open_side(source, reference_column, id_column) for source in references]
    tables.append(open_side(predictions, prediction_column, id_column))
    roles = [(reference_column, "reference")] * len(references) + [
        (prediction_column, "prediction")
    ]
    chosen = [_text_column(t, *role, alone=True) for t, role in zip(tables, roles, strict=True)]
    notes = [note for table in tables for note in table.notes] + [
        f"{table.name}: {role}s in {column!r}."
        for table, column, (_, role) in zip(tables, chosen, roles, strict=True)
        if not table.plain
    ]
    last, missing = tables[-1], 0
    own = ["prediction"] if last.plain else last.columns
    added: list[str] = []
    for _ in references:
        added.append(unused_name("reference", [*own, *added]))
    if id_column is None:
        _check_aligned(tables)
    else:
        index = _IdIndex(tables, chosen, id_column)
        missing, note = index.missing()
        notes += note

    def read() -> Iterator[FileRow]:
        sides = [(t, c, iter(t.records())) for t, c in zip(tables[:-1], chosen, strict=False)]
        for record in last.records():
            key = None if id_column is None else index.id_of(-1, record)
            if key is None:
                texts = [_texts(table, next(rest), column) for table, column, rest in sides]
            else:
                texts = index.references(key)
            text = _text(last, record, chosen[-1])
            values = {
                n: t[0] if len(t) == 1 else list(t) for n, t in zip(added, texts, strict=True)
            }
            values |= {"prediction": text} if last.plain else record[1]
            yield FileRow(Row(tuple(itertools.chain(*texts)), text), values, record[0], key)

    text_columns = [*added, "prediction" if last.plain else chosen[-1]]
    return Pairs(tables, [*added, *own], text_columns, notes, read, missing)


def open_side(
    source: PathLike | Table, column: str | None, id_column: str | None, name: str | None = None
) -> Table:
    if isinstance(source, Table):
        return source
    return open_table(
        source, (column, id_column), plain=column is None and id_column is None, name=name
    )


def unused_name(name: str, taken: Sequence[str]) -> str:
    candidates = itertools.chain([name], (f"{name}_{n}" for n in itertools.count(2)))
    return next(candidate for candidate in candidates if candidate not in taken)


def _text_column(
    table: Table, wanted: str | None, role: str, taken: str | None = None, alone: bool = False
) -> str:
    usual = names.REFERENCE if role == "reference" else names.PREDICTION
    columns = table.columns
    if alone and wanted is None and not names.matching(columns, usual):
        # A file for one side may call its text by the other side's name, or just "text".
        usual = names.REFERENCE | names.PREDICTION | {"text", "sentence"}
    usual = usual - {names.normal(taken or "")}
    return names.find_column(columns, wanted, usual, f"--{role}-column", table.name)


def _texts(table: Table, record: Record, column: str) -> tuple[str, ...]:
    value = record[1].get(column)
    items = value if isinstance(value, list) and value else [value]
    return tuple(_text(table, (record[0], {column: item}), column) for item in items)


def _text(table: Table, record: Record, column: str) -> str:
    value = record[1].get(column)
    if type(value) in (int, float) and table.arrow_schema is None and table.unit == "row":
        value = str(value)  # a spreadsheet stores typed digits as a number
    try:
        return check_text(value, f"{table.where(record[0])}, column {column!r}")
    except (TypeError, ValueError) as error:
        raise BadRowError(str(error)) from None


def _check_aligned(tables: list[Table]) -> None:
    ids = [c for c in tables[-1].columns if names.is_id(c) and all(c in t.columns for t in tables)]
    counts, clash = [0] * len(tables), None
    try:
        for records in itertools.zip_longest(*(table.records() for table in tables)):
            counts = [n + (record is not None) for n, record in zip(counts, records, strict=True)]
            for column in ids if clash is None and all(records) else ():
                if len({_as_id(values.get(column)) for _, values in records}) > 1:
                    clash = column, records[-1]
    except BadRowError:
        counts = [0]  # raised again when reading reaches it, after the rows before it are scored
    if len(set(counts)) > 1:
        sizes = ", ".join(f"{t.name} has {n}" for t, n in zip(tables, counts, strict=True))
        raise ValueError(
            f"The files have different numbers of rows: {sizes}. Line them up, or join tables "
            "with --id COLUMN."
        )
    if clash:
        column, (line, values) = clash
        raise ValueError(
            f"{tables[-1].where(line)} has {column} {values.get(column)!r}, unlike the same row of "
            f"{tables[0].name}. Join the files with --id {column}."
        )


def _as_id(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else str(value).strip()


class _IdIndex:
    """References by id, in a temporary database so that memory does not grow with the files."""

    def __init__(self, tables: list[Table], text_columns: list[str], id_column: str) -> None:
        self._tables = tables
        self._columns = [
            names.find_column(t.columns, id_column, (), "--id", t.name) for t in tables
        ]
        self._store = sqlite3.connect("", check_same_thread=False)
        self._store.execute("CREATE TABLE rows (file, id, line, texts, PRIMARY KEY (id, file))")
        for file, table in enumerate(tables[:-1]):
            for record in table.records():
                self._insert(file, record, json.dumps(_texts(table, record, text_columns[file])))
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
        if key := _as_id(record[1].get(self._columns[file])):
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
