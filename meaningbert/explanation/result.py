"""An explanation, and how it shows in a terminal or a page."""

import itertools
import shutil
import textwrap
from dataclasses import dataclass
from typing import Any

from ..reports.html import render
from ..reports.tables import one_line
from ..text.sentences import Span
from .findings import Finding
from .marks import Mark

# The label always says the verdict too.
_TERMINAL_COLOURS = {"kept": 32, "changed": 33, "contradicted": 31, "dropped": 35, "added": 36}
_LABEL_WIDTH = 16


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
        return {"format": 1, "score": self.score, "groups": groups, "hashcode": self.signature}

    def pieces(self, group: ExplainedGroup) -> list[list[tuple[str, str]]]:
        """Each side's text in pieces, with the kind of mark that each has, if any."""
        sides = []
        for text, span, marks in (
            (self.source, group.source or (0, 0), group.source_marks),
            (self.rewrite, group.rewrite or (0, 0), group.rewrite_marks),
        ):
            cuts = [span[0], *(end for mark in marks for end in mark[1:]), span[1]]
            kinds = {mark[1:]: mark.kind for mark in marks}
            sides.append([(text[a:b], kinds.get((a, b), "")) for a, b in itertools.pairwise(cuts)])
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
                    f"\x1b[{_TERMINAL_COLOURS[group.verdict]}m{line}\x1b[0m" if colour else line
                ]
            lines.append("")
        total = f"Aligned score: {self.score:.1f}. «» marks a changed number, name or negation."
        return "\n".join([*lines, total, self.signature])

    __str__ = as_text

    def _repr_html_(self) -> str:
        return render("explanation.alone", self)
