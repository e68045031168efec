"""What a check returns."""

from typing import Any

from ..explanation.findings import Finding
from ..scoring.result import Result


class CheckResult(Result):
    """`passed` and `findings` have an item for each row, and `scores` are aligned scores."""

    @property
    def findings(self) -> list[list[Finding]]:
        return [list(map(Finding.from_dict, row)) for row in self.details.get("findings", [])]

    @property
    def passed(self) -> list[bool]:
        return [all(f["allowed"] for f in row) for row in self.details.get("findings", [])]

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
        }

    def columns(self) -> dict[str, list[Any]]:
        return {
            "meaningbert_aligned": self.scores,
            "passed": self.passed,
            "reasons": ["; ".join(map(str, row)) for row in self.findings],
            "findings": self.details.get("findings", []),
        }
