"""Opens any supported file as a table."""

import contextlib
import os
import re
import shutil
import sys
import tempfile
import weakref
from collections.abc import Iterator
from pathlib import Path

from .compression import unpacked
from .formats import BY_SUFFIX, FORMATS
from .kinds import FOR_DOCUMENTS, MARKUP_SUFFIXES, is_binary_document
from .lookalikes import doubt_lines
from .table import PathLike, Reading, Record, Source, Table
from .text import without_ending


def open_table(
    file: PathLike, reading: Reading | None = None, *, plain: bool = False, name: str | None = None
) -> Table:
    """`file` may be "-". With `plain`, a file with no table extension has one text a line."""
    name = name or ("standard input" if file == "-" else os.fspath(file))
    source = Source(_rereadable(file, name), name, reading or Reading())
    if is_binary_document(source.path):
        raise ValueError(f"{name} is a document, and this takes a table. {FOR_DOCUMENTS}")
    if plain and source.suffix in MARKUP_SUFFIXES:
        source.notes.append(f"{name}: read as one text a line. {FOR_DOCUMENTS}")
    with unpacked(source.path, name) as stream:
        start = stream.read(8)
    known = [format for format in FORMATS if start.startswith(format.magic)]
    if format := known[0] if known else BY_SUFFIX.get(source.suffix):
        return format.read(source)
    text = source.text

    def lines() -> Iterator[Record]:
        return ((number, {"text": without_ending(line)}) for number, line in enumerate(text, 1))

    if plain and not re.fullmatch(r'\{\s*"[^"]*"\s*:.*\}', text.first_line):
        doubt_lines(table := Table(source, ["text"], lines, plain=True))
        return table
    opened = (format for format in FORMATS if text.first_line.startswith(format.openings))
    return next(opened, BY_SUFFIX[".tsv"]).read(source)


def _rereadable(file: PathLike, name: str) -> Path:
    """A pipe can be read only once, so it is copied."""
    path = Path(file)
    if file != "-" and (not path.exists() or path.is_dir()):
        problem = "is a folder" if path.is_dir() else "does not exist"
        advice = " For two folders of documents, run: meaningbert check OLD NEW" * path.is_dir()
        raise ValueError(f"{name} {problem}. Pass the path of a file.{advice}")
    if file != "-" and path.is_file():
        return path
    with (
        tempfile.NamedTemporaryFile(suffix=path.suffix, delete=False) as copy,
        contextlib.nullcontext(sys.stdin.buffer) if file == "-" else path.open("rb") as stream,
    ):
        shutil.copyfileobj(stream, copy)
    weakref.finalize(sys, Path(copy.name).unlink, missing_ok=True)  # at exit
    return Path(copy.name)
