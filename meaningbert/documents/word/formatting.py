"""What styles and automatic numbering make of a paragraph."""

import functools
import re

from ..labels import roman
from ..symbols import as_shown
from .package import Element, Package, child, children, is_on, number, tag, value

Properties = dict[str, Element]


class Styles:
    def __init__(self, package: Package) -> None:
        root = package.root_of("styles")
        self._styles = {value(own, "styleId"): own for own in children(root, "style")}
        defaults = (name for name, own in self._styles.items() if value(own, "default") == "1")
        self._default = next((n for n in defaults if value(self._styles[n], "type")[:1] == "p"), "")
        self._of_style = functools.cache(self._inherited)

    def name(self, style: str) -> str:
        return value(child(self._styles.get(style), "name"), default=style).lower()

    def of_paragraph(self, paragraph: Element) -> tuple[str, Properties]:
        own = _properties(child(paragraph, "pPr"))
        style = value(own.get("pStyle")) or self._default
        return style, self._of_style(style, "pPr") | own

    def of_run(self, run: Element, paragraph_style: str) -> Properties:
        own = _properties(child(run, "rPr"))
        inherited = self._of_style(paragraph_style, "rPr")
        return inherited | self._of_style(value(own.get("rStyle")), "rPr") | own

    def _inherited(self, name: str, kind: str) -> Properties:
        found: Properties = {}
        seen = set()
        while name in self._styles and name not in seen:
            seen.add(name)
            found = _properties(child(self._styles[name], kind)) | found
            name = value(child(self._styles[name], "basedOn"))
        return found


class Numbering:
    """Counts the paragraphs of each list as Word does."""

    def __init__(self, package: Package) -> None:
        root = package.root_of("numbering")
        self._lists = {value(own, "numId"): own for own in children(root, "num")}
        self._designs = {value(own, "abstractNumId"): own for own in children(root, "abstractNum")}
        self._counts: dict[Element, dict[int, int]] = {}
        self._begun: set[tuple[Element, int]] = set()

    def next(self, properties: Properties) -> tuple[int, str, bool] | None:
        """A paragraph's depth from 1, its label, and whether that is a bullet."""
        own = self._lists.get(value(properties.get("numId")))
        design = self._designs.get(value(child(own, "abstractNumId")))
        if link := value(child(design, "numStyleLink")):
            linked = (d for d in self._designs.values() if value(child(d, "styleLink")) == link)
            design = next(linked, design)
        if own is None or design is None:
            return None
        depth = min(max(number(properties.get("ilvl")), 0), 8)
        levels = {value(level, "ilvl"): level for level in children(design, "lvl")}
        counts = self._counts.setdefault(design, {})
        for override in children(own, "lvlOverride"):
            levels |= {value(override, "ilvl"): level for level in children(override, "lvl")}
            restart = child(override, "startOverride")
            is_due = value(override, "ilvl") == str(depth) and (own, depth) not in self._begun
            if restart is not None and is_due:
                counts[depth] = number(restart) - 1
        self._begun.add((own, depth))
        for outer in range(depth + 1):
            start = number(child(levels.get(str(outer)), "start"), 1)
            counts.setdefault(outer, start - (outer == depth))
        counts[depth] += 1
        for inner in [inner for inner in counts if inner > depth]:
            del counts[inner]
        return depth + 1, *_label(levels, depth, counts)


def _label(levels: dict[str, Element], depth: int, counts: dict[int, int]) -> tuple[str, bool]:
    level = levels.get(str(depth))
    pattern = value(child(level, "lvlText"))
    if value(child(level, "numFmt")) == "bullet" or level is None:
        return as_shown(pattern, value(child(level, "rPr", "rFonts"), "ascii")), True

    def spelled(found: re.Match[str]) -> str:
        system = value(child(levels.get(str(own := int(found[1]) - 1)), "numFmt"))
        return _spelled(counts.get(own, 1), "" if is_on(child(level, "isLgl")) else system)

    return re.sub(r"%([1-9])", spelled, pattern).strip(), False


def _spelled(count: int, system: str) -> str:
    letters = chr(97 + (count - 1) % 26) * min((count + 25) // 26, 30)
    text = {"Letter": letters, "Roman": roman(count % 4000)}.get(system[5:], str(count))
    others = {"none": "", "decimalZero": f"{count:02}"}
    return others.get(system, text.upper() if system.startswith("upper") else text)


def _properties(element: Element | None) -> Properties:
    """A list's id and its level are inherited apart."""
    found = {tag(own): own for own in (() if element is None else element)}
    return found | (_properties(found["numPr"]) if "numPr" in found else {})
