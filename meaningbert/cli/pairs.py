"""The flags that name a command's pairs: one table, or separate files."""

import argparse
import sys
from typing import TYPE_CHECKING

from .options import add_column_flags

if TYPE_CHECKING:
    from ..files.pairs import Pairs


def add_pair_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "file", nargs="?", help="CSV, TSV, JSON, JSON Lines, Parquet, xlsx, or - for standard input"
    )
    add("--references", nargs="+", metavar="FILE", help="tables, or one text a line")
    add("--predictions", metavar="FILE", help="a table, or one text a line")
    add_column_flags(parser)
    parser.set_defaults(has_saved_work=_has_saved_work)


def open_named_pairs(args: argparse.Namespace) -> "Pairs":
    from ..files.pairs import join_pairs, named_by_id, open_pairs, open_side
    from ..files.table import Reading

    reading = Reading.among(vars(args))
    if args.references and args.predictions and args.file is None:
        references = [open_side(path, "reference", reading) for path in args.references]
        return join_pairs(references, open_side(args.predictions, "prediction", reading))
    if args.references or args.predictions:
        raise ValueError("Pass one FILE, or both --references and --predictions.")
    if args.file is None and sys.stdin.isatty():
        raise ValueError("There are no pairs. Pass a FILE, or --references and --predictions.")
    pairs = open_pairs(args.file or "-", reading)
    return named_by_id(pairs, args.id_column) if args.id_column else pairs


def _has_saved_work(args: argparse.Namespace) -> bool:
    from ..corpus.journal import Journal

    return bool(args.output) and Journal(args.output).has_scores()
