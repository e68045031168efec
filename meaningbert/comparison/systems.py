"""Scores several systems on the rows they share, and tests each against the first."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ..core.inputs import Row, as_list, check_rows
from ..core.runtime import check_count
from ..files.atomic import replacing
from ..files.tables import PathLike
from ..presenting import latex_table, markdown_table, text_table
from ..scorers import resolve_scorer
from .paired import holm, mean_interval, sign_flip_p_value


@dataclass(frozen=True)
class Comparison:
    """`systems` holds each one's figures, the baseline first; `ids` and `scores` go row by row."""

    systems: list[dict[str, Any]]
    ids: list[Any] = field(repr=False)
    scores: dict[str, list[float]] = field(repr=False)
    left_out: int
    resamples: int
    seed: int
    signature: str
    notices: list[str]
    _rows: dict[str, list[Row]] = field(repr=False)
    _scorer: Any = field(repr=False)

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
        return f"{text_table(*self._table())}\n\n{self._caption()}\n{self.signature}"

    def to_markdown(self) -> str:
        return f"{markdown_table(*self._table())}\n\n{self._caption()}\n\n`{self.signature}`"

    def to_latex(self) -> str:
        return f"% {self._caption()}\n% {self.signature}\n{latex_table(*self._table())}"

    def write_report(self, path: PathLike, explain: bool = True) -> None:
        """Write one self-contained page. `explain` aligns the worst rows, with the NLI model."""
        from .page import explain_worst, report_page

        page = report_page(self, explain_worst(self) if explain else {})
        with replacing(Path(path)) as draft:
            draft.write_text(page, encoding="utf-8")

    def _table(self) -> tuple[list[str], list[list[str]]]:
        digits = 2 if self._scorer._best_score == 100 else 4
        rows = []
        for system in self.systems:
            row = [system["name"], _figure(system["mean"], system["interval"], f".{digits}f")]
            if system["p"] is None:
                rows.append([*row, "baseline", ""])
            else:
                gap = _figure(system["difference"], system["difference_interval"], f"+.{digits}f")
                rows.append([*row, gap, f"{system['p']:.4f}" if system["p"] >= 5e-5 else "<0.0001"])
        return ["System", "Mean [95 %]", "Difference [95 %]", "p (Holm)"], rows

    def _caption(self) -> str:
        left_out = f" ({self.left_out} more left out)" if self.left_out else ""
        return (
            f"Compared on {len(self.ids)} shared rows{left_out}. Bootstrap intervals and a paired "
            f"two-sided permutation test: {self.resamples} resamples, seed {self.seed}."
        )


def compare(
    references: Any,
    predictions: Mapping[str, Any],
    model: Any = None,
    *,
    metric: str = "meaningbert",
    resamples: int = 10_000,
    seed: int = 0,
    **options: Any,
) -> Comparison:
    """Compare systems with the first one in `predictions`, a dict from name to texts.

    Texts are lists in one order, or dicts by id, in which case the shared ids are compared.
    `model` is a checkpoint with the scorer's `options`, or a loaded scorer.
    """
    if not isinstance(predictions, Mapping) or len(predictions) < 2:
        raise ValueError("Pass at least two systems, the baseline first: {name: texts, ...}.")
    check_count("resamples", resamples)
    ids, rows, left_out = _shared_rows(references, predictions)
    scorer = resolve_scorer(model, metric, **options)
    # One call, so that a rewrite which two systems share gets the very same score.
    result = scorer.score_rows([row for system in rows.values() for row in system])
    table = np.reshape(result.scores, (len(rows), len(ids)))
    systems: list[dict[str, Any]] = []
    notices = []
    for number, (name, scores) in enumerate(zip(rows, table, strict=True)):
        gaps = scores - table[0]
        against_baseline = {
            "difference": float(gaps.mean()),
            "difference_interval": list(mean_interval(gaps, resamples, seed)),
            "p_uncorrected": sign_flip_p_value(gaps, resamples, seed),
        }
        blank, cut = (
            sum(r // len(ids) == number for r in f) for f in (result.blank, result.truncated)
        )
        notices += [f"{name}: {notice}" for notice in result.describe(len(ids), blank, cut)]
        systems.append(
            {
                "name": name,
                "mean": float(scores.mean()),
                "interval": list(mean_interval(scores, resamples, seed)),
                **(against_baseline if number else dict.fromkeys(against_baseline)),
                "p": None,
                "truncated": cut,
            }
        )
    for system, p in zip(systems[1:], holm([s["p_uncorrected"] for s in systems[1:]]), strict=True):
        system["p"] = p
    for notice in notices:
        warnings.warn(notice, stacklevel=2)
    by_system = dict(zip(rows, table.tolist(), strict=True))
    return Comparison(
        systems, ids, by_system, left_out, resamples, seed, scorer.signature, notices, rows, scorer
    )


def _shared_rows(
    references: Any, predictions: Mapping[str, Any]
) -> tuple[list[Any], dict[str, list[Row]], int]:
    if isinstance(references, Mapping):
        for name, texts in predictions.items():
            if not isinstance(texts, Mapping):
                raise TypeError(f"The references are a dict by id, so {name!r} must be one too.")
            for unknown in (key for key in texts if key not in references):
                raise ValueError(f"{name} has the id {unknown!r}, which the references lack.")
        ids = [key for key in references if all(key in texts for texts in predictions.values())]
        sources = [references[key] for key in ids]
        predictions = {name: [texts[key] for key in ids] for name, texts in predictions.items()}
        left_out = len(references) - len(ids)
    else:
        sources = as_list(references, "references")
        ids, left_out = list(range(len(sources))), 0
    if len(ids) < 2:
        raise ValueError(f"The systems share {len(ids)} rows. A comparison needs at least two.")
    rows = {
        str(name): check_rows(sources, texts, ("references", f"predictions of {name}"))
        for name, texts in predictions.items()
    }
    return ids, rows, left_out


def _figure(value: float, interval: list[float], style: str) -> str:
    return f"{value:{style}} [{interval[0]:{style}}, {interval[1]:{style}}]"
