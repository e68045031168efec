"""meaningbert demo, and meaningbert export-space"""

import argparse
import os
from pathlib import Path
from typing import Any

from ..basics.extras import require
from ..models.catalog import DEFAULT
from .options import add_command, add_model_flags, model_options, show_notes


def register(commands: Any) -> None:
    parser = add_command(commands, "demo", run_demo, "Serve the web demo.")
    add = parser.add_argument
    add("--offer", nargs="+", metavar="MODEL", help="other checkpoints to list; default: the names")
    # A Space sets this variable.
    add(
        "--host",
        default=os.environ.get("GRADIO_SERVER_NAME", "127.0.0.1"),
        help="default: loopback",
    )
    add("--port", type=int, help="default: the first free one from 7860")
    add_model_flags(parser, without=("metric", "labels", "long_text"))
    parser = add_command(commands, "export-space", run_export, "Write a Hugging Face Space.")
    parser.add_argument("folder", type=Path, metavar="DIR", help="a new folder")
    parser.add_argument("--repo", required=True, metavar="OWNER/meaningbert")
    parser.add_argument(
        "--static", action="store_true", help="the metric and its card, with no app"
    )


def run_demo(args: argparse.Namespace) -> None:
    require("gradio", "demo")
    from ..demo.models import Models
    from ..demo.page import serve

    options = model_options(args)
    serve(Models(options.pop("model", DEFAULT), args.offer, options), args.host, args.port)


def run_export(args: argparse.Namespace) -> None:
    from ..export.space import export_space, upload_command

    export_space(args.folder, args.repo, args.static)
    show_notes([f"Wrote {args.folder}. Upload that folder with:"])
    print(upload_command(args.folder, args.repo))
