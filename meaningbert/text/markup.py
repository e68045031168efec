"""Reads Markdown and HTML, in any mix, as one stream of tags and of text with its offsets."""

import functools
import html
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..basics.extras import require
from .passages import VERBATIM, Passage

# Any other name in angle brackets, such as <username>, is text.
_HTML_TAGS = frozenset(
    re.findall(
        r"\w+",
        "a abbr article aside b blockquote body br caption center cite code col colgroup dd del "
        "details div dl dt em figcaption figure font footer form h1 h2 h3 h4 h5 h6 head header hr "
        "html i img ins kbd li link main mark meta nav ol p pre s script section small span strike "
        "strong style sub summary sup table tbody td tfoot th thead title tr u ul answer doctype",
    )
)
UNREAD = ("script", "style", "head", "s", "del", "strike")
# The parser reads a copy of the same length, in which these are changed.
_FOR_THE_PARSER = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in (
        (r"\r(?=\n)|\0|\xa0", " "),
        (r"\r", "\n"),
        (r"^([ \t]*)[•‣◦▪●–](?=[ \t])", r"\1-"),
        (r"^>(?= ?[$£€]?\d[^.)])", "x"),  # "> 5 mg" is a bound
        (r"^\d(?=\d{2,8}[.)]|\d?[.)] *$)", "x"),  # "1984. It was" is a year
        (r"(?<=\d)\*(?=\d)", "x"),  # "2*3*4" is a product
    )
]
_ATTRIBUTE = re.compile(r"""(?i)\s(href|src|alt)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""")


class Tag(NamedTuple):
    """A name as in HTML. A link or an image has a `target`."""

    name: str
    opens: bool
    target: Passage | None = None


def read_markup(text: str) -> Iterator[Tag | Passage]:
    """A line's end inside a paragraph comes as the passage "\\n"."""
    reader = _Reader(text)
    for token in _parser().parse(reader.copy):
        if token.map and token.level + token.nesting >= 0 and token.type != "inline":
            reader.place = max(reader.place, reader.lines[token.map[0]])
        if token.type == "inline":
            reader.go_to(token.content.partition("\n")[0])
            yield from reader.inline(token.children)
        elif token.type == "fence":
            reader.place = reader.lines[token.map[0] + 1]
            yield Tag("pre", True)
            for line in token.content.splitlines():
                yield from (reader.take(line.strip()), Passage.joined("\n"))
            yield Tag("pre", False)
        else:
            yield Tag(token.tag, token.nesting >= 0)


class _Reader:
    def __init__(self, text: str) -> None:
        self.text = self.copy = text
        for pattern, replacement in _FOR_THE_PARSER:
            self.copy = pattern.sub(replacement, self.copy)
        self.lines = [0, *(end.end() for end in re.finditer("\n", self.copy)), len(text)]
        self.closed = {name.lower() for name in re.findall(r"</(\w+)", text)}
        self.place = 0

    def go_to(self, piece: str) -> bool:
        found = self.copy.find(piece, self.place, self.place + len(piece) + 2000)
        self.place = max(self.place, found)
        return found >= 0

    def take(self, piece: str, flags: int = 0) -> Passage:
        if not self.go_to(piece):
            return Passage.instead_of(
                piece, (self.place, min(self.place + 1, len(self.text))), flags
            )
        start, self.place = self.place, self.place + len(piece)
        return Passage.at(self.text[start : self.place], start, flags)

    def inline(self, tokens: list[Any]) -> Iterator[Tag | Passage]:
        target = None
        for token in tokens:
            if token.type == "text":
                yield self.take(token.content)
            elif token.type == "text_special":
                yield Passage.instead_of(token.content, self.take(token.markup).span or (0, 0))
            elif token.type in ("softbreak", "hardbreak"):
                yield Passage.instead_of("\n", self.take("\n").span or (0, 0))
            elif token.type == "code_inline":
                self.take(token.markup)
                yield self.take(token.content, VERBATIM)
                self.take(token.markup)
            elif token.type == "html_inline":
                yield from _html_tag(self.take(token.content), self.closed)
            elif token.type == "link_open":
                target = None if token.markup == "autolink" else token.attrs["href"]
            elif token.type in ("link_close", "image"):
                yield from self.inline(token.children or [])
                if target := token.attrs.get("src", target):
                    self.take("](")
                    yield Tag("a", False, self.take(target, VERBATIM))
                    self.take(")")
                target = None
            elif token.markup == "__":  # far more often a name in code than bold type
                yield self.take("__")
            else:
                self.take(token.markup)
                yield Tag(token.tag, token.nesting > 0)


def _html_tag(written: Passage, closed: set[str]) -> Iterator[Tag | Passage]:
    named = re.match(r"<[/!]?(\w+)(?=[\s/>])", written.text)
    if not named or (name := named[1].lower()) not in _HTML_TAGS:
        yield written
        return
    if name in UNREAD and name not in closed:  # or all that follows would vanish
        return
    values = {}
    for found in _ATTRIBUTE.finditer(written.text):
        value = written[slice(*found.span(found.lastindex or 0))]
        flags = 0 if found[1].lower() == "alt" else VERBATIM
        values[found[1].lower()] = Passage.instead_of(
            html.unescape(value.text), value.span or (0, 0), flags
        )
    if name == "img":
        yield from [values["alt"]] if "alt" in values else ()
        yield Tag("a", False, values.get("src"))
    else:
        yield Tag(name, written.text[1] != "/", values.get("href") if name == "a" else None)


@functools.cache
def _parser() -> Any:
    parser = require("markdown_it", "check").MarkdownIt("commonmark", {"maxNesting": 200})
    parser.enable(["table", "strikethrough"])
    # Plain text is often indented, and none of these may make a word vanish.
    parser.disable(["code", "html_block", "reference", "text_join"])
    parser.normalizeLink = parser.normalizeLinkText = str
    parser.validateLink = bool
    return parser
