"""Reads a text file line by line, in the encoding and line ending that it was saved with."""

import codecs
import contextlib
import io
import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

import chardet

from ..basics.options import option
from .compression import unpacked

_SAMPLE_BYTES = 200_000
_LONGEST_LINE = 128 << 20
# More choices misread more: with Windows-1250 among them, "£" becomes "Ł".
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "cp1252", "mac-roman", "cp1251", "cp932")
# A few accents fit Mac Roman as well as Windows-1252, and Windows files are far more common.
_ODDS: dict[str | None, float] = {"MacRoman": 0.97}
_UNDECODED = re.compile("[\udc80-\udcff]")


class BadRowError(ValueError):
    """One row is broken. Those before it were read correctly."""


class TextFile:
    def __init__(self, path: Path, name: str, encoding: str | None = None) -> None:
        self.name, self._path = name, path
        self._encoding = _checked(encoding or self._find_encoding())
        self._shown = self._encoding.removesuffix("-sig")
        advice = f"If that is wrong, name its encoding with {option('encoding')}."
        guessed = not encoding and self._shown not in ("ascii", "utf-8")
        self.notes = [f"{name}: read as {self._shown}. {advice}"] * guessed
        with self._open("replace", "") as file:
            if (start := file.read(4096)).count("\0") > max(4, len(start) // 8):
                raise ValueError(
                    f"{name} is not {self._shown} text. Save it as UTF-8, or name its encoding, "
                    f"as in {option('encoding', 'utf-16-le')}."
                )
            file.seek(0)
            blocks = itertools.islice(iter(lambda: file.read(1 << 16), ""), _LONGEST_LINE >> 16)
            has_line_feed = any("\n" in block for block in blocks)
        self._newline = "\n" if has_line_feed else "\r"

    @property
    def first_line(self) -> str:
        return next(filter(None, map(str.strip, self)), "")

    def __iter__(self) -> Iterator[str]:
        """Lines with their endings. U+2028, form feeds and a lone CR do not end one."""
        number = 0
        with self._open("surrogateescape", self._newline) as file:
            try:
                for number, line in enumerate(
                    iter(lambda: file.readline(_LONGEST_LINE + 1), ""), 1
                ):
                    self._check_length(len(line), number)
                    if not line.isascii() and (found := _UNDECODED.search(line)):
                        raise BadRowError(
                            f"{self.name}, line {number}: the byte {ord(found[0]) - 0xDC00:#x} is "
                            f"not {self._shown} text. Correct it, or use {option('encoding')}."
                        )
                    yield line
            except UnicodeError:
                raise BadRowError(
                    f"{self.name} is not valid {self._shown} after line {number}. "
                    "Save it again as UTF-8."
                ) from None

    def _check_length(self, length: int, number: int) -> None:
        if length > _LONGEST_LINE:
            raise BadRowError(
                f"{self.name}, line {number} is over the limit of {_LONGEST_LINE >> 20} MB. Give "
                "each row a line of its own, as JSON Lines does."
            )

    @contextlib.contextmanager
    def _open(self, errors: str, newline: str) -> Iterator[TextIO]:
        with (
            unpacked(self._path, self.name) as stream,
            io.TextIOWrapper(stream, self._encoding, errors, newline) as file,
        ):
            yield file

    def _find_encoding(self) -> str:
        sample, number, length = bytearray(), 1, 0
        with unpacked(self._path, self.name) as file:
            # After the first line only those beyond ASCII tell, and they may come late.
            while len(sample) < _SAMPLE_BYTES and (line := file.readline(_SAMPLE_BYTES)):
                sample += b"" if sample and line.isascii() else line
                number += line.endswith(b"\n")
                length = 0 if b"\n" in line or b"\r" in line else length + len(line)
                self._check_length(length, number)
        guesses = chardet.detect_all(sample, ignore_threshold=True, include_encodings=_ENCODINGS)
        best = max(guesses, key=lambda own: own["confidence"] * _ODDS.get(own["encoding"], 1))
        return best["encoding"] or "utf-8"


def open_for_writing(path: Path) -> TextIO:
    return path.open("w", encoding="utf-8", errors="backslashreplace", newline="")


def without_ending(line: str) -> str:
    return line.removesuffix("\n").removesuffix("\r")


def _checked(encoding: str) -> str:
    try:
        "".encode(encoding)
    except LookupError:
        raise ValueError(f"Unknown {option('encoding', encoding)}. Name one like cp1251.") from None
    return "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
