"""Reads a PDF as its pages show it."""

import contextlib
import ctypes
import re
import threading
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ...basics.extras import require
from ..document import Aside, Document, digest_of
from ..limits import MOST_BYTES, check_bytes, check_characters, check_elements
from .blocks import laid_out
from .glyphs import read_page
from .printed import Page, Part

# PDFium must not be entered from two threads.
_TURN = threading.Lock()
# It holds a page whole, at many times the size of its instructions.
_MOST_TEXT_BYTES = 20 << 20


def read_pdf(path: Path, name: str) -> Document:
    pages = _pages(path, name)
    if not any(page.lines for page in pages):
        raise ValueError(
            f"{name} has no text on its pages, as a scan has none. Run OCR on it first."
        )
    return laid_out(pages, name, None)


def read_pdf_like(document: Document, partner: Document) -> Document:
    """The same pages, laid out as the partner is wherever their words are equal.

    A printed PDF has no links at all, and then the partner's are set aside.
    """
    lines = (line for page in document.original for line in page.lines)
    if partner.format != "pdf" and not any(word.address for own in lines for word in own.words):
        _set_links_aside(partner)
    return laid_out(document.original, document.name, partner)


def _set_links_aside(document: Document) -> None:
    for leaf in (leaf for block in document.blocks for leaf in block.leaves()):
        passage = leaf.passage
        spans = [own for own in passage.verbatim_spans() if not passage[slice(*own)].printed()]
        spans = [(a, b) for a, b in spans if passage.text[a - 2 : a] == " ("]
        for own in (passage[slice(*span)] for span in spans):
            document.aside.append(Aside("link", (own.span or (0, 0))[0], own.text))
        leaf.passage = passage.replacing(((start - 2, end + 1), "") for start, end in spans)


def _pages(path: Path, name: str) -> list[Page]:
    pdfium = require("pypdfium2", "documents")
    _check_streams(content := path.read_bytes())
    pages, characters = list[Page](), 0
    try:
        with _TURN, contextlib.closing(pdfium.PdfDocument(content)) as document:
            document.init_forms()
            check_elements(200 * len(document))
            for page in document:  # counted first, so that a refusal is quick
                check_characters(characters := characters + page.get_textpage().count_chars())
                page.close()
            for page in tqdm(document, "Reading pages", delay=3, leave=False, mininterval=1):
                pages.append(read_page(pdfium, document, page, page.get_textpage(), len(pages) + 1))
                page.close()
            for page in pages[:1]:
                page.parts += _attached(pdfium.raw, document)
    except pdfium.PdfiumError as error:
        if re.search("(?i)password|security", str(error)):
            raise ValueError(f"{name} is encrypted. Save a copy with no password.") from None
        raise ValueError(
            f"{name} is damaged, or is not a PDF ({error}). Export it again."
        ) from None
    return pages


def _attached(raw: Any, document: Any) -> Iterator[Part]:
    """Files inside it, and the data of a form that only Adobe's viewers draw."""
    for file in map(document.get_attachment, range(document.count_attachments())):
        yield Part("attachment", 0, file.get_name(), digest_of(bytes(file.get_data())))
    size = ctypes.c_ulong()
    for number in range(raw.FPDF_GetXFAPacketCount(document)):
        raw.FPDF_GetXFAPacketContent(document, number, None, 0, size)
        content = ctypes.create_string_buffer(size.value)
        raw.FPDF_GetXFAPacketContent(document, number, content, size.value, size)
        if b"xfa:data" in content.raw or b"<template" in content.raw:
            yield Part("form's data", 0, "", digest_of(content.raw))


def _check_streams(content: bytes) -> None:
    total = 0
    for start in re.finditer(rb"(?<!end)stream\r?\n", content):
        unpacker, size, place = zlib.decompressobj(), 0, start.end()
        is_picture = b"/Image" in content[max(0, start.start() - 400) : start.start()]
        most = MOST_BYTES if is_picture else _MOST_TEXT_BYTES
        with contextlib.suppress(zlib.error):
            while not unpacker.eof and place < len(content):
                size += len(unpacker.decompress(content[place : (place := place + 8192)]))
                check_bytes(size, most)
        check_bytes(total := total + size * (not is_picture))
