"""Tells text that is not English, on which no checkpoint's score means anything."""

import functools
import re
from typing import Any

from ..basics.extras import require

# Common in English, and rare in its neighbours.
_ENGLISH = frozenset(
    re.findall(
        r"\w+",
        "the and you your with that this are not be it have has must from or they she his if when "
        "should can were by of to every than there what which about",
    )
)
# With those, the short words that English prose and jargon use.
_SHORT = _ENGLISH | frozenset(
    re.findall(
        r"\w+",
        "a act add age ago aid air all am an any app arm as ask at bad bed bid big box but buy car "
        "cm cup cut day did do dry due ear eat end etc eye far fat fee few fit fix flu for g gas "
        "get go got gum gut had he her him hip hot how i ice ill in is its iv job key kg km law lb "
        "leg let low man may mcg me men mg min mix ml mm my new no now off oil old on one our out "
        "own oz pay per prn put raw red run s say see set sex six so t tax ten too top try two up "
        "us use via vs war was way we wet who why yes yet bd im od po qd qid sc tid",
    )
)
_NAME = re.compile(
    r"(?<=\W)[A-ZÀ-Þ]\w+(?: (?:de|la|del|van|von|der|da|di|dos|al|el|y)(?= (?:la |der )?[A-ZÀ-Þ]))*"
)
_LAST_LATIN_LETTER = "ɏ"
_LEAST_LETTERS = 12
# How much likelier than English, as a logarithm.
_MARGIN = 12.0


def foreign_language(text: str) -> str | None:
    """The language's ISO 639 code, if the text is clearly not English."""
    # Names say nothing about the language around them.
    words = re.findall(r"[^\W\d_]+", _NAME.sub("", text[:2000]).lower())
    # Jargon looks like Latin or Italian, but it has none of their short words or accents.
    foreign = len({w for w in words if not w.isascii() or (len(w) <= 3 and w not in _SHORT)})
    if foreign <= len(_ENGLISH.intersection(words)) or foreign < 0.08 * len(set(words)):
        return None
    if len("".join(words).encode()) < _LEAST_LETTERS:
        return None
    code, margin = _likeliest(words)
    return code if code != "la" and margin > _MARGIN and not _only_borrows(words) else None


def _only_borrows(words: list[str]) -> bool:
    """The accents of names and loanwords sway the identifier, so the other words decide."""
    own = [word for word in words if word.isascii()]
    borrowed = "".join(word for word in words if not word.isascii())
    if not borrowed or max(borrowed) > _LAST_LATIN_LETTER:
        return False
    short = [word in _SHORT for word in own if len(word) <= 3]
    is_english = _ENGLISH.intersection(own) or 2 * sum(short) >= len(short) > 0
    return bool(is_english) and _likeliest(own)[1] < _MARGIN / 2


def _likeliest(words: list[str]) -> tuple[str, float]:
    """A language, and how much likelier it is than English."""
    ranked = _identifier().rank(" ".join(dict.fromkeys(words)))
    code, best = ranked[0]
    return code, best - dict(ranked)["en"]


@functools.cache
def _identifier() -> Any:
    langid = require("py3langid.langid")
    return langid.LanguageIdentifier.from_model_file(langid.MODEL_FILE)
