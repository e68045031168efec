"""A check's facts for people and for CI: text, JUnit XML and one HTML page."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple
from xml.etree import ElementTree

from ..explanation.findings import Finding
from ..files.pairs import FileRow
from ..reports.html import render
from ..reports.tables import one_line
from .result import CheckResult


class CheckedRow(NamedTuple):
    name: str
    source: str
    rewrite: str
    passed: bool
    findings: list[Finding]

    def pieces(self, side: int) -> list[tuple[str, str]]:
        """One side's text in pieces, each with the kind of the narrowest finding on it."""
        text = (self.source, self.rewrite)[side]
        spans = [(span, f.kind) for f in self.findings if (span := _own_span(f, side))]
        spans.sort(key=lambda item: item[0][1] - item[0][0])
        cuts = sorted({0, len(text), *(end for span, _ in spans for end in span)})
        return [
            (text[a:b], next((kind for span, kind in spans if span[0] <= a < span[1]), ""))
            for a, b in itertools.pairwise(cuts)
        ]


def checked_rows(
    items: Iterable[FileRow], results: Iterable[CheckResult], unit: str
) -> Iterator[CheckedRow]:
    facts = (row for r in results for row in zip(r.references, r.passed, r.findings, strict=True))
    for item, (reference, passed, findings) in zip(items, facts, strict=True):
        name = f"{unit} {item.line}" if item.id is None else f"id {item.id}"
        yield CheckedRow(
            name, item.row.references[reference], item.row.prediction, passed, findings
        )


def summary(rows: Iterable[CheckedRow]) -> str:
    total, failed, kinds = 0, 0, Counter[str]()
    for row in rows:
        total, failed = total + 1, failed + (not row.passed)
        kinds.update({finding.kind for finding in row.findings if not finding.allowed})
    causes = ", ".join(f"{kind} in {count:,}" for kind, count in kinds.most_common())
    return f"{total - failed:,} of {total:,} rows pass" + (
        f"; {failed:,} fail ({causes})." if failed else "."
    )


def as_text(row: CheckedRow) -> str:
    lines = [
        f"{'pass' if row.passed else 'FAIL'}  {row.name}",
        *(f"      {f}" for f in row.findings),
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
        case = ElementTree.SubElement(
            suite, "testcase", classname="meaningbert", name=_xml(row.name)
        )
        lines = [*map(str, row.findings), f"Source: {row.source}", f"Rewrite: {row.rewrite}"]
        if not row.passed:
            message = _xml("; ".join(str(f) for f in row.findings if not f.allowed))
            ElementTree.SubElement(case, "failure", message=message).text = "\n".join(
                map(_xml, lines)
            )
        elif row.findings:
            ElementTree.SubElement(case, "system-out").text = "\n".join(map(_xml, lines))
    return ElementTree.tostring(root, "utf-8", xml_declaration=True)


def as_page(rows: Sequence[CheckedRow], signature: str) -> bytes:
    ordered = sorted(rows, key=lambda row: (row.passed, not row.findings))
    return render("check.page", ordered, summary(rows), signature).encode()


def _own_span(finding: Finding, side: int) -> tuple[int, int] | None:
    """On its other side, an omission or an addition only says where it would belong."""
    return (
        None
        if finding.kind == ("added", "dropped")[side]
        else (finding.source, finding.rewrite)[side]
    )


def _xml(text: str) -> str:
    return one_line(text).replace("\ufffe", " ").replace("\uffff", " ")
