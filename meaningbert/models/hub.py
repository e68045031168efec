"""The one downloader, over huggingface_hub."""

import contextlib
import hashlib
import logging
import os
import queue
import re
import threading
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import huggingface_hub as hub
from huggingface_hub import constants

from .folders import WEIGHTS, missing_part, weight_files

_SMALL_FILE = re.compile(r"[^/]+(?<!\.index)\.(json|txt|model|codes|spm|tokenizer|jinja)")
_SECONDS_TO_CHECK_CACHE = 1.5
_SECONDS_TO_REACH_HUB = 20.0
# The Hub counts requests over five minutes.
_MOST_SECONDS_TO_WAIT, _TRIES = 300, 4
_USUAL_FIX = "Check the name and your connection, run `hf auth login` if the repository is private"
_FIXES: dict[object, str] = {
    429: "That is a rate limit. Wait a few minutes, run `hf auth login` for a higher limit",
    "GatedRepoError": "The repository is gated. Ask for access on its page and run `hf auth login`",
    "RevisionNotFoundError": "It has no such revision. Name one of its branches, tags or commits",
}


class ModelUnavailableError(ValueError, OSError):
    """A model's files could not be fetched."""


@contextlib.contextmanager
def fetching(what: str, advice: str = "") -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each huggingface_hub release has its own HTTP client's errors
        fix = _FIXES.get(type(error).__name__) or _FIXES.get(_status(error), _USUAL_FIX)
        raise ModelUnavailableError(
            f"Could not fetch {what} from the Hugging Face Hub: {_cause(error)}. {fix}, or "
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
    refs = [*filter(Path.is_file, (own, root / "refs" / (revision or "main")))]
    if not stays:  # the Hub's own client may have fetched a newer commit
        refs.sort(key=os.path.getmtime, reverse=True)
    if re.fullmatch("[0-9a-f]{7,39}", revision or ""):  # a signature gives 12 digits
        whole = [path.name for path in root.glob(f"snapshots/{revision}*")]
        revision = whole[0] if len(whole) == 1 else revision
    names = [revision, *(ref.read_text().strip() for ref in refs)]
    known = [root / "snapshots" / name for name in names if name]
    if stays and not revision:  # another program may have fetched it, and moved `main` since
        known += sorted(root.glob("snapshots/*"), key=os.path.getmtime)
    snapshot = next((path for path in known if not missing_part(path / prefix)), None)
    if snapshot and snapshot.name == revision:
        return snapshot
    if not (snapshot and stays):
        snapshot = _newest(repository, prefix, revision, snapshot)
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


def _newest(repository: str, prefix: str, revision: str | None, cached: Path | None) -> Path:
    if cached:
        listing = _listing(repository, revision, _SECONDS_TO_CHECK_CACHE)
        if isinstance(listing, Exception):
            return cached
    else:
        listing = _patient_listing(repository, revision)
    snapshot = _cache_of(repository) / "snapshots" / listing.sha
    try:
        _download(repository, prefix, snapshot, [file.rfilename for file in listing.siblings])
    except Exception as error:
        if not cached or cached == snapshot:
            raise
        warnings.warn(
            f"Using the cached commit {cached.name[:12]} of {repository}, because the newer "
            f"{snapshot.name[:12]} could not be fetched: {_cause(error)}.",
            stacklevel=1,
        )
        return cached
    return snapshot


def _download(repository: str, prefix: str, snapshot: Path, paths: list[str]) -> None:
    names = [path.removeprefix(prefix) for path in paths if path.startswith(prefix)]
    # Weights come last, so that an interrupted download never looks complete.
    for name in [*filter(_SMALL_FILE.fullmatch, names), *[n for n in WEIGHTS if n in names][:1]]:
        fetch_file(repository, prefix + name, revision=snapshot.name)
    for name in weight_files(snapshot / prefix):
        fetch_file(repository, prefix + name, revision=snapshot.name)
    if missing := missing_part(snapshot / prefix):
        raise FileNotFoundError(f"it has no {missing}")


def _patient_listing(repository: str, revision: str | None) -> Any:
    """Listings have a smaller quota than files, and the client does not wait for it."""
    waited = 0
    for attempt in range(1, _TRIES + 1):
        listing = _listing(repository, revision, _SECONDS_TO_REACH_HUB)
        if not isinstance(listing, Exception):
            return listing
        if _status(listing) != 429 or attempt == _TRIES:
            break
        headers = _response(listing).headers
        stated = f"{headers.get('Retry-After', '')};{headers.get('RateLimit', '')}"
        found = re.search(r"(?:^|\bt=)(\d+)", stated)
        seconds = int(found[1]) if found else 2**attempt
        if (waited := waited + seconds) > _MOST_SECONDS_TO_WAIT:
            break
        logging.getLogger(__name__).warning(f"The Hub limits its rate. Waiting {seconds} seconds.")
        time.sleep(seconds)
    raise listing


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


def _cause(error: Exception) -> str:
    if (response := _response(error)) is None:
        return str(error).partition("\n")[0].rstrip(".")
    causes = (getattr(own, "server_message", None) for own in (error, error.__cause__))
    reason = response.headers.get("X-Error-Message") or next(filter(None, causes), "")
    said = f' ("{" ".join(reason.split())[:300]}")' * bool(reason)
    return f"the server answered {response.status_code}{said}"


def _status(error: Exception) -> int | None:
    return getattr(_response(error), "status_code", None)


def _response(error: Exception) -> Any:
    responses = (getattr(cause, "response", None) for cause in (error, error.__cause__))
    return next((response for response in responses if response is not None), None)
