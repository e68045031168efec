"""Takes a drawing apart: the text in its shapes is content, and the rest is set aside."""

from collections.abc import Iterator

from ..document import digest_of
from .package import Element, Package, Relation, tag, value

_LOOKS = ("prst", "flipH", "flipV", "rot", "path", "type")
_CHART_SETTINGS = ("min", "max", "barDir", "grouping", "orientation", "logBase", "formatCode")


def own_elements(element: Element) -> Iterator[Element]:
    """All of a drawing, as far as the text in its boxes."""
    yield element
    for inner in () if tag(element) == "txbxContent" else element:
        yield from own_elements(inner)


def parts_aside(drawing: Element, package: Package, part: str) -> Iterator[tuple[str, str, str]]:
    """The kind, the text and the digest of each."""
    elements, relations = list(own_elements(drawing)), package.relations(part)
    looks = [
        (key, own) for e in elements for key, own in e.items() if key in _LOOKS or "srcR" in tag(e)
    ]
    looks = [look for look in looks if look[1] not in ("rect", "0", "false", "#_x0000_t202")]
    used = [
        relations[own]
        for element in elements
        for key, own in element.items()
        if "relationships}" in key and own in relations
    ]
    words = " ".join(element.text or "" for element in elements if tag(element) == "t")
    found = [own for relation in used if (own := _of_part(relation, package))]
    for kind, text, digest in found:
        yield kind, text, digest_of(digest, looks)
    has_text = any(tag(element) in ("txbxContent", "textpath") for element in elements)
    is_shaped = any(key == "prst" and not own.startswith("text") for key, own in looks)
    if words or (not found and (is_shaped or not has_text)):
        colours = [value(e) or e.get("fillcolor") for e in elements if tag(e).endswith("Clr")]
        yield "drawing", words, digest_of(looks, colours)


def _of_part(relation: Relation, package: Package) -> tuple[str, str, str] | None:
    kind, target, is_external = relation
    if kind in ("diagramLayout", "diagramQuickStyle", "diagramColors", "hdphoto"):
        return None
    name = "picture" if kind == "image" else "embedded object"
    if is_external or not package.has(target):
        return name, target, ""
    if not target.endswith(".xml"):
        return name, "", digest_of(package.read(target))
    root = package.xml(target)
    # A chart's own formulas say where in a sheet its figures are, and ids change at each save.
    text = " ".join(own.text or "" for own in root.iter() if tag(own) != "f")
    labels = {own.get("modelId"): "".join(own.itertext()) for own in root.iter("{*}pt")}
    shape = [
        (tag(own), value(own), own.get("idx"), *map(labels.get, map(own.get, ("srcId", "destId"))))
        for own in root.iter()
        if tag(own) in (*_CHART_SETTINGS, "cxn", "pt") or tag(own).endswith("Chart")
    ]
    return "chart" if "chart" in f"{kind}{target}".lower() else "diagram", text, digest_of(shape)
