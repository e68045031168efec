"""meaningbert compare"""

import argparse
import itertools
import json
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .options import (
    FAILED,
    add_column_flags,
    add_command,
    add_model_flags,
    model_options,
    show_notes,
)

if TYPE_CHECKING:
    from ..comparison.saved import Saved
    from ..comparison.specs import Spec
    from ..files.table import Table


def register(commands: Any) -> None:
    parser = add_command(commands, "compare", run, "Compare systems with a baseline, or rank them.")
    add = parser.add_argument
    add("file", nargs="?", help="a table with a column for each system, or an earlier --output")
    add("--references", nargs="+", metavar="FILE")
    add("--predictions", nargs="+", metavar="FILE", help="the baseline first")
    add("--names", nargs="+", metavar="NAME", help="the systems' names; default: from the paths")
    text = (
        "a column each: a checkpoint, semscore, nli, evaluate:NAME, python:FILE:NAME, column:NAME"
    )
    add("--metrics", nargs="+", metavar="METRIC", help=text)
    add("--gold", nargs="+", metavar="FILE", help="people's rewrites, for SARI or BLEU")
    add("--gold-column", nargs="+", metavar="COLUMN", help="likewise; default file: the references")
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
    add_column_flags(parser, systems=True)
    add_model_flags(parser, several="--metrics")


def run(args: argparse.Namespace) -> int:
    from ..comparison.columns import other_columns, read_gold
    from ..comparison.from_files import read_systems, with_doubts
    from ..comparison.systems import compare
    from ..files.ids import labels_by_row
    from ..files.writing import check_output

    references, predictions, saved = _open(args)
    gold = _open_gold(args, references[0], saved)
    inputs = [table.source.path for table in references + predictions + gold]
    if args.report:
        check_output(args.report, inputs, (".html", ".htm"))
    if args.output:
        check_output(args.output, inputs)
    names = args.names or (list(saved.outputs) if saved else None)
    sources, systems, notes = read_systems(references, predictions, names)
    if saved:  # in the order that was resampled before
        sources = {key: sources[key] for key in saved.ids}
    else:
        show_notes(notes)
    options = {name: getattr(args, name) for name in ("resamples", "seed", "rank", "resample_by")}
    if args.by:
        options["by"] = labels_by_row(references + predictions, args.by, "by")
    if args.resample_by not in (None, "source", "row"):
        options["resample_by"] = labels_by_row(
            references + predictions, args.resample_by, "resample_by"
        )
    if gold:
        options["gold"] = read_gold(references[0], gold)
    options["metrics"] = _metrics(args, dict(zip(systems, predictions, strict=True)), saved)
    result = compare(sources, systems, **options, **model_options(args))
    result = with_doubts(result, references + predictions + gold)
    if saved:
        result = replace(result, left_out=saved.left_out)
    views = {
        "table": result.__str__,
        "json": lambda: json.dumps(result.to_dict(), indent=2),
        "markdown": result.to_markdown,
        "latex": result.to_latex,
    }
    print(views[args.format](), flush=True)
    if args.output:
        result.write_scores(args.output, other_columns(references, predictions, result.ids))
        show_notes([f"Wrote {args.output}."])
    if args.report:
        result.write_report(args.report, explain=not args.no_explain)
        show_notes([f"Wrote {args.report}."])
    if args.fail_on_regression and result.regressions:
        show_notes([f"Significantly worse than the baseline: {', '.join(result.regressions)}."])
        return FAILED
    return 0


def _metrics(
    args: argparse.Namespace, outputs: dict[str, "Table"], saved: "Saved | None"
) -> list["Spec"] | None:
    """With the scores of each column:NAME read in. A saved comparison brings its own."""
    from ..comparison.columns import given_scores
    from ..comparison.specs import Spec, specs_of

    stored = saved.measures() if saved else {}
    if not args.metrics:
        is_asked = {"model", "metric"} & set(model_options(args))
        return None if is_asked else [Spec(n, "column", own) for n, own in stored.items()] or None
    return [
        spec
        if spec.kind != "column"
        else replace(spec, target=stored[spec.target].called(spec.name))
        if spec.target in stored
        else given_scores(spec, outputs)
        for spec in specs_of(args.metrics)
    ]


def _open_gold(args: argparse.Namespace, sources: "Table", saved: "Saved | None") -> list["Table"]:
    from ..files.pairs import open_side

    stored = ["gold"] if saved and "gold" in sources.columns and not args.gold else []
    columns = args.gold_column or stored
    if not args.gold:
        return [sources.using(reference_column=sources.find(c, (), "gold_column")) for c in columns]
    return [
        open_side(path, "reference", replace(sources.source.reading, reference_column=column))
        for path in args.gold
        for column in columns or [None]
    ]


def _open(args: argparse.Namespace) -> tuple[list["Table"], list["Table"], "Saved | None"]:
    """The tables of references, one for each system, and the earlier output that holds them."""
    from ..comparison.saved import Saved, is_saved
    from ..files.opening import open_table
    from ..files.pairs import open_side
    from ..files.table import Reading

    columns = args.prediction_column or [""]
    columns = columns[:1] if len(set(columns)) == 1 else columns

    def reading(column: str) -> Reading:
        return Reading.among(vars(args) | {"prediction_column": column or None})

    if not bool(args.references) == bool(args.predictions) != bool(args.file):
        raise ValueError(
            "Give --references and --predictions, or one table: "
            "meaningbert compare FILE --prediction-column BASELINE OTHER"
        )
    if args.file:
        references = outputs = [open_table(args.file, reading(columns[0]))]
        if not args.prediction_column and is_saved(outputs[0]):
            outputs = list((saved := Saved.read(outputs[0])).outputs.values())
            return outputs[:1], outputs, saved
    else:
        references = [open_side(path, "reference", reading(columns[0])) for path in args.references]
        paths = args.predictions
        if 1 not in (len(columns), len(paths)) and len(columns) != len(paths):
            raise ValueError(
                f"--prediction-column names {len(columns)} columns for {len(paths)} files. Name "
                'one for all of them, or one for each, with "" for a file that needs none.'
            )
        outputs = [
            open_side(path, "prediction", reading(column))
            for path, column in zip(paths, itertools.cycle(columns))
        ]
    if len(outputs) == 1:
        if len(columns) == 1:
            raise ValueError(
                "A comparison needs two systems. Give --predictions more files, or give "
                f"--prediction-column several of {', '.join(map(repr, outputs[0].columns[:50]))}."
            )
        outputs = [outputs[0].using(prediction_column=column or None) for column in columns]
    return references, outputs, None
