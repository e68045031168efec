"""What a page draws besides text: pictures, figures, and what hides or strikes out words."""

import ctypes
import functools
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from ..document import digest_of
from ..limits import check_elements
from .printed import Box, Line, Part

# In points: the most that a rule or a bullet measures, and that a figure's paths lie apart.
_THIN, _BULLET, _FIGURE_GAP = 3.0, 6.5, 40.0
_WHITE, _NO_INK, _PIXELS = 248, 8, 1600

Colour = tuple[int, ...]


class _Path(NamedTuple):
    """It `is_frame` if it runs along its own box, as a rule, a border or a cell's shading does."""

    box: Box
    points: list[tuple[float, float]]
    fill: Colour | None
    is_frame: bool


class Paint:
    def __init__(self, pdfium: Any, page: Any) -> None:
        self._raw, self._page, self._count = pdfium.raw, page, 0
        self._order: dict[int, tuple[int, Box | None]] = {}
        self._nested: set[int] = set()
        self.pictures: list[Part] = []
        self._paths: list[_Path] = []
        self._rules: dict[int, list[tuple[Box, int]]] = defaultdict(list)
        # For each filled area: its box and order, and whether it is opaque, dark or a picture.
        self._areas: list[tuple[float, ...]] = []
        count, nth = self._raw.FPDFPage_CountObjects, self._raw.FPDFPage_GetObject
        self._read(pdfium, [nth(page, n) for n in range(count(page))], pdfium.PdfMatrix())
        self._table = np.array(self._areas).reshape(-1, 8)

    def areas_near(self, text_object: Any) -> tuple[list[Box], list[Box], list[Box]]:
        """Those that cover it, the dark ones behind it, and the pictures at its place."""
        order, box = self._order.get(ctypes.addressof(text_object.contents), (0, None))
        if box is None or not self._areas:
            return [], [], []
        near = self._near(box)
        return (
            [Box(*own[:4]) for own in near if own[4] > order and own[5]],
            [Box(*own[:4]) for own in near if own[4] < order and own[6]],
            [Box(*own[:4]) for own in near if own[7]],
        )

    def may_be_masked(self, text_object: Any) -> bool:
        """By a layer that is off, a clipping path or a picture. Only drawing the page tells."""
        raw = self._raw
        order, box = self._order.get(ctypes.addressof(text_object.contents), (0, None))
        clips = raw.FPDFClipPath_CountPaths(raw.FPDFPageObj_GetClipPath(text_object)) > 0
        marks = range(raw.FPDFPageObj_CountMarks(text_object))
        has_layer = any(_is_layer(raw, raw.FPDFPageObj_GetMark(text_object, n)) for n in marks)
        is_under = box and any(own[4] > order and own[7] for own in self._near(box))
        return bool(clips or has_layer or is_under or order in self._nested)

    def is_blank(self, box: Box) -> bool:
        pixels, place = self._drawn
        (left, right), (top, bottom) = map(
            sorted, zip(place(*box[:2]), place(*box[2:]), strict=True)
        )
        area = pixels[max(top, 0) : bottom + 1, max(left, 0) : right + 1]
        return area.size > 3 and int(np.ptp(area)) < _NO_INK

    @functools.cached_property
    def _drawn(self) -> tuple[np.ndarray, Callable[[float, float], tuple[int, int]]]:
        scale = _PIXELS / max(*self._page.get_size(), 1)
        bitmap = self._page.render(scale, grayscale=True, draw_annots=False, may_draw_forms=False)
        return bitmap.to_numpy().copy(), bitmap.get_posconv(self._page).to_bitmap

    def _near(self, box: Box) -> list[list[float]]:
        table = self._table
        return table[(table[:, :2] < box[2:]).all(1) & (table[:, 2:4] > box[:2]).all(1)].tolist()

    def strikes(self, x: float, baseline: float, size: float) -> bool:
        low, high = baseline + 0.18 * size, baseline + 0.45 * size
        rules = (own for y in range(int(low), int(high) + 1) for own in self._rules.get(y, ()))
        return any(
            box.left <= x <= box.right
            and low <= (y := (box.bottom + box.top) / 2) <= high
            and not any(a[4] > order and a[5] and Box(*a[:4]).holds(x, y) for a in self._areas)
            for box, order in rules
        )

    def figures(self, lines: list[Line]) -> Iterator[Part]:
        """Paths that are neither rules, bullets nor the shading of text, in groups."""
        starts = np.array([(line.left + 1, line.y + 1, line.size) for line in lines]).reshape(-1, 3)

        def has_text(box: Box) -> bool:
            return bool(((starts[:, :2] >= box[:2]) & (starts[:, :2] <= box[2:])).all(1).any())

        shading = {own.fill for own in self._paths if own.is_frame and has_text(own.box)}
        groups: list[list[_Path]] = []
        for path in self._paths:
            box = path.box
            last = groups[-1][-1].box if groups else None
            is_near = last and max(box.bottom - last.top, last.bottom - box.top) < _FIGURE_GAP
            is_small = max(box.right - box.left, box.top - box.bottom) <= _BULLET
            is_inside = last and last.holds(box.left, box.bottom)
            if path.is_frame and not is_small and (path.fill is None or path.fill in shading):
                continue
            if is_small and path.is_frame and not is_inside and not self._is_in_frame(box):
                continue
            groups += [] if is_near else [[]]
            groups[-1].append(path)
        for group in groups:
            x, y = group[0].points[0]
            shapes = [
                ([(round(a - x), round(b - y)) for a, b in own.points], own.fill) for own in group
            ]
            yield Part(
                "drawing", (group[0].box.bottom + group[0].box.top) / 2, "", digest_of(shapes)
            )

    def _is_in_frame(self, box: Box) -> bool:
        """As the dot of a radio button is."""
        return any(
            own.box != box and own.box.holds(*box[:2]) and own.box.right - own.box.left < 20
            for own in self._paths
        )

    def _read(self, pdfium: Any, objects: list[Any], outer: Any) -> None:
        raw, bounds, matrix = (
            self._raw,
            [ctypes.c_float() for _ in range(4)],
            pdfium.raw.FS_MATRIX(),
        )
        for own in objects:
            self._count += 1
            check_elements(self._count)
            kind = raw.FPDFPageObj_GetType(own)
            raw.FPDFPageObj_GetBounds(own, *bounds)
            box = Box(*outer.on_rect(*(side.value for side in bounds)))
            if kind == raw.FPDF_PAGEOBJ_TEXT:
                self._order[ctypes.addressof(own.contents)] = self._count, box
                continue
            raw.FPDFPageObj_GetMatrix(own, matrix)
            whole = pdfium.PdfMatrix.from_raw(matrix).multiply(outer)
            if kind == raw.FPDF_PAGEOBJ_FORM:
                count, nth = raw.FPDFFormObj_CountObjects, raw.FPDFFormObj_GetObject
                first = self._count
                self._read(pdfium, [nth(own, n) for n in range(count(own))], whole)
                self._nested.update(range(first, self._count + 1))
            elif kind == raw.FPDF_PAGEOBJ_PATH:
                self._path(own, box, whole)
            else:
                is_picture = kind == raw.FPDF_PAGEOBJ_IMAGE
                self._areas.append((*box, self._count, False, True, is_picture))
                self.pictures += [self._picture(own, box, whole)] if is_picture else []

    def _picture(self, own: Any, box: Box, matrix: Any) -> Part:
        data = (ctypes.c_ubyte * self._raw.FPDFImageObj_GetImageDataRaw(own, None, 0))()
        self._raw.FPDFImageObj_GetImageDataRaw(own, data, len(data))
        shape = f"{(box.right - box.left) / max(box.top - box.bottom, 1):.2g}"
        turn = np.sign(np.round([matrix.a, matrix.b, matrix.d], 2)).tolist()
        return Part("picture", (box.bottom + box.top) / 2, "", digest_of(bytes(data), shape, turn))

    def _path(self, own: Any, box: Box, matrix: Any) -> None:
        raw, fills, strokes = self._raw, ctypes.c_int(), ctypes.c_int()
        raw.FPDFPath_GetDrawMode(own, fills, strokes)
        colour = fill_colour(raw, own) if fills.value else None
        x, y, points = ctypes.c_float(), ctypes.c_float(), []
        self._count += (segments := raw.FPDFPath_CountSegments(own))
        check_elements(self._count)
        for number in range(segments):
            raw.FPDFPathSegment_GetPoint(raw.FPDFPath_GetPathSegment(own, number), x, y)
            points.append(matrix.on_point(x.value, y.value))
        if not points or not (colour or strokes.value):
            return
        xs, ys = zip(*points, strict=True)
        box = Box(min(xs), min(ys), max(xs), max(ys))
        width, height = box.right - box.left, box.top - box.bottom
        if min(width, height) <= _THIN and (max(width, height) > _BULLET or len(points) < 6):
            self._rules[int((box.bottom + box.top) / 2)] += [(box, self._count)] * (width > height)
            return
        is_frame = len(points) > 3 and all(
            min(a - box.left, box.right - a, b - box.bottom, box.top - b) < 1 for a, b in points
        )
        is_grid = not colour and all(
            min(abs(a - c), abs(b - d)) < 0.1
            for (a, b), (c, d) in zip(points[::2], points[1::2], strict=False)
        )
        is_dark = bool(colour and min(colour[:3]) < _WHITE)
        if colour:
            is_opaque = is_frame and segments < 6 and not raw.FPDFPageObj_HasTransparency(own)
            self._areas.append((*box, self._count, is_opaque, is_dark, False))
        self._paths.append(_Path(box, points, colour if is_dark else None, is_frame or is_grid))


def _is_layer(raw: Any, mark: Any) -> bool:
    name, size = (ctypes.c_ushort * 4)(), ctypes.c_ulong()
    raw.FPDFPageObjMark_GetName(mark, name, 8, size)
    return bytes(name).decode("utf-16-le", "replace") == "OC\0\0"


def fill_colour(raw: Any, page_object: Any) -> Colour:
    """Red, green, blue and opacity."""
    channels = [ctypes.c_uint(value) for value in (0, 0, 0, 255)]
    raw.FPDFPageObj_GetFillColor(page_object, *channels)
    return tuple(channel.value for channel in channels)


def is_white(colour: Colour) -> bool:
    return min(colour[:3]) >= _WHITE
