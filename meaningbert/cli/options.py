"""Flags that several commands share."""

import argparse
import logging
import shlex
from collections.abc import Iterable
from typing import Any

from ..models.catalog import DEFAULT, PUBLISHED
from ..scoring.registry import LONG_TEXT_MODES, METRICS

# The status when a command ran well, and the result is not good enough.
FAILED = 3
_FLAG_NAMES = {"checkpoint": "model", "id_column": "id"}
_MODEL_FLAGS: dict[str, dict[str, Any]] = {
    "model": {},
    "metric": {"choices": list(METRICS), "help": "default: meaningbert"},
    "subfolder": {"help": "the model's folder inside its repository"},
    "head": {"help": "linear, clamped, normalized or sigmoid, for a model that names none"},
    "model_revision": {"help": "a Hub branch, tag or commit"},
    "max_length": {"type": int, "help": "token limit; default: the checkpoint's own"},
    "long_text": {
        "choices": LONG_TEXT_MODES,
        "help": "default: passages for our checkpoints and those from train, truncate for others",
    },
    "identical_is_100": {"action": "store_true", "help": "give 100 to an unchanged text"},
    "labels": {"nargs": 3, "metavar": "LABEL", "help": "an NLI model's classes, in its order"},
    "device": {"help": "cpu, cuda, cuda:1, mps; default: a GPU if there is one"},
    "dtype": {
        "choices": ["float32", "int8", "mixed", "bfloat16", "float16"],
        "help": "default: float32; int8 is faster on a CPU",
    },
    "batch_size": {"type": int, "help": "the most pairs in one batch"},
    "engine": {"help": "auto (the default), or an engine such as transformers"},
}
_LABEL_FLAGS: dict[str, dict[str, Any]] = {
    "rating_column": {"metavar": "COLUMN"},
    "scale": {"nargs": 2, "type": float, "metavar": ("MIN", "MAX"), "help": "default: 0 100"},
    "keep": {"nargs": "+", "metavar": "LABEL", "help": "class labels that keep the meaning"},
    "reverse": {"nargs": "+", "metavar": "LABEL", "help": "class labels that reverse it"},
}


class _Store(argparse.Action):
    """Stores a value. A repeated list adds up, and a second file is refused instead of dropped."""

    def __call__(self, parser: Any, namespace: Any, values: Any, typed: str | None = None) -> None:
        earlier = getattr(namespace, self.dest, self.default)
        if typed and earlier is not self.default:
            if self.nargs in ("+", "*"):
                values = [*earlier, *values]
            elif str(self.metavar).startswith(("FILE", "COLUMN")) and values != earlier:
                parser.error(f"{typed} takes one value, but got {earlier} and {values}")
            elif self.dest in ("model", "metric") and (several := parser.get_default("several")):
                parser.error(f"{typed} takes one value. For several, use {several}")
        setattr(namespace, self.dest, values)


def add_command(commands: Any, name: str, run: Any, summary: str) -> argparse.ArgumentParser:
    parser = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
    parser.set_defaults(run=run, has_saved_work=lambda args: False)
    parser.register("action", None, _Store)
    return parser


def add_model_flags(
    parser: argparse.ArgumentParser,
    without: Iterable[str] = (),
    default: str = DEFAULT,
    several: str | None = None,
) -> None:
    """`several` is the command's flag for more than one model."""
    parser.set_defaults(several=several)
    group = parser.add_argument_group("model")
    for name, settings in _MODEL_FLAGS.items():
        if name == "model":
            settings = {"help": f"{', '.join(PUBLISHED)}, a Hub id or a folder; default: {default}"}
        if name not in without:
            group.add_argument(flag(name), default=argparse.SUPPRESS, **settings)


def model_options(args: argparse.Namespace) -> dict[str, Any]:
    return {name: value for name, value in vars(args).items() if name in _MODEL_FLAGS}


def add_column_flags(
    parser: argparse.ArgumentParser, labelled: bool = False, systems: bool = False
) -> None:
    group = parser.add_argument_group("files", "Usual column names are found without flags.")
    group.add_argument("--reference-column", metavar="COLUMN", help="the source texts")
    rewrites: dict[str, Any] = {"help": "the rewrites"}
    if systems:
        rewrites = {"nargs": "+", "help": "one for all files, or one for each system"}
    group.add_argument("--prediction-column", metavar="COLUMN", **rewrites)
    add_encoding_flag(group)
    group.add_argument("--header-row", type=int, metavar="N", help="0 for none; default: detected")
    group.add_argument("--sheet", help="of a workbook; default: the first with data")
    text = "what quote marks in a CSV or TSV file are; default: detected"
    group.add_argument("--quotes", choices=["syntax", "text"], help=text)
    if labelled:
        for name, settings in _LABEL_FLAGS.items():
            group.add_argument(flag(name), **settings)
    else:
        text = "name rows by this column, and join separate files on it"
        group.add_argument("--id", dest="id_column", metavar="COLUMN", help=text)
        text = "with --id: the references are a sample, so leave out the ids that they lack"
        group.add_argument("--ignore-extra-ids", action="store_true", help=text)


def add_encoding_flag(parser: Any) -> None:
    parser.add_argument("--encoding", help="of text files, such as cp1251; default: detected")


def flag(name: str, value: Any = None) -> str:
    """An option as it is typed on the command line."""
    values = (
        []
        if value is None or value is True
        else value
        if isinstance(value, list | tuple)
        else [value]
    )
    return shlex.join(["--" + _FLAG_NAMES.get(name, name).replace("_", "-"), *map(str, values)])


def show_notes(notes: Iterable[str]) -> None:
    for note in notes:
        logging.getLogger(__name__).info(note)
