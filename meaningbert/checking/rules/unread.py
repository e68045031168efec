"""A part that no model reads, and that is not the same in both documents."""

from collections.abc import Iterator

from ...documents.document import Aside
from ..evidence.case import Case, quote
from ..findings import Finding

KINDS = {"unread": "a picture, chart, page header or other unread part differs"}


def find(case: Case) -> Iterator[Finding]:
    for state, old, new in case.aside:
        if state in ("differs", "moved") and (part := new or old):
            spans = [own and (own.at, own.at) for own in (old, new)]
            texts = [own and own.text for own in (old, new)]
            place = case.documents[bool(new)].place(max(0, part.at - 1))
            place = place._replace(file="", page=part.page or place.page)
            name = f"The {part.kind} ({place})" if str(place) and part.at else f"The {part.kind}"
            yield Finding(
                "unread",
                f"{name} {'has moved' if state == 'moved' else _difference(old, new)}",
                spans[0],
                spans[1],
                texts[0],
                texts[1],
                context=tuple(text or "" for text in texts),
                where=(part.kind, *(own.digest if own else "" for own in (old, new))),
            )


def _difference(old: Aside | None, new: Aside | None) -> str:
    if old and new:
        return "differs" if old.text == new.text else "differs: " + _first_difference(old, new)
    text = (old or new or Aside("", 0)).text
    return f"is only in the {'source' if old else 'rewrite'}" + f": “{quote(text)}”" * bool(text)


def _first_difference(old: Aside, new: Aside) -> str:
    """From a few words before it."""
    words = old.text.split(), new.text.split()
    same = next(
        (n for n, (a, b) in enumerate(zip(*words, strict=False)) if a != b), min(map(len, words))
    )
    one, other = ("… " * (same > 6) + quote(" ".join(own[max(0, same - 6) :])) for own in words)
    return f"“{one}” became “{other}”"
