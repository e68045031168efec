"""meaningbert check"""

import argparse
import functools
import itertools
import json
import math
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .checked import Checked, checked
from .options import FAILED, add_command, add_model_flags, show_notes
from .pairs import add_pair_flags
from .scoring import add_ray_flags

if TYPE_CHECKING:
    from ..checking.review.accepted import Accepted

_FAILURES_SHOWN_WITH_OUTPUT = 20


def register(commands: Any) -> None:
    parser = add_command(commands, "check", run, "Say whether each rewrite is safe, and why not.")
    add_pair_flags(parser)
    add = parser.add_argument
    text = "with this, the two paths are documents (Word, PDF, Markdown, HTML, text) or folders"
    add("rewrite", nargs="?", help=text)
    add("--text", nargs=2, metavar=("SOURCE", "REWRITE"), help="check one pair")
    text = "check the working tree's documents against this revision, or those in these paths"
    add("--git", nargs="+", metavar=("REV", "PATH"), help=text)
    add_policy_flags(parser)
    add("--accepted", type=Path, metavar="FILE.json", help="findings that do not fail a row")
    add("--accept", nargs="+", metavar="ID", help="add these findings to --accepted")
    add("--accept-all", action="store_true", help="add the present findings to --accepted")
    add("--why", metavar="TEXT", help="the reason for accepting, which is kept with each entry")
    text = "exit 0 with up to this many failing rows, such as 3 or 5%%"
    add("--max-failures", type=_limit, default="0", metavar="N", help=text)
    add("--format", choices=("text", "json", "github"), help="github annotates a pull request")
    add("--json", action="store_true", help="print every row's findings with their offsets")
    add("--output", type=Path, metavar="FILE", help="write rows with findings; resumes if stopped")
    add("--junit", type=Path, metavar="FILE.xml", help="also write a test report for CI")
    text = "also write one self-contained page (.html), or the rewrite with comments (.docx)"
    add("--report", type=Path, metavar="FILE", help=text)
    add_ray_flags(parser)
    add_model_flags(parser, without=("metric", "labels", "long_text"), default="open-large-2")


def add_policy_flags(parser: Any) -> None:
    add = parser.add_argument
    text = "kinds that are listed and do not fail a row, such as added or dropped"
    add("--allow", nargs="+", default=[], metavar="KIND", help=text)
    add("--deny", nargs="+", default=[], metavar="KIND", help="framing, which otherwise passes")
    add("--protect", nargs="+", default=[], metavar="TERM", help="terms that must stay as they are")
    add("--max-risk", type=float, metavar="R", help="from 0 to 1; lower is stricter")
    add("--nli-model", help="the model that finds the words, the direction and contradiction")


def run(args: argparse.Namespace) -> int:
    from ..checking.policy import Policy

    _take_back_paths(args)
    policy = Policy.of(args.allow, args.deny, args.protect, args.max_risk)
    if args.json and args.format not in (None, "json"):
        raise ValueError(f"--json does not go with --format {args.format}. Choose one.")
    accepted = _open_accepted(args)
    with checked(args, policy) as found:
        if accepted:
            _accept(args, accepted, found)
            found = found.through(accepted.excusing)
        # The verdict comes first, so that a file that cannot be written does not take it along.
        _print(args, found)
        passed = [row.passed for row in found.rows()]
        _write_files(args, found)
    return FAILED if passed.count(False) > args.max_failures(len(passed)) else 0


def _take_back_paths(args: argparse.Namespace) -> None:
    """A flag that takes a list also takes the paths that follow it."""
    from ..checking.rules import KINDS

    if args.text or args.references or args.rewrite:
        return
    paths = [args.file] * bool(args.file)
    for values in (args.allow, args.deny, args.accept or [], *[args.protect] * (not args.file)):
        taken: list[str] = []
        while len(values) > 1 and len(paths + taken) < 2 and values[-1] not in KINDS:
            if (values[-1] != "-" and not os.path.exists(values[-1])) or (
                args.git and values is args.protect
            ):
                break
            taken.insert(0, values.pop())
        paths += taken
    args.file, args.rewrite = (*paths, None, None)[:2]


def _open_accepted(args: argparse.Namespace) -> "Accepted | None":
    from ..checking.review.accepted import Accepted

    writes = args.accept_all or args.accept
    if writes and not args.accepted:
        raise ValueError("Accepting findings writes to a file. Name it with --accepted FILE.json.")
    if args.accept and args.accept_all:
        raise ValueError("--accept names some findings, and --accept-all takes all. Choose one.")
    if args.why and not writes:
        raise ValueError("--why goes with --accept ID or --accept-all.")
    return Accepted(args.accepted, may_be_new=bool(writes)) if args.accepted else None


def _accept(args: argparse.Namespace, accepted: "Accepted", found: Checked) -> None:
    from ..basics.wording import counted

    if args.accept or args.accept_all:
        ids = {own.strip("[]") for own in args.accept} if args.accept else None
        added = {own for row in found.rows() for own in accepted.accept(row, ids, args.why)}
        if unknown := sorted((ids or set()) - added):
            raise ValueError(
                f"No finding has the id {', '.join(unknown)}, so nothing was accepted. An id "
                "changes with its sentences: run the check again, and copy it from there."
            )
        accepted.save()
        show_notes([f"Accepted {counted(len(added), 'finding')} in {args.accepted}."])


def _print(args: argparse.Namespace, found: Checked) -> None:
    from ..checking.result import CheckResult
    from ..checking.views import github
    from ..checking.views.rows import as_text, summary

    rows, items = found.rows, found.pairs.read
    if args.json or args.format == "json":
        ids = {"ids": [item.id for item in items()]} if args.id_column else {}
        files = {"files": [item.values for item in items()]} if found.unit == "document" else {}
        result = CheckResult([row.verdict for row in rows()], found.signature)
        print(json.dumps(result.to_dict() | ids | files))
        return
    failing = (row for row in rows() if not row.passed)
    notable = (row for row in rows() if row.passed and (row.findings or row.unread or args.git))
    most = _FAILURES_SHOWN_WITH_OUTPUT if args.output and args.format != "github" else None
    for row in itertools.islice(itertools.chain(failing, notable), most):
        for text in github.annotations(row) if args.format == "github" else [as_text(row)]:
            print(text)
    print(summary(rows(), found.unit))
    if found.signature:
        print(f"Signature: {found.signature}")


def _write_files(args: argparse.Namespace, found: Checked) -> None:
    from ..checking.result import CheckResult
    from ..checking.views.junit import as_junit
    from ..checking.views.pages import review_page, table_page
    from ..checking.views.word_comments import with_comments
    from ..files.atomic import replacing

    doubts = [doubt for table in found.pairs.tables for doubt in table.source.doubts.values()]
    page: Any = (
        review_page if found.unit == "document" else functools.partial(table_page, doubts=doubts)
    )
    is_word = args.report and args.report.suffix.lower() == ".docx"
    for path, content in (
        (args.junit, as_junit),
        (args.report, with_comments if is_word else page),
    ):
        if path:
            with replacing(path) as draft:
                draft.write_bytes(content(list(found.rows()), found.signature))
            show_notes([f"Wrote {path}."])
    if args.output:
        from ..corpus.run import write_scored

        def results() -> Any:
            return (CheckResult([row.verdict], found.signature) for row in found.rows())

        write_scored(found.pairs, results, args.output)
        show_notes([f"Wrote {args.output}."])


def _limit(text: str) -> Callable[[int], int]:
    """From the number of rows, how many may fail."""
    if not re.fullmatch(r"\d+|(?:100|\d?\d(?:\.\d+)?) ?%", text):
        raise argparse.ArgumentTypeError(
            f"give a count such as 3, or a percentage such as 5%, not {text!r}"
        )
    if "%" not in text:
        return lambda rows: int(text)
    return lambda rows: math.floor(round(rows * float(text[:-1]) / 100, 9))
