"""Self-attention over sequences that lie end to end."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch.nn import functional

# MPS attends wrongly to short permuted inputs in torch 2.8 to 2.11 (pytorch/pytorch#163597).
CONTIGUOUS_DEVICES = ("mps",)


class Block(NamedTuple):
    """Consecutive sequences stored at one length. `mask` is minus infinity at any padding."""

    sequences: int
    length: int
    mask: torch.Tensor | None = None


# From a block's queries, keys and values, what to add to its attention logits.
Bias = Callable[[torch.Tensor, Block], torch.Tensor | None]


def attend(qkv: torch.Tensor, blocks: list[Block], bias: Bias, scale: float) -> torch.Tensor:
    """Map (tokens, 3, heads, head size) to (tokens, hidden size)."""
    parts = qkv.split([block.sequences * block.length for block in blocks])
    outputs = []
    for block, part in zip(blocks, parts, strict=True):
        split = part.unflatten(0, (block.sequences, -1)).permute(2, 0, 3, 1, 4)
        query, key, value = split.contiguous() if qkv.device.type in CONTIGUOUS_DEVICES else split
        added = bias(part, block)
        output = functional.scaled_dot_product_attention(query, key, value, added, scale=scale)
        outputs.append(output.transpose(1, 2).reshape(len(part), -1))
    return outputs[0] if len(outputs) == 1 else torch.cat(outputs)
