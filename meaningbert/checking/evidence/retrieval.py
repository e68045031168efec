"""Gathers the passage of the other text that is most likely to say what a group's side says."""

import math
from collections import Counter, defaultdict

from ...text.word_overlap import FUNCTION_WORDS, stems
from .case import Case, Evidence
from .sentences import Sentence, as_prose

# The words of a passage, beside those of the side's own partner.
_ROOM = 50
# A word in more sentences than this proposes none, which keeps the search linear.
_MOST_HOLDERS = 24
# What counts beside the words that are still missing: all shared words, and standing close by.
_SHARED, _NEAR = 0.3, 0.15
_WORTH_READING = 0.1


class Retrieval:
    def __init__(self, case: Case) -> None:
        self._sides, self._owners = case.sentences, case.owners()
        self._numbers = {own: n for side in self._sides for n, own in enumerate(side)}
        self._stems = {own: stems(own.text) - FUNCTION_WORDS for own in self._numbers}
        self._holders: list[dict[str, list[Sentence]]] = [defaultdict(list), defaultdict(list)]
        for holders, side in zip(self._holders, self._sides, strict=True):
            for own in side:
                for word in self._stems[own]:
                    holders[word].append(own)

    def passage(self, group: Evidence, side: int, partner: str) -> str:
        """In the text's order, each sentence after what it stands under.

        `partner` stands for the group's other side.
        """
        theirs = group.sentences[1 - side]
        found = {*theirs, *self._best(group, side)}
        for own in list(found):
            above = own.answers, own.lead_in, own.heading, own.lead_in and own.lead_in.lead_in
            found.update(parent for parent in above if parent)
        ordered = sorted(found, key=self._numbers.__getitem__)
        texts = {own: part.text for own, part in zip(ordered, as_prose(ordered), strict=True)}
        texts |= dict.fromkeys(theirs[1:], "") | dict.fromkeys(theirs[:1], partner)
        # A partner may bring its lead-in with it.
        kept = (t for own, t in texts.items() if t and (own in theirs or t[:-1] not in partner))
        return " ".join(kept)

    def _best(self, group: Evidence, side: int) -> list[Sentence]:
        holders, theirs = self._holders[1 - side], group.sentences[1 - side]
        words = stems(group.texts[side].text) - FUNCTION_WORDS
        weights = {word: math.log(1 + 8 / len(holders[word])) for word in words if word in holders}
        total = math.fsum(weights.values()) + len(words) - len(weights) or 1.0
        near = self._near(group, side)
        lists = (holders[word] for word in weights if len(holders[word]) <= _MOST_HOLDERS)
        candidates = {*near, *(own for found in lists for own in found)} - {*theirs}
        missing = words.difference(*(self._stems[own] for own in theirs))

        def worth(own: Sentence) -> tuple[float, int]:
            shared = self._stems[own] & words
            mass = math.fsum(weights[word] * (_SHARED + (word in missing)) for word in shared)
            return mass / total + _NEAR * min(near[own], 2) / 2, -self._numbers[own]

        chosen, room = list[Sentence](), _ROOM
        while candidates and worth(best := max(candidates, key=worth))[0] >= _WORTH_READING:
            candidates.remove(best)
            if (size := len(best.text.split())) <= room or (not chosen and size <= 2 * _ROOM):
                chosen.append(best)
                room, missing = room - size, missing - self._stems[best]
        return chosen

    def _near(self, group: Evidence, side: int) -> Counter[Sentence]:
        """Its partner's neighbours count twice, and so do the partners of its own neighbours."""
        near = Counter(2 * self._beside(group.sentences[1 - side], 1 - side))
        for own in self._beside(group.sentences[side], side):
            partners = self._owners[own].sentences[1 - side] if own in self._owners else []
            near.update(2 * partners + self._beside(partners, 1 - side))
        if not near and len(self._sides[1 - side]) <= 3:
            near.update(2 * self._sides[1 - side])
        return near

    def _beside(self, sentences: list[Sentence], side: int) -> list[Sentence]:
        if not sentences:
            return []
        numbers = self._numbers[sentences[0]] - 1, self._numbers[sentences[-1]] + 1
        return [self._sides[side][n] for n in numbers if 0 <= n < len(self._sides[side])]
