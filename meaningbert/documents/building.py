"""Collects what a reader finds, piece by piece, into a Document."""

import re
from collections import defaultdict

from ..text.sentences import Span
from .document import Aside, Block, Cell, Document, Table
from .limits import MOST_COLUMNS, check_characters, check_depth, check_elements
from .passages import BORROWED, EMPTY, UNPRINTED, VERBATIM, Passage, spaced
from .structure import arranged
from .tables import cell_text

# Raised or not, these read the same.
_ORNAMENT = re.compile(r"\W*|st|nd|rd|th|TM")


class Builder:
    """A text file's pieces know their offsets. With `own_text`, the text is made from them."""

    def __init__(self, own_text: bool) -> None:
        self.aside: list[Aside] = []
        self.position = 0
        self._written: list[str] | None = [] if own_text else None
        self._pieces: list[Passage] = []
        self._is_bold, self._cells, self._marker = True, 0, EMPTY
        self._blocks: list[Block] = []
        self._tables: list[Table] = []
        self._open_cells: list[Cell | None] = []
        self._marks: dict[object, list[int]] = defaultdict(list)
        self._notes: dict[object, list[Block]] = defaultdict(list)

    @property
    def count(self) -> int:
        """Of the pieces in the open block."""
        return len(self._pieces)

    @property
    def in_table(self) -> bool:
        return bool(self._tables)

    def text_since(self, count: int) -> str:
        return "".join(piece.text for piece in self._pieces[count:])

    def add(self, piece: Passage | str, flags: int = 0, is_bold: bool = False) -> None:
        """A plain string stands nowhere in a text file."""
        if self._written is not None:
            piece = self._write(piece if isinstance(piece, str) else piece.text, flags)
        elif isinstance(piece, str):
            piece = Passage.instead_of(piece, (0, 0), flags | BORROWED)
        elif piece:
            piece = piece.flagged(flags) if flags else piece
            self.position = max(self.position, int(piece.places[-1, 1]))
        if self._is_bold and not is_bold and not flags & UNPRINTED:
            self._is_bold = not re.search(r"\w", piece.text)
        self._pieces.append(piece)

    def add_shifted(self, piece: Passage | str, is_raised: bool, is_bold: bool = False) -> None:
        """A power or an index is spelled out, or 10² would be 102."""
        text = (piece if isinstance(piece, str) else piece.text).strip()
        if _ORNAMENT.fullmatch(text) and text not in ("+", "-", "−"):
            self.add(piece, is_bold=is_bold)
            return
        is_simple = re.fullmatch(r"[-−+]?(?:\d+(?:\.\d+)?|\w?)", text)
        self.add(("^" if is_raised else "_") + "(" * (not is_simple), UNPRINTED)
        self.add(piece, is_bold=is_bold)
        self.add(")" * (not is_simple), UNPRINTED)

    def link(self, target: Passage | str, since: int) -> None:
        """Follows the pieces from `since` with where they lead, unless they show it."""
        address = target if isinstance(target, str) else target.text
        if re.fullmatch(r"\w+://[^/]+/", address):  # a bare host is the same with and without
            target, address = target[:-1], address[:-1]
        shown = re.sub(r"\s", "", self.text_since(since)).removesuffix("/")
        if address.startswith("#"):  # other formats name the places of a document in other ways
            self.set_aside("link", address * bool(shown))
        elif address and shown != address.removeprefix("mailto:").removesuffix("/"):
            self.add(" (", UNPRINTED)
            self.add(target, UNPRINTED | VERBATIM)
            self.add(")", UNPRINTED)

    def number(self, label: str, span: Span = (0, 0)) -> None:
        """Gives the next block its number in a list."""
        if self._written is None or not label:
            self._marker = Passage.instead_of(label, span)
        else:
            self._marker = self._write(f"{label} ", 0)[:-1]

    def mark(self, note: object) -> None:
        self._marks[note].append(self.position)

    def set_aside(
        self, kind: str, text: str = "", digest: str = "", is_optional: bool = False
    ) -> None:
        if (text := " ".join(text.split())) or digest:
            self.aside.append(Aside(kind, self.position, text, digest, is_optional))

    def end(
        self,
        kind: str = "paragraph",
        level: int = 0,
        note: object = None,
        floats: bool = False,
    ) -> None:
        """Closes the open block."""
        if not self._pieces:
            return
        passage, is_bold = Passage.joined(self._pieces), self._is_bold
        self._pieces, self._is_bold = [], True
        if not passage.text.strip():
            return
        passage = _without_blank_ends(passage) if kind == "code" else passage.stripped()
        block = Block(
            "note" if note is not None else kind, passage, level, self._marker, is_bold, floats
        )
        self._marker = EMPTY
        if note is not None:
            self._notes[note].append(block)
        self._home().append(block)
        self._separate("\n" if self._tables else "\n\n")

    def open_table(self, has_header: bool | None = None) -> None:
        self._tables.append(Table(has_header=has_header))
        self._open_cells.append(None)
        check_depth(5 * len(self._tables))

    def open_row(self, is_header: bool = False) -> Block:
        table = self._tables[-1]
        table.rows.append(row := Block("row", table=table, is_header=is_header))
        self._open_cells[-1] = None
        return row

    def open_cell(self, width: int = 1, continues: bool = False) -> None:
        row = self._tables[-1].rows[-1] if self._tables[-1].rows else self.open_row()
        row.cells.append(cell := Cell([], min(max(width, 1), MOST_COLUMNS), continues))
        self._open_cells[-1] = cell
        self._cells += cell.width
        check_elements(self._cells)

    def close_table(self) -> None:
        table, _ = self._tables.pop(), self._open_cells.pop()
        cells = [cell for row in table.rows for cell in row.cells]
        # A table may only lay out a page.
        has_sections = any(block.kind == "heading" for cell in cells for block in cell.blocks[:-1])
        if has_sections or all(len(row.cells) < 2 for row in table.rows):
            self._home().extend(block for cell in cells for block in cell.blocks)
            return
        for row in table.rows:
            for cell in row.cells:
                cell.blocks = arranged(cell.blocks, in_cell=True)
            row.passage = spaced(filter(None, map(cell_text, row.cells)))
            row.is_bold = all(leaf.is_bold for leaf in row.leaves())
        table.rows = [row for row in table.rows if row.passage]
        self._home().extend(table.rows)
        self._separate("\n")

    def document(self, name: str, format: str, text: str = "") -> Document:
        while self._tables:
            self.close_table()
        for note, blocks in self._notes.items():
            for block in blocks:
                block.marks = self._marks.get(note, [])
        text = text if self._written is None else "".join(self._written)
        return Document(name, format, text, arranged(self._blocks), self.aside)

    def _home(self) -> list[Block]:
        return next((cell.blocks for cell in self._open_cells[::-1] if cell), self._blocks)

    def _separate(self, space: str) -> None:
        if self._written is not None:
            self._write(space, 0)

    def _write(self, text: str, flags: int) -> Passage:
        assert self._written is not None
        check_characters(self.position + len(text))
        self._written.append(text)
        self.position += len(text)
        return Passage.at(text, self.position - len(text), flags)


def _without_blank_ends(code: Passage) -> Passage:
    """The first line keeps its indentation."""
    start = len(code.text) - len(code.text.lstrip())
    return code[code.text.rfind("\n", 0, start) + 1 : len(code.text.rstrip())]
