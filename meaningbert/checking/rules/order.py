"""Numbered steps that change places."""

import itertools
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator

from ...documents.passages import Passage
from ...text.word_overlap import FUNCTION_WORDS, stems
from ...text.words import split_words
from ..evidence.case import Case, Evidence, on_side
from ..evidence.sentences import Sentence
from ..findings import Finding

KINDS = {"order": "numbered steps changed places"}

# Prose with one of these need not tell its steps in their order.
_SETS_AN_ORDER = re.compile(r"(?i)\b(?:before\w*|after\w*|first|once|prior|until|when|having)\b")


def find(case: Case) -> Iterator[Finding]:
    owners = case.owners()
    for side in (0, 1):
        lists: dict[int, list[Sentence]] = defaultdict(list)
        for sentence in case.sentences[side]:
            if sentence.block.steps is not None and sentence in owners:
                lists[sentence.block.steps].append(sentence)
        for steps in lists.values():
            placed = [(own, at) for own in steps if (at := _place(own, owners[own], side))]
            for (one, first), (other, second) in itertools.pairwise(placed):
                theirs = [owners[own].sentences[1 - side][0].block for own in (one, other)]
                is_numbered = theirs[0].steps is not None and theirs[0].steps == theirs[1].steps
                # Bullets that were steps are still read from the top.
                kinds = ("paragraph",) if side else ("paragraph", "item")
                is_prose = all(b.kind in kinds and b.steps is None for b in theirs) and not any(
                    _SETS_AN_ORDER.search(owners[own].texts[1 - side].text) for own in (one, other)
                )
                is_swap = one.block is not other.block and second[0] < first[0]
                if is_swap and (is_prose or (is_numbered and side == 1)):
                    about = [own.text for own in (one, other)[:: 1 if side else -1]]
                    parts = on_side(side, other.passage, second[1])
                    yield case.finding("order", "“{2}” now comes before “{3}”", parts, about=about)


def _place(step: Sentence, group: Evidence, side: int) -> tuple[float, Passage] | None:
    """Where the other text has this step: among several, by the words that are its alone."""
    other = group.written[1 - side]
    if len(group.sentences[side]) == 1:
        return other.span and (other.span[0], other)
    counts = Counter(word for own in group.sentences[side] for word in stems(own.text))
    own = {word for word in stems(step.text) - FUNCTION_WORDS if counts[word] == 1}
    spans = [span for span in split_words(other.text) if stems(other.text[slice(*span)]) & own]
    starts = [place[0] for span in spans if (place := other[slice(*span)].span)]
    return (statistics.median(starts), other[spans[0][0] : spans[-1][1]]) if starts else None
