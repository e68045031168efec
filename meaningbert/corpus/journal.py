"""The resume file: an append-only log of finished scores, one JSON object a line.

Format 1. The first line has `format` and `signature`. A line with `inputs` records the hash of
the input files, or null once a broken row has stopped the run, and may bring a new `signature`.
A line with `scores` is a finished chunk, with the hash of its texts.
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
from ..text.alignment import ALIGNER_VERSION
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
        done = cut = whole_bytes = 0
        for entry, size in self._entries():
            whole_bytes += size
            if "scores" in entry:
                done += len(entry["scores"])
                cut += len(entry.get("truncated", ()))
            else:
                saved |= entry
        if saved.get("format", FORMAT) > FORMAT:
            raise ValueError(f"{self.path} was written by a later MeaningBERT. Upgrade to resume.")
        before, now = (_settings(text) for text in (saved.get("signature", ""), signature))
        if done and (method := _lost_method(before, now)):
            logging.getLogger(__name__).warning(f"{self.path} has {done:,} rows that {method}")
            done = 0
        if not done:
            self.path.write_bytes(b"")
            self._append({"format": FORMAT, "signature": signature, "inputs": inputs})
            return 0
        if "modules" not in before:  # the first release did not record them
            now.pop("modules", None)
        if not cut and (before.get("long_text"), now.get("long_text")) == ("truncate", "passages"):
            # The two give the same score to a pair that fits.
            before |= {name: now[name] for name in ("long_text", "splitter")}
        if before != now:
            changes = (
                ", ".join(sorted(f"{name}:{value}" for name, value in one.items() - other.items()))
                for one, other in ((before, now), (now, before))
            )
            raise self._refusal("the signature has changed ({} is now {})".format(*changes))
        if saved["inputs"] not in (inputs, None):
            raise self._refusal("the input has changed")
        for entry, _ in self._entries():
            finished = [row for _, row in zip(entry.get("scores", ()), rows, strict=False)]
            if "scores" in entry and _hash(finished) != entry["texts"]:
                raise self._refusal("the input's rows that were already scored have changed")
        os.truncate(self.path, whole_bytes)  # drops a line that a crash cut short
        self._append({"inputs": inputs, "signature": signature})
        return done

    def has_scores(self) -> bool:
        with contextlib.suppress(OSError, ValueError):
            return any("scores" in entry for entry, _ in self._entries())
        return False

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


def _settings(signature: str) -> dict[str, object]:
    # A checkpoint keeps its scores across our releases and engines, so an upgrade may resume.
    fields = Signature.parse(signature).fields
    return {name: fields[name] for name in fields if name not in ("version", "engine")}


def _lost_method(before: dict[str, object], now: dict[str, object]) -> str | None:
    """What to say of saved rows that no option can give any more."""
    if "judge" in before and "judge" in now and before["judge"] != now["judge"]:
        return (
            f"judge {before['judge']} checked, and this is judge {now['judge']}. They are checked "
            "again, so that one judge gives all the verdicts."
        )
    aligner = before.get("aligner", "1")  # the first one did not name itself
    if before.get("long_text") == "align" and aligner != str(ALIGNER_VERSION):
        return (
            f"aligner {aligner} scored, which this version does not have. They are scored again, "
            "so that one method gives all the scores."
        )
    return None
