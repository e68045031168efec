"""What a check returns."""

import functools
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..reports.tables import one_line
from ..scoring.result import mean_of
from .findings import Finding


class UnreadPart(NamedTuple):
    """`state` is equal, differs, moved or not compared. `place` is in the `side` that is named."""

    kind: str
    state: str
    side: str
    place: str
    text: str


@dataclass(frozen=True)
class Verdict:
    """On one pair. `unlisted_risk` is the highest of the doubts that are too slight to list."""

    findings: tuple[Finding, ...] = ()
    score: float = 0.0
    unlisted_risk: float = 0.0
    reference: int = 0
    unread: tuple[UnreadPart, ...] = ()

    @property
    def faults(self) -> list[Finding]:
        return [finding for finding in self.findings if not finding.allowed]

    @property
    def passed(self) -> bool:
        return not self.faults

    @property
    def risk(self) -> float:
        return max([self.unlisted_risk, *(finding.risk for finding in self.faults)])

    @property
    def feedback(self) -> str:
        """What a language model needs to put the faults right."""
        parts = []
        for number, finding in enumerate(self.faults, 1):
            source, rewrite = (text or "(nothing)" for text in finding.context[:2])
            parts.append(
                f"{number}. Source: {source}\n   Rewrite: {rewrite}\n"
                f"   What differs: {finding.message} [{finding.id}]"
            )
        return "\n".join(parts)


@dataclass(frozen=True)
class CheckResult:
    """Each of its lists has an item for each row."""

    verdicts: list[Verdict]
    signature: str

    @functools.cached_property
    def findings(self) -> list[list[Finding]]:
        return [list(own.findings) for own in self.verdicts]

    @functools.cached_property
    def passed(self) -> list[bool]:
        return [own.passed for own in self.verdicts]

    @functools.cached_property
    def risks(self) -> list[float]:
        """The highest risk of anything that is not allowed, even if it is too low to be listed."""
        return [own.risk for own in self.verdicts]

    @functools.cached_property
    def scores(self) -> list[float]:
        return [own.score for own in self.verdicts]

    @functools.cached_property
    def reasons(self) -> list[str]:
        """The findings on one line, which is empty if there are none."""
        return [one_line("; ".join(map(str, own.findings))) for own in self.verdicts]

    @functools.cached_property
    def feedback(self) -> list[str]:
        """The findings that fail a row, with their sentences, as text for a language model."""
        return [own.feedback for own in self.verdicts]

    @functools.cached_property
    def references(self) -> list[int]:
        """Which of a row's sources its findings are about."""
        return [own.reference for own in self.verdicts]

    @functools.cached_property
    def unread(self) -> list[list[UnreadPart]]:
        """What no model read, and whether it could be compared."""
        return [list(own.unread) for own in self.verdicts]

    @property
    def mean(self) -> float | None:
        return mean_of(self.scores)

    def __bool__(self) -> bool:
        return all(self.passed)

    def to_dict(self) -> dict[str, Any]:
        return {
            "format": 1,
            "passed": self.passed,
            "failures": self.passed.count(False),
            "findings": [[finding.to_dict() for finding in row] for row in self.findings],
            "reference": self.references,
            "scores": self.scores,
            "hashcode": self.signature,
            "risks": self.risks,
            "unread": [[part._asdict() for part in row] for row in self.unread],
            "feedback": self.feedback,
        }

    def columns(self) -> dict[str, list[Any]]:
        return {
            "meaningbert_aligned": self.scores,
            "passed": self.passed,
            "reasons": self.reasons,
            "findings": [[finding.to_dict() for finding in row] for row in self.findings],
            "risk": self.risks,
            "unread": [describe_unread(row) for row in self.unread],
            "feedback": self.feedback,
        }

    @classmethod
    def joined(cls, parts: Iterable["CheckResult"], signature: str) -> "CheckResult":
        return cls([verdict for part in parts for verdict in part.verdicts], signature)

    def by_row(self) -> list["CheckResult"]:
        return [CheckResult([verdict], self.signature) for verdict in self.verdicts]

    def stored(self) -> dict[str, Any]:
        """For a resume file, or another process."""
        findings = [[finding.stored() for finding in row] for row in self.findings]
        rest = [[own.unlisted_risk, own.reference, own.unread] for own in self.verdicts]
        return {"scores": self.scores, "findings": findings, "rest": rest}

    @classmethod
    def restored(cls, saved: dict[str, Any], signature: str) -> "CheckResult":
        rows = zip(saved["findings"], saved["scores"], saved["rest"], strict=True)
        verdicts = [
            Verdict(
                tuple(map(Finding.from_dict, findings)),
                score,
                risk,
                reference,
                tuple(map(UnreadPart._make, unread)),
            )
            for findings, score, (risk, reference, unread) in rows
        ]
        return cls(verdicts, signature)


def describe_unread(parts: Iterable[UnreadPart]) -> str:
    """One or two sentences, or nothing if all was read."""
    kinds: dict[bool, Counter[tuple[str, str]]] = {True: Counter(), False: Counter()}
    for part in parts:
        is_compared = part.state != "not compared"
        kinds[is_compared][part.kind, "" if is_compared else f" in the {part.side}"] += 1
    titles = {False: "Not compared", True: "Compared, but not read"}
    return " ".join(
        f"{title}: {', '.join(f'{kind} ({n:,}{side})' for (kind, side), n in kinds[own].items())}."
        for own, title in titles.items()
        if kinds[own]
    )
