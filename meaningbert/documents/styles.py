"""What CSS does to a text: hides it, strikes it out, raises it or lowers it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

_EFFECTS = {
    "hidden": r"display:none|visibility:(?:hidden|collapse)|(?:opacity|font-size):0[a-z%]*(?:;|!)",
    "struck": r"text-decoration[-\w]*:[^;]*line-through",
    "raised": r"vertical-align:super",
    "lowered": r"vertical-align:sub",
    "white": r"color:(?:white|#fff|#ffffff|transparent)(?:;|!)|(?:left|text-indent):-\d{4}",
    "backed": r"background",
    "bold": r"font-weight:(?:bold|[6-9]00)",
}
# What the common frameworks' style sheets say, which a page only links to.
_USUAL = ".hidden,.d-none,.invisible,.is-hidden{display:none}.line-through{display:none}"
_SIMPLE = re.compile(r"(?:[a-z][\w-]*|\*)?(?:[.#][\w-]+)*", re.IGNORECASE)


class Rule(NamedTuple):
    """`steps` are the names that an element and its ancestors must have, the outermost first."""

    steps: tuple[frozenset[str], ...]
    effects: frozenset[str]


def effects_of(declarations: str) -> frozenset[str]:
    text = ";" + re.sub(r"\s", "", declarations.lower()) + ";"
    return frozenset(name for name, own in _EFFECTS.items() if re.search(f";(?:{own})", text))


def names_of(tag: str, attributes: dict[str, str]) -> frozenset[str]:
    classes = (f".{name}" for name in attributes.get("class", "").split())
    return frozenset([tag, f"#{attributes.get('id')}", *classes])


class StyleSheet:
    """Follows selectors made of tags, classes and ids. `unknown` has the rules beyond that."""

    def __init__(self, css: str) -> None:
        self._rules: dict[str, set[Rule]] = {}
        self.unknown: list[str] = []
        text = re.sub(r"/\*.*?(?:\*/|\Z)", "", _USUAL + css, flags=re.DOTALL)
        conditions = 0
        for chunk in text.split("}"):
            *openings, body = chunk.split("{")
            conditions = max(0, conditions + len(openings) - 1)
            effects = effects_of(body)
            if openings and (effects or re.search(r"(?<![\w-])content\s*:\s*['\"][^'\"]", body)):
                for selector in openings[-1].rpartition(";")[2].split(","):
                    self._add(selector.strip(), body, effects, is_conditional=conditions > 0)

    def effects(self, path: Sequence[frozenset[str]]) -> frozenset[str]:
        """On the last element of `path`."""
        found: frozenset[str] = frozenset()
        for rule in (rule for name in path[-1] for rule in self._rules.get(name, ())):
            ancestors = iter(path[:-1])
            is_inside = all(any(step <= own for own in ancestors) for step in rule.steps[:-1])
            found |= rule.effects if rule.steps[-1] <= path[-1] and is_inside else frozenset()
        return found

    def _add(self, selector: str, body: str, effects: frozenset[str], is_conditional: bool) -> None:
        parts = selector.replace(">", " ").split()
        steps = [frozenset(re.findall(r"[.#]?[\w-]+", part)) for part in parts]
        if steps and steps[-1] and all(map(_SIMPLE.fullmatch, parts)) and not is_conditional:
            self._rules.setdefault(min(steps[-1]), set()).add(Rule(tuple(steps), effects))
        elif not effects or effects & {"hidden", "struck"}:
            self.unknown.append(f"{selector} {{{body}}}")
