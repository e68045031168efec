"""BERT, which the other architectures are described against."""

from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch

from ..attention import Bias
from ..parts import Parts
from ..products import Linear

# For each setting that changes the computation: its default, and the values implemented.
Settings = dict[str, tuple[Any, list[Any]]]


class LayerNames(NamedTuple):
    query: str = "attention.self.query"
    key: str = "attention.self.key"
    value: str = "attention.self.value"
    attention_output: str = "attention.output.dense"
    attention_norm: str = "attention.output.LayerNorm"
    expand: str = "intermediate.dense"
    contract: str = "output.dense"
    output_norm: str = "output.LayerNorm"


class Bert:
    """`root` is what opens the encoder's tensor names: `prefix`, or nothing in a bare encoder."""

    model_types: ClassVar[tuple[str, ...]] = ("bert",)
    prefix = "bert."
    layers = "encoder.layer"
    names = LayerNames()
    pooler, classifier = "bert.pooler.dense", "classifier"
    pooler_activation: Callable[[torch.Tensor], torch.Tensor] = staticmethod(torch.tanh)
    settings: ClassVar[Settings] = {
        "hidden_act": ("gelu", ["gelu"]),
        "position_embedding_type": ("absolute", ["absolute"]),
        "is_decoder": (False, [False]),
        "is_causal": (False, [False, None]),
        "quantization_config": (None, [None]),
        "pruned_heads": (None, [None, {}]),
    }

    def __init__(self, parts: Parts, root: str, max_length: int) -> None:
        self.parts, self.config, self.root, self.max_length = parts, parts.config, root, max_length
        self.heads = self.config.num_attention_heads
        self.scale = (self.config.hidden_size // self.heads) ** -0.5
        self.has_places = True
        self.has_types = getattr(self.config, "type_vocab_size", 0) > 0

    @classmethod
    def covers(cls, config: Any) -> bool:
        if config.model_type not in cls.model_types or config.num_hidden_layers < 1:
            return False
        hidden, head_size = config.hidden_size, config.hidden_size // config.num_attention_heads
        sizes = {"embedding_size": hidden, "attention_head_size": head_size}
        settings = cls.settings | {name: (size, [size]) for name, size in sizes.items()}
        return all(getattr(config, name, unset) in ok for name, (unset, ok) in settings.items())

    def places(self, ids: list[int]) -> np.ndarray:
        """Each token's row in the table of position embeddings."""
        return np.arange(len(ids))

    def bias(self, qkv: Linear) -> Bias:
        """For the layer whose queries, keys and values come from `qkv`."""
        return lambda _, block: block.mask
