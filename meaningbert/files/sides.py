"""Chooses the column that holds one side of the pairs, and reads its cells as texts."""

import contextlib
import itertools
import re

from ..basics.options import option
from ..text.inputs import check_text
from . import columns as names
from .lookalikes import is_data, listed_texts
from .table import Record, Table
from .text import BadRowError


def text_column(table: Table, role: str, taken: str | None = None, alone: bool = False) -> str:
    wanted = getattr(table.source.reading, f"{role}_column")
    if alone and wanted is None and table.header_row == 0 and len(table.columns) == 1:
        return table.columns[0]
    choices = [names.REFERENCE] if role == "reference" else [names.PREDICTION, names.MODEL_OUTPUT]
    if alone:  # a file for one side may call its text by the other side's name, or just "text"
        choices.append(names.REFERENCE | names.PREDICTION | {"text", "sentence"})
    choices = [choice - {names.normal(taken or "")} for choice in choices]
    usual = next((c for c in choices if names.matching(table.columns, c)), choices[0])
    column = table.find(wanted, usual, f"{role}_column")
    if role == "prediction" and wanted is None and names.normal(column) in names.MAYBE_GOLD:
        _check_not_gold(table, column, taken)
    own = names.REFERENCE if role == "reference" else names.PREDICTION | names.MODEL_OUTPUT
    # A run's file often repeats its sources. Scored against themselves, they would all get 100.
    if wanted is None and names.normal(column) not in own and not table.plain:
        others = [c for c in table.columns if c != column and not names.is_id(c)]
        if rivals := holding_prose(table, others):
            raise ValueError(
                f"{table.name} has several columns that may hold the {role}s: "
                f"{' and '.join(map(repr, [*rivals, column]))}. Name one with "
                f"{option(f'{role}_column')}."
            )
    return column


def texts_in(table: Table, record: Record, column: str) -> tuple[str, ...]:
    value = record[1].get(column)
    if isinstance(value, str) and not table.plain and (listed := listed_texts(value)):
        where = f"{table.where(record[0])}, column {column!r}"
        table.source.doubt(
            "list", f"{where} holds a list. Such cells are read as several references."
        )
        value = listed
    items = value if isinstance(value, list) and value else [value]
    return tuple(text_in(table, (record[0], {column: item}), column) for item in items)


def text_in(table: Table, record: Record, column: str) -> str:
    value, where = record[1].get(column), f"{table.where(record[0])}, column {column!r}"
    if type(value) in (int, float) and table.arrow_schema is None and table.unit == "row":
        value = str(value)  # a spreadsheet stores typed digits as a number
    try:
        text = check_text(value, where)
    except (TypeError, ValueError) as error:
        raise BadRowError(str(error)) from None
    if is_data(text):
        table.source.doubt(
            "data",
            f"{where} looks like a list or an object, and is scored with its brackets: "
            f"{text[:40]}. Put the text alone in the cell.",
        )
    return text


def holding_prose(table: Table, columns: list[str]) -> list[str]:
    sample = []
    with contextlib.suppress(BadRowError):  # raised again when reading reaches it
        for _, values in itertools.islice(table.records(), 20):
            sample.append(values)

    def holds_prose(column: str) -> bool:
        cells = [values.get(column) for values in sample]
        return 2 * sum(isinstance(c, str) and c.strip().count(" ") > 1 for c in cells) > len(cells)

    return list(filter(holds_prose, columns))


def _check_not_gold(table: Table, column: str, taken: str | None) -> None:
    """Data sets give such a name to people's rewrites, and a model's output is added beside it."""
    others = [c for c in table.columns if c not in (column, taken)]
    prose = holding_prose(table, [c for c in others if names.normal(c) not in names.REFERENCE])
    rivals = names.matching(others, names.MODEL_OUTPUT)
    rivals += [c for c in prose if c not in rivals and re.search(names.MODEL_WORDS, c.casefold())]
    fix = f"Name the one to score with {option('prediction_column')}."
    if rivals:
        listed = " and ".join(map(repr, [column, *rivals]))
        raise ValueError(f"{table.name} has several columns that fit: {listed}. {fix}")
    if prose:
        table.source.doubt(
            "gold", f"{table.name}: {column!r} is scored, but {prose[0]!r} also holds text. {fix}"
        )
