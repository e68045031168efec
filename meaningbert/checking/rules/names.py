"""A name that is spelled in another way. The models take "Joanna" for "Johanna"."""

import difflib
import re
import unicodedata
from collections.abc import Iterator

from ..evidence.case import Case
from ..evidence.names import capitalised, new_names
from ..findings import Finding

_LEAST_LETTERS, _NEAR_SPELLING = 4, 0.78
# Two spellings of one foreign name are common, so this is not sure.
_RISK = 0.85
_AMERICAN = {"our": "or", "is": "iz", "ys": "yz", "ae": "e", "oe": "e", "ence": "ense", "re": "er"}
_BRITISH = re.compile(
    r"(?<=\w{3})(?:our|[iy]s(?=e[drs]|ing|ation)|ence|(?<=[bt])re(?=s?$))|[ao]e(?=[^\Wy]{4})"
)


def find(case: Case) -> Iterator[Finding]:
    for group in (group for group in case.groups if not group.is_copy and all(group.sentences)):
        one, other = (own.text for own in group.texts)
        if group.sentences[0][0].is_heading or group.sentences[1][0].is_heading:
            continue
        # At a sentence's start a word may be a name too, if its twin surely is one.
        sure = {word[0] for word in (*new_names(one, other), *new_names(other, one))}
        for old in capitalised(one, other) if sure else ():
            for new in capitalised(other, one):
                if {old[0], new[0]} & sure and _is_respelling(old[0], new[0]):
                    parts = group.texts[0][slice(*old.span())], group.texts[1][slice(*new.span())]
                    yield case.finding("changed", "“{0}” became “{1}”", parts, group, _RISK)


def _is_respelling(one: str, other: str) -> bool:
    """Not another form of the word, as "German" is of "Germany", nor its American one."""
    words = (_BRITISH.sub(lambda own: _AMERICAN[own[0]], word.lower()) for word in (one, other))
    short, long = sorted(
        (unicodedata.normalize("NFD", word).encode("ascii", "ignore") for word in words), key=len
    )
    is_form = long.startswith(short[:-2] if len(short) > 5 else short)
    is_near = difflib.SequenceMatcher(None, short, long).ratio() >= _NEAR_SPELLING
    return len(short) >= _LEAST_LETTERS and is_near and not is_form
