"""Finds the adapter of the `bundled` checkpoint."""

from pathlib import Path

import huggingface_hub as hub

from .model_files import (
    ADAPTER_FILE,
    ModelFiles,
    ModelUnavailableError,
    describe_failure,
    hash_files,
)

FILES = ("config.json", ADAPTER_FILE)
# A name keeps its scores, so these files never change. New weights get a new name.
SHA256 = "2de8884fc04266b4769da15949b81f7eebde49f8080e07021c20fb9df9949bd3"
# `evaluate` fetches only .py files, so export-space records here the Space that holds the rest.
SPACE: str | None = None


def locate_bundled() -> ModelFiles:
    folder = _from_space(SPACE) if SPACE else Path(__file__).parent.parent / "bundled"
    if not _is_intact(folder):
        raise ValueError(
            f"The files of 'bundled' in {folder} are missing or differ from the released ones. "
            "Reinstall MeaningBERT, or upload the exported Space again."
        )
    return ModelFiles(folder, "bundled")


def _is_intact(folder: Path) -> bool:
    return hash_files([folder / name for name in FILES]) == SHA256


def _from_space(space: str) -> Path:
    paths = [f"meaningbert/bundled/{name}" for name in FILES]
    cached = hub.try_to_load_from_cache(space, paths[0], repo_type="space")
    if isinstance(cached, str) and _is_intact(Path(cached).parent):
        return Path(cached).parent
    try:
        fetched = [hub.hf_hub_download(space, path, repo_type="space") for path in paths]
    except Exception as error:
        raise ModelUnavailableError(
            f"Could not fetch 'bundled' from the Space {space}: {describe_failure(error)}. "
            "Check your connection, or install the package, which includes it."
        ) from None
    return Path(fetched[0]).parent
