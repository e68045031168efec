"""meaningbert audit"""

import argparse
import json
from typing import Any

from .check import add_policy_flags
from .options import add_column_flags, add_command, add_model_flags, flag, model_options, show_notes


def register(commands: Any) -> None:
    parser = add_command(commands, "audit", run, "Measure a model on labels and sanity checks.")
    add = parser.add_argument
    add("files", nargs="*", metavar="FILE", help="rated or labelled pairs; default: a built-in set")
    text = "several checkpoints, semscore or nli: test which agrees better"
    add("--models", nargs="+", metavar="MODEL", help=text)
    add("--split", help="use only this value of a file's split column")
    add("--identical", metavar="FILE", help="control pairs; default: built from the files")
    add("--unrelated", metavar="FILE", help="likewise")
    add("--by", metavar="COLUMN", help="add the figures for each value of this column")
    add("--plot", metavar="FILE.png", help="draw the ratings and controls")
    add("--resamples", type=int, default=1000, help="default: %(default)s")
    add("--seed", type=int, default=0)
    add("--json", action="store_true")
    text = "measure `check` instead, by default with open-large-2, and suggest a --max-risk"
    add("--check", action="store_true", help=text)
    add_policy_flags(parser.add_argument_group("with --check"))
    add_column_flags(parser, labelled=True)
    add_model_flags(parser, several="--models")


def run(args: argparse.Namespace) -> None:
    if args.check:
        return _audit_check(args)
    if args.allow or args.deny or args.protect or args.nli_model or args.max_risk is not None:
        raise ValueError("--allow, --deny, --protect, --max-risk and --nli-model need --check.")
    if args.by and not args.files:
        raise ValueError("--by names a column of your files. Pass one, or leave it out.")
    from ..auditing.run import audit_files, named_models
    from ..files.labelled import Labelling

    options, labelling = model_options(args), Labelling.among(vars(args))
    controls = {"identical": args.identical, "unrelated": args.unrelated}
    own = labelling, controls, args.split, args.plot, args.resamples, args.seed
    models = named_models(options.pop("model", None), args.models)
    report = audit_files(args.files, models, *own, **options)
    show_notes(report.notes)
    print(json.dumps(report.to_dict(args.split), indent=2) if args.json else report.to_markdown())


def _audit_check(args: argparse.Namespace) -> None:
    from ..checking import calibration
    from ..checking.policy import Policy
    from ..files.labelled import Labelling

    options = model_options(args)
    if not args.files:
        raise ValueError("--check measures on your own labelled rows. Pass a file of them.")
    unused = [n for n in ("identical", "unrelated", "plot", "by", "models") if getattr(args, n)]
    for name in unused + [name for name in ("metric", "labels") if name in options]:
        raise ValueError(f"{flag(name)} does not go with --check. Leave it out.")
    policy = Policy.of(args.allow, args.deny, args.protect, args.max_risk)
    read = [
        calibration.read_labelled(f, Labelling.among(vars(args)), args.split) for f in args.files
    ]
    show_notes(note for _, notes in read for note in notes)
    from ..checking.checker import load_checker
    from ..corpus.run import ThisProcess, with_progress

    checker = load_checker(nli_model=args.nli_model, policy=policy, progress=False, **options)
    files = []
    for name, (pairs, _) in zip(args.files, read, strict=True):
        done = with_progress(ThisProcess(checker), iter(calibration.as_rows(pairs)), len(pairs))
        risks = [risk for _, result in done for risk in result.columns()["risk"]]
        files.append(
            {"file": name, **calibration.figures(pairs, risks, checker.max_risk, args.seed)}
        )
    if args.json:
        print(json.dumps({"format": 1, "files": files, "hashcode": checker.signature}, indent=2))
    else:
        print(*map(calibration.as_text, files), f"Signature: {checker.signature}", sep="\n")
