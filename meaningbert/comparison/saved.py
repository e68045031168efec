"""Writes a comparison's row scores, and reads them again so that no model is needed.

Format 1. The table has a row for each system and id. In each system's first row, the column
`FACTS` holds JSON: the format, the rows left out, and each metric's signature and columns.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..files.formats.delimited import unguarded
from ..files.ids import as_id
from ..files.lookalikes import listed_texts
from ..files.pairs import unused_name
from ..files.table import Output, Record, Table, as_text
from ..files.writing import write_table
from .columns import flags_in, numbers_in
from .measure import CUT_SUFFIX, Measure, Texts

FORMAT = 1
FACTS = "meaningbert_comparison"
_NEEDED = ("id", "system", "reference", "prediction")
RESERVED = (*_NEEDED, "group", "gold", FACTS)


def write_saved(
    path: Path,
    texts: Texts,
    measures: Sequence[Measure],
    groups: Sequence[Texts],
    labels: list[str] | None,
    left_out: int,
    carried: Mapping[str, list[Any]],
) -> None:
    """`carried` has the input's other columns, by which the rows may later be grouped."""
    count, rows = len(texts.rows), [row for own in texts.rows.values() for row in own]
    columns: dict[str, list[Any]] = {"id": texts.ids * count}
    columns |= {"group": labels * count} if labels else {}
    columns["system"] = [name for name in texts.rows for _ in texts.ids]
    columns["reference"] = [_one_or_list(row.references) for row in rows]
    columns["prediction"] = [row.prediction for row in rows]
    columns |= {"gold": list(map(_one_or_list, texts.gold)) * count} if texts.gold else {}
    for measure in measures:
        columns |= measure.columns
    for name, values in carried.items():
        is_replaced = name == FACTS or any(name in measure.columns for measure in measures)
        if not is_replaced and [*map(as_text, values)] != [*map(as_text, columns.get(name, ()))]:
            columns[unused_name(name, [*columns, "gold"])] = values
    columns[FACTS] = []
    for system in texts.rows:
        digests = [own.digest(system) for own in (texts, *groups)]
        metrics = [
            vars(own)
            | {"columns": list(own.columns)}
            | {"figures": {key: own.figures[key] for key in digests if key in own.figures}}
            | {"notices": [text for text in own.notices if text.startswith(f"{system}: ")]}
            for own in measures
        ]
        facts = json.dumps({"format": FORMAT, "left_out": left_out, "metrics": metrics})
        columns[FACTS] += [facts, *[None] * (len(texts.ids) - 1)]
    records = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    signatures = "\n".join(measure.signature for measure in measures)
    write_table(path, Output(list(columns), lambda: records, signatures))


def is_saved(table: Table) -> bool:
    return set(_NEEDED) <= set(table.columns)


@dataclass(frozen=True)
class Saved:
    """A saved comparison, as one table for each system."""

    outputs: dict[str, Table]
    ids: list[str]
    facts: dict[str, dict[str, Any]]

    @classmethod
    def read(cls, table: Table) -> "Saved":
        table = table.using(
            reference_column="reference", prediction_column="prediction", id_column="id"
        )
        records: dict[str, list[Record]] = {}
        facts = {}
        for line, values in _as_written(table):
            records.setdefault(system := as_id(values.get("system")), []).append((line, values))
            if values.get(FACTS):
                facts[system] = _facts(values[FACTS], table.where(line))
        if len({str([m["signature"] for m in own["metrics"]]) for own in facts.values()}) > 1:
            raise ValueError(
                f"The systems in {table.name} were scored in different ways. Score them again in "
                f"one run: remove its column {FACTS!r} and the scores."
            )
        ids = [[as_id(values.get("id")) for _, values in own] for own in records.values()]
        shared = set.intersection(*map(set, ids or [[]]))
        outputs = {name: replace(table, records=own.__iter__) for name, own in records.items()}
        if len(outputs) < 2 or any(set(own) != shared for own in ids):
            raise ValueError(f"{table.name} must have the same ids for two or more systems.")
        return cls(outputs, ids[0], facts)

    @property
    def left_out(self) -> int:
        return max((own["left_out"] for own in self.facts.values()), default=0)

    def measures(self) -> dict[str, Measure]:
        present = next(iter(self.outputs.values())).columns
        stated = [own["metrics"] for own in self.facts.values()] or [_unstated(present)]
        measures = {}
        for by_system in zip(*stated, strict=True):
            own = dict(by_system[0])
            own["columns"] = {
                name: self._column(name, own["columns"][0]) for name in own["columns"]
            }
            own["figures"] = {k: v for m in by_system for k, v in m.get("figures", {}).items()}
            own["notices"] = [text for m in by_system for text in m.get("notices", ())]
            measures[own["name"]] = Measure(**own)
        return measures

    def _column(self, name: str, scores: str) -> list[Any]:
        column = []
        for table in self.outputs.values():
            found = table.find(name, (), "metrics")
            cells: dict[Any, Any] = {
                as_id(values.get("id")): values.get(found) for _, values in table.records()
            }
            if name == scores:
                cells = numbers_in(table, found)
            elif name.endswith(CUT_SUFFIX):
                cells = flags_in(table, found)
            column += [cells[key] for key in self.ids]
        return column


def _unstated(columns: list[str]) -> list[dict[str, Any]]:
    """A file that has no facts, as earlier releases wrote it, shows its metrics by its columns."""
    flags = {name: ("nli" if name == "entailment" else name) + CUT_SUFFIX for name in columns}
    return [
        {"name": name, "signature": f"column:{name}", "columns": [name, flag]}
        for name, flag in flags.items()
        if flag in columns
    ]


def _as_written(table: Table) -> Iterator[Record]:
    guarded = table.source.suffix in (".csv", ".tsv")
    for line, values in table.records():
        values = {name: unguarded(cell) if guarded else cell for name, cell in values.items()}
        for name in ("reference", "gold"):
            if isinstance(cell := values.get(name), str):
                values[name] = listed_texts(cell) or cell
        yield line, values


def _facts(cell: str, where: str) -> dict[str, Any]:
    try:
        is_later = (facts := json.loads(cell))["format"] > FORMAT
    except (ValueError, KeyError, TypeError):
        raise ValueError(f"{where}: the cell {FACTS!r} is damaged. Empty it.") from None
    if is_later:
        raise ValueError(f"{where} was written by a later MeaningBERT. Upgrade to read it.")
    return facts


def _one_or_list(texts: tuple[str, ...]) -> str | list[str]:
    return list(texts) if texts[1:] else texts[0]
