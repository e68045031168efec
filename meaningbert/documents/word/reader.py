"""Reads a Word file as its pages show it, with tracked changes accepted."""

import contextlib
import itertools
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ..building import Builder
from ..document import FOOTER, HEADER, Document, digest_of
from ..html import add_html
from ..labels import LABEL
from ..limits import LimitError
from ..margins import PAGE_NUMBER, without_page_number
from ..passages import VERBATIM
from ..symbols import as_shown
from .drawings import own_elements, parts_aside
from .equations import linear
from .formatting import Numbering, Properties, Styles
from .package import OLD_OFFICE, Element, Package, child, children, is_on, number, tag, value

_WRAPPERS = "sdt sdtContent smartTag customXml ins moveTo dir bdo ruby rubyBase rt Choice Fallback"
_NOTHING_SHOWN = re.compile(
    r".*Pr(?:Ex)?|.*(?:Start|End)|del|moveFrom|delText|delInstrText|proofErr|tblGrid|softHyphen|"
    r"lastRenderedPageBreak|.*noteRef|annotationRef|commentReference|(?:continuationS|s)eparator|"
)
_LETTERS = {"tab": "\t", "ptab": "\t", "cr": "\n", "br": "\n", "noBreakHyphen": "-"}
_PAGE_FIELDS = ("PAGE", "NUMPAGES", "SECTIONPAGES")
_STATES = "✓✔✗✘☐☑☒✅❌"


class Written(NamedTuple):
    """The text of a run's `element` starts at this offset."""

    start: int
    end: int
    element: Element


@dataclass
class _Field:
    instruction: str = ""
    is_result: bool = False
    since: int = 0

    @property
    def name(self) -> str:
        return "".join(self.instruction.split()[:1]).upper()


def read_word(path: Path, name: str) -> Document:
    with opened(path, name) as package:
        document = read_package(package, name)[0]
    if not document.blocks and any(own.kind == "picture" for own in document.aside):
        raise ValueError(f"{name} has only pictures, as a scan does. Run OCR on it first.")
    document.original = path
    return document


@contextlib.contextmanager
def opened(path: Path, name: str) -> Iterator[Package]:
    with path.open("rb") as file:
        if file.read(4) == OLD_OFFICE:
            raise ValueError(
                f"{name} is encrypted, or an old .doc file. Save it as .docx with no password."
            )
        try:
            yield Package(zipfile.ZipFile(file))
        except (LimitError, ImportError):
            raise
        except Exception as error:  # the zip and XML libraries raise many kinds on a broken file
            raise ValueError(
                f"{name} is damaged, or is not a Word file ({error}). Save it again as .docx."
            ) from None


def read_package(package: Package, name: str) -> tuple[Document, list[Written]]:
    if (body := child(package.xml(package.main), "body")) is None:
        raise ValueError("it has no body")
    story = _Story(package, package.main, Styles(package), Numbering(package))
    story.read(body)
    story.read_notes()
    story.set_margins_aside(body)
    for comment in children(package.root_of("comments"), "comment"):
        story.builder.set_aside("comment", " ".join(comment.itertext()), is_optional=True)
    document = story.builder.document(name, "word")
    headings = {_words(own.passage.text) for own in document.blocks}
    for entry in (entry for entry in story.contents if _words(entry) not in headings):
        story.builder.set_aside("table of contents", entry)
    return document, story.written


class _Story:
    """The body with its notes, or one page header."""

    def __init__(self, package: Package, part: str, styles: Styles, numbering: Numbering) -> None:
        self._package, self._part, self._styles, self._numbering = package, part, styles, numbering
        self.builder = Builder(own_text=True)
        self.written: list[Written] = []
        self.contents: list[str] = []
        self._fields: list[_Field] = []
        self._boxes: list[Element] = []
        self._notes: dict[tuple[str, str], None] = {}
        self._note: tuple[str, str] | None = None
        self._style, self._floats, self._is_backed = "", False, False
        self._in_margin = part != package.main
        self._shifted: list[tuple[str, Element]] = []
        self._shift, self._is_bold = "", False

    def read(self, parent: Element) -> None:
        for element in parent:
            name = tag(element)
            if name == "p":
                self._paragraph(element)
            elif name == "r":
                self._run(element)
            elif name == "tbl":
                self._table(element)
            elif name in ("oMath", "oMathPara"):
                self._add(linear(element), element, VERBATIM)
            elif name == "hyperlink":
                since = self.builder.count
                self.read(element)
                if relation := self._package.relations(self._part).get(value(element, "id")):
                    anchor = value(element, "anchor")
                    self._link(relation.target + f"#{anchor}" * bool(anchor), since)
            elif name == "fldSimple":
                self._fields.append(_Field(value(element, "instr"), True, self.builder.count))
                self.read(element)
                self._end_field()
            elif name == "altChunk":
                self._embedded(element)
            elif name == "AlternateContent":
                self.read(_chosen(element))
            elif name in _WRAPPERS.split():
                self.read(element)
            elif not _NOTHING_SHOWN.fullmatch(name):
                self._unknown(element)

    def read_notes(self) -> None:
        while self._fields:  # one that never ends would take the rest of the text along
            self._end_field()
        for kind in ("footnote", "endnote"):
            if part := self._package.part_of(self._package.main, f"{kind}s"):
                notes = {value(own, "id"): own for own in children(self._package.xml(part), kind)}
                self._part = part
                for note in [own for own in self._notes if own[0] == kind and own[1] in notes]:
                    self._note = note
                    self.read(notes[note[1]])
        self._part, self._note = self._package.main, None

    def set_margins_aside(self, body: Element) -> None:
        has_even = is_on(child(self._package.root_of("settings"), "evenAndOddHeaders"))
        sections = list(body.iter("{*}sectPr"))
        has_first = any(is_on(child(section, "titlePg")) for section in sections)
        relations, found = self._package.relations(self._part), {}
        for reference in itertools.chain(*sections):
            kind = {"headerReference": HEADER, "footerReference": FOOTER}.get(tag(reference))
            is_shown = {"first": has_first, "even": has_even}.get(value(reference, "type"), True)
            if kind and is_shown and (relation := relations.get(value(reference, "id"))):
                found[relation.target] = kind
        aside = []
        for part, kind in found.items():
            story = _Story(self._package, part, self._styles, self._numbering)
            story.read(self._package.xml(part))
            margin = story.builder.document("", "word")
            lines = (leaf.passage.printed() for own in margin.blocks for leaf in own.leaves())
            texts = (without_page_number(text) for line in lines for text in line.split("\t"))
            aside += [(kind, text, "", False) for text in texts]
            aside += [
                ("watermark", own.text, "", True)
                if own.kind == "watermark"
                else (kind, "", digest_of(own.text, own.digest), False)
                for own in margin.aside
            ]
        self.builder.position = 0
        for own in dict.fromkeys(aside):
            self.builder.set_aside(*own)

    def _paragraph(self, paragraph: Element) -> None:
        self._style, properties = self._styles.of_paragraph(paragraph)
        style = self._styles.name(self._style)
        if re.fullmatch(r"toc ?\d", style) and not self._in_margin:
            texts = "".join(own.text or "\t" for own in paragraph.iter("{*}t", "{*}tab"))
            self.contents.append(re.sub(r"\t[\divx]+\s*$", "", texts))
            for mark in paragraph.iter("{*}fldChar"):
                self._field_mark(mark)
            return
        mark = child(paragraph, "pPr", "rPr")
        runs_on = any(child(mark, name) is not None for name in ("del", "moveFrom", "vanish"))
        runs_on |= value(properties.get("framePr"), "dropCap") in ("drop", "margin")
        listed = None if runs_on else self._numbering.next(properties)
        depth, label, is_bullet = listed or (0, "", False)
        is_count = LABEL.fullmatch(label) or label.isdecimal()
        if label and (label in _STATES if is_bullet else not is_count):
            self.builder.add(f"{label} ", is_bold=True)
        self.builder.number(label if is_count else "")
        was_backed, self._is_backed = self._is_backed, self._is_backed or "shd" in properties
        self.read(paragraph)
        self._flush()
        self._is_backed = was_backed
        if runs_on and paragraph.getnext() is not None and tag(paragraph.getnext()) == "p":
            return
        rank = re.fullmatch(r"heading ?([1-9])|title", style)
        level = int(rank[1] or 1) if rank else (number(properties.get("outlineLvl"), 9) + 1) % 10
        is_item = listed or style.startswith(("list bullet", "list number"))
        kind = "heading" if level else "item" if is_item else "paragraph"
        kind = "code" if style in ("source code", "html preformatted") else kind
        level = level or (depth or 1) * (kind == "item")
        self.builder.end(kind, level, self._note, self._floats)
        self._read_boxes()

    def _read_boxes(self) -> None:
        boxes, self._boxes = self._boxes, []
        before = self._floats, self._is_backed, self._fields
        self._floats, self._is_backed, self._fields = True, True, []
        for box in boxes:
            self.read(box)
        self._floats, self._is_backed, self._fields = before

    def _run(self, run: Element) -> None:
        properties = self._styles.of_run(run, self._style)
        is_hidden = any(is_on(properties.get(name)) for name in ("vanish", "strike", "dstrike"))
        parts = [own for e in run for own in (_chosen(e) if tag(e) == "AlternateContent" else [e])]
        for element in parts:
            name = tag(element)
            if name == "fldChar":
                self._field_mark(element)
            elif name == "instrText" and self._fields:
                self._fields[-1].instruction += element.text or ""
            elif is_hidden:
                continue
            elif codes := [own for own in self._fields if not own.is_result]:
                codes[-1].instruction += element.text or ""
            elif name in ("t", "sym", *_LETTERS):
                self._text(element, properties)
            elif name in ("drawing", "pict", "object"):
                self._drawing(element)
            elif name in ("footnoteReference", "endnoteReference"):
                self._flush()
                self._notes[note := (name.removesuffix("Reference"), value(element, "id"))] = None
                self.builder.mark(note)
            elif name == "ruby":
                self.read(element)
            elif name == "pgNum":
                self._add(PAGE_NUMBER * self._in_margin, element)
            elif not _NOTHING_SHOWN.fullmatch(name):
                self._unknown(element)

    def _text(self, element: Element, properties: Properties) -> None:
        font, text = value(properties.get("rFonts"), "ascii"), _LETTERS.get(tag(element))
        if tag(element) == "sym":
            text = as_shown(chr(int(value(element, "char"), 16)), value(element, "font"))
        text = text or as_shown(element.text or "", font)
        text = text.upper() if is_on(properties.get("caps")) else text
        if value(element, "type") == "page" and self._is_mid_sentence(element):
            self.builder.set_aside("page break", "in the middle of a sentence")
        is_backed = self._is_backed or "shd" in properties or "highlight" in properties
        is_white = value(properties.get("color")).upper() == "FFFFFF" and not is_backed
        if (is_white and not self._in_margin) or 0 < number(properties.get("sz")) <= 2:
            return self.builder.set_aside("hidden text", text)
        if self._in_margin and any(own.name in _PAGE_FIELDS for own in self._fields):
            return
        shift = value(properties.get("vertAlign"), default="baseline")
        if abs(position := number(properties.get("position"))) >= 6 and re.fullmatch(
            r"\W?\d+", text
        ):
            shift = "superscript" if position > 0 else "subscript"
        if shift != self._shift:
            self._flush()
        self._shift, self._is_bold = shift, is_on(properties.get("b"))
        is_code = self._styles.name(value(properties.get("rStyle"))) in (
            "verbatim char",
            "html code",
        )
        is_code |= self._styles.name(self._style) in ("source code", "html preformatted")
        if shift in ("superscript", "subscript"):
            self._shifted.append((text, element))
        else:
            self._add(text, element, VERBATIM * is_code)

    def _is_mid_sentence(self, element: Element) -> bool:
        later = (own for run in element.getparent().itersiblings() for own in run.iter("{*}t"))
        goes_on = any(own.text for own in (*element.itersiblings("{*}t"), *later))
        return goes_on and self.builder.text_since(0)[-1:].isalnum()

    def _add(self, text: str, element: Element, flags: int = 0) -> None:
        self._flush()
        start = self.builder.position
        self.builder.add(text, flags, self._is_bold)
        self.written.append(Written(start, self.builder.position, element))

    def _flush(self) -> None:
        """A power may lie in several runs."""
        if shifted := self._shifted:
            self._shifted, start = [], self.builder.position
            whole = "".join(text for text, _ in shifted)
            self.builder.add_shifted(whole, self._shift == "superscript", self._is_bold)
            self.written += [Written(start, self.builder.position, own) for _, own in shifted]

    def _link(self, address: str, since: int) -> None:
        self._flush()
        self.builder.link(address, since)

    def _field_mark(self, mark: Element) -> None:
        kind = value(mark, "fldCharType")
        if kind == "begin":
            self._fields.append(_Field(since=self.builder.count))
            if shown := _form_value(child(mark, "ffData")):
                self._add(shown, mark)
                self._fields[-1].instruction = "ANSWERED "
        elif kind == "separate" and self._fields:
            self._fields[-1].is_result = self._fields[-1].name != "ANSWERED"
        elif self._fields:
            self._end_field()

    def _end_field(self) -> None:
        own = self._fields.pop()
        if own.name in _PAGE_FIELDS and self._in_margin:
            self.builder.add(PAGE_NUMBER)
        elif link := re.match(r'\s*HYPERLINK\s+"([^"]+)"(?:.*\\l\s+"([^"]+)")?', own.instruction):
            self._link("#".join(filter(None, link.groups())), own.since)
        elif not own.is_result and own.name not in ("ANSWERED", "XE", "TC", "TA", "FORMTEXT"):
            self.builder.set_aside("field", own.instruction)

    def _table(self, table: Element) -> None:
        look = child(table, "tblPr", "tblLook")
        self.builder.open_table(False if value(look, "firstRow") in ("0", "false") else None)
        was_backed, self._is_backed = self._is_backed, True
        for row in self._inner(table, "tr"):
            if child(row, "trPr", "del") is not None:
                continue
            self.builder.open_row(is_on(child(row, "trPr", "tblHeader")))
            if skipped := number(child(row, "trPr", "gridBefore")):
                self.builder.open_cell(skipped)
            for cell in self._inner(row, "tc"):
                merge, width = child(cell, "tcPr", "vMerge"), child(cell, "tcPr", "gridSpan")
                continues = merge is not None and value(merge) != "restart"
                self.builder.open_cell(number(width, 1), continues)
                self.read(() if continues else cell)
        self._is_backed = was_backed
        self.builder.close_table()

    def _inner(self, parent: Element, name: str) -> Iterator[Element]:
        for element in parent:
            if tag(element) == name:
                yield element
            elif tag(element) in _WRAPPERS.split():
                yield from self._inner(element, name)
            elif not _NOTHING_SHOWN.fullmatch(tag(element)):
                self._unknown(element)

    def _drawing(self, drawing: Element) -> None:
        for element in own_elements(drawing):
            if tag(element) == "txbxContent":
                self._boxes.append(element)
            elif tag(element) == "textpath" and self._in_margin:
                self.builder.set_aside("watermark", element.get("string", ""))
            elif tag(element) == "textpath":
                self._add(f" {element.get('string', '')} ", element)
        for own in parts_aside(drawing, self._package, self._part):
            self.builder.set_aside(*own)

    def _embedded(self, chunk: Element) -> None:
        relation = self._package.relations(self._part)[value(chunk, "id")]
        content = self._package.read(relation.target)
        if relation.target.lower().endswith((".html", ".htm", ".xhtml")):
            with contextlib.suppress(UnicodeDecodeError):
                return add_html(self.builder, content.decode("utf-8-sig"))
        self.builder.set_aside("embedded object", digest=digest_of(content))

    def _unknown(self, element: Element) -> None:
        relations = self._package.relations(self._part)
        parts = [relations.get(own) for inner in element.iter() for own in inner.values()]
        contents = (self._package.read(p.target) for p in parts if p and self._package.has(p[1]))
        shape = [(tag(own), sorted(own.items())) for own in element.iter()]
        text = " ".join(element.itertext())
        self.builder.set_aside("unknown element", text, digest_of(shape, *contents))


def _chosen(alternatives: Element) -> Element:
    """Of the same content in two spellings, the newer if it is known here."""
    known = "{*}drawing", "{*}oMath", "{*}t"
    options = [own for own in alternatives if next(own.iter(*known), None) is not None]
    return options[0] if options else alternatives[-1] if len(alternatives) else alternatives


def _form_value(data: Element | None) -> str:
    if (box := child(data, "checkBox")) is not None:
        state = child(box, "checked")
        return "☒" if is_on(child(box, "default") if state is None else state) else "☐"
    choices = child(data, "ddList")
    entries = [value(entry) for entry in children(choices, "listEntry")]
    chosen = number(child(choices, "result"), number(child(choices, "default")))
    return "".join(entries[chosen : chosen + 1])


def _words(text: str) -> str:
    """Of a heading or its entry in the contents, without its number."""
    return re.sub(r"^[\d.\s]+|\s", "", text)
