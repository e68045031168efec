"""Saved progress: finished values, keyed by the content that produced them.

Each save adds a line of JSON. A file of format 1 is one such line.
"""

import contextlib
import hashlib
import json
import os
from pathlib import Path
from typing import Any

import filelock

from ..basics.options import check_count
from ..basics.project import cache_folder
from ..files.atomic import replacing

FORMAT = 2


def digest(*content: Any) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:32]


class SavedProgress:
    """`checkpoint` is False to save nothing, True for a file in the cache, or a file's path."""

    def __init__(self, checkpoint: bool | str | os.PathLike[str], step: int, method: Any) -> None:
        self._step = check_count("checkpoint_step", step) or 1
        self._method, self._steps = method, 0
        self._path = None
        if checkpoint:
            default = cache_folder() / "hints" / f"progress-{digest(method)}.json"
            self._path = default if isinstance(checkpoint, bool) else Path(checkpoint)
        self._values = self._read()
        self._unsaved: dict[str, Any] = {}

    def get(self, *content: Any) -> Any:
        return self._values.get(digest(self._method, *content))

    def put(self, value: Any, *content: Any) -> None:
        key = digest(self._method, *content)
        self._values[key] = self._unsaved[key] = value

    def step(self) -> None:
        self._steps += 1
        if self._steps % self._step == 0:
            self.save()

    def save(self) -> None:
        if self._path and self._unsaved:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            line = json.dumps({"format": FORMAT, "values": self._unsaved})
            with filelock.FileLock(f"{self._path}.lock"):  # another process may be saving too
                if self._path.exists():
                    with self._path.open("a") as file:
                        file.write(f"\n{line}")
                else:
                    with replacing(self._path) as draft:
                        draft.write_text(line)
            self._unsaved = {}

    def _read(self) -> dict[str, Any]:
        if not self._path or not self._path.exists():
            return {}
        first, *rest = self._path.read_bytes().split(b"\n")
        try:
            saves = [json.loads(first)]
            for line in rest:
                with contextlib.suppress(ValueError):  # a kill can tear a line
                    saves.append(json.loads(line))
            later = any(saved["format"] > FORMAT for saved in saves)
            values = {key: value for saved in saves for key, value in dict(saved["values"]).items()}
        except (ValueError, KeyError, TypeError):
            raise ValueError(
                f"{self._path} is not saved progress. Move it, or name another."
            ) from None
        if later:
            raise ValueError(f"{self._path} was written by a later MeaningBERT. Upgrade to use it.")
        return values
