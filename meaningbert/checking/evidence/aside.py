"""Compares the parts that the readers set aside."""

import itertools
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from typing import NamedTuple

from ...documents.document import FOOTER, HEADER, Aside, Document
from ...documents.margins import margin_key

_PAGED, _MARKUP = {"word", "pdf"}, {"string", "markdown", "html", "text"}
# A reader would miss these, in whatever way another format holds them.
_GRAPHICS = ("picture", "chart", "diagram", "embedded object")


class ComparedPart(NamedTuple):
    """`state` is equal, differs, moved or not compared. A side that lacks the part has None."""

    state: str
    source: Aside | None
    rewrite: Aside | None

    @property
    def kind(self) -> str:
        return next(own.kind for own in (self.source, self.rewrite) if own)


def compare_aside(documents: tuple[Document, Document]) -> list[ComparedPart]:
    formats = {own.format for own in documents}
    kinds: dict[tuple[str, bool], tuple[list[Aside], list[Aside]]] = defaultdict(lambda: ([], []))
    for side, document in enumerate(documents):
        for part in document.aside:
            kinds[part.kind, part.kind in (HEADER, FOOTER) and bool(part.text)][side].append(part)
    compared: list[ComparedPart] = []
    for (kind, is_margin), (old, new) in kinds.items():
        if is_margin and formats <= _PAGED:
            compared += _margins(old, new)
        elif len(formats) == 1 or (formats <= _MARKUP and kind == "picture"):
            compared += _like_with_like(old, new, documents)
        else:
            is_lost = [kind in _GRAPHICS and _shows_no_graphics(own) for own in documents[::-1]]
            states = ["differs" if own else "not compared" for own in is_lost]
            compared += [ComparedPart(states[0], part, None) for part in old]
            compared += [ComparedPart(states[1], None, part) for part in new]
    return compared


def _shows_no_graphics(document: Document) -> bool:
    """Though its format could."""
    return document.format != "text" and not any(
        own.digest or own.kind in (*_GRAPHICS, "drawing") for own in document.aside
    )


def _margins(old: list[Aside], new: list[Aside]) -> Iterator[ComparedPart]:
    """One format may have in one line what the other has in three."""
    wholes = [margin_key(" ".join(own.text for own in side)) for side in (old, new)]
    lost = [own for own in old if margin_key(own.text) not in wholes[1]]
    added = [own for own in new if margin_key(own.text) not in wholes[0]]
    yield from (ComparedPart("equal", own, own) for own in old if own not in lost)
    # An export may add a header where there is none, but not a line to one.
    yield from _left_over(lost, added, may_come_or_go=not (old and new))


def _like_with_like(
    old: list[Aside], new: list[Aside], documents: tuple[Document, Document]
) -> Iterator[ComparedPart]:
    def follows(side: int, part: Aside) -> str:
        block = documents[side].block_at(part.at - 1) if part.at else None
        return " ".join(block.passage.text.split()) if block and not part.is_optional else ""

    left, unmatched = dict(enumerate(old)), new
    pairs: list[tuple[Aside, Aside]] = []
    for by_place in (True, False):
        waiting: dict[object, deque[int]] = defaultdict(deque)
        for number, part in left.items():
            waiting[part.text, part.digest, by_place and follows(0, part)].append(number)
        trying, unmatched = unmatched, []
        for part in trying:
            if same := waiting.get((part.text, part.digest, by_place and follows(1, part))):
                pairs.append((left.pop(same.popleft()), part))
            else:
                unmatched.append(part)
    # It has moved if both of the passages that it follows are still there.
    blocks = [Counter(" ".join(b.passage.text.split()) for b in own.blocks) for own in documents]
    for one, other in pairs:
        places = follows(0, one), follows(1, other)
        has_moved = places[0] != places[1] and blocks[1][places[0]] and blocks[0][places[1]]
        yield ComparedPart("moved" if has_moved else "equal", one, other)
    yield from _left_over(list(left.values()), unmatched, may_come_or_go=True)


def _left_over(old: list[Aside], new: list[Aside], may_come_or_go: bool) -> Iterator[ComparedPart]:
    for one, other in itertools.zip_longest(old, new):
        is_excused = may_come_or_go and not (one and other) and (one or other).is_optional
        yield ComparedPart("not compared" if is_excused else "differs", one, other)
