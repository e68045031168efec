"""Derives a Hugging Face Space, with a stand-alone metric script, from this package."""

import re
import shlex
import shutil
from pathlib import Path

from ..basics.options import option
from ..basics.project import PACKAGE, project_file
from ..files.atomic import new_folder
from ..models.catalog import CHECKPOINTS
from ..reports.html import render
from ..scoring.registry import METRICS
from .flatten import flatten

GRADIO_VERSION = "6.34.0"
_FRONT_MATTER = """\
---
title: MeaningBERT
{}
tags: [evaluate, metric]
short_description: Did the rewrite keep the meaning of its source?
---

# MeaningBERT

"""
_GRADIO = f'sdk: gradio\nsdk_version: {GRADIO_VERSION}\npython_version: "3.11"\napp_file: app.py'
_STATIC = "sdk: static\napp_file: index.html"
_APP_REQUIREMENTS = """\
# For the app. The metric script loads without these.
chardet>=7.7,<8
jinja2>=3.1
py3langid>=0.4,<1
tabulate[widechars]>=0.9
openpyxl
lxml>=5
pypdfium2>=5
pyromark>=0.10,<1
sentencex>=1.0.32,<2
text2num>=3.1,<4
"""


def export_space(folder: Path, repository: str, static: bool = False) -> None:
    if not re.fullmatch(r"\w[\w.-]*/meaningbert", repository):
        raise ValueError(
            f"{option('repo', repository)} must be OWNER/meaningbert: `evaluate` looks for a "
            "script named after its Space."
        )
    app = () if static else ("app.py", *(metric.script for metric in METRICS.values()))
    files = {name: _read(name) for name in ("LICENSE", "requirements.txt", *app)}
    files |= flatten(_read("meaningbert.py"), repository)
    (citation,) = re.findall(r"^@article.*?^}", _read("meaningbert.py"), re.DOTALL | re.MULTILINE)
    card = render("card.card", repository, CHECKPOINTS, citation)
    files["README.md"] = _FRONT_MATTER.format(_STATIC if static else _GRADIO) + card
    if static:
        files["index.html"] = render("card.page", repository, CHECKPOINTS, citation)
    else:
        files["requirements.txt"] += _APP_REQUIREMENTS
    with new_folder(folder) as draft:
        part, skipped = "weights" * static, shutil.ignore_patterns("__pycache__", "_project")
        shutil.copytree(PACKAGE / part, draft / "meaningbert" / part, ignore=skipped)
        for name, text in files.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_text(text, encoding="utf-8")


def upload_command(folder: Path, repository: str) -> str:
    return shlex.join(["hf", "upload", repository, str(folder), ".", "--repo-type", "space"])


def _read(name: str) -> str:
    return project_file(name).read_text(encoding="utf-8")
