"""meaningbert audit"""

import argparse
import json
from typing import Any

from .options import add_column_flags, add_command, add_model_flags, model_options, show_notes


def register(commands: Any) -> None:
    parser = add_command(commands, "audit", run, "Measure a model on labels and sanity checks.")
    add = parser.add_argument
    add("files", nargs="*", metavar="FILE", help="rated or labelled pairs; default: a built-in set")
    add("--split", help="use only this value of a file's split column")
    add("--identical", metavar="FILE", help="control pairs; default: built from the files")
    add("--unrelated", metavar="FILE", help="likewise")
    add("--by", metavar="COLUMN", help="add the figures for each value of this column")
    add("--plot", metavar="FILE.png", help="draw the ratings and controls")
    add("--resamples", type=int, default=1000, help="default: %(default)s")
    add("--seed", type=int, default=0)
    add("--json", action="store_true")
    add_column_flags(parser, labelled=True)
    add_model_flags(parser)


def run(args: argparse.Namespace) -> None:
    from ..auditing.markdown import audit_markdown
    from ..auditing.run import audit_files
    from ..files.labelled import Labelling

    options, labelling = model_options(args), Labelling.among(vars(args))
    controls = {"identical": args.identical, "unrelated": args.unrelated}
    own = labelling, controls, args.split, args.plot, args.resamples, args.seed
    report, notes = audit_files(args.files, options.pop("model", None), *own, **options)
    show_notes(notes)
    facts = report.to_dict(split=args.split, notes=notes)
    print(json.dumps(facts, indent=2) if args.json else audit_markdown(report))
