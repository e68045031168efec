"""meaningbert explain"""

import argparse
import json
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .options import add_command, add_encoding_flag, add_model_flags, model_options, show_notes

if TYPE_CHECKING:
    from ..documents.document import Document


def register(commands: Any) -> None:
    parser = add_command(commands, "explain", run, "Show what a rewrite kept and changed.")
    parser.add_argument(
        "source",
        help="a document (Word, PDF, Markdown, HTML, text), or with --text the text itself",
    )
    parser.add_argument("rewrite", help="likewise")
    parser.add_argument("--text", action="store_true", help="take the two arguments as text")
    parser.add_argument("--nli-model", help="the model that finds direction and contradiction")
    parser.add_argument("--json", action="store_true", help="print the groups with their offsets")
    add_encoding_flag(parser)
    add_model_flags(parser, without=("metric", "labels", "long_text"))


def run(args: argparse.Namespace) -> None:
    texts = args.source, args.rewrite
    documents = None if args.text else [_read(path, args.encoding) for path in texts]
    from ..checking.calls import explain, explain_documents

    options = {"nli_model": args.nli_model, **model_options(args)}
    result = explain_documents(documents, **options) if documents else explain(*texts, **options)
    colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    print(json.dumps(result.to_dict(), indent=2) if args.json else result.as_text(colour))


def _read(path: str, encoding: str | None) -> "Document":
    from ..documents.reading import read_document

    if not os.path.isfile(path):
        raise ValueError(f"{path[:80]} is not a file. Check the path, or add --text to pass text.")
    show_notes((document := read_document(Path(path), encoding)).notes)
    return document
