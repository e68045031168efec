"""Finds the structure that people type, and what each block stands under. It knows no format."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import replace

from .document import Block
from .labels import BULLET, LABEL, Counting, is_first, is_step
from .passages import EMPTY, spaced

_BOLD_HEADING, _LONGEST_SHORT_LINE, _DEEPEST_LEAD_IN = 10, 45, 12
_TYPED = re.compile(rf"(?:{BULLET.pattern})\s*|(?P<label>{LABEL.pattern})\s+(?=\S)")
_ONLY_A_RULE = re.compile(r"[-_=*:~.\s]{3,}")


def arranged(blocks: list[Block], in_cell: bool = False) -> list[Block]:
    counting, kept = Counting(), []
    for block in (own for whole in blocks for own in _lines(whole)):
        if block.kind in ("paragraph", "item", "heading"):
            _take_label(block, counting)
        if block.kind == "paragraph" and not in_cell and _is_title(block):
            block.kind, block.level = "heading", _BOLD_HEADING
        if block.kind != "paragraph" or in_cell or not _ONLY_A_RULE.fullmatch(block.passage.text):
            kept.append(block)
    if not in_cell:
        _set_parents([block for block in kept if block.kind != "note"])
    return kept


def _take_label(block: Block, counting: Counting) -> None:
    """A number that does not count, as in "12) patients died", is part of the text."""
    if block.label:
        if not counting.counts(block.label):
            block.passage, block.marker = spaced([block.marker, block.passage]), EMPTY
        return
    typed = _TYPED.match(text := block.passage.text)
    if not typed or typed.end() == len(text):
        return
    label = typed["label"] or ""
    is_decimal = label[-1:].isdigit() and not re.match("[A-Z][a-z ]", text[typed.end() :])
    is_initial = re.fullmatch(r"[A-Z]\.", label) and block.kind == "paragraph" and not block.is_bold
    if not label or (not is_decimal and not is_initial and counting.counts(label)):
        block.passage, block.marker = block.passage[typed.end() :], block.passage[: len(label)]
        if block.kind == "paragraph" and not (label and _is_title(block)):
            block.kind, block.level = "item", 1 + bool(re.search(r"^\(?[a-z]+[.)]", label))


def _is_title(block: Block) -> bool:
    text = block.passage.text
    is_subject = text.startswith(("Subject:", "Re:")) and len(text) < 90
    return is_subject or (block.is_bold and text[-1] not in ".!:" and bool(re.search(r"\w", text)))


def _set_parents(blocks: list[Block]) -> None:
    headings: list[Block] = []
    items: list[Block] = []
    for number, (last, block) in enumerate(itertools.pairwise([None, *blocks])):
        assert block
        if block.kind == "heading":
            headings = [own for own in headings if own.level < block.level]
        block.heading = headings[-1] if headings else None
        if block.kind == "heading":
            headings.append(block)
        if block.kind == "item":
            level = min(block.level, _DEEPEST_LEAD_IN)
            items = [own for own in items if min(own.level, _DEEPEST_LEAD_IN) <= level]
            sibling = items.pop() if items and items[-1].level >= level else None
            block.lead_in = sibling.lead_in if sibling else _as_lead_in(last)
            block.steps = _steps(block, sibling, number)
            items.append(block)
        elif block.kind in ("row", "code"):
            is_later_row = last and block.table and last.table is block.table
            block.lead_in = last.lead_in if last and is_later_row else _as_lead_in(last)
        else:
            items = []


def _steps(item: Block, sibling: Block | None, number: int) -> int | None:
    if not is_step(item.label):
        return None
    goes_on = sibling and sibling.steps is not None and not is_first(item.label)
    return sibling.steps if sibling and goes_on else number


def _as_lead_in(block: Block | None) -> Block | None:
    if not block or block.kind not in ("paragraph", "item"):
        return None
    text = block.passage.text.rstrip(")\"”’'") or "."
    return block if text[-1] == ":" or not (text[-1] in ".!?" or ": " in text) else None


def _lines(block: Block) -> Iterator[Block]:
    """Wrapped lines stay together. A short line before a capital ended on purpose."""
    passage = block.passage
    if block.kind not in ("paragraph", "item") or "\n" not in passage.text:
        yield block
        return
    lines = list(re.finditer(r"\S(?:[^\n]*\S)?", passage.text))
    starts = [0]
    for number, (line, following) in enumerate(itertools.pairwise(lines)):
        is_short = len(line[0]) < _LONGEST_SHORT_LINE and following[0][0].isupper()
        runs_on = re.search(r"\b(?:an?|the|of|to|in|on|at|by|for|with|and|or|from)$", line[0][-6:])
        signs_off = line[0][-1] == "," and len(lines) - number <= 4 and lines[-1][0][-1].isalnum()
        if signs_off and len(following[0].split()) <= 4:
            starts += [line.start()] * bool(line.start() > starts[-1] and is_short)
            break
        typed = _TYPED.match(following[0])
        is_item = typed and (not typed["label"] or line[0][-1] in ".:;!?" or _TYPED.match(line[0]))
        if (is_short and not runs_on) or is_item:
            starts.append(following.start())
    for start, end in itertools.pairwise([*starts, len(passage.text)]):
        marker = EMPTY if start else block.marker
        yield replace(block, passage=passage[start:end].stripped(), marker=marker)
