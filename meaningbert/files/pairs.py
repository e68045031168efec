"""Finds the pairs to score in one table, or across separate files."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..basics.options import option
from ..text.inputs import Row, check_text
from . import columns as names
from .ids import IdIndex, as_id
from .opening import open_table
from .table import PathLike, Reading, Record, Table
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


def open_pairs(file: PathLike, reading: Reading | None = None, name: str | None = None) -> Pairs:
    table = open_table(file, reading := reading or Reading(), name=name)
    named = reading.prediction_column and _text_column(table, "prediction")
    reference = _text_column(table, "reference", taken=named)
    prediction = named or _text_column(table, "prediction", taken=reference)
    if reference == prediction:
        raise ValueError(f"{reference!r} is named for both sides. Name two different columns.")

    def read() -> Iterator[FileRow]:
        for record in table.records():
            row = Row(_texts(table, record, reference), _text(table, record, prediction))
            yield FileRow(row, record[1], record[0])

    note = f"{table.name}: references in {reference!r}, predictions in {prediction!r}."
    return Pairs([table], table.columns, [reference, prediction], [*table.source.notes, note], read)


def join_pairs(references: Sequence[Table], predictions: Table) -> Pairs:
    """Pair tables from `open_side` by position, or by id in the order of the predictions."""
    tables, id_column = [*references, predictions], predictions.source.reading.id_column
    roles = ["reference"] * len(references) + ["prediction"]
    chosen = [_text_column(t, role, alone=True) for t, role in zip(tables, roles, strict=True)]
    notes = [note for table in tables for note in table.source.notes] + [
        f"{table.name}: {role}s in {column!r}."
        for table, column, role in zip(tables, chosen, roles, strict=True)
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
        index = IdIndex(tables, lambda n, record: _texts(tables[n], record, chosen[n]), id_column)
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


def open_side(file: PathLike, role: str, reading: Reading, name: str | None = None) -> Table:
    """A file of references alone, or of predictions alone."""
    plain = getattr(reading, f"{role}_column") is None and reading.id_column is None
    return open_table(file, reading, plain=plain, name=name)


def unused_name(name: str, taken: Sequence[str]) -> str:
    candidates = itertools.chain([name], (f"{name}_{n}" for n in itertools.count(2)))
    return next(candidate for candidate in candidates if candidate not in taken)


def _text_column(table: Table, role: str, taken: str | None = None, alone: bool = False) -> str:
    wanted = getattr(table.source.reading, f"{role}_column")
    usual = names.REFERENCE if role == "reference" else names.PREDICTION
    columns = table.columns
    if alone and wanted is None and not names.matching(columns, usual):
        # A file for one side may call its text by the other side's name, or just "text".
        usual = names.REFERENCE | names.PREDICTION | {"text", "sentence"}
    usual = usual - {names.normal(taken or "")}
    return names.find_column(columns, wanted, usual, f"{role}_column", table.name)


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
                if len({as_id(values.get(column)) for _, values in records}) > 1:
                    clash = column, records[-1]
    except BadRowError:
        counts = [0]  # raised again when reading reaches it, after the rows before it are scored
    if len(set(counts)) > 1:
        sizes = ", ".join(f"{t.name} has {n}" for t, n in zip(tables, counts, strict=True))
        raise ValueError(
            f"The files have different numbers of rows: {sizes}. Line them up, or join tables "
            f"with {option('id_column')}."
        )
    if clash:
        column, (line, values) = clash
        raise ValueError(
            f"{tables[-1].where(line)} has {column} {values.get(column)!r}, unlike the same row of "
            f"{tables[0].name}. Join the files with {option('id_column', column)}."
        )
