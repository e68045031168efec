"""meaningbert score"""

import argparse
import json
import math
import shutil
import sys
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..basics.options import check_count
from ..reports.tables import one_line, text_table
from ..scoring.registry import DEFAULT_METRIC, resolve_scorer
from .options import add_column_flags, add_command, add_model_flags, model_options, show_notes

if TYPE_CHECKING:
    from ..corpus.run import Backend
    from ..files.pairs import FileRow, Pairs
    from ..scoring.result import Result


def register(commands: Any) -> None:
    parser = add_command(commands, "score", run, "Score a table of pairs, or separate files.")
    parser.set_defaults(resumes=True)
    add = parser.add_argument
    add(
        "file", nargs="?", help="CSV, TSV, JSON, JSON Lines, Parquet, xlsx, or - for standard input"
    )
    add("--references", nargs="+", metavar="FILE", help="tables, or one text a line")
    add("--predictions", metavar="FILE", help="a table, or one text a line")
    add("--output", type=Path, metavar="FILE", help="write rows with scores; resumes if stopped")
    add("--min-score", type=float, default=-math.inf, help="keep only rows at or above this")
    add("--max-score", type=float, default=math.inf, help="keep only rows at or below this")
    add("--json", action="store_true", help="print the metric's result")
    add("--ray", metavar="ADDRESS", help="score on a Ray cluster: its address, or local")
    add("--workers", type=int, help="Ray workers; default: one for each GPU, or for 4 CPUs")
    add_column_flags(parser)
    add_model_flags(parser)


def run(args: argparse.Namespace) -> None:
    from ..files.writing import check_output

    def keeps(score: float) -> bool:
        return args.min_score <= score <= args.max_score

    if not args.min_score <= args.max_score:
        raise ValueError("--min-score is above --max-score, so no row would be kept. Swap them.")
    pairs = _open(args)
    if args.output:
        check_output(args.output, pairs.tables)
    show_notes(pairs.notes)
    # With nowhere to save work, a broken row should stop the run before any is done.
    items = [] if args.output else list(pairs.read())
    from ..corpus.run import score_to_file, with_progress

    backend = _backend(args)
    if args.output:
        with score_to_file(pairs, backend, args.output, keeps) as saved:
            _present(args, pairs, backend, saved, keeps, pairs.read())
        return
    scored = with_progress(backend, (item.row for item in items), len(items))
    _present(args, pairs, backend, [result for _, result in scored], keeps, items)


def _open(args: argparse.Namespace) -> "Pairs":
    from ..files.pairs import join_pairs, open_pairs, open_side
    from ..files.table import Reading

    reading = Reading.among(vars(args))
    if args.references and args.predictions and args.file is None:
        references = [open_side(path, "reference", reading) for path in args.references]
        return join_pairs(references, open_side(args.predictions, "prediction", reading))
    if args.references or args.predictions or args.id_column:
        raise ValueError("Pass one FILE, or both --references and --predictions, which --id joins.")
    if args.file is None and sys.stdin.isatty():
        raise ValueError("Nothing to score. Pass a FILE, or --references and --predictions.")
    return open_pairs(args.file or "-", reading)


def _backend(args: argparse.Namespace) -> "Backend":
    from ..corpus.run import ThisProcess

    options = {"metric": DEFAULT_METRIC, **model_options(args)}
    if args.ray:
        from ..corpus.cluster import RayCluster

        return RayCluster(args.ray, check_count("workers", args.workers), options)
    if args.workers is not None:
        raise ValueError("--workers counts Ray workers. Add --ray local, or leave it out.")
    return ThisProcess(resolve_scorer(progress=False, **options))


def _present(
    args: argparse.Namespace,
    pairs: "Pairs",
    backend: "Backend",
    results: Iterable["Result"],
    keeps: Callable[[float], bool],
    items: Iterable["FileRow"],
) -> None:
    kind = backend.result_type
    if args.json or not args.output:
        whole = kind.joined(results, backend.signature)
        results = [whole]
    rows = kept = blank = cut = 0
    total = 0.0
    for result in results:
        rows, kept = rows + len(result.scores), kept + sum(map(keeps, result.scores))
        blank, cut = blank + len(result.blank), cut + len(result.truncated)
        total += math.fsum(result.scores)
    for notice in kind.describe(rows, blank, cut):
        warnings.warn(notice, stacklevel=1)
    filtered = math.isfinite(args.min_score) or math.isfinite(args.max_score)
    if args.json:
        extra: dict[str, Any] = {}
        if args.id_column:
            extra = {"ids": [item.id for item in items], "missing_ids": pairs.missing_ids}
        if filtered:
            extra["kept"] = [row for row, score in enumerate(whole.scores) if keeps(score)]
        print(json.dumps({**whole.to_dict(), **extra}))
        return
    if not args.output:
        print(
            _table(whole, items, keeps, "Id" if args.id_column else pairs.tables[-1].unit.title()),
            "\n",
        )
    mean = f"{total / rows:.{max(2, kind.digits)}f}" if rows else "n/a"
    print(f"Mean {kind.label}: {mean} over {rows:,} rows")
    if args.output or filtered:
        print(f"Wrote {kept:,} rows to {args.output}" if args.output else f"Kept {kept:,} rows")
    print(f"Signature: {backend.signature}")


def _table(
    result: "Result", items: Iterable["FileRow"], keeps: Callable[[float], bool], unit: str
) -> str:
    columns = result.columns()
    cuts = columns.pop(f"{result.metric}_truncated")
    style = f"5.{result.digits}f"
    width = max(20, (shutil.get_terminal_size((120, 24)).columns - 14 * len(columns) - 12) // 2)
    lines = []
    for item, cut, *values in zip(items, cuts, *columns.values(), strict=True):
        if keeps(values[0]):
            cells = [value if isinstance(value, str) else format(value, style) for value in values]
            cells[0] += " (cut)" * cut
            texts = " / ".join(item.row.references), item.row.prediction
            lines.append([item.id or item.line, *cells, *(one_line(t, width) for t in texts)])
    own = [column.removeprefix(f"{result.metric}_").title() for column in columns]
    names = ["Score"] if len(columns) == 1 else own
    return text_table([unit, *names, "Reference", "Prediction"], lines)
