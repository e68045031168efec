"""A cell that is emptied or filled, in a row that is otherwise the same."""

from collections.abc import Iterator

from ..evidence.case import Case, on_side
from ..findings import Finding

# Its value may have moved to a sentence nearby.
_RISK = 0.9


def find(case: Case) -> Iterator[Finding]:
    for group in (own for own in case.groups if own.opinion and all(own.sentences)):
        if any(len(side) > 1 or side[0].block.kind != "row" for side in group.sentences):
            continue
        rows = [side[0].passage for side in group.sentences]
        cells = [row.text.split(", ") for row in rows]
        for side in (side for side in (0, 1) if set(cells[1 - side]) < set(cells[side])):
            for text in (own for own in cells[side] if own not in cells[1 - side] and ": " in own):
                cell = rows[side][(start := rows[side].text.find(text)) : start + len(text)]
                kind, message = (
                    ("dropped", "Left out: “{0}”"),
                    ("added", "Not in the source: “{1}”"),
                )[side]
                yield case.finding(kind, message, on_side(side, cell, rows[1 - side]), group, _RISK)
