"""What a training run achieved, on rows that it did not train on."""

from dataclasses import asdict, dataclass
from typing import Any

from ..auditing.markdown import audit_markdown, side_by_side
from ..auditing.report import Audit, Contrast


@dataclass(frozen=True)
class Outcome:
    """`before` is the audit of the checkpoint that the run went on from, on the same rows."""

    split: str
    after: Audit
    before: Audit | None
    contrasts: list[Contrast]

    def to_dict(self) -> dict[str, Any]:
        facts = self.after.to_dict(split=self.split)
        if self.before:
            facts |= {"before": self.before.to_dict(), "contrasts": [*map(asdict, self.contrasts)]}
        return facts

    def to_markdown(self) -> str:
        parts = [audit_markdown(self.after)]
        if self.before:
            both = {"before": self.before, "after": self.after}
            parts[:0] = side_by_side(both, self.contrasts), "After training:"
        if self.split == "dev":
            parts.append(
                "There is no test split. These rows chose the weights, which flatters them."
            )
        return "\n\n".join(parts)
