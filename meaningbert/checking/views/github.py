"""GitHub's workflow commands, which annotate a pull request."""

import re
from collections.abc import Iterator

from ...reports.tables import one_line
from .rows import CheckedRow, unread_line


def annotations(row: CheckedRow) -> Iterator[str]:
    file = {"file": row.partners.file} if row.partners else {}
    for finding in row.findings:
        line = {"line": finding.place.line} if file and finding.place.line else {}
        sides = zip(("Source", "Rewrite"), finding.context, strict=False)
        place = "" if line else str(finding.place) if file else row.name
        text = [finding.message, *(f"{name}: {own}" for name, own in sides if own), place]
        title = f"{finding.kind}{finding.status} [{finding.id}]"
        yield command("notice" if finding.allowed else "error", *text, **file, **line, title=title)
    if left_out := [unread_line(own) for own in row.verdict.unread if own.state == "not compared"]:
        yield command("notice", *dict.fromkeys(left_out), **file)
    elif row.partners and row.partners.from_git and row.passed and not row.findings:
        yield f"pass  {_escaped(row.name)}"


def command(name: str, *lines: str, **properties: object) -> str:
    listed = ",".join(f"{key}={_as_property(str(value))}" for key, value in properties.items())
    return f"::{name} {listed}".rstrip() + "::" + "%0A".join(map(_escaped, filter(None, lines)))


def _as_property(text: str) -> str:
    return re.sub("[%\r\n:,]", lambda sign: f"%{ord(sign[0]):02X}", text)


def _escaped(text: str) -> str:
    """The runner also obeys "##[" anywhere in a line."""
    return one_line(text).replace("%", "%25").replace("##[", "## [")
