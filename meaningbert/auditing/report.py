"""An audit's findings. The field names are the keys of its JSON."""

from dataclasses import asdict, dataclass, field
from typing import Any


@dataclass(frozen=True)
class Estimate:
    value: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Agreement:
    pairs: int
    sources: int
    pearson: Estimate
    spearman: Estimate
    kendall: Estimate
    rmse: Estimate


@dataclass(frozen=True)
class Class:
    pairs: int
    mean: float
    keeps: bool | None


@dataclass(frozen=True)
class Separation:
    auc: float | None
    labels: dict[str, Class]


@dataclass(frozen=True)
class Threshold:
    """Accept at or above `value`. The percentages are from rows that did not choose it."""

    value: float
    good_rejected: float
    bad_accepted: float
    good: int
    bad: int


@dataclass(frozen=True)
class Misjudged:
    where: str
    score: float
    expected: float | str
    source: str
    candidate: str


@dataclass(frozen=True)
class FileFigures:
    """In `groups`, `file` is a value of the column that the figures are broken down by."""

    file: str
    pairs: int
    ratings: Agreement | None
    classes: Separation | None
    threshold: Threshold | None
    worst: list[Misjudged]
    groups: list["FileFigures"]
    truncated: int | None  # None for a user's own scorer, which does not say


@dataclass(frozen=True)
class Control:
    """Percentages by threshold, on the side that the control's pairs should reach."""

    pairs: int
    mean: float
    side: str
    shares: dict[str, float]


@dataclass(frozen=True)
class Symmetry:
    pairs: int
    mean: float
    median: float
    max: float
    above_10: float


@dataclass(frozen=True)
class Contrast:
    """Two models on one file. With too few sources, there is no interval and no p."""

    file: str
    figure: str
    higher: str
    lower: str
    values: list[float]
    difference_interval: list[float] | None
    p: float | None
    conclusion: str


@dataclass(frozen=True)
class Audit:
    signature: str | None
    files: list[FileFigures]
    controls: dict[str, Control | None]
    symmetry: Symmetry
    scores: dict[str, list[float]] = field(repr=False)  # by file, and not in the JSON

    def to_dict(self, **more: object) -> dict[str, Any]:
        controls = {
            name: c and {"pairs": c.pairs, "mean": c.mean, c.side: c.shares}
            for name, c in self.controls.items()
        }
        opening = {"format": 1, "signature": self.signature, "files": list(map(asdict, self.files))}
        return {**opening, **controls, "symmetry": asdict(self.symmetry), **more}
