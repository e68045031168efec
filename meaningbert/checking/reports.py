"""A check's facts for people and for CI: text, JUnit XML and one HTML page."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple
from xml.etree import ElementTree

from ..files.pairs import FileRow
from ..reports.html import render
from ..reports.tables import one_line
from .findings import Finding
from .highlights import pieces
from .result import CheckResult
from .rules import KINDS


class CheckedRow(NamedTuple):
    """A row of a table, or a pair of documents. `paths` are those of sides that have lines."""

    name: str
    source: str
    rewrite: str
    passed: bool
    findings: list[Finding]
    risk: float = 0.0
    matches: Sequence[Sequence[int]] = ()
    paths: tuple[str | None, ...] = (None, None)

    def pieces(self, side: int) -> list[tuple[str, str]]:
        text = (self.source, self.rewrite)[side]
        marks = ((span, own.kind) for own in self.findings if (span := own.words(side)))
        return pieces(text, marks, (0, len(text)))

    @property
    def legend(self) -> dict[str, str]:
        return {finding.kind: KINDS[finding.kind] for finding in self.findings}

    def line(self, finding: Finding) -> str:
        """After `path:line`, which editors and terminals can open."""
        risk = f" (risk {min(finding.risk, 0.99):.2f})" * (finding.risk < 1)
        for side in (1, 0) if finding.words(1) else (0, 1):
            if self.paths[side] and (span := (finding.source, finding.rewrite)[side]):
                number = (self.source, self.rewrite)[side].count("\n", 0, span[0]) + 1
                return f"{self.paths[side]}:{number}: {finding}{risk}"
        return f"{finding}{risk}"


def checked_rows(
    items: Iterable[FileRow], results: Iterable[CheckResult], unit: str
) -> Iterator[CheckedRow]:
    facts = (
        row
        for r in results
        for row in zip(
            r.references, r.passed, r.findings, r.risks, r.details["matches"], strict=True
        )
    )
    for item, (reference, passed, findings, risk, matches) in zip(items, facts, strict=True):
        source, rewrite = item.row.references[reference], item.row.prediction
        yield CheckedRow(item.name(unit), source, rewrite, passed, findings, risk, matches)


def summary(rows: Iterable[CheckedRow], unit: str = "row") -> str:
    total, failed, kinds = 0, 0, Counter[str]()
    for row in rows:
        total, failed = total + 1, failed + (not row.passed)
        kinds.update(sorted({finding.kind for finding in row.findings if not finding.allowed}))
    causes = ", ".join(f"{kind} in {count:,}" for kind, count in kinds.most_common())
    if total == 1:
        return f"The {unit} fails ({', '.join(kinds)})." if failed else f"The {unit} passes."
    passing = f"{total - failed:,} of {total:,} {unit}s pass"
    return f"{passing}; {failed:,} fail ({causes})." if failed else f"{passing}."


def as_text(row: CheckedRow) -> str:
    lines = [
        f"{'pass' if row.passed else 'FAIL'}  {row.name}",
        *(f"      {row.line(finding)}" for finding in row.findings),
    ]
    return "\n".join(map(one_line, lines))


def as_junit(rows: Sequence[CheckedRow], signature: str) -> bytes:
    counts = {"tests": str(len(rows)), "failures": str(sum(not row.passed for row in rows))}
    root = ElementTree.Element("testsuites", counts)
    suite = ElementTree.SubElement(root, "testsuite", counts, name="meaningbert check", errors="0")
    properties = ElementTree.SubElement(suite, "properties")
    for name, value in (("format", "1"), ("signature", signature)):
        ElementTree.SubElement(properties, "property", name=name, value=value)
    for row in rows:
        names = {"classname": "meaningbert", "name": _xml(row.name)}
        case = ElementTree.SubElement(suite, "testcase", names)
        own = ElementTree.SubElement(case, "properties")
        ElementTree.SubElement(own, "property", name="risk", value=f"{row.risk:g}")
        lines = [*map(row.line, row.findings), f"Source: {row.source}", f"Rewrite: {row.rewrite}"]
        if not row.passed:
            message = _xml("; ".join(str(f) for f in row.findings if not f.allowed))
            ElementTree.SubElement(case, "failure", message=message).text = "\n".join(
                map(_xml, lines)
            )
        elif row.findings:
            ElementTree.SubElement(case, "system-out").text = "\n".join(map(_xml, lines))
    return ElementTree.tostring(root, "utf-8", xml_declaration=True)


def as_page(rows: Sequence[CheckedRow], signature: str, doubts: Sequence[str] = ()) -> bytes:
    ordered = sorted(rows, key=lambda row: (row.passed, not row.findings, -row.risk))
    legend = {kind: meaning for row in rows for kind, meaning in row.legend.items()}
    return render("check.page", ordered, summary(rows), legend, signature, doubts).encode()


def _xml(text: str) -> str:
    return one_line(text).replace("\ufffe", " ").replace("\uffff", " ")
