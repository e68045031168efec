"""Reads a document as sentences that know their headings, lead-ins and footnotes."""

import bisect
import itertools
import re
from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass, field

from ...documents.document import Block, Document
from ...documents.passages import Passage
from ...documents.tables import header_key, header_rows, row_sentences
from ...text.sentences import divide_to_fit, split_sentences

# Emoji, less those that say yes, no, or how things stand.
PICTURE = (
    "(?:(?![✅✓✔☐☑☒❌❎✗✘✖🚫⛔🗹🔴🔵🟠-🟫⚪⚫])"
    "[\U0001f000-\U0001faff\u2600-\u27bf\u2b50\u231a-\u23ff\ufe0f\u200d\u20e3])+"
)
_PICTURES = re.compile(f"({PICTURE}) ?")


@dataclass(eq=False)
class Sentence:
    """`role` is content, framing, or named for a greeting or a sign-off with a name in it.

    `pictures` are the emoji that decorate it, `note_on` the sentences that a footnote is about,
    and `answers` the question just before it.
    """

    passage: Passage
    block: Block
    heading: "Sentence | None" = None
    lead_in: "Sentence | None" = None
    role: str = "content"
    copy: "Sentence | None" = None
    pictures: list[Passage] = field(default_factory=list)
    note_on: list["Sentence"] = field(default_factory=list)
    answers: "Sentence | None" = None

    def __post_init__(self) -> None:
        self.set(self.passage)

    def set(self, passage: Passage) -> None:
        """`text` is the same however a sentence is wrapped."""
        self.passage, is_code = passage, self.block.kind == "code"
        self.text = passage.text if is_code else " ".join(passage.text.split())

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


Sides = tuple[list[Sentence], list[Sentence]]


def read_sides(documents: tuple[Document, Document]) -> Sides:
    """A first row is a header in both documents if either says that it is."""
    tables = dict.fromkeys(block.table for own in documents for block in own.blocks if block.table)
    headers = {header_key(table) for table in tables if header_rows(table)}
    return read_sentences(documents[0], headers), read_sentences(documents[1], headers)


def read_sentences(document: Document, headers: Set[str] = frozenset()) -> list[Sentence]:
    """A string with nothing but markup in it is taken as it is."""
    sentences: list[Sentence] = []
    last_of: dict[Block | None, Sentence] = {}
    pictures: list[Passage] = []
    for block, whole in _passages(document, headers):
        is_prose = block.kind in ("paragraph", "item", "note")
        spans = split_sentences(whole.text.replace("\n", " ")) if is_prose else []
        for passage in [whole[start:end] for start, end in spans] or [whole]:
            found = [] if block.kind in ("row", "code") else list(_PICTURES.finditer(passage.text))
            pictures += [passage[slice(*own.span(1))] for own in found]
            if (
                passage := passage.replacing((own.span(), "") for own in found).stripped()
                if found
                else passage
            ):
                parents = last_of.get(block.heading), last_of.get(block.lead_in)
                sentences.append(Sentence(passage, block, *parents))
                last_of[block] = sentences[-1]
            if sentences:
                sentences[-1].pictures, pictures = sentences[-1].pictures + pictures, []
    _tie_notes(sentences)
    for last, own in itertools.pairwise(sentences):
        if last.text[-1] == "?" != own.text[-1] and not own.is_heading:
            own.answers = last
    if (
        not (sentences or document.aside)
        and document.format == "string"
        and document.original is None
    ):
        whole = Passage.at(document.text, 0).stripped()
        return [Sentence(whole, Block("paragraph", whole))] if whole else []
    return sentences


def divided_to_fit(
    sentences: list[Sentence], count: Callable[[list[str]], list[int]], limit: int
) -> list[Sentence]:
    """One that is too long for a model is read in parts, and stays itself as the first."""
    fitting = []
    for own in sentences:
        whole, spans = own.passage, [(0, len(own.passage.text))]
        if not own.copy and len(whole.text.encode()) > limit:
            spans = divide_to_fit(whole.text, spans, count, limit)
            own.set(whole[slice(*spans[0])])
        rest = (whole[slice(*span)] for span in spans[1:])
        fitting += [own, *(Sentence(part, own.block, own.heading, own.lead_in) for part in rest)]
    return fitting


def as_prose(sentences: Sequence[Sentence]) -> list[Passage]:
    """Each with the punctuation that lets it be read beside the next."""
    closed = []
    for own, following in zip(sentences, [*sentences[1:], None], strict=False):
        goes_on = following and following.block is own.block
        if not own.is_fragment or goes_on or (not following and own.block.kind == "paragraph"):
            mark = ""
        elif following and own in following.parents:
            mark = ":"
        else:
            mark = "," if following and own.block.kind == following.block.kind == "item" else "."
        closed.append(Passage.joined([own.passage, mark]) if mark else own.passage)
    return closed


def _passages(document: Document, headers: Set[str]) -> Iterator[tuple[Block, Passage]]:
    for table, blocks in itertools.groupby(document.blocks, lambda block: block.table):
        yield from row_sentences(table, headers) if table else ((b, b.passage) for b in blocks)


def _tie_notes(sentences: list[Sentence]) -> None:
    notes = [own for own in sentences if own.block.marks]
    spans = ((own.passage.span, own) for own in (sentences if notes else ()))
    starts = {span[0]: own for span, own in spans if span}
    ordered = sorted(starts)
    for note in notes:
        places = (max(0, bisect.bisect_left(ordered, mark) - 1) for mark in note.block.marks)
        note.note_on = [starts[ordered[place]] for place in places]
