"""Reads a text as sentences that know their headings and lead-ins, and finds the copies."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

from ..text.blocks import Block, read_blocks
from ..text.passages import Passage
from ..text.sentences import split_sentences

_REASONING = r"(?:think|thinking|thought|reasoning)>"


@dataclass(eq=False)
class Sentence:
    """`role` is content, framing, or named for a greeting or a sign-off with a name in it."""

    passage: Passage
    block: Block
    heading: "Sentence | None" = None
    lead_in: "Sentence | None" = None
    role: str = "content"
    copy: "Sentence | None" = None

    @property
    def text(self) -> str:
        return " ".join(self.passage.text.split())

    @property
    def is_heading(self) -> bool:
        return self.block.kind == "heading"

    @property
    def is_fragment(self) -> bool:
        return not re.search(r"""[.!?:;,]["”’')]*$""", self.passage.text[-6:])

    @property
    def parents(self) -> list["Sentence"]:
        """What it stands under, the nearest first."""
        parent = self.lead_in or self.heading
        return [parent, *parent.parents] if parent else []


def reasoning_end(text: str) -> int:
    """Where a model's reasoning ends. A chat template may have written its opening tag."""
    if found := re.search(rf"</{_REASONING}|(?=<answer>)", text):
        is_reasoning = found[0] or not re.match(rf"\s*<{_REASONING}", text)
        closing = found if is_reasoning else re.search(rf"</{_REASONING}", text) or found
        return closing.end()
    return len(text) if re.match(rf"\s*<{_REASONING}", text) else 0


def read_sentences(text: str, start: int = 0) -> list[Sentence]:
    """A text with nothing but markup and signs in it is taken as it is."""
    blocks = read_blocks(text, start)
    if not blocks and (whole := Passage.at(text[start:], start).stripped()):
        blocks = [Block("paragraph", whole)]
    sentences: list[Sentence] = []
    last_of: dict[Block | None, Sentence] = {}
    for block in blocks:
        passage, is_prose = block.passage, block.kind in ("paragraph", "item")
        spans = split_sentences(passage.text.replace("\n", " ")) if is_prose else []
        for a, b in spans or [(0, len(passage.text))]:
            parents = last_of.get(block.heading), last_of.get(block.lead_in)
            sentences.append(Sentence(passage[a:b], block, *parents))
        last_of[block] = sentences[-1]
    return sentences


def match_copies(sides: Sequence[list[Sentence]]) -> None:
    """Of equal sentences, those in like surroundings are matched first."""
    texts = [["", *(sentence.text for sentence in side), ""] for side in sides]
    under = [[tuple(parent.text for parent in own.parents) for own in side] for side in sides]
    keys: list[Callable[[int, int], Hashable]] = [
        lambda side, n: (under[side][n], *texts[side][n : n + 3]),
        lambda side, n: (under[side][n], *texts[side][n : n + 2]),
        lambda side, n: (under[side][n], *texts[side][n + 1 : n + 3]),
        lambda side, n: (under[side][n], texts[side][n + 1]),
        lambda side, n: texts[side][n + 1],
    ]
    for key in keys:
        waiting: dict[Hashable, deque[Sentence]] = defaultdict(deque)
        for number, sentence in enumerate(sides[0]):
            if not sentence.copy:
                waiting[key(0, number)].append(sentence)
        for number, sentence in enumerate(sides[1]):
            if not sentence.copy and (same := waiting.get(key(1, number))):
                sentence.copy = same.popleft()
                sentence.copy.copy = sentence


def as_prose(sentences: Sequence[Sentence]) -> list[Passage]:
    """Each with the punctuation that lets it be read beside the next."""
    closed = []
    for own, following in zip(sentences, [*sentences[1:], None], strict=False):
        if not own.is_fragment or (following is None and own.block.kind == "paragraph"):
            mark = ""
        elif following and own in following.parents:
            mark = ":"
        else:
            mark = "," if following and own.block.kind == following.block.kind == "item" else "."
        closed.append(Passage.joined([own.passage, mark]) if mark else own.passage)
    return closed


def spaced(parts: Sequence[Passage]) -> Passage:
    pieces: list[Passage | str] = [piece for part in parts for piece in (" ", part)]
    return Passage.joined(pieces[1:])
