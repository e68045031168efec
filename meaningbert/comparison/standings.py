"""The figures of one table of systems: against the baseline, and ranked."""

import itertools
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from ..auditing import paired
from ..text.inputs import Row

SIGNIFICANT_BELOW = 0.05
# Holm multiplies the smallest p by the number of tests, and few resamples cannot give a small one.
_RESAMPLES_A_TEST = 200
# With more systems, the table alone shows which pairs differ.
_MOST_DESCRIBED = 10


@dataclass(kw_only=True)
class System:
    """The baseline has no difference, no p and no conclusion."""

    name: str
    mean: float
    interval: list[float]
    difference: float | None = None
    difference_interval: list[float] | None = None
    p_uncorrected: float | None = None
    p: float | None = None
    truncated: int
    copied: float
    length_ratio: float | None
    conclusion: str | None = None


@dataclass(frozen=True)
class Match:
    higher: str
    lower: str
    difference: float
    difference_interval: list[float]
    p_uncorrected: float
    p: float
    conclusion: str


@dataclass(frozen=True)
class Ranking:
    clusters: list[list[str]]
    pairs: list[Match]
    resamples: int


@dataclass(frozen=True)
class Standings:
    """`sign` is -1 for a metric on which lower is better."""

    rows: int
    systems: list[System]
    ranking: Ranking | None
    sign: int

    def to_dict(self) -> dict[str, Any]:
        return {key: own for key, own in asdict(self).items() if own is not None and key != "sign"}

    @property
    def regressions(self) -> list[str]:
        worse = (s for s in self.systems if self.sign * (s.difference or 0) < 0)
        return [system.name for system in worse if (system.p or 0) < SIGNIFICANT_BELOW]

    def order(self) -> list[str]:
        """The baseline first, or in a ranking, the best."""
        clusters = self.ranking.clusters if self.ranking else [[s.name for s in self.systems]]
        return list(itertools.chain(*clusters))

    def named(self, names: Sequence[str]) -> list[System]:
        return sorted(self.systems, key=lambda system: names.index(system.name))

    def beaten_by(self, name: str) -> set[str]:
        pairs = self.ranking.pairs if self.ranking else ()
        sure = ((m.higher, m.lower)[:: self.sign] for m in pairs if m.p < SIGNIFICANT_BELOW)
        return {worse for better, worse in sure if better == name}

    def conclusions(self) -> list[str]:
        """Against the baseline. In a ranking: against the next system, and each that differs."""
        if not self.ranking:
            return [system.conclusion for system in self.systems if system.conclusion]
        neighbours = set(itertools.pairwise(self.order()[:: self.sign]))
        return [
            match.conclusion
            for match in self.ranking.pairs
            if (match.higher, match.lower) in neighbours
            or (match.p < SIGNIFICANT_BELOW and len(self.systems) <= _MOST_DESCRIBED)
        ]


@dataclass(frozen=True)
class Method:
    resamples: int
    seed: int
    rank: bool
    digits: int
    sign: int = 1

    def standings(
        self,
        rows: Mapping[str, Sequence[Row]],
        scores: np.ndarray,
        cut: np.ndarray,
        units: Sequence[Hashable],
    ) -> Standings:
        """`scores` and `cut` are (systems, rows)."""
        totals, sizes = paired.unit_totals(scores, units)
        draws = paired.bootstrap_means(totals, sizes, self.resamples, self.seed)
        systems = [
            System(
                name=name,
                mean=float(scores[n].mean()),
                interval=paired.interval(draws[n]),
                truncated=int(cut[n].sum()),
                copied=_copied(rows[name]),
                length_ratio=_length_ratio(rows[name]),
            )
            for n, name in enumerate(rows)
        ]
        raw = [
            paired.sign_flip_p_value(t - totals[0], self.resamples, self.seed) for t in totals[1:]
        ]
        for n, (uncorrected, p) in enumerate(zip(raw, paired.holm(raw), strict=True), 1):
            own, gap = systems[n], float((scores[n] - scores[0]).mean())
            own.difference, own.difference_interval = gap, paired.interval(draws[n] - draws[0])
            own.p_uncorrected, own.p = uncorrected, p
            facts = gap, own.difference_interval, uncorrected, p
            own.conclusion = self._conclusion(own.name, systems[0].name, *facts)
        ranking = self._ranking(systems, totals, draws) if self.rank else None
        return Standings(len(units), systems, ranking, self.sign)

    def _ranking(self, systems: list[System], totals: np.ndarray, draws: np.ndarray) -> Ranking:
        order = sorted(range(len(systems)), key=lambda n: -systems[n].mean)
        tests = list(itertools.combinations(order, 2))
        resamples = max(self.resamples, _RESAMPLES_A_TEST * len(tests))
        raw = paired.every_pair_p_values(totals, resamples, self.seed)
        corrected = dict(zip(tests, paired.holm([raw[test] for test in tests]), strict=True))
        matches = []
        for a, b in tests:
            gap, interval = systems[a].mean - systems[b].mean, paired.interval(draws[a] - draws[b])
            facts = (
                systems[a].name,
                systems[b].name,
                gap,
                interval,
                float(raw[a, b]),
                corrected[a, b],
            )
            matches.append(Match(*facts, self._conclusion(*facts)))
        clusters: list[list[int]] = [[]]
        corrected |= {(b, a): p for (a, b), p in corrected.items()}
        for system in order[:: self.sign]:
            if any(corrected[above, system] < SIGNIFICANT_BELOW for above in clusters[-1]):
                clusters.append([])
            clusters[-1].append(system)
        return Ranking([[systems[n].name for n in group] for group in clusters], matches, resamples)

    def _conclusion(
        self, name: str, other: str, gap: float, interval: list[float], uncorrected: float, p: float
    ) -> str:
        if interval == [0, 0]:
            return f"{name} and {other} score the same."
        side, excludes_zero = "higher" if gap > 0 else "lower", interval[0] * interval[1] > 0
        opening = f"{name} scores {abs(gap):.{self.digits}f} {side} than {other}"
        shown = f"p = {p:.4f}" if p >= 5e-5 else "p < 0.0001"
        close = "the two methods differ in close cases, and the test decides"
        if p < SIGNIFICANT_BELOW:
            aside = "" if excludes_zero else f", although the interval includes 0: {close}"
            return f"{opening}, a significant difference ({shown}){aside}."
        if uncorrected < SIGNIFICANT_BELOW:
            close = "only p is corrected for making several comparisons"
        aside = f", although the interval excludes 0: {close}" if excludes_zero else ""
        return f"{opening}, which could be chance ({shown}){aside}."


def _copied(rows: Sequence[Row]) -> float:
    """The share of rewrites that are a reference, white space aside."""
    copies = (any(text.split() == source.split() for source in sources) for sources, text in rows)
    return sum(copies) / len(rows)


def _length_ratio(rows: Sequence[Row]) -> float | None:
    """In characters, over all rows."""
    sources = sum(sum(map(len, row.references)) / len(row.references) for row in rows)
    return sum(len(row.prediction) for row in rows) / sources if sources else None
