"""Flags that several commands share."""

import argparse
import logging
import shlex
from collections.abc import Iterable
from typing import Any

from ..models.catalog import DEFAULT, PUBLISHED
from ..scoring.registry import METRICS

_FLAG_NAMES = {"checkpoint": "model", "id_column": "id"}
_MODEL_FLAGS: dict[str, dict[str, Any]] = {
    "model": {"help": f"{', '.join(PUBLISHED)}, a Hub id or a folder; default: {DEFAULT}"},
    "metric": {"choices": list(METRICS), "help": "default: meaningbert"},
    "subfolder": {"help": "the model's folder inside its repository"},
    "head": {"help": "linear, clamped, normalized or sigmoid, for a model that names none"},
    "model_revision": {"help": "a Hub branch, tag or commit"},
    "max_length": {"type": int, "help": "token limit; default: the checkpoint's own"},
    "long_text": {"choices": ["truncate", "align"], "help": "default: truncate"},
    "identical_is_100": {"action": "store_true", "help": "give 100 to an unchanged text"},
    "labels": {"nargs": 3, "metavar": "LABEL", "help": "an NLI model's classes, in its order"},
    "device": {"help": "cpu, cuda, cuda:1, mps; default: a GPU if there is one"},
    "dtype": {"choices": ["float32", "mixed", "bfloat16", "float16"], "help": "default: float32"},
    "batch_size": {"type": int, "help": "the most pairs in one batch"},
    "engine": {"help": "auto (the default), or an engine such as transformers"},
}
_LABEL_FLAGS: dict[str, dict[str, Any]] = {
    "rating_column": {"metavar": "COLUMN"},
    "scale": {"nargs": 2, "type": float, "metavar": ("MIN", "MAX"), "help": "default: 0 100"},
    "keep": {"nargs": "+", "metavar": "LABEL", "help": "class labels that keep the meaning"},
    "reverse": {"nargs": "+", "metavar": "LABEL", "help": "class labels that reverse it"},
}


def add_command(commands: Any, name: str, run: Any, summary: str) -> argparse.ArgumentParser:
    parser = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
    parser.set_defaults(run=run)
    return parser


def add_model_flags(parser: argparse.ArgumentParser, without: Iterable[str] = ()) -> None:
    group = parser.add_argument_group("model")
    for name, settings in _MODEL_FLAGS.items():
        if name not in without:
            group.add_argument(flag(name), default=argparse.SUPPRESS, **settings)


def model_options(args: argparse.Namespace) -> dict[str, Any]:
    return {name: value for name, value in vars(args).items() if name in _MODEL_FLAGS}


def add_column_flags(parser: argparse.ArgumentParser, labelled: bool = False) -> None:
    group = parser.add_argument_group("files", "Usual column names are found without flags.")
    group.add_argument("--reference-column", metavar="COLUMN", help="the source texts")
    group.add_argument("--prediction-column", metavar="COLUMN", help="the rewrites")
    add_encoding_flag(group)
    if labelled:
        for name, settings in _LABEL_FLAGS.items():
            group.add_argument(flag(name), **settings)
    else:
        text = "join separate files on this column"
        group.add_argument("--id", dest="id_column", metavar="COLUMN", help=text)


def add_encoding_flag(parser: Any) -> None:
    parser.add_argument("--encoding", help="of text files, such as cp1251; default: detected")


def flag(name: str, value: Any = None) -> str:
    """An option as it is typed on the command line."""
    values = [] if value is None else value if isinstance(value, list | tuple) else [value]
    return shlex.join(["--" + _FLAG_NAMES.get(name, name).replace("_", "-"), *map(str, values)])


def show_notes(notes: Iterable[str]) -> None:
    for note in notes:
        logging.getLogger(__name__).info(note)
