"""What lies over a page: links, form fields, typed notes, strike-outs, stamps and comments."""

import ctypes
from collections.abc import Callable
from typing import Any

from ..document import digest_of
from .printed import Box, Line, Part, Word

_NOT_SHOWN = 2 | 32
_TYPED_SIZE = 10.0


class Annotations:
    """`lines` are the texts that a reader sees in them."""

    def __init__(self, pdfium: Any, document: Any, page: Any, number: int) -> None:
        self._raw, self._document, self._number = pdfium.raw, document, number
        self.links: list[tuple[Box, str]] = []
        self.struck: list[Box] = []
        self.lines: list[Line] = []
        self.parts: list[Part] = []
        for index in range(self._raw.FPDFPage_GetAnnotCount(page)):
            if own := self._raw.FPDFPage_GetAnnot(page, index):
                if not self._raw.FPDFAnnot_GetFlags(own) & _NOT_SHOWN:
                    self._read(own)
                self._raw.FPDFPage_CloseAnnot(own)

    def _read(self, own: Any) -> None:
        raw, rectangle = self._raw, self._raw.FS_RECTF()
        raw.FPDFAnnot_GetRect(own, rectangle)
        box = _box((rectangle.left, rectangle.right), (rectangle.bottom, rectangle.top))
        kind, middle = raw.FPDFAnnot_GetSubtype(own), (box.bottom + box.top) / 2
        contents = _string(raw.FPDFAnnot_GetStringValue, own, b"Contents")
        drawn = _string(raw.FPDFAnnot_GetAP, own, raw.FPDF_ANNOT_APPEARANCEMODE_NORMAL)
        if kind == raw.FPDF_ANNOT_LINK:
            self._link(raw.FPDFLink_GetAction(raw.FPDFAnnot_GetLink(own)), box)
        elif kind == raw.FPDF_ANNOT_STRIKEOUT:
            self.struck += self._quads(own) or [box]
        elif kind in (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT):
            text = contents if kind == raw.FPDF_ANNOT_FREETEXT else self._value(own)
            words = [
                Word(own, box.left, box.right, middle - 3, _TYPED_SIZE) for own in text.split()
            ]
            self.lines += [Line(self._number, words, middle - 3, _TYPED_SIZE)] * bool(words)
            # A viewer shows what is drawn, which a tool may not have kept equal to the value.
            if "Tj" in drawn and text not in ("☒", "☐") and f"({text})" not in drawn:
                self.parts.append(Part("field's appearance", middle, "", digest_of(drawn), True))
        elif kind in (
            raw.FPDF_ANNOT_TEXT,
            *range(raw.FPDF_ANNOT_HIGHLIGHT, raw.FPDF_ANNOT_STRIKEOUT),
        ):
            self.parts.append(Part("comment", middle, contents, "", True))
        elif kind != raw.FPDF_ANNOT_POPUP:
            name = _string(raw.FPDFAnnot_GetStringValue, own, b"Name")
            digest = digest_of(kind, name, drawn or [round(side) for side in box])
            self.parts.append(Part("annotation", middle, contents, digest))

    def _value(self, own: Any) -> str:
        raw, form = self._raw, self._document.formenv
        kind = raw.FPDFAnnot_GetFormFieldType(form, own) if form else -1
        state = _string(raw.FPDFAnnot_GetStringValue, own, b"AS")
        if state or kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
            is_on = state != "Off" if state else raw.FPDFAnnot_IsChecked(form, own)
            return "☒" if is_on else "☐"
        if kind < 0:
            return _string(raw.FPDFAnnot_GetStringValue, own, b"V")
        options = range(raw.FPDFAnnot_GetOptionCount(form, own))
        chosen = [n for n in options if raw.FPDFAnnot_IsOptionSelected(form, own, n)]
        labels = ", ".join(_string(raw.FPDFAnnot_GetOptionLabel, form, own, n) for n in chosen)
        return labels or _string(raw.FPDFAnnot_GetFormFieldValue, form, own)

    def _link(self, action: Any, box: Box) -> None:
        address = ctypes.create_string_buffer(4096)
        if action and (
            self._raw.FPDFAction_GetURIPath(self._document, action, address, len(address))
            or self._raw.FPDFAction_GetFilePath(action, address, len(address))
        ):
            self.links.append((box, address.value.decode(errors="replace")))

    def _quads(self, own: Any) -> list[Box]:
        quad, boxes = self._raw.FS_QUADPOINTSF(), []
        for number in range(self._raw.FPDFAnnot_CountAttachmentPoints(own)):
            self._raw.FPDFAnnot_GetAttachmentPoints(own, number, quad)
            boxes.append(_box(*([getattr(quad, f"{axis}{n}") for n in "1234"] for axis in "xy")))
        return boxes


def _box(xs: Any, ys: Any) -> Box:
    return Box(min(xs), min(ys), max(xs), max(ys))


def _string(getter: Callable[..., int], *arguments: Any) -> str:
    buffer = (ctypes.c_ushort * (getter(*arguments, None, 0) // 2 + 1))()
    getter(*arguments, buffer, 2 * len(buffer))
    return bytes(buffer).decode("utf-16-le", "replace").rstrip("\0")
