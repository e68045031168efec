"""Compares ticks, boxes, emoji and the signs of mathematics, which the models hardly see."""

import difflib
import re
import unicodedata
from collections.abc import Iterator, Sequence

from ...text.sentences import Span
from .quantities.changes import Changes
from .sentences import PICTURE

_SIGN = re.compile(rf"\[[ xX]?\]|[<>!]=|{PICTURE}|[^\w\s]")
_ALIKE = {
    **dict.fromkeys(("[x]", "[X]", *"☒☑✓✔✅🗹"), "yes"),
    **dict.fromkeys("✗✘✖❌❎🚫⛔", "no"),
    **dict.fromkeys(("[ ]", "[]", *"☐□⬜"), "open"),
    **dict.fromkeys("-–−", "minus"),
    **{">=": "≥", "<=": "≤", "!=": "≠"},
}
_STATES = frozenset(("yes", "no", "open", *"🔴🟠🟡🟢"))
# Losing one of these changes a statement whose words all stay.
_OPERATORS = frozenset("<>≤≥≠±+×÷√≈")


def compare_signs(source: str, rewrite: str, without: Sequence[Sequence[Span]]) -> Changes:
    """All that it gives is sure. Among other words, only a state plays the part that it did."""
    texts = source, rewrite
    signs = [
        [own for own in _signs(text) if not any(a <= own.start() < b for a, b in taken)]
        for text, taken in zip(texts, without, strict=True)
    ]
    words = [re.findall(r"\w+", _SIGN.sub(" ", text.casefold())) for text in texts]
    if words[0] != words[1]:
        signs = [[own for own in side if meaning(own[0]) in _STATES] for side in signs]
    old, new = ([meaning(own[0]) for own in side] for side in signs)
    changes = Changes([], [], [], [])
    for a, b in differences(old, new) if words[0] == words[1] or sorted(old) != sorted(new) else ():
        if a is not None and b is not None:
            changes.replaced.append((signs[0][a].span(), signs[1][b].span()))
        elif a is not None and old[a] in _OPERATORS:
            changes.lost.append(signs[0][a].span())
        elif b is not None and new[b] in _OPERATORS:
            changes.new.append(signs[1][b].span())
    return changes


def has_state(text: str) -> bool:
    return any(meaning(own[0]) in _STATES for own in _signs(text))


def differences(old: list[str], new: list[str]) -> Iterator[tuple[int | None, int | None]]:
    """Places in the two lists. One is None where a sign was only lost or added."""
    if len(old) == len(new):
        yield from ((n, n) for n in range(len(old)) if old[n] != new[n])
        return
    for edit, a, b, c, d in difflib.SequenceMatcher(None, old, new).get_opcodes():
        if edit != "equal":
            yield a if a < b else None, c if c < d else None


def meaning(sign: str) -> str:
    return _ALIKE.get(plain := sign.replace("\ufe0f", ""), plain)


def _signs(text: str) -> Iterator[re.Match[str]]:
    for own in _SIGN.finditer(text):
        if own[0] in "-–":
            is_apart = not text[own.start() - 1 : own.start()].isalnum()
            yield from [own] if is_apart and re.match(r" ?\.?\d", text[own.end() :][:3]) else ()
        elif own[0] in _ALIKE or unicodedata.category(own[0][0]) in ("Sm", "So", "Co"):
            yield own
