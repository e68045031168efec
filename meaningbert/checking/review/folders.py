"""Pairs two files, or the files of two folders."""

import filecmp
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path, PurePath
from typing import NamedTuple

from ...basics.options import option
from ...documents.reading import FORMATS
from ...files.formats import BY_SUFFIX

Pairing = tuple[Path | None, Path | None]


class Partners(NamedTuple):
    """`name` is the path inside the folders or the repository, or "" for two files alone.

    A file with no partner has None for one. `shown` are the names that the user knows them by.
    """

    name: str
    paths: Pairing
    shown: tuple[str, str]
    from_git: bool = False

    @property
    def file(self) -> str:
        """The rewrite's path for a CI system, which starts from the repository's top."""
        return self.name if self.from_git else self.shown[1] or self.shown[0]

    @property
    def is_unchanged(self) -> bool:
        old, new = self.paths
        return bool(old and new and old.is_file() and filecmp.cmp(old, new, shallow=False))


def find_partners(source: Path, rewrite: Path) -> list[Partners]:
    """A file that is no document is listed only if it differs."""
    for path in (source, rewrite):
        if not path.exists():
            raise ValueError(f"{path} does not exist. To pass the texts, use {option('text')}.")
        if path.is_file() and path.suffix.lower() in BY_SUFFIX:
            raise ValueError(
                f"{path} is a table, and two paths are two whole documents. To pair two files row "
                f"by row, use {option('references', source)} {option('predictions', rewrite)}."
            )
    if source.is_dir() != rewrite.is_dir():
        raise ValueError(f"Of {source} and {rewrite}, only one is a folder. Pass two of a kind.")
    if not source.is_dir():
        return [Partners("", (source, rewrite), (printable(source), printable(rewrite)))]
    old, new = ({path.relative_to(own) for path in _files_in(own, ())} for own in (source, rewrite))
    if not any(map(is_document, old | new)):
        raise ValueError(f"Neither folder has a document. Those end in {', '.join(FORMATS)}.")
    # guide.docx may have become guide.md.
    renamed = namesakes(
        old - new, new - old, lambda path: path.with_suffix("") if is_document(path) else path
    )
    found = []
    for one, other in [*((path, path) for path in old & new), *renamed]:
        paths = one and source / one, other and rewrite / other
        own = Partners(printable(other or one), paths, (printable(paths[0]), printable(paths[1])))
        found += [own] if is_document(Path(own.name)) or not own.is_unchanged else []
    return sorted(found, key=lambda own: own.name)


def namesakes(
    old: Iterable[Path], new: Iterable[Path], name_of: Callable[[Path], object]
) -> list[Pairing]:
    """Pairs files where each side has just one of a name. The others get None."""
    groups: dict[object, tuple[list[Path], list[Path]]] = defaultdict(lambda: ([], []))
    for side, paths in enumerate((old, new)):
        for path in paths:
            groups[name_of(path)][side].append(path)
    pairs: list[Pairing] = []
    for before, after in groups.values():
        lonely = [*((path, None) for path in before), *((None, path) for path in after)]
        pairs += [(before[0], after[0])] if len(before) == len(after) == 1 else lonely
    return pairs


def is_document(path: PurePath) -> bool:
    return path.suffix.lower() in FORMATS


def printable(path: PurePath | None) -> str:
    """A name need not be UTF-8."""
    return os.fsencode(path.as_posix()).decode(errors="backslashreplace") if path else ""


def _files_in(folder: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    """Through links, and without hidden files and the locks that Word leaves."""
    if (real := folder.resolve()) not in above:
        for path in (own for own in folder.iterdir() if not own.name.startswith((".", "~$"))):
            yield from _files_in(path, (*above, real)) if path.is_dir() else [path]
