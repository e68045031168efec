"""Copies the top-level files that an installed package needs into the wheel."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

FILES = ("meaningbert.py", "app.py", "README.md", "LICENSE", "requirements.txt", "metrics/*/*.py")


class ProjectFiles(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # An editable install reads them from the checkout, where copies would go stale.
        if version != "editable":
            paths = (path for pattern in FILES for path in Path(self.root).glob(pattern))
            names = [path.relative_to(self.root).as_posix() for path in paths]
            build_data["force_include"].update({n: f"meaningbert/_project/{n}" for n in names})
