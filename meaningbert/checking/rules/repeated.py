"""A rewrite that says something more often than its source does."""

import itertools
import re
from collections.abc import Iterator

from ...documents.passages import Passage
from ...text.word_overlap import FUNCTION_WORDS, stems
from ..evidence.case import Case, on_side
from ..evidence.sentences import Sentence
from ..findings import Finding

KINDS = {"repeated": "said again and again"}

_LONGEST_PHRASE, _LONG_PHRASE = 30, 5
_SAME_WORDS, _RECENT_SENTENCES = 0.75, 30


def find(case: Case) -> Iterator[Finding]:
    if all(sentence.copy for sentence in case.sentences[1]):
        return
    before, after = (list(_repeats(sentences)) for sentences in case.sentences)
    if len(after) > len(before):
        known = {own.text for own in before}
        new = next((own for own in after if own.text not in known), after[0])
        more = [f"{len(after) - len(before)} more"]
        yield case.finding("repeated", "Said again and again: “{1}”", on_side(1, new), about=more)


def _repeats(sentences: list[Sentence]) -> Iterator[Passage]:
    """One passage for each time that something is said once more."""
    earlier: list[tuple[object, frozenset[str]]] = []
    for number, sentence in enumerate(sentences):
        if sentence.role != "content" or sentence.block.kind in ("heading", "row", "code"):
            continue
        yield from () if sentence.copy else _loops(sentence.passage)
        words, place = stems(sentence.text) - FUNCTION_WORDS, sentence.parents[:1]
        is_third = number > 1 and len({own.text for own in sentences[number - 2 : number + 1]}) == 1
        if is_third or any(
            where == place and words <= other and len(words) >= max(3, _SAME_WORDS * len(other))
            for where, other in earlier[-_RECENT_SENTENCES:]
        ):
            yield sentence.passage
        earlier.append((place, words))


def _loops(passage: Passage) -> Iterator[Passage]:
    """A phrase three times running, or a long one twice."""
    found = list(re.finditer(r"\w+", passage.text))
    words = [own[0].casefold() for own in found]
    for size in range(1, min(_LONGEST_PHRASE, len(words) // 2) + 1):
        place = 0
        for same, run in itertools.groupby(map(str.__eq__, words, words[size:])):
            length = sum(1 for _ in run)
            is_loop = same and length >= size * (1 if size >= _LONG_PHRASE else 2)
            if is_loop and any(len(word) > 1 and word.isalpha() for word in words[place:][:size]):
                span = found[place].start(), found[place + length + size - 1].end()
                yield from [passage[slice(*span)]] * (length // size)
                return
            place += length
