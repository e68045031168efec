"""Reads what a comparison's files hold besides their pairs: scores, people's rewrites, labels."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..basics.options import option
from ..files import columns as names
from ..files.ids import aligned_rows, as_id
from ..files.labelled import read_number
from ..files.order import check_order
from ..files.sides import text_column, texts_in
from ..files.table import Record, Table, as_text
from .measure import CUT_SUFFIX
from .specs import Spec

_GOLD = names.PREDICTION | {"gold", "reference", "references", "ref", "refs", "text"}


def given_scores(spec: Spec, outputs: Mapping[str, Table]) -> Spec:
    """With each system's scores, from its own table. The column's name may hold {system}."""
    scores, cut, places = {}, {}, set()
    for name, table in outputs.items():
        column = table.find(spec.target.replace("{system}", name), (), "metrics")
        places.add((table.records, column))
        scores[name] = numbers_in(table, column)
        cut[name] = flags_in(table, column + CUT_SUFFIX)
    if len(places) < len(outputs):
        raise ValueError(
            f"Several systems would get the scores in {spec.target!r}. Give each its own column, "
            f"and name them as in {option('metrics', 'column:{system}_score')}."
        )
    return replace(spec, target=scores, options=spec.options | {"truncated": cut})


def flags_in(table: Table, column: str) -> dict[Any, bool]:
    records = _by_key(table).items()
    return {key: str(values.get(column)).lower() in ("true", "1") for key, (_, values) in records}


def numbers_in(table: Table, column: str) -> dict[Any, float]:
    return {
        key: read_number(as_text(values.get(column)), f"{table.where(line)}, column {column!r}")
        for key, (line, values) in _by_key(table).items()
    }


def read_gold(sources: Table, tables: Sequence[Table]) -> dict[Any, list[str]]:
    """People's rewrites by id or row number. Each table's reference column holds some."""
    if not sources.source.reading.id_column:
        aligned_rows([sources, *tables])
    gold: dict[Any, list[str]] = {}
    for table in tables:
        wanted = table.source.reading.reference_column
        only = table.columns[0] if len(table.columns) == 1 else None
        column = table.find(wanted or only, _GOLD, "gold_column")
        if not sources.source.reading.id_column:
            check_order(sources, table, column)
        for key, record in _by_key(table).items():
            gold.setdefault(key, []).extend(t for t in texts_in(table, record, column) if t.strip())
    return {key: texts for key, texts in gold.items() if texts}


def other_columns(
    references: Sequence[Table], outputs: Sequence[Table], ids: Sequence[Any]
) -> dict[str, list[Any]]:
    """What is not compared, system after system. The references' value goes before a run's."""
    sides = [(t, "reference") for t in references] + [(t, "prediction") for t in outputs]
    used = {(table.source.path, text_column(table, role, alone=True)) for table, role in sides}

    def rest(table: Table) -> list[dict[str, Any]]:
        records = _by_key(table)
        kept = [name for name in table.columns if (table.source.path, name) not in used]
        return [{name: records[key][1].get(name) for name in kept} for key in ids]

    shared, rows = rest(references[0]), []
    for table in outputs:
        is_own = table.source.path == references[0].source.path
        rows += [
            own if is_own else own | first for own, first in zip(rest(table), shared, strict=True)
        ]
    found = dict.fromkeys(name for row in rows for name in row)
    return {name: [row.get(name) for row in rows] for name in found}


def _by_key(table: Table) -> dict[Any, Record]:
    """By id where that joins the files, or else by position."""
    if not (wanted := table.source.reading.id_column):
        return dict(enumerate(table.records(), 1))
    column, records = table.find(wanted, (), "id_column"), {}
    for record in table.records():
        if (key := as_id(record[1].get(column))) in records:
            raise ValueError(f"{table.where(record[0])}: the id {key!r} is repeated. Remove one.")
        records[key] = record
    return records
