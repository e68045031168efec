"""The parts of a Word file. Elements go by their local names, which strict files share."""

import functools
import posixpath
import sys
import zipfile
from collections.abc import Iterator
from typing import Any, NamedTuple

from ...basics.extras import require
from ..limits import check_bytes, check_characters, check_depth, check_elements

OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_MOST_XML_BYTES = 60 << 20

Element = Any


class Relation(NamedTuple):
    """`target` is a part's name, or an address if it `is_external`."""

    kind: str
    target: str
    is_external: bool


class Package:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        check_bytes(sum(member.file_size for member in archive.infolist()))
        self.archive, self._elements, self._xml_bytes = archive, 0, 0
        self._names = {name.lower(): name for name in archive.namelist()}
        self.xml = functools.cache(self._parse)
        self.relations = functools.cache(self._relations)
        self.main = self.part_of("", "officeDocument") or "word/document.xml"

    def part_of(self, part: str, kind: str) -> str | None:
        own = (own.target for own in self.relations(part).values() if own.kind == kind)
        usual = f"word/{kind}.xml"
        return next(filter(self.has, (*own, usual)), None)

    def root_of(self, kind: str) -> Element | None:
        return self.xml(part) if (part := self.part_of(self.main, kind)) else None

    def has(self, part: str) -> bool:
        return part.lower() in self._names

    def name(self, part: str) -> str:
        """As the archive spells it."""
        return self._names.get(part.lower(), part)

    def read(self, part: str) -> bytes:
        return self.archive.read(self.name(part))

    def _parse(self, part: str) -> Element:
        self._xml_bytes += self.archive.getinfo(self.name(part)).file_size
        check_bytes(self._xml_bytes, _MOST_XML_BYTES)
        options = {"resolve_entities": False, "remove_comments": True, "remove_pis": True}
        with self.archive.open(self.name(part)) as file:
            parser, depth = etree().iterparse(file, ("start", "end"), **options), 0
            try:
                for event, _ in parser:
                    self._elements += event == "start"
                    check_elements(self._elements)
                    check_depth(depth := depth + (1 if event == "start" else -1))
            except etree().XMLSyntaxError as error:  # the parser may meet a limit of its own first
                check_characters(sys.maxsize if "text node too long" in str(error).lower() else 0)
                check_depth(sys.maxsize if "Excessive depth" in str(error) else 0)
                raise
        return parser.root

    def _relations(self, part: str) -> dict[str, Relation]:
        found = {}
        for own in self.xml(listing) if self.has(listing := relations_part(part)) else ():
            target, is_external = own.get("Target", ""), own.get("TargetMode") == "External"
            inner = posixpath.normpath(posixpath.join(posixpath.dirname(part), target)).lstrip("/")
            kind = own.get("Type", "").rpartition("/")[2]
            found[own.get("Id")] = Relation(kind, target if is_external else inner, is_external)
        return found


def etree() -> Any:
    return require("lxml.etree", "documents")


def relations_part(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def tag(element: Element) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def child(element: Element | None, *path: str) -> Element | None:
    for name in path:
        element = None if element is None else element.find(f"{{*}}{name}")
    return element


def children(element: Element | None, name: str) -> Iterator[Element]:
    return iter(()) if element is None else element.iterfind(f"{{*}}{name}")


def value(element: Element | None, name: str = "val", default: str = "") -> str:
    found = () if element is None else element.items()
    return next((own for key, own in found if key.rpartition("}")[2] == name), default)


def number(element: Element | None, default: int = 0) -> int:
    text = value(element)
    return int(text) if text.removeprefix("-").isdecimal() and len(text) < 9 else default


def is_on(element: Element | None) -> bool:
    return element is not None and value(element) not in ("0", "false", "off")
