"""Writes files so that a crash never leaves half of one."""

import contextlib
import os
import secrets
import tempfile
from collections.abc import Iterator
from pathlib import Path

import filelock


@contextlib.contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a path to write, which becomes `target` only if the block finishes."""
    draft = target.with_name(f".{target.name[:200]}.{secrets.token_hex(4)}.writing")
    try:
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


@contextlib.contextmanager
def exclusive(target: Path) -> Iterator[None]:
    """Refuse to work on `target` while another process does."""
    path = target.with_name(f".{target.name}.lock")
    lock = filelock.FileLock(path)
    try:
        lock.acquire(timeout=0)
    except filelock.Timeout:
        raise ValueError(f"Another run is writing {target}. Wait for it, or stop it.") from None
    try:
        yield
    finally:
        with contextlib.suppress(OSError):
            path.unlink()
        lock.release()


def check_new_folder(folder: Path) -> None:
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise ValueError(f"{folder} already exists and will not be overwritten. Name a new folder.")


@contextlib.contextmanager
def new_folder(target: Path) -> Iterator[Path]:
    """Yield a folder to fill, which becomes `target` only if the block finishes."""
    check_new_folder(target)
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        (draft := Path(scratch, "draft")).mkdir()
        yield draft
        draft.replace(target)
