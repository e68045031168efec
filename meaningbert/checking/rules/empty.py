"""A rewrite that says nothing. It is `changed`, so that allowing omissions lets none through."""

import re
from collections.abc import Iterator

from ...documents.passages import EMPTY
from ...text.inputs import is_blank
from ...text.word_overlap import FUNCTION_WORDS
from ..evidence.case import Case
from ..findings import Finding


def find(case: Case) -> Iterator[Finding]:
    is_empty = [not own for own in case.sentences]
    # Files may hold only what is set aside, or nothing.
    if all(is_empty) and (case.documents[0].format != "string" or not is_blank(case.pair[0])):
        return
    source, rewrite = (EMPTY if is_empty[side] else case.whole(side) for side in (0, 1))
    if case.reasoning and is_empty[1]:
        rewrite = case.reasoning
    if not (source and rewrite):
        message = f"The {'rewrite' if source else 'source'} is empty"
        yield case.finding("changed", message, (source, rewrite))
    elif all(sentence.role != "content" for sentence in case.sentences[1]):
        yield case.finding("changed", "The rewrite is all framing: “{1}”", (source, rewrite))
    elif _is_keyword_list(case):
        message = "The rewrite is a list of words, not a statement: “{1}”"
        yield case.finding("changed", message, (source, rewrite))
    if source and not case.sentences[1]:
        yield case.finding("dropped", "Left out: “{0}”", (source, EMPTY))


def _is_keyword_list(case: Case) -> bool:
    if len(case.sentences[1]) > 1 or case.sentences[1][0].block.kind != "paragraph":
        return False
    source, rewrite = case.pair[0], case.sentences[1][0].text
    before, after = (re.findall(r"\w+", text.casefold()) for text in (source, rewrite))
    had, has = (sum(word in FUNCTION_WORDS for word in words) for words in (before, after))
    copied = sum(map(set(before).__contains__, after))
    is_bare = len(after) > 4 and has == 0 and had > len(before) / 5 and copied >= 0.9 * len(after)
    # A terse sentence has no article either, but it is written as a sentence.
    is_sentence = rewrite[0].isupper() and rewrite.count(",") < len(after) / 2
    return is_bare and not is_sentence
