"""Compares what must be copied letter for letter: addresses, placeholders, code, references."""

import difflib
import re
from collections.abc import Sequence
from typing import NamedTuple

from ...documents.passages import Passage
from ...text.sentences import Span
from ...text.words import overlaps
from .quantities.changes import Changes

_END = r"""[^\s<>"”]*[^\s<>"”'’.,;:!?)\]*]"""
_FILES = "py|js|ts|json|ya?ml|toml|ini|cfg|conf|txt|md|csv|tsv|xml|html?|pdf|docx?|xlsx?|zip|sh|exe"
_DIALLED = (
    r"(?<![\w.,/-])(?!\d{4}-\d\d-\d\d\b|[1-9]\d{0,2}(?: \d{3})+\b(?![ -]\d)|[1-9]\d*000\b)"
    r"(?:\+\d[\d ().-]{6,20}\d|(?:\(\d{2,5}\) ?|0\d{2,4}[ -]|\d{3,4}[ -](?=\d{3,4}[ -]\d{3}))"
    r"\d[\d -]{4,20}\d|\d{3}\.\d{3}\.\d{4}|\d{3}-(?!\d000)\d{4}|\d{7,}|0\d{3,})(?![.,]?\d)"
)
_CERTAIN = re.compile(
    "|".join(
        (
            rf"\b(?:(?:https?|ftp)://|www\.){_END}",
            r"(?<![\w.+-])[\w.+-]+@\w[\w-]*(?:\.[\w-]+)+|(?<!\w)@\w{3,}",
            rf"(?<![\w.-])(?:[a-z\d-]+\.)+(?:com|org|net|gov|edu|io|uk|eu)\b(?:/{_END})?",
            r"\{\{[^{}\n]{1,60}\}\}|\$?\{[\w.:]{0,60}\}|%\(\w+\)[sd]|(?<!\w)%(?:\d\$)?[sd]\b",
            r"<[A-Za-z][\w-]*>|\$[A-Z][A-Z_]{2,}|(?<!\S)--[a-z][\w-]+",
            r"\b_*[A-Za-z]{2,}(?:_[A-Za-z\d]{2,})+_*\b|\b__\w+__\b",
            rf"(?<![\w/])(?:~|\.\.?)?/[\w.-]+/{_END}|\b[A-Z]:\\{_END}",
            rf"(?<![\w./-])[\w/-]+\.(?:{_FILES})\b",
            r"\bv\d+(?:\.\d+)+|(?<![\d.])(?!\d\d?\.\d\d?\.\d{4}\b)\d+(?:\.\d+){2,}",
            r"#[A-Z-]*\d{3,}[\w-]*|\b[A-Z]{1,5}-?\d{4,}(?:-?[A-Z\d]+)*\b",
            _DIALLED,
            # A word with a sign that prose has no use for, and the letters of mathematics.
            r"(?<!\S)(?=[^\s\\]{0,60}(?:\[\^|\\[A-Za-z]))\S*[^\s.,;:!?]|[\U0001d400-\U0001d7ff]+",
        )
    )
)
# A rewrite may well leave these out, as it may "H1N1". It may not respell them.
_LIKELY = re.compile(
    r"\b(?=[A-Z\d-]{4})[A-Z]+-?\d[A-Z\d]*\b|\b[A-Z]{7,}\b"
    r"|(?:\b(?i:version|release|section|clause|order|account|invoice|ticket|code|reference) "
    r"|(?<=[a-z] )[A-Zi][A-Za-z]+ (?=\d+\.\d+(?:[.,]?$|[.,] | (?:or|and|first|is|to)\b)))"
    r"(?P<number>\d+(?:\.\d+)+|\d{4,})\b"
)
_TOKEN = re.compile(r"""[^\s<>"“”(\[]*[^\s<>"”'’.,;:!?)\]]""")
_NEAR_SPELLING = 0.6


class Literal(NamedTuple):
    span: Span
    text: str
    is_certain: bool = True


def find_literals(passage: Passage, protect: Sequence[str] = ()) -> list[Literal]:
    text, spans = passage.text, passage.verbatim_spans()
    for pattern in (*map(_whole, sorted(protect, key=len, reverse=True)), _CERTAIN):
        spans += [m.span() for m in pattern.finditer(text) if not overlaps(m.span(), spans)]
    likely = (m.span("number" if m["number"] else 0) for m in _LIKELY.finditer(text))
    return sorted(
        [Literal(span, text[slice(*span)]) for span in spans]
        + [Literal(span, text[slice(*span)], False) for span in likely if not overlaps(span, spans)]
    )


def compare_literals(texts: tuple[Passage, Passage], protect: Sequence[str] = ()) -> Changes:
    found = [find_literals(passage, protect) for passage in texts]
    equal: list[tuple[Span, Span]] = []
    missing: list[list[Literal]] = [[], []]
    for side in (0, 1):
        taken: list[Span] = []
        for own in found[side]:
            places = _whole_places(own.text, texts[1 - side].text, found[1 - side])
            if place := next((p for p in places if p not in taken), places and places[0]):
                taken.append(place)
                equal.append((own.span, place) if side == 0 else (place, own.span))
            if not places or taken.count(places[0]) > 1:
                missing[side].append(own._replace(is_certain=own.is_certain and not places))
    replaced = _replacements(missing, texts)
    kept = [
        pair for pair in dict.fromkeys(equal) if not overlaps(pair[0], [a for a, _ in replaced])
    ]
    lost, new = ([own.span for own in side if own.is_certain] for side in missing)
    return Changes(sorted(replaced), kept, lost, new)


def literal_key(literal: str) -> str:
    """The same for each spelling that `is_in` takes as equal."""
    digits = re.sub(r"[ ().+-]", "", literal)
    is_number = digits.isdigit() and len(digits) >= 7
    return digits if is_number else re.sub(r"^v(?=\d)|^#|^mailto:", "", literal)


def is_in(literal: str, text: str) -> bool:
    is_there = _places_of(literal, text)
    return bool(is_there and _whole_places(literal, text, find_literals(Passage.at(text, 0))))


def _whole_places(literal: str, text: str, literals: list[Literal]) -> list[Span]:
    """Not as a part of a longer literal."""
    longer = [own.span for own in literals if own.is_certain and not _same(literal, own.text)]
    return [place for place in _places_of(literal, text) if not _within(place, longer)]


def _places_of(literal: str, text: str) -> list[Span]:
    """A long number may be spaced in another way, and a version may lose its "v"."""
    if re.fullmatch(r"[\d ().+-]+", literal) and len(digits := re.sub(r"\D", "", literal)) >= 7:
        numbers = re.finditer(r"[+(]?\d(?:[ ().,-]{0,2}\d)*", text)
        if found := [own.span() for own in numbers if re.sub(r"\D", "", own[0]) == digits]:
            return found
    bare = re.sub(r"^v(?=\d)|^#|^mailto:", "", literal)
    optional = "(?:v|#)?" if re.match(r"[A-Z-]*\d", bare) else ""
    return [own.span() for own in _whole(bare, optional).finditer(text)]


def _whole(term: str, opening: str = "") -> re.Pattern[str]:
    if "\n" in term:  # in a block of code, the indentation counts
        lines = (re.escape(line.rstrip()) for line in term.splitlines() if line.strip())
        return re.compile(r"(?:[ \t]*\n)+".join(lines))
    words = r"\s+".join(map(re.escape, term.split()))
    return re.compile(rf"(?<!\w){opening}(?<!\d\.){words}(?!\w|\.\d)")


def _same(literal: str, other: str) -> bool:
    return (0, len(other)) in _places_of(literal, other)


def _within(span: Span, others: list[Span]) -> bool:
    return any(a <= span[0] and span[1] <= b and (a, b) != span for a, b in others)


def _replacements(
    missing: list[list[Literal]], texts: tuple[Passage, Passage]
) -> list[tuple[Span, Span]]:
    """Pairs what is missing with its nearest spelling, and takes those pairs out of `missing`."""
    options = [list(side) for side in missing]
    for side in (0, 1) if any(missing) else ():
        own = [literal.span for literal in missing[side]]
        options[side] += [
            Literal(token.span(), token[0], False)
            for token in _TOKEN.finditer(texts[side].text)
            if not overlaps(token.span(), own) and not _places_of(token[0], texts[1 - side].text)
        ]
    pairs = {(a, b) for a in missing[0] for b in options[1]}
    pairs |= {(a, b) for a in options[0] for b in missing[1]}
    nearness = {
        (a, b): difflib.SequenceMatcher(None, a.text[:300], b.text[:300]).ratio() for a, b in pairs
    }
    replaced: list[tuple[Span, Span]] = []
    for a, b in sorted(pairs, key=lambda p: (-p[0].is_certain - p[1].is_certain, -nearness[p], p)):
        is_free = a.text != b.text and all(a.span != x and b.span != y for x, y in replaced)
        is_near = nearness[a, b] >= _NEAR_SPELLING and _is_respelled(a, b)
        if is_free and (is_near or (a.is_certain and b.is_certain)):
            replaced.append((a.span, b.span))
    for side in (0, 1):
        missing[side] = [own for own in missing[side] if all(own.span != p[side] for p in replaced)]
    return replaced


def _is_respelled(a: Literal, b: Literal) -> bool:
    """ "COVID-19" may become "Covid" or "COVID19", but not "COVID-18"."""
    if a.is_certain or b.is_certain:
        return True
    plain = [re.sub(r"[ ,\u2010-\u2015-]", "", own.text.casefold()) for own in (a, b)]
    is_coded = all(re.search(r"\d", own.text) for own in (a, b)) or (a.text + b.text).isupper()
    return is_coded and plain[0].removesuffix("s") != plain[1].removesuffix("s")
