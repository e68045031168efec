"""Aligns texts, and gathers the evidence on each group. All calls to the models are here."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..models.word_states import read_words
from ..scoring.meaning import MeaningBERTScorer
from ..scoring.nli import NLIScorer
from ..text.alignment import Alignment, Group
from ..text.inputs import Pair, Row, is_blank
from ..text.passages import Passage
from ..text.words import split_words
from .evidence import Case, Evidence, Opinion, Reading
from .framing import set_roles
from .grouping import Grouping
from .head import FRAMING_PREMISE, Head
from .literals import compare_literals
from .markers import changed_markers
from .quantities.changes import compare_quantities
from .sentences import match_copies, read_sentences, reasoning_end

# From this risk up, a side that seems to lose or add something is read again with its neighbours.
_READ_AGAIN_FROM = 0.3


class Judges(NamedTuple):
    scorer: MeaningBERTScorer
    nli: NLIScorer
    head: Head


def gather(pairs: Sequence[Pair], judges: Judges, protect: Sequence[str] = ()) -> list[Case]:
    cases = list(map(_case, pairs))
    readable = [case for case in cases if all(case.sentences)]
    if judges.head.has_words:
        set_roles([c.sentences for c in readable], lambda texts: _roles(texts, judges), protect)
    groupings = {case: Grouping(case.sentences) for case in readable}
    layouts = {case: own.layout for case, own in groupings.items() if all(own.layout.texts)}
    alignments = dict(zip(layouts, judges.scorer.align(list(layouts.values())), strict=True))
    for case, grouping in groupings.items():
        left_out = [Group(span, None, 0.0) for span in grouping.layout.sentences[0]]
        alignment = alignments.get(case, Alignment(left_out, 0.0, False))
        case.groups, case.score = grouping.groups(alignment), alignment.score
    groups = [group for case in cases for group in case.groups if not group.is_copy]
    for group in groups:
        compare(group, protect)
    _ask_models(groups, judges)
    return cases


def compare(group: Evidence, protect: Sequence[str] = ()) -> None:
    """Fills in the evidence that needs no model."""
    group.literals = replaced, equal, lost, new = compare_literals(group.texts, protect)
    taken = [a for a, _ in replaced + equal] + lost, [b for _, b in replaced + equal] + new
    group.quantities = compare_quantities(group.texts[0].text, group.texts[1].text, taken)


def _case(pair: Pair) -> Case:
    source, rewrite = pair
    start = 0 if reasoning_end(source) else reasoning_end(rewrite)
    sides = read_sentences(source), read_sentences(rewrite, start)
    match_copies(sides)
    return Case(pair, sides, Passage.at(rewrite[:start], 0).stripped())


def _for_the_models(group: Evidence) -> tuple[Passage, Passage]:
    """With what the rules know put right, so that the models judge the rest.

    They are poor at "14:30" and "2:30 pm", and a wrong dose would drown out a lost warning.
    """
    source, rewrite = group.texts
    if not all(group.sentences):
        return source, rewrite
    quantities, literals = group.quantities, group.literals
    known = quantities.equal + quantities.replaced + literals.equal + literals.replaced
    edits = [(own, source.text[slice(*theirs)]) for theirs, own in known]
    one = source.replacing((span, "") for span in literals.lost)
    other = rewrite.replacing(edits + [(span, "") for span in literals.new])
    return (one, other) if all(re.search(r"\w", own.text) for own in (one, other)) else group.texts


def _ask_models(groups: list[Evidence], judges: Judges) -> None:
    texts = {group: _for_the_models(group) for group in groups}
    matched = [group for group in groups if all(group.sentences)]
    pairs = [(texts[group][0].text, texts[group][1].text) for group in matched]
    scores = dict(zip(matched, judges.scorer.score_whole(pairs)[0].tolist(), strict=True))
    readings = {
        (group, side): Reading(texts[group][side], 0.0, 0.0) for group in groups for side in (0, 1)
    }

    def read(premises: dict[tuple[Evidence, int], str]) -> None:
        """A second reading counts if it leaves less doubt than the first."""
        asked = [key for key in premises if not is_blank(premises[key])]
        questions = [(premises[g, side], texts[g][side], texts[g][1 - side]) for g, side in asked]
        for key, new in zip(asked, _read(questions, judges), strict=True):
            opinion = key[0].opinion
            if not opinion or judges.head.side_risk(new) < opinion.risks[key[1]]:
                readings[key] = new
        read_anew = {group for group, _ in asked}
        for group in (own for own in groups if own in read_anew or not own.opinion):
            own = readings[group, 0], readings[group, 1]
            group.opinion = judges.head.opinion(own, scores.get(group))

    sides = [(group, side) for group in groups for side in (0, 1) if group.sentences[side]]
    read({(g, side): texts[g][1 - side].text or g.around[1 - side] for g, side in sides})
    read({(g, side): g.around[1 - side] for g, side in sides if _may_be_nearby(g, side)})


def _may_be_nearby(group: Evidence, side: int) -> bool:
    opinion: Opinion | None = group.opinion
    if not opinion or not all(group.sentences) or group.is_topic:
        return False
    has_neighbours = len(group.around[1 - side]) > len(group.texts[1 - side].text) + 2
    # A neighbour can make up for what is missing. It cannot undo what is denied.
    is_denied = all(reading.contradiction >= 50 for reading in opinion.readings)
    is_doubted = min(opinion.risk, opinion.risks[side]) >= _READ_AGAIN_FROM
    return has_neighbours and is_doubted and not is_denied


def _read(questions: list[tuple[str, Passage, Passage]], judges: Judges) -> list[Reading]:
    """Each question is a premise, the side to be read, and the other side."""
    _, nli, head = judges
    pairs = [(premise, own.text) for premise, own, _ in questions]
    if not pairs:
        return []
    if head.has_words:
        states = read_words(nli.encoder, nli.runtime, pairs, split_words, head.depths, head.project)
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


def _roles(texts: list[str], judges: Judges) -> list[str]:
    _, nli, head = judges
    pairs = [(FRAMING_PREMISE, text) for text in texts]
    states = read_words(
        nli.encoder, nli.runtime, pairs, lambda text: [(0, len(text))], head.role_depths, head.roles
    )
    return [head.role(own.words[0], t[0] == "#") for own, t in zip(states, texts, strict=True)]
