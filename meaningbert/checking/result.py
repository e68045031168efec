"""What a check returns."""

from typing import Any

from ..reports.tables import one_line
from ..scoring.result import Result
from .findings import Finding


class CheckResult(Result):
    """`passed`, `risks`, `reasons` and `findings` have an item for each row, as have the aligned
    `scores`.
    """

    @property
    def findings(self) -> list[list[Finding]]:
        return [list(map(Finding.from_dict, row)) for row in self.details.get("findings", [])]

    @property
    def passed(self) -> list[bool]:
        return [all(f["allowed"] for f in row) for row in self.details.get("findings", [])]

    @property
    def risks(self) -> list[float]:
        """The highest risk of anything that is not allowed, even if it is too low to be listed."""
        rows = zip(*(self.details.get(n, []) for n in ("findings", "unlisted_risk")), strict=True)
        return [max([low, *(f["risk"] for f in row if not f["allowed"])]) for row, low in rows]

    @property
    def reasons(self) -> list[str]:
        """Each row's findings on one line, which is empty if it has none."""
        return [one_line("; ".join(map(str, row))) for row in self.findings]

    @property
    def references(self) -> list[int]:
        """Which of a row's sources its findings are about."""
        return self.details.get("reference", [])

    def __bool__(self) -> bool:
        return all(self.passed)

    def to_dict(self) -> dict[str, Any]:
        return {
            "format": 1,
            "passed": self.passed,
            "failures": self.passed.count(False),
            "findings": self.details.get("findings", []),
            "reference": self.references,
            "scores": self.scores,
            "hashcode": self.signature,
            "risks": self.risks,
        }

    def columns(self) -> dict[str, list[Any]]:
        return {
            "meaningbert_aligned": self.scores,
            "passed": self.passed,
            "reasons": self.reasons,
            "findings": self.details.get("findings", []),
            "risk": self.risks,
        }
