"""Puts questions to the two models. All calls to them are here."""

import re
from dataclasses import dataclass

import numpy as np

from ...documents.passages import Passage
from ...models.word_states import read_words
from ...scoring.meaning import MeaningBERTScorer
from ...scoring.nli import NLIScorer
from ...text.alignment import Alignment, Layout, TokenCounter
from ...text.inputs import Row, is_blank
from ...text.words import split_words
from .case import Case, Evidence, Move, Reading
from .copies import in_new_surroundings
from .head import FRAMING_PREMISE, HIGHEST_RISK, Head
from .markers import changed_markers

# From this risk up, a side that seems to lose or add something is read again with its neighbours.
_READ_AGAIN_FROM = 0.3


@dataclass(frozen=True)
class Judges:
    scorer: MeaningBERTScorer
    nli: NLIScorer
    head: Head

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
        self._read_edits([group for case in cases for group in case.groups if not group.is_copy])
        self._read_moves(cases)

    def _read_edits(self, groups: list[Evidence]) -> None:
        texts = {group: _with_the_known_put_right(group) for group in groups}
        groups = [own for own in groups if texts[own][0].text != texts[own][1].text]
        matched = [group for group in groups if all(group.sentences)]
        pairs = [(texts[group][0].text, texts[group][1].text) for group in matched]
        scores = dict(zip(matched, self.scorer.score_whole(pairs)[0].tolist(), strict=True))
        readings = {(g, side): Reading(texts[g][side], 0.0, 0.0) for g in groups for side in (0, 1)}

        def read(premises: dict[tuple[Evidence, int], str]) -> None:
            """A second reading counts if it leaves less doubt than the first."""
            asked = [key for key in premises if not is_blank(premises[key])]
            questions = [(premises[g, n], texts[g][n], texts[g][1 - n]) for g, n in asked]
            for key, new in zip(asked, self._read(questions), strict=True):
                opinion = key[0].opinion
                if not opinion or self.head.side_risk(new) < opinion.risks[key[1]]:
                    readings[key] = new
            read_anew = {group for group, _ in asked}
            for group in (own for own in groups if own in read_anew or not own.opinion):
                own = readings[group, 0], readings[group, 1]
                group.opinion = self.head.opinion(own, scores.get(group))

        sides = [(group, side) for group in groups for side in (0, 1) if group.sentences[side]]
        read({(g, side): texts[g][1 - side].text or g.around[1 - side] for g, side in sides})
        read({(g, side): g.around[1 - side] for g, side in sides if _may_be_nearby(g, side)})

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

    def _read(self, questions: list[tuple[str, Passage, Passage]]) -> list[Reading]:
        """Each question is a premise, the side to be read, and the other side."""
        nli, head = self.nli, self.head
        if not (pairs := [(premise, own.text) for premise, own, _ in questions]):
            return []
        if head.has_words:
            model = nli.encoder, nli.runtime
            states = read_words(*model, pairs, split_words, head.depths, head.project)
            percentages = nli.percentages(np.array([own.logits for own in states]))[:, ::2].tolist()
        else:
            details = nli.score_rows([Row(pair[:1], pair[1]) for pair in pairs]).details
            percentages = list(zip(details["entailment"], details["contradiction"], strict=True))
        readings = []
        for number, (premise, own, other) in enumerate(questions):
            markers = changed_markers(own.text, other.text) if other else []
            entailment, contradiction = percentages[number]
            reading = Reading(own, entailment, contradiction, markers=markers)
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


def _may_be_nearby(group: Evidence, side: int) -> bool:
    opinion = group.opinion
    if not opinion or not all(group.sentences) or group.is_topic:
        return False
    has_neighbours = len(group.around[1 - side]) > len(group.texts[1 - side].text) + 2
    # A neighbour can make up for what is missing. It cannot undo what is denied.
    is_denied = all(reading.contradiction >= 50 for reading in opinion.readings)
    is_doubted = min(opinion.risk, opinion.risks[side]) >= _READ_AGAIN_FROM
    return has_neighbours and is_doubted and not is_denied
