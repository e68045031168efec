"""DeBERTa-v2 and v3, whose relative positions become a bias on attention."""

import functools
from typing import Any

import torch
from torch.nn import functional

from ..attention import Bias, Block
from ..parts import Parts
from ..products import Linear
from .bert import Bert, LayerNames

# GPU kernels want rows that start at multiples of this many elements.
_ALIGNMENT = 8


class Deberta(Bert):
    model_types = ("deberta-v2",)
    prefix = "deberta."
    names = LayerNames(*(f"attention.self.{name}_proj" for name in ("query", "key", "value")))
    pooler = "pooler.dense"
    pooler_activation = staticmethod(functional.gelu)
    settings = Bert.settings | {
        "relative_attention": (False, [True]),
        "share_att_key": (False, [True]),
        "pos_att_type": (None, [["p2c", "c2p"], ["c2p", "p2c"]]),
        "norm_rel_ebd": ("none", ["none", "layer_norm"]),
        "conv_kernel_size": (0, [0]),
        "pooler_hidden_act": ("gelu", ["gelu"]),
    }

    def __init__(self, parts: Parts, root: str, max_length: int) -> None:
        super().__init__(parts, root, max_length)
        self.scale /= 3**0.5
        self.has_places = getattr(self.config, "position_biased_input", True)
        table = parts.tensor(f"{root}encoder.rel_embeddings.weight")
        if getattr(self.config, "norm_rel_ebd", "none") == "layer_norm":
            table = parts.norm(f"{root}encoder.LayerNorm")(table)
        used, rows = _position_rows(self.config, max_length).unique(return_inverse=True)
        self._table, self._rows = table[used.to(parts.device)], rows.to(parts.device)

    def bias(self, qkv: Linear) -> Bias:
        # These depend on the weights alone, yet transformers projects them on every call.
        projected = qkv(self._table).unflatten(1, (3, self.heads, -1)).mul_(self.scale)
        queries, keys, _ = projected.permute(1, 2, 0, 3)
        by_distance = queries.index_select(1, self._rows), keys.index_select(1, self._rows.flip(0))
        return functools.partial(_position_bias, *by_distance)


def _position_rows(config: Any, max_length: int) -> torch.Tensor:
    """The row of the position embedding for each distance, in ascending order."""
    farthest = config.max_relative_positions
    if farthest < 1:
        farthest = config.max_position_embeddings
    span, reach = farthest, max_length + _ALIGNMENT
    distances = torch.arange(-reach, reach + 1)
    if getattr(config, "position_buckets", -1) > 0:
        # Near distances have a row each, and far ones share rows on a logarithmic scale.
        span, near = config.position_buckets, config.position_buckets // 2
        size = distances.abs()
        growth = torch.log(size.clamp(min=near).float() / near)
        growth /= torch.log(torch.tensor((farthest - 1) / near, dtype=torch.float32))
        far = torch.ceil(growth * (near - 1)).long() + near
        distances = torch.where(size <= near, distances, far * distances.sign())
    return (distances + span).clamp(0, 2 * span - 1)


def _position_bias(
    queries: torch.Tensor, keys: torch.Tensor, qkv: torch.Tensor, block: Block
) -> torch.Tensor:
    """`queries` and `keys` are (heads, distances, head size): the first from the most negative
    distance up, and the second from the most positive down.
    """
    sequences, length, mask = block
    heads, width = qkv.shape[2], _aligned(2 * length - 1)
    start = keys.shape[1] // 2 - (length - 1)
    by_query = qkv[:, 0].transpose(0, 1) @ keys[:, start : start + width].mT
    by_key = qkv[:, 1].transpose(0, 1) @ queries[:, start : start + width].mT
    # Each token's row holds every distance. Stepping one column back for each row reads off the
    # distances to the other tokens, with no gather.
    shape, outer = (sequences, heads, length, length), (length * width, sequences * length * width)
    by_query = by_query.as_strided(shape, (*outer, width - 1, 1), length - 1)
    by_key = by_key.as_strided(shape, (*outer, 1, width - 1), length - 1)
    if qkv.requires_grad:
        bias = by_query + by_key
    else:
        bias = qkv.new_empty(sequences, heads, length, _aligned(length))[..., :length]
        torch.add(by_query, by_key, out=bias)
    return bias if mask is None else bias.add_(mask)


def _aligned(size: int) -> int:
    return -(-size // _ALIGNMENT) * _ALIGNMENT
