"""A finished comparison, and its tables and report."""

import functools
import warnings
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..basics.wording import counted
from ..checking.checker import load_checker
from ..checking.views.explanation import Explanation
from ..files.atomic import replacing
from ..files.table import Output, PathLike
from ..files.writing import check_output, write_table
from ..reports.html import render
from ..reports.tables import as_markdown, latex_table, markdown_table, one_line, text_table
from ..scoring.meaning import MeaningBERTScorer
from ..scoring.result import Result
from ..scoring.scorer import Scorer
from ..text.inputs import Pair, Row
from .standings import Method, Standings

ROWS_SHOWN = 5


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

    overall: Standings
    groups: dict[str, Standings]
    method: Method
    unit: str
    ids: list[Any] = field(repr=False)
    labels: list[str] | None = field(repr=False)
    left_out: int
    notices: list[str]
    rows: dict[str, list[Row]] = field(repr=False)
    result: Result = field(repr=False)
    scorer: Scorer = field(repr=False)

    systems = property(lambda self: [asdict(system) for system in self.overall.systems])
    regressions = property(lambda self: self.overall.regressions)
    resamples = property(lambda self: self.method.resamples)
    seed = property(lambda self: self.method.seed)
    signature = property(lambda self: self.result.signature)

    @functools.cached_property
    def scores(self) -> dict[str, list[float]]:
        table = np.reshape(self.result.scores, (len(self.rows), -1))
        return dict(zip(self.rows, table.tolist(), strict=True))

    def to_dict(self) -> dict[str, Any]:
        groups = {label: standings.to_dict() for label, standings in self.groups.items()}
        return {
            "format": 1,
            "rows": len(self.ids),
            "left_out": self.left_out,
            **self.overall.to_dict(),
            "resamples": self.resamples,
            "seed": self.seed,
            "hashcode": self.signature,
            "resampled_by": self.unit,
            **({"groups": groups} if self.labels else {}),
            "notices": self.notices,
        }

    def __str__(self) -> str:
        parts = [
            "\n".join([text_table(header, rows), "", *map(one_line, conclusions)])
            for header, rows, conclusions in self.tables()
        ]
        return "\n\n".join([*parts, f"{self.caption()}\n{self.signature}"])

    def to_markdown(self) -> str:
        parts = [
            "\n".join(
                [markdown_table(header, rows), "", *(f"- {as_markdown(c)}" for c in conclusions)]
            )
            for header, rows, conclusions in self.tables()
        ]
        return "\n\n".join([*parts, self.caption(), f"`{self.signature}`"])

    def to_latex(self) -> str:
        # The table against a baseline is already as wide as a page.
        columns = slice(None if self.method.rank else 4)
        parts = [
            latex_table(h[columns], [row[columns] for row in rows]) for h, rows, _ in self.tables()
        ]
        return f"% {self.caption()}\n% {self.signature}\n" + "\n\n\\medskip\n".join(parts)

    def write_scores(self, path: PathLike) -> None:
        """One row for each system and id, in the format of the file's extension."""
        check_output(Path(path), ())
        columns = {"id": self.ids, **({"group": self.labels} if self.labels else {})}
        columns = {name: values * len(self.rows) for name, values in columns.items()}
        rows = [(name, *row) for name, system in self.rows.items() for row in system]
        columns["system"] = [name for name, _, _ in rows]
        columns["reference"] = [list(texts) if texts[1:] else texts[0] for _, texts, _ in rows]
        columns |= {"prediction": [text for _, _, text in rows], **self.result.columns()}
        records = [
            dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)
        ]
        write_table(Path(path), Output(list(columns), lambda: records, self.signature))

    def write_report(self, path: PathLike, explain: bool = True) -> None:
        """Write one self-contained page. `explain` aligns the worst rows, with the NLI model."""
        page = render("comparison.page", self, self.explain_worst() if explain else {})
        with replacing(Path(path)) as draft:
            draft.write_text(page, encoding="utf-8")

    def tables(self) -> list[tuple[list[str], list[list[str]], list[str]]]:
        """A header, rows and conclusions for all rows, then for each group."""
        titled = [("System", self.overall)] + [
            (f"{label or '(no label)'}, {counted(group.rows, 'row')}", group)
            for label, group in self.groups.items()
        ]
        return [
            (*_table(title, own, self.method.digits), own.conclusions()) for title, own in titled
        ]

    def caption(self) -> str:
        left_out = f" ({self.left_out} more left out)" if self.left_out else ""
        whole = "" if self.unit == "row" else f" of whole {self.unit}s"
        caption = (
            f"Compared on {len(self.ids)} shared rows{left_out}. Bootstrap intervals and a paired "
            f"two-sided permutation test: {self.resamples} resamples{whole}, seed {self.seed}."
        )
        if ranking := self.overall.ranking:
            caption += (
                f" All {len(ranking.pairs)} pairs are tested with {ranking.resamples} resamples "
                "and Holm's correction. No two systems in a cluster differ at p < 0.05."
            )
        return caption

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

    def explain_worst(self, nli: Scorer | None = None) -> dict[Pair, Explanation]:
        if not isinstance(self.scorer, MeaningBERTScorer):
            return {}
        try:
            checker = load_checker(self.scorer, nli, skip_copies=False)
        except (ImportError, OSError) as error:
            warnings.warn(f"The report shows its worst rows unexplained. {error}", stacklevel=3)
            return {}
        pairs = [row.pair for name in self.scores for row in self.worst_rows(name)]
        signature = str(checker.describe_judges())
        return {own.case.pair: Explanation.of(own, signature) for own in checker.judge(pairs)}


def _table(title: str, standings: Standings, digits: int) -> tuple[list[str], list[list[str]]]:
    ranking, rows = standings.ranking, {}
    clusters = {
        n: k for k, names in enumerate(ranking.clusters if ranking else (), 1) for n in names
    }
    for system in standings.systems:
        if ranking:
            tested = [str(clusters[system.name])]
        elif system.p is None:
            tested = ["baseline", ""]
        else:
            gap = _figure(system.difference, system.difference_interval, f"+.{digits}f")
            tested = [gap, f"{system.p:.4f}" if system.p >= 5e-5 else "<0.0001"]
        length = "n/a" if system.length_ratio is None else f"{system.length_ratio:.2f}"
        mean = _figure(system.mean, system.interval, f".{digits}f")
        rows[system.name] = [system.name, mean, *tested, f"{100 * system.copied:.1f} %", length]
    tested = ["Cluster"] if ranking else ["Difference [95 %]", "p (Holm)"]
    return [title, "Mean [95 %]", *tested, "Copies", "Length"], [rows[n] for n in clusters or rows]


def _figure(value: float | None, interval: list[float] | None, style: str) -> str:
    return f"{value:{style}} [{', '.join(format(end, style) for end in interval or ())}]"
