"""Checks pairs of files. In a folder, one that cannot be read fails and the others go on."""

import hashlib
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from tqdm import tqdm

from ...documents.document import Document, Place
from ...documents.reading import read_document
from ..findings import Finding
from ..policy import Policy
from ..result import Verdict
from ..views.rows import CheckedRow
from .folders import Partners, is_document

if TYPE_CHECKING:
    from ..checker import Checker

# Small documents go to the models together, in fuller batches.
_CHARACTERS_AT_ONCE = 100_000


def check_files(
    partners: Sequence[Partners],
    checker: Callable[[], "Checker"],
    policy: Policy,
    encoding: str | None,
    note: Callable[[list[str]], None],
) -> list[CheckedRow]:
    """`checker` is called only if some pair needs the models."""
    rows: dict[Partners, CheckedRow] = {}
    waiting: dict[Partners, tuple[Document, Document]] = {}
    for own in tqdm(partners, "Documents", delay=3, leave=False, disable=len(partners) < 2):
        try:
            if verdict := _without_reading(own, policy):
                rows[own] = _row(own, verdict)
                continue
            source, rewrite = (
                read_document(path or Path(), encoding, name)
                for path, name in zip(own.paths, own.shown, strict=True)
            )
        except (ValueError, OSError) as error:
            if not own.name:
                raise
            rows[own] = _row(own, _failure(own, "unread", str(error)))
            continue
        note(source.notes + rewrite.notes)
        waiting[own] = source, rewrite
        if sum(len(pair[1].text) for pair in waiting.values()) > _CHARACTERS_AT_ONCE:
            rows.update(_judged(waiting, checker()))
            waiting = {}
    rows.update(_judged(waiting, checker()) if waiting else ())
    return [rows[own] for own in partners]


def _judged(
    pairs: dict[Partners, tuple[Document, Document]], checker: "Checker"
) -> Iterator[tuple[Partners, CheckedRow]]:
    try:
        judged = checker.judge_documents(list(pairs.values()))
    except ValueError as error:
        own, *others = pairs
        if not own.name:
            raise
        for one in pairs if others else ():  # alone, only the pair at fault fails
            yield from _judged({one: pairs[one]}, checker)
        yield from () if others else [(own, _row(own, _failure(own, "unread", str(error))))]
        return
    for own, (case, verdict) in zip(pairs, judged, strict=True):
        yield own, _row(own, verdict)._replace(source=case.pair[0], rewrite=case.pair[1], case=case)


def _without_reading(own: Partners, policy: Policy) -> Verdict | None:
    old, new = own.paths
    if own.from_git and not old:
        return Verdict(score=100.0)
    if not (old and new):
        kind = "dropped" if old else "added"
        message = f"{own.shown[bool(new)]} has no partner in the other folder"
        message = f"{own.shown[1]} was deleted" if own.from_git else message
        return _failure(own, kind, message, policy.allows(kind))
    if own.from_git and own.is_unchanged:
        return Verdict(score=100.0)
    if own.name and not is_document(new):
        message = f"{own.shown[1]} has changed, and {new.suffix or 'such'} files cannot be read"
        advice = "Compare it yourself, or save it as .docx, PDF or text"
        return _failure(own, "unread", f"{message}. {advice}", policy.allows("unread"))
    return None


def _failure(own: Partners, kind: str, message: str, allowed: bool = False) -> Verdict:
    """Accepting it excuses these very bytes."""
    where, place = tuple(map(_digest, own.paths)), Place(own.shown[1] or own.shown[0])
    found = Finding(kind, message, None, None, None, None, allowed, place=place, where=where)
    return Verdict((found,))


def _digest(path: Path | None) -> str:
    hashed = hashlib.sha256()
    if path and path.is_file() and os.access(path, os.R_OK):
        with path.open("rb") as file:
            for block in iter(lambda: file.read(1 << 20), b""):
                hashed.update(block)
    return hashed.hexdigest()[:16] if path else ""


def _row(own: Partners, verdict: Verdict) -> CheckedRow:
    name = own.name or " → ".join(own.shown)
    if own.from_git and (old := own.shown[0].partition(":")[2]) != own.name:
        name += f" (renamed from {old})" if old else " (new)"
    findings = tuple(replace(finding, file=own.name) for finding in verdict.findings)
    return CheckedRow(name, "", "", replace(verdict, findings=findings), partners=own)
