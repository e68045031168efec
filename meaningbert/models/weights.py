"""A model's weights, read one tensor at a time, with its adapter merged in."""

import re
from collections.abc import Hashable
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file

from .checkpoints import Checkpoint, ModelFiles
from .folders import ADAPTER_FILE, weight_files
from .pretrained import check_trained, load_config, load_model


class Weights:
    """Reading tensors singly keeps one copy of a model in memory, and skips building it twice."""

    def __init__(self, files: ModelFiles, config: Any, classifier: bool = True) -> None:
        self._name, self.config, self.classifier = files.name, config, classifier
        self.folder = self._own_folder = files.folder
        # A bare encoder may be read from a file in which it has this prefix.
        self.stored_prefix = ""
        self._adapter: dict[str, torch.Tensor] = {}
        self._loaded: dict[str, torch.Tensor] | None = None
        if settings := getattr(config, "meaningbert_adapter", None):
            self._adapter = _read_adapter(files.folder / ADAPTER_FILE)
            self._scale = settings["scale"]
            pins = {key: settings.get(key) for key in ("revision", "sha256")}
            self.folder = Checkpoint(settings["backbone"], **pins).locate().folder

    def __getitem__(self, name: str) -> torch.Tensor:
        if name in self._adapter:
            return self._adapter[name]
        if self._loaded is None:
            try:
                # Opened for each tensor, so that its mapped pages go when the tensor does.
                with safe_open(self.folder / "model.safetensors", "pt") as file:
                    stored = name if name in set(file.keys()) else self.stored_prefix + name
                    return self._merged(name, file.get_tensor(stored))
            except (FileNotFoundError, SafetensorError):
                # Shards, pickles and old tensor names are left to transformers.
                self._loaded = self.transformers_model(torch.float32).state_dict()
        return self._loaded[name]

    def origin_of(self, layer: str) -> Hashable | None:
        """A key that two models have in common only if they have that layer in common."""
        # A user's own folder may be trained into again.
        if self.folder.parent.name != "snapshots" or not self.classifier:
            return None
        if any(n.startswith(layer) or re.search(r"embed|encoder\.Layer", n) for n in self._adapter):
            return None
        files = (self.folder / name for name in weight_files(self.folder))
        return layer, *((path, path.stat().st_mtime_ns) for path in files)

    def release(self) -> None:
        self._loaded = None

    def transformers_model(self, dtype: torch.dtype) -> Any:
        bare = "T5EncoderModel" if self.config.model_type == "t5" else "AutoModel"
        config = load_config(self._own_folder)
        config.num_labels = self.config.num_labels
        model, untrained = load_model(
            "AutoModelForSequenceClassification" if self.classifier else bare,
            self.folder,
            torch.float32 if self._adapter else dtype,
            config=config,
            ignore_mismatched_sizes=True,
        )
        needed = [name for name in untrained if self.classifier or not name.startswith("pooler.")]
        check_trained(self._name, [name for name in needed if name not in self._adapter])
        if not self._adapter:
            return model
        state = model.state_dict()
        targets = {name.removesuffix(".lora_A").removesuffix(".lora_B") for name in self._adapter}
        if unknown := sorted(targets - set(state)):
            raise ValueError(
                f"The adapter of {self._name} changes {unknown[0]}, which its backbone lacks. "
                "Use the transformers version that trained it."
            )
        merged = {n: self._adapter.get(n, self._merged(n, state[n])) for n in targets}
        model.load_state_dict(merged, strict=False)
        return model.to(dtype)

    def _merged(self, name: str, weight: torch.Tensor) -> torch.Tensor:
        if f"{name}.lora_A" not in self._adapter:
            return weight
        down, up = self._adapter[f"{name}.lora_A"], self._adapter[f"{name}.lora_B"]
        return weight.to(torch.float32, copy=True).addmm_(up, down, alpha=self._scale)


def _read_adapter(path: Path) -> dict[str, torch.Tensor]:
    try:
        return {name: tensor.float() for name, tensor in load_file(path).items()}
    except (FileNotFoundError, SafetensorError) as error:
        raise ValueError(f"Could not read {path}: {error}. Copy the checkpoint again.") from None
