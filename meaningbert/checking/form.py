"""Faults of a rewrite's form, which need no model: its language, repetition, a list of words."""

import re
from collections.abc import Iterator

from ..explanation.findings import Finding
from ..text.inputs import Pair
from ..text.language import foreign_language
from ..text.sentences import Span, split_sentences
from ..text.word_overlap import FUNCTION_WORDS, stems

# A phrase three times running, or a long one twice.
_LOOP = re.compile(r"(?is)\b([^\W\d].{0,100}?)(?:\W+\1\b){2,}|\b([^\W\d].{18,200}?)\W+\2\b")
_SAME_WORDS = 0.75
_RECENT_SENTENCES = 30


def language_findings(pair: Pair) -> Iterator[Finding]:
    for side, text in enumerate(pair):
        if code := foreign_language(text):
            spans: list[Span | None] = [None, None]
            spans[side], name = (0, len(text)), ("source", "rewrite")[side]
            message = f"The {name} is not in English: it looks like {code!r}"
            yield Finding.at("language", pair, spans[0], spans[1], message)


def form_findings(pair: Pair) -> Iterator[Finding]:
    source, rewrite = pair
    if len(repeats := _repeats(rewrite)) > len(_repeats(source)):
        yield Finding.at("repeated", pair, None, repeats[0], "Said again and again: “{1}”")
    if _is_keyword_list(source, rewrite):
        message = "The rewrite is a list of words, not a statement: “{1}”"
        yield Finding.at("changed", pair, (0, len(source)), (0, len(rewrite)), message)


def _repeats(text: str) -> list[Span]:
    """One span for each time that something is said once more."""
    found = []
    for loop in _LOOP.finditer(text):
        found += [loop.span()] * (loop[0].casefold().count((loop[1] or loop[2]).casefold()) - 1)
    earlier: list[frozenset[str]] = []
    for span in split_sentences(text):
        words = stems(text[slice(*span)]) - FUNCTION_WORDS
        for other in earlier[-_RECENT_SENTENCES:] if len(words) > 2 else ():
            if words <= other and len(words) >= _SAME_WORDS * len(other):
                found.append(span)
                break
        earlier.append(words)
    return found


def _is_keyword_list(source: str, rewrite: str) -> bool:
    before, after = (re.findall(r"\w+", text.casefold()) for text in (source, rewrite))
    had, has = (sum(word in FUNCTION_WORDS for word in words) for words in (before, after))
    copied = sum(map(set(before).__contains__, after))
    return len(after) > 4 and has == 0 and had > len(before) / 5 and copied >= 0.9 * len(after)
