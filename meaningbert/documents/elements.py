"""What the elements of HTML and Markdown show, as a browser would."""

import re
from dataclasses import dataclass, field

from .building import Builder
from .document import digest_of
from .labels import roman
from .limits import check_depth
from .passages import UNPRINTED, VERBATIM, Passage, spaced
from .styles import StyleSheet, effects_of, names_of


def _tags(names: str) -> frozenset[str]:
    return frozenset(names.split())


_HEADINGS = _tags("h1 h2 h3 h4 h5 h6")
_BLOCKS = _HEADINGS | _tags(
    "address article aside blockquote body caption center dd details dialog div dl dt fieldset "
    "figcaption figure footer form header hr legend li main menu nav ol p pre section summary "
    "table tbody td tfoot th thead tr ul"
)
_EMPTY = _tags("area base br col embed hr img input link meta param source track wbr")
_FORMULA = _tags("mfrac msqrt mroot msup msub msubsup munder mover munderover mtr")
_KINDS_ASIDE = {"script": "script", "svg": "drawing", "template": "script", "title": "title"}
_KINDS_ASIDE |= dict.fromkeys(("audio", "canvas", "iframe", "object", "video"), "embedded object")
_EFFECTS = {
    **dict.fromkeys(("b", "strong"), "bold"),
    **dict.fromkeys(("s", "del", "strike"), "struck"),
    **dict.fromkeys(("code", "kbd", "pre", "samp", "math"), "verbatim"),
    **{"sup": "raised", "sub": "lowered", "style": "unseen", "annotation": "unseen"},
    "datalist": "unseen",
}
_INLINE = _tags("a abbr cite em font head html i ins mark q small span u")
KNOWN_TAGS = _BLOCKS | _INLINE | {*_EFFECTS, "br", "col", "colgroup", "img", "meta", "script"}
# A start tag ends these open elements, but none beyond the second set.
_ENDS = {
    "li": (_tags("li"), _tags("ol ul menu")),
    **dict.fromkeys(("dd", "dt"), (_tags("dd dt"), _tags("dl"))),
    **dict.fromkeys(("td", "th"), (_tags("td th"), _tags("table"))),
    "tr": (_tags("tr td th"), _tags("table")),
    **dict.fromkeys(("tbody", "tfoot"), (_tags("thead tbody tr caption"), _tags("table"))),
    "option": (_tags("option"), _tags("select")),
}
_NOTE = re.compile(r"(?:user-content-)?_?(?:fn|ftn|edn|footnote|cite_note)(?![-_]?ref|s$)\S+")
_FORM_ATTRIBUTES = re.compile("class|id|style|width|height|xmlns.*|aria-.*|role|loading")


@dataclass(eq=False)
class _Element:
    """`effects`, `block` and `unread` are inherited. `unread` gathers what is no content."""

    tag: str
    attributes: dict[str, str]
    names: frozenset[str] = frozenset()
    effects: frozenset[str] = frozenset()
    block: "_Element | None" = None
    note: str | None = None
    depth: int = 0
    unread: list[str] | None = None
    kind_aside: str = ""
    target: Passage | None = None
    since: int = 0
    count: int = 0
    merged: dict[int, tuple[int, int]] = field(default_factory=dict)


class Tree:
    """Takes start tags, text and end tags. Unless `hides`, what is hidden is still compared."""

    def __init__(self, builder: Builder, source: str, hides: bool) -> None:
        self._builder, self._hides = builder, hides
        self._is_scripted = bool(re.search("(?i)<script", source))
        sheets = re.split("(?i)<style[^<>]*>", source)[1:]
        self._sheet = StyleSheet("".join(re.split("(?i)</style", own)[0] for own in sheets))
        builder.set_aside("style sheet", " ".join(self._sheet.unknown))
        self._open = [_Element("", {})]
        self._shifted: list[Passage] = []
        self._options: list[tuple[bool, list[Passage]]] = []

    def start(self, tag: str, attributes: dict[str, str], target: Passage | None = None) -> None:
        self._end_implied(tag)
        parent = self._open[-1]
        own = _Element(tag, attributes, names_of(tag, attributes), target=target)
        own.block, own.note, own.depth = parent.block, parent.note, parent.depth
        inline = effects_of(attributes["style"]) if "style" in attributes else frozenset()
        inline |= {_EFFECTS.get(tag, ""), "hidden" if "hidden" in attributes else ""}
        styled = self._sheet.effects([*(element.names for element in self._open), own.names])
        own.effects, own.unread = parent.effects | inline | styled, parent.unread
        if own.unread is not None:
            own.unread += [f"<{tag} {_described(attributes)}>"] * ("markup" in own.effects)
        elif kind := self._kind_aside(own, inline, styled):
            own.kind_aside, own.unread = kind, [_described(attributes)] * (tag in _KINDS_ASIDE)
            own.effects |= {"markup"} if tag in _KINDS_ASIDE else set()
        else:
            self._flush_shifted(own.effects)
            self._begin(own)
        self._open.append(own)
        check_depth(len(self._open))
        if tag in _EMPTY:
            self._pop()

    def end(self, tag: str) -> None:
        limits = () if tag == "table" else ("table",) if tag in _ENDS else ("td", "th")
        for number in range(len(self._open) - 1, 0, -1):
            name = self._open[number].tag
            if name == tag or {name, tag} <= _HEADINGS:
                return self._pop_to(number)
            if name in limits:
                return

    def text(self, piece: Passage) -> None:
        own = self._open[-1]
        if own.unread is not None:
            own.unread.append(piece.text)
        elif own.tag == "option":
            self._options[-1][1].append(piece)
        elif own.effects & {"raised", "lowered"}:
            self._shifted.append(piece)
        else:
            flags = VERBATIM * ("verbatim" in own.effects)
            self._builder.add(piece, flags, "bold" in own.effects)

    @property
    def keeps_lines(self) -> bool:
        own = self._open[-1]
        return own.tag == "textarea" or bool(own.block and own.block.tag == "pre")

    def finish(self) -> None:
        self._pop_to(1)
        self._end_block()

    def _kind_aside(self, own: _Element, inline: frozenset[str], styled: frozenset[str]) -> str:
        """What an element that is no content is compared as. "nothing" is not compared."""
        if own.tag in _KINDS_ASIDE:
            return _KINDS_ASIDE[own.tag]
        if own.tag == "a" and re.match("#(?:.*ref|return)", own.attributes.get("href", "")):
            return "mark" if own.note else ""  # the way back from a footnote
        if "unseen" in inline or (self._hides and "struck" in inline | styled):
            return "nothing"
        if "struck" in inline | styled:
            return "struck-out text"
        if "hidden" in inline and self._hides and not self._is_scripted:
            return "nothing"
        is_faint = "white" in inline and "backed" not in own.effects
        return "hidden text" if "hidden" in inline | styled or is_faint else ""

    def _begin(self, own: _Element) -> None:
        tag, attributes, builder = own.tag, own.attributes, self._builder
        if tag in _BLOCKS:
            self._end_block()
            if tag in ("li", "pre", *_HEADINGS) or tag in ("td", "th"):
                own.block = own
            if _NOTE.fullmatch(attributes.get("id", "")):
                own.note = attributes["id"].lstrip("_")
        own.since = builder.count
        if tag in ("ol", "ul", "menu"):
            own.depth, own.count = own.depth + 1, _number(attributes.get("start"), 1) - 1
        elif tag == "li":
            label = _label(self._nearest("ol", "ul", "menu"), own)
            builder.number(label, (own.target and own.target.span) or (0, 0))
        elif tag == "table":
            builder.open_table()
        elif tag in ("tr", "td", "th") and (table := self._nearest("table")):
            self._begin_in_table(table, own)
        elif tag == "a" and _NOTE.fullmatch((href := attributes.get("href", ""))[1:]):
            builder.mark(href[1:].lstrip("_"))
            own.kind_aside, own.unread = "mark", []
        elif tag == "img":
            text = f"{attributes.get('alt', '')} {(source := attributes.get('src', ''))[:200]}"
            builder.set_aside("picture", text, digest_of(source))
        elif tag == "embed" or (tag not in KNOWN_TAGS and ("-" in tag or ":" in tag)):
            builder.set_aside("unknown element", _described(attributes))
        elif tag == "option":
            self._options.append(("selected" in attributes, []))
        elif tag == "br":
            builder.add("\n")
        elif tag in _FORMULA or self._open[-1].tag in _FORMULA:
            builder.add(f" {tag[1:]}(" if tag in _FORMULA else " ", VERBATIM | UNPRINTED)
        elif shown := _shown_value(tag, attributes):
            span = own.target and own.target.span
            builder.add(Passage.instead_of(f" {shown} ", span or (0, 0)))

    def _begin_in_table(self, table: _Element, own: _Element) -> None:
        """`merged` has the rows and the width that a cell above still covers, by column."""
        if own.tag == "tr":
            self._builder.open_row(self._open[-1].tag == "thead")
            table.count = 0
            return
        self._continue_merged(table)
        width, height = (max(1, _number(own.attributes.get(n), 1)) for n in ("colspan", "rowspan"))
        self._builder.open_cell(width)
        own.effects |= {"bold"} if own.tag == "th" else set()
        table.merged[table.count], table.count = (height - 1, width), table.count + width

    def _continue_merged(self, table: _Element) -> None:
        while (above := table.merged.get(table.count, (0, 0)))[0]:
            self._builder.open_cell(above[1], continues=True)
            table.merged[table.count] = above[0] - 1, above[1]
            table.count += above[1]

    def _pop(self) -> None:
        own, builder = self._open[-1], self._builder
        if own.unread is None:
            self._flush_shifted(self._open[-2].effects)
        if own.kind_aside == "mark":  # a footnote's number, unless it says more
            text = "".join(own.unread or ())
            builder.set_aside("link", "" if re.fullmatch(r"\W*\w{0,3}\W*", text) else text)
        elif own.kind_aside not in ("", "nothing"):
            is_optional = own.kind_aside in ("title", "struck-out text")
            builder.set_aside(own.kind_aside, " ".join(own.unread or ()), "", is_optional)
        elif own.unread is not None:
            pass
        elif own.tag == "a" and own.target and not own.target.text.startswith("data:"):
            builder.link(own.target, own.since)
        elif own.tag == "select":
            chosen = [pieces for is_chosen, pieces in self._options if is_chosen]
            for pieces in chosen or [pieces for _, pieces in self._options[:1]]:
                builder.add(Passage.joined([" ", *pieces, " "]))
            self._options = []
        elif own.tag in _FORMULA:
            builder.add(")", VERBATIM | UNPRINTED)
        elif own.tag in _BLOCKS:
            self._end_block()
            if own.tag == "li":
                builder.number("")
            elif own.tag == "table":
                builder.close_table()
            elif own.tag == "tr" and (table := self._nearest("table")):
                self._continue_merged(table)
        self._open.pop()

    def _pop_to(self, size: int) -> None:
        while len(self._open) > size:
            self._pop()

    def _end_implied(self, tag: str) -> None:
        ended, limits = _ENDS.get(tag, (frozenset(), frozenset()))
        if tag in _BLOCKS:
            ended, limits = ended | {"p", "head"}, limits or _tags("td th li div blockquote")
        for number in range(len(self._open) - 1, 0, -1) if ended else ():
            if self._open[number].tag in limits:
                break
            if self._open[number].tag in ended:
                self._pop_to(number)

    def _flush_shifted(self, coming: frozenset[str]) -> None:
        effects = self._open[-1].effects
        if self._shifted and not coming & {"raised", "lowered"}:
            whole, self._shifted = spaced(self._shifted, ""), []
            self._builder.add_shifted(whole, "raised" in effects, "bold" in effects)

    def _end_block(self) -> None:
        own = self._open[-1]
        tag = own.block.tag if own.block else ""
        if tag in _HEADINGS:
            self._builder.end("heading", int(tag[1]))
        elif tag == "li":
            self._builder.end("item", max(1, own.depth), own.note)
        else:
            self._builder.end("code" if tag == "pre" else "paragraph", note=own.note)

    def _nearest(self, *tags: str) -> _Element | None:
        return next((own for own in reversed(self._open) if own.tag in tags), None)


def _label(list_: _Element | None, item: _Element) -> str:
    if not list_ or list_.tag != "ol":
        return ""
    list_.count = number = _number(item.attributes.get("value"), list_.count + 1)
    system = list_.attributes.get("type", "1")
    letters = roman(number) if system in ("i", "I") else chr(97 + (number - 1) % 26)
    return f"{letters.upper() if system.isupper() else letters if system.islower() else number}."


def _shown_value(tag: str, attributes: dict[str, str]) -> str:
    kind = attributes.get("type", "").lower()
    if tag not in ("input", "meter", "progress") or kind in ("hidden", "password"):
        return ""
    if kind in ("checkbox", "radio"):
        return "☒" if "checked" in attributes else "☐"
    return attributes.get("value") or attributes.get("placeholder", "")


def _described(attributes: dict[str, str]) -> str:
    said = sorted(item for item in attributes.items() if not _FORM_ATTRIBUTES.fullmatch(item[0]))
    return " ".join(f"{name}={value}" for name, value in said)


def _number(text: str | None, default: int) -> int:
    return int(text) if text and re.fullmatch(r"\s*-?\d{1,4}\s*", text) else default
