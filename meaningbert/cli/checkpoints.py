"""meaningbert checkpoints"""

import argparse
import json
from typing import Any

from ..models.catalog import CHECKPOINTS, DEFAULT
from ..reports.tables import text_table
from .options import add_command


def register(commands: Any) -> None:
    parser = add_command(commands, "checkpoints", run, "List the named checkpoints.")
    parser.add_argument("--json", action="store_true")


def run(args: argparse.Namespace) -> None:
    listed = [
        {"name": name, "megabytes": c.megabytes or None, "terms": c.terms, "status": c.status()}
        for name, c in CHECKPOINTS.items()
    ]
    rows = [
        [f"{name} (default)" if name == DEFAULT else name, f"{size:,} MB" if size else "", *rest]
        for name, size, *rest in map(dict.values, listed)
    ]
    print(
        json.dumps(listed) if args.json else text_table(["Name", "Download", "Terms", "Here"], rows)
    )
