"""meaningbert check"""

import argparse
import functools
import itertools
import json
import math
import os
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from .options import FAILED, add_command, add_model_flags, model_options, show_notes
from .pairs import add_pair_flags, open_named_pairs
from .scoring import add_ray_flags, backend_for

if TYPE_CHECKING:
    from ..checking.documents import Documents
    from ..checking.reports import CheckedRow
    from ..checking.result import CheckResult
    from ..files.pairs import Pairs

_FAILURES_SHOWN_WITH_OUTPUT = 20


class _Checked(NamedTuple):
    """`results` reads them anew at each call, so that a large file is never held whole."""

    pairs: "Pairs"
    documents: "Documents | None"
    results: Callable[[], Iterable["CheckResult"]]
    signature: str

    def rows(self) -> Iterator["CheckedRow"]:
        from ..checking.reports import checked_rows

        unit = self.pairs.tables[-1].unit if self.pairs.tables else "pair"
        rows = checked_rows(self.pairs.read(), self.results(), unit)
        return self.documents.named(rows) if self.documents else rows


def register(commands: Any) -> None:
    parser = add_command(commands, "check", run, "Say whether each rewrite is safe, and why not.")
    add_pair_flags(parser)
    add = parser.add_argument
    text = "with this, the two paths are documents (Word, PDF, Markdown, HTML, text) or folders"
    add("rewrite", nargs="?", help=text)
    add("--text", nargs=2, metavar=("SOURCE", "REWRITE"), help="check one pair")
    add_policy_flags(parser)
    add("--accepted", type=Path, metavar="FILE.json", help="findings that do not fail a row")
    add("--accept-all", action="store_true", help="write the present findings to --accepted")
    text = "exit 0 with up to this many failing rows, such as 3 or 5%%"
    add("--max-failures", type=_limit, default="0", metavar="N", help=text)
    add("--json", action="store_true", help="print every row's findings with their offsets")
    add("--output", type=Path, metavar="FILE", help="write rows with findings; resumes if stopped")
    add("--junit", type=Path, metavar="FILE.xml", help="also write a test report for CI")
    add("--report", type=Path, metavar="FILE.html", help="also write one self-contained page")
    add_ray_flags(parser)
    add_model_flags(parser, without=("metric", "labels", "long_text"), default="open-large")


def add_policy_flags(parser: Any) -> None:
    add = parser.add_argument
    text = "kinds that are listed and do not fail a row, such as added or dropped"
    add("--allow", nargs="+", default=[], metavar="KIND", help=text)
    add("--deny", nargs="+", default=[], metavar="KIND", help="framing, which otherwise passes")
    add("--protect", nargs="+", default=[], metavar="TERM", help="terms that must stay as they are")
    add("--max-risk", type=float, metavar="R", help="from 0 to 1; lower is stricter")
    add("--nli-model", help="the model that finds the words, the direction and contradiction")


def run(args: argparse.Namespace) -> int:
    from ..checking.accepted import read_accepted, with_accepted, write_accepted
    from ..checking.policy import Policy

    _take_back_paths(args)
    policy = Policy.of(args.allow, args.deny, args.protect, args.max_risk)
    if args.accept_all and not args.accepted:
        raise ValueError("--accept-all writes to a file. Name it with --accepted FILE.json.")
    is_new = args.accept_all and not args.accepted.exists()
    entries = read_accepted(args.accepted) if args.accepted and not is_new else set()
    pairs, documents = _open(args)
    from ..checking.checker import load_checker
    from ..checking.result import CheckResult
    from ..corpus.run import scored, write_scored

    options = {"nli_model": args.nli_model, "policy": policy, **model_options(args)}
    backend = backend_for(
        args, functools.partial(load_checker, progress=False, **options), CheckResult
    )
    with scored(pairs, backend, args.output) as saved:
        whole = documents and documents.completed(
            CheckResult.joined(saved(), backend.signature), policy
        )
        found: Any = (lambda: [whole]) if documents else saved
        names = documents.names if documents else []
        if args.accept_all:
            rows = (row for result in found() for row in result.findings)
            named = zip(itertools.chain(names, itertools.repeat("")), rows, strict=False)
            write_accepted(
                args.accepted, ((n, f) for n, row in named for f in row if not f.allowed)
            )
            entries = read_accepted(args.accepted)
            show_notes([f"Wrote {len(entries):,} accepted findings to {args.accepted}."])

        def results() -> Iterator[CheckResult]:
            return (with_accepted(result, entries, names) for result in found())

        checked = _Checked(pairs, documents, results, backend.signature)
        # The verdict comes first, so that a file that cannot be written does not take it along.
        _print(args, checked)
        passed = [passed for result in results() for passed in result.passed]
        _write_reports(args, checked)
        if args.output:
            write_scored(pairs, results, args.output)
            show_notes([f"Wrote {args.output}."])
    return FAILED if passed.count(False) > args.max_failures(len(passed)) else 0


def _take_back_paths(args: argparse.Namespace) -> None:
    """A flag that takes a list also takes the paths that follow it."""
    from ..checking.rules import KINDS

    if args.text or args.references or args.rewrite:
        return
    paths = [args.file] * bool(args.file)
    for values in (args.allow, args.deny, *[args.protect] * (not args.file)):
        taken: list[str] = []
        while len(values) > 1 and len(paths + taken) < 2 and values[-1] not in KINDS:
            if values[-1] != "-" and not os.path.exists(values[-1]):
                break
            taken.insert(0, values.pop())
        paths += taken
    args.file, args.rewrite = (*paths, None, None)[:2]


def _open(args: argparse.Namespace) -> tuple["Pairs", "Documents | None"]:
    from ..checking.documents import Documents
    from ..files.writing import check_output

    if args.rewrite and (args.references or args.predictions or args.text):
        raise ValueError("Two paths are two documents. Leave out --text and the other files.")
    documents = (
        Documents(Path(args.file), Path(args.rewrite), args.encoding) if args.rewrite else None
    )
    pairs = (
        documents.pairs if documents else _typed_pair(args) if args.text else open_named_pairs(args)
    )
    inputs = documents.paths if documents else [table.source.path for table in pairs.tables]
    for path, *suffixes in (
        (args.output,),
        (args.junit, [".xml"]),
        (args.report, [".html", ".htm"]),
        (args.accept_all and args.accepted, [".json"]),
    ):
        if path:
            check_output(path, inputs, *suffixes)
    show_notes(pairs.notes)
    # With nowhere to save work, a broken row should stop the run before any is done.
    if not list(itertools.islice(pairs.read(), 1 if args.output else None)):
        raise ValueError("There is no row to check. Pass a file with some pairs.")
    return pairs, documents


def _print(args: argparse.Namespace, checked: _Checked) -> None:
    from ..checking import reports
    from ..checking.result import CheckResult

    pairs, documents, results, signature = checked
    if args.json:
        ids = {"ids": [item.id for item in pairs.read()]} if args.id_column else {}
        files = {"files": [item.values for item in pairs.read()]} if documents else {}
        print(json.dumps(CheckResult.joined(results(), signature).to_dict() | ids | files))
        return
    rows = checked.rows
    failing = (row for row in rows() if not row.passed)
    allowed = (row for row in rows() if row.passed and row.findings)
    most = _FAILURES_SHOWN_WITH_OUTPUT if args.output else None
    for row in itertools.islice(itertools.chain(failing, allowed), most):
        print(reports.as_text(row))
    print(f"{reports.summary(rows(), 'document' if documents else 'row')}\nSignature: {signature}")


def _write_reports(args: argparse.Namespace, checked: _Checked) -> None:
    from ..checking.reports import as_junit, as_page
    from ..checking.review import review_page
    from ..files.atomic import replacing

    doubts = [doubt for table in checked.pairs.tables for doubt in table.source.doubts.values()]
    for path, content in (
        (args.junit, as_junit),
        (
            args.report,
            review_page if checked.documents else functools.partial(as_page, doubts=doubts),
        ),
    ):
        if path:
            with replacing(path) as draft:
                draft.write_bytes(content(list(checked.rows()), checked.signature))
            show_notes([f"Wrote {path}."])


def _limit(text: str) -> Callable[[int], int]:
    """From the number of rows, how many may fail."""
    if not re.fullmatch(r"\d+|(?:100|\d?\d(?:\.\d+)?) ?%", text):
        raise argparse.ArgumentTypeError(
            f"give a count such as 3, or a percentage such as 5%, not {text!r}"
        )
    if "%" not in text:
        return lambda rows: int(text)
    return lambda rows: math.floor(round(rows * float(text[:-1]) / 100, 9))


def _typed_pair(args: argparse.Namespace) -> "Pairs":
    from ..files.pairs import FileRow, Pairs
    from ..text.inputs import check_rows

    if args.file or args.references or args.predictions or args.output:
        raise ValueError("--text is one pair. Leave out the files, and use --json for --output.")
    item = FileRow(check_rows(args.text[:1], args.text[1:])[0], {}, 1)
    return Pairs([], [], [], [], lambda: iter([item]))
