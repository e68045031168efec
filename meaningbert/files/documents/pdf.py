"""Reads the lines of a PDF's pages, with where and how each is printed."""

import contextlib
import ctypes
import re
import threading
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...basics.extras import require
from ...text.inputs import MAX_CHARACTERS
from .kinds import MOST_BYTES
from .layout import Line, as_markdown

# PDFium must not be entered from two threads.
_TURN = threading.Lock()
_SOFT_HYPHENS = "\x02\ufffe\xad"
_LIGATURES = {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"}


def read_pdf(path: Path, name: str, notes: list[str]) -> str:
    pdfium = require("pypdfium2", "documents")
    _check_streams(content := path.read_bytes(), name)
    pages: list[list[Line]] = []
    scanned, characters = [], 0
    try:
        with _TURN, contextlib.closing(pdfium.PdfDocument(content)) as document:
            for number, page in enumerate(document, 1):
                text = page.get_textpage()
                if (characters := characters + text.count_chars()) > MAX_CHARACTERS:
                    raise ValueError(
                        f"{name} is over the limit of {MAX_CHARACTERS:,} characters. Split it."
                    )
                pages.append(list(_lines(pdfium.raw, text, _links(pdfium.raw, document, page))))
                is_bare = sum(len(line.text) for line in pages[-1]) < 20
                if is_bare and any(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])):
                    scanned.append(number)
                page.close()
    except pdfium.PdfiumError as error:
        if re.search("(?i)password|security", str(error)):
            raise ValueError(f"{name} is encrypted. Save a copy with no password.") from None
        raise ValueError(
            f"{name} is damaged, or is not a PDF ({error}). Export it again."
        ) from None
    if 2 * len(scanned) > len(pages) or not any(pages):
        raise ValueError(
            f"{name} has no text on its pages, as a scan has none. Run OCR on it first."
        )
    if scanned:
        listed = ", ".join(map(str, scanned))
        notes.append(f"{name}: these pages are pictures, and were not read: {listed}.")
    return as_markdown(pages)


def _check_streams(content: bytes, name: str) -> None:
    for start in re.finditer(rb"(?<!end)stream\r?\n", content):
        unpacker, size, place = zlib.decompressobj(), 0, start.end()
        with contextlib.suppress(zlib.error):
            while not unpacker.eof and place < len(content) and size <= MOST_BYTES:
                size += len(unpacker.decompress(content[place : (place := place + 8192)]))
        if size > MOST_BYTES:
            raise ValueError(
                f"{name} unpacks to over the limit of {MOST_BYTES >> 20} MB. Split it."
            )


def _links(raw: Any, document: Any, page: Any) -> list[tuple[Any, str]]:
    """Each web link's rectangle and address."""
    links, place, link = [], ctypes.c_int(0), raw.FPDF_LINK()
    while raw.FPDFLink_Enumerate(page, place, link):
        box, address = raw.FS_RECTF(), ctypes.create_string_buffer(4096)
        raw.FPDFLink_GetAnnotRect(link, box)
        action = raw.FPDFLink_GetAction(link)
        if action and raw.FPDFAction_GetURIPath(document, action, address, len(address)):
            links.append((box, address.value.decode(errors="replace")))
    return links


def _lines(raw: Any, text: Any, links: list[tuple[Any, str]]) -> Iterator[Line]:
    """A wide gap, as between two cells, ends a line too."""
    line: Line | None = None
    x, y, font, matrix = (
        ctypes.c_double(),
        ctypes.c_double(),
        ctypes.create_string_buffer(80),
        raw.FS_MATRIX(),
    )
    space, has_own_space = "", False
    for index in range(text.count_chars()):
        letter = chr(raw.FPDFText_GetUnicode(text, index))
        if letter.isspace() or "\ud800" <= letter <= "\udfff" or letter == "\0":
            space, has_own_space = " ", has_own_space or not raw.FPDFText_IsGenerated(text, index)
            continue
        raw.FPDFText_GetCharOrigin(text, index, x, y)
        raw.FPDFText_GetMatrix(text, index, matrix)
        raw.FPDFText_GetFontInfo(text, index, font, len(font), None)
        size = raw.FPDFText_GetFontSize(text, index) * abs(complex(matrix.c, matrix.d))
        if line:
            gap = (x.value - line.right) / max(line.size, 1)
            is_wide = gap > (2.5 if has_own_space else 1) and not line.is_marker
            if is_wide or gap < -2 or abs(y.value - line.y) > 0.6 * max(line.size, size):
                yield line
                line = None
        line = line or Line(x.value, y.value, size)
        inside = (
            address
            for box, address in links
            if box.left - 1 <= x.value < box.right - 1
            and min(box.bottom, box.top) - 2 <= y.value <= max(box.bottom, box.top)
        )
        letter = "\xad" if letter in _SOFT_HYPHENS else _LIGATURES.get(letter, letter)
        line.add(space + letter, y.value, size, b"bold" in font.value.lower(), next(inside, ""))
        line.right = text.get_charbox(index, loose=True)[2]
        space, has_own_space = "", False
    yield from [line] if line else ()
