"""Turns an alignment of two texts' sentences into groups, each with the text to be read."""

import itertools
import re

from ...documents.passages import Passage, spaced
from ...text.alignment import Alignment, Layout
from ...text.sentences import Span
from .case import Evidence
from .headings import match_headings
from .sentences import Sentence, Sides, as_prose

_LONGEST_NEIGHBOUR = 600
_OPEN_QUESTION = re.compile(r"(?:Wh(?:at|en|ere|ich|o|y)|How)\b")
_YES_OR_NO = r"(?:Yes|No|Not|Only|Never)\b"
# An answer that means little without its question.
_SHORT_ANSWER = re.compile(rf"{_YES_OR_NO}.*|\S+(?: \S+){{,7}}")


class Matching:
    """Lays out the content of two texts for the aligner. Headings are matched with each other."""

    def __init__(self, sides: Sides) -> None:
        self._all = sides
        have_headings = all(any(own.is_heading for own in side) for side in sides)
        have_bodies = all(any(_is_body(own) for own in side) for side in sides)
        self._leads = _leading_questions(*sides) | _leading_questions(*sides[::-1])
        self._headings: Sides = ([], [])
        self._sides: Sides = ([], [])
        for side, sentences in enumerate(sides):
            for own in (own for own in sentences if own not in self._leads):
                if own.is_heading and have_headings and have_bodies and not own.copy:
                    self._headings[side].append(own)
                elif own.role == "content" or (own.is_heading and have_headings):
                    self._sides[side].append(own)
        self._prose = [as_prose(side) for side in self._sides]
        texts = [[part.text for part in parts] for parts in self._prose]
        numbers = [{own: number for number, own in enumerate(side)} for side in self._sides]
        self.layout = Layout(
            (" ".join(texts[0]), " ".join(texts[1])),
            tuple(map(_spans, texts)),
            tuple(
                frozenset(own[s] for s in own if s.copy or (s.is_heading and have_headings))
                for own in numbers
            ),
            tuple((number, numbers[1][own.copy]) for own, number in numbers[0].items() if own.copy),
        )

    def groups(self, alignment: Alignment) -> list[Evidence]:
        """In the source's order, with added text after whatever it follows in the rewrite."""
        groups = []
        for _, _, score, (source, rewrite) in alignment.groups:
            (a, one), (b, other) = self._part(0, source), self._part(1, rewrite)
            groups.append(Evidence((a, b), (one, other), (one, other), score))
        groups += self._heading_groups(groups)
        owners = {own: group for group in groups for side in group.sentences for own in side}
        borrowed: set[Sentence] = set()
        for group in groups:
            contexts = [_context(group, side, owners) for side in (0, 1)]
            asked = {sentence.answers for own in group.sentences for sentence in own}
            borrowed.update(
                s for own in contexts for s in own if all(group.sentences) or s in asked
            )
            group.is_read_in_context = any(s not in asked for own in contexts for s in own)
            one, other = (_under(contexts[side], group, side) for side in (0, 1))
            group.texts = one, other
        # A lead-in or a heading with no partner is judged where it is read, with its items.
        groups = [g for g in groups if all(g.sentences) or not _is_read_elsewhere(g, borrowed)]
        groups = _in_reading_order(groups)
        self._set_surroundings(groups)
        return groups

    def _heading_groups(self, groups: list[Evidence]) -> list[Evidence]:
        matches = match_headings(self._headings, groups)
        taken = {own for match in matches for own in match}
        sides: list[Sides] = [([old], [new]) for old, new in matches]
        sides += [([own], []) for own in self._headings[0] if own not in taken]
        sides += [([], [own]) for own in self._headings[1] if own not in taken]
        texts = [(spaced(as_prose(old)), spaced(as_prose(new))) for old, new in sides]
        return [Evidence(own, text, text, 0.0) for own, text in zip(sides, texts, strict=True)]

    def _part(self, side: int, numbers: range) -> tuple[list[Sentence], Passage]:
        first, last = numbers.start, numbers.stop
        parts = self._prose[side][first:last]
        for place, own in reversed(list(enumerate(self._sides[side][first:last]))):
            if place and own.answers and own.answers in self._leads:
                parts.insert(place, own.answers.passage)
        passage = spaced(parts)
        if passage.text.endswith(",") and passage[-1:].span is None:
            passage = Passage.joined([passage[:-1], "."])
        return self._sides[side][first:last], passage

    def _set_surroundings(self, groups: list[Evidence]) -> None:
        numbers = {own: n for side in self._all for n, own in enumerate(side)}
        last = [-1, -1]
        for group in groups:
            around, is_copy = [], group.is_copy
            for side, sentences in enumerate(self._all):
                # A side with no sentence gets those around the place where one would stand.
                own = [numbers[sentence] for sentence in group.sentences[side]]
                start, stop = (own[0] - 1, own[-1] + 2) if own else (last[side] - 1, last[side] + 3)
                last[side] = own[-1] if own else last[side]
                chosen = [] if is_copy else sentences[max(0, start) : stop]
                titles = [parent for first in chosen[:1] for parent in first.parents[1::-1]]
                parts = as_prose([*titles, *chosen])
                around.append(" ".join(p.text for p in parts if len(p.text) <= _LONGEST_NEIGHBOUR))
            group.around = around[0], around[1]


def _spans(texts: list[str]) -> tuple[Span, ...]:
    starts = itertools.accumulate((len(text) + 1 for text in texts), initial=0)
    return tuple((start, start + len(text)) for start, text in zip(starts, texts, strict=False))


def _leading_questions(own: list[Sentence], other: list[Sentence]) -> set[Sentence]:
    """They can have no partner in a text that asks nothing, and are read with their answers."""
    if any(_is_body(sentence) and sentence.text[-1] == "?" for sentence in other):
        return set()
    return {
        question
        for answer in filter(_is_body, own)
        if (question := answer.answers) and _is_body(question) and not question.copy
        if _OPEN_QUESTION.match(question.text) or re.match(_YES_OR_NO, answer.text)
    }


def _is_body(sentence: Sentence) -> bool:
    return sentence.role == "content" and not sentence.is_heading


def _context(group: Evidence, side: int, owners: dict[Sentence, Evidence]) -> list[Sentence]:
    """The question, lead-in or heading that a side needs, unless the other side has its partner."""
    own, other = group.sentences[side], group.sentences[1 - side]
    if own and (question := own[0].answers) and not question.copy:
        is_alone = question not in owners or not all(owners[question].sentences)
        is_short = not own[0].copy and _SHORT_ANSWER.fullmatch(own[0].text)
        if is_short if question.is_heading else is_alone and question.role == "content":
            return [question]
    if not own or own[0].block.kind in ("paragraph", "heading", "note"):
        return []
    is_like = other and other[0].block.kind == own[0].block.kind
    if is_like and all(
        any(p in owners and all(owners[p].sentences) for p in s[0].parents[:1])
        for s in (own, other)
    ):
        return []  # if they are not each other's, it has moved, and is judged as a move
    context: list[Sentence] = []
    theirs = {owners.get(parent) for sentence in other[:1] for parent in sentence.parents}
    for parent in own[0].parents:
        if owners.get(parent) in theirs - {None}:
            break
        is_needed = parent.is_heading and own[0].is_fragment and not context
        if parent.role == "content" or is_needed:
            context.insert(0, parent)
        if parent.is_heading:
            break
    return context


def _under(context: list[Sentence], group: Evidence, side: int) -> Passage:
    if not context:
        return group.written[side]
    parts = as_prose([*context, group.sentences[side][0]])[:-1]
    return spaced([*(part.borrowed() for part in parts), group.written[side]])


def _is_read_elsewhere(group: Evidence, borrowed: set[Sentence]) -> bool:
    return all(own in borrowed or own.role != "content" for side in group.sentences for own in side)


def _in_reading_order(groups: list[Evidence]) -> list[Evidence]:
    starts = {group: [own.span and own.span[0] for own in group.written] for group in groups}
    places = {group: (starts[group][0] or 0, 0) for group in groups}
    anchor = -1
    for group in sorted((g for g in groups if g.sentences[1]), key=lambda g: starts[g][1] or 0):
        if group.sentences[0]:
            anchor = places[group][0]
        else:
            places[group] = anchor, (starts[group][1] or 0) + 1
    return sorted(groups, key=places.__getitem__)
