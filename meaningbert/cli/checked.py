"""Checks what the command line names: a pair, a table, two documents, two folders or a revision."""

import argparse
import contextlib
import functools
import itertools
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from .options import model_options, show_notes
from .pairs import open_named_pairs
from .scoring import backend_for

if TYPE_CHECKING:
    from ..checking.checker import Checker
    from ..checking.policy import Policy
    from ..checking.review.folders import Partners
    from ..checking.views.rows import CheckedRow
    from ..files.pairs import Pairs

_FILE_COLUMNS = ["source_file", "rewrite_file"]


class Checked(NamedTuple):
    """`rows` reads them anew at each call, so that a large file is never held whole."""

    pairs: "Pairs"
    rows: Callable[[], Iterable["CheckedRow"]]
    signature: str
    unit: str

    def through(self, change: Callable[["CheckedRow"], "CheckedRow"]) -> "Checked":
        return self._replace(rows=lambda: map(change, self.rows()))


@contextlib.contextmanager
def checked(args: argparse.Namespace, policy: "Policy") -> Iterator[Checked]:
    if args.git or args.rewrite:
        with tempfile.TemporaryDirectory() as scratch:
            yield _documents(args, policy, _partners(args, Path(scratch)))
        return
    pairs = _typed_pair(args) if args.text else open_named_pairs(args)
    _check_outputs(args, [table.source.path for table in pairs.tables], [])
    show_notes(pairs.notes)
    # With nowhere to save work, a broken row should stop the run before any is done.
    if not list(itertools.islice(pairs.read(), 1 if args.output else None)):
        raise ValueError("There is no row to check. Pass a file with some pairs.")
    from ..checking.checker import load_checker
    from ..checking.result import CheckResult
    from ..checking.views.rows import checked_texts
    from ..corpus.run import scored

    options = {"nli_model": args.nli_model, "policy": policy, **model_options(args)}
    load = functools.partial(load_checker, progress=bool(args.text), **options)
    backend, unit = (
        backend_for(args, load, CheckResult),
        pairs.tables[-1].unit if pairs.tables else "pair",
    )
    with scored(pairs, backend, args.output) as results:

        def rows() -> Iterator["CheckedRow"]:
            verdicts = (verdict for result in results() for verdict in result.verdicts)
            for item, verdict in zip(pairs.read(), verdicts, strict=True):
                yield checked_texts(item.name(unit), item.row, verdict, bool(pairs.tables))

        yield Checked(pairs, rows, backend.signature, "row")


def _partners(args: argparse.Namespace, scratch: Path) -> list["Partners"]:
    from ..checking.review.folders import find_partners
    from ..checking.review.git import changed_documents

    if args.references or args.predictions or args.text:
        given = "--git finds its own documents" if args.git else "Two paths are two documents"
        raise ValueError(f"{given}. Leave out --text and the other files.")
    outputs = [own for own in (args.output, args.junit, args.report, args.accepted) if own]
    if not args.git:
        partners = find_partners(Path(args.file), Path(args.rewrite))
    else:
        within = [*args.git[1:], *filter(None, (args.file, args.rewrite))]
        partners = changed_documents(args.git[0], within, scratch)

    # An earlier run may have left its files among the documents.
    return [
        own
        for own in partners
        if own.paths[0] or not any(_is_earlier_output(own.paths[1], path) for path in outputs)
    ]


def _is_earlier_output(path: Path | None, output: Path) -> bool:
    """A document that has the name by chance stays an input, and so is not overwritten."""
    from ..checking.views.pages import is_report

    if not path or path.resolve() != output.resolve() or path.suffix.lower() == ".docx":
        return False
    return path.suffix.lower() not in (".html", ".htm") or is_report(path)


def _documents(args: argparse.Namespace, policy: "Policy", partners: list["Partners"]) -> Checked:
    from ..checking.review.files import check_files
    from ..checking.views.github import command
    from ..files.pairs import FileRow, Pairs
    from ..text.inputs import Row

    _check_outputs(args, [path for own in partners for path in own.paths if path], partners)
    loaded: list[Checker] = []

    def checker() -> "Checker":
        from ..checking.checker import load_checker

        if not loaded:
            loaded.append(
                load_checker(nli_model=args.nli_model, policy=policy, **model_options(args))
            )
        return loaded[0]

    def note(notes: list[str]) -> None:
        show_notes([command("notice", own) for own in notes] if args.format == "github" else notes)

    note(["Documents are checked in this process, without Ray."] * bool(args.ray))
    rows = check_files(partners, checker, policy, args.encoding, note)
    items = [
        FileRow(
            Row((row.source,), row.rewrite), dict(zip(_FILE_COLUMNS, own.shown, strict=True)), n
        )
        for n, (own, row) in enumerate(zip(partners, rows, strict=True), 1)
    ]
    pairs = Pairs([], _FILE_COLUMNS, [], [], lambda: iter(items))
    return Checked(pairs, lambda: rows, loaded[0].signature if loaded else "", "document")


def _check_outputs(
    args: argparse.Namespace, inputs: list[Path], partners: list["Partners"]
) -> None:
    from ..files.writing import check_output

    for path, *suffixes in (
        (args.output,),
        (args.junit, [".xml"]),
        (args.report, [".html", ".htm", ".docx"]),
        ((args.accept_all or args.accept) and args.accepted, [".json"]),
    ):
        if path:
            check_output(path, [own for own in inputs if own.exists()], *suffixes)
    if args.report and args.report.suffix.lower() == ".docx":
        rewrite = partners[0].paths[1] if len(partners) == 1 else None
        if not rewrite or rewrite.suffix.lower() != ".docx":
            cause = f"{partners[0].shown[1]} is not one" if rewrite else "this is not one document"
            raise ValueError(
                f"{args.report} would be a copy of a Word file with comments, and {cause}. Check "
                "one .docx rewrite, or end the report's name with .html."
            )


def _typed_pair(args: argparse.Namespace) -> "Pairs":
    from ..files.pairs import FileRow, Pairs
    from ..text.inputs import check_rows

    if args.file or args.references or args.predictions or args.output:
        raise ValueError("--text is one pair. Leave out the files, and use --json for --output.")
    item = FileRow(check_rows(args.text[:1], args.text[1:])[0], {}, 1)
    return Pairs([], [], [], [], lambda: iter([item]))
