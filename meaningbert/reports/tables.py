"""Lays out tables, keeping users' text from being read as markup or terminal codes."""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from tabulate import tabulate

_LATEX: dict[str, Any] = {c: "\\" + c for c in "&%$#_{}"} | {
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


class Cell(NamedTuple):
    """In LaTeX, `text` may be bold, and `mark` is raised."""

    text: str
    after: str = ""
    mark: str = ""
    bold: bool = False

    def __str__(self) -> str:
        return f"{self.text}{self.after} {self.mark}".rstrip()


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


def latex_table(header: Sequence[str], rows: Sequence[Sequence[Cell]], notes: Sequence[str]) -> str:
    """For the booktabs package. Each note is a line under the table."""
    lines = [" & ".join(map(_as_latex, row)) + r" \\" for row in (map(Cell, header), *rows)]
    under = (
        rf"\multicolumn{{{len(header)}}}{{l}}{{\footnotesize {_as_latex(Cell(note))}}} \\"
        for note in notes
    )
    # Marks of unequal width would push the digits out of line.
    sides = ("l" if any(row[n].mark for row in rows) else "r" for n in range(1, len(header)))
    opening = [rf"\begin{{tabular}}{{l{''.join(sides)}}}", r"\toprule"]
    closing = [r"\bottomrule", *under, r"\end{tabular}"]
    return "\n".join([*opening, lines[0], r"\midrule", *lines[1:], *closing])


def _as_latex(cell: Cell) -> str:
    text, after, mark = (one_line(part).translate(str.maketrans(_LATEX)) for part in cell[:3])
    text = rf"\textbf{{{text}}}" if cell.bold else text
    return text + after + (mark and rf"\textsuperscript{{{mark}}}")


def _table(header: Sequence[str], rows: Rows, style: str, escape: Callable[[str], str]) -> str:
    names, *cells = ([escape(one_line(cell)) for cell in row] for row in (header, *rows))
    # tabulate 0.9, which DeepEval requires, strips the spaces that align numbers, but not after
    # a terminal code. `one_line` has left no such code in the cells.
    guarded = [[_NO_WIDTH + cell for cell in row] for row in cells]
    return tabulate(guarded, names, style, disable_numparse=True).replace(_NO_WIDTH, "")
