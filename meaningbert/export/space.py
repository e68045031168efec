"""Derives a Hugging Face Space, with a stand-alone metric script, from this package."""

import re
import shlex
import shutil
from pathlib import Path

from ..basics.options import option
from ..basics.project import PACKAGE, project_file
from ..files.atomic import new_folder
from ..scoring.registry import METRICS
from .flatten import flatten

GRADIO_VERSION = "6.34.0"
_FRONT_MATTER = f"""\
---
title: MeaningBERT
sdk: gradio
sdk_version: {GRADIO_VERSION}
python_version: "3.11"
app_file: app.py
tags: [evaluate, metric]
short_description: Did the rewrite keep the meaning of its source?
---

"""
_APP_REQUIREMENTS = """\
# For the app. The metric script loads without these.
chardet>=7.7,<8
jinja2>=3.1
tabulate[widechars]>=0.10
openpyxl
sentencex
"""


def export_space(folder: Path, repository: str) -> None:
    if not re.fullmatch(r"\w[\w.-]*/meaningbert", repository):
        raise ValueError(
            f"{option('repo', repository)} must be OWNER/meaningbert: `evaluate` looks for a "
            "script named after its Space."
        )
    copied = ("app.py", "LICENSE", *(metric.script for metric in METRICS.values()))
    files = {name: _read(name) for name in copied} | flatten(_read("meaningbert.py"), repository)
    files["requirements.txt"] = _read("requirements.txt") + _APP_REQUIREMENTS
    files["README.md"] = _FRONT_MATTER + metric_card()
    with new_folder(folder) as draft:
        skipped = shutil.ignore_patterns("__pycache__", "_project")
        shutil.copytree(PACKAGE, draft / "meaningbert", ignore=skipped)
        for name, text in files.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_text(text, encoding="utf-8")


def upload_command(folder: Path, repository: str) -> str:
    return shlex.join(["hf", "upload", repository, str(folder), ".", "--repo-type", "space"])


def metric_card() -> str:
    """The README, less the images and links that work only in the repository."""
    text = re.sub(r"\A---\n.*?\n---\n+", "", _read("README.md"), flags=re.DOTALL)
    text = re.sub(r"!\[[^\]]*\]\((?!http)[^)]*\)\n*", "", text)
    return re.sub(r"\[([^\]]*)\]\((?!http)[^)]*\)", r"\1", text)


def _read(name: str) -> str:
    return project_file(name).read_text(encoding="utf-8")
