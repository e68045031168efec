"""meaningbert compare"""

import argparse
import json
from pathlib import Path
from typing import Any

from .options import add_column_flags, add_command, add_model_flags, model_options, show_notes


def register(commands: Any) -> None:
    parser = add_command(commands, "compare", run, "Compare systems with a baseline.")
    add = parser.add_argument
    add("--references", nargs="+", required=True, metavar="FILE")
    add("--predictions", nargs="+", required=True, metavar="FILE", help="the baseline first")
    add("--format", choices=["table", "json", "markdown", "latex"], default="table")
    add("--json", dest="format", action="store_const", const="json", help="as --format json")
    add("--report", type=Path, metavar="FILE.html", help="also write one self-contained page")
    add("--no-explain", action="store_true", help="do not align the report's worst rows")
    add("--resamples", type=int, default=10_000, help="default: %(default)s")
    add("--seed", type=int, default=0)
    add_column_flags(parser)
    add_model_flags(parser)


def run(args: argparse.Namespace) -> None:
    from ..comparison.from_files import read_systems
    from ..files.pairs import open_side
    from ..files.table import Reading
    from ..files.writing import check_output

    reading = Reading.among(vars(args))
    references = [open_side(path, "reference", reading) for path in args.references]
    predictions = [open_side(path, "prediction", reading) for path in args.predictions]
    if args.report:
        check_output(args.report, references + predictions, (".html", ".htm"))
    sources, systems, notes = read_systems(references, predictions)
    show_notes(notes)
    from ..comparison.systems import compare

    result = compare(
        sources, systems, resamples=args.resamples, seed=args.seed, **model_options(args)
    )
    views = {
        "table": result.__str__,
        "json": lambda: json.dumps(result.to_dict(), indent=2),
        "markdown": result.to_markdown,
        "latex": result.to_latex,
    }
    print(views[args.format](), flush=True)
    if args.report:
        result.write_report(args.report, explain=not args.no_explain)
        show_notes([f"Wrote {args.report}."])
