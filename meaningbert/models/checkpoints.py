"""Finds a model's files, in the package, a folder or on the Hub, and says which ones they are."""

import functools
import json
import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..basics.options import option
from ..basics.project import PACKAGE, SPACE
from . import hub
from .folders import ADAPTER_FILE, hash_model, missing_part


@dataclass(frozen=True)
class Checkpoint:
    """`location` is a Hub id or a folder. With none, the files are in the package's weights/NAME.

    One with a `name` stays on the commit that it first loaded, and one with a `sha256` refuses
    other files. `head` serves where the config names none.
    """

    location: str | os.PathLike[str] | None = None
    subfolder: str | None = None
    revision: str | None = None
    sha256: str | None = None
    name: str | None = None
    head: str | None = None
    max_length: int | None = None
    terms: str = ""
    megabytes: int = 0
    summary: str = ""
    published: bool = True
    advice: str = ""

    @property
    def folder(self) -> Path | None:
        """Where a checkpoint that is the user's own folder has its files."""
        is_folder = self.location and not self.name and Path(self.location).expanduser().is_dir()
        return Path(self.location or "", self.subfolder or "").expanduser() if is_folder else None

    @property
    def facts(self) -> str:
        terms = f"{self.terms}, non-commercial" if "-NC" in self.terms else self.terms
        return f"{self.megabytes:,} MB, {terms}" if self.published else "not published yet"

    def status(self) -> str:
        """Whether it can be used with no download. Nothing is fetched."""
        config = PACKAGE / "weights" / str(self.name) / "config.json"
        if not self.published:
            return "not published"
        if self.location:
            place = os.fspath(self.location), self.subfolder or "", "*"
        elif config.is_file():
            adapter = json.loads(config.read_bytes())["meaningbert_adapter"]
            place = adapter["backbone"], "", adapter["revision"]
        else:
            return "not installed"
        return "cached" if hub.is_cached(*place) else "not cached"

    def locate(self) -> "ModelFiles":
        if self.location and not self.folder:
            return self._fetch(os.fspath(self.location))
        if self.revision:
            raise ValueError(f"Leave {option('model_revision')} out: it is for Hub models.")
        folder = (self.folder or self._shipped()).resolve()
        files = ModelFiles(folder, folder.name, self)
        if self.sha256 and not files.sha256.startswith(self.sha256):
            fix = "Reinstall MeaningBERT" if self.name else "Put the original files back"
            raise ValueError(f"The model in {folder} has changed, so its scores would. {fix}.")
        if missing := missing_part(folder):
            raise ValueError(
                f"{folder} has no {missing}. Pass the folder that a model and its tokenizer "
                "were saved to."
            )
        return files

    def _shipped(self) -> Path:
        if not self.name:
            raise ValueError("The model is an empty text. Pass a name, a Hub id or a folder.")
        if SPACE is None:
            if not (PACKAGE / "weights" / self.name).is_dir():
                raise ValueError(
                    f"{self.name!r} is under {self.terms}, and this installation was built without "
                    "it. Use 'open-large-2', or install again without MEANINGBERT_COMMERCIAL."
                )
            return PACKAGE / "weights" / self.name
        paths = [f"meaningbert/weights/{self.name}/{n}" for n in (ADAPTER_FILE, "config.json")]
        with hub.fetching(f"{self.name!r} of the Space {SPACE}"):
            return [hub.fetch_file(SPACE, path, repo_type="space") for path in paths][-1].parent

    def _fetch(self, repository: str) -> "ModelFiles":
        if repository != self.location or not re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", repository):
            raise ValueError(
                f"{repository!r} is not a folder, nor a Hub id like OWNER/NAME. Check the path."
            )
        prefix = f"{self.subfolder.strip('/')}/" if self.subfolder else ""
        label = f"{repository}/{prefix}".rstrip("/")
        with hub.fetching(label, self.advice):
            snapshot = hub.fetch_model(repository, prefix, self.revision, stays=bool(self.name))
        return ModelFiles(snapshot / prefix, label, self, snapshot.name)


@dataclass(frozen=True)
class ModelFiles:
    folder: Path
    name: str
    checkpoint: Checkpoint
    commit: str | None = None

    @functools.cached_property
    def sha256(self) -> str:
        return hash_model(self.folder)[:12]

    def identity(self) -> dict[str, str]:
        """Signature fields that pin the weights."""
        pin = {"revision": self.commit[:12]} if self.commit else {"sha256": self.sha256}
        return {"model": self.name, **pin}

    def optional_file(self, name: str) -> Path | None:
        """A further file of this model, or None if it has none of that name."""
        if self.commit:
            with hub.fetching(f"{name} of {self.name}"):
                hub.fetch_if_present(str(self.checkpoint.location), name, self.commit)
        return self.folder / name if (self.folder / name).is_file() else None

    def __reduce__(self) -> tuple[Any, ...]:
        # Another machine has its own cache, and another process its own working folder.
        same = replace(self.checkpoint, revision=self.commit)
        return Checkpoint.locate, (same if self.commit or same.name else Checkpoint(self.folder),)
