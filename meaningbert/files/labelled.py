"""Reads pairs that come with ratings or class labels, for auditing and training."""

import math
import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..basics.options import option
from . import columns as names
from .pairs import FileRow, open_pairs
from .table import PathLike, Reading, Table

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
    by: str | None


@dataclass(frozen=True, kw_only=True)
class Labelling(Reading):
    """How to read a file's labels. Ratings and bounds are mapped from `scale` to 0-100."""

    rating_column: str | None = None
    scale: tuple[float, float] | None = None
    keep: Collection[str] | None = None
    reverse: Collection[str] | None = None
    by: str | None = None

    def read(self, path: PathLike, labels: bool = True) -> tuple[list[LabelledPair], list[str]]:
        """The pairs, and notes for the user. Without `labels`, only the split is read."""
        if self.scale and not self.scale[0] < self.scale[1]:
            raise ValueError(f"The scale {self.scale} must be the lowest rating, then the highest.")
        pairs = open_pairs(path, self)
        table, rows = pairs.tables[0], list(pairs.read())
        others = [column for column in table.columns if column not in pairs.text_columns]
        found = {
            role: next(iter(names.matching(others, {role})), None)
            for role in ("low", "high", "weight", "group", "split")
        }
        found |= self._label_columns(table, others, rows) if labels else {}
        found["by"] = table.find(self.by, (), "by") if self.by and labels else None
        labelled = [self._label(row, found, table.where(row.line)) for row in rows]
        keeps = self._classes({pair.label for pair in labelled if pair.label})
        labelled = [pair._replace(keeps=keeps.get(pair.label or "")) for pair in labelled]
        ratings = [pair.rating for pair in labelled if pair.rating is not None]
        if ratings and self.scale is None and 0 < max(ratings) <= 10:
            raise ValueError(
                f"The highest rating in {table.name} is {max(ratings):g}, which does not look like "
                f"0-100. State the scale, as in {option('scale', (1, 5))}."
            )
        used = [f"{role}s in {found[role]!r}" for role in ("rating", "label") if found.get(role)]
        return labelled, pairs.notes + [f"{table.name}: {note}." for note in used]

    def _label_columns(
        self, table: Table, others: list[str], rows: list[FileRow]
    ) -> dict[str, str]:
        found = dict(zip(["label"], names.matching(others, names.LABEL), strict=False))
        if self.rating_column or names.matching(others, names.RATING):
            found["rating"] = names.find_column(
                others, self.rating_column, names.RATING, "rating_column", table.name
            )
        elif found and self._are_ratings([_cell(row, found["label"]) for row in rows]):
            found["rating"] = found.pop("label")
        elif not found and (scores := names.matching(others, {"score", "scores"})):
            raise ValueError(
                f"{table.name} has no ratings but {scores[0]!r}, which may be a model's output. If "
                f"people gave them, say so with {option('rating_column', scores[0])}. If not, "
                "name their column, or remove this one."
            )
        return found

    def _classes(self, present: set[str]) -> dict[str, bool]:
        """Whether each label keeps the meaning. What the user names overrides the usual names."""
        keep, reverse = (
            {_label_name(name) for name in ([given] if isinstance(given, str) else given or ())}
            for given in (self.keep, self.reverse)
        )
        if both := sorted(keep & reverse):
            raise ValueError(
                f"{both[0]!r} is in both {option('keep')} and {option('reverse')}. Choose one."
            )
        named = dict.fromkeys(keep, True) | dict.fromkeys(reverse, False)
        if len(present) == 2 and bool(keep) != bool(reverse) and not present.isdisjoint(named):
            return dict.fromkeys(present, not keep) | named
        usual = dict.fromkeys(() if keep else KEEP, True)
        return usual | dict.fromkeys(() if reverse else REVERSE, False) | named

    def _are_ratings(self, labels: list[str]) -> bool:
        numbers = [_label_name(label) for label in labels if re.fullmatch(r"[-+]?[\d.,]+", label)]
        classes = self.keep or self.reverse or (set(numbers) <= {"0", "1"} and not self.scale)
        return len(numbers) > len(labels) / 2 and not classes

    def _label(self, row: FileRow, found: dict[str, str | None], where: str) -> LabelledPair:
        if len(row.row.references) > 1:
            raise ValueError(f"{where} has several references. Give each labelled pair one.")
        cells = {role: _cell(row, column) for role, column in found.items() if column}
        label = _label_name(cells.get("label", "")) or None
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
            keeps=None,
            bounds=(low, high),
            weight=read_number(cells.get("weight") or "1", where),
            group=cells.get("group") or None,
            split=split_name(split) if split else None,
            by=cells.get("by"),
        )

    def _scaled(self, cell: str | None, where: str) -> float | None:
        if not cell:
            return None
        lowest, highest = self.scale or (0, 100)
        value = read_number(cell, where)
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


def _label_name(label: object) -> str:
    """pandas writes the class 1 as 1.0 when a column has a gap."""
    return re.sub(r"^(\d+)\.0$", r"\1", str(label).strip().casefold())


def _cell(row: FileRow, column: str) -> str:
    value: Any = row.values.get(column)
    return "" if value is None else str(value).strip()


def read_number(cell: str, where: str) -> float:
    try:
        # Ratings are too small to have thousands, so a comma is a decimal mark.
        if math.isfinite(value := float(cell.replace(",", ".").replace("−", "-"))):
            return value
    except ValueError:
        pass
    raise ValueError(f"{where}: {cell[:40]!r} is not a number. Write it like 72.5.")
