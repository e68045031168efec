"""Reads HTML, with the offset of each piece of text."""

import html
import re
from html.parser import HTMLParser

from .building import Builder
from .document import Document
from .elements import Tree
from .passages import Passage


class Source(HTMLParser):
    """Feeds a tree with the tags and the text of one stretch of a file."""

    def __init__(self, tree: Tree, stretch: Passage) -> None:
        super().__init__(convert_charrefs=True)
        self._tree, self._stretch = tree, stretch
        self._lines = [0, *(end.end() for end in re.finditer("\n", stretch.text))]
        self._text_from: int | None = None
        self.feed(_parsable(stretch.text))
        self.close()
        self._flush(len(stretch.text))

    def handle_data(self, data: str) -> None:
        self._text_from = self._offset() if self._text_from is None else self._text_from

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._flush(start := self._offset())
        attributes = {name: value or "" for name, value in reversed(attrs)}
        written = self._stretch[start : start + len(self.get_starttag_text() or "")]
        target = written
        if tag == "a":
            at = written.text.find(href := attributes.get("href", ""))
            whole = Passage.instead_of(href, written.span or (0, 0))
            target = whole if at < 0 else written[at : at + len(href)]
        self._tree.start(tag, attributes, target)

    def handle_endtag(self, tag: str) -> None:
        self._flush(self._offset())
        self._tree.end(tag)

    def handle_comment(self, data: str) -> None:
        self._flush(self._offset())

    handle_decl = handle_pi = unknown_decl = handle_comment  # type: ignore[assignment]

    def _offset(self) -> int:
        line, column = self.getpos()
        return self._lines[line - 1] + column

    def _flush(self, end: int) -> None:
        if self._text_from is not None:
            piece, self._text_from = self._stretch[self._text_from : end], None
            if not self._tree.keeps_lines:
                piece = Passage(piece.text.replace("\n", " "), piece.places)
            entities = re.finditer(r"&#?\w+;?", piece.text)
            self._tree.text(piece.replacing((m.span(), html.unescape(m[0])) for m in entities))


def read_html(text: str, name: str) -> Document:
    add_html(builder := Builder(own_text=False), text)
    return builder.document(name, "html", text)


def add_html(builder: Builder, text: str) -> None:
    Source(tree := Tree(builder, text, hides=True), Passage.at(text, 0))
    tree.finish()


def _parsable(text: str) -> str:
    """Of the same length, and without what older parsers raise on or take quadratic time over."""
    text = re.sub(r"<!\[(?!CDATA)", "<!x", text)
    for end, opening, harmless in (("-->", "<!--", "<!x-"), (">", "<", "x")):
        closed = text.rfind(end) + 1
        text = text[:closed] + text[closed:].replace(opening, harmless)
    return text
