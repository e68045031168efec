"""Lays out tables, keeping users' text from being read as markup or terminal codes."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from tabulate import tabulate

_LATEX = {c: "\\" + c for c in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "|": r"\textbar{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
}

_NO_WIDTH = "\x1b[0m"

Rows = Sequence[Sequence[Any]]


def one_line(text: Any, width: int | None = None) -> str:
    line = re.sub(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]", " ", str(text))
    return line if width is None or len(line) <= width else line[: width - 1] + "…"


def text_table(header: Sequence[str], rows: Rows) -> str:
    return _table(header, rows, "simple", str)


def as_markdown(text: str) -> str:
    # An underscore inside a word, and a bracket that opens no link, are already plain text.
    return re.sub(r"[\\|*`<]|(?<![^\W_])_|(?<=\])\(", r"\\\g<0>", one_line(text))


def markdown_table(header: Sequence[str], rows: Rows) -> str:
    return _table(header, rows, "github", as_markdown)


def latex_table(header: Sequence[str], rows: Rows) -> str:
    # tabulate's own escapes miss | and [, which then break or change the table.
    sides, escapes = ["left", *["right"] * (len(header) - 1)], str.maketrans(_LATEX)
    return _table(header, rows, "latex_raw", lambda cell: cell.translate(escapes), colalign=sides)


def _table(
    header: Sequence[str], rows: Rows, style: str, escape: Callable[[str], str], **options: Any
) -> str:
    names, *cells = ([escape(one_line(cell)) for cell in row] for row in (header, *rows))
    # tabulate 0.9, which DeepEval requires, strips the spaces that align numbers, but not after
    # a terminal code. `one_line` has left no such code in the cells.
    guarded = [[_NO_WIDTH + cell for cell in row] for row in cells]
    return tabulate(guarded, names, style, disable_numparse=True, **options).replace(_NO_WIDTH, "")
