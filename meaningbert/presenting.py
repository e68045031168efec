"""Lays out tables, keeping users' text from being read as markup or terminal codes."""

import re
from collections.abc import Sequence
from typing import Any

_LATEX = {c: "\\" + c for c in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "|": r"\textbar{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "[": "{[}",
    "]": "{]}",
}

Rows = Sequence[Sequence[Any]]


def one_line(text: Any, width: int | None = None) -> str:
    line = re.sub(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]", " ", str(text))
    return line if width is None or len(line) <= width else line[: width - 1] + "…"


def text_table(header: Sequence[str], rows: Rows) -> str:
    lines = _padded([[one_line(cell) for cell in row] for row in (header, *rows)], "-")
    return "\n".join("  ".join(line).rstrip() for line in lines)


def markdown_table(header: Sequence[str], rows: Rows) -> str:
    # An underscore inside a word, and a bracket that opens no link, are already plain text.
    markup = re.compile(r"[\\|*`<]|(?<![^\W_])_|(?<=\])\(")
    cells = [[markup.sub(r"\\\g<0>", one_line(cell)) for cell in row] for row in (header, *rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in _padded(cells, "-"))


def latex_table(header: Sequence[str], rows: Rows) -> str:
    lines = [
        " & ".join(one_line(cell).translate(str.maketrans(_LATEX)) for cell in row) + r" \\"
        for row in (header, *rows)
    ]
    begin = r"\begin{tabular}{l" + "r" * (len(header) - 1) + "}"
    rule = r"\hline"
    return "\n".join([begin, rule, lines[0], rule, *lines[1:], rule, r"\end{tabular}"])


def _padded(cells: list[list[str]], rule: str) -> list[list[str]]:
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = [[c.ljust(width) for c, width in zip(row, widths, strict=True)] for row in cells]
    return [lines[0], [rule * width for width in widths], *lines[1:]]
