"""Writes rows in the format of a file's extension. A file appears only when it is whole."""

import tempfile
from collections.abc import Collection, Iterable
from pathlib import Path

from .atomic import replacing
from .formats import BY_SUFFIX
from .table import Output


def check_output(
    path: Path, inputs: Iterable[Path], suffixes: Collection[str] = tuple(BY_SUFFIX)
) -> None:
    if path.exists() and any(path.samefile(own) for own in inputs):
        raise ValueError(f"{path} is also an input, and would be overwritten. Choose another path.")
    if path.suffix.lower() not in suffixes:
        raise ValueError(f"Cannot write {path}. End its name with one of: {', '.join(suffixes)}.")
    if path.is_dir() or not path.parent.is_dir():
        raise ValueError(f"Cannot write {path}. Name a file in a folder that exists.")
    try:
        tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise ValueError(
            f"Cannot write {path} ({error.strerror}). Choose another folder."
        ) from None
    if format := BY_SUFFIX.get(path.suffix.lower()):
        format.check_row(0, ())  # a missing extra should show before the model loads


def write_table(path: Path, output: Output) -> None:
    with replacing(path) as draft:
        BY_SUFFIX[path.suffix.lower()].write(draft, path.suffix.lower(), output)
