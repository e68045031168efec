"""Loads configs, tokenizers and models through transformers 4 or 5, quietly and safely."""

import contextlib
import importlib
import logging
import pickle
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch

FORMAT_VERSION = 1
_MOST_UNMERGED_TOKENS = 600  # single bytes, with and without an end of word, and special tokens


def _transformers() -> Any:
    """Imported late: a model that the lean engine has run before does without it."""
    return importlib.import_module("transformers")


def load_config(folder: Path) -> Any:
    with _loading(folder):
        config = _transformers().AutoConfig.from_pretrained(folder, trust_remote_code=False)
    if getattr(config, "meaningbert_format", FORMAT_VERSION) > FORMAT_VERSION:
        raise ValueError(f"{folder} was saved by a later MeaningBERT. Upgrade to load it.")
    return config


def load_tokenizer(folder: Path) -> Any:
    with _loading(folder):
        tokenizer = _transformers().AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        if not (tokenizer.is_fast and (folder / "tokenizer.json").is_file()):
            _check_whole(tokenizer, folder, getattr(load_config(folder), "vocab_size", 0))
    return tokenizer


def load_model(
    auto_class: str, folder: Path, dtype: torch.dtype, **options: Any
) -> tuple[Any, list[str]]:
    """The model, and the names of the weights that its files did not supply."""
    with _loading(folder), torch.random.fork_rng(devices=[]):
        model, report = getattr(_transformers(), auto_class).from_pretrained(
            folder,
            trust_remote_code=False,
            weights_only=True,
            output_loading_info=True,
            **{"torch_dtype" if _transformers().__version__ < "5" else "dtype": dtype},
            **options,
        )
    reshaped = [key if isinstance(key, str) else key[0] for key in report["mismatched_keys"]]
    return model.eval(), sorted([*report["missing_keys"], *reshaped])


def check_trained(name: str, untrained: list[str]) -> None:
    if untrained:
        raise ValueError(
            f"{name} has no trained weights for {', '.join(untrained[:3])}, so its output would "
            "be random. Pass a checkpoint that was fine-tuned for this task."
        )


@contextlib.contextmanager
def quiet_transformers() -> Iterator[None]:
    """Leaves the caller's settings alone: the switch for bars would also flip the Hub's."""
    with contextlib.ExitStack() as undo:
        for handler in logging.getLogger(_transformers().__name__).handlers:
            handler.addFilter(only_errors := lambda record: record.levelno >= logging.ERROR)
            undo.callback(handler.removeFilter, only_errors)
        if hook := getattr(_transformers().utils.logging, "set_tqdm_hook", None):
            undo.callback(hook, hook(lambda bar, args, kw: bar(*args, **kw | {"disable": True})))
        yield


def _check_whole(tokenizer: Any, folder: Path, rows: int) -> None:
    """A list of tokens that was cut off still loads, and gives other scores."""
    # Tables are often padded to a round size, and the Hub has a few that are 5 % too large.
    spare = rows // 16 if folder.parent.name == "snapshots" else 0 if rows % 8 else 127
    if (folder / "merges.txt").is_file():
        merges = (folder / "merges.txt").read_bytes().count(b"\n")
        whole = merges >= tokenizer.vocab_size - _MOST_UNMERGED_TOKENS
    else:
        whole = len(tokenizer) >= (rows - spare if (folder / "vocab.txt").is_file() else rows / 2)
    if not whole:
        raise ValueError("its vocabulary is cut off, or belongs to another model.")


@contextlib.contextmanager
def _loading(folder: Path) -> Iterator[None]:
    try:
        with quiet_transformers():
            yield
    except pickle.UnpicklingError:
        raise ValueError(
            f"The weights in {folder} are damaged or hold more than tensors, and were not "
            "unpickled. Save the model again as safetensors."
        ) from None
    except Exception as error:  # tokenizers raises the base class
        raise ValueError(
            f"Could not load the model in {folder}: {(str(error).splitlines() or [''])[0]} "
            "Check that its files are whole and need no custom code."
        ) from error
