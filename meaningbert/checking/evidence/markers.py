"""Finds the words of likelihood, obligation and scope that differ between two texts."""

import itertools
import re
from collections import Counter

from ...documents.passages import BORROWED, Passage
from ...text.negation import NEGATION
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
    + r"|(?P<question>\?(?=\W*$))",
    re.IGNORECASE,
)
_GOVERNED = re.compile(r"(?: to)?(?: be| not| also| always| then)* ([a-z]+)")
_RESTRICTS = re.compile(rf"\b(?:only|unless)\b|{NEGATION.pattern}", re.IGNORECASE)


def changed_markers(text: str, other: str) -> list[Span]:
    """Those of a class that `text` has more often than `other`."""
    own, others = (
        [m for m in _MARKER.finditer(t) if m[0] != "May" or not m.start()] for t in (text, other)
    )
    surplus = Counter(m.lastgroup for m in own) - Counter(m.lastgroup for m in others)
    return [marker.span() for marker in own if surplus[marker.lastgroup]]


def own_markers(own: Passage, other: Passage) -> list[Span]:
    """Not those of a question that was put before it. A side with no partner has none."""
    start = own.text.find("? ") + 1 if (own.places[:1, 2] & BORROWED).any() else 0
    return [span for span in changed_markers(own.text, other.text) if other and span[0] >= start]


def swapped_obligations(source: str, rewrite: str) -> list[tuple[Span, Span]]:
    """Where one verb is required in one text, and only advised or allowed in the other."""
    modals = []
    for text, other in ((source, rewrite), (rewrite, source)):
        changed = ((span, _MARKER.match(text, span[0])) for span in changed_markers(text, other))
        verbs = ((span, own, _GOVERNED.match(text, span[1])) for span, own in changed if own)
        modals.append([(span, own.lastgroup, verb[1]) for span, own, verb in verbs if verb])
    # "Can only" and "cannot unless" are ways to say "must".
    is_restricted = any(_RESTRICTS.search(text) for text in (source, rewrite))
    weaker = {"advised"} if is_restricted else {"advised", "possible"}
    return [
        (old, new)
        for (old, one, verb), (new, other, same) in itertools.product(*modals)
        if verb == same and any({one, other} == {"required", kind} for kind in weaker)
    ]


def is_qualifier(marker: str, side: int) -> bool:
    """A verb such as "should" often goes harmlessly, into a command. "Only" seldom does.

    Nor does the source's question mark, while a new one may just be polite.
    """
    found = _MARKER.fullmatch(marker)
    return (found is not None and found.lastgroup in _QUALIFIERS) or (marker == "?" and side == 0)
