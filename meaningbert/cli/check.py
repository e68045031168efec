"""meaningbert check"""

import argparse
import itertools
import json
import math
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..explanation.findings import KINDS
from .options import FAILED, add_command, add_model_flags, model_options, show_notes
from .pairs import add_pair_flags, open_named_pairs

if TYPE_CHECKING:
    from ..files.pairs import Pairs

_FAILURES_SHOWN_WITH_OUTPUT = 20


def register(commands: Any) -> None:
    parser = add_command(commands, "check", run, "Say whether each rewrite is safe, and why not.")
    add_pair_flags(parser)
    add = parser.add_argument
    add("--text", nargs=2, metavar=("SOURCE", "REWRITE"), help="check one pair")
    add("--allow", nargs="+", default=[], metavar="KIND", help=f"any of: {', '.join(KINDS)}")
    text = "exit 0 with up to this many failing rows, such as 3 or 5%%"
    add("--max-failures", type=_limit, default="0", metavar="N", help=text)
    add("--json", action="store_true", help="print every row's findings with their offsets")
    add("--output", type=Path, metavar="FILE", help="write rows with findings; resumes if stopped")
    add("--junit", type=Path, metavar="FILE.xml", help="also write a test report for CI")
    add("--report", type=Path, metavar="FILE.html", help="also write one self-contained page")
    add("--nli-model", help="the model that finds direction and contradiction")
    add_model_flags(parser, without=("metric", "labels", "long_text"), default="open-large")


def run(args: argparse.Namespace) -> int:
    from ..files.writing import check_output

    pairs = _typed_pair(args) if args.text else open_named_pairs(args)
    for path, *suffixes in (
        (args.output,),
        (args.junit, [".xml"]),
        (args.report, [".html", ".htm"]),
    ):
        if path:
            check_output(path, pairs.tables, *suffixes)
    show_notes(pairs.notes)
    if next(pairs.read(), None) is None:
        raise ValueError("There is no row to check. Pass a file with some pairs.")
    items = [] if args.output else list(pairs.read())
    from ..checking.checker import load_checker
    from ..corpus.journal import Journal
    from ..corpus.run import ThisProcess, score_to_file, with_progress

    options = model_options(args)
    checker = load_checker(allow=args.allow, nli_model=args.nli_model, progress=False, **options)
    backend = ThisProcess(checker)
    if args.output:
        with score_to_file(pairs, backend, args.output, lambda score: True):
            return _present(
                args,
                pairs,
                lambda: Journal(args.output).results(checker.result_type),
                checker.signature,
            )
    results = [result for _, result in with_progress(backend, (i.row for i in items), len(items))]
    return _present(args, pairs, lambda: results, checker.signature)


def _present(
    args: argparse.Namespace, pairs: "Pairs", results: Callable[[], Iterable[Any]], signature: str
) -> int:
    from ..checking import reports
    from ..checking.result import CheckResult
    from ..files.atomic import replacing

    def rows() -> Iterator[reports.CheckedRow]:
        unit = pairs.tables[-1].unit if pairs.tables else "pair"
        return reports.checked_rows(pairs.read(), results(), unit)

    for path, content in ((args.junit, reports.as_junit), (args.report, reports.as_page)):
        if path:
            with replacing(path) as draft:
                draft.write_bytes(content(list(rows()), signature))
    show_notes(f"Wrote {path}." for path in (args.output, args.junit, args.report) if path)
    if args.json:
        ids = {"ids": [item.id for item in pairs.read()]} if args.id_column else {}
        print(json.dumps(CheckResult.joined(results(), signature).to_dict() | ids))
    else:
        failing = (row for row in rows() if not row.passed)
        allowed = (row for row in rows() if row.passed and row.findings)
        most = _FAILURES_SHOWN_WITH_OUTPUT if args.output else None
        for row in itertools.islice(itertools.chain(failing, allowed), most):
            print(reports.as_text(row))
        print(f"{reports.summary(rows())}\nSignature: {signature}")
    passed = [passed for result in results() for passed in result.passed]
    return FAILED if passed.count(False) > args.max_failures(len(passed)) else 0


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
