"""What is known about a pair of texts. The rules read this, and nothing else."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ...documents.document import Document
from ...documents.passages import EMPTY, Passage
from ...text.inputs import Pair
from ...text.sentences import Span
from ..findings import Finding
from .aside import ComparedPart
from .quantities.changes import Changes
from .sentences import Sentence

_LONGEST_QUOTE = 120
_NO_CHANGES = Changes([], [], [], [])


class Reading(NamedTuple):
    """What the models make of one side, given the other.

    `entailment` and `contradiction` are in percent. `doubts` has, for each of `words`, the
    probability that it was lost, added or changed; both are empty if the NLI model has no head.
    """

    passage: Passage
    entailment: float
    contradiction: float
    words: Sequence[Span] = ()
    doubts: Sequence[float] = ()
    markers: Sequence[Span] = ()
    premise: str = ""


Readings = tuple[Reading, Reading]


class Doubt(NamedTuple):
    """A group's sides, read against their partners and then against the wider text.

    A side with no partner has only the second, and then there is no `score`.
    """

    paired: Readings
    wider: Readings
    score: float | None


class Opinion(NamedTuple):
    """`risks` are those of a fault in each side's words."""

    readings: Readings
    score: float
    risk: float
    risks: tuple[float, float]


class Move(NamedTuple):
    """A copy `follows` other sentences than it did. `risk` is that this changes what it says."""

    follows: tuple[Passage, Passage]
    risk: float


class Rehousing(NamedTuple):
    """A group stands under another heading or lead-in. `risk` is that this changes what it says."""

    over: tuple[Sentence | None, Sentence | None]
    readings: Readings
    risk: float


@dataclass(eq=False)
class Evidence:
    """One aligned group. Index 0 is the source's side, and 1 the rewrite's; one may be empty.

    `texts` are the `written` sentences, after any lead-in that they need. `around` has them with
    their neighbours. The spans of `quantities`, `literals` and `signs` are into `texts`, and
    `arrived_elsewhere` has the side and span of each lost or new literal that only moved.
    """

    sentences: tuple[list[Sentence], list[Sentence]]
    written: tuple[Passage, Passage]
    texts: tuple[Passage, Passage]
    score: float
    around: Pair = ("", "")
    quantities: Changes = _NO_CHANGES
    literals: Changes = _NO_CHANGES
    signs: Changes = _NO_CHANGES
    opinion: Opinion | None = None
    arrived_elsewhere: set[tuple[int, Span]] = field(default_factory=set)
    is_read_in_context: bool = False
    doubt: Doubt | None = None
    move: Move | None = None
    rehousing: Rehousing | None = None

    @property
    def is_copy(self) -> bool:
        """Equal as written, and under equal lead-ins."""
        if [own.copy for own in self.sentences[0]] != self.sentences[1] or not self.sentences[1]:
            return False
        read_alone = all(a is b for a, b in zip(self.texts, self.written, strict=True))
        return read_alone or self.texts[0].text.split() == self.texts[1].text.split()

    @property
    def is_topic(self) -> bool:
        """Two headings that only name a topic."""
        return all(own and own[0].role == "framing" for own in self.sentences)

    @property
    def weight(self) -> float:
        """Its share of the score goes by its length. A renamed topic has none."""
        sizes = [len(own.text) for own in self.written if own]
        return 0 if self.is_topic and not self.is_copy else sum(sizes) / len(sizes)


@dataclass(eq=False)
class Case:
    """`reasoning` is what a model wrote before its answer, and `score` that of the content."""

    documents: tuple[Document, Document]
    sentences: tuple[list[Sentence], list[Sentence]]
    reasoning: Passage = EMPTY
    aside: list[ComparedPart] = field(default_factory=list)
    groups: list[Evidence] = field(default_factory=list)
    score: float = 0.0
    cut: bool = False

    @property
    def pair(self) -> Pair:
        return self.documents[0].text, self.documents[1].text

    def whole(self, side: int) -> Passage:
        return Passage.at(self.pair[side], 0)

    @functools.cached_property
    def matches(self) -> list[tuple[Span, Span]]:
        """Where each matched group stands, in the source's order."""
        spans = ([own.span for own in group.written] for group in self.groups)
        return sorted((one, other) for one, other in spans if one and other)

    def owners(self) -> dict[Sentence, Evidence]:
        """The group of each sentence that has a partner."""
        matched = (group for group in self.groups if all(group.sentences))
        return {own: group for group in matched for side in group.sentences for own in side}

    def finding(
        self,
        kind: str,
        message: str,
        parts: Sequence[Passage],
        group: Evidence | None = None,
        risk: float = 1.0,
        about: Sequence[str] = (),
    ) -> Finding:
        """`parts` are the source's and the rewrite's, and stand for {0} and {1} in `message`.

        `about` are further texts that make it this finding and no other, from {2} on.
        """
        # Without the full stop that was put after an item.
        parts = [part[:-1] if part[:-1] and part[-1:].span is None else part for part in parts]
        spans = [part.span for part in parts]
        texts = [span and text[slice(*span)] for text, span in zip(self.pair, spans, strict=True)]
        context = tuple(" ".join(own.text.split()) for own in (group.texts if group else parts))
        quoted = message.format(*map(quote, [*(part.text for part in parts), *about]))
        found = Finding(kind, quoted, spans[0], spans[1], texts[0], texts[1], risk=risk)
        return replace(found, context=context, where=tuple(about))


def on_side(side: int, own: Passage, other: Passage = EMPTY) -> tuple[Passage, Passage]:
    return (other, own) if side else (own, other)


def quote(text: str) -> str:
    line = " ".join(text[: 20 * _LONGEST_QUOTE].split())
    return line if len(line) <= _LONGEST_QUOTE else line[: _LONGEST_QUOTE - 1] + "…"
