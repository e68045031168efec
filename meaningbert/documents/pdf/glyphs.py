"""Joins the letters that a page shows into words and lines."""

import cmath
import ctypes
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..labels import BULLET, LABEL
from ..symbols import as_shown
from .annotations import Annotations
from .paint import Paint, fill_colour, is_white
from .printed import SOFT_HYPHEN, Box, Line, Page, Part, Word

_SPELLED = {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\0": "\ufffd"}
_SPELLED |= dict.fromkeys("\x02\ufffe", SOFT_HYPHEN)
_WATERMARK_SIZE, _UNREADABLE_SIZE = 30, 1.5


class _Style(NamedTuple):
    """What the letters of one text object share."""

    font: str
    size: float
    angle: int
    is_invisible: bool
    is_white: bool
    is_watermark: bool
    may_be_masked: bool
    covers: list[Box]
    backings: list[Box]
    pictures: list[Box]


def read_page(pdfium: Any, document: Any, page: Any, text: Any, number: int) -> Page:
    paint, over = Paint(pdfium, page), Annotations(pdfium, document, page, number)
    box = Box(*page.get_bbox())
    unread: dict[str, list[str]] = defaultdict(list)
    lines: list[Line] = []
    for word, angle in _words(pdfium.raw, text, box, paint, over, unread):
        if not lines or lines[-1].angle != angle or _ends(lines[-1], word):
            lines.append(Line(number, [], word.y, word.size, angle))
        line = lines[-1]
        line.words.append(word)
        if word.size > 1.15 * line.size and len(line.words) < 4:  # it began with a raised number
            line.y, line.size = word.y, word.size
    for line in over.lines:
        _insert(line, lines)
    parts = [*paint.pictures, *paint.figures(lines), *over.parts]
    parts += [Part(kind, box.top, "".join(own), "", True) for kind, own in unread.items()]
    angle = Counter(line.angle for line in lines).most_common(1)[0][0] if lines else 0
    corners = [_turned(x, y, angle)[1] for x, y in (box[:2], box[2:])]
    for line in lines:
        _set_shifts(line)
        line.y -= min(corners)
    parts = [part._replace(y=part.y - min(corners)) for part in parts]
    return Page(number, max(corners) - min(corners), list(_without_bullets(lines)), parts)


def _words(
    raw: Any, text: Any, page: Box, paint: Paint, over: Annotations, unread: dict[str, list[str]]
) -> Iterator[tuple[Word, int]]:
    """Letters that no reader sees go to `unread`."""
    origin_x, origin_y, bounds = ctypes.c_double(), ctypes.c_double(), raw.FS_RECTF()
    styles: dict[int, _Style] = {}
    word, angle, kind = None, 0, ""
    space: str | None = " "
    for index, letter in _letters(raw, text):
        if letter.isspace():
            is_real = not raw.FPDFText_IsGenerated(text, index)
            space = " " if is_real or space else None
            if kind:
                unread[kind].append(" ")
            continue
        if not (owner := raw.FPDFText_GetTextObject(text, index)):
            continue
        if (address := ctypes.addressof(owner.contents)) not in styles:
            styles[address] = _style(raw, text, index, owner, paint)
        style = styles[address]
        raw.FPDFText_GetCharOrigin(text, index, origin_x, origin_y)
        raw.FPDFText_GetLooseCharBox(text, index, bounds)
        x, y, size = (bounds.left + bounds.right) / 2, origin_y.value, style.size
        letter = _SPELLED.get(letter, letter) if letter.isascii() or letter > "\uf8ff" else letter
        letter = as_shown(letter, style.font) if "\uf000" <= letter <= "\uf0ff" else letter
        middle = x, y + 0.3 * size * (style.angle == 0)
        kind = _why_unread(style, middle, y, page, paint, over)
        if not kind and style.may_be_masked and not style.is_invisible:
            kind = "invisible text" * paint.is_blank(Box(*text.get_charbox(index)))
        if kind:
            unread[kind].append(letter)
            space = space if space == "" else " "
            continue
        left, y = _turned(origin_x.value, y, style.angle)
        width = bounds.top - bounds.bottom if style.angle % 180 else bounds.right - bounds.left
        link = next((to for box, to in over.links if box.holds(*middle)), "")
        goes_on = word and space == "" and angle == style.angle and word.address == link
        if word and goes_on and abs(word.y - y) < 0.05 * size and abs(word.right - left) < size:
            word.text, word.right = word.text + letter, max(word.right, left + abs(width))
            continue
        if word:
            yield word, angle
            is_tight = abs(left - word.right) < 0.12 * max(size, word.size)
            space = "" if space is None and is_tight else space
        word = Word(letter, left, left + abs(width), y, size, space, "bold" in style.font, link)
        angle, space = style.angle, ""
    yield from [(word, angle)] if word else ()


def _letters(raw: Any, text: Any) -> Iterator[tuple[int, str]]:
    """A letter beyond U+FFFF may come in two halves."""
    high = 0
    for index in range(text.count_chars()):
        code = raw.FPDFText_GetUnicode(text, index)
        if 0xDC00 <= code < 0xE000:
            code = 0x10000 + (high - 0xD800 << 10) + code - 0xDC00 if high else 0xFFFD
        if not (high := code if 0xD800 <= code < 0xDC00 else 0):
            yield index, chr(code if code < 0x110000 else 0xFFFD)


def _style(raw: Any, text: Any, index: int, owner: Any, paint: Paint) -> _Style:
    font, matrix = ctypes.create_string_buffer(128), raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(text, index, matrix)
    raw.FPDFText_GetFontInfo(text, index, font, len(font), None)
    size = abs(raw.FPDFText_GetFontSize(text, index) * complex(matrix.c, matrix.d))
    angle = round(math.degrees(math.atan2(matrix.b, matrix.a)))
    upright = 90 * round(angle / 90)
    colour, mode = fill_colour(raw, owner), raw.FPDFTextObj_GetTextRenderMode(owner)
    is_faint = colour[3] < 160 or (min(colour[:3]) > 170 and not is_white(colour))
    return _Style(
        font.value.decode(errors="replace").lower(),
        size,
        upright % 360,
        mode in (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP) or not colour[3],
        mode == raw.FPDF_TEXTRENDERMODE_FILL and is_white(colour),
        size >= _WATERMARK_SIZE and (is_faint or abs(angle - upright) > 10),
        paint.may_be_masked(owner),
        *paint.areas_near(owner),
    )


def _why_unread(
    style: _Style,
    middle: tuple[float, float],
    baseline: float,
    page: Box,
    paint: Paint,
    over: Annotations,
) -> str:
    if style.is_watermark:
        return "watermark"
    # What OCR has read lies unseen on its scan.
    is_unseen = style.is_invisible and not any(box.holds(*middle) for box in style.pictures)
    is_unseen |= style.is_white and not any(box.holds(*middle) for box in style.backings)
    is_unseen |= any(box.holds(*middle) for box in style.covers) or not page.holds(*middle)
    if is_unseen or 0 < style.size < _UNREADABLE_SIZE:
        return "invisible text"
    is_struck = not style.angle and paint.strikes(middle[0], baseline, style.size)
    return "struck-out text" if is_struck or any(own.holds(*middle) for own in over.struck) else ""


def _turned(x: float, y: float, angle: int) -> tuple[float, float]:
    point = complex(x, y) * cmath.exp(-1j * math.radians(angle)) if angle else complex(x, y)
    return point.real, point.imag


def _ends(line: Line, word: Word) -> bool:
    """A wide gap, as between two cells, ends a line too. One after a list's marker does not."""
    last, size = line.words[-1], max(line.size, word.size, 1)
    gap = (word.left - last.right) / size
    is_marker = len(line.words) == 1 and (_is_bullet(last.text) or LABEL.fullmatch(last.text))
    is_marker = is_marker and (gap < 2.5 or not re.fullmatch(r"\d+\.\d+", last.text))
    is_wide = gap > (4 if is_marker else 2.5 if word.space else 1)
    return is_wide or gap < -2 or abs(word.y - line.y) > 0.6 * size


def _is_bullet(text: str) -> bool:
    return len(text) == 1 and bool(BULLET.match(f"{text} x") or "\uf000" <= text <= "\uf0ff")


def _without_bullets(lines: list[Line]) -> Iterator[Line]:
    """A dash may be a minus, so that is left for the text to tell."""
    for line in lines:
        first, *rest = line.words
        is_round = first.text == "o" and rest and rest[0].left - first.right > 0.6 * line.size
        if rest and (is_round or _is_bullet(first.text)) and first.text not in "-–":
            line.words, line.has_bullet = rest, True
        yield line


def _set_shifts(line: Line) -> None:
    sizes = Counter[tuple[float, float]]()
    for word in line.words:
        sizes[round(word.size, 1), round(word.y, 1)] += len(word.text)
    largest = max(size for size, _ in sizes)
    usual = [own for own, _ in sizes.most_common() if own[0] > 0.85 * largest or sizes[own] > 8]
    line.size, line.y = usual[0]
    for word in line.words:
        rise = (word.y - line.y) / max(line.size, 1)
        if word.size < 0.92 * line.size or (abs(rise) > 0.25 and word.size < 1.1 * line.size):
            word.shift = (rise > 0.15) - (rise < -0.06)


def _insert(line: Line, lines: list[Line]) -> None:
    """A field goes where it is read: among the words of its line, or else before the next line."""
    level = [n for n, own in enumerate(lines) if abs(own.y - line.y) < 0.8 * own.size]
    if before := [n for n in level if lines[n].left <= line.left]:
        lines.insert(max(before, key=lambda n: lines[n].left) + 1, line)
    else:
        below = (n for n, own in enumerate(lines) if own.y < line.y)
        lines.insert(level[0] if level else next(below, len(lines)), line)
    line.y = lines[level[0] + (lines[level[0]] is line)].y if level else line.y
