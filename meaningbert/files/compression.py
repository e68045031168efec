"""Opens a file's bytes, unpacking gzip, bzip2 and xz as they are read."""

import bz2
import contextlib
import gzip
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path, PurePath
from typing import Any

_OPENERS: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}


@contextlib.contextmanager
def unpacked(path: Path, name: str) -> Iterator[Any]:
    with path.open("rb") as file:
        opener = next((o for m, o in _OPENERS.items() if re.match(m, file.peek(8))), None)
        if opener is None:
            yield file
            return
        try:
            with opener(file) as stream:
                yield stream
        except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
            raise ValueError(f"{name} cannot be unpacked ({error}). Copy it again.") from None


def inner_name(path: PurePath) -> PurePath:
    return path.with_suffix("") if path.suffix.lower() in (".gz", ".bz2", ".xz") else path
