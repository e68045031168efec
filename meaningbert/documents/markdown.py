"""Reads Markdown, and plain text, in which nothing is HTML and nothing can be hidden."""

import re
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ..basics.extras import require
from .building import Builder
from .document import Document
from .elements import KNOWN_TAGS, Tree
from .html import Source
from .passages import VERBATIM, Passage

_TAGS = {
    "Paragraph": "p",
    "BlockQuote": "blockquote",
    "Item": "li",
    "Strong": "b",
    "Strikethrough": "s",
    "Table": "table",
    "TableRow": "tr",
    "TableCell": "td",
}
_FRONT_MATTER = re.compile(
    r"(---|\+\+\+) *\n((?:#.*\n)*[\w-]+ *[:=](?s:.*?))\n(?:\1|\.\.\.) *(?=\n|\Z)"
)
# The opening of a call-out says how serious it is.
_CALL_OUT = re.compile(r"(?::{3,}|!!!|\?\?\?\+?) *\S.*|\[![A-Za-z]+\]")
# The parser reads a copy of the same length, in which what people do not mean as markup is masked.
_MASK = "ǂ"
_MASKS = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in (
        (r"\r(?=\n)|\0|\xa0", " "),
        (r"\r", "\n"),
        (r"^([ \t]*)[•‣◦▪●–](?=[ \t])", r"\1-"),
        (
            r"^([ \t]*(?:[-*+] +)?)>(?==| ?[-$£€]?\d(?!\d*[.)]\s))",
            rf"\1{_MASK}",
        ),  # "> 5 mg" is a bound
        (r"^\d(?=\d{3,8}[.)]|\d{0,2}[.)] *$)", _MASK),  # "1984. It was" is a year
        (r"(?<=[^\W_])\*(?=[^\W_])", _MASK),  # "2*3*4" is a product
        (r"(?<!~)~(?!~)", _MASK),  # "~5" is a rough number
        (
            r"(?<![\w_])__(\w+?)__(?![\w_])",
            rf"{2 * _MASK}\1{2 * _MASK}",
        ),  # far more often a name in code than bold
    )
]
# A list of one item that opens with a number, such as "- 5 degrees", may be no list.
_SIGNED = re.compile(r"\s*([-+] )(?=\.?\d)")
_MARKER = re.compile(r"\S+")
_DEEPEST = 60

Event = tuple[str, Any, int, int]


def read_markdown(text: str, name: str, format: str, start: int = 0) -> Document:
    """`format` is markdown, text, or string for text that may or may not be shown as Markdown.

    What comes before `start` is left out.
    """
    builder = Builder(own_text=False)
    front = _FRONT_MATTER.match(text) if format != "text" and not start else None
    if front and (format == "markdown" or front[2][0].islower()):
        builder.set_aside("front matter", front[2])
        start = front.end()
    _Reader(builder, text, format, start).read()
    return builder.document(name, format, text)


class _Reader:
    def __init__(self, builder: Builder, text: str, format: str, start: int) -> None:
        self._builder, self._text, self._format = builder, text, format
        self._copy = _masked("\n" * start + text[start:], format)
        self._tree = Tree(builder, self._copy, hides=False)
        self._events = list(_events(self._copy))
        self._read_to, self._depth, self._sole_items = start, 0, _sole_items(self._events)
        links = (value for name, value, _, _ in self._events if name in ("+Link", "Image"))
        self._labels = {link["id"].casefold() for link in links}

    def read(self) -> None:
        events = iter(self._events)
        for name, value, start, end in events:
            if not self._depth:
                self._between_blocks(start)
            if name in ("HtmlBlock", "CodeBlock", "Image"):
                inner = list(_until_end(events))
                self._whole(name, value, inner, start, end)
            elif name == "End":
                self._end(value, start, end)
            elif name.startswith("+"):
                self._start(name[1:], value, start, end)
            else:
                self._leaf(name, value, start, end)
            self._read_to = max(self._read_to, start if name.startswith("+") else end)
        self._between_blocks(len(self._text))
        self._tree.finish()

    def _start(self, name: str, value: Any, start: int, end: int) -> None:
        self._depth += 1
        tree = self._tree
        if self._depth > _DEEPEST and name in ("List", "Item", "BlockQuote", "Strong"):
            tree.start("hr", {})  # deeper text is read as if it stood at this depth
        elif name == "Heading":
            tree.start(value["level"].lower(), {})
        elif name == "List":
            tree.start("ul" if value is None else "ol", {"start": str(value)})
        elif name == "Item":
            marker = _MARKER.search(self._text, start)
            # A list may give every item its first number.
            typed = {"value": marker[0][:-1]} if marker and marker[0][:-1] not in ("0", "1") else {}
            tree.start("li", typed, self._at(*marker.span()) if marker else None)
            if start in self._sole_items and (sign := _SIGNED.match(self._text, start)):
                tree.text(self._at(*sign.span(1)))
        elif name == "TableHead":
            tree.start("thead", {})
            tree.start("tr", {})
        elif name == "FootnoteDefinition":
            tree.start("div", {"id": f"fn-{value.casefold().replace(' ', '-')}"})
        elif name == "Link":
            written = f"{value['dest_url']} {value['title']}".strip()
            at = self._copy.rfind(written, start, end)
            target = self._at(at, at + len(written)) if at >= 0 else None
            tree.start("a", {}, target or Passage.instead_of(self._unmasked(written), (start, end)))
        elif name in _TAGS:
            tree.start(_TAGS[name], {})

    def _end(self, value: Any, start: int, end: int) -> None:
        name, detail = _parts(value)
        self._depth -= 1
        if self._depth >= _DEEPEST and name in ("List", "Item", "BlockQuote", "Strong"):
            return
        if name == "TableRow":  # the parser drops cells beyond the header's
            for cell in re.finditer(r"[^|\s][^|\n]*", self._text[self._read_to : end]):
                self._tree.start("td", {})
                self._tree.text(self._at(*(self._read_to + place for place in cell.span())))
        tags = {"Heading": "h1", "List": "ol" if detail else "ul", "TableHead": "thead"}
        if tag := (_TAGS | tags | {"FootnoteDefinition": "div", "Link": "a"}).get(name):
            self._tree.end(tag)

    def _leaf(self, name: str, value: Any, start: int, end: int) -> None:
        tree = self._tree
        if name == "Text" and end > self._read_to:
            is_line_start = self._copy[max(0, start - 2) : start].rstrip(" ") in ("", "\n", ">")
            if is_line_start and (call_out := _CALL_OUT.match(self._text, start)):
                self._code(self._at(*call_out.span()))
                self._read_to = call_out.end()
            else:
                tree.text(self._piece(value, start, end))
        elif name == "Code":
            tree.start("code", {})
            at = self._copy.find(value, start + 1, end)
            whole = self._at(start, end)
            marks = len(whole.text) - len(whole.text.lstrip("`"))
            tree.text(self._at(at, at + len(value)) if at >= 0 else whole[marks:-marks].stripped())
            tree.end("code")
        elif name in ("SoftBreak", "HardBreak"):
            tree.text(Passage.instead_of("\n", (start, end)))
        elif name == "InlineHtml":
            Source(tree, self._at(start, end))
        elif name == "FootnoteReference":
            self._builder.mark(f"fn-{value.casefold().replace(' ', '-')}")
        elif name == "TaskListMarker":
            tree.text(Passage.instead_of("☒ " if value else "☐ ", (start, end)))
        elif name == "Rule":
            tree.start("hr", {})

    def _whole(self, name: str, value: Any, inner: list[Event], start: int, end: int) -> None:
        if name == "Image":
            self._builder.position = start
            words = "".join(self._text[a:b] for kind, _, a, b in inner if kind in ("Text", "Code"))
            alt = f"{words} {value['title']}"
            self._tree.start("img", {"alt": alt, "src": self._unmasked(value["dest_url"])})
            return
        lines = Passage.joined(self._piece(text, a, b) for _, text, a, b in inner)
        if name == "HtmlBlock":
            Source(self._tree, lines)
        elif value != "Indented":
            if not re.fullmatch(r"[\w+#-]*", (info := value["Fenced"]).strip()):
                self._code(self._piece(info, start, self._copy.find("\n", start, end) % (end + 1)))
            self._code(lines)
        elif self._format == "markdown" and not lines.text.rstrip().endswith(tuple(".!?")):
            self._code(lines)
        else:  # prose is often indented
            self._paragraphs(lines)

    def _between_blocks(self, end: int) -> None:
        """The parser takes "[Note]: Urgent" for a link's definition, though nothing may use it."""
        for line in re.finditer(r"(?m)^ *\[([^\]]+)\]:.*", self._text[self._read_to : end]):
            if line[1].casefold() not in self._labels:
                self._paragraphs(self._at(*(self._read_to + place for place in line.span())))

    def _code(self, lines: Passage) -> None:
        self._tree.start("pre", {})
        self._tree.text(lines.flagged(VERBATIM))
        self._tree.end("pre")

    def _paragraphs(self, lines: Passage) -> None:
        for paragraph in re.finditer(r"(?:.*\S.*\n?)+", lines.text):
            self._tree.start("p", {})
            self._tree.text(lines[slice(*paragraph.span())])
            self._tree.end("p")

    def _at(self, start: int, end: int) -> Passage:
        return Passage.at(self._text[start:end], start)

    def _piece(self, parsed: str, start: int, end: int) -> Passage:
        """As written, unless the parser resolved an entity or a tab."""
        if self._copy[start:end] == parsed:
            return self._at(start, end)
        return Passage.instead_of(self._unmasked(parsed), (start, end))

    def _unmasked(self, parsed: str) -> str:
        at = self._copy.find(parsed) if _MASK in parsed else -1
        return parsed if at < 0 else self._text[at : at + len(parsed)]


def _masked(text: str, format: str) -> str:
    for pattern, replacement in _MASKS:
        text = pattern.sub(replacement, text)
    if format == "text":
        return re.sub(r"[<&\\~]|!(?=\[)", _MASK, text)
    closed = {name.lower() for name in re.findall(r"</(\w+)", text)}

    def tag(found: re.Match[str]) -> str:
        """Any other name in angle brackets, such as <username>, is text."""
        name = (found[1] or "").lower()
        hides = name in ("s", "del", "strike", "script", "style", "pre") and name not in closed
        is_markup = (name in KNOWN_TAGS or name == "doctype") and not hides
        is_comment = found[0] == "<!--" and format == "markdown"
        return found[0] if is_markup or is_comment else _MASK + found[0][1:]

    return re.sub(r"<!--|<[/!?]?([A-Za-z][\w.-]*)(?=[\s/>])|<[!?]", tag, text)


def _events(text: str) -> Iterator[Event]:
    """A start is "+" and a name. Offsets are in characters, and the parser's are in bytes."""
    parser = require("pyromark")
    names = "TABLES", "FOOTNOTES", "STRIKETHROUGH", "TASKLISTS"
    options = parser.Options(sum(parser.Options[f"ENABLE_{name}"] for name in names))
    offset: Callable[[int], int] = int
    if not text.isascii():
        starts = np.frombuffer(text.encode() + b" ", np.uint8) & 0xC0 != 0x80
        offset = (np.cumsum(starts) - 1).item
    for event, span in parser.events_with_range(text, options=options):
        name, value = _parts(event)
        if name == "Start":
            name, value = _parts(value)
            name = name if name in ("HtmlBlock", "CodeBlock", "Image") else f"+{name}"
        yield name, value, offset(span["start"]), offset(span["end"])


def _parts(event: Any) -> tuple[str, Any]:
    return next(iter(event.items())) if isinstance(event, dict) else (event, None)


def _until_end(events: Iterator[Event]) -> Iterator[Event]:
    depth = 1
    for event in events:
        depth += event[0].startswith(("+", "Image")) - (event[0] == "End")
        if not depth:
            return
        yield event


def _sole_items(events: list[Event]) -> set[int]:
    """Where the items start that are a whole list."""
    lists = {(start, end) for name, _, start, end in events if name == "+List"}
    return {start for name, _, start, end in events if name == "+Item" and (start, end) in lists}
