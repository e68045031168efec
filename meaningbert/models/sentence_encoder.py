"""Embeds texts as sentence-transformers would, without it."""

import json
import warnings
from collections.abc import Callable
from typing import Any

import torch
from safetensors.torch import load_file

from .batching import Outputs
from .checkpoints import ModelFiles
from .encoder import Encoder
from .hub import ModelUnavailableError
from .prepared import read_config, read_tokenizer
from .runtime import Runtime
from .tokens import Tokens, padded_inputs

Step = Callable[[torch.Tensor], torch.Tensor]

_POOLING_FLAGS = {
    "cls_token": "cls",
    "max_tokens": "max",
    "mean_tokens": "mean",
    "mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "weightedmean_tokens": "weightedmean",
    "lasttoken": "lasttoken",
}
_ACTIVATIONS: dict[str, Step] = {"Identity": lambda values: values, "Tanh": torch.tanh}


class SentenceEncoder(Encoder):
    classifier = False

    def __init__(self, files: ModelFiles, runtime: Runtime, max_length: int | None) -> None:
        self._files, tokenizer = files, read_tokenizer(files.folder)
        self._pooling, self._lowercase, self._prompt = ["mean"], False, ""
        self._steps: list[Step] = []
        limit = self._read_modules() or min(tokenizer.model_max_length, 1 << 20)
        super().__init__(files, read_config(files.folder), runtime, max_length, limit, tokenizer)
        self._arguments = files, runtime, max_length
        self.identity = {**files.identity(), "pooling": "+".join(self._pooling), **self.identity}

    def embed(self, texts: list[str], runtime: Runtime) -> Outputs:
        inputs = [(self._prompt + (text.lower() if self._lowercase else text),) for text in texts]
        return self.run(inputs, runtime)

    def _finish(self, outputs: torch.Tensor, batch: list[Tokens]) -> torch.Tensor:
        mask = padded_inputs(batch, None, outputs.device)["attention_mask"][..., None]
        vectors = torch.cat([_pool(mode, outputs.float(), mask) for mode in self._pooling], 1)
        for step in self._steps:
            vectors = step(vectors)
        return torch.nn.functional.normalize(vectors)

    def _read_modules(self) -> int | None:
        """Follow a sentence-transformers model's own recipe, and return its token limit."""
        try:
            modules = self._read_json("modules.json")
        except ModelUnavailableError as error:
            warnings.warn(f"Reading a plain encoder, with mean pooling. {error}", stacklevel=4)
            return None
        if not modules:
            return None
        for module in modules:
            self._add_module(module["type"].rpartition(".")[2], module["path"])
        prompts = self._read_json("config_sentence_transformers.json")
        self._prompt = prompts.get("prompts", {}).get(prompts.get("default_prompt_name"), "")
        settings = self._read_json("sentence_bert_config.json")
        self._lowercase = settings.get("do_lower_case", False)
        return settings.get("max_seq_length")

    def _add_module(self, kind: str, path: str) -> None:
        settings = self._read_json(f"{path}/config.json") if kind in ("Pooling", "Dense") else {}
        activation = _ACTIVATIONS.get(settings.get("activation_function", "").rpartition(".")[2])
        weights = kind == "Dense" and self._files.optional_file(f"{path}/model.safetensors")
        if kind == "Pooling" and settings and settings.get("include_prompt", True):
            flagged = [
                m for flag, m in _POOLING_FLAGS.items() if settings.get(f"pooling_mode_{flag}")
            ]
            modes = settings.get("pooling_mode") or flagged
            self._pooling = [modes] if isinstance(modes, str) else modes
        elif weights and activation:
            tensors = load_file(weights)
            weight, bias = tensors["linear.weight"], tensors.get("linear.bias", torch.zeros(1))
            self._steps += [lambda x: x @ weight.to(x).T + bias.to(x), activation]
        elif kind == "Normalize":
            self._steps.append(torch.nn.functional.normalize)
        elif (kind, path) != ("Transformer", ""):
            raise ValueError(
                f"{self._files.name} has a {kind} module of a kind that SemScore does not "
                "implement. Choose another model."
            )

    def _read_json(self, name: str) -> Any:
        path = self._files.optional_file(name)
        return json.loads(path.read_text(encoding="utf-8")) if path else {}


def _pool(mode: str, hidden: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    if mode == "cls":
        return hidden[:, 0]
    if mode == "max":
        return hidden.masked_fill(mask == 0, -torch.inf).amax(1)
    if mode == "lasttoken":
        return hidden.take_along_dim(mask.sum(1, keepdim=True) - 1, dim=1)[:, 0]
    if mode not in _POOLING_FLAGS.values():
        raise ValueError(f"SemScore does not implement the pooling {mode!r}. Choose another model.")
    weights = mask * mask.cumsum(1) if mode == "weightedmean" else mask
    return (hidden * weights).sum(1) / weights.sum(1) ** (0.5 if "sqrt" in mode else 1)
