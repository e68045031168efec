"""One thing that is wrong with a rewrite."""

from dataclasses import dataclass
from typing import Any

from ..text.inputs import Pair
from ..text.sentences import Span

KINDS = ("contradicted", "dropped", "added", "changed", "quantity", "repeated", "language")
_LONGEST_QUOTE = 120


@dataclass(frozen=True)
class Finding:
    """`source` and `rewrite` are (start, end) in characters, or None where a side has no text."""

    kind: str
    message: str
    source: Span | None
    rewrite: Span | None
    source_text: str | None
    rewrite_text: str | None
    allowed: bool = False

    @classmethod
    def at(
        cls, kind: str, pair: Pair, source: Span | None, rewrite: Span | None, message: str
    ) -> "Finding":
        """In `message`, {0} and {1} stand for the two texts."""
        texts = [
            span and text[slice(*span)] for text, span in zip(pair, (source, rewrite), strict=True)
        ]
        return cls(
            kind, message.format(*map(_shortened, texts)), source, rewrite, texts[0], texts[1]
        )

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> "Finding":
        sides = saved["source"], saved["rewrite"]
        spans = [side and (side["start"], side["end"]) for side in sides]
        texts = [side and side["text"] for side in sides]
        return cls(
            saved["kind"],
            saved["message"],
            spans[0],
            spans[1],
            texts[0],
            texts[1],
            saved["allowed"],
        )

    def to_dict(self) -> dict[str, Any]:
        sides = {
            "source": (self.source, self.source_text),
            "rewrite": (self.rewrite, self.rewrite_text),
        }
        return {
            "kind": self.kind,
            "message": self.message,
            **{
                n: span and {"start": span[0], "end": span[1], "text": t}
                for n, (span, t) in sides.items()
            },
            "allowed": self.allowed,
        }

    def __str__(self) -> str:
        return f"{self.kind}{' (allowed)' * self.allowed}: {self.message}"


def _shortened(text: str | None) -> str:
    line = " ".join((text or "").split())
    return line if len(line) <= _LONGEST_QUOTE else line[: _LONGEST_QUOTE - 1] + "…"
