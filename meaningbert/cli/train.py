"""meaningbert train, and meaningbert merge"""

import argparse
import dataclasses
from pathlib import Path
from typing import Any

from ..training.settings import Settings
from .options import add_column_flags, add_command, flag, show_notes


class _Given(argparse.Action):
    """Keeps what was typed apart from the defaults, which an earlier checkpoint may replace."""

    def __call__(self, parser: Any, namespace: Any, values: Any, typed: str | None = None) -> None:
        namespace.given = namespace.given | {self.dest: True if self.nargs == 0 else values}


def register(commands: Any) -> None:
    parser = add_command(commands, "train", run_train, "Train a checkpoint on your own labels.")
    parser.set_defaults(has_saved_work=lambda args: any(Path(args.output).glob("*/*/saved-whole")))
    parser.add_argument("files", nargs="+", metavar="FILE", help="rated or labelled pairs")
    parser.add_argument("--output", required=True, metavar="DIR", help="a new folder")
    parser.set_defaults(given={})
    for field in dataclasses.fields(Settings):
        text = field.metadata["help"] + (" (default: %(default)s)" if field.default else "")
        is_switch = isinstance(field.default, bool)
        kind: dict[str, Any] = {"nargs": 0} if is_switch else {"type": field.type}
        parser.add_argument(
            flag(field.name), action=_Given, default=field.default, help=text, **kind
        )
    add_column_flags(parser, labelled=True)
    parser = add_command(commands, "merge", run_merge, "Make a plain checkpoint of an adapter.")
    parser.add_argument("checkpoint", help="a trained folder, or bundled")
    parser.add_argument("output", help="a new folder")


def run_train(args: argparse.Namespace) -> None:
    from ..files.labelled import Labelling
    from ..training.run import train_files

    trained = train_files(args.files, args.output, Labelling.among(vars(args)), args.given)
    print(f"Audit on the {trained.split} split:\n\n{trained.to_markdown()}")
    show_notes([f"Saved. Score with --model {args.output}"])


def run_merge(args: argparse.Namespace) -> None:
    from ..training.model import merge

    merge(args.checkpoint, args.output)
    show_notes([f"Wrote {args.output}."])
