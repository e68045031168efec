"""Sets aside what printing adds to a text: page headers, page and line numbers, the contents."""

import itertools
import re
from collections import ChainMap, Counter
from collections.abc import Container, Iterator
from dataclasses import replace

from ..document import FOOTER, HEADER, Document
from ..labels import roman
from ..margins import PAGE_NUMBER, margin_key, without_page_number
from .printed import Line, Page, Part, key_of

# Shares of a page's height: where any header may stand, a repeated one, and no body text.
_ANY, _REPEATED, _OUTERMOST = 0.2, 0.095, 0.035
_ENTRY = re.compile(r"(.*?\w.*?)\s*(?:\. ?){4,}\s*(\d+)")


def without_furniture(pages: list[Page], partner: Document | None) -> list[Page]:
    """The `partner`'s own headers and words settle what one page alone cannot."""
    pages = _without_line_numbers(pages)
    edges = {line: kind for page in pages for line, kind in _edges(page)}
    seen = Counter(
        (kind, *reading)
        for page in pages
        for kind, reading in {
            (edges[line], own) for line in page.lines if line in edges for own in _readings(line)
        }
    )
    aside = partner.aside if partner else []
    known = "".join(margin_key(own.text) for own in aside if own.kind in (HEADER, FOOTER))
    known, often = " ".join(["", *known.split(), ""]), max(2, min(0.4 * len(pages), 4))
    found: dict[Line, str] = {}
    for page in pages:
        repeated: dict[Line, str] = {}
        for line in (line for line in page.lines if line in edges):
            depth = min(line.y, page.height - line.y) / page.height
            for text, offset in _readings(line):
                is_number = not text and (offset == 0 or seen[edges[line], text, offset] > 1)
                is_known = text and not offset and margin_key(text) in known
                count = seen[edges[line], text, offset]
                repeats = count >= often and (
                    depth < _REPEATED or (count > 2 and _is_apart(line, page))
                )
                if (is_number or is_known) and line not in repeated:
                    found.setdefault(line, text)
                elif repeats and line not in found:
                    repeated.setdefault(line, text)
        found |= {
            own: repeated[own]
            for own in repeated
            if _is_outermost(own, page, ChainMap(found, repeated))
        }
        # A browser prints a date, a title and an address at the very edge, with its page number.
        if any(found.get(line) == "" for line in page.lines):
            for line in (own for own in page.lines if own in edges):
                if min(line.y, page.height - line.y) < _OUTERMOST * page.height:
                    found.setdefault(line, line.text)
    _keep_what_the_partner_says(found, pages, partner)
    entries = set(_contents(pages, partner))
    return [
        replace(
            page,
            lines=[line for line in page.lines if line not in found and line not in entries],
            parts=page.parts
            + [Part(edges[o], o.y, found[o], "", True) for o in page.lines if found.get(o)],
        )
        for page in pages
    ]


def _edges(page: Page) -> Iterator[tuple[Line, str]]:
    for kind, sign in ((HEADER, -1), (FOOTER, 1)):
        heights = sorted({sign * round(line.y) for line in page.lines})[:8]
        for line in page.lines:
            depth, own = line.y if sign > 0 else page.height - line.y, sign * round(line.y)
            if depth < _ANY * page.height and own in heights:
                beyond = sum(other < own - line.size / 2 for other in heights)
                # A bare number is a page's only if it stands apart, at the very end.
                is_close = any(2 < other - own < 1.7 * line.size for other in heights)
                if beyond < 3 and not (line.text.isdigit() and (is_close or beyond > 1)):
                    yield line, kind


def _is_apart(line: Line, page: Page) -> bool:
    return not any(2 < abs(own.y - line.y) < 1.8 * line.size for own in page.lines)


def _is_outermost(line: Line, page: Page, furniture: Container[Line]) -> bool:
    """A table's cells repeat too, but other text stands beside or beyond them."""
    sign = 1 if line.y > page.height / 2 else -1
    return all(own in furniture for own in page.lines if sign * (own.y - line.y) > -line.size)


def _readings(line: Line) -> Iterator[tuple[str, int | None]]:
    """Its text, and that without each number that may be the page's, with how far off it is."""
    yield (text := line.text), None
    for number in list(
        re.finditer(rf"(?<![\w.,$£€])(?:\d{{1,5}}|{roman(line.page)})(?![\w,%])", text)
    )[:6]:
        rest = without_page_number(text[: number.start()] + PAGE_NUMBER + text[number.end() :])
        yield rest, int(number[0]) - line.page if number[0].isdecimal() else 0


def _keep_what_the_partner_says(
    found: dict[Line, str], pages: list[Page], partner: Document | None
) -> None:
    """A title may read as the header does, and a table's header is printed on every page."""
    blocks = partner.blocks if partner else []
    missing = Counter(key_of(leaf.passage.printed()) for own in blocks for leaf in own.leaves())
    missing -= Counter(key_of(o.text) for page in pages for o in page.lines if o not in found)
    for line in sorted(found, key=lambda line: (line.page, line.y)):
        if missing[key := key_of(line.text)] > 0:
            missing[key] -= 1
            del found[line]


def _without_line_numbers(pages: list[Page]) -> list[Page]:
    """They stand left of all else on every page, and count its lines."""
    kept = []
    for page in pages:
        numbers, rest = {}, []
        for line in page.lines:
            first, *others = line.words
            gap = others[0].left - first.right if others else line.size
            if first.text.isdecimal() and len(first.text) < 6 and gap > 0.6 * line.size:
                numbers[line] = first
                rest += [replace(line, words=others)] * bool(others)
            else:
                rest.append(line)
        margin = min((line.left for line in rest if line.text[:1].isalpha()), default=0)
        numbers = {line: word for line, word in numbers.items() if word.right < margin}
        ordered = sorted(numbers, key=lambda line: -line.y)
        values = [int(numbers[line].text) for line in ordered]
        steps = {b - a for a, b in itertools.pairwise(values)}
        is_table = any(o.y == p.y and o.right < p.left for o, p in itertools.pairwise(rest))
        if len(values) > 2 and steps in ({1}, {5}, {10}) and not is_table:
            cut = (replace(o, words=o.words[1:]) if o in numbers else o for o in page.lines)
            kept.append(replace(page, lines=[line for line in cut if line.words]))
        elif len(page.lines) > 15:
            return pages
        else:
            kept.append(page)
    return kept


def _contents(pages: list[Page], partner: Document | None) -> Iterator[Line]:
    """An entry repeats a later line, and leads by dots to a page's number."""
    last_page = {key_of(line.text): page.number for page in pages for line in page.lines}
    said = {key_of(own.passage.printed()) for own in partner.blocks} if partner else set()
    for line in (line for page in pages for line in page.lines if "..." in key_of(line.text)):
        entry = _ENTRY.fullmatch(line.text[:400])
        is_entry = entry and last_page.get(key_of(entry[1]), 0) >= line.page
        if entry and is_entry and int(entry[2]) <= len(pages) and key_of(line.text) not in said:
            yield line
