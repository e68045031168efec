"""Embeds texts as sentence-transformers would, with transformers alone."""

import json
import warnings
from collections.abc import Callable
from typing import Any

import torch
from safetensors.torch import load_file

from .core.batching import Outputs, run_distinct
from .core.model_files import ModelFiles, describe_failure
from .core.pretrained import check_trained, load_config, load_model, load_tokenizer
from .core.runtime import DTYPES, Runtime
from .core.tokens import Tokens, token_limit
from .core.transformers_engine import padded_inputs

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


class SentenceEncoder:
    def __init__(self, files: ModelFiles, dtype: str, max_length: int | None) -> None:
        self._files, self._config = files, load_config(files.folder)
        self._tokenizer = load_tokenizer(files.folder)
        self._pooling, self._lowercase, self._prompt = ["mean"], False, ""
        self._steps: list[Step] = []
        own_limit = self._read_modules() or min(self._tokenizer.model_max_length, 1 << 20)
        shortest = self._tokenizer.num_special_tokens_to_add() + 1
        self._max_length = token_limit(self._config, max_length, own_limit, shortest)
        is_t5 = self._config.model_type == "t5"
        auto_class = "T5EncoderModel" if is_t5 else "AutoModel"
        self._model, untrained = load_model(auto_class, files.folder, DTYPES[dtype])
        check_trained(files.name, [name for name in untrained if not name.startswith("pooler.")])
        self.signature_fields = {
            **files.identity(),
            "pooling": "+".join(self._pooling),
            "max_length": self._max_length,
            "dtype": dtype,
        }

    def embed(self, texts: list[str], runtime: Runtime) -> Outputs:
        def forward(batch: list[Tokens]) -> torch.Tensor:
            if self._model.device != runtime.device:
                with torch.inference_mode(False):
                    self._model.to(runtime.device)
            inputs = padded_inputs(batch, self._config, runtime.device)
            hidden, mask = self._model(**inputs)[0].float(), inputs["attention_mask"][..., None]
            vectors = torch.cat([_pool(mode, hidden, mask) for mode in self._pooling], 1)
            for step in self._steps:
                vectors = step(vectors)
            return torch.nn.functional.normalize(vectors)

        return run_distinct(texts, self._encode, forward, runtime)

    def _encode(self, texts: list[str]) -> list[list[Tokens]]:
        texts = [self._prompt + (text.lower() if self._lowercase else text) for text in texts]
        batch = self._tokenizer(texts, truncation=True, max_length=self._max_length)
        types = batch.get("token_type_ids") or [None] * len(texts)
        return [
            [Tokens(ids, types[row], len(ids) == self._max_length and self._is_over(texts[row]))]
            for row, ids in enumerate(batch["input_ids"])
        ]

    def _is_over(self, text: str) -> bool:
        return len(self._tokenizer(text, verbose=False)["input_ids"]) > self._max_length

    def _read_modules(self) -> int | None:
        """Follow a sentence-transformers model's own recipe, and return its token limit."""
        try:
            modules = self._read_json("modules.json")
        except Exception as error:  # the Hub client's errors differ between its releases
            warnings.warn(
                f"Could not check whether {self._files.name} has its own pooling "
                f"({describe_failure(error)}). It is read as a plain encoder, with mean pooling.",
                stacklevel=4,
            )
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
