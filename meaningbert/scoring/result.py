"""What every scorer returns."""

import statistics
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Protocol

from ..basics.options import option
from ..basics.wording import counted
from .signature import with_inputs

_STORED = ("scores", "truncated", "blank", "details")


class Results(Protocol):
    """What files, clusters and the service need of scores, or of verdicts."""

    @property
    def signature(self) -> str: ...

    @classmethod
    def joined(cls, parts: Iterable[Any], signature: str) -> Any: ...

    @classmethod
    def restored(cls, saved: dict[str, Any], signature: str) -> Any: ...

    def stored(self) -> dict[str, Any]: ...

    def by_row(self) -> Sequence[Any]: ...

    def columns(self) -> dict[str, list[Any]]: ...


@dataclass(frozen=True)
class Result:
    """Scores in input order. `truncated` and `blank` hold row numbers, from 0."""

    scores: list[float]
    truncated: list[int]
    blank: list[int]
    signature: str
    details: dict[str, list[Any]] = field(default_factory=dict, repr=False)
    nrefs: list[int] = field(default_factory=list, repr=False, kw_only=True)

    metric: ClassVar[str] = "meaningbert"
    scores_key: ClassVar[str] = "scores"
    # What the score is called, the top of its scale, and the decimals that a row's score shows.
    label: ClassVar[str] = "meaningbert"
    best: ClassVar[int] = 100
    digits: ClassVar[int] = 1

    @classmethod
    def cut_advice(cls) -> str:
        return f"To read all of the text, use {option('long_text', 'passages')}."

    @classmethod
    def joined(cls, parts: Iterable["Result"], signature: str) -> "Result":
        whole = cls([], [], [], signature)
        for part in parts:
            whole.truncated.extend(len(whole.scores) + row for row in part.truncated)
            whole.blank.extend(len(whole.scores) + row for row in part.blank)
            whole.scores.extend(part.scores)
            whole.nrefs.extend(part.nrefs)
            for name, values in part.details.items():
                whole.details.setdefault(name, []).extend(values)
        return whole.signed()

    def signed(self, against: str = "references") -> "Result":
        """For a finished result, whose signature also says what it was scored against."""
        if len(self.nrefs) < len(self.scores):  # a check's result, or a stored one
            return self
        return replace(self, signature=with_inputs(self.signature, self.nrefs, against))

    def by_row(self) -> list["Result"]:
        """The parts that `joined` would make this from."""
        cut, blank = set(self.truncated), set(self.blank)
        return [
            type(self)(
                [score],
                [0] * (row in cut),
                [0] * (row in blank),
                self.signature,
                {name: values[row : row + 1] for name, values in self.details.items()},
                nrefs=self.nrefs[row : row + 1],
            )
            for row, score in enumerate(self.scores)
        ]

    def stored(self) -> dict[str, Any]:
        """For a resume file, or another process."""
        return {name: getattr(self, name) for name in _STORED}

    @classmethod
    def restored(cls, saved: dict[str, Any], signature: str) -> "Result":
        return cls(signature=signature, **{name: saved[name] for name in _STORED})

    @property
    def mean(self) -> float | None:
        return mean_of(self.scores)

    def to_dict(self) -> dict[str, Any]:
        """The dictionary that the `evaluate` metric returns."""
        return {
            self.scores_key: self.scores,
            self.metric: self.mean,
            "truncated": self.truncated,
            "hashcode": self.signature,
        }

    def columns(self) -> dict[str, list[Any]]:
        """One value a row under each name that result files use, the score first."""
        cut = set(self.truncated)
        return {
            self.metric: self.scores,
            f"{self.metric}_truncated": [row in cut for row in range(len(self.scores))],
        }

    def notices(self, name: Callable[[int], str] | None = None, total: int = 0) -> list[str]:
        """Those that need no texts. notices.py has them all."""

        def share(rows: list[int]) -> str:
            shown = ", ".join(map(name or str, rows[:5])) + (", ..." if len(rows) > 5 else "")
            word = "" if name else "row " if len(rows) == 1 else "rows "
            return f"{len(rows)} of {counted(total or len(self.scores), 'row')} ({word}{shown})"

        blank = f"Empty text in {share(self.blank)}: each scores 0 and counts in the mean."
        cut = f"Text over the token limit was truncated in {share(self.truncated)}."
        return [blank] * bool(self.blank) + [f"{cut} {self.cut_advice()}"] * bool(self.truncated)


def mean_of(values: Sequence[float]) -> float | None:
    return statistics.fmean(values) if values else None
