"""The one cache of models. A model stays loaded while anything holds it."""

import os
import threading
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .scorer import AnyScorer

_alive: weakref.WeakValueDictionary[str, Any] = weakref.WeakValueDictionary()
_kept: dict[object, Any] = {}
_locks: dict[str, threading.Lock] = {}
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_locks.clear)


def loaded(
    kind: Callable[..., AnyScorer], *arguments: Any, kept_for: object, **options: Any
) -> AnyScorer:
    """`kind(*arguments, **options)`, which stays until another is loaded for the same purpose."""
    key = repr((kind, arguments, sorted(options.items()), _saved_files(*arguments)))
    with _locks.setdefault(key, threading.Lock()):
        if (scorer := _alive.get(key)) is None:
            _kept.pop(kept_for, None)  # first, so that the two are not in memory together
            scorer = _alive[key] = kind(*arguments, **options)
        _kept[kept_for] = scorer
        return scorer


def forget_models() -> None:
    _kept.clear()


def _saved_files(model: Any = None, subfolder: Any = None) -> list[tuple[int, ...]]:
    """A folder can be trained into again between two calls."""
    if not isinstance(model, str | os.PathLike):
        return []
    folder = Path(os.path.expanduser(model), str(subfolder or ""))
    files = [path.stat() for path in folder.glob("*") if path.is_file()]
    return [(file.st_ino, file.st_size, file.st_ctime_ns, file.st_mtime_ns) for file in files]
