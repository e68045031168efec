"""Chooses a wheel's adapters and licence, and copies in the top-level files that it needs.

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


def _adapters(root: str) -> list[Path]:
    terms = sorted(Path(root).glob("meaningbert/weights/*/TERMS.md"))
    return [
        t.parent
        for t in terms
        if not (_is_commercial() and "licenses/by-nc" in t.read_text("utf-8"))
    ]


class Licence(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        metadata["license"] = "MIT AND CC-BY-SA-4.0" + " AND CC-BY-NC-SA-4.0" * (
            not _is_commercial()
        )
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
        build_data["force_include"].update({n: f"meaningbert/_project/{n}" for n in names})
        for folder in _adapters(self.root):
            build_data["force_include"][str(folder)] = f"meaningbert/weights/{folder.name}"
