"""Splits a text into sentences that are short enough to score."""

import functools
import itertools
import re
from collections.abc import Callable
from importlib import metadata
from typing import Any

from ..basics.extras import require

Span = tuple[int, int]

_LIST_ITEM = re.compile(r"^[ \t]*(?:[-*•‣◦–]|\d{1,3}[.)])[ \t]+(?=\S)", re.MULTILINE)
# Where to divide a sentence that is too long, best first.
_BREAKS = [re.compile(p) for p in (r"[.!?]\s+|\n", r"[;:]\s+|[。！？；]", r",\s+|[，、]", r"\s+")]

_version = functools.cache(metadata.version)


def require_splitter() -> Any:
    """The Hub copy of the metric may lack it."""
    return require("sentencex")


def splitter_name() -> str:
    """With its version, for a signature."""
    try:
        return f"sentencex-{_version('sentencex')}"
    except metadata.PackageNotFoundError:
        return "none"


def is_paragraph(text: str) -> bool:
    """A rough guess, which needs no splitter."""
    breaks = len(re.findall(r"[a-z)]{2}[\"”’]? ?[.!?][\"”’]?\s+\S", text))
    return breaks >= (1 if len(text.split()) > 40 else 2)


def split_sentences(text: str) -> list[Span]:
    """Character spans that together hold everything but the white space between them."""
    sentencex = require_splitter()
    items = list(_LIST_ITEM.finditer(text))
    found = {b["start_index"] for b in sentencex.get_sentence_boundaries("en", text)}
    # A list item is a unit even without a full stop, and its number is not a sentence.
    starts = found - {item.end() for item in items} | {item.start() for item in items}
    spans: list[Span] = []
    for start, end in itertools.pairwise(sorted({0, len(text), *starts})):
        for span in _stripped(text, start, end):
            if spans and not (_has_words(text, span) and _has_words(text, spans[-1])):
                span = spans.pop()[0], span[1]  # stray punctuation joins its neighbour
            spans.append(span)
    return spans


def divide_to_fit(
    text: str, spans: list[Span], count: Callable[[list[str]], list[int]], limit: int
) -> list[Span]:
    """Divide spans near their middle until each has at most `limit` tokens."""
    fitting = []
    while spans:
        halves = []
        for (start, end), size in zip(spans, count([text[a:b] for a, b in spans]), strict=True):
            if size <= limit or end - start < 2:
                fitting.append((start, end))
            else:
                middle = _best_break(text, start, end)
                halves += [*_stripped(text, start, middle), *_stripped(text, middle, end)]
        spans = halves
    return sorted(fitting)


def _best_break(text: str, start: int, end: int) -> int:
    middle, margin = (start + end) // 2, max(1, (end - start) // 4)
    for pattern in _BREAKS:
        if breaks := [
            match.end() for match in pattern.finditer(text, start + margin, end - margin)
        ]:
            return min(breaks, key=lambda position: abs(position - middle))
    return middle


def _stripped(text: str, start: int, end: int) -> list[Span]:
    piece = text[start:end]
    start += len(piece) - len(piece.lstrip())
    return [(start, start + len(piece.strip()))] if piece.strip() else []


def _has_words(text: str, span: Span) -> bool:
    return any(character.isalnum() for character in text[span[0] : span[1]])
