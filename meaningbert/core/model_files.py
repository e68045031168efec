"""Finds a model's files, in a folder or on the Hub, and says exactly which ones they are."""

import contextlib
import hashlib
import json
import os
import queue
import re
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import huggingface_hub as hub

ADAPTER_FILE = "adapter.safetensors"
_WEIGHTS = (
    "model.safetensors",
    "model.safetensors.index.json",
    "pytorch_model.bin",
    "pytorch_model.bin.index.json",
    ADAPTER_FILE,
)
VOCABULARIES = (
    "tokenizer.json",
    "vocab.txt",
    "vocab.json",
    "spm.model",
    "spiece.model",
    "sentencepiece.bpe.model",
    "tokenizer.model",
)
_TOKENIZER_SETTINGS = (
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "merges.txt",
    "chat_template.jinja",
    "generation_config.json",
)
_SECONDS_TO_CHECK_CACHE = 1.5
_SECONDS_TO_REACH_HUB = 20.0


class ModelUnavailableError(ValueError, OSError):
    """A model's files could not be fetched."""


@dataclass(frozen=True)
class ModelFiles:
    folder: Path
    name: str
    repository: str | None = None
    commit: str | None = None

    def identity(self) -> dict[str, str]:
        """Signature fields that pin the weights."""
        if self.commit:
            return {"model": self.name, "revision": self.commit[:12]}
        names = ("config.json", *_TOKENIZER_SETTINGS, *VOCABULARIES, *_weight_files(self.folder))
        return {"model": self.name, "sha256": hash_files([self.folder / n for n in names])[:12]}

    def optional_file(self, name: str) -> Path | None:
        """A further file of this model, or None if it has none of that name."""
        path = self.folder / name
        if not path.is_file() and self.repository and self.commit:
            _download(self.repository, self.commit, name)
        return path if path.is_file() else None


def locate(
    model: str | os.PathLike[str],
    subfolder: str | None = None,
    revision: str | None = None,
    *,
    trust_cache: bool = False,
    advice: str = "",
) -> ModelFiles:
    """Find a folder, or fetch a Hub model. With `trust_cache`, a cached copy needs no request."""
    name = os.fspath(model)
    path = Path(name).expanduser()
    if name and path.is_dir():
        folder = path / (subfolder or "")
        if revision:
            raise ValueError(f"model_revision applies to Hub models, and {name} is a folder.")
        if missing := _missing_part(folder):
            raise ValueError(
                f"{folder} has no {missing}. Pass the folder that a model and its tokenizer "
                "were saved to."
            )
        return ModelFiles(folder, folder.resolve().name)
    if not isinstance(model, str) or not re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", name):
        raise ValueError(f"{name!r} is not a folder, nor a Hub id like OWNER/NAME. Check the path.")
    prefix = f"{subfolder.strip('/')}/" if subfolder else ""
    label = f"{name}/{prefix}".rstrip("/")
    try:
        folder, commit = _fetch(name, prefix, revision or "main", trust_cache)
    except Exception as error:  # each huggingface_hub release has its own HTTP client's errors
        raise ModelUnavailableError(
            f"Could not fetch {label} from the Hugging Face Hub: {describe_failure(error)}. "
            "Check the name and your connection, run `hf auth login` if the repository is "
            f"private, or download it elsewhere and pass its folder. {advice}".strip()
        ) from None
    return ModelFiles(folder, label, name, commit)


def describe_failure(error: BaseException) -> str:
    cause: BaseException | None = error
    while cause is not None:
        if status := _status(cause):
            return f"the server answered {status}"
        cause = cause.__cause__
    return (str(error).splitlines() or [type(error).__name__])[0].rstrip(".")


def hash_files(paths: list[Path]) -> str:
    digest = hashlib.sha256()
    for path in filter(Path.is_file, paths):
        with path.open("rb") as file:
            while block := file.read(1 << 20):
                digest.update(block)
    return digest.hexdigest()


def _fetch(repository: str, prefix: str, revision: str, trust_cache: bool) -> tuple[Path, str]:
    cached = _cached(repository, prefix, revision)
    if cached and (trust_cache or cached[1] == revision):
        return cached
    try:
        seconds = _SECONDS_TO_CHECK_CACHE if cached else _SECONDS_TO_REACH_HUB
        commit = _current_commit(repository, f"{prefix}config.json", revision, seconds)
    except Exception:
        if cached:
            return cached
        raise
    if cached and cached[1] == commit:
        return cached
    folder = Path(hub.hf_hub_download(repository, f"{prefix}config.json", revision=commit)).parent
    for name in (*_TOKENIZER_SETTINGS, *VOCABULARIES):
        _download(repository, commit, prefix + name)
    # Weights come last, so that an interrupted download never looks complete.
    if any(_download(repository, commit, prefix + name) for name in _WEIGHTS):
        for name in _weight_files(folder):
            _download(repository, commit, prefix + name)
    if missing := _missing_part(folder):
        raise FileNotFoundError(f"it has no {missing}")
    # Asking by branch name records the commit in the cache, for offline use.
    hub.hf_hub_download(repository, f"{prefix}config.json", revision=revision)
    return folder, commit


def _cached(repository: str, prefix: str, revision: str) -> tuple[Path, str] | None:
    config = hub.try_to_load_from_cache(repository, f"{prefix}config.json", revision=revision)
    if not isinstance(config, str) or _missing_part(Path(config).parent):
        return None
    return Path(config).parent, Path(config).parents[prefix.count("/")].name


def _current_commit(repository: str, filename: str, revision: str, seconds: float) -> str:
    answers: queue.Queue[Any] = queue.Queue()

    def ask() -> None:
        try:
            url = hub.hf_hub_url(repository, filename, revision=revision)
            answers.put(hub.get_hf_file_metadata(url, timeout=seconds).commit_hash)
        except Exception as error:
            answers.put(error)

    # A thread, because the client's own timeout covers neither name lookup nor its retries.
    threading.Thread(target=ask, daemon=True).start()
    with contextlib.suppress(queue.Empty):
        answer = answers.get(timeout=seconds)
        if isinstance(answer, str):
            return answer
        raise answer or ConnectionError("the server named no commit")
    raise TimeoutError(f"no answer in {seconds:.0f} seconds")


def _download(repository: str, commit: str, filename: str) -> bool:
    """Fetch a file into the cache. False means that the repository has no such file."""
    known = hub.try_to_load_from_cache(repository, filename, revision=commit)
    if known is not None:
        return isinstance(known, str)
    try:
        hub.hf_hub_download(repository, filename, revision=commit)
    except Exception as error:
        if 404 in (_status(error), _status(error.__cause__)):
            return False
        raise
    return True


def _status(error: BaseException | None) -> int | None:
    return getattr(getattr(error, "response", None), "status_code", None)


def _weight_files(folder: Path) -> list[str]:
    for name in _WEIGHTS:
        if (folder / name).is_file():
            if name.endswith(".index.json"):
                index = json.loads((folder / name).read_text(encoding="utf-8"))
                return sorted(set(index["weight_map"].values()))
            return [name]
    return []


def _missing_part(folder: Path) -> str | None:
    if not (folder / "config.json").is_file():
        return "config.json"
    weights = _weight_files(folder)
    if not weights or not all((folder / name).is_file() for name in weights):
        return "weights (model.safetensors or pytorch_model.bin)"
    # Without a vocabulary, transformers 5 builds a tokenizer that reads every word as unknown.
    if weights != [ADAPTER_FILE] and not any((folder / name).is_file() for name in VOCABULARIES):
        return "tokenizer vocabulary (such as tokenizer.json)"
    return None
