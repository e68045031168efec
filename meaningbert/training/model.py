"""Prepares a backbone for training, and saves the result."""

import math
import re
import shutil
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file

from ..basics.extras import require
from ..basics.options import option
from ..files.atomic import new_folder
from ..files.table import PathLike
from ..models.catalog import resolve
from ..models.checkpoints import Checkpoint, ModelFiles
from ..models.folders import ADAPTER_FILE
from ..models.pretrained import (
    FORMAT_VERSION,
    load_config,
    load_model,
    load_tokenizer,
    quiet_transformers,
)
from ..models.weights import Weights
from .card import write_merged_card
from .settings import TARGETS, Settings

LORA_SCALE = 2
# An NLI model's margin for entailment spans about -8 to 8, and the head's logit 0 to 1.
_NLI_MARGIN_TO_LOGIT = 0.06


def starting_point(settings: Settings) -> ModelFiles | None:
    """The checkpoint that a run goes on from: an adapter, or a backbone that already scores."""
    if settings.start_from:
        files = resolve(settings.start_from).locate()
        if not hasattr(load_config(files.folder), "meaningbert_adapter"):
            raise ValueError(
                f"{files.name} is no adapter. Name it as {option('backbone')} instead."
            )
        return files
    files = Checkpoint(settings.backbone, revision=settings.backbone_revision or None).locate()
    return files if hasattr(load_config(files.folder), "meaningbert_format") else None


def inherited_settings(start: ModelFiles) -> dict[str, Any]:
    config = load_config(start.folder)
    settings = {
        "max_length": config.meaningbert_max_length,
        "canonical_order": config.meaningbert_pair_order == "canonical",
    }
    if not (origin := getattr(config, "meaningbert_adapter", None)):
        return settings
    adapter = load_file(start.folder / ADAPTER_FILE)
    ranks = {n.removesuffix(".weight.lora_A"): len(t) for n, t in adapter.items() if "lora_A" in n}
    targets, lowest = set(map(_target, ranks)), min(map(_layer_number, ranks))
    return settings | {
        "backbone": origin["backbone"],
        "backbone_revision": origin.get("revision", ""),
        "lora_rank": max(ranks.values()),
        "lora_layers": config.num_hidden_layers - lowest if 0 < lowest < math.inf else 0,
        "lora_targets": ",".join(target for target in TARGETS if target in targets),
        # Configs that do not say: an adapter leaves these two alone to train without dropout.
        "no_dropout": getattr(config, "meaningbert_no_dropout", not targets & {"query", "key"}),
    }


def build_model(backbone: ModelFiles, settings: Settings) -> Any:
    original, config = load_config(backbone.folder), load_config(backbone.folder)
    if hasattr(config, "meaningbert_adapter"):
        raise ValueError(f"{backbone.name} is an adapter. Run `meaningbert merge` on it first.")
    config.id2label, config.label2id = {0: "meaning"}, {"meaning": 0}
    config.problem_type = "regression"
    config.meaningbert_format = FORMAT_VERSION
    config.meaningbert_output_head = "clamped"
    config.meaningbert_max_length = settings.max_length
    config.meaningbert_pair_order = "canonical" if settings.canonical_order else "given"
    config.meaningbert_no_dropout = settings.no_dropout
    model, untrained = load_model(
        "AutoModelForSequenceClassification",
        backbone.folder,
        torch.float32,
        config=config,
        ignore_mismatched_sizes=True,
    )
    linears = {n: m for n, m in model.named_modules() if isinstance(m, torch.nn.Linear)}
    head = [name for name, module in linears.items() if module.out_features == 1][-1]
    if f"{head}.weight" in untrained:
        _start_head(linears[head], head, backbone, original)
    for module in model.modules() if settings.no_dropout else ():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.0
    if not settings.lora_rank:
        if settings.start_from:
            raise ValueError(
                f"{option('start_from')} is for adapters. To train every weight, merge that one "
                f"and name it as {option('backbone')}."
            )
        return model
    # The backbone cannot supply these at load time, so the adapter holds them whole.
    whole = sorted({head, *(name.rpartition(".")[0] for name in untrained)})
    lowest = config.num_hidden_layers - settings.lora_layers if settings.lora_layers else 0
    chosen = [n for n in linears if _layer_number(n) >= lowest and _target(n) in settings.targets]
    peft = require("peft", "train")
    lora = peft.LoraConfig(
        r=settings.lora_rank,
        lora_alpha=LORA_SCALE * settings.lora_rank,
        target_modules=[name for name in chosen if name not in whole],
        modules_to_save=whole,
    )
    model = peft.get_peft_model(model, lora)
    if settings.start_from:
        _load_adapter(model, backbone, settings.start_from)
    return model


def save_model(model: Any, tokenizer: Any, backbone: ModelFiles, folder: Path) -> None:
    if not hasattr(model, "peft_config"):
        _save_plain(model, tokenizer, folder)
        return
    # Half precision halves the file. The audit is run on what was saved.
    tensors = {
        name: (tensor.half() if ".lora_" in name else tensor).detach().cpu().contiguous()
        for name, tensor in _trained_tensors(model).items()
    }
    config = model.config
    config.meaningbert_adapter = _origin(backbone)
    config.save_pretrained(folder)
    save_file(tensors, folder / ADAPTER_FILE)


def merge(checkpoint: str, output: PathLike) -> None:
    """Write an adapter and its backbone as one plain transformers checkpoint."""
    with new_folder(Path(output)) as draft:
        files = resolve(checkpoint).locate()
        config = load_config(files.folder)
        if not hasattr(config, "meaningbert_adapter"):
            raise ValueError(f"{checkpoint} is already a plain checkpoint. Use it as it is.")
        weights = Weights(files, config)
        model = weights.transformers_model(torch.float32)
        del model.config.meaningbert_adapter
        _save_plain(model, load_tokenizer(weights.folder), draft)
        write_merged_card(draft, files)
        for path in draft.glob("*.safetensors"):  # safetensors writes for its owner alone
            shutil.copymode(draft / "config.json", path)


def _origin(backbone: ModelFiles) -> dict[str, Any]:
    origin = {"backbone": backbone.checkpoint.location, "revision": backbone.commit}
    if not backbone.commit:
        origin = {"backbone": str(backbone.folder), "sha256": backbone.sha256}
    return {**origin, "scale": LORA_SCALE}


def _trained_tensors(model: Any) -> dict[str, torch.Tensor]:
    """By their names in an adapter's file. They share the model's memory."""
    state = require("peft", "train").get_peft_model_state_dict(model, save_embedding_layers=False)
    return {
        re.sub(
            r"(\.lora_[AB])\.weight$", r".weight\1", key.removeprefix("base_model.model.")
        ): tensor
        for key, tensor in state.items()
    }


@torch.no_grad()
def _load_adapter(model: Any, backbone: ModelFiles, checkpoint: str) -> None:
    folder, own = resolve(checkpoint).locate().folder, _trained_tensors(model)
    origin = getattr(load_config(folder), "meaningbert_adapter", None)
    if origin != _origin(backbone):
        raise ValueError(
            f"{checkpoint} is not an adapter of {backbone.name}. Its origin is {origin}: leave "
            f"out {option('backbone')} and {option('backbone_revision')}."
        )
    saved = load_file(folder / ADAPTER_FILE)
    if {n: t.shape for n, t in saved.items()} != {n: t.shape for n, t in own.items()}:
        raise ValueError(
            f"{checkpoint} has another shape. Leave out {option('lora_rank')}, "
            f"{option('lora_layers')} and {option('lora_targets')}, to keep its own."
        )
    for name, tensor in own.items():
        tensor.copy_(saved[name])


def _layer_number(name: str) -> float:
    """Modules outside the numbered layers, such as a pooler, sit on top."""
    return next((int(part) for part in name.split(".") if part.isdigit()), math.inf)


def _target(name: str) -> str:
    """Which of the settings' targets a linear layer is, by the names that transformers uses."""
    if _layer_number(name) == math.inf:
        return "pooler"
    for target in ("query", "key", "value"):
        if re.search(rf"\.({target}|{target[0]})(_proj|_lin)?$", name):
            return target
    return "output" if re.search("attention|attn", name, re.IGNORECASE) else "feed-forward"


def _save_plain(model: Any, tokenizer: Any, folder: Path) -> None:
    with quiet_transformers():
        model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


@torch.no_grad()
def _start_head(head: torch.nn.Linear, name: str, backbone: ModelFiles, original: Any) -> None:
    """Start mid-scale and, on an NLI backbone, from its margin for entailment."""
    labels = [str(original.id2label[n]).lower() for n in range(original.num_labels)]
    if "entailment" in labels:
        mix = torch.full((1, len(labels)), -1 / (len(labels) - 1))
        mix[0, labels.index("entailment")] = 1
        rows = Weights(backbone, original)[f"{name}.weight"].float()
        head.weight.copy_(_NLI_MARGIN_TO_LOGIT * mix @ rows)
    if head.bias is not None:
        head.bias.fill_(0.5)
