"""Remembers what transformers makes of a config and a tokenizer.

Importing transformers and building a tokenizer take longer than loading a model. The files alone
will not do, since it fills in defaults and rebuilds parts of a tokenizer. An entry is keyed by the
files' content and the libraries' versions, and may be deleted at any time.
"""

import contextlib
import hashlib
import json
import os
from collections.abc import Callable
from importlib import metadata
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import tokenizers

from ..basics.project import cache_folder
from ..basics.version import __version__
from .folders import hash_files, small_files
from .pretrained import load_config, load_tokenizer

# Those of the lean engine. Any other model needs transformers anyway.
_MODEL_TYPES = ("bert", "deberta-v2", "distilbert", "mpnet", "roberta", "xlm-roberta")
_TOKENIZERS = ("Bert", "DebertaV2", "DistilBert", "MPNet", "Roberta", "XLMRoberta")


def read_config(folder: Path) -> Any:
    """A config's settings as attributes, with their defaults."""

    def settings(config: Any) -> Any:
        if config.model_type not in _MODEL_TYPES:
            return None
        derived = {name: getattr(config, name) for name in ("num_labels", *config.attribute_map)}
        return json.loads(config.to_json_string(use_diff=False)) | derived

    def restore(saved: Any) -> Any:
        labels = {int(number): label for number, label in saved["id2label"].items()}
        return SimpleNamespace(**saved | {"id2label": labels})

    return _remembered(load_config, folder, [folder / "config.json"], settings, restore)


def read_tokenizer(folder: Path) -> Any:
    return _remembered(load_tokenizer, folder, small_files(folder), _Tokenizer.describe, _Tokenizer)


class _Tokenizer:
    """The part of a transformers tokenizer that `tokens.Tokenizer` uses."""

    is_fast = True

    @staticmethod
    def describe(tokenizer: Any) -> Any:
        kind = type(tokenizer).__name__.partition("Tokenizer")[0]
        if kind not in _TOKENIZERS or not tokenizer.is_fast or tokenizer.split_special_tokens:
            return None
        settings = tokenizer.truncation_side, tokenizer.model_max_length
        has_types = "token_type_ids" in tokenizer.model_input_names
        saved = json.loads(original := tokenizer.backend_tokenizer.to_str())
        if saved["model"]["type"] == "Unigram":  # two long lists load faster than many short ones
            saved["model"]["vocab"] = list(zip(*saved["model"]["vocab"], strict=True))
        return _backend(saved).to_str() == original and [saved, has_types, *settings]

    def __init__(self, saved: Any) -> None:
        backend, self._has_types, self.truncation_side, self.model_max_length = saved
        self._backend = _backend(backend)
        self._backend.no_truncation()
        self._backend.no_padding()

    def num_special_tokens_to_add(self, pair: bool) -> int:
        return self._backend.num_special_tokens_to_add(pair)

    def __call__(self, *sides: list[str], add_special_tokens: bool = True, **asked: Any) -> Any:
        inputs = list(zip(*sides, strict=True)) if len(sides) > 1 else sides[0]
        encodings = self._backend.encode_batch(inputs, add_special_tokens=add_special_tokens)
        return {
            "input_ids": [encoding.ids for encoding in encodings],
            "token_type_ids": self._has_types and [encoding.type_ids for encoding in encodings],
            "special_tokens_mask": [encoding.special_tokens_mask for encoding in encodings],
            "offset_mapping": "return_offsets_mapping" in asked and [e.offsets for e in encodings],
        }


def _backend(saved: dict[str, Any]) -> Any:
    if (model := saved["model"])["type"] != "Unigram":
        return tokenizers.Tokenizer.from_str(json.dumps(saved))
    # tokenizers' own JSON parser is off in a score's last digit, which breaks ties differently.
    rest = saved | {"added_tokens": [], "model": {"type": "Unigram", "vocab": [["", 0]]}}
    backend = tokenizers.Tokenizer.from_str(json.dumps(rest))
    vocabulary = list(zip(*model["vocab"], strict=True))
    backend.model = tokenizers.models.Unigram(vocabulary, model["unk_id"], model["byte_fallback"])
    added = ({k: v for k, v in token.items() if k != "id"} for token in saved["added_tokens"])
    backend.add_tokens([tokenizers.AddedToken(**token) for token in added])
    return backend


def _remembered(
    load: Callable[[Path], Any],
    folder: Path,
    files: list[Path],
    describe: Callable[[Any], Any],
    restore: Callable[[Any], Any],
) -> Any:
    versions = [__version__, *map(metadata.version, ("transformers", "tokenizers"))]
    key = repr([load.__name__, hash_files(files), [f.name for f in files if f.exists()], versions])
    entry = cache_folder() / "prepared" / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.json"
    with contextlib.suppress(Exception):  # absent, or damaged: tokenizers raises the base class
        return restore(json.loads(entry.read_bytes()))
    if saved := describe(loaded := load(folder)):
        with contextlib.suppress(OSError):  # a home folder may be read-only
            entry.parent.mkdir(parents=True, exist_ok=True)
            (draft := entry.with_suffix(f".{os.getpid()}")).write_text(json.dumps(saved))
            draft.replace(entry)
    return loaded
