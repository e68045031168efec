"""Chooses an archive's adapters and licence, and copies into a wheel the top-level files it needs.

With MEANINGBERT_COMMERCIAL=1, the non-commercial adapters are left out.
"""

import os
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface

FILES = ("meaningbert.py", "app.py", "README.md", "LICENSE", "requirements.txt", "metrics/*/*.py")


def _is_commercial() -> bool:
    if (value := os.environ.get("MEANINGBERT_COMMERCIAL", "")) not in ("", "0", "1"):
        raise ValueError(f"Set MEANINGBERT_COMMERCIAL to 1 or 0, not {value!r}.")
    return value == "1"


def _is_non_commercial(folder: Path) -> bool:
    return "licenses/by-nc" in (folder / "TERMS.md").read_text("utf-8")


def _adapters(root: str) -> list[Path]:
    folders = [terms.parent for terms in sorted(Path(root).glob("meaningbert/weights/*/TERMS.md"))]
    return [folder for folder in folders if not (_is_commercial() and _is_non_commercial(folder))]


class Licence(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        restricted = any(map(_is_non_commercial, _adapters(self.root)))
        metadata["license"] = "MIT AND CC-BY-SA-4.0" + " AND CC-BY-NC-SA-4.0" * restricted
        terms = (f"meaningbert/weights/{folder.name}/TERMS.md" for folder in _adapters(self.root))
        metadata["license-files"] = ["LICENSE", *terms]


class ProjectFiles(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # An editable install reads them from the checkout, where copies would go stale.
        if version == "editable":
            if _is_commercial():
                raise ValueError("An editable install has every adapter. Install without -e.")
            return
        paths = (path for pattern in FILES for path in Path(self.root).glob(pattern))
        names = [path.relative_to(self.root).as_posix() for path in paths]
        if self.target_name == "wheel":
            build_data["force_include"].update({n: f"meaningbert/_project/{n}" for n in names})
        for folder in _adapters(self.root):
            build_data["force_include"][str(folder)] = f"meaningbert/weights/{folder.name}"
