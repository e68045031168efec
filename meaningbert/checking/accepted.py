"""The file of findings that a person has accepted.

Format 1 is a JSON object with `format` and a sorted list, `accepted`. An entry has the finding's
`kind`, its `source` and `rewrite` words, the sentences in `context`, and in `file` the document's
path inside its folder, or "". `message` is there for the reader, and is not compared.
"""

import itertools
import json
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ..basics.options import option
from ..files.atomic import replacing
from .findings import Finding
from .result import CheckResult

FORMAT = 1


class Entry(NamedTuple):
    file: str
    context: tuple[str, ...]
    kind: str
    source: str
    rewrite: str

    @classmethod
    def of(cls, finding: Finding, file: str) -> "Entry":
        texts = finding.source_text, finding.rewrite_text
        source, rewrite = (
            " ".join((texts[n] or "").split()) * bool(finding.words(n)) for n in (0, 1)
        )
        return cls(file, finding.context, finding.kind, source, rewrite)


def read_accepted(path: Path) -> set[Entry]:
    if not path.is_file():
        raise ValueError(f"{path} does not exist. To write it, use {option('accept_all', True)}.")
    try:
        saved = json.loads(path.read_bytes())
        if saved["format"] <= FORMAT:
            return {
                Entry(
                    own["file"], tuple(own["context"]), own["kind"], own["source"], own["rewrite"]
                )
                for own in saved["accepted"]
            }
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(
            f"{path} is not a file of accepted findings ({type(error).__name__}: {error}). "
            "Repair it, or name a new file."
        ) from None
    raise ValueError(f"{path} was written by a later MeaningBERT. Upgrade to read it.")


def write_accepted(path: Path, findings: Iterable[tuple[str, Finding]]) -> None:
    """Each finding comes with its file."""
    messages = {Entry.of(finding, file): finding.message for file, finding in findings}
    entries = [{"message": messages[entry], **entry._asdict()} for entry in sorted(messages)]
    with replacing(path) as draft:
        text = json.dumps({"format": FORMAT, "accepted": entries}, indent=2, ensure_ascii=False)
        draft.write_text(text + "\n", "utf-8", newline="\n")


def with_accepted(
    result: CheckResult, entries: set[Entry], files: Iterable[str] = ()
) -> CheckResult:
    """`files` has a path for each row, if the rows are the documents of a folder."""
    if not entries:
        return result
    rows = [
        [
            replace(finding, allowed=True, accepted=True).to_dict()
            if not finding.allowed and Entry.of(finding, file) in entries
            else finding.to_dict()
            for finding in row
        ]
        for row, file in zip(
            result.findings, itertools.chain(files, itertools.repeat("")), strict=False
        )
    ]
    return replace(result, details=result.details | {"findings": rows})
