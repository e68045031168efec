"""An audit's findings. The field names are the keys of its JSON."""

from dataclasses import asdict, dataclass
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
class FileFigures:
    file: str
    pairs: int
    ratings: Agreement | None
    classes: Separation | None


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
class Audit:
    signature: str | None
    files: list[FileFigures]
    controls: dict[str, Control | None]
    symmetry: Symmetry

    def to_dict(self, **more: object) -> dict[str, Any]:
        controls = {
            name: c and {"pairs": c.pairs, "mean": c.mean, c.side: c.shares}
            for name, c in self.controls.items()
        }
        opening = {"format": 1, "signature": self.signature, "files": list(map(asdict, self.files))}
        return {**opening, **controls, "symmetry": asdict(self.symmetry), **more}
