"""MPNet, whose layers share one learned bias for each range of distances."""

import math

import torch

from ..attention import Bias, Block
from ..parts import Parts
from ..products import Linear
from .bert import LayerNames
from .roberta import Roberta

_NEAR, _FARTHEST = 8, 128


class MPNet(Roberta):
    model_types = ("mpnet",)
    prefix = "mpnet."
    names = LayerNames(
        "attention.attn.q",
        "attention.attn.k",
        "attention.attn.v",
        "attention.attn.o",
        "attention.LayerNorm",
    )
    settings = Roberta.settings | {"relative_attention_num_buckets": (32, [4 * _NEAR])}
    padding_id = 1

    def __init__(self, parts: Parts, root: str, max_length: int) -> None:
        super().__init__(parts, root, max_length)
        self.has_types = False
        ahead = torch.arange(max_length) - torch.arange(max_length)[:, None]
        size = ahead.abs()
        growth = torch.log(size.clamp(min=_NEAR).float() / _NEAR) / math.log(_FARTHEST / _NEAR)
        far = (_NEAR + (growth * _NEAR).long()).clamp(max=2 * _NEAR - 1)
        rows = torch.where(size < _NEAR, size, far) + 2 * _NEAR * (ahead > 0)
        table = parts.tensor(f"{root}encoder.relative_attention_bias.weight")
        self._biases = table.T[:, rows.to(parts.device)][None]

    def bias(self, qkv: Linear) -> Bias:
        def by_distance(_: torch.Tensor, block: Block) -> torch.Tensor:
            bias = self._biases[..., : block.length, : block.length]
            return bias.contiguous() if block.mask is None else bias + block.mask

        return by_distance
