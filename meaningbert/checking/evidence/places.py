"""Says where a finding stands, in a way that survives edits elsewhere."""

import bisect
from collections import Counter, defaultdict
from dataclasses import replace

from ...text.word_overlap import FUNCTION_WORDS, stems
from ..findings import Finding
from .case import Case
from .sentences import Sentence

_MOST_RELIED_ON, _MOST_HOLDERS = 3, 50


class Places:
    def __init__(self, case: Case) -> None:
        self._case = case
        self._spans = [{own: own.passage.span or (0, 0) for own in side} for side in case.sentences]
        self._ordered = [sorted(spans, key=spans.__getitem__) for spans in self._spans]
        self._surroundings = {
            k: v for side in case.sentences for k, v in _surroundings(side).items()
        }
        self._holders: list[dict[str, list[Sentence]]] = []

    def placed(self, finding: Finding) -> Finding:
        at, where = self._offset_in_rewrite(finding), list(finding.where)
        for side, span in enumerate((finding.source, finding.rewrite)):
            if span and (sentence := self._sentence_at(side, span[0] - (span[0] == span[1]))):
                text, start = self._case.pair[side], self._spans[side][sentence][0]
                # The same words may stand twice in one sentence.
                earlier = text.count(text[slice(*span)], start, span[0]) if span[0] < span[1] else 0
                where += [*self._surroundings[sentence], *[f"word {earlier + 1}"] * bool(earlier)]
        place = self._case.documents[1].place(at)
        return replace(
            finding, at=at, place=place, where=tuple(where), relies_on=self._support(finding)
        )

    def _offset_in_rewrite(self, finding: Finding) -> int:
        """Lost text belongs at the end of what it followed."""
        if finding.rewrite:
            return max(0, finding.rewrite[0] - (finding.rewrite[0] == finding.rewrite[1]))
        matches = self._case.matches
        number = bisect.bisect(matches, (finding.source or (0, 0))[0], key=lambda own: own[0][0])
        return matches[number - 1][1][1] - 1 if number else matches[0][1][0] if matches else 0

    def _sentence_at(self, side: int, offset: int) -> Sentence | None:
        ordered = self._ordered[side]
        number = bisect.bisect(ordered, offset, key=lambda own: self._spans[side][own][0])
        return ordered[max(0, number - 1)] if ordered else None

    def _support(self, finding: Finding) -> tuple[str, ...]:
        """The other text's sentences that are most like it, and its edited ones close by."""
        if finding.kind not in ("dropped", "added"):
            return ()
        side = int(finding.kind == "dropped")
        self._holders = self._holders or list(map(_holders, self._case.sentences))
        words = stems((finding.source_text, finding.rewrite_text)[1 - side] or "") - FUNCTION_WORDS
        shared = Counter(own for word in sorted(words) for own in self._holders[side].get(word, ()))
        chosen = [own for own, n in shared.most_common(_MOST_RELIED_ON) if 3 * n >= len(words)]
        if side:
            at, ordered = self._offset_in_rewrite(finding), self._ordered[1]
            number = bisect.bisect(ordered, at, key=lambda own: self._spans[1][own][0])
            chosen += [own for own in ordered[max(0, number - 1) : number + 1] if not own.copy]
        spans = dict.fromkeys(self._spans[side][own] for own in chosen)
        return tuple(" ".join(self._case.pair[side][slice(*span)].split()) for span in spans)


def _surroundings(sentences: list[Sentence]) -> dict[Sentence, list[str]]:
    """What each stands under or answers, and which it is if the same stands there again."""
    found, counts, cue = {}, Counter[tuple[str, ...]](), ""
    for own in sentences:
        cue = "" if own.is_heading else cue
        over = [*dict.fromkeys([*(parent.text for parent in own.parents[::-1]), cue])]
        counts[key := (*over, own.text)] += 1
        found[own] = [*filter(None, over), *[f"repeat {counts[key]}"] * (counts[key] > 1)]
        cue = own.text if own.text.endswith((":", "?")) else cue
    return found


def _holders(sentences: list[Sentence]) -> dict[str, list[Sentence]]:
    holders = defaultdict(list)
    for own in sentences:
        for word in stems(own.text):
            holders[word].append(own)
    return {word: own for word, own in holders.items() if len(own) <= _MOST_HOLDERS}
