"""Reads the references and systems of a comparison from files."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from ..basics.options import option
from ..files.compression import inner_name
from ..files.ids import aligned_rows
from ..files.order import check_order
from ..files.pairs import join_pairs, unused_name
from ..files.sides import text_column
from ..files.table import Table
from .result import Comparison


def read_systems(
    references: Sequence[Table], outputs: Sequence[Table], names: Sequence[str] | None = None
) -> tuple[dict[Any, Any], dict[str, dict[Any, str]], list[str]]:
    """The references by id or row number, each system's texts likewise, and notes."""
    if names and not len(outputs) == len(names) == len(set(names)):
        raise ValueError(
            f"Give {option('names')} {len(outputs)} different names, one for each system."
        )
    if not outputs[0].source.reading.id_column:
        aligned_rows([*references, *outputs])  # all at once, so that its advice fits them all
    sources: dict[Any, Any] = {}
    systems: dict[str, dict[Any, str]] = {}
    notes: list[str] = []
    for name, table in zip(names or system_names(outputs), outputs, strict=True):
        pairs = join_pairs(references, table)
        rows = {item.id or number: item.row for number, item in enumerate(pairs.read(), 1)}
        sources |= {key: row.references for key, row in rows.items()}
        systems[unused_name(name, list(systems))] = {k: row.prediction for k, row in rows.items()}
        notes += pairs.notes
    for table in () if outputs[0].source.reading.id_column else outputs[1:]:
        check_order(outputs[0], table, text_column(table, "prediction", alone=True))
    # Sorted, so that the order of rows in a file cannot change a resampled figure.
    return dict(sorted(sources.items())), systems, list(dict.fromkeys(notes))


def with_doubts(compared: Comparison, tables: Sequence[Table]) -> Comparison:
    """What was doubtful in the files goes into the JSON and the report too."""
    doubts = (doubt for table in tables for doubt in table.source.doubts.values())
    return replace(compared, notices=[*dict.fromkeys(doubts), *compared.notices])


def system_names(outputs: Sequence[Table]) -> list[str]:
    """From the files, and from the columns where one file holds several systems."""
    paths = [table.source.path for table in outputs]
    names = []
    for name, table in zip(short_names([t.name for t in outputs]), outputs, strict=True):
        if (column := table.source.reading.prediction_column) and paths.count(
            table.source.path
        ) > 1:
            name = column if len(set(paths)) == 1 else f"{name}/{column}"
        names.append(name)
    return names


def short_names(files: Sequence[str]) -> list[str]:
    """The shortest endings of the paths that tell them apart."""
    whole = [PurePath(file) for file in files]
    bare = [inner_name(path).with_suffix("") for path in whole]
    choices = [
        ["/".join(path.parts[-depth:]) for path in paths]
        for paths in (bare, whole)
        for depth in range(1, max(len(path.parts) for path in whole) + 1)
    ]
    return max(choices, key=lambda names: len(set(names)))
