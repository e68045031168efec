"""Puts questions to the two models. All calls to them are here."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from ...documents.passages import EMPTY, Passage
from ...models.word_states import WordStates, read_words
from ...scoring.meaning import MeaningBERTScorer
from ...scoring.nli import NLIScorer
from ...text.alignment import Alignment, Layout, TokenCounter
from ...text.inputs import Pair, Row
from ...text.words import split_words
from .case import Case, Doubt, Evidence, Move, Reading, Readings, Rehousing
from .copies import in_new_surroundings
from .features import HIGHEST_RISK
from .head import FRAMING_PREMISE, Head
from .headings import rehoused
from .markers import own_markers
from .retrieval import Retrieval

# A side that its partner entails this surely has nothing for the rest of the text to settle.
_ENTAILED = 90

# A premise, the text to be read, and the other side of its group.
Question = tuple[str, Passage, Passage]


@dataclass(frozen=True)
class Judges:
    scorer: MeaningBERTScorer
    nli: NLIScorer
    head: Head
    read_again_from: float = 0.3

    @property
    def tokenizer(self) -> TokenCounter:
        return self.scorer.encoder.tokenizer

    def roles(self, texts: list[str]) -> list[str]:
        head, pairs = self.head, [(FRAMING_PREMISE, text) for text in texts]
        if not head.has_words:
            return ["content"] * len(texts)
        model = self.nli.encoder, self.nli.runtime
        states = read_words(*model, pairs, lambda t: [(0, len(t))], head.role_depths, head.roles)
        return [head.role(own.words[0], t[0] == "#") for own, t in zip(states, texts, strict=True)]

    def align(self, layouts: list[Layout]) -> list[Alignment]:
        return self.scorer.align(layouts)

    def give_opinions(self, cases: list[Case]) -> None:
        edited = {
            group: case
            for case in cases
            for group in case.groups
            if not (group.is_copy or group.is_topic)
        }
        texts = {group: _with_the_known_put_right(group) for group in edited}
        texts = {group: own for group, own in texts.items() if own[0].text != own[1].text}
        self._read_pairs({group: own for group, own in texts.items() if all(group.sentences)})
        self._read_against_the_rest(texts, edited)
        self._read_moves(cases)
        self._read_under_other_headings(cases)
        # The aligner has no score for the headings that were matched without it.
        titles = [own for own in edited if all(own.sentences) and own.sentences[0][0].is_heading]
        scores = self.scorer.score_whole([(g.written[0].text, g.written[1].text) for g in titles])
        for group, score in zip(titles, scores[0].tolist(), strict=True):
            group.score = score

    def _read_pairs(self, texts: dict[Evidence, tuple[Passage, Passage]]) -> None:
        scores = self.scorer.score_whole([(a.text, b.text) for a, b in texts.values()])[0]
        asked = [(own[1 - n].text, own[n], own[1 - n]) for own in texts.values() for n in (0, 1)]
        readings = iter(self._read(asked))
        for group, score in zip(texts, scores.tolist(), strict=True):
            group.opinion = self.head.opinion((next(readings), next(readings)), score)

    def _read_against_the_rest(
        self, texts: dict[Evidence, tuple[Passage, Passage]], cases: dict[Evidence, Case]
    ) -> None:
        """A doubt stands only if the rest of the other text does not settle it."""
        doubted = [g for g in texts if not g.opinion or g.opinion.risk >= self.read_again_from]
        searches = {case: Retrieval(case) for case in {cases[group] for group in doubted}}
        asked: dict[tuple[Evidence, int], Question] = {}
        for group, side in ((g, side) for g in doubted for side in (0, 1) if g.sentences[side]):
            own, other = texts[group][side], texts[group][1 - side]
            if not group.opinion or group.opinion.readings[side].entailment < _ENTAILED:
                passage = searches[cases[group]].passage(group, side, other.text)
                if passage := passage or group.around[1 - side]:
                    asked[group, side] = passage, own, other
        new = {key: own for key, own in asked.items() if own[0] != own[2].text}
        wider = dict(zip(new, self._read(list(new.values())), strict=True))
        edits = Counter(cases[group] for group in texts)
        for group in doubted:
            unread = Reading(texts[group][0], 0.0, 0.0), Reading(texts[group][1], 0.0, 0.0)
            paired = group.opinion.readings if group.opinion else unread
            again = wider.get((group, 0), paired[0]), wider.get((group, 1), paired[1])
            score = group.opinion.score if group.opinion else None
            group.doubt = Doubt(paired, again, score)
            has_moved = bool(group.arrived_elsewhere)
            group.opinion = self.head.settled(group.doubt, edits[cases[group]], has_moved)

    def _read_under_other_headings(self, cases: list[Case]) -> None:
        moved = [own for case in cases for own in rehoused(case)]
        for own, readings in zip(moved, self.read_both_ways([m.texts for m in moved]), strict=True):
            own.group.rehousing = Rehousing(own.over, readings, self.head.heading_risk(readings))

    def _read_moves(self, cases: list[Case]) -> None:
        """A copy with its new neighbour must follow from the source, and the other way round."""
        moved = dict(own for case in cases for own in in_new_surroundings(case))
        asked = [(group, n) for group, own in moved.items() for n in (0, 1) if own.claims[n]]
        rows = [Row((moved[g].premises[n],), moved[g].claims[n].text) for g, n in asked]
        entailments = self.nli.score_rows(rows).details["entailment"] if rows else []
        for (group, _), entailment in zip(asked, entailments, strict=True):
            risk = max(
                min(HIGHEST_RISK, 1 - entailment / 100), group.move.risk if group.move else 0
            )
            group.move = Move(moved[group].follows, risk)

    def word_states(self, pairs: list[Pair]) -> list[WordStates]:
        model = self.nli.encoder, self.nli.runtime
        return read_words(*model, pairs, split_words, self.head.depths, self.head.project)

    def read_both_ways(self, pairs: list[Pair]) -> list[Readings]:
        asked = [(pair[1 - n], Passage.at(pair[n], 0), EMPTY) for pair in pairs for n in (0, 1)]
        readings = self._read(asked)
        return list(zip(readings[::2], readings[1::2], strict=True))

    def _read(self, questions: list[Question]) -> list[Reading]:
        nli, head = self.nli, self.head
        if not (pairs := [(premise, own.text) for premise, own, _ in questions]):
            return []
        if head.has_words:
            states = self.word_states(pairs)
            percentages = nli.percentages(np.array([own.logits for own in states]))[:, ::2].tolist()
        else:
            details = nli.score_rows([Row(pair[:1], pair[1]) for pair in pairs]).details
            percentages = list(zip(details["entailment"], details["contradiction"], strict=True))
        readings = []
        for number, (premise, own, other) in enumerate(questions):
            markers = own_markers(own, other)
            entailment, contradiction = percentages[number]
            reading = Reading(own, entailment, contradiction, markers=markers, premise=premise)
            if head.has_words:
                doubts = head.doubts(states[number].words, own.text, premise, markers)
                reading = reading._replace(words=split_words(own.text), doubts=doubts)
            readings.append(reading)
        return readings


def _with_the_known_put_right(group: Evidence) -> tuple[Passage, Passage]:
    """The models' own copy, without what is surely equal or is surely reported.

    They are poor at "14:30" and "2:30 pm", and a wrong dose would drown out a lost warning.
    """
    source, rewrite = group.texts
    if not all(group.sentences):
        return source, rewrite
    quantities, literals = group.quantities, group.literals
    known = quantities.equal + quantities.replaced + literals.equal + literals.replaced
    edits = [(own, source.text[slice(*theirs)]) for theirs, own in known + group.signs.replaced]
    lost, new = (
        [(span, "") for span in spans if (side, span) not in group.arrived_elsewhere]
        for side, spans in enumerate((literals.lost, literals.new))
    )
    one, other = source.replacing(lost), rewrite.replacing(edits + new)
    return (one, other) if all(re.search(r"\w", own.text) for own in (one, other)) else group.texts
