"""What a model's folder holds."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

ADAPTER_FILE = "adapter.safetensors"
# In order of preference.
WEIGHTS = (
    "model.safetensors",
    "model.safetensors.index.json",
    "pytorch_model.bin",
    "pytorch_model.bin.index.json",
    ADAPTER_FILE,
)
# Signatures and adapters hold hashes taken in this order, so a new name goes last.
_SETTINGS = (
    "config.json tokenizer_config.json special_tokens_map.json added_tokens.json merges.txt "
    "chat_template.jinja generation_config.json"
)
_VOCABULARIES = (
    "tokenizer.json vocab.txt vocab.json spm.model spiece.model sentencepiece.bpe.model "
    "tokenizer.model bpe.codes sentencepiece.model prophetnet.tokenizer"
)


def weight_files(folder: Path) -> list[str]:
    name = next((name for name in WEIGHTS if (folder / name).is_file()), None)
    if name and name.endswith(".index.json"):
        return sorted(set(json.loads((folder / name).read_bytes())["weight_map"].values()))
    return [name] if name else []


def has_vocabulary(folder: Path) -> bool:
    return any((folder / name).is_file() for name in _VOCABULARIES.split())


def missing_part(folder: Path) -> str | None:
    if not (folder / "config.json").is_file():
        return "config.json"
    weights = weight_files(folder)
    if not weights or not all((folder / name).is_file() for name in weights):
        return "weights (model.safetensors or pytorch_model.bin)"
    # Without a vocabulary, transformers 5 builds a tokenizer that reads every word as unknown.
    if weights != [ADAPTER_FILE] and not has_vocabulary(folder):
        return "tokenizer vocabulary (such as tokenizer.json)"
    return None


def small_files(folder: Path) -> list[Path]:
    """Those that may hold the config and the tokenizer."""
    return [folder / name for name in f"{_SETTINGS} {_VOCABULARIES}".split()]


def hash_model(folder: Path) -> str:
    return hash_files([*small_files(folder), *(folder / name for name in weight_files(folder))])


def hash_files(paths: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for path in filter(Path.is_file, paths):
        with path.open("rb") as file:
            while block := file.read(1 << 20):
                digest.update(block)
    return digest.hexdigest()
