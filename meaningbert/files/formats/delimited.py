"""CSV and TSV. The delimiter, and whether quotes are syntax or text, are worked out."""

import contextlib
import csv
import itertools
import math
import re
import types
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...basics.options import check_choice, option
from ...basics.wording import counted
from ...text.inputs import MAX_CHARACTERS
from ..columns import matching
from ..grid import SAMPLE_ROWS, Cells, body, column_names, filled, find_header
from ..table import Format, Output, Source, Table, as_text
from ..text import BadRowError, open_for_writing, without_ending

QUOTES = ("syntax", "text")
_LONGEST_LINE = 16_000_000
_UNUSED = "\x1f"
_WITHIN_TEXT = re.compile(r""".?,(?:[\s"'”’]|$)|\d,\d""")
# After +, - or @, only a call can do harm: NAME(, which may have a space after an operator, or
# PROGRAM|TOPIC!ITEM.
_CALL = r"\w\(|(?<=[-+*/^&=<>(@＋－＠])\s*[^\W\d][\w.]*\s+\(|\|[^|]*!"
_FORMULA = re.compile(rf"\s*(?:[=＝]|[-+@＋－＠].*?(?:{_CALL}))", re.DOTALL)
_QUOTED_FIELD = re.compile(r'"[^"]*(?:""[^"]*)*"')


class Delimited(Format):
    suffixes = (".csv", ".tsv")

    def read(self, source: Source) -> Table:
        rows = _Rows(source, "," if source.suffix == ".csv" else "\t")
        return Table(
            source, column_names(rows.header, source), lambda: rows, header_row=rows.header[0]
        )

    def write(self, path: Path, suffix: str, output: Output) -> None:
        formulas, delimiter = 0, "," if suffix == ".csv" else "\t"
        # Tabs in cells can give an unquoted reading whole rows. A quoted header rules that out.
        marked = delimiter == "\t" and any("\t" in as_text(c) for r in output.grid() for c in r)
        with open_for_writing(path) as file:
            # The writer quotes a lone CR only if its own line ending has one, so that is swapped.
            unix_lines = types.SimpleNamespace(write=lambda line: file.write(line[:-2] + "\n"))
            writer = csv.writer(unix_lines, delimiter=delimiter)
            quoting = csv.writer(unix_lines, delimiter=delimiter, quoting=csv.QUOTE_ALL)
            for number, cells in enumerate(output.grid()):
                texts = list(map(as_text, cells))
                safe = [f"'{text}" if _FORMULA.match(text) else text for text in texts]
                formulas += sum(map(str.__ne__, safe, texts))
                (quoting if marked and not number else writer).writerow(safe)
        if formulas:
            warnings.warn(
                f"Put ' before {counted(formulas, 'cell')} that a spreadsheet would run as a "
                "formula. To keep the text exactly, write .xlsx, .jsonl or .parquet instead.",
                stacklevel=3,
            )


def unguarded(cell: Any) -> Any:
    """A cell as it was before `write` kept it from being a formula."""
    return (
        cell[1:] if isinstance(cell, str) and cell[:1] == "'" and _FORMULA.match(cell, 1) else cell
    )


class _Rows:
    def __init__(self, source: Source, likely: str) -> None:
        csv.field_size_limit(max(csv.field_size_limit(), 1 << 26))
        self._source, self._text, self._known = source, source.text, source.reading.known_columns
        self._delimiter = max(dict.fromkeys([likely, "\t", ";", ","]), key=self._plausibility)
        if is_one_column := self._is_one_column():
            self._delimiter = _UNUSED
        source.advice = ""  # of another delimiter
        self.header = find_header(self._sample(self._delimiter), source)
        if quotes := source.reading.quotes:
            self._quoted = check_choice("quotes", quotes, QUOTES) == "syntax"
        elif is_one_column:
            self._quoted = self._readable_to(quoted=True) == math.inf
            if not self._quoted:
                self._show_quoting()
        else:
            self._quoted = self._delimiter != "\t" or self._uses_quoting()
            if self._delimiter == "\t":
                self._show_quoting()

    def __iter__(self) -> Iterator[tuple[int, dict[str, Any]]]:
        return self._records(self._quoted)

    def _records(self, quoted: bool) -> Iterator[tuple[int, dict[str, Any]]]:
        rows = self._parsed(self._delimiter, self.header[0]) if quoted else self._split()
        return body(rows, self.header, self._source)

    def _lines(self) -> Iterator[tuple[int, str]]:
        for number, line in enumerate(self._text, 1):
            if len(line) > _LONGEST_LINE:
                raise BadRowError(
                    f"{self._text.name}, line {number} has {len(line):,} characters, over the "
                    f"limit of {_LONGEST_LINE:,} a line and {MAX_CHARACTERS:,} a text. Split it."
                )
            yield number, line

    def _split(self) -> Iterator[Cells]:
        for number, line in self._lines():
            yield number, without_ending(line).split(self._delimiter)

    def _parsed(self, delimiter: str, skip: int | None = None) -> Iterator[Cells]:
        lines = ("" if number < (skip or 0) else line for number, line in self._lines())
        # "a, b" in the header means that a space after each delimiter is layout, not text.
        spaced = bool(skip) and all(cell.startswith(" ") for cell in self.header[1][1:])
        reader = csv.reader(
            lines, delimiter=delimiter, strict=skip is not None, skipinitialspace=spaced
        )
        start = 1
        try:
            for cells in reader:
                yield start, cells
                start = reader.line_num + 1
        except csv.Error as error:
            raise BadRowError(
                f"{self._text.name}, line {start}: {str(error).split(' - ')[0]}. Close each quoted "
                "field, and double the quotes inside it."
            ) from None

    def _sample(self, delimiter: str) -> list[Cells]:
        sample: list[Cells] = []
        try:
            for row in self._parsed(delimiter):
                sample += [row] if filled(row[1]) else []
                if len(sample) == SAMPLE_ROWS:
                    break
        except BadRowError:
            if not sample:
                raise
        if not sample:
            raise ValueError(f"{self._text.name} is empty. Give it a header and one pair a row.")
        return sample

    def _plausibility(self, delimiter: str) -> tuple[int, float]:
        sample = self._sample(delimiter)
        _, header = find_header(sample, self._source)
        agreeing = sum(len(cells) == len(header) > 1 for _, cells in sample) / len(sample)
        return len(matching(header, self._known)), agreeing

    def _is_one_column(self) -> bool:
        """One text a line is often saved as CSV, with no quotes around its commas."""
        if self._delimiter == "\t" and self._source.suffix != ".csv":
            return False
        rows = [cells for _, cells in self._sample(self._delimiter)]
        names = max(len(matching(cells, self._known)) * (len(cells) > 1) for cells in rows)
        if names > (len(rows[0]) == len(matching(rows[0], self._known)) == 1):
            return False
        joints = [f"{a[-1:]},{b[:2]}" for row in rows for a, b in itertools.pairwise(row)]
        if len(set(map(len, rows))) == 1:
            return all(re.fullmatch(r"[^.!?], [a-z]", joint) for joint in joints)
        return self._delimiter != "\t" and all(map(_WITHIN_TEXT.match, joints))

    def _uses_quoting(self) -> bool:
        """Many TSV writers never quote, and a sentence of theirs may open with a quote mark."""
        if any("\n" in name for name in self.header[1]):
            return True
        parsed_to, split_to = self._readable_to(quoted=True), self._readable_to(quoted=False)
        if parsed_to != split_to:
            return parsed_to > split_to
        certain, bare_commas, quoted_commas = False, 0, 0
        with contextlib.suppress(BadRowError):
            for line, cells in self._split():
                if line >= split_to:
                    break
                for cell in cells if line >= self.header[0] else ():
                    if '"' not in cell:
                        bare_commas += "," in cell
                    elif not _QUOTED_FIELD.fullmatch(cell):
                        return False  # no quoting writer leaves a quote mark like this
                    elif line == self.header[0]:
                        return True
                    else:
                        certain |= '""' in cell or "\r" in cell
                        quoted_commas += "," in cell
        # Excel quotes every cell with a comma, even between tabs.
        return certain or (quoted_commas > 1 and not bare_commas)

    def _show_quoting(self) -> None:
        with contextlib.suppress(BadRowError):
            cells = ((line, cell) for line, row in self._split() for cell in row)
            if line := next((line for line, cell in cells if cell.startswith('"')), None):
                chosen, other = QUOTES if self._quoted else QUOTES[::-1]
                self._source.notes.append(
                    f"{self._text.name}: quote marks, as on line {line}, are read as {chosen}. "
                    f"If that is wrong, use {option('quotes', other)}."
                )

    def _readable_to(self, quoted: bool) -> float:
        line = self.header[0]
        try:
            for line, _ in self._records(quoted):  # noqa: B007
                pass
        except BadRowError:
            return line + 1
        return math.inf
