"""One thing that is wrong with a rewrite."""

from dataclasses import dataclass
from typing import Any

from ..documents.document import Place, digest_of
from ..text.sentences import Span

_SIDES = ("source", "rewrite")


@dataclass(frozen=True)
class Finding:
    """`source` and `rewrite` are (start, end) in characters, or None where a side has no text.

    `risk` is from 0 to 1, and 1 if a rule is sure. `context` has the sentences that it is about.
    `at` is where it belongs in the rewrite, even if its text was lost, and `place` is that as a
    line, page and heading. `where` tells it from the same change elsewhere in `file`, and
    `relies_on` has passages that may make up for a loss or bear out an addition.
    """

    kind: str
    message: str
    source: Span | None
    rewrite: Span | None
    source_text: str | None
    rewrite_text: str | None
    allowed: bool = False
    risk: float = 1.0
    accepted: bool = False
    context: tuple[str, ...] = ("", "")
    at: int = 0
    place: Place = Place()  # noqa: RUF009 (it is a tuple)
    file: str = ""
    where: tuple[str, ...] = ()
    relies_on: tuple[str, ...] = ()

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> "Finding":
        sides = [saved[name] for name in _SIDES]
        spans = [side and (side["start"], side["end"]) for side in sides]
        texts = [side and side["text"] for side in sides]
        later: dict[str, Any] = {
            name: saved[name] for name in ("allowed", "risk", "accepted", "at") if name in saved
        }
        later |= {n: tuple(saved[n]) for n in ("context", "where", "relies_on") if n in saved}
        later["place"] = Place(**saved.get("place", {}))
        return cls(saved["kind"], saved["message"], spans[0], spans[1], texts[0], texts[1], **later)

    def to_dict(self) -> dict[str, Any]:
        sides = zip((self.source, self.rewrite), (self.source_text, self.rewrite_text), strict=True)
        places = [span and {"start": span[0], "end": span[1], "text": text} for span, text in sides]
        return {
            "kind": self.kind,
            "message": self.message,
            **dict(zip(_SIDES, places, strict=True)),
            "allowed": self.allowed,
            "risk": self.risk,
            "accepted": self.accepted,
            "context": list(self.context),
            "id": self.id,
            "place": self.place._asdict(),
        }

    def stored(self) -> dict[str, Any]:
        """With all that accepting it needs."""
        return self.to_dict() | {"at": self.at, "where": self.where, "relies_on": self.relies_on}

    @property
    def id(self) -> str:
        """It stays the same while the change and its place do."""
        return digest_of(self.file, self.change, self.where)[:8]

    @property
    def change(self) -> tuple[str, tuple[str, ...], str, str]:
        """Its kind, its sentences, and the words of each side."""
        texts = self.source_text, self.rewrite_text
        old, new = (" ".join((texts[n] or "").split()) * bool(self.words(n)) for n in (0, 1))
        return self.kind, self.context, old, new

    def words(self, side: int) -> Span | None:
        """On its other side, an omission or an addition only says where it would belong."""
        return (
            None if self.kind == ("added", "dropped")[side] else (self.source, self.rewrite)[side]
        )

    @property
    def status(self) -> str:
        return " (accepted)" if self.accepted else " (allowed)" * self.allowed

    def __str__(self) -> str:
        return f"{self.kind}{self.status}: {self.message}"
