"""Reads the references and systems of a comparison from files."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..files.pairs import join_pairs, open_side, unused_name
from ..files.tables import PathLike, Table


def read_systems(
    references: Sequence[PathLike | Table],
    predictions: Sequence[PathLike | Table],
    reference_column: str | None,
    prediction_column: str | None,
    id_column: str | None,
) -> tuple[dict[Any, Any], dict[str, dict[Any, str]], list[str]]:
    """The references by id or row number, each system's texts likewise, and notes."""
    tables = [open_side(source, reference_column, id_column) for source in references]
    outputs = [open_side(source, prediction_column, id_column) for source in predictions]
    stems = [Path(table.name).stem for table in outputs]
    names = stems if len(set(stems)) == len(stems) else [table.name for table in outputs]
    sources: dict[Any, Any] = {}
    systems: dict[str, dict[Any, str]] = {}
    notes: list[str] = []
    for name, table in zip(names, outputs, strict=True):
        pairs = join_pairs(tables, table, reference_column, prediction_column, id_column)
        rows = {item.id or number: item.row for number, item in enumerate(pairs.read(), 1)}
        sources |= {key: row.references for key, row in rows.items()}
        systems[unused_name(name, list(systems))] = {k: row.prediction for k, row in rows.items()}
        notes += pairs.notes
    # Sorted, so that the order of rows in a file cannot change a resampled figure.
    return dict(sorted(sources.items())), systems, list(dict.fromkeys(notes))
