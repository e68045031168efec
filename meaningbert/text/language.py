"""Tells text that is not English, on which no checkpoint's score means anything."""

import functools
import re
from collections.abc import Iterable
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
_LEAST_LETTERS = 12
# How much likelier than English, as a logarithm. Names and jargon alone stay under it.
_MARGIN = 12.0


def foreign_language(text: str) -> str | None:
    """The language's ISO 639 code, if the text is clearly not English."""
    words = re.findall(r"[^\W\d_]+", text[:2000])
    # Names say nothing about the language around them.
    words = [word.lower() for place, word in enumerate(words) if not (place and word.istitle())]
    if sum(word in _ENGLISH for word in words) >= 0.12 * len(words):
        return None
    if len("".join(words).encode()) < _LEAST_LETTERS:
        return None
    ranked = _identifier().rank(" ".join(words))
    code, best = ranked[0]
    return code if best - dict(ranked)["en"] > _MARGIN else None


def language_notices(rows: Iterable[Iterable[str]]) -> list[str]:
    codes = [next(filter(None, map(foreign_language, texts)), None) for texts in rows]
    if not (found := [code for code in codes if code]):
        return []
    return [
        f"Text that is not English ({', '.join(sorted(set(found))[:3])}) in {len(found)} of the "
        f"{len(codes)} rows tested. The model knows only English, so those scores mean little."
    ]


@functools.cache
def _identifier() -> Any:
    langid = require("py3langid.langid", "check")
    return langid.LanguageIdentifier.from_model_file(langid.MODEL_FILE)
