"""Tells a document from a table."""

import zipfile
from pathlib import Path

MARKUP_SUFFIXES = (".md", ".markdown", ".mdx", ".html", ".htm")
SUFFIXES = (".docx", ".pdf", *MARKUP_SUFFIXES, ".txt", ".text", ".rst")
FOR_DOCUMENTS = "To check one whole document against another, run: meaningbert check OLD NEW"
# Packed or unpacked.
MOST_BYTES = 200 << 20
OLD_OFFICE = b"\xd0\xcf\x11\xe0"


def binary_kind(path: Path) -> str | None:
    """ "PDF", "Word" for anything that an office program saves, or None for text."""
    with path.open("rb") as file:
        start = file.read(8)
    if start.startswith(b"%PDF-") or path.suffix.lower() == ".pdf":
        return "PDF"
    is_office = start.startswith((b"PK\x03\x04", OLD_OFFICE))
    return "Word" if is_office or path.suffix.lower() == ".docx" else None


def is_binary_document(path: Path) -> bool:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            return any(name.startswith("word/") for name in archive.namelist())
    with path.open("rb") as file:
        return file.read(5) == b"%PDF-"
