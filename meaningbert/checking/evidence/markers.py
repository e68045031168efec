"""Finds the words of likelihood, obligation and scope that differ between two texts."""

import re
from collections import Counter

from ...text.sentences import Span

# Words on one line say much the same, so putting one for another is no change.
_CLASSES = {
    "possible": "may|might|could|can(?!['’]t)|possibl[ey]|perhaps|maybe|potential(?:ly)?",
    "likely": "probabl[ey]|(?:un)?likely|presumably|apparently|appears? to|seem(?:s|ed)?"
    "|suggest(?:s|ed)?|indicates?|believed?|think|thought to|expect(?:s|ed)?|reportedly|allegedly"
    "|hopes?|aims?|plans? to|intends? to|tr(?:y|ies)(?: not)? to",
    "certain": "will|\\w+['’]ll|definitely|certainly|guaranteed?|prove[sdn]?|undoubtedly",
    "required": "must|shall|(?:have|has|had|needs?) to|required?|requires|obliged|mandatory",
    "advised": "should|ought to|recommend(?:s|ed)?|advis(?:e|ed|able)|encouraged?",
    "usual": "usually|normally|generally|typically|often|mostly|mainly|largely|commonly"
    "|frequently|tends? to|most",
    "occasional": "sometimes|occasionally|rarely|seldom|some|partly|partially",
    "universal": "always|all|every|entirely|completely",
    "only": "only|solely|exclusively|alone",
}
_QUALIFIERS = ("only", "usual", "likely", "occasional")
_MARKER = re.compile(
    "|".join(rf"\b(?P<{name}>{words})\b" for name, words in _CLASSES.items())
    + r"|(?P<question>\?)",
    re.IGNORECASE,
)


def changed_markers(text: str, other: str) -> list[Span]:
    """Those of a class that `text` has more often than `other`."""
    own, others = (
        [m for m in _MARKER.finditer(t) if m[0] != "May" or not m.start()] for t in (text, other)
    )
    surplus = Counter(m.lastgroup for m in own) - Counter(m.lastgroup for m in others)
    return [marker.span() for marker in own if surplus[marker.lastgroup]]


def is_qualifier(marker: str, side: int) -> bool:
    """A verb such as "should" often goes harmlessly, into a command. "Only" seldom does.

    Nor does the source's question mark, while a new one may just be polite.
    """
    found = _MARKER.fullmatch(marker)
    return (found is not None and found.lastgroup in _QUALIFIERS) or (marker == "?" and side == 0)
