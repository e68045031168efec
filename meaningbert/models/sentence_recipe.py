"""Reads what a sentence-transformers model does around its encoder."""

import json
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torch.nn import functional

from .checkpoints import ModelFiles
from .hub import ModelUnavailableError

Step = Callable[[torch.Tensor], torch.Tensor]

POOLING_FLAGS = {
    "cls_token": "cls",
    "max_tokens": "max",
    "mean_tokens": "mean",
    "mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "weightedmean_tokens": "weightedmean",
    "lasttoken": "lasttoken",
}
_ACTIVATIONS = ("Identity", "Tanh", "ReLU", "GELU", "Sigmoid", "SiLU")
# Settings that are not implemented, with the value at which they change nothing.
_NEUTRAL: dict[str, list[Any]] = {
    "module_input_name": ["sentence_embedding"],
    "module_output_name": ["sentence_embedding", "token_embeddings"],
    "transformer_task": ["feature-extraction"],
    "modality_config": [{"text": {"method": "forward", "method_output_name": "last_hidden_state"}}],
    "model_type": ["SentenceTransformer"],
}
_HARMLESS = {"__version__", "similarity_fn_name", "unpad_inputs", "in_features", "out_features"}
_HARMLESS |= {"word_embedding_dimension", "embedding_dimension", "bias"}


class SentenceRecipe:
    """`variants` name what differs from plain pooling, and `sources` are the files behind it."""

    def __init__(self, files: ModelFiles) -> None:
        self._files = files
        self.pooling, self.pools_prompt, self.prompt = ["mean"], True, ""
        self.lowercase, self.max_length = False, None
        self.steps: list[Step] = []
        self.variants: list[str] = []
        self.sources: list[Path] = []
        try:
            modules = self._json("modules.json")
        except ModelUnavailableError as error:
            warnings.warn(f"Reading a plain encoder, with mean pooling. {error}", stacklevel=4)
            return
        if modules:
            self._read(modules)

    def _read(self, modules: list[dict[str, str]]) -> None:
        kinds = [module["type"].rpartition(".")[2] for module in modules]
        foreign = [m["type"] for m in modules if not m["type"].startswith("sentence_transformers.")]
        if foreign or kinds[:2] != ["Transformer", "Pooling"] or modules[0]["path"]:
            raise self._unknown(f"the modules {', '.join(foreign or kinds)}")
        self._read_pooling(modules[1]["path"])
        for kind, module in zip(kinds[2:], modules[2:], strict=True):
            if kind == "Dense":
                self._read_dense(module["path"])
            elif kind == "Normalize":
                self.steps.append(functional.normalize)
            elif kind != "Dropout":
                raise self._unknown(f"a {kind} module")
        name = "config_sentence_transformers.json"
        model = self._settings(name, "prompts", "default_prompt_name", "truncate_dim")
        self.prompt = (model.get("prompts") or {}).get(model.get("default_prompt_name")) or ""
        self.sources += [self._files.folder / name] * bool(self.prompt)
        self.variants += ["no-prompt"] * bool(self.prompt and not self.pools_prompt)
        if size := model.get("truncate_dim"):
            self.steps.append(lambda vectors: vectors[:, :size])
            self.variants.append(f"first-{size}")
        encoder = self._settings("sentence_bert_config.json", "do_lower_case", "max_seq_length")
        self.lowercase, self.max_length = (
            bool(encoder.get("do_lower_case")),
            encoder.get("max_seq_length"),
        )

    def _read_pooling(self, path: str) -> None:
        flags = {f"pooling_mode_{flag}": mode for flag, mode in POOLING_FLAGS.items()}
        settings = self._settings(f"{path}/config.json", "pooling_mode", "include_prompt", *flags)
        modes = settings.get("pooling_mode") or [m for f, m in flags.items() if settings.get(f)]
        self.pooling = [modes] if isinstance(modes, str) else modes
        self.pools_prompt = settings.get("include_prompt", True)
        if not self.pooling or not set(self.pooling) <= set(flags.values()):
            raise self._unknown(f"the pooling {modes or 'of a missing config'}")

    def _read_dense(self, path: str) -> None:
        settings = self._settings(f"{path}/config.json", "activation_function", "use_residual")
        name = settings.get("activation_function", "torch.nn.Tanh")
        if not name.startswith("torch.nn.") or name.rpartition(".")[2] not in _ACTIVATIONS:
            raise self._unknown(f"the activation {name}")
        activation = getattr(torch.nn, name.rpartition(".")[2])()
        found = (
            self._files.optional_file(f"{path}/{n}")
            for n in ("model.safetensors", "pytorch_model.bin")
        )
        if not (file := next(filter(None, found), None)):
            raise ValueError(f"{self._files.name} has no weights in {path}. Copy it again.")
        try:
            is_pickle = file.suffix == ".bin"
            tensors = torch.load(file, "cpu", weights_only=True) if is_pickle else load_file(file)
        except Exception:  # each reader has errors of its own
            raise ValueError(
                f"{file} is damaged, or holds more than tensors. Save it again."
            ) from None
        self.sources += [file, file.with_name("config.json")]
        self.variants += ["residual"] * bool(settings.get("use_residual"))

        def dense(inputs: torch.Tensor) -> torch.Tensor:
            own = {name: tensor.to(inputs) for name, tensor in tensors.items()}
            outputs = activation(
                functional.linear(inputs, own["linear.weight"], own.get("linear.bias"))
            )
            if not settings.get("use_residual"):
                return outputs
            return outputs + (
                inputs @ own["residual.weight"].T if "residual.weight" in own else inputs
            )

        self.steps.append(dense)

    def _settings(self, name: str, *implemented: str) -> dict[str, Any]:
        for key, value in (settings := self._json(name)).items():
            if (
                value
                and key not in {*implemented, *_HARMLESS}
                and value not in _NEUTRAL.get(key, ())
            ):
                raise self._unknown(f"{key}={value!r} in {name}")
        return settings

    def _json(self, name: str) -> Any:
        path = self._files.optional_file(name)
        return json.loads(path.read_text(encoding="utf-8")) if path else {}

    def _unknown(self, what: str) -> ValueError:
        return ValueError(
            f"{self._files.name} has {what}, which SemScore does not implement. "
            "Choose another model."
        )
