"""Writes an equation on one line, as in x=(a+b)/2."""

import re

from .package import Element, child, children, tag, value

_SCRIPTED = ("sSub", "sSup", "sSubSup", "limLow", "limUpp")


def linear(element: Element | None) -> str:
    if element is None or (name := tag(element)).endswith("Pr") or name in ("del", "moveFrom"):
        return ""

    def part(name: str, before: str = "") -> str:
        text = linear(child(element, name))
        return text and before + (text if re.fullmatch(r"[\d.]+|\w", text) else f"({text})")

    def sign(setting: str, default: str) -> str:
        return value(child(element, f"{name}Pr", setting), default=default)

    def inner(separator: str = "") -> str:
        return separator.join(map(linear, children(element, "e")))

    def scripts() -> str:
        return part("sub", "_") + part("sup", "^") + part("lim", "_" if name == "limLow" else "^")

    if name == "t":
        return "".join((element.text or "").split())  # an editor sets its own spaces
    if name == "f":
        return part("num") + ("¦" if sign("type", "") == "noBar" else "/") + part("den")
    if name == "d":
        return sign("begChr", "(") + inner(sign("sepChr", "|")) + sign("endChr", ")")
    if name == "rad":
        return part("deg", "^") + part("e", "√")
    if name in ("mr", "eqArr"):
        return inner(", ") + "; "
    if name == "func":
        return linear(child(element, "fName")) + part("e", " ")
    if name in ("nary", "sPre"):
        return sign("chr", "∫" * (name == "nary")) + f"{scripts()} {inner()}"
    if name in ("acc", "bar", "groupChr"):
        return part("e") + sign("chr", {"acc": "\u0302", "bar": "\u0305"}.get(name, "⏟"))
    return inner() + scripts() if name in _SCRIPTED else "".join(map(linear, element))
