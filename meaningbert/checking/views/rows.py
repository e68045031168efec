"""A verdict with what it is about, as every view takes it, and its words for a terminal."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from ...documents.document import Place
from ...reports.tables import one_line
from ...text.inputs import Row
from ..evidence.case import Case
from ..findings import Finding
from ..result import UnreadPart, Verdict, describe_unread
from ..review.folders import Partners
from ..rules import KINDS
from .highlights import pieces


class CheckedRow(NamedTuple):
    """A row of a table, or with `partners` a pair of files. `case` is there if those were read."""

    name: str
    source: str
    rewrite: str
    verdict: Verdict = Verdict()
    case: Case | None = None
    partners: Partners | None = None
    is_in_table: bool = False

    @property
    def passed(self) -> bool:
        return self.verdict.passed

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.verdict.findings

    @property
    def risk(self) -> float:
        return self.verdict.risk

    @property
    def unread(self) -> str:
        return describe_unread(self.verdict.unread)

    @property
    def legend(self) -> dict[str, str]:
        return {finding.kind: KINDS[finding.kind] for finding in self.findings}

    def pieces(self, side: int) -> list[tuple[str, str]]:
        text = (self.source, self.rewrite)[side]
        marks = ((span, own.kind) for own in self.findings if (span := own.words(side)))
        return pieces(text, marks, (0, len(text)))

    def line(self, finding: Finding) -> str:
        """In a text file it starts with `path:line`, which editors and terminals can open."""
        place = self._place(finding)
        risk = f"risk {min(finding.risk, 0.99):.2f}" * (finding.risk < 1)
        named = "" if place.line or finding.kind == "unread" else str(place)
        facts = "; ".join(filter(None, [risk, named]))
        said = f"{finding}{f' ({facts})' * bool(facts)} [{finding.id}]"
        return f"{place}: {said}" if place.line else said

    def _place(self, finding: Finding) -> Place:
        """Lost text is shown where it can be opened."""
        if not self.partners:
            return Place()
        if self.case and finding.source and not self.partners.from_git:
            old = self.case.documents[0].place(finding.source[0])
            if old.line and not (finding.words(1) and finding.place.line):
                return old
        return finding.place


def checked_texts(name: str, row: Row, verdict: Verdict, is_in_table: bool = False) -> CheckedRow:
    source = row.references[verdict.reference]
    return CheckedRow(name, source, row.prediction, verdict, is_in_table=is_in_table)


def summary(rows: Iterable[CheckedRow], unit: str = "row") -> str:
    total, failed, kinds, unread = 0, 0, Counter[str](), list[UnreadPart]()
    for row in rows:
        total, failed = total + 1, failed + (not row.passed)
        kinds.update(sorted({finding.kind for finding in row.verdict.faults}))
        unread += row.verdict.unread
    causes = ", ".join(f"{kind} in {count:,}" for kind, count in kinds.most_common())
    passing = f"{total - failed:,} of {total:,} {unit}s pass"
    if total == 1:
        verdict = f"The {unit} fails ({', '.join(kinds)})." if failed else f"The {unit} passes."
    else:
        verdict = f"{passing}; {failed:,} fail ({causes})." if failed else f"{passing}."
    return f"{verdict} {describe_unread(unread)}".strip() if total else f"No {unit} has changed."


def details(row: CheckedRow) -> list[str]:
    """Its findings, and what could not be compared."""
    left_out = [part for part in row.verdict.unread if part.state == "not compared"]
    return [*map(row.line, row.findings), *dict.fromkeys(map(unread_line, left_out))]


def unread_line(part: UnreadPart) -> str:
    place, text = f" ({part.place})" * bool(part.place), f": “{part.text}”" * bool(part.text)
    return f"{part.state}: the {part.side}'s {part.kind}{place}{text}"


def as_text(row: CheckedRow) -> str:
    title = f"{'pass' if row.passed else 'FAIL'}  {row.name}"
    return "\n".join(map(one_line, [title, *(f"      {line}" for line in details(row))]))
