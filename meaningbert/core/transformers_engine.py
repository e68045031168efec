"""Runs any architecture through transformers."""

from typing import Any

import numpy as np
import torch

from .batching import to_device
from .tokens import Tokens


class TransformersEngine:
    name = "transformers"

    def __init__(self, model: Any, device: torch.device) -> None:
        self._model, self._device = model.to(device), device

    def __call__(self, batch: list[Tokens]) -> torch.Tensor:
        config = self._model.config
        # A decoder finds each last token by its padding, and BART by counting end marks, which a
        # text can also spell out.
        end = config.eos_token_id if getattr(config, "is_encoder_decoder", False) else None
        uneven = len({tokens.ids.count(end) for tokens in batch}) > 1 if end is not None else False
        if len(batch) > 1 and (uneven or getattr(config, "pad_token_id", None) is None):
            return torch.cat([self([tokens]) for tokens in batch])
        return self._model(**padded_inputs(batch, config, self._device)).logits


def padded_inputs(batch: list[Tokens], config: Any, device: Any) -> dict[str, torch.Tensor]:
    table = np.zeros((3, len(batch), max(len(tokens.ids) for tokens in batch)), dtype=np.int64)
    table[0] = getattr(config, "pad_token_id", None) or 0
    for row, tokens in enumerate(batch):
        table[0, row, : len(tokens.ids)] = tokens.ids
        table[1, row, : len(tokens.ids)] = 1
        table[2, row, : len(tokens.ids)] = tokens.types or 0
    names = ["input_ids", "attention_mask", "token_type_ids"][: 3 if batch[0].types else 2]
    return dict(zip(names, to_device(table, device), strict=False))
