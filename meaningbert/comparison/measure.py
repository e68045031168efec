"""The texts of a comparison, and what one metric made of them."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..text.inputs import Row

CUT_SUFFIX = "_truncated"


@dataclass(frozen=True)
class Texts:
    """Each system's rows, in the order of `ids`. `gold` holds people's rewrites of each row."""

    ids: list[Any]
    rows: dict[str, list[Row]]
    gold: list[tuple[str, ...]] | None = None

    def only(self, chosen: Sequence[int]) -> "Texts":
        rows = {name: [own[n] for n in chosen] for name, own in self.rows.items()}
        return Texts(
            [self.ids[n] for n in chosen], rows, self.gold and [self.gold[n] for n in chosen]
        )

    def digest(self, system: str) -> str:
        """Names these very rows, so that a stored figure is never shown for others."""
        rows = sorted(zip(map(str, self.ids), self.rows[system], strict=True))
        return hashlib.sha256(json.dumps(rows).encode()).hexdigest()[:12]


@dataclass(frozen=True)
class Measure:
    """`columns` has the row scores first, system after system. A corpus-level metric has none,
    but `figures` by digest. `best` is the top of the scale, where that is known.
    """

    name: str
    signature: str
    columns: dict[str, list[Any]] = field(default_factory=dict, repr=False)
    figures: dict[str, float] = field(default_factory=dict)
    digits: int = 2
    best: int | None = None
    lower_is_better: bool = False
    notices: list[str] = field(default_factory=list)

    def called(self, name: str) -> "Measure":
        if name == self.name:
            return self
        own = {name + old.removeprefix(self.name): v for old, v in self.columns.items()}
        return replace(self, name=name, columns=own)

    def scores(self, texts: Texts) -> np.ndarray:
        """(systems, rows)."""
        return np.reshape(next(iter(self.columns.values())), (len(texts.rows), -1))

    def cut(self, texts: Texts) -> np.ndarray:
        flags = (own for name, own in self.columns.items() if name.endswith(CUT_SUFFIX))
        return np.resize(next(flags, [False]), (len(texts.rows), len(texts.ids)))
