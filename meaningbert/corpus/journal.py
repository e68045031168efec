"""The resume file: an append-only log of finished scores, one JSON object a line.

Format 1. The first line has `format` and `signature`. A line with `inputs` records the hash of
the input files, or null once a broken row has stopped the run. A line with `scores` is a finished
chunk, with the hash of its texts.
"""

import contextlib
import hashlib
import json
import logging
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..scoring.result import Results
from ..scoring.signature import Signature
from ..text.inputs import Row

FORMAT = 1


class Journal:
    def __init__(self, output: Path) -> None:
        self.path = output.with_name(output.name + ".partial")
        self._signature = ""

    def resume(self, signature: str, inputs: str, rows: Iterator[Row]) -> int:
        """Start, or check that the saved work fits this run. Consumes the finished `rows`."""
        self._signature = signature
        saved: dict[str, Any] = {}
        done = whole_bytes = 0
        for entry, size in self._entries():
            whole_bytes += size
            if "scores" in entry:
                done += len(entry["scores"])
            else:
                saved |= entry
        if saved.get("format", FORMAT) > FORMAT:
            raise ValueError(f"{self.path} was written by a later MeaningBERT. Upgrade to resume.")
        judges = [
            Signature.parse(text).fields.get("judge")
            for text in (saved.get("signature", ""), signature)
        ]
        if done and all(judges) and judges[0] != judges[1]:
            logging.getLogger(__name__).warning(
                f"{self.path} has {done:,} rows that judge {judges[0]} checked, and this is judge "
                f"{judges[1]}. They are checked again, so that one judge gives all the verdicts."
            )
            done = 0
        if not done:
            self.path.write_bytes(b"")
            self._append({"format": FORMAT, "signature": signature, "inputs": inputs})
            return 0
        before, now = (set(_settings(text)) for text in (saved["signature"], signature))
        if "|modules:" not in saved["signature"]:  # the first release did not record them
            now = {field for field in now if not field.startswith("modules:")}
        if before != now:
            changes = (", ".join(sorted(fields)) for fields in (before - now, now - before))
            raise self._refusal("the signature has changed ({} is now {})".format(*changes))
        if saved["inputs"] not in (inputs, None):
            raise self._refusal("the input has changed")
        for entry, _ in self._entries():
            finished = [row for _, row in zip(entry.get("scores", ()), rows, strict=False)]
            if "scores" in entry and _hash(finished) != entry["texts"]:
                raise self._refusal("the input's rows that were already scored have changed")
        os.truncate(self.path, whole_bytes)  # drops a line that a crash cut short
        self._append({"inputs": inputs})
        return done

    def has_scores(self) -> bool:
        with contextlib.suppress(OSError, ValueError):
            return any("scores" in entry for entry, _ in self._entries())
        return False

    def began_on_first_aligner(self) -> bool:
        fields = (
            Signature.parse(next(self._entries())[0]["signature"]).fields
            if self.has_scores()
            else {}
        )
        return fields.get("long_text") == "align" and "aligner" not in fields

    def add(self, rows: list[Row], result: Results) -> None:
        self._append({"texts": _hash(rows), **result.stored()})

    def allow_repair(self) -> None:
        """Let the next run take a corrected input, as long as the finished rows are the same."""
        self._append({"inputs": None})

    def results(self, result_type: type[Results]) -> Iterator[Any]:
        for entry, _ in self._entries():
            if "scores" in entry:
                yield result_type.restored(entry, self._signature)

    def _refusal(self, reason: str) -> ValueError:
        return ValueError(
            f"Cannot resume from {self.path}: {reason}. Restore the earlier run's input and "
            "options, or delete that file to start again."
        )

    def _entries(self) -> Iterator[tuple[dict[str, Any], int]]:
        if not self.path.exists():
            return
        with self.path.open("rb") as file:
            for number, line in enumerate(file):
                opening = b'{"format"'
                if number == 0 and not opening.startswith(line[: len(opening)]):
                    raise self._refusal("it is not a MeaningBERT resume file")
                try:
                    entry = json.loads(line)
                except ValueError:
                    return
                if line.endswith(b"\n"):
                    yield entry, len(line)

    def _append(self, entry: dict[str, Any]) -> None:
        with self.path.open("ab") as file:
            file.write(json.dumps(entry).encode() + b"\n")
            file.flush()
            os.fsync(file.fileno())


def _hash(rows: list[Row]) -> str:
    return hashlib.sha256(json.dumps(rows).encode()).hexdigest()[:16]


def _settings(signature: str) -> list[str]:
    # A checkpoint keeps its scores across our releases and engines, so an upgrade may resume.
    fields = Signature.parse(signature).fields
    return [f"{name}:{fields[name]}" for name in fields if name not in ("version", "engine")]
