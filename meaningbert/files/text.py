"""Reads a text file line by line, in the encoding and line ending that it was saved with."""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_UNDECODED = re.compile("[\udc80-\udcff]")


class BadRowError(ValueError):
    """One row is broken. Those before it were read correctly."""


class TextFile:
    def __init__(self, path: Path, name: str) -> None:
        self.name, self._path = name, path
        self._encoding = self._find_encoding()
        with path.open(encoding=self._encoding, errors="replace", newline="") as file:
            has_line_feed = any("\n" in block for block in iter(lambda: file.read(1 << 16), ""))
        self._newline = "\n" if has_line_feed else "\r"

    def __iter__(self) -> Iterator[str]:
        """Lines with their endings. U+2028, form feeds and a lone CR do not end one."""
        options = {"errors": "surrogateescape", "newline": self._newline}
        number = 0
        with self._path.open("r", -1, self._encoding, **options) as file:
            try:
                for number, line in enumerate(file, 1):
                    if not line.isascii() and (found := _UNDECODED.search(line)):
                        raise BadRowError(
                            f"{self.name}, line {number}: the byte {ord(found[0]) - 0xDC00:#x} is "
                            f"not {self._encoding} text. Correct it and save the file as UTF-8."
                        )
                    yield line
            except UnicodeError:
                raise BadRowError(
                    f"{self.name} is not valid {self._encoding} after line {number}. "
                    "Save it again as UTF-8."
                ) from None

    def _find_encoding(self) -> str:
        with self._path.open("rb") as file:
            start = file.read(4096)
            if marked := [encoding for mark, encoding in _MARKS if start.startswith(mark)]:
                return marked[0]
            if start.count(0) > max(4, len(start) // 8) or start[:2] == b"\x1f\x8b":
                raise ValueError(
                    f"{self.name} is not text: it may be compressed, or UTF-16 with no byte-order "
                    "mark. Save it as plain UTF-8."
                )
            file.seek(0)
            # A vote, so that one damaged line is an error and does not garble all the others.
            votes = sum(1 if _is_utf8(line) else -1 for line in file if not line.isascii())
        return "utf-8" if votes >= 0 else "cp1252"


def without_ending(line: str) -> str:
    return line.removesuffix("\n").removesuffix("\r")


def _is_utf8(line: bytes) -> bool:
    return not _UNDECODED.search(line.decode("utf-8", "surrogateescape"))
