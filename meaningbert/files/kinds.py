"""Tells a document from a table."""

import zipfile
from pathlib import Path

MARKUP_SUFFIXES = (".md", ".markdown", ".mdx", ".html", ".htm")
FOR_DOCUMENTS = "To check one whole document against another, run: meaningbert check OLD NEW"


def is_binary_document(path: Path) -> bool:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            return any(name.startswith("word/") for name in archive.namelist())
    with path.open("rb") as file:
        return file.read(5) == b"%PDF-"
