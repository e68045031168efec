"""Self-attention for the lean engine, with DeBERTa's relative positions as a bias."""

import math
from typing import Any, NamedTuple

import torch
from torch.nn import functional

# GPU kernels want rows that start at multiples of this many elements.
_ALIGNMENT = 8
# MPS attends wrongly to short permuted inputs in torch 2.8 to 2.11 (pytorch/pytorch#163597).
CONTIGUOUS_DEVICES = ("mps",)


class Block(NamedTuple):
    """Consecutive sequences stored at one length. `mask` is minus infinity at any padding."""

    sequences: int
    length: int
    mask: torch.Tensor | None = None


class Positions(NamedTuple):
    """One layer's projected position embeddings, as (heads, distances, head size).

    `queries` runs from the most negative distance up, and `keys` from the most positive down.
    """

    queries: torch.Tensor
    keys: torch.Tensor


def position_rows(config: Any, max_length: int) -> torch.Tensor:
    """The row of DeBERTa's position embedding for each distance, in ascending order."""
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


def attention_scale(head_size: int, relative: bool) -> float:
    return 1 / math.sqrt(head_size * (3 if relative else 1))


def attend(qkv: torch.Tensor, blocks: list[Block], positions: Positions | None) -> torch.Tensor:
    """Map (tokens, 3, heads, head size) to (tokens, hidden size)."""
    _, _, heads, head_size = qkv.shape
    scale = attention_scale(head_size, positions is not None)
    parts = qkv.split([block.sequences * block.length for block in blocks])
    outputs = []
    for block, part in zip(blocks, parts, strict=True):
        bias = block.mask if positions is None else _position_bias(part, block, positions)
        split = part.unflatten(0, (block.sequences, -1)).permute(2, 0, 3, 1, 4)
        query, key, value = split.contiguous() if qkv.device.type in CONTIGUOUS_DEVICES else split
        output = functional.scaled_dot_product_attention(query, key, value, bias, scale=scale)
        outputs.append(output.transpose(1, 2).reshape(-1, heads * head_size))
    return outputs[0] if len(outputs) == 1 else torch.cat(outputs)


def _position_bias(qkv: torch.Tensor, block: Block, positions: Positions) -> torch.Tensor:
    sequences, length, mask = block
    heads, width = qkv.shape[2], _aligned(2 * length - 1)
    start = positions.keys.shape[1] // 2 - (length - 1)
    by_query = qkv[:, 0].transpose(0, 1) @ positions.keys[:, start : start + width].mT
    by_key = qkv[:, 1].transpose(0, 1) @ positions.queries[:, start : start + width].mT
    # Each token's row holds every distance. Stepping one column back for each row reads off the
    # distances to the other tokens, with no gather.
    shape, outer = (sequences, heads, length, length), (length * width, sequences * length * width)
    bias = qkv.new_empty(sequences, heads, length, _aligned(length))[..., :length]
    torch.add(
        by_query.as_strided(shape, (*outer, width - 1, 1), length - 1),
        by_key.as_strided(shape, (*outer, 1, width - 1), length - 1),
        out=bias,
    )
    return bias if mask is None else bias.add_(mask)


def _aligned(size: int) -> int:
    return -(-size // _ALIGNMENT) * _ALIGNMENT
