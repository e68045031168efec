"""Makes a Document of blocks and the printed words that fill them."""

import itertools
import re
from collections import Counter, defaultdict
from urllib.parse import unquote

from ..building import Builder
from ..document import Aside, Block, Document
from ..passages import VERBATIM
from .layout import Filling, Fillings
from .printed import SOFT_HYPHEN, Line, Page, Part, Word

# After one of these, a raised number is more likely a power than a footnote's mark.
_BASE = re.compile(r"(?:\d|\b[A-Za-z]|\b[cmk]m|\bft|\))$")


class Writer:
    def __init__(self, pages: list[Page], fillings: Fillings) -> None:
        self._pages, self._fillings, self._builder = pages, fillings, Builder(own_text=True)
        self._starts: list[tuple[int, int]] = []
        self._ends: dict[Line, int] = {}
        self._marks: dict[Word, Block] = {}
        words = [word.text.lower() for page in pages for line in page.lines for word in line.words]
        self._known = Counter(re.findall(r"\w+(?:-\w+)*", " ".join(words)))
        halves = (a[:-1] + b for a, b in itertools.pairwise(words) if a[-1] == SOFT_HYPHEN)
        self._divides_words = any(self._known[whole.strip(".,")] for whole in halves)

    def document(self, blocks: list[Block], name: str) -> Document:
        notes = self._notes([block for block in blocks if block.kind == "note"])
        self._blocks([block for block in blocks if block not in notes])
        for note, owner in notes.items():
            self._leaf(note, owner)
        self._set_parts_aside()
        document = self._builder.document(name, "pdf")
        document.pages = self._starts or [(0, 1)]
        return document

    def _notes(self, notes: list[Block]) -> dict[Block, Block]:
        """Each note that is one, with the first of its paragraphs. Finds their marks."""
        raised: dict[str, list[tuple[int, bool, Word]]] = defaultdict(list)
        for block, filling in self._fillings.items():
            pages = {word: line.page for line in filling.lines for word in line.words}
            for before, word in itertools.pairwise(filling.words if block.kind != "note" else ()):
                if word.shift > 0 and (word in filling.marks or not filling.is_followed):
                    is_power = word not in filling.marks and bool(_BASE.search(before.text))
                    for number in filter(None, word.text.split(",")):
                        raised[number].append((pages[word], is_power, word))
        owners: dict[Block, Block] = {}
        for note in notes:
            filling = self._fillings[note]
            page, number = filling.lines[0].page, filling.label.strip(".") or filling.words[0].text
            options = [own for own in raised[number] if own[0] <= page]
            if options and (filling.label or not filling.is_followed):
                raised[number].remove(chosen := min(options, key=lambda o: (o[0] != page, o[1])))
                self._marks[chosen[2]] = note
                filling.words = filling.words if filling.label else filling.words[1:]
            if options or filling.is_followed:
                is_new = filling.label or not filling.is_followed or not owners
                owners[note] = note if is_new else owners[next(reversed(owners))]
        return owners

    def _blocks(self, blocks: list[Block]) -> None:
        """Rows that follow each other are one table, until another's first row comes."""
        builder, is_open = self._builder, False
        for block in blocks:
            table = block.table
            starts = table and block is table.rows[0] and bool(block.passage)
            if is_open and (not table or starts):
                builder.close_table()
            if not table:
                self._leaf(block)
            elif starts or not is_open:
                builder.open_table(table.has_header)
            if is_open := table is not None:
                builder.open_row(block.is_header)
            for cell in block.cells:
                builder.open_cell(cell.width, cell.continues)
                self._blocks(cell.blocks)
        if is_open:
            builder.close_table()

    def _leaf(self, block: Block, note: Block | None = None) -> None:
        builder, filling = self._builder, self._fillings.get(block, Filling())
        firsts = {line.words[0]: line for line in filling.lines}
        if filling.lines and (not self._starts or self._starts[-1][1] != filling.lines[0].page):
            self._starts.append((builder.position, filling.lines[0].page))
        builder.number(filling.label if block.kind != "note" else "")
        last: Word | None = None
        for address, linked in itertools.groupby(filling.words, lambda word: word.address):
            since = builder.count
            for shift, run in itertools.groupby(linked, self._shift):
                texts = []
                for word in (words := list(run)):
                    line = firsts.get(word)
                    if line and line.page != self._starts[-1][1]:
                        self._starts.append((builder.position, line.page))
                    gap = self._gap(last, word, filling, bool(line), block.kind == "code")
                    texts.append(gap + word.text.replace(SOFT_HYPHEN, ""))
                    last = word
                is_bold = block.is_bold if filling.is_followed else all(w.is_bold for w in words)
                if words[0] in self._marks:
                    builder.mark(self._marks[words[0]])
                elif shift:
                    builder.add_shifted("".join(texts).strip(), shift == 1, is_bold)
                else:
                    builder.add("".join(texts), VERBATIM * (block.kind == "code"), is_bold)
            if address and words[0] not in self._marks:
                builder.link(_as_known(address, block), since)
        self._ends |= dict.fromkeys(filling.lines, builder.position)
        kind = "paragraph" if block.kind == "note" else block.kind
        builder.end(kind, block.level, note, block.floats)

    def _shift(self, word: Word) -> int | Word:
        return word if word in self._marks else word.shift

    def _gap(
        self, last: Word | None, word: Word, filling: Filling, breaks: bool, is_code: bool
    ) -> str:
        if last is None:
            return ""
        known, is_divided = filling.gaps.get(word), last.text.endswith(SOFT_HYPHEN)
        if known is None and is_divided:
            return "" if self._is_one_word(last.text[:-1].lower(), word.text.lower()) else "-"
        if known is None:
            joins = breaks and re.search(r"\w[-/]$", last.text)
            return (
                "\n"
                if breaks and is_code
                else ""
                if joins
                else " "
                if breaks or word.space != ""
                else ""
            )
        space = re.sub(r"\S", "", known)
        if is_divided:
            return "-" * bool(known.strip().strip(SOFT_HYPHEN)) + space
        # "Room 1" above "5 people" is not "Room 15".
        is_number = breaks and last.text[-1].isdigit() and word.text[0].isdigit()
        return space if is_code else " " * bool(space or (is_number and len(last.text) < 8))

    def _is_one_word(self, first: str, second: str) -> bool:
        """A hyphen at a line's end may divide a word or join two. The other words tell which."""
        first, second = re.split(r"\W", first)[-1], re.split(r"\W", second)[0]
        if self._known[first + second] or self._known[f"{first}-{second}"]:
            return self._known[first + second] > self._known[f"{first}-{second}"]
        return self._divides_words and self._known[first] < 2 and (first + second).isalpha()

    def _set_parts_aside(self) -> None:
        """What is printed on every page, as a header or a logo is, counts once."""
        seen, offset = set[Part](), 0
        for page in self._pages:
            lines = [line for line in page.lines if line in self._ends]
            for kind, y, text, digest, is_optional in page.parts:
                key = Part(kind, 0 if is_optional else round(y), " ".join(text.split()), digest)
                if key not in seen and (key.text or digest):
                    near = min(lines, key=lambda line: abs(line.y - y), default=None)
                    at = self._ends[near] if near else offset
                    own = Aside(kind, at, key.text, digest, is_optional, page.number)
                    self._builder.aside.append(own)
                seen.add(key)
            offset = max((self._ends[line] for line in lines), default=offset)


def _as_known(address: str, block: Block) -> str:
    """An export may escape an address, or resolve a relative one against its own folder."""

    def tail(own: str) -> str:
        return "/" + re.sub(r"^(?:file:)?[./]*", "", unquote(own))

    for known in (block.passage.text[slice(*span)] for span in block.passage.verbatim_spans()):
        are_local = not any(re.match(r"(?!file)\w+:", own) for own in (known, address))
        short, long = sorted(map(tail, (known, address)), key=len)
        if short == long or (are_local and len(short) > 1 and long.endswith(short)):
            return known
    return address
