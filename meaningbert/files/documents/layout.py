"""Rebuilds headings, paragraphs, lists and tables from the printed lines of pages."""

import itertools
import re
from collections import Counter
from dataclasses import dataclass, field

_MARKER = r"(?:[•◦▪‣●○■–\-\uf000-\uf8ff]|\d{1,2}[.)])"
_PAGE_NUMBER = re.compile(r"(?i)\W*(?:page )?(?:\d{1,4}|[ivx]{1,5})(?: ?(?:of|/) ?\d+)?\W*")


@dataclass(eq=False)
class Line:
    """`y` is the baseline, and grows upwards. `runs` are texts with the address each links to."""

    left: float
    y: float
    size: float
    right: float = 0.0
    is_bold: bool = True
    is_note: bool = False
    is_raised: bool = False
    runs: list[list[str]] = field(default_factory=list)
    text: str = ""

    @property
    def is_marker(self) -> bool:
        return len(self.text) <= 3 and bool(re.fullmatch(_MARKER, self.text))

    def add(self, letter: str, y: float, size: float, is_bold: bool, address: str) -> None:
        """A raised number is a footnote's mark, unless it is a power."""
        if self.text.isdigit() and size > 1.15 * self.size and y < self.y:
            self.text, self.runs, self.size, self.y, self.is_note = "", [], size, y, True
        was_raised, self.is_raised = self.is_raised, size < 0.85 * self.size and y > self.y + 1
        if self.is_raised and letter.isdigit():
            if not re.search(r"(?:\d|\b[cmk]?m|\bft)$", self.text):
                return
            letter = letter if was_raised else f"^{letter}"
        if self.is_marker and not self.text[0].isdigit() and self.text != "-":
            letter = f" {letter.strip()}"
        letter = letter if self.text else letter.strip()
        if not self.runs or self.runs[-1][1] != address:
            self.runs.append(["", address])
        self.runs[-1][0] += letter
        self.text += letter
        self.is_bold &= is_bold or not letter.strip().isalpha()


Paragraph = list[Line]


def as_markdown(pages: list[list[Line]]) -> str:
    sizes = Counter[float]()
    for line in itertools.chain(*pages):
        sizes[round(line.size)] += len(line.text)
    body = sizes.most_common(1)[0][0]
    rows: list[list[Paragraph]] = []
    notes: list[list[Paragraph]] = []
    for lines in _without_running_text(pages, body):
        own = _rows([line for line in lines if line.text])
        first_note = min([len(own), *(n for n, row in enumerate(own) if _is_note(row, body))])
        notes += own[first_note:]
        if rows and first_note and _runs_on(rows[-1], own[0]):
            rows[-1][0] += own[0][0]
            rows += own[1:first_note]
        else:
            rows += own[:first_note]
    levels = sorted((size for size in sizes if size > 1.1 * body), reverse=True)
    blocks, indents = [], list[float]()
    for is_table, run in itertools.groupby(rows + notes, lambda row: len(row) > 1):
        if is_table:
            blocks.append(_table(list(run)))
        else:
            blocks += [_block(row[0], levels, indents) for row in run]
    return _without_line_end_hyphens("\n\n".join(blocks)) + "\n"


def _without_line_end_hyphens(text: str) -> str:
    """One may divide a word or join two. The document's other words tell which."""
    divided = re.compile(r"(\w*)\xad ?(\w*)")
    words = set(re.findall(r"\w+", divided.sub(" ", text).lower()))
    divides_words = any((a + b).lower() in words for a, b in divided.findall(text))

    def mended(found: re.Match[str]) -> str:
        is_one = divides_words and found[1].lower() not in words and found[2].islower()
        is_one |= (found[1] + found[2]).lower() in words
        return found[1] + "-" * (not is_one or not found[1].isalpha()) + found[2]

    return divided.sub(mended, text)


def _without_running_text(pages: list[list[Line]], body: float) -> list[list[Line]]:
    """What stands apart at the top or the foot, and is a number or is repeated on many pages."""

    def key(line: Line) -> tuple[str, int]:
        return re.sub(r"\d+", "0", line.text), round(line.y / 4)

    edges = [_edges(lines) for lines in pages]
    counts = Counter(own for lines in edges for own in set(map(key, lines)))
    often = max(2, 0.4 * len(pages))
    running = {
        key(line)
        for line in itertools.chain(*edges)
        if _PAGE_NUMBER.fullmatch(line.text)
        or (counts[key(line)] >= often and line.size <= 1.1 * body)
    }
    return [[line for line in lines if key(line) not in running] for lines in pages]


def _edges(lines: list[Line]) -> list[Line]:
    heights = sorted({round(line.y) for line in lines})
    chosen: list[int] = heights[:1] * (len(heights) == 1)
    for ordered in (heights, heights[::-1]):
        for count in (2, 1):  # a header may have two lines
            if (
                len(ordered) > count
                and abs(ordered[count] - ordered[count - 1]) > 1.7 * lines[0].size
            ):
                is_tight = abs(ordered[count - 1] - ordered[0]) <= 1.7 * lines[0].size
                chosen += ordered[:count] * is_tight
    return [line for line in lines if round(line.y) in chosen]


def _rows(lines: list[Line]) -> list[list[Paragraph]]:
    """Paragraphs that start side by side are the cells of a row."""
    rows: list[list[Paragraph]] = []
    margin = max((line.right for line in lines), default=0)
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        last = rows[-1][-1] if rows else []
        opens_row = following and abs(following.y - line.y) < 2 and following.left > line.right
        if (
            last
            and line.left > last[-1].right
            and last[-1].y - 2 < line.y < last[0].y + 3 * line.size
        ):
            rows[-1].append([line])
        elif last and not opens_row and _wraps(last[-1], line, margin, len(rows[-1]) > 1):
            last.append(line)
        else:
            rows.append([[line]])
    return rows


def _wraps(line: Line, following: Line, margin: float, in_cell: bool) -> bool:
    is_alike = abs(line.size - following.size) < 0.6 and not following.is_note
    is_alike &= not in_cell or line.is_bold == following.is_bold
    is_below = following.left < line.right and line.left < following.right
    is_below &= not in_cell or following.left > line.left - 3 * line.size
    is_full = line.right + 0.6 * following.size * (len(following.text.split()[0]) + 2) > margin
    goes_on = following.text[0].islower() and line.text[-1] not in ".!?"
    if not (is_alike and is_below) or (re.match(rf"{_MARKER} ", following.text) and not is_full):
        return False
    pitch = (line.y - following.y) / line.size
    if goes_on or (is_full and line.text[-1] not in ".!?:"):  # also if double-spaced
        return 0 < pitch < 2.6 and not re.match(r"[•◦▪‣●○■\uf000-\uf8ff]", following.text)
    is_item = re.match(rf"{_MARKER} ", following.text)
    return 0 < pitch < 1.45 and (is_full or in_cell) and not is_item


def _is_note(row: list[Paragraph], body: float) -> bool:
    """A footnote starts with its number, which is raised, or else its print is small."""
    line = row[0][0]
    if (
        len(row) == 1
        and line.size < 0.95 * body
        and (number := re.match(r"\d{1,2} ?(?=[A-Z][a-z]* )", line.text))
    ):
        line.runs[0][0], line.is_note = line.runs[0][0][number.end() :], True
    return line.is_note


def _runs_on(last: list[Paragraph], first: list[Paragraph]) -> bool:
    """Whether a paragraph goes on over the end of a page."""
    end, start = last[-1][-1], first[0][0]
    is_prose = len(last) == len(first) == 1 and abs(end.size - start.size) < 0.6
    is_open = end.text[-1] not in ".!?:" and (start.text[0].islower() or len(end.text) > 60)
    return is_prose and is_open and not re.match(rf"{_MARKER} ", start.text)


def _text(paragraph: Paragraph) -> str:
    runs = [
        (" " * (n == 0) + text, to) for line in paragraph for n, (text, to) in enumerate(line.runs)
    ]
    parts = []
    for address, own in itertools.groupby(runs, lambda run: run[1]):
        text = re.sub(r"[*`]", r"\\\g<0>", "".join(run[0] for run in own))
        is_spelled_out = text.replace(" ", "").replace("\xad", "-") in address
        link = (
            address.removeprefix("mailto:")
            if is_spelled_out and " " in text.strip()
            else text.strip()
        )
        link = link if is_spelled_out and "." in text else f"[{text.strip()}]({address})"
        parts.append(" " * (text[0] == " ") + link if address else text)
    return "".join(parts).strip()


def _block(paragraph: Paragraph, levels: list[float], indents: list[float]) -> str:
    text, first = _text(paragraph), paragraph[0]
    if round(first.size) in levels and len(text) < 200:
        indents.clear()
        return f"{'#' * min(6, levels.index(round(first.size)) + 1)} {text}"
    if not (marker := re.match(rf"{_MARKER} ", text)):
        indents.clear()
        return f"**{text}**" if all(line.is_bold for line in paragraph) and len(text) > 3 else text
    indents[:] = [*(left for left in indents if left < first.left - 6), first.left]
    item = text if text[0].isdigit() else f"- {text[marker.end() :]}"
    return "    " * (len(indents) - 1) + item


def _table(rows: list[list[Paragraph]]) -> str:
    """A cell goes under the header that it overlaps most, so an empty one shifts nothing."""
    columns = [(cell[0].left, max(line.right for line in cell)) for cell in max(rows, key=len)]
    lines = []
    for row in rows:
        cells = [""] * len(columns)
        for number, cell in enumerate(row):
            overlaps = [min(cell[0].right, b) - max(cell[0].left, a) for a, b in columns]
            place = number if len(row) == len(columns) else overlaps.index(max(overlaps))
            cells[place] = f"{cells[place]} {_text(cell)}".strip().replace("|", "\\|")
        lines.append(f"| {' | '.join(cells)} |")
    # A header is printed again on each page.
    body = [line for line in lines[1:] if line != lines[0]]
    return "\n".join([lines[0], f"|{' --- |' * len(columns)}", *body])
