"""A finished comparison, and its tables and report."""

import functools
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..basics.wording import counted
from ..checking.checker import load_checker
from ..checking.views.explanation import Explanation
from ..files.atomic import replacing
from ..files.table import PathLike
from ..files.writing import check_output
from ..reports.html import render
from ..reports.tables import Cell, as_markdown, latex_table, markdown_table, one_line, text_table
from ..scoring.meaning import MeaningBERTScorer
from ..scoring.scorer import Scorer
from ..text.inputs import Pair
from .measure import Texts
from .saved import write_saved
from .standings import Method
from .tables import Figures, columns_of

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
    """`systems` holds each one's figures, the baseline first; `ids` and `scores` go row by row.

    With several metrics, those are of the first that scores rows, and `to_dict` has them all.
    """

    whole: list[Figures]
    groups: dict[str, list[Figures]]
    method: Method
    unit: str
    texts: Texts = field(repr=False)
    labels: list[str] | None = field(repr=False)
    left_out: int
    notices: list[str]
    scorer: Scorer | None = field(repr=False)

    lead = property(lambda self: next(own for own in self.whole if own.standings))
    systems = property(lambda self: [asdict(system) for system in self.lead.standings.systems])
    ids = property(lambda self: self.texts.ids)
    resamples = property(lambda self: self.method.resamples)
    seed = property(lambda self: self.method.seed)
    signature = property(lambda self: self.lead.measure.signature)

    @property
    def regressions(self) -> list[str]:
        """The systems that any metric puts significantly below the baseline."""
        worse = {name for own in self.whole if own.standings for name in own.standings.regressions}
        return [name for name in self.texts.rows if name in worse]

    @functools.cached_property
    def scores(self) -> dict[str, list[float]]:
        table = self.lead.measure.scores(self.texts)
        return dict(zip(self.texts.rows, table.tolist(), strict=True))

    def to_dict(self) -> dict[str, Any]:
        metrics = {}
        for place, own in enumerate(self.whole):
            groups = {label: _facts(table[place]) for label, table in self.groups.items()}
            metrics[own.measure.name] = {**_facts(own), "hashcode": own.measure.signature}
            metrics[own.measure.name] |= {"groups": groups} if self.labels else {}
        return {
            "format": 1,
            "rows": len(self.ids),
            "left_out": self.left_out,
            **_facts(self.lead),
            "resamples": self.resamples,
            "seed": self.seed,
            "hashcode": self.signature,
            "resampled_by": self.unit,
            **metrics[self.lead.measure.name],
            "notices": self.notices,
            **({"metrics": metrics} if self.whole[1:] else {}),
        }

    def __str__(self) -> str:
        parts = [
            "\n".join([text_table(header, rows), "", *map(one_line, conclusions)])
            for header, rows, conclusions in self.tables()
        ]
        return "\n\n".join([*parts, "\n".join(map(one_line, [self.caption(), *self.signatures()]))])

    def to_markdown(self) -> str:
        parts = [
            "\n".join(
                [markdown_table(header, rows), "", *(f"- {as_markdown(c)}" for c in conclusions)]
            )
            for header, rows, conclusions in self.tables()
        ]
        signatures = (f"`{one_line(own).replace('`', ' ')}`" for own in self.signatures())
        return "\n\n".join([*parts, as_markdown(self.caption()), *signatures])

    def to_latex(self) -> str:
        def comments(lines: list[str]) -> str:
            return "".join(f"% {one_line(line)}\n" for line in lines)

        parts = [
            comments(conclusions) + latex_table(header, rows, self._legend())
            for header, rows, conclusions in self._tables(brief=True)
        ]
        opening = [self.caption(), *self.signatures(), r"Needs \usepackage{booktabs}."]
        return comments(opening) + "\n\n\\medskip\n".join(parts)

    def write_scores(self, path: PathLike, carried: Mapping[str, list[Any]] | None = None) -> None:
        """One row for each system and id, in the format of the file's extension."""
        check_output(Path(path), ())
        measures = [own.measure for own in self.whole]
        groups = [
            self.texts.only([n for n, own in enumerate(self.labels or ()) if own == label])
            for label in self.groups
        ]
        facts = self.labels, self.left_out, carried or {}
        write_saved(Path(path), self.texts, measures, groups, *facts)

    def write_report(self, path: PathLike, explain: bool = True) -> None:
        """Write one self-contained page. `explain` aligns the worst rows, with the NLI model."""
        page = render("comparison.page", self, self.explain_worst() if explain else {})
        with replacing(Path(path)) as draft:
            draft.write_text(page, encoding="utf-8")

    def tables(self) -> list[tuple[list[str], list[list[str]], list[str]]]:
        """A header, rows and conclusions for all rows, then for each group."""
        return [
            (header, [list(map(str, row)) for row in rows], conclusions)
            for header, rows, conclusions in self._tables(brief=False)
        ]

    def _tables(self, brief: bool) -> Iterator[tuple[list[str], list[list[Cell]], list[str]]]:
        titled = [("System", self.whole)] + [
            (f"{label or '(no label)'}, {counted((self.labels or []).count(label), 'row')}", table)
            for label, table in self.groups.items()
        ]
        for title, table in titled:
            order, columns = columns_of(table, brief)
            cells = zip(map(Cell, order), *(own for _, own in columns), strict=True)
            conclusions = [
                f"{own.measure.name}: {text}" if table[1:] else text
                for own in table
                for text in (own.standings.conclusions() if own.standings else ())
            ]
            yield [title, *(name for name, _ in columns)], list(map(list, cells)), conclusions

    def signatures(self) -> list[str]:
        named = [f"{own.measure.name}: {own.measure.signature}" for own in self.whole]
        return named if named[1:] else [self.signature]

    def caption(self) -> str:
        left_out = f" ({self.left_out} more left out)" if self.left_out else ""
        whole = "" if self.unit == "row" else f" of whole {self.unit}s"
        caption = (
            f"Compared on {len(self.ids)} shared rows{left_out}. Bootstrap intervals and a paired "
            f"two-sided permutation test: {self.resamples} resamples{whole}, seed {self.seed}."
        )
        if ranking := self.lead.standings.ranking:
            caption += (
                f" All {len(ranking.pairs)} pairs are tested with {ranking.resamples} resamples "
                "and Holm's correction."
            )
            caption += " No two systems in a cluster differ at p < 0.05." * (not self.whole[1:])
        return " ".join([caption, *self._legend()])

    def _legend(self) -> list[str]:
        legend = []
        if self.method.rank:
            sign = ">" if self.whole[1:] else "Beats:"
            legend.append(f"{sign} the ranks that a system is better than (p < 0.05, Holm).")
        elif self.whole[1:]:
            legend.append("* differs from the first system (p < 0.05, Holm).")
        if untested := [own.measure.name for own in self.whole if not own.standings]:
            legend.append(f"Corpus-level, and so not tested: {', '.join(untested)}.")
        if lower := [own.measure.name for own in self.whole if own.measure.lower_is_better]:
            legend.append(f"Lower is better: {', '.join(lower)}.")
        if any(own.measure.cut(self.texts).any() for own in self.whole):
            legend.append("Cut: rows that were read only up to the token limit.")
        return legend

    def worst_rows(self, name: str) -> list[ShownRow]:
        order = np.argsort(self.lead.standings.sign * np.array(self.scores[name]), kind="stable")
        return [self._shown(name, row) for row in order[:ROWS_SHOWN]]

    def disputed_rows(self) -> list[list[ShownRow]]:
        gaps = np.ptp(list(self.scores.values()), axis=0)
        rows = np.argsort(-gaps, kind="stable")[: min(ROWS_SHOWN, np.count_nonzero(gaps))]
        return [[self._shown(name, row) for name in self.scores] for row in rows]

    def _shown(self, name: str, row: int) -> ShownRow:
        references, rewrite = self.texts.rows[name][row]
        score = f"{self.scores[name][row]:.{self.lead.measure.digits}f}"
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


def _facts(figures: Figures) -> dict[str, Any]:
    if figures.standings:
        return figures.standings.to_dict()
    return {"systems": [{"name": name, "value": value} for name, value in figures.values.items()]}
