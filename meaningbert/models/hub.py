"""The one downloader, over huggingface_hub."""

import contextlib
import hashlib
import os
import queue
import re
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import huggingface_hub as hub
from huggingface_hub import constants

from .folders import WEIGHTS, missing_part, weight_files

_SMALL_FILE = re.compile(r"[^/]+(?<!\.index)\.(json|txt|model|codes|spm|tokenizer|jinja)")
_SECONDS_TO_CHECK_CACHE = 1.5
_SECONDS_TO_REACH_HUB = 20.0


class ModelUnavailableError(ValueError, OSError):
    """A model's files could not be fetched."""


@contextlib.contextmanager
def fetching(what: str, advice: str = "") -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each huggingface_hub release has its own HTTP client's errors
        status = _status(error)
        cause = f"the server answered {status}" if status else str(error).partition("\n")[0]
        raise ModelUnavailableError(
            f"Could not fetch {what} from the Hugging Face Hub: {cause.rstrip('.')}. Check the "
            "name and your connection, run `hf auth login` if the repository is private, or "
            f"download it elsewhere and pass its folder. {advice}".strip()
        ) from None


def fetch_file(repository: str, name: str, force: bool = False, **where: Any) -> Path:
    """One file. A cached copy needs no request."""
    cached = None if force else hub.try_to_load_from_cache(repository, name, **where)
    if isinstance(cached, str):
        return Path(cached)
    return Path(hub.hf_hub_download(repository, name, force_download=force, **where))


def fetch_if_present(repository: str, name: str, commit: str) -> None:
    if hub.try_to_load_from_cache(repository, name, revision=commit) is None:
        try:
            fetch_file(repository, name, revision=commit)
        except Exception as error:
            if _status(error) != 404:
                raise


def fetch_model(repository: str, prefix: str, revision: str | None, stays: bool) -> Path:
    """The cached snapshot with a whole model under `prefix`. Its folder is named by its commit.

    With `stays` and no `revision`, that is the commit which was first loaded. The cache has one
    `main` for all the models of a repository, so each model gets a ref of its own.
    """
    root = _cache_of(repository)
    key = hashlib.sha256(repr((prefix, revision)).encode()).hexdigest()[:12]
    own, stays = root / "refs" / f"meaningbert-{key}", stays and not revision
    if stays and own.is_file():
        revision = own.read_text()
    refs = filter(Path.is_file, (own, root / "refs" / (revision or "main")))
    names = [revision, *(ref.read_text().strip() for ref in refs)]
    known = [root / "snapshots" / name for name in names if name]
    if stays and not revision:  # another program may have fetched it, and moved `main` since
        known += sorted(root.glob("snapshots/*"), key=os.path.getmtime)
    snapshot = next((path for path in known if not missing_part(path / prefix)), None)
    if snapshot and snapshot.name == revision:
        return snapshot
    if not (snapshot and stays):
        seconds = _SECONDS_TO_CHECK_CACHE if snapshot else _SECONDS_TO_REACH_HUB
        if not isinstance(listing := _listing(repository, revision, seconds), Exception):
            snapshot = root / "snapshots" / listing.sha
            _download(repository, prefix, snapshot, [file.rfilename for file in listing.siblings])
        elif not snapshot:
            raise listing
    with contextlib.suppress(OSError):  # a cache may be read-only
        if not own.is_file() or own.read_text() != snapshot.name:
            own.parent.mkdir(exist_ok=True)
            (draft := root / f"{own.name}-{os.getpid()}").write_text(snapshot.name)
            draft.replace(own)
    return snapshot


def is_cached(repository: str, subfolder: str, commit: str) -> bool:
    snapshots = _cache_of(repository).glob(f"snapshots/{commit}")
    return any(not missing_part(snapshot / subfolder) for snapshot in snapshots)


def is_reachable(repository: str) -> bool:
    return not isinstance(_listing(repository, None, _SECONDS_TO_REACH_HUB), Exception)


def _cache_of(repository: str) -> Path:
    return Path(constants.HF_HUB_CACHE, "--".join(["models", *repository.split("/")]))


def _download(repository: str, prefix: str, snapshot: Path, paths: list[str]) -> None:
    names = [path.removeprefix(prefix) for path in paths if path.startswith(prefix)]
    # Weights come last, so that an interrupted download never looks complete.
    for name in [*filter(_SMALL_FILE.fullmatch, names), *[n for n in WEIGHTS if n in names][:1]]:
        fetch_file(repository, prefix + name, revision=snapshot.name)
    for name in weight_files(snapshot / prefix):
        fetch_file(repository, prefix + name, revision=snapshot.name)
    if missing := missing_part(snapshot / prefix):
        raise FileNotFoundError(f"it has no {missing}")


def _listing(repository: str, revision: str | None, seconds: float) -> Any:
    """The commit and its files, or the error that kept them from coming."""
    answers: queue.Queue[Any] = queue.Queue()

    def ask() -> None:
        try:
            answers.put(hub.HfApi().model_info(repository, revision=revision, timeout=seconds))
        except Exception as error:
            answers.put(error)

    # A thread, because the client's own timeout covers neither name lookup nor its retries.
    threading.Thread(target=ask, daemon=True).start()
    with contextlib.suppress(queue.Empty):
        return answers.get(timeout=seconds)
    return TimeoutError(f"no answer in {seconds:.0f} seconds")


def _status(error: Exception) -> int | None:
    responses = (getattr(cause, "response", None) for cause in (error, error.__cause__))
    return next((response.status_code for response in responses if response is not None), None)
