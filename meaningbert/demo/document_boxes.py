"""Fills text boxes from uploaded documents."""

import html
from typing import Any

import gradio as gr

from ..basics.options import spelled
from ..documents.document import Document
from .controls import CONTROLS, EXPECTED_ERRORS, controls_among, say_removed
from .uploads import open_document


def add_document_boxes(*boxes: gr.Textbox) -> dict[str, Any]:
    """A box never holds another file's text while a file is listed under it.

    Gives the inputs that `documents_in` needs.
    """
    with gr.Accordion("Or open two documents", open=False):
        with gr.Row():
            labels = (f"{box.label}: Word, PDF, Markdown, HTML or text" for box in boxes)
            uploads = [
                gr.File(label=label, height=120, min_width=280, elem_classes="document")
                for label in labels
            ]
        encoding = gr.Textbox(label=CONTROLS["encoding"], placeholder="detected")
    options: dict[str, Any] = {"api_visibility": "private"}
    for box, upload in zip(boxes, uploads, strict=True):
        gr.on([upload.upload, upload.clear], None, None, box, js="() => ''", **options)
        reads = [upload.upload, encoding.submit]
        gr.on(reads, _read, [upload, encoding], [upload, box], **options)
    files = {f"{box.label.lower()}_file": own for box, own in zip(boxes, uploads, strict=True)}
    return files | {"encoding": encoding}


def documents_in(given: dict[str, Any]) -> list[Document | None]:
    """Each side's file, with its tables and pictures, unless its text was edited since."""
    documents = []
    for side in ("source", "rewrite"):
        file, encoding = given[f"{side}_file"], (given["encoding"] or "").strip() or None
        own = open_document(file, encoding) if file else None
        documents.append(own if own and own.text.split() == (given[side] or "").split() else None)
    return documents


def _read(file: str | None, encoding: str | None) -> Any:
    """The text goes into the box, so that the visitor sees what is checked."""
    if not file:
        return gr.skip()
    try:
        with spelled(controls_among(["encoding"])):
            document = open_document(file, (encoding or "").strip() or None)
    except EXPECTED_ERRORS as error:
        say_removed(error)
        return None, ""
    for note in document.notes:
        gr.Info(html.escape(note, quote=False))
    return gr.skip(), document.text
