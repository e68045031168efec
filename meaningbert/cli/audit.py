"""meaningbert audit"""

import argparse
import json
from typing import Any

from .options import (
    add_column_flags,
    add_command,
    add_model_flags,
    labelling_options,
    model_options,
    show_notes,
)

_OWN_FLAGS = ("split", "identical", "unrelated", "plot", "resamples", "seed")


def register(commands: Any) -> None:
    parser = add_command(commands, "audit", run, "Measure a model on labels and sanity checks.")
    add = parser.add_argument
    add("files", nargs="*", metavar="FILE", help="rated or labelled pairs; default: a built-in set")
    add("--split", help="use only this value of a file's split column")
    add("--identical", metavar="FILE", help="control pairs; default: built from the files")
    add("--unrelated", metavar="FILE", help="likewise")
    add("--plot", metavar="FILE.png", help="draw the ratings and controls")
    add("--resamples", type=int, default=1000, help="default: %(default)s")
    add("--seed", type=int, default=0)
    add("--json", action="store_true")
    add_column_flags(parser, labelled=True)
    add_model_flags(parser)


def run(args: argparse.Namespace) -> None:
    from ..auditing.markdown import audit_markdown
    from ..auditing.report import audit

    own = {name: getattr(args, name) for name in _OWN_FLAGS}
    report = audit(args.files, **own, **labelling_options(args), **model_options(args))
    show_notes(report["notes"])
    print(json.dumps(report, indent=2) if args.json else audit_markdown(report))
