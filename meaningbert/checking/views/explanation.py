"""A check seen group by group, and how that shows in a terminal or a page."""

import bisect
import itertools
import shutil
import textwrap
from dataclasses import dataclass
from typing import Any

from ...reports.html import render
from ...reports.tables import one_line
from ...text.sentences import Span
from ..checker import Judged
from ..evidence.case import Case, Evidence
from ..findings import Finding
from ..result import UnreadPart, describe_unread
from .highlights import pieces
from .marks import Mark, find_marks

# The label always says the verdict too.
_TERMINAL_COLOURS = {"kept": 32, "changed": 33, "contradicted": 31, "dropped": 35, "added": 36}
_LABEL_WIDTH = 16
# By whether the source entails the rewrite, and the rewrite the source.
_DIRECTIONS = {
    (True, True): "equivalent",
    (True, False): "says less",
    (False, True): "says more",
    (False, False): "differs",
}


@dataclass(frozen=True)
class ExplainedGroup:
    """`source` and `rewrite` are (start, end) in characters, or None where a side has no text."""

    source: Span | None
    rewrite: Span | None
    score: float
    verdict: str
    direction: str | None = None
    source_marks: tuple[Mark, ...] = ()
    rewrite_marks: tuple[Mark, ...] = ()
    findings: tuple[Finding, ...] = ()

    @property
    def label(self) -> list[str]:
        if self.direction is None:
            return [self.verdict]
        informative = self.direction in ("says less", "says more")
        return [self.verdict, f"score {self.score:.0f}", *([self.direction] * informative)]


@dataclass(frozen=True)
class Explanation:
    """Prints side by side in a terminal, and shows in colour in a notebook."""

    source: str
    rewrite: str
    score: float
    groups: list[ExplainedGroup]
    signature: str
    cut: bool = False
    unread: tuple[UnreadPart, ...] = ()
    unread_findings: tuple[Finding, ...] = ()

    @property
    def notes(self) -> list[str]:
        """On what no group shows."""
        return [*map(str, self.unread_findings), *filter(None, [describe_unread(self.unread)])]

    @classmethod
    def of(cls, judged: Judged, signature: str) -> "Explanation":
        groups, faults = (
            judged.case.groups,
            [f for f in judged.verdict.findings if f.kind != "framing"],
        )
        starts = [
            sorted(
                (span[0], n) for n, group in enumerate(groups) if (span := group.written[side].span)
            )
            for side in (0, 1)
        ]
        found: list[list[Finding]] = [[] for _ in groups]
        for finding in (own for own in faults if own.kind != "unread"):
            side = 0 if finding.words(0) else 1
            if starts[side] and (span := finding.words(side)):
                place = bisect.bisect(starts[side], (span[0], len(groups)))
                found[starts[side][max(0, place - 1)][1]].append(finding)
        explained = list(map(_explained, groups, found))
        case, unread = judged.case, judged.verdict.unread
        _add_the_rest(explained, case)
        others = tuple(own for own in faults if own.kind == "unread")
        return cls(*case.pair, case.score, explained, signature, case.cut, unread, others)

    def to_dict(self) -> dict[str, Any]:
        def side(text: str, span: Span | None, marks: tuple[Mark, ...]) -> dict[str, Any] | None:
            if span is None:
                return None
            found = [{**mark._asdict(), "text": text[mark.start : mark.end]} for mark in marks]
            return {"start": span[0], "end": span[1], "text": text[slice(*span)], "marks": found}

        groups = [
            {
                "verdict": group.verdict,
                "score": group.score,
                "direction": group.direction,
                "source": side(self.source, group.source, group.source_marks),
                "rewrite": side(self.rewrite, group.rewrite, group.rewrite_marks),
                "findings": [finding.to_dict() for finding in group.findings],
            }
            for group in self.groups
        ]
        facts = {"format": 1, "score": self.score, "groups": groups, "hashcode": self.signature}
        return facts | {"unread": [part._asdict() for part in self.unread]}

    def pieces(self, group: ExplainedGroup) -> list[list[tuple[str, str]]]:
        """Each side's text in pieces, with the kind of mark that each has, if any."""
        sides = []
        for side, own in enumerate((group.source_marks, group.rewrite_marks)):
            span = (group.source, group.rewrite)[side] or (0, 0)
            marks = [((mark.start, mark.end), mark.kind) for mark in own]
            marks += [(w, f.kind) for f in group.findings if (w := f.words(side)) and w != span]
            sides.append(pieces((self.source, self.rewrite)[side], marks, span))
        return sides

    def as_text(self, colour: bool = False) -> str:
        width = max(16, (shutil.get_terminal_size().columns - _LABEL_WIDTH - 4) // 2)
        lines = [f"{'':{_LABEL_WIDTH}}  {'Source':{width}}  Rewrite"]
        for group in self.groups:
            texts = ("".join(f"«{t}»" if k else t for t, k in side) for side in self.pieces(group))
            sides = (textwrap.wrap(one_line(text), width) for text in texts)
            for label, left, right in itertools.zip_longest(group.label, *sides, fillvalue=""):
                line = f"{label:{_LABEL_WIDTH}}  {left:{width}}  {right}".rstrip()
                lines += [
                    f"\x1b[{_TERMINAL_COLOURS.get(group.verdict, 2)}m{line}\x1b[0m"
                    if colour
                    else line
                ]
            lines.append("")
        total = f"Aligned score: {self.score:.1f}. «» marks the words that changed."
        return "\n".join([*lines, *map(one_line, self.notes), total, self.signature])

    __str__ = as_text

    def _repr_html_(self) -> str:
        return render("explanation.alone", self)


def _add_the_rest(groups: list[ExplainedGroup], case: Case) -> None:
    """Framing, and a lead-in that was read with its items, are shown too. They have no score."""
    grouped = {own for group in case.groups for side in group.sentences for own in side}
    for side, sentences in enumerate(case.sentences):
        for own in (own for own in sentences if own not in grouped and own.passage.span):
            span, spans = own.passage.span, [(g.source, g.rewrite)[side] for g in groups]
            before = [
                (other, n) for n, other in enumerate(spans) if other and span and other < span
            ]
            verdict = "context" if own.role == "content" else "framing"
            source, rewrite = (None, span) if side else (span, None)
            group = ExplainedGroup(source, rewrite, 0.0, verdict)
            groups.insert(max(before)[1] + 1 if before else 0, group)


def _explained(group: Evidence, findings: list[Finding]) -> ExplainedGroup:
    source, rewrite = (own.span for own in group.written)
    if group.is_topic and not (group.is_copy or findings):
        return ExplainedGroup(source, rewrite, 0.0, "framing")
    if not (source and rewrite):
        verdict = "dropped" if source else "added"
        return ExplainedGroup(source, rewrite, 0.0, verdict, findings=tuple(findings))
    readings = group.opinion.readings if group.opinion else ()
    follows = [reading.entailment >= 50 for reading in readings] or [True, True]
    kinds = {finding.kind for finding in findings}
    verdict = "contradicted" if "contradicted" in kinds else "changed" if kinds else "kept"
    marks = []
    for side, own in enumerate(group.texts):
        numbers = [pair[side] for pair in group.quantities.replaced]
        numbers += (group.quantities.lost, group.quantities.new)[side]
        found = [] if group.is_copy else find_marks(own.text, group.texts[1 - side].text, numbers)
        marks.append(
            tuple(Mark(m.kind, *span) for m in found if (span := own[m.start : m.end].span))
        )
    direction = _DIRECTIONS[follows[1], follows[0]]
    return ExplainedGroup(
        source, rewrite, group.score, verdict, direction, marks[0], marks[1], tuple(findings)
    )
