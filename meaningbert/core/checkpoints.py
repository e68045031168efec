"""The named checkpoints, and how a checkpoint's head and token limit are decided."""

import os
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .bundled_files import locate_bundled
from .heads import check_head
from .model_files import ModelFiles, locate

REPOSITORY = "davebulaval/MeaningBERT"
DEFAULT = "large"


@dataclass(frozen=True)
class Checkpoint:
    subfolder: str | None
    head: str | None
    max_length: int
    published: bool = True
    repository: str | None = REPOSITORY


CHECKPOINTS = {
    "large": Checkpoint("large", "clamped", 256),
    "base": Checkpoint("base", None, 256, published=False),
    "v1": Checkpoint(None, "linear", 512),
    "bundled": Checkpoint(None, "clamped", 512, repository=None),
}


def check_name(name: str) -> str:
    if name not in CHECKPOINTS:
        raise ValueError(
            f"Unknown checkpoint {name!r}. The names are {', '.join(CHECKPOINTS)}. For your own "
            "model, pass an existing folder or a Hub id (OWNER/NAME) as checkpoint= or --model."
        )
    if not CHECKPOINTS[name].published:
        others = ", ".join(other for other, known in CHECKPOINTS.items() if known.published)
        raise ValueError(f"The checkpoint {name!r} is not published yet. Use one of: {others}.")
    return name


def name_of(checkpoint: str | os.PathLike[str], subfolder: str | None) -> str | None:
    """The name that a request stands for, or None for the user's own model."""
    if not isinstance(checkpoint, str):
        return None
    if checkpoint in CHECKPOINTS:
        if subfolder and subfolder != CHECKPOINTS[checkpoint].subfolder:
            raise ValueError(
                f"subfolder={subfolder!r} cannot go with the name {checkpoint!r}. "
                "Pass a name alone, or a Hub id or folder as checkpoint= with the subfolder."
            )
        return check_name(checkpoint)
    if checkpoint and Path(checkpoint).expanduser().is_dir():
        return None
    if "/" not in checkpoint and os.sep not in checkpoint:
        return check_name(checkpoint)
    wanted = (checkpoint.lower(), (subfolder or "").strip("/") or None)
    for name, known in CHECKPOINTS.items():
        if known.repository and (known.repository.lower(), known.subfolder) == wanted:
            return check_name(name)
    return None


def locate_named(name: str, revision: str | None) -> ModelFiles:
    known = CHECKPOINTS[name]
    if known.repository is None:
        if revision:
            raise ValueError(f"{name!r} has one fixed revision. Leave model_revision out.")
        return locate_bundled()
    advice = "The checkpoint 'bundled' does not need this repository, but its scores differ."
    return locate(known.repository, known.subfolder, revision, trust_cache=True, advice=advice)


def choose_head(name: str | None, config: Any, requested: str | None) -> str:
    head = requested or _configured_head(config) or (name and CHECKPOINTS[name].head)
    if not head and name is None:
        warnings.warn(
            "This checkpoint names no head, so its logit is read as a score from 0 to 100. If it "
            "is on another scale, pass head='sigmoid' or head='clamped' (--head).",
            stacklevel=3,
        )
    return check_head(head or "linear")


def default_max_length(name: str | None, config: Any) -> int:
    if name is not None:
        return CHECKPOINTS[name].max_length
    bounded = _configured_head(config) not in (None, "linear")
    return getattr(config, "meaningbert_max_length", None) or (256 if bounded else 512)


def _configured_head(config: Any) -> str | None:
    return getattr(config, "meaningbert_output_head", None) or None
