"""Cuts a text into the pieces that a page or a terminal marks."""

import heapq
import itertools
from collections.abc import Iterable

from ...text.sentences import Span


def pieces(text: str, marks: Iterable[tuple[Span, str]], within: Span) -> list[tuple[str, str]]:
    """Each piece with the kind of the narrowest mark on it, or with ""."""
    waiting = sorted(
        (m for m in marks if m[0][0] < within[1] and within[0] < m[0][1]), reverse=True
    )
    inner = (end for span, _ in waiting for end in span if within[0] < end < within[1])
    open_marks: list[tuple[int, int, str]] = []
    found = []
    for start, end in itertools.pairwise(sorted({*within, *inner})):
        while waiting and waiting[-1][0][0] <= start:
            (first, last), kind = waiting.pop()
            heapq.heappush(open_marks, (last - first, last, kind))
        while open_marks and open_marks[0][1] <= start:
            heapq.heappop(open_marks)
        found.append((text[start:end], open_marks[0][2] if open_marks else ""))
    return found
