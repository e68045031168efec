"""Opens a document with its format's reader."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path

from ..files.text import TextFile
from ..text.inputs import check_text
from .document import Document
from .html import read_html
from .limits import LimitError, check_bytes, check_characters
from .markdown import read_markdown
from .pdf.reader import read_pdf, read_pdf_like
from .word.package import OLD_OFFICE
from .word.reader import read_word

FORMATS = {".docx": "word", ".pdf": "pdf", ".html": "html", ".htm": "html"}
FORMATS |= dict.fromkeys((".md", ".markdown", ".mdx"), "markdown")
FORMATS |= dict.fromkeys((".txt", ".text", ".rst"), "text")


def read_document(path: Path, encoding: str | None = None, name: str | None = None) -> Document:
    name = name or str(path)
    if not path.is_file():
        raise ValueError(f"{name[:200]} is not a file. Check the path.")
    with naming(name):
        check_bytes(path.stat().st_size)
        format = _format_of(path)
        if format == "pdf":
            return read_pdf(path, name)
        if format == "word":
            return read_word(path, name)
        file, lines, size = TextFile(path, name, encoding), [], 0
        for line in file:
            check_characters(size := size + len(line))
            lines.append(line)
        # Line endings become \n, as when Python opens the file, so that offsets agree with it.
        text = check_text(re.sub(r"\r\n?", "\n", "".join(lines)), name)
        if text.lstrip().startswith("{\\rtf"):
            raise ValueError(f"{name} is rich text. Save it as .docx or as PDF.")
        document = read_html(text, name) if format == "html" else read_markdown(text, name, format)
    document.notes = file.notes
    return document


def read_string(text: str) -> Document:
    with naming("The text"):
        return read_markdown(text, "", "string")


def side_by_side(source: Document, rewrite: Document) -> tuple[Document, Document]:
    """A PDF does not say where its paragraphs and cells end, so its partner does."""
    if rewrite.format == "pdf":
        return source, read_pdf_like(rewrite, source)
    return (read_pdf_like(source, rewrite) if source.format == "pdf" else source), rewrite


@contextlib.contextmanager
def naming(name: str) -> Iterator[None]:
    try:
        yield
    except LimitError as error:
        raise ValueError(f"{name} {error}") from None


def _format_of(path: Path) -> str:
    with path.open("rb") as file:
        start = file.read(8)
    if start.startswith((b"%PDF-", b"PK\x03\x04", OLD_OFFICE)):
        return "pdf" if start.startswith(b"%PDF-") else "word"
    # A name such as page.md.erb, or a pipe, is most likely Markdown.
    return FORMATS.get(path.suffix.lower(), "markdown")
