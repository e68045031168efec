"""A text's headings, paragraphs, list items, table rows and code, without their markup."""

import itertools
import re
import unicodedata
from dataclasses import dataclass, field

from .markup import UNREAD, Tag, read_markup
from .passages import VERBATIM, Passage

_INLINE = "a abbr b cite code em font i ins kbd mark small span strong sub sup u answer"
_BOLD_HEADING, _LONGEST_SHORT_LINE = 7, 45
_LABEL = re.compile(r"(?i:step \d+ ?[.:)–—-])\s*|\(?[a-z]\)\s+")
_HEADING_NUMBER = re.compile(r"\d\d?[.)] +|\d\d?(?:\.\d\d?)+\.? +(?=[A-Z][a-z])")
_FOOTNOTE_OR_BOX = re.compile(r"\[\^\w+\]:?|^\[[ x]\] ")
# Emoji, less the ticks and crosses, which say yes and no.
_PICTURES = re.compile(
    "(?![✅✓✔☑❌❎✗✘✖🚫⛔])"
    "[\U0001f000-\U0001faff\u2600-\u27bf\u2b50\u231a-\u23ff\ufe0f\u200d\u20e3]+ ?"
)


@dataclass(eq=False)
class Block:
    """`kind` is heading, paragraph, item, row or code.

    `heading` and `lead_in` are the blocks that it stands under. The steps of one numbered list
    have the same `steps`. A row has its `cells` as well.
    """

    kind: str
    passage: Passage
    level: int = 0
    heading: "Block | None" = None
    lead_in: "Block | None" = None
    steps: int | None = None
    cells: list[tuple[Passage, Passage]] = field(default_factory=list)


def read_blocks(text: str, start: int = 0) -> list[Block]:
    """What comes before `start` is left out."""
    builder = _Builder()
    for event in read_markup("\n" * start + text[start:]):
        builder.tag(event) if isinstance(event, Tag) else builder.add(event)
    builder.end_block()
    return builder.blocks


class _Builder:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self._pieces: list[Passage | str] = []
        self._open = dict.fromkeys([*UNREAD, "pre", "code", "kbd", "strong", "b", "li"], 0)
        self._all_bold, self._level = True, 0
        self._target: Passage | None = None
        self._link_start = 0
        self._headings: list[Block] = []
        self._lists: list[tuple[Block | None, int | None]] = []
        self._cells: list[Passage] | None = None
        self._headers: list[Passage] | None = None
        self._table_lead_in: Block | None = None
        self._has_rows = False

    def add(self, piece: Passage) -> None:
        if not any(self._open[name] for name in UNREAD):
            if self._open["pre"] or self._open["code"] or self._open["kbd"]:
                piece.places[:, 2] |= VERBATIM * (piece.text != "\n")
            is_bold = self._open["strong"] or self._open["b"]
            self._all_bold &= bool(is_bold) or not re.search(r"\w", piece.text)
            self._pieces.append(piece)

    def tag(self, tag: Tag) -> None:
        name = tag.name
        if name == "a":
            self._link(tag)
        elif name == "sup" and tag.opens:
            self._pieces.append("^")  # or 10² would be 102
        elif name in ("td", "th", "tr", "table"):
            self._table(tag)
        elif name == "br" or (self._cells is not None and name in ("p", "li")):
            self._pieces.append("\n")
        elif name not in (*_INLINE.split(), *UNREAD) and self._cells is None:
            self.end_block()
            if re.fullmatch(r"h\d", name):
                self._level = int(name[1]) * tag.opens
            elif name in ("ol", "ul") and tag.opens:
                self._lists.append((self._lead_in(), len(self.blocks) if name == "ol" else None))
            elif name in ("ol", "ul"):
                del self._lists[-1:]
        if name in self._open:
            self._open[name] = max(0, self._open[name] + (1 if tag.opens else -1))

    def end_block(self) -> None:
        is_bold, passage = self._all_bold, self._taken()
        if self._open["pre"]:
            self._append(Block("code", passage, lead_in=self._lead_in()))
        elif self._level:
            self._append(Block("heading", passage, self._level))
        else:
            for line in _lines(passage):
                is_title = is_bold and not self._lists and line.text[-1] not in ".!:"
                is_title |= line.text.startswith(("Subject:", "Re:")) and len(line.text) < 90
                kind = "heading" if is_title else "item" if self._lists else "paragraph"
                lead_in, steps = self._lists[-1] if self._lists else (None, None)
                self._append(Block(kind, line, _BOLD_HEADING * is_title, None, lead_in, steps))

    def _append(self, block: Block) -> None:
        label = _LABEL.match(block.passage.text) if block.kind != "code" else None
        if label and block.kind == "paragraph":
            last = self.blocks[-1] if self.blocks else block
            follows = last.kind == "item"
            block.kind, block.lead_in = "item", last.lead_in if follows else self._lead_in()
            if label[0][:4].lower() == "step":
                block.steps = last.steps if follows and last.steps is not None else len(self.blocks)
        if label := label or (_HEADING_NUMBER.match(block.passage.text) if block.level else None):
            block.passage = block.passage[label.end() :]
        if not any(unicodedata.category(c)[0] in "LNS" for c in block.passage.text):
            return
        while block.level and self._headings and self._headings[-1].level >= block.level:
            self._headings.pop()
        block.heading = self._headings[-1] if self._headings else None
        self._headings += [block] * bool(block.level)
        self.blocks.append(block)

    def _taken(self) -> Passage:
        passage, self._pieces, self._all_bold = Passage.joined(self._pieces), [], True
        for pattern in () if self._open["pre"] else (_PICTURES, _FOOTNOTE_OR_BOX):
            found = pattern.finditer(passage.text)
            passage = passage.replacing((match.span(), "") for match in found)
        return passage.stripped()

    def _lead_in(self) -> Block | None:
        last = self.blocks[-1] if self.blocks else None
        if not last or last.kind != ("item" if self._lists else "paragraph"):
            return None
        text = last.passage.text
        return last if text[-1] == ":" or not (text[-1] in ".!?" or ": " in text) else None

    def _link(self, tag: Tag) -> None:
        if tag.opens:
            self._target, self._link_start = tag.target, len(self._pieces)
        elif self._target and re.match("#(?:fn|footnote|cite)", self._target.text):
            is_raised = self._pieces[self._link_start - 1 : self._link_start] == ["^"]
            del self._pieces[self._link_start - is_raised :]  # a footnote's mark
            self._target = None
        elif target := tag.target or self._target:
            shown = "".join(p if isinstance(p, str) else p.text for p in self._pieces[-9:])
            is_shown = shown.endswith(target.text.removeprefix("mailto:"))
            if not is_shown and not target.text.startswith("data:"):
                self._pieces += [" (", target, ")"]
            self._target = None

    def _table(self, tag: Tag) -> None:
        if tag.name in ("td", "th"):
            if self._cells is not None and ((cell := self._taken()) or not tag.opens):
                self._cells.append(cell)  # HTML may leave a cell open
            return
        if self._cells is None:
            self.end_block()
        elif cells := [*self._cells, *filter(None, [self._taken()])]:
            if self._headers is None:
                self._headers = cells
            else:
                self._row(self._headers, cells)
        self._cells = [] if tag.name == "tr" and tag.opens else None
        if tag.name == "table":
            if self._headers and not self._has_rows:
                self._row([], self._headers)
            self._headers, self._has_rows, self._table_lead_in = None, False, self._lead_in()

    def _row(self, headers: list[Passage], cells: list[Passage]) -> None:
        headers = headers + [Passage.joined("")] * len(cells)
        own = list(zip(headers, cells, strict=False))
        parts: list[Passage | str] = []
        for header, cell in own:
            parts += [header.borrowed(), ": "] if header and cell else []
            parts += [cell, ", "] if cell else []
        row = Passage.joined(parts[:-1])
        self._append(Block("row", row, lead_in=self._table_lead_in, cells=own))
        self._has_rows = True


def _lines(passage: Passage) -> list[Passage]:
    """Wrapped lines stay together. A short line before a capital ended on purpose."""
    lines = list(re.finditer(r"\S(?:[^\n]*\S)?", passage.text))
    starts = [0]
    for number, (line, following) in enumerate(itertools.pairwise(lines)):
        is_short = len(line[0]) < _LONGEST_SHORT_LINE and following[0][0].isupper()
        runs_on = re.search(r"\b(?:an?|the|of|to|in|on|at|by|for|with|and|or|from)$", line[0])
        signs_off = line[0][-1] == "," and len(lines) - number <= 4 and lines[-1][0][-1].isalnum()
        is_signature = signs_off and len(following[0].split()) <= 4
        if is_signature:
            starts += [line.start()] * bool(line.start() > starts[-1] and is_short)
            break
        if (is_short and not runs_on) or _LABEL.match(following[0]):
            starts.append(following.start())
    ends = [*starts[1:], len(passage.text)]
    return [own for a, b in zip(starts, ends, strict=True) if (own := passage[a:b].stripped())]
