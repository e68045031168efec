"""A copy of a Word file, with a comment on the words of each finding."""

import bisect
import copy
import io
import itertools
import posixpath
import zipfile
from collections.abc import Sequence

from ...documents.word.package import Element, Package, child, etree, relations_part, tag, value
from ...documents.word.reader import Written, opened, read_package
from ...text.sentences import Span
from ..findings import Finding
from .junit import xml_text
from .rows import CheckedRow, summary

_AUTHOR = "MeaningBERT"
_CONTENT_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.comments+xml"
_RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/comments"
_RELATIONS = "{http://schemas.openxmlformats.org/package/2006/relationships}"
_WHOLES = ("r", "ins", "moveTo", "hyperlink", "fldSimple")
_SPACE = "{http://www.w3.org/XML/1998/namespace}space"


def with_comments(rows: Sequence[CheckedRow], signature: str) -> bytes:
    (row,) = rows
    assert row.partners and row.partners.paths[1]
    with opened(row.partners.paths[1], row.partners.shown[1]) as package:
        document, written = read_package(package, "")
        comments = [(_span(own, document.text), _lines(own)) for own in row.findings]
        comments += [
            ((0, len(document.text[:40].split(" ")[0])), [summary(rows, "document")])
        ] * bool(row.unread)
        commenter = _Commenter(package, written, [span for span, _ in comments])
        for span, lines in comments:
            commenter.add(span, lines)
        return commenter.saved()


def _span(finding: Finding, text: str) -> Span:
    """Lost text is commented on the word that it would follow."""
    if finding.rewrite and finding.rewrite[0] < finding.rewrite[1]:
        return finding.rewrite
    end = len(text[: finding.at + 1].rstrip())
    return end - len("".join(text[max(0, end - 80) : end].split()[-1:])), end


def _lines(finding: Finding) -> list[str]:
    source = finding.context[0] or (finding.source_text if finding.kind == "dropped" else "")
    risk = f"Risk {min(finding.risk, 0.99):.2f}. " * (finding.risk < 1)
    return [str(finding), *[f"The source says: “{source}”"] * bool(source), f"{risk}[{finding.id}]"]


class _Commenter:
    def __init__(self, package: Package, written: list[Written], spans: list[Span]) -> None:
        self._package, self._main = package, package.xml(package.main)
        self._w = self._main.tag.removesuffix("document")
        self._changed = {package.main: self._main}
        self._comments = self._comments_part()
        ids = (value(own, "id") for own in self._comments)
        self._ids = itertools.count(
            1 + max((int(own) for own in ids if own.isdecimal()), default=0)
        )
        cuts = sorted({end for span in spans for end in span})
        self._pieces = [part for own in written if own.start < own.end for part in _cut(own, cuts)]

    def add(self, span: Span, lines: list[str]) -> None:
        name = {f"{self._w}id": str(next(self._ids))}
        author = {f"{self._w}author": _AUTHOR, f"{self._w}initials": "MB"}
        comment = self._add(self._comments, "comment", name | author)
        for line in lines:
            run = self._add(self._add(comment, "p"), "r")
            self._add(run, "t", {_SPACE: "preserve"}).text = xml_text(line)
        first, last = self._ends(span)
        first.addprevious(first.makeelement(f"{self._w}commentRangeStart", name))
        last.addnext(end := last.makeelement(f"{self._w}commentRangeEnd", name))
        end.addnext(run := end.makeelement(f"{self._w}r"))
        self._add(run, "commentReference", name)

    def saved(self) -> bytes:
        """Every other part keeps its bytes."""
        package, content = self._package, io.BytesIO()
        changed = {
            package.name(part): etree().tostring(root, encoding="UTF-8", standalone=True)
            for part, root in self._changed.items()
        }
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
            for name in dict.fromkeys([*package.archive.namelist(), *changed]):
                archive.writestr(name, changed.get(name) or package.archive.read(name))
        return content.getvalue()

    def _ends(self, span: Span) -> tuple[Element, Element]:
        """The first and the last run of these words, or of those nearest to them."""
        pieces = self._pieces
        if not pieces:
            paragraph = next(self._main.iter("{*}p"), None)
            home = self._add(child(self._main, "body"), "p") if paragraph is None else paragraph
            return (run := self._add(home, "r")), run
        last = max(0, bisect.bisect_left(pieces, span[1], key=lambda own: own.start) - 1)
        first = min(last, bisect.bisect(pieces, span[0], key=lambda own: own.end))
        one, other = (self._in_the_body(pieces[number].element) for number in (first, last))
        return one, other

    def _in_the_body(self, element: Element) -> Element:
        """LibreOffice cannot open a note with a comment, so that goes on its mark, as for a box."""
        ancestors = [element, *element.iterancestors()]
        if note := next(([own] for own in ancestors if tag(own).endswith("note")), None):
            marks = self._main.iter(f"{{*}}{tag(note[0])}Reference")
            return self._in_the_body(
                next(m for m in marks if value(m, "id") == value(note[0], "id"))
            )
        # It goes around a tracked insertion, which the author may reject, and around a link.
        return next((own for own in ancestors[::-1] if tag(own) in _WHOLES), element)

    def _comments_part(self) -> Element:
        package = self._package
        if part := package.part_of(package.main, "comments"):
            return self._changed.setdefault(part, package.xml(part))
        part = posixpath.join(posixpath.dirname(package.main), "comments.xml")
        listing = relations_part(package.main)
        new = etree().Element(f"{_RELATIONS}Relationships", nsmap={None: _RELATIONS[1:-1]})
        relations = self._changed[listing] = package.xml(listing) if package.has(listing) else new
        is_strict = "purl.oclc.org" in self._w
        kind = (
            "http://purl.oclc.org/ooxml/officeDocument/relationships/comments"
            if is_strict
            else _RELATION
        )
        names = {"Id": "rIdMeaningBERT", "Type": kind, "Target": "comments.xml"}
        etree().SubElement(relations, f"{_RELATIONS}Relationship", names)
        types = self._changed["[Content_Types].xml"] = package.xml("[Content_Types].xml")
        override = types.tag.replace("}Types", "}Override")
        etree().SubElement(types, override, PartName=f"/{part}", ContentType=_CONTENT_TYPE)
        root = etree().Element(f"{self._w}comments", nsmap={"w": self._w[1:-1]})
        return self._changed.setdefault(part, root)

    def _add(self, parent: Element, name: str, attributes: dict[str, str] | None = None) -> Element:
        return etree().SubElement(parent, f"{self._w}{name}", attributes or {})


def _cut(own: Written, cuts: list[int]) -> list[Written]:
    """Divides a run of the body where a comment starts or ends, keeping its formatting."""
    start, end, element = own
    inner = cuts[bisect.bisect_left(cuts, start) : bisect.bisect(cuts, end)]
    if tag(element) != "t" or len(element.text or "") != end - start or not inner:
        return [own]
    if any(tag(outer).endswith(("note", "txbxContent")) for outer in element.iterancestors()):
        return [own]
    text, pieces = element.text, list[Written]()
    for first, last in itertools.pairwise(sorted({start, *inner, end})):
        if pieces:
            element.addnext(element := element.makeelement(element.tag))
        element.text = text[first - start : last - start]
        element.set(_SPACE, "preserve")
        _start_a_run(element)
        pieces.append(Written(first, last, element))
    if element.getnext() is not None:
        _start_a_run(element.getnext())
    return pieces


def _start_a_run(element: Element) -> None:
    run = element.getparent()
    if any(tag(own) != "rPr" for own in element.itersiblings(preceding=True)):
        run.addnext(new := run.makeelement(run.tag, run.attrib))
        new.extend([*map(copy.deepcopy, run.findall("{*}rPr")), element, *element.itersiblings()])
