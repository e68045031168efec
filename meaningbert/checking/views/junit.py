"""A test report for CI."""

from collections.abc import Sequence
from xml.etree import ElementTree

from ...reports.tables import one_line
from .rows import CheckedRow, details


def as_junit(rows: Sequence[CheckedRow], signature: str) -> bytes:
    counts = {"tests": str(len(rows)), "failures": str(sum(not row.passed for row in rows))}
    root = ElementTree.Element("testsuites", counts)
    suite = ElementTree.SubElement(root, "testsuite", counts, name="meaningbert check", errors="0")
    properties = ElementTree.SubElement(suite, "properties")
    for name, value in (("format", "2"), ("signature", signature)):
        ElementTree.SubElement(properties, "property", name=name, value=xml_text(value))
    for row in rows:
        names = {"classname": "meaningbert", "name": row.name, **_place(row)}
        case = ElementTree.SubElement(suite, "testcase", {k: xml_text(v) for k, v in names.items()})
        texts = [] if row.partners else [f"Source: {row.source}", f"Rewrite: {row.rewrite}"]
        # Jenkins allows a test case no properties.
        lines = [*details(row), *filter(None, [row.unread]), *texts, f"Risk: {row.risk:g}"]
        if not row.passed:
            message = xml_text("; ".join(map(str, row.verdict.faults)))
            own = ElementTree.SubElement(case, "failure", message=message)
            own.text = "\n".join(map(xml_text, lines))
        elif row.findings or row.unread:
            ElementTree.SubElement(case, "system-out").text = "\n".join(map(xml_text, lines))
    return ElementTree.tostring(root, "utf-8", xml_declaration=True)


def _place(row: CheckedRow) -> dict[str, str]:
    if not row.partners:
        return {}
    lines = (own.place.line for own in row.verdict.faults or row.findings)
    return {"file": row.partners.file, "line": str(next(filter(None, lines), 1))}


def xml_text(text: str) -> str:
    return one_line(text).replace("\ufffe", " ").replace("\uffff", " ")
