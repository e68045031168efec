"""Finds the names that one text has and another lacks."""

import re

from ...text.word_overlap import FUNCTION_WORDS

# With its full stops, "U.S." is one word.
_WORD = re.compile(r"(?:[^\W\d_]\.){2,}|[^\W\d_]+")
_OPENS_SENTENCE = re.compile(r"(?:^|(?<!\b[DM]r)(?<!\bMs)(?<!\bMrs)[.!?:\n•*-])\W*$")


def new_names(text: str, other: str) -> list[re.Match[str]]:
    """Any word has a capital at the start of a sentence, so there it is no evidence."""
    return [
        word
        for word in capitalised(text, other)
        if not _OPENS_SENTENCE.search(text[max(0, word.start() - 20) : word.start()])
    ]


def capitalised(text: str, other: str) -> list[re.Match[str]]:
    """The words with a capital that `other` has in no form."""
    known = {_plain(word) for word in _WORD.findall(other)} | FUNCTION_WORDS
    initials = "".join(word[0] for word in _WORD.findall(other) if word[0].isupper()).casefold()
    shortened = set()
    for run in re.finditer(r"[A-Z]\w+(?: [A-Z]\w+)+", text):
        if "".join(word[0] for word in run[0].split()).casefold() in known:
            shortened.update(run[0].split())
    return [
        word
        for word in _WORD.finditer(text)
        if word[0][0].isupper() and _plain(word[0]) not in known and word[0] not in shortened
        if not (word[0].isupper() and _plain(word[0]) in initials)
    ]


def _plain(word: str) -> str:
    return word.replace(".", "").casefold()
