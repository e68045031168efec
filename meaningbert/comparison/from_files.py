"""Reads the references and systems of a comparison from files."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..files.pairs import join_pairs, unused_name
from ..files.table import Table


def read_systems(
    references: Sequence[Table], outputs: Sequence[Table]
) -> tuple[dict[Any, Any], dict[str, dict[Any, str]], list[str]]:
    """The references by id or row number, each system's texts likewise, and notes."""
    stems = [Path(table.name).stem for table in outputs]
    names = stems if len(set(stems)) == len(stems) else [table.name for table in outputs]
    sources: dict[Any, Any] = {}
    systems: dict[str, dict[Any, str]] = {}
    notes: list[str] = []
    for name, table in zip(names, outputs, strict=True):
        pairs = join_pairs(references, table)
        rows = {item.id or number: item.row for number, item in enumerate(pairs.read(), 1)}
        sources |= {key: row.references for key, row in rows.items()}
        systems[unused_name(name, list(systems))] = {k: row.prediction for k, row in rows.items()}
        notes += pairs.notes
    # Sorted, so that the order of rows in a file cannot change a resampled figure.
    return dict(sorted(sources.items())), systems, list(dict.fromkeys(notes))
