"""Reads pairs that come with ratings or class labels, for auditing and training."""

import math
import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..basics.options import option
from . import columns as names
from .pairs import FileRow, open_pairs
from .table import PathLike, Reading

KEEP = ("keep", "kept", "same", "paraphrase", "entailment", "equivalent", "1", "true")
REVERSE = ("reverse", "reversed", "contradiction", "negated", "different", "0", "false")
_SPLITS = {"train": "train", "training": "train", "test": "test"}
_SPLITS |= dict.fromkeys(("dev", "val", "valid", "validation", "development"), "dev")


class LabelledPair(NamedTuple):
    source: str
    candidate: str
    where: str
    rating: float | None
    label: str | None
    keeps: bool | None
    bounds: tuple[float | None, float | None]
    weight: float
    group: str | None
    split: str | None


@dataclass(frozen=True, kw_only=True)
class Labelling(Reading):
    """How to read a file's labels. Ratings and bounds are mapped from `scale` to 0-100."""

    rating_column: str | None = None
    scale: tuple[float, float] | None = None
    keep: Collection[str] | None = None
    reverse: Collection[str] | None = None

    def read(self, path: PathLike) -> tuple[list[LabelledPair], list[str]]:
        """The pairs, and notes for the user."""
        if self.scale and not self.scale[0] < self.scale[1]:
            raise ValueError(f"The scale {self.scale} must be the lowest rating, then the highest.")
        pairs = open_pairs(path, self)
        table, rows = pairs.tables[0], list(pairs.read())
        others = [column for column in table.columns if column not in pairs.text_columns]
        found = {
            role: next(iter(names.matching(others, {role})), None)
            for role in ("low", "high", "weight", "group", "split")
        }
        found["label"] = next(iter(names.matching(others, names.LABEL)), None)
        if self.rating_column or names.matching(others, names.RATING):
            found["rating"] = names.find_column(
                others, self.rating_column, names.RATING, "rating_column", table.name
            )
        elif found["label"] and self._are_ratings([_cell(row, found["label"]) for row in rows]):
            found["rating"] = found.pop("label")
        elif not found["label"]:
            found["rating"] = next(iter(names.matching(others, {"score"})), None)
        labelled = [self._label(row, found, table.where(row.line)) for row in rows]
        ratings = [pair.rating for pair in labelled if pair.rating is not None]
        if ratings and self.scale is None and 0 < max(ratings) <= 10:
            raise ValueError(
                f"The highest rating in {table.name} is {max(ratings):g}, which does not look like "
                f"0-100. State the scale, as in {option('scale', (1, 5))}."
            )
        used = [f"{role}s in {found[role]!r}" for role in ("rating", "label") if found.get(role)]
        return labelled, pairs.notes + [f"{table.name}: {note}." for note in used]

    def _are_ratings(self, labels: list[str]) -> bool:
        numbers = [label for label in labels if re.fullmatch(r"[-+]?[\d.,]+", label)]
        classes = self.keep or self.reverse or (set(numbers) <= {"0", "1"} and not self.scale)
        return len(numbers) > len(labels) / 2 and not classes

    def _label(self, row: FileRow, found: dict[str, str | None], where: str) -> LabelledPair:
        if len(row.row.references) > 1:
            raise ValueError(f"{where} has several references. Give each labelled pair one.")
        cells = {role: _cell(row, column) for role, column in found.items() if column}
        label = cells.get("label", "").casefold() or None
        keeps = None
        for verdict, wanted in ((True, self.keep or KEEP), (False, self.reverse or REVERSE)):
            if label in {w.casefold() for w in ([wanted] if isinstance(wanted, str) else wanted)}:
                keeps = verdict
        rating, low, high = (self._scaled(cells.get(r), where) for r in ("rating", "low", "high"))
        if "rating" in cells and (rating, label, low, high) == (None,) * 4:
            raise ValueError(f"{where} has no rating. Add one, or delete the row.")
        split = cells.get("split", "").casefold()
        return LabelledPair(
            source=row.row.references[0],
            candidate=row.row.prediction,
            where=where,
            rating=rating,
            label=label,
            keeps=keeps,
            bounds=(low, high),
            weight=_number(cells.get("weight") or "1", where),
            group=cells.get("group") or None,
            split=split_name(split) if split else None,
        )

    def _scaled(self, cell: str | None, where: str) -> float | None:
        if not cell:
            return None
        lowest, highest = self.scale or (0, 100)
        value = _number(cell, where)
        if not lowest <= value <= highest:
            raise ValueError(
                f"{where}: the rating {cell} is outside the scale {lowest:g} to {highest:g}. "
                f"Correct it, or state the scale with {option('scale')}."
            )
        return 100 * (value - lowest) / (highest - lowest)


def split_name(name: str) -> str:
    return _SPLITS.get(name.casefold(), name.casefold())


def source_key(text: str) -> str:
    """The same for two texts that differ only in case, spacing or punctuation."""
    return names.normal(text) or text


def _cell(row: FileRow, column: str) -> str:
    value: Any = row.values.get(column)
    return "" if value is None else str(value).strip()


def _number(cell: str, where: str) -> float:
    try:
        # Ratings are too small to have thousands, so a comma is a decimal mark.
        if math.isfinite(value := float(cell.replace(",", ".").replace("−", "-"))):
            return value
    except ValueError:
        pass
    raise ValueError(f"{where}: {cell[:40]!r} is not a number. Write it like 72.5.")
