"""English words of negation."""

import re

NEGATION = re.compile(
    r"\b(?:not|no|never|none|nobody|nothing|nowhere|neither|nor|without|cannot|\w+n['’]t)\b",
    re.IGNORECASE,
)
_OF_A_VERB = re.compile(r"\b(?:(cannot)|(\w+)n['’]t)\b|\s(?:not|never)\b|^never\s", re.IGNORECASE)
_IRREGULAR = {"ca": "can", "cannot": "can", "wo": "will", "sha": "shall", "ai": "is"}


def affirmed(text: str) -> str:
    """The text with no verb negated."""

    def positive(match: re.Match[str]) -> str:
        verb = match[1] or match[2] or ""
        word = _IRREGULAR.get(verb.lower(), verb)
        return word.capitalize() if verb.istitle() else word

    return _OF_A_VERB.sub(positive, text)
