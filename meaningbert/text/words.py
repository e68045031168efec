"""Splits a text into the words that a finding can point at."""

import re

from .sentences import Span

_WORD = re.compile(r"\w+(?:['’]\w+|[.,:]\d+)*|[%$£€?]")


def split_words(text: str) -> list[Span]:
    return [word.span() for word in _WORD.finditer(text)]


def overlaps(span: Span | None, others: list[Span]) -> bool:
    return span is not None and any(span[0] < end and start < span[1] for start, end in others)
