"""Text around the content, such as a preamble or a sign-off. A name in it must stay the same."""

import re
from collections.abc import Iterator

from ...text.word_overlap import FUNCTION_WORDS
from ..evidence.case import Case, on_side
from ..evidence.sentences import Sentence
from ..findings import Finding

KINDS = {"framing": "a preamble, greeting, sign-off, filler or topic heading"}


def find(case: Case) -> Iterator[Finding]:
    if case.reasoning:
        yield case.finding("framing", "Reasoning: “{1}”", on_side(1, case.reasoning))
    owners = case.owners()
    addresses: list[dict[bool, Sentence]] = [{}, {}]
    for side, sentences in enumerate(case.sentences):
        has_begun = False
        for sentence in sentences:
            has_begun |= sentence.role == "content"
            if sentence.role == "named":
                addresses[side][has_begun] = sentence
                yield from _unknown_name(case, side, sentence)
            elif sentence.role == "framing" and sentence not in owners:
                message = ("Only in the source: “{0}”", "Only in the rewrite: “{1}”")[side]
                yield case.finding("framing", message, on_side(side, sentence.passage))
    for closes in sorted(addresses[0].keys() & addresses[1].keys()):
        old, new = addresses[0][closes], addresses[1][closes]
        if not (_names(old) <= _names(new) or _names(new) <= _names(old)):
            yield case.finding("changed", "“{0}” became “{1}”", (old.passage, new.passage))


def _unknown_name(case: Case, side: int, sentence: Sentence) -> Iterator[Finding]:
    known = set(re.findall(r"\w+", case.pair[1 - side].casefold()))
    if (names := _names(sentence)) and names.isdisjoint(known):
        kind, message = (("dropped", "Left out: “{0}”"), ("added", "Not in the source: “{1}”"))[
            side
        ]
        yield case.finding(kind, message, on_side(side, sentence.passage))


def _names(sentence: Sentence) -> set[str]:
    """The first word, such as "Dear" or "Best", has its capital anyway."""
    words = re.findall(r"[^\W\d_]+", sentence.text)
    capitals = {word.casefold() for word in words[len(words) > 1 :] if word[0].isupper()}
    return capitals - FUNCTION_WORDS - {"regards", "wishes", "mr", "mrs", "ms", "dr"}
