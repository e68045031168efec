"""Text that was cut and joined from an original, and still knows where each character stood."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ..text.sentences import Span

# A character is borrowed if it was put in to make the text readable alone, as a column's header is.
# It is verbatim if the markup called it code or a link's target, and unprinted if no page shows it.
BORROWED, VERBATIM, UNPRINTED = 1, 2, 4


@dataclass(frozen=True, eq=False)
class Passage:
    """`places` has a row for each character: its start and end in the original, and its flags."""

    text: str
    places: np.ndarray

    @classmethod
    def at(cls, text: str, start: int, flags: int = 0) -> "Passage":
        """Text that stands in the original just as it is."""
        places = np.empty((len(text), 3), dtype=np.int32)
        places[:, 0] = np.arange(start, start + len(text))
        places[:, 1], places[:, 2] = places[:, 0] + 1, flags
        return cls(text, places)

    @classmethod
    def instead_of(cls, text: str, span: Span, flags: int = 0) -> "Passage":
        return cls(text, np.full((len(text), 3), (*span, flags), dtype=np.int32))

    @classmethod
    def joined(cls, parts: Iterable["Passage | str"]) -> "Passage":
        """A plain string among the parts stands nowhere in the original."""
        own = [cls.instead_of(p, (0, 0), BORROWED) if isinstance(p, str) else p for p in parts]
        if len(own) == 1:
            return own[0]
        places = np.concatenate([EMPTY.places, *(part.places for part in own)])
        return cls("".join(part.text for part in own), places)

    def __bool__(self) -> bool:
        return bool(self.text)

    def __getitem__(self, part: slice) -> "Passage":
        return Passage(self.text[part], self.places[part])

    @property
    def span(self) -> Span | None:
        """Where it stands in the original. Borrowed text counts only if there is no other."""
        real = self.places[self.places[:, 1] > self.places[:, 0]]
        own = real[real[:, 2] & BORROWED == 0]
        found = own if len(own) else real
        return (int(found[:, 0].min()), int(found[:, 1].max())) if len(found) else None

    def stripped(self) -> "Passage":
        return self[len(self.text) - len(self.text.lstrip()) : len(self.text.rstrip())]

    def flagged(self, flags: int) -> "Passage":
        return Passage(self.text, self.places | np.array([0, 0, flags], dtype=np.int32))

    def borrowed(self) -> "Passage":
        return self.flagged(BORROWED)

    def printed(self) -> str:
        return "".join(itertools.compress(self.text, (self.places[:, 2] & UNPRINTED == 0).tolist()))

    def verbatim_spans(self) -> list[Span]:
        edges = np.flatnonzero(np.diff(self.places[:, 2] & VERBATIM, prepend=0, append=0)).tolist()
        return list(zip(edges[::2], edges[1::2], strict=True))

    def replacing(self, edits: Iterable[tuple[Span, str]]) -> "Passage":
        """Of edits that overlap, the first in the text is made."""
        parts, place = [], 0
        for (start, end), text in sorted(edits):
            if start >= place:
                old = self[start:end]
                new = old if old.text == text else self.instead_of(text, old.span or (0, 0))
                parts += [self[place:start], new]
                place = end
        return self.joined([*parts, self[place:]]) if parts else self


EMPTY = Passage.at("", 0)


def spaced(parts: Iterable[Passage], space: str = " ") -> Passage:
    pieces: list[Passage | str] = [piece for part in parts for piece in (space, part)]
    return Passage.joined(pieces[1:])
