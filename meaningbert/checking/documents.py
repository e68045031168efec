"""Two documents, or two folders of them, as rows to check."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from ..files.documents.reading import Document, find_partners, read_document
from ..files.pairs import FileRow, Pairs
from ..scoring.result import Result
from ..text.inputs import Row, is_blank
from .findings import Finding
from .policy import Policy
from .reports import CheckedRow

_MISSING = Document("", "", False, [])
_COLUMNS = ["source_file", "rewrite_file"]


class Documents:
    def __init__(self, source: Path, rewrite: Path, encoding: str | None = None) -> None:
        partners, notes = find_partners(source, rewrite)
        self.names = [own.name for own in partners]
        self.paths = [path for own in partners for path in own.paths if path]
        self._read = [
            [read_document(path, encoding) if path else _MISSING for path in own.paths]
            for own in partners
        ]
        notes += [note for pair in self._read for own in pair for note in own.notes]
        items = [
            FileRow(
                Row((old.text,), new.text),
                dict(zip(_COLUMNS, (old.name, new.name), strict=True)),
                n,
            )
            for n, (old, new) in enumerate(self._read, 1)
        ]
        self.pairs = Pairs([], _COLUMNS, [], notes, lambda: iter(items))

    def completed(self, result: Result, policy: Policy) -> Result:
        """A file with no partner gets one finding that says so, and two empty files get none."""
        findings = list(result.details["findings"])
        for number, (old, new) in enumerate(self._read):
            if _MISSING in (old, new):
                kind, name = ("dropped", old.name) if old.name else ("added", new.name)
                message = f"{name} has no partner in the other folder"
                own = Finding(kind, message, None, None, None, None, policy.allows(kind))
                findings[number] = [own.to_dict()]
            elif is_blank(old.text + new.text):
                findings[number] = []
        return replace(result, details=result.details | {"findings": findings})

    def named(self, rows: Iterable[CheckedRow]) -> Iterator[CheckedRow]:
        for row, name, pair in zip(rows, self.names, self._read, strict=True):
            paths = tuple(own.name if own.has_lines else None for own in pair)
            yield row._replace(name=name or f"{pair[0].name} → {pair[1].name}", paths=paths)
