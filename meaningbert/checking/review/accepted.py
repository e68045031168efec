"""The file of findings that a person has accepted. docs/checking-documents.md describes it.

Format 2 is a JSON object with `format` and a sorted list, `accepted`. An entry excuses the finding
with its `kind`, `context`, `source`, `rewrite` and `where`, in the document that `file`, `paths`
or `row` names, while the passages in `relies_on` are there. Other keys are for people, and are
kept. An entry of format 1 has no `where`, and excuses one such finding in its `file`.
"""

import json
import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

from ...basics.options import option
from ...documents.document import digest_of
from ...files.atomic import replacing
from ..findings import Finding
from ..views.rows import CheckedRow
from .folders import printable

FORMAT = 2

Entry = dict[str, Any]


class Accepted:
    def __init__(self, path: Path, may_be_new: bool = False) -> None:
        self._path = path
        self._saved: dict[str, Any] = {"format": FORMAT, "accepted": []}
        self._entries: dict[object, list[Entry]] = defaultdict(list)
        if not path.is_file() and not may_be_new:
            raise ValueError(
                f"{path} does not exist. To write it, use {option('accept_all', True)}."
            )
        try:
            self._saved = json.loads(path.read_bytes()) if path.is_file() else self._saved
            for entry in self._saved["accepted"] if self._saved["format"] <= FORMAT else ():
                self._entries[_change(entry)].append(entry)
        except (ValueError, KeyError, TypeError) as error:
            raise ValueError(
                f"{path} is not a file of accepted findings ({type(error).__name__}: {error}). "
                "Repair it, or name a new file."
            ) from None
        if self._saved["format"] > FORMAT:
            raise ValueError(f"{path} was written by a later MeaningBERT. Upgrade to read it.")

    def excusing(self, row: CheckedRow) -> CheckedRow:
        """The row, with the findings that an entry excuses marked as accepted."""
        findings = tuple(
            replace(finding, allowed=True, accepted=True) if entry else finding
            for finding, entry in self._with_entries(row)
        )
        return row._replace(verdict=replace(row.verdict, findings=findings))

    def accept(self, row: CheckedRow, ids: set[str] | None, why: str | None) -> set[str]:
        """Adds the findings with these ids, or with None all that fail the row. Gives their ids."""
        added = set()
        for finding, entry in list(self._with_entries(row)):
            if finding.id in ids if ids is not None else not finding.allowed:
                if entry is None:
                    self._saved["accepted"].append(entry := {})
                    self._entries[finding.change].append(entry)
                if "where" not in entry:
                    entry |= self._entry(finding, row)
                if why and why not in (note := str(entry.get("why", ""))):
                    entry["why"] = f"{note} {why}".strip()
                added.add(finding.id)
        return added

    def save(self) -> None:
        self._saved["format"] = FORMAT
        self._saved["accepted"].sort(key=lambda own: (own["file"], own["context"], own["kind"]))
        with replacing(self._path) as draft:
            text = json.dumps(self._saved, indent=2, ensure_ascii=False)
            draft.write_text(text + "\n", "utf-8", newline="\n")

    def _with_entries(self, row: CheckedRow) -> Iterator[tuple[Finding, Entry | None]]:
        used: set[int] = set()
        texts = [" ".join(text.split()) for text in (row.source, row.rewrite) if row.findings]
        for finding in row.findings:
            fitting = (
                entry
                for entry in self._entries.get(finding.change, ())
                if id(entry) not in used and self._is_about(entry, row)
                if tuple(entry.get("where", finding.where)) == finding.where
                if all(
                    own in texts[finding.kind == "dropped"] for own in entry.get("relies_on", ())
                )
            )
            entry = next(fitting, None)
            used.add(id(entry))
            yield finding, entry

    def _is_about(self, entry: Entry, row: CheckedRow) -> bool:
        if not row.partners:
            return not entry["file"] and entry.get("row") in (None, digest_of(row.source))
        name, theirs = row.partners.name, entry.get("paths")
        if any(a and a == b for a, b in zip(self._paths(row), theirs or (), strict=False)):
            return True
        if name or (theirs and not entry["file"]):
            return entry["file"] == name != ""
        # A folder's file that is checked alone, where the folder has another name or place.
        own, file = PurePosixPath(row.partners.shown[1]).parts, PurePosixPath(entry["file"]).parts
        is_sibling = theirs and self._paths(row)[1].startswith(
            theirs[1].removesuffix(entry["file"])
        )
        return own[len(own) - len(file) :] == file and not is_sibling

    def _paths(self, row: CheckedRow) -> list[str]:
        """From the folder of the accepted file."""
        assert row.partners
        old, new = row.partners.paths
        paths, home = (None if row.partners.from_git else old, new), self._path.parent
        return [printable(Path(os.path.relpath(path, home))) if path else "" for path in paths]

    def _entry(self, finding: Finding, row: CheckedRow) -> Entry:
        kind, context, source, rewrite = finding.change
        home: Entry = {"row": digest_of(row.source)} if row.is_in_table else {}
        return {
            "id": finding.id,
            "message": finding.message,
            "file": finding.file,
            **({"paths": self._paths(row)} if row.partners else home),
            "context": list(context),
            "kind": kind,
            "source": source,
            "rewrite": rewrite,
            "where": list(finding.where),
            "relies_on": list(finding.relies_on),
        }


def _change(entry: Entry) -> object:
    if not isinstance(entry["file"], str):
        raise TypeError("an entry's file is not text")
    return entry["kind"], tuple(entry["context"]), entry["source"], entry["rewrite"]
