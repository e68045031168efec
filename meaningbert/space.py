"""Derives a Hugging Face Space, with a stand-alone metric script, from this package."""

import re
import shlex
import shutil
import tempfile
from pathlib import Path

from . import _SCRIPTS, _project_file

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
_APP_REQUIREMENTS = "# For the app. The metric script loads without these.\nopenpyxl\nsentencex\n"
_GUARDED_IMPORTS = re.compile(
    r"^# Indented.*\ntry:\n((?: +from .*\n)+)except .*\n.*\n", re.MULTILINE
)


def export_space(folder: Path, repository: str) -> None:
    if not re.fullmatch(r"\w[\w.-]*/meaningbert", repository):
        raise ValueError(
            f"--repo {repository!r} must be OWNER/meaningbert: `evaluate` looks for a script named "
            "after its Space."
        )
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise ValueError(f"{folder} already exists and will not be overwritten. Name a new folder.")
    package = Path(__file__).parent
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        staged = Path(scratch, "space")
        skipped = shutil.ignore_patterns("__pycache__", "_project")
        shutil.copytree(package, staged / "meaningbert", ignore=skipped)
        modules = sorted(
            path for path in (package / "core").glob("*.py") if path.stem != "__init__"
        )
        files = {path.name: path.read_text(encoding="utf-8") for path in modules}
        files["bundled_files.py"] = files["bundled_files.py"].replace(
            "SPACE: str | None = None", f'SPACE: str | None = "{repository}"'
        )
        files |= {name: _read(name) for name in ("app.py", "LICENSE", *_SCRIPTS.values())}
        files["meaningbert.py"] = _stand_alone(files["meaningbert.py"], [m.stem for m in modules])
        files["requirements.txt"] = _read("requirements.txt") + _APP_REQUIREMENTS
        files["README.md"] = _FRONT_MATTER + metric_card()
        for name, text in files.items():
            (staged / name).parent.mkdir(parents=True, exist_ok=True)
            (staged / name).write_text(text, encoding="utf-8")
        staged.replace(folder)


def upload_command(folder: Path, repository: str) -> str:
    return shlex.join(["hf", "upload", repository, str(folder), ".", "--repo-type", "space"])


def metric_card() -> str:
    """The README, less the images and links that work only in the repository."""
    text = re.sub(r"\A---\n.*?\n---\n+", "", _read("README.md"), flags=re.DOTALL)
    text = re.sub(r"!\[[^\]]*\]\((?!http)[^)]*\)\n*", "", text)
    return re.sub(r"\[([^\]]*)\]\((?!http)[^)]*\)", r"\1", text)


def _stand_alone(script: str, modules: list[str]) -> str:
    """Import the flat copies of the core, naming each one so that `evaluate` fetches it."""

    def relative(match: re.Match[str]) -> str:
        fetched = "".join(f"from .{module} import __name__ as _\n" for module in modules)
        return fetched + re.sub(r" +from meaningbert\.core", "from ", match[1])

    return _GUARDED_IMPORTS.sub(relative, script)


def _read(name: str) -> str:
    return _project_file(name).read_text(encoding="utf-8")
