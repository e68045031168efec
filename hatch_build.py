"""Copies the top-level files that an installed package needs into the wheel."""

from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

FILES = (
    "meaningbert.py",
    "app.py",
    "README.md",
    "LICENSE",
    "requirements.txt",
    "metrics/nli/nli.py",
    "metrics/semscore/semscore.py",
)


class ProjectFiles(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # An editable install reads them from the checkout, where copies would go stale.
        if version != "editable":
            build_data["force_include"].update({f: f"meaningbert/_project/{f}" for f in FILES})
