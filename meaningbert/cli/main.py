"""Parses the command line, and turns failures into one line each."""

import argparse
import contextlib
import io
import logging
import os
import sys
import warnings
from collections.abc import Iterator, Sequence

from tqdm import tqdm

from ..basics.options import spelled
from ..basics.version import __version__
from ..reports.tables import one_line
from . import audit, check, checkpoints, compare, explain, score, serve, space, train
from .options import flag

_IF_A_BUG = " (For the traceback, set MEANINGBERT_DEBUG=1.)"


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="meaningbert",
        description="Tells whether a rewrite kept the meaning of its source, from 0 to 100.",
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    for module in (score, check, compare, explain, serve, checkpoints, audit, train, space):
        module.register(commands)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    args = build_parser().parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")

    def advice() -> str:
        saved = args.has_saved_work(args)
        return " Finished work is saved: run the same command to resume." if saved else ""

    with warnings.catch_warnings(), spelled(flag), _showing_notes():
        warnings.showwarning = lambda message, *_, **__: _say("warning", message)
        try:
            status = args.run(args)
            sys.stdout.flush()
        except BrokenPipeError:  # the reader, such as `head`, has all it wants
            with contextlib.suppress(OSError):
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 141
        except (ValueError, TypeError, ImportError) as error:
            if os.environ.get("MEANINGBERT_DEBUG"):
                raise
            _say("error", f"{error}{_IF_A_BUG * isinstance(error, TypeError)}")
            return 1
        except OSError as error:
            _say("error", f"{str(error).rstrip('.')}.{advice()}")
            return 1
        except KeyboardInterrupt:
            _say("error", f"Interrupted.{advice()}")
            return 130
    return status or 0


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tqdm.write(one_line(record.getMessage()), file=sys.stderr)  # above any progress bar


@contextlib.contextmanager
def _showing_notes() -> Iterator[None]:
    logger, handler = logging.getLogger("meaningbert"), _Notes()
    level, logger.handlers = logger.level, [*logger.handlers, handler]
    logger.setLevel(logging.INFO)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)


def _say(level: str, message: object) -> None:
    print(f"meaningbert: {level}: {one_line(message)}", file=sys.stderr)
