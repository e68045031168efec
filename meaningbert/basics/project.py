"""Where the project's own files are."""

import os
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent.parent
# `evaluate` fetches only .py files, so the export records here the Space that holds the rest.
SPACE: str | None = None


def project_file(name: str) -> Path:
    """A file from the top of the repository. A wheel carries copies inside the package."""
    return (PACKAGE / "_project" if (PACKAGE / "_project").is_dir() else PACKAGE.parent) / name


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "meaningbert")
