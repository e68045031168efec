"""A finished comparison, and its tables and report."""

import warnings
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..explanation.result import Explanation
from ..explanation.verdicts import explain_pairs
from ..files.atomic import replacing
from ..files.table import PathLike
from ..reports.html import render
from ..reports.tables import latex_table, markdown_table, text_table
from ..scoring.meaning import MeaningBERTScorer
from ..scoring.nli import NLIScorer
from ..scoring.scorer import Scorer
from ..text.inputs import Pair, Row
from ..text.sentences import require_splitter

ROWS_SHOWN = 5


@dataclass(kw_only=True)
class System:
    """The baseline has no difference and no p."""

    name: str
    mean: float
    interval: list[float]
    difference: float | None = None
    difference_interval: list[float] | None = None
    p_uncorrected: float | None = None
    p: float | None = None
    truncated: int


class ShownRow(NamedTuple):
    id: object
    score: str
    source: str
    rewrite: str
    pair: Pair
    cells: tuple[str, str, str]


@dataclass(frozen=True)
class Comparison:
    """`systems` holds each one's figures, the baseline first; `ids` and `scores` go row by row."""

    figures: list[System]
    ids: list[Any] = field(repr=False)
    scores: dict[str, list[float]] = field(repr=False)
    left_out: int
    resamples: int
    seed: int
    signature: str
    notices: list[str]
    rows: dict[str, list[Row]] = field(repr=False)
    scorer: Scorer = field(repr=False)

    @property
    def systems(self) -> list[dict[str, Any]]:
        return [asdict(system) for system in self.figures]

    def to_dict(self) -> dict[str, Any]:
        return {
            "format": 1,
            "rows": len(self.ids),
            "left_out": self.left_out,
            "systems": self.systems,
            "resamples": self.resamples,
            "seed": self.seed,
            "hashcode": self.signature,
        }

    def __str__(self) -> str:
        return f"{text_table(*self.table())}\n\n{self.caption()}\n{self.signature}"

    def to_markdown(self) -> str:
        return f"{markdown_table(*self.table())}\n\n{self.caption()}\n\n`{self.signature}`"

    def to_latex(self) -> str:
        return f"% {self.caption()}\n% {self.signature}\n{latex_table(*self.table())}"

    def write_report(self, path: PathLike, explain: bool = True) -> None:
        """Write one self-contained page. `explain` aligns the worst rows, with the NLI model."""
        page = render("comparison.page", self, self._explain_worst() if explain else {})
        with replacing(Path(path)) as draft:
            draft.write_text(page, encoding="utf-8")

    def table(self) -> tuple[list[str], list[list[str]]]:
        digits, rows = max(2, self.scorer.result_type.digits), []
        for system in self.figures:
            row = [system.name, _figure(system.mean, system.interval, f".{digits}f")]
            if system.p is None:
                rows.append([*row, "baseline", ""])
            else:
                gap = _figure(system.difference, system.difference_interval, f"+.{digits}f")
                rows.append([*row, gap, f"{system.p:.4f}" if system.p >= 5e-5 else "<0.0001"])
        return ["System", "Mean [95 %]", "Difference [95 %]", "p (Holm)"], rows

    def caption(self) -> str:
        left_out = f" ({self.left_out} more left out)" if self.left_out else ""
        return (
            f"Compared on {len(self.ids)} shared rows{left_out}. Bootstrap intervals and a paired "
            f"two-sided permutation test: {self.resamples} resamples, seed {self.seed}."
        )

    def worst_rows(self, name: str) -> list[ShownRow]:
        order = np.argsort(self.scores[name], kind="stable")
        return [self._shown(name, row) for row in order[:ROWS_SHOWN]]

    def disputed_rows(self) -> list[list[ShownRow]]:
        gaps = np.ptp(list(self.scores.values()), axis=0)
        rows = np.argsort(-gaps, kind="stable")[: min(ROWS_SHOWN, np.count_nonzero(gaps))]
        return [[self._shown(name, row) for name in self.scores] for row in rows]

    def _shown(self, name: str, row: int) -> ShownRow:
        references, rewrite = self.rows[name][row]
        score = f"{self.scores[name][row]:.{self.scorer.result_type.digits}f}"
        texts = " / ".join(references), rewrite, (references[0], rewrite)
        return ShownRow(self.ids[row], score, *texts, (name, score, rewrite))

    def _explain_worst(self) -> dict[Pair, Explanation]:
        if not isinstance(self.scorer, MeaningBERTScorer):
            return {}
        try:
            require_splitter()
            nli = NLIScorer(device=self.scorer.runtime.device)
        except (ImportError, OSError) as error:
            warnings.warn(f"The report shows its worst rows unexplained. {error}", stacklevel=3)
            return {}
        pairs = [row.pair for name in self.scores for row in self.worst_rows(name)]
        return dict(zip(pairs, explain_pairs(pairs, self.scorer, nli), strict=True))


def _figure(value: float | None, interval: list[float] | None, style: str) -> str:
    return f"{value:{style}} [{', '.join(format(end, style) for end in interval or ())}]"
