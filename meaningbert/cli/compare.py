"""meaningbert compare"""

import argparse
import json
from pathlib import Path
from typing import Any

from .options import (
    FAILED,
    add_column_flags,
    add_command,
    add_model_flags,
    model_options,
    show_notes,
)


def register(commands: Any) -> None:
    parser = add_command(commands, "compare", run, "Compare systems with a baseline, or rank them.")
    add = parser.add_argument
    add("--references", nargs="+", required=True, metavar="FILE")
    add("--predictions", nargs="+", required=True, metavar="FILE", help="the baseline first")
    add("--names", nargs="+", metavar="NAME", help="the systems' names; default: from the paths")
    add("--rank", action="store_true", help="test every pair, sort and cluster the systems")
    add("--by", metavar="COLUMN", help="add a table for each value of this column")
    add("--resample-by", metavar="COLUMN", help="source, or a column: resample its rows together")
    add(
        "--fail-on-regression", action="store_true", help="exit 3 if one is worse than the baseline"
    )
    add("--output", type=Path, metavar="FILE", help="write each system's score on each row")
    add("--format", choices=["table", "json", "markdown", "latex"], default="table")
    add("--json", dest="format", action="store_const", const="json", help="as --format json")
    add("--report", type=Path, metavar="FILE.html", help="also write one self-contained page")
    add("--no-explain", action="store_true", help="do not align the report's worst rows")
    add("--resamples", type=int, default=10_000, help="default: %(default)s")
    add("--seed", type=int, default=0)
    add_column_flags(parser)
    add_model_flags(parser)


def run(args: argparse.Namespace) -> int:
    from ..comparison.from_files import read_systems
    from ..files.ids import labels_by_row
    from ..files.pairs import open_side
    from ..files.table import Reading
    from ..files.writing import check_output

    reading = Reading.among(vars(args))
    references = [open_side(path, "reference", reading) for path in args.references]
    predictions = [open_side(path, "prediction", reading) for path in args.predictions]
    inputs = [table.source.path for table in references + predictions]
    if args.report:
        check_output(args.report, inputs, (".html", ".htm"))
    if args.output:
        check_output(args.output, inputs)
    sources, systems, notes = read_systems(references, predictions, args.names)
    show_notes(notes)
    options = {name: getattr(args, name) for name in ("resamples", "seed", "rank", "resample_by")}
    if args.by:
        options["by"] = labels_by_row(references + predictions, args.by, "by")
    if args.resample_by not in (None, "source", "row"):
        options["resample_by"] = labels_by_row(
            references + predictions, args.resample_by, "resample_by"
        )
    from ..comparison.systems import compare

    result = compare(sources, systems, **options, **model_options(args))
    views = {
        "table": result.__str__,
        "json": lambda: json.dumps(result.to_dict(), indent=2),
        "markdown": result.to_markdown,
        "latex": result.to_latex,
    }
    print(views[args.format](), flush=True)
    if args.output:
        result.write_scores(args.output)
        show_notes([f"Wrote {args.output}."])
    if args.report:
        result.write_report(args.report, explain=not args.no_explain)
        show_notes([f"Wrote {args.report}."])
    if args.fail_on_regression and result.regressions:
        show_notes([f"Significantly worse than the baseline: {', '.join(result.regressions)}."])
        return FAILED
    return 0
