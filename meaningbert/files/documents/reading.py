"""Opens one document, or pairs those of two folders."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ...basics.options import option
from ...text.inputs import check_text
from ..formats import BY_SUFFIX
from ..text import TextFile
from .kinds import MOST_BYTES, SUFFIXES, binary_kind
from .pdf import read_pdf
from .word import read_word


class Document(NamedTuple):
    """`has_lines` if the text's lines are the file's. `notes` are for the user."""

    name: str
    text: str
    has_lines: bool
    notes: list[str]


class Partners(NamedTuple):
    """`name` is the path inside the folders, or "". A file with no partner has None for one."""

    name: str
    paths: tuple[Path | None, Path | None]


def read_document(path: Path, encoding: str | None = None, name: str | None = None) -> Document:
    name = name or str(path)
    if not path.is_file():
        raise ValueError(f"{name[:200]} is not a file. Check the path.")
    if path.stat().st_size > MOST_BYTES:
        raise ValueError(f"{name} is over the limit of {MOST_BYTES >> 20} MB. Split it.")
    notes: list[str] = []
    if kind := binary_kind(path):
        text = read_pdf(path, name, notes) if kind == "PDF" else read_word(path, name)
    else:
        notes = (file := TextFile(path, name, encoding)).notes
        if file.first_line.startswith("{\\rtf"):
            raise ValueError(f"{name} is rich text. Save it as .docx or as PDF.")
        # Line endings become \n, as when Python opens the file, so that offsets agree with it.
        text = re.sub(r"\r\n?", "\n", "".join(file))
    return Document(name, check_text(text, name), not kind, notes)


def find_partners(source: Path, rewrite: Path) -> tuple[list[Partners], list[str]]:
    """Of two files or two folders. Also gives notes for the user."""
    for path in (source, rewrite):
        if not path.exists():
            raise ValueError(f"{path} does not exist. To pass the texts, use {option('text')}.")
        if path.is_file() and path.suffix.lower() in BY_SUFFIX:
            raise ValueError(
                f"{path} is a table, and two paths are two whole documents. To pair two files row "
                f"by row, use {option('references', source)} {option('predictions', rewrite)}."
            )
    if source.is_dir() != rewrite.is_dir():
        raise ValueError(f"Of {source} and {rewrite}, only one is a folder. Pass two of a kind.")
    if not source.is_dir():
        return [Partners("", (source, rewrite))], []
    files = [set(_files_in(folder)) for folder in (source, rewrite)]
    old, new = ({path for path in own if path.suffix.lower() in SUFFIXES} for own in files)
    if not old and not new:
        raise ValueError(f"Neither folder has a document. Those end in {', '.join(SUFFIXES)}.")
    pairs: list[tuple[Path | None, Path | None]] = [(path, path) for path in old & new]
    # guide.docx may have become guide.md.
    namesakes: dict[Path, tuple[list[Path], list[Path]]] = defaultdict(lambda: ([], []))
    for path in old ^ new:
        namesakes[path.with_suffix("")][path in new].append(path)
    for before, after in namesakes.values():
        lonely = [*((path, None) for path in before), *((None, path) for path in after)]
        pairs += [(before[0], after[0])] if len(before) == len(after) == 1 else lonely
    found = [
        Partners(Path(b or a or "").as_posix(), (a and source / a, b and rewrite / b))
        for a, b in pairs
    ]
    others = sorted(path.as_posix() for path in (files[0] | files[1]) - old - new)
    note = f"Not documents, so not checked: {', '.join(others[:5])}{', ...' * (len(others) > 5)}"
    return sorted(found, key=lambda own: own.name), [note] * bool(others)


def _files_in(folder: Path) -> Iterator[Path]:
    """Without hidden files, and the locks that Word leaves."""
    for path in folder.rglob("*"):
        inner = path.relative_to(folder)
        if path.is_file() and not any(part.startswith((".", "~$")) for part in inner.parts):
            yield inner
