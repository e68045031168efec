"""Shows an explanation's two texts side by side, in a terminal or a page."""

import html
import itertools
import shutil
import textwrap
from collections.abc import Callable
from typing import Any

from ..presenting import one_line

# Each verdict's terminal colour and page colour. The label always says it too.
_COLOURS = {
    "kept": ("32", "#2e9e5b"),
    "changed": ("33", "#d99a06"),
    "contradicted": ("31", "#e0413a"),
    "dropped": ("35", "#9d5bd2"),
    "added": ("36", "#2b8fd6"),
}
_LABEL_WIDTH = 16


def as_text(explanation: dict[str, Any], colour: bool = False) -> str:
    width = max(16, (shutil.get_terminal_size().columns - _LABEL_WIDTH - 4) // 2)
    lines = [f"{'':{_LABEL_WIDTH}}  {'Source':{width}}  Rewrite"]
    for group in explanation["groups"]:
        sides = [
            textwrap.wrap(_marked(group[side], one_line, "«{text}»"), width)
            for side in ("source", "rewrite")
        ]
        for label, left, right in itertools.zip_longest(_label(group), *sides, fillvalue=""):
            line = f"{label:{_LABEL_WIDTH}}  {left:{width}}  {right}".rstrip()
            lines.append(f"\x1b[{_COLOURS[group['verdict']][0]}m{line}\x1b[0m" if colour else line)
        lines.append("")
    lines.append(
        f"Aligned score: {explanation['score']:.1f}. «» marks a changed number, name or negation."
    )
    return "\n".join([*lines, explanation["hashcode"]])


def as_html(explanation: dict[str, Any]) -> str:
    """Styled inline, because notebooks drop style sheets, and tinted to suit light and dark."""
    grid = "display:grid;grid-template-columns:1fr 1fr;gap:2px 14px;padding:6px 10px;"
    mark = (
        '<mark title="{kind} differs" style="background:#facc1566;color:inherit;font-weight:600;'
        'text-decoration:underline">{text}</mark>'
    )
    rows = [f'<div style="{grid}font-weight:600"><div>Source</div><div>Rewrite</div></div>']
    for group in explanation["groups"]:
        colour = _COLOURS[group["verdict"]][1]
        sides = "".join(
            f"<div>{_marked(group[side], html.escape, mark)}</div>"
            for side in ("source", "rewrite")
        )
        rows.append(
            f'<div style="{grid}margin:4px 0;border-left:4px solid {colour};background:{colour}1c">'
            '<div style="grid-column:1/-1;font-size:.85em;font-weight:600">'
            f"{' · '.join(_label(group))}</div>{sides}</div>"
        )
    return (
        '<div class="explanation tex2jax_ignore mathjax_ignore" style="overflow-wrap:anywhere">'
        f"{''.join(rows)}<p>Aligned score: {explanation['score']:.1f}</p></div>"
    )


def _label(group: dict[str, Any]) -> list[str]:
    if group["direction"] is None:
        return [group["verdict"]]
    informative = group["direction"] in ("says less", "says more")
    return [f"{group['verdict']} {group['score']:.0f}", *([group["direction"]] * informative)]


def _marked(side: dict[str, Any] | None, escape: Callable[[str], str], template: str) -> str:
    if side is None:
        return ""
    pieces, done = [], 0
    for mark in side["marks"]:
        pieces.append(escape(side["text"][done : mark["start"] - side["start"]]))
        pieces.append(template.format(kind=mark["kind"], text=escape(mark["text"])))
        done = mark["end"] - side["start"]
    return "".join([*pieces, escape(side["text"][done:])])
