"""Finds the pairs to score in one table, or across separate files."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from ..text.inputs import Row
from .ids import IdIndex, aligned_rows, as_id
from .opening import open_table
from .order import check_order, check_sources
from .sides import text_column, text_in, texts_in
from .table import PathLike, Reading, Record, Table


class FileRow(NamedTuple):
    row: Row
    values: dict[str, Any]
    line: int
    id: str | None = None

    def name(self, unit: str) -> str:
        return f"{unit} {self.line}" if self.id is None else f"id {self.id}"


@dataclass
class Pairs:
    """`tables` ends with the one that holds the predictions. `notes` are for the user."""

    tables: list[Table]
    columns: list[str]
    text_columns: list[str]
    notes: list[str]
    read: Callable[[], Iterator[FileRow]]
    missing_ids: int = 0


def open_pairs(file: PathLike, reading: Reading | None = None, name: str | None = None) -> Pairs:
    return pairs_in(open_table(file, reading, name=name))


def pairs_in(table: Table) -> Pairs:
    named = table.source.reading.prediction_column and text_column(table, "prediction")
    reference = text_column(table, "reference", taken=named)
    prediction = named or text_column(table, "prediction", taken=reference)
    if reference == prediction:
        raise ValueError(f"{reference!r} is named for both sides. Name two different columns.")

    def read() -> Iterator[FileRow]:
        for record in table.records():
            row = Row(texts_in(table, record, reference), text_in(table, record, prediction))
            yield FileRow(row, record[1], record[0])

    note = f"{table.name}: references in {reference!r}, predictions in {prediction!r}."
    return Pairs([table], table.columns, [reference, prediction], [*table.source.notes, note], read)


def named_by_id(pairs: Pairs, id_column: str) -> Pairs:
    column = pairs.tables[0].find(id_column, (), "id_column")

    def read() -> Iterator[FileRow]:
        return (item._replace(id=as_id(item.values.get(column)) or None) for item in pairs.read())

    return replace(pairs, read=read)


def join_pairs(references: Sequence[Table], predictions: Table) -> Pairs:
    """Pair tables from `open_side` by position, or by id in the order of the predictions."""
    tables, id_column = [*references, predictions], predictions.source.reading.id_column
    roles = ["reference"] * len(references) + ["prediction"]
    chosen = [text_column(t, role, alone=True) for t, role in zip(tables, roles, strict=True)]
    notes = [note for table in tables for note in table.source.notes] + [
        f"{table.name}: {role}s in {column!r}."
        for table, column, role in zip(tables, chosen, roles, strict=True)
        if not table.plain
    ]
    last, missing, count = tables[-1], 0, None
    own = ["prediction"] if last.plain else last.columns
    added: list[str] = []
    for _ in references:
        added.append(unused_name("reference", [*own, *added]))
    if id_column is None:
        count = aligned_rows(tables)
        for table, column in zip(tables[1:], chosen[1:], strict=True):
            check_order(tables[0], table, column)
    else:
        index = IdIndex(tables, lambda n, record: texts_in(tables[n], record, chosen[n]), id_column)
        missing, note = index.missing()
        notes += note

    def read() -> Iterator[FileRow]:
        sides = [(t, c, iter(t.records())) for t, c in zip(tables[:-1], chosen, strict=False)]
        for record in itertools.islice(last.records(), count):
            key = None if id_column is None else index.id_of(-1, record)
            if key is None:
                texts = [texts_in(table, next(rest), column) for table, column, rest in sides]
            elif len(texts := index.references(key)) < len(references):
                continue  # an extra id, which the user asked to ignore
            text = text_in(last, record, chosen[-1])
            values = {
                n: t[0] if len(t) == 1 else list(t) for n, t in zip(added, texts, strict=True)
            }
            values |= {"prediction": text} if last.plain else record[1]
            yield FileRow(Row(tuple(itertools.chain(*texts)), text), values, record[0], key)

    def with_references() -> Iterator[tuple[Sequence[str], Record]]:
        return ((item.row.references, (item.line, item.values)) for item in read())

    check_sources(tables[0], last, chosen[-1], with_references, chosen[0])
    text_columns = [*added, "prediction" if last.plain else chosen[-1]]
    return Pairs(tables, [*added, *own], text_columns, notes, read, missing)


def open_side(file: PathLike, role: str, reading: Reading, name: str | None = None) -> Table:
    """A file of references alone, or of predictions alone."""
    plain = getattr(reading, f"{role}_column") is None and reading.id_column is None
    return open_table(file, reading, plain=plain, name=name)


def unused_name(name: str, taken: Sequence[str]) -> str:
    candidates = itertools.chain([name], (f"{name}_{n}" for n in itertools.count(2)))
    return next(candidate for candidate in candidates if candidate not in taken)
