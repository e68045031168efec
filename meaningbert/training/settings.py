"""The options of a training run."""

from dataclasses import dataclass, field
from typing import Any

from ..basics.options import check_choice, option

FULL_LEARNING_RATE = 2e-5
LORA_LEARNING_RATE = 3e-4
TARGETS = ("query", "key", "value", "output", "feed-forward", "pooler")


def _option(default: Any, description: str) -> Any:
    return field(default=default, metadata={"help": description})


@dataclass(frozen=True)
class Settings:
    """The command line makes one flag of each field."""

    backbone: str = _option(
        "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli", "the encoder: a Hub id or a folder"
    )
    backbone_revision: str = _option("", "the backbone's Hub branch, tag or commit")
    start_from: str = _option(
        "", "an adapter to train further, whose settings are then the defaults"
    )
    lora_rank: int = _option(8, "the adapter's rank; 0 trains every weight")
    lora_layers: int = _option(0, "adapt only this many top layers, which is faster; 0 means all")
    lora_targets: str = _option("all", f"which to adapt, with commas between: {', '.join(TARGETS)}")
    no_dropout: bool = _option(False, "turn the backbone's dropout off")
    canonical_order: bool = _option(False, "put the shorter text first, for exact symmetry")
    epochs: float = _option(2.0, "passes over the training pairs")
    batch_size: int = _option(16, "pairs in one step")
    learning_rate: float = _option(0.0, "peak rate; 0 means 3e-4 for LoRA and 2e-5 in full")
    max_length: int = _option(256, "token limit, kept in the checkpoint")
    controls: float = _option(0.1, "pairs of each control kind to add, for each labelled pair")
    paragraphs: float = _option(0.0, "paragraphs to join from rated pairs, for each rated pair")
    constructed: float = _option(0.0, "harmful and harmless edits to add, for each faithful pair")
    seed: int = _option(0, "seed for splits, controls, weights and order")
    cpu: bool = _option(False, "train on the CPU even if there is a GPU")
    dtype: str = _option("auto", "auto uses bfloat16 where the hardware has it; float32 never does")

    def __post_init__(self) -> None:
        for name in ("epochs", "batch_size", "max_length"):
            if not getattr(self, name) > 0:
                raise ValueError(f"{option(name, getattr(self, name))} must be above 0.")
        shares = ("controls", "paragraphs", "constructed")
        for name in ("lora_rank", "lora_layers", "learning_rate", "seed", *shares):
            if not getattr(self, name) >= 0:
                raise ValueError(f"{option(name, getattr(self, name))} must be 0 or more.")
        check_choice("dtype", self.dtype, ("auto", "float32"))
        for target in self.targets:
            check_choice("lora_targets", target, TARGETS)

    @property
    def targets(self) -> list[str]:
        named = (
            self.lora_targets if isinstance(self.lora_targets, str) else ",".join(self.lora_targets)
        )
        return list(TARGETS) if named == "all" else [name.strip() for name in named.split(",")]

    @property
    def peak_learning_rate(self) -> float:
        return self.learning_rate or (LORA_LEARNING_RATE if self.lora_rank else FULL_LEARNING_RATE)
