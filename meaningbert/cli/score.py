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

from ..presenting import one_line, text_table
from ..scorers import resolve_scorer
from .options import add_column_flags, add_command, add_model_flags, model_options, show_notes

if TYPE_CHECKING:
    from ..core.results import Result
    from ..corpus.run import Backend
    from ..files.pairs import FileRow, Pairs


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
    from ..files.writers import check_output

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
    from ..corpus.run import progress_bar, score_to_file

    backend = _backend(args)
    if args.output:
        with score_to_file(pairs, backend, args.output, keeps) as saved:
            _present(args, pairs, backend, saved, keeps, pairs.read())
        return
    results = []
    with progress_bar(len(items)) as bar:
        for chunk, result in backend.score((item.row for item in items), len(items)):
            results.append(result)
            bar.update(len(chunk))
    _present(args, pairs, backend, results, keeps, items)


def _open(args: argparse.Namespace) -> "Pairs":
    from ..files.pairs import join_pairs, open_pairs

    columns = args.reference_column, args.prediction_column
    if args.references and args.predictions and args.file is None:
        return join_pairs(args.references, args.predictions, *columns, args.id)
    if args.references or args.predictions or args.id:
        raise ValueError("Pass one FILE, or both --references and --predictions, which --id joins.")
    if args.file is None and sys.stdin.isatty():
        raise ValueError("Nothing to score. Pass a FILE, or --references and --predictions.")
    return open_pairs(args.file or "-", *columns)


def _backend(args: argparse.Namespace) -> "Backend":
    from ..core.runtime import check_count
    from ..corpus.run import ThisProcess

    options = {"metric": "meaningbert", **model_options(args)}
    if args.ray:
        from ..corpus.cluster import RayCluster

        return RayCluster(args.ray, check_count("--workers", args.workers), options)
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
        if args.id:
            extra = {"ids": [item.id for item in items], "missing_ids": pairs.missing_ids}
        if filtered:
            extra["kept"] = [row for row, score in enumerate(whole.scores) if keeps(score)]
        print(json.dumps({**whole.to_dict(), **extra}))
        return
    if not args.output:
        print(_table(whole, items, keeps, "Id" if args.id else pairs.tables[-1].unit.title()), "\n")
    mean = f"{total / rows:.{4 if kind.metric == 'semscore' else 2}f}" if rows else "n/a"
    print(
        f"Mean {'entailment' if kind.metric == 'nli' else kind.metric}: {mean} over {rows:,} rows"
    )
    if args.output or filtered:
        print(f"Wrote {kept:,} rows to {args.output}" if args.output else f"Kept {kept:,} rows")
    print(f"Signature: {backend.signature}")


def _table(
    result: "Result", items: Iterable["FileRow"], keeps: Callable[[float], bool], unit: str
) -> str:
    columns = result.columns()
    cuts = columns.pop(f"{result.metric}_truncated")
    style = ".4f" if result.metric == "semscore" else "5.1f"
    width = max(20, (shutil.get_terminal_size((120, 24)).columns - 14 * len(columns) - 12) // 2)
    lines = []
    for item, cut, *values in zip(items, cuts, *columns.values(), strict=True):
        if keeps(values[0]):
            cells = [value if isinstance(value, str) else format(value, style) for value in values]
            cells[0] += " (cut)" * cut
            texts = " / ".join(item.row.references), item.row.prediction
            lines.append([item.id or item.line, *cells, *(one_line(t, width) for t in texts)])
    names = ["Score"] if len(columns) == 1 else [c.removeprefix("nli_").title() for c in columns]
    return text_table([unit, *names, "Reference", "Prediction"], lines)
