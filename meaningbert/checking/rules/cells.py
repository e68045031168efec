"""A cell that is emptied or filled, in a row that is otherwise the same."""

import re
from collections.abc import Iterator

from ...documents.passages import Passage
from ..evidence.case import Case, on_side
from ..evidence.sentences import Sentence
from ..findings import Finding

# Its value may have moved to a sentence nearby.
_RISK = 0.9
_CELL = re.compile(r"(.+?)(?:, |$)", re.DOTALL)
_ONE_SIDED = ("dropped", "Left out: “{0}”"), ("added", "Not in the source: “{1}”")


def find(case: Case) -> Iterator[Finding]:
    for group in (own for own in case.groups if own.opinion and all(own.sentences)):
        cells = list(map(_cells, group.sentences))
        for side in (side for side in (0, 1) if all(cells) and {*cells[1 - side]} < {*cells[side]}):
            kind, message = _ONE_SIDED[side]
            for cell in (cells[side][text] for text in cells[side] if text not in cells[1 - side]):
                parts = on_side(side, cell, group.written[1 - side])
                yield case.finding(kind, message, parts, group, _RISK)


def _cells(sentences: list[Sentence]) -> dict[str, Passage]:
    """Each value with its header, if all are rows."""
    rows = sentences if all(own.block.kind == "row" for own in sentences) else []
    cells = (
        own.passage[slice(*cell.span(1))]
        for own in rows
        for cell in _CELL.finditer(own.passage.text)
    )
    return {cell.text: cell for cell in cells if ": " in cell.text}
