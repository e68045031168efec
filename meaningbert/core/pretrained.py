"""Loads configs, tokenizers and models through transformers 4 or 5, quietly and safely."""

import contextlib
import pickle
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors import SafetensorError

FORMAT_VERSION = 1
_DTYPE_ARGUMENT = "torch_dtype" if transformers.__version__.startswith("4.") else "dtype"


def load_config(folder: Path) -> Any:
    with _loading(folder):
        config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
    if getattr(config, "meaningbert_format", FORMAT_VERSION) > FORMAT_VERSION:
        raise ValueError(f"{folder} was saved by a later MeaningBERT. Upgrade to load it.")
    return config


def load_tokenizer(folder: Path) -> Any:
    with _loading(folder):
        return transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)


def load_model(
    auto_class: str, folder: Path, dtype: torch.dtype, **options: Any
) -> tuple[Any, list[str]]:
    """The model, and the names of the weights that its files did not supply."""
    with _loading(folder), torch.random.fork_rng(devices=[]):
        model, report = getattr(transformers, auto_class).from_pretrained(
            folder,
            trust_remote_code=False,
            weights_only=True,
            output_loading_info=True,
            **{_DTYPE_ARGUMENT: dtype},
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
    logging = transformers.utils.logging
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    if bars:
        logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()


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
    except (OSError, RuntimeError, SafetensorError, ValueError) as error:
        raise ValueError(
            f"Could not load the model in {folder}: {(str(error).splitlines() or [''])[0]} "
            "Check that its files are whole and need no custom code."
        ) from error
