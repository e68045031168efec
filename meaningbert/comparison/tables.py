"""Sets out the figures of a comparison: one metric in full, or several side by side."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ..reports.tables import Cell
from .measure import Measure
from .standings import SIGNIFICANT_BELOW, Standings, System

Column = tuple[str, list[Cell]]


@dataclass(frozen=True)
class Figures:
    """One metric on one set of rows. A corpus-level one has no `standings`."""

    measure: Measure
    values: dict[str, float | None]
    standings: Standings | None

    def cells(self, order: Sequence[str]) -> list[Cell]:
        style = f".{max(2, self.measure.digits)}f"
        known = [value for value in self.values.values() if value is not None]
        best = (min if self.measure.lower_is_better else max)(known, default=0)
        values = (self.values[name] for name in order)
        shown = ["n/a" if value is None else format(value, style) for value in values]
        return [Cell(text, bold=text == format(best, style)) for text in shown]


def columns_of(table: Sequence[Figures], brief: bool) -> tuple[list[str], list[Column]]:
    """The systems in order, and their cells. `brief` leaves out what would not fit a page."""
    tested = [(own, own.standings) for own in table if own.standings]
    first, lead = tested[0]
    order = lead.order()
    columns = [("Rank", _plain(range(1, len(order) + 1)))] if lead.ranking else []
    if len(table) == 1:
        columns += _in_full(first, lead).items()
    else:
        columns += [(own.measure.name, _marked(own, order)) for own in table]
    for own, standings in tested:
        if any(counts := [system.truncated for system in standings.named(order)]):
            columns.append((f"Cut ({own.measure.name})" if table[1:] else "Cut", _plain(counts)))
    if not brief or (lead.ranking and len(table) == 1):
        systems = lead.named(order)
        ratios = (system.length_ratio for system in systems)
        columns.append(("Copies", _plain(f"{100 * system.copied:.1f} %" for system in systems)))
        columns.append(("Length", _plain("n/a" if r is None else f"{r:.2f}" for r in ratios)))
    return order, columns


def _in_full(figures: Figures, standings: Standings) -> dict[str, list[Cell]]:
    order, digits = standings.order(), max(2, figures.measure.digits)
    systems = standings.named(order)
    means = [
        cell._replace(after=_interval(system.interval, f".{digits}f"))
        for cell, system in zip(figures.cells(order), systems, strict=True)
    ]
    if ranking := standings.ranking:
        clusters = (number for number, names in enumerate(ranking.clusters, 1) for _ in names)
        beaten = _plain(_beaten(standings, name, order) for name in order)
        return {"Mean [95 %]": means, "Beats": beaten, "Cluster": _plain(clusters)}
    style = f"+.{digits}f"
    gaps = (f"{s.difference:{style}}{_interval(s.difference_interval, style)}" for s in systems[1:])
    return {
        "Mean [95 %]": means,
        "Difference [95 %]": _plain(["baseline", *gaps]),
        "p (Holm)": _plain(map(_p, systems)),
    }


def _marked(figures: Figures, order: Sequence[str]) -> list[Cell]:
    if not (standings := figures.standings):
        return figures.cells(order)
    if standings.ranking:
        marks = [(ranks := _beaten(standings, name, order)) and f">{ranks}" for name in order]
    else:
        marks = [
            "*" * (s.p is not None and s.p < SIGNIFICANT_BELOW) for s in standings.named(order)
        ]
    return [c._replace(mark=mark) for c, mark in zip(figures.cells(order), marks, strict=True)]


def _beaten(standings: Standings, name: str, order: Sequence[str]) -> str:
    """The ranks of the systems that are significantly worse, as in 2,4-7."""
    beaten = standings.beaten_by(name)
    runs = itertools.groupby(enumerate(order, 1), lambda ranked: ranked[1] in beaten)
    ranks = ([str(rank) for rank, _ in run] for is_beaten, run in runs if is_beaten)
    return ",".join(f"{run[0]}-{run[-1]}" if run[2:] else ",".join(run) for run in ranks)


def _plain(values: Iterable[object]) -> list[Cell]:
    return [Cell(str(value)) for value in values]


def _p(system: System) -> str:
    return "" if system.p is None else f"{system.p:.4f}" if system.p >= 5e-5 else "<0.0001"


def _interval(ends: list[float] | None, style: str) -> str:
    return f" [{', '.join(format(end, style) for end in ends or ())}]"
