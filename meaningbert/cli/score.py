"""meaningbert score"""

import argparse
import functools
import itertools
import json
import math
import shutil
import statistics
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..basics.wording import counted
from ..reports.tables import one_line, text_table
from ..scoring.registry import DEFAULT_METRIC, resolve_scorer, scorer_type
from ..scoring.signature import with_inputs
from .options import FAILED, add_command, add_model_flags, model_options, show_notes
from .pairs import add_pair_flags, open_named_pairs
from .scoring import add_ray_flags, backend_for

if TYPE_CHECKING:
    from ..corpus.run import Backend
    from ..corpus.tally import Tally
    from ..files.pairs import FileRow, Pairs
    from ..scoring.result import Result

_RESAMPLES = 10_000


def register(commands: Any) -> None:
    parser = add_command(commands, "score", run, "Score a table of pairs, or separate files.")
    add_pair_flags(parser)
    add = parser.add_argument
    add("--output", type=Path, metavar="FILE", help="write rows with scores; resumes if stopped")
    add("--min-score", type=float, default=-math.inf, help="keep only rows at or above this")
    add("--max-score", type=float, default=math.inf, help="keep only rows at or below this")
    add("--by", metavar="COLUMN", help="add the mean for each value of this column")
    add("--fail-under", type=float, metavar="N", help="exit 3 if the mean is below this")
    add("--json", action="store_true", help="print the metric's result")
    add_ray_flags(parser)
    add_model_flags(parser)


def run(args: argparse.Namespace) -> int:
    from ..files.ids import labels_by_row
    from ..files.writing import check_output

    def keeps(score: float) -> bool:
        return args.min_score <= score <= args.max_score

    if not args.min_score <= args.max_score:
        raise ValueError("--min-score is above --max-score, so no row would be kept. Swap them.")
    pairs = open_named_pairs(args)
    if args.output:
        check_output(args.output, (table.source.path for table in pairs.tables))
    show_notes(pairs.notes)
    labels = args.by and labels_by_row(pairs.tables, args.by, "by")
    # With nowhere to save work, a broken row should stop the run before any is done.
    items = pairs.read() if args.output else list(pairs.read())
    from ..corpus.run import scored, write_scored
    from ..corpus.tally import Tally

    backend = _backend(args)
    with scored(pairs, backend, args.output) as results:
        tally = Tally(results(), (item.row for item in pairs.read()))
        signature = with_inputs(backend.signature, tally.nrefs)
        if args.output:
            write_scored(pairs, results, args.output, keeps, signature=signature)
        flagged = replace(backend.result_type.joined([], ""), signature=signature)
        _present(args, pairs, flagged, tally, results(), keeps, items, labels)
    if args.fail_under is not None and not tally.mean >= args.fail_under:
        show_notes([f"The mean, {tally.mean:.4f}, is not at least {args.fail_under:g}."])
        return FAILED
    return 0


def _backend(args: argparse.Namespace) -> "Backend":
    options = {"metric": DEFAULT_METRIC, **model_options(args)}
    load = functools.partial(resolve_scorer, progress=False, **options)
    return backend_for(args, load, scorer_type(options["metric"]).result_type)


def _present(
    args: argparse.Namespace,
    pairs: "Pairs",
    flagged: "Result",
    tally: "Tally",
    results: Iterable["Result"],
    keeps: Callable[[float], bool],
    items: Iterable["FileRow"],
    labels: dict[str | int, str] | None,
) -> None:
    """`flagged` is empty, and collects the rows that were blank or cut."""
    from ..auditing import paired
    from ..scoring.notices import ROWS_SAMPLED, notices_of, paragraph_advice

    kind, signature, groups = type(flagged), flagged.signature, defaultdict(list)
    joined = len(pairs.tables) > 1
    keys = ((joined and item.id) or number for number, item in enumerate(pairs.read(), 1))
    if args.json or not args.output:
        whole = kind.joined(results, signature)
        results = [whole]
    rows = kept = 0
    for result in results:
        flagged.blank.extend(rows + row for row in result.blank)
        flagged.truncated.extend(rows + row for row in result.truncated)
        rows, kept = rows + len(result.scores), kept + sum(map(keeps, result.scores))
        if labels:
            for score, key in zip(result.scores, keys, strict=False):
                groups[labels[key]].append(score)
    means = {g: {"rows": len(s), "mean": statistics.fmean(s)} for g, s in sorted(groups.items())}
    mean, style, interval = tally.mean, f".{max(2, kind.digits)}f", None
    if (sources := len(tally.sizes)) > 1:
        draws = paired.bootstrap_means(tally.totals[None], tally.sizes, _RESAMPLES, seed=0)
        interval = paired.interval(draws)
    sample = list(itertools.islice(pairs.read(), ROWS_SAMPLED))
    texts = [item.row for item in sample]
    show_notes(paragraph_advice(signature, texts))

    def name(row: int) -> str:
        return sample[row].name(pairs.tables[-1].unit) if row < len(sample) else f"pair {row + 1}"

    for notice in notices_of(flagged, texts, name, rows):
        warnings.warn(notice, stacklevel=1)
    filtered = math.isfinite(args.min_score) or math.isfinite(args.max_score)
    if args.json:
        extra: dict[str, Any] = {"interval": interval}
        if args.id_column:
            extra |= {"ids": [item.id for item in items], "missing_ids": pairs.missing_ids}
        if filtered:
            extra["kept"] = [row for row, score in enumerate(whole.scores) if keeps(score)]
        if args.by:
            extra["groups"] = means
        print(json.dumps({**whole.to_dict(), **extra}))
        return
    if not args.output:
        print(
            _table(whole, items, keeps, "Id" if args.id_column else pairs.tables[-1].unit.title()),
            "\n",
        )
    if args.by:
        lines = [
            [label, group["rows"], format(group["mean"], style)] for label, group in means.items()
        ]
        print(text_table([args.by, "Rows", "Mean"], lines), "\n")
    print(
        f"Mean {kind.label}: {format(mean, style) if rows else 'n/a'} over {counted(rows, 'row')}"
    )
    if interval:
        few = f" (too narrow, from only {sources} sources)" * (sources < paired.FEW_UNITS)
        print(f"95 % interval: {interval[0]:{style}} to {interval[1]:{style}}{few}")
    elif rows:
        show_notes(["All rows have one source, so their mean has no interval."])
    if args.output or filtered:
        left = counted(kept, "row")
        print(f"Wrote {left} to {args.output}" if args.output else f"Kept {left}")
    print(f"Signature: {signature}")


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
