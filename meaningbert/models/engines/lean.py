"""A forward pass for BERT and DeBERTa-v2/v3 classifiers that does only the work a score needs.

It gives the logits of transformers, using public torch functions and the tensor names of the
checkpoint format. docs/speed.md says what it saves.
"""

import itertools
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.nn import functional

from ..runtime import DTYPES, Runtime
from ..tokens import Tokens, to_device
from ..weights import Weights
from .attention import Block, Positions, attend, attention_scale, position_rows
from .engine import Engine
from .linear import Linear

Norm = tuple[torch.Tensor, torch.Tensor]

# These run sequences end to end. A GPU pads them instead, to launch fewer kernels.
PACKING_DEVICES = ("cpu",)

# For each setting that changes the computation: its default, and the values implemented here.
_COMMON_SETTINGS: dict[str, tuple[Any, list[Any]]] = {
    "hidden_act": ("gelu", ["gelu"]),
    "quantization_config": (None, [None]),
    "pruned_heads": (None, [None, {}]),
}
_SETTINGS: dict[str, dict[str, tuple[Any, list[Any]]]] = {
    "bert": {
        "position_embedding_type": ("absolute", ["absolute"]),
        "is_decoder": (False, [False]),
        "is_causal": (False, [False, None]),
    },
    "deberta-v2": {
        "relative_attention": (False, [True]),
        "share_att_key": (False, [True]),
        "pos_att_type": (None, [["p2c", "c2p"], ["c2p", "p2c"]]),
        "norm_rel_ebd": ("none", ["none", "layer_norm"]),
        "conv_kernel_size": (0, [0]),
        "pooler_hidden_act": ("gelu", ["gelu"]),
    },
}


def _covers(config: Any) -> bool:
    if config.model_type not in _SETTINGS or config.num_hidden_layers < 1:
        return False
    hidden, head_size = config.hidden_size, config.hidden_size // config.num_attention_heads
    settings = {
        **_COMMON_SETTINGS,
        **_SETTINGS[config.model_type],
        "embedding_size": (hidden, [hidden]),
        "attention_head_size": (head_size, [head_size]),
    }
    return all(getattr(config, name, unset) in known for name, (unset, known) in settings.items())


class _Layer(NamedTuple):
    qkv: Linear
    positions: Positions | None
    attention_output: Linear
    attention_norm: Norm
    expand: Linear
    contract: Linear
    output_norm: Norm


class LeanEngine(Engine):
    name, priority = "lean", 1

    @classmethod
    def supports(cls, weights: Weights, runtime: Runtime) -> bool:
        return weights.classifier and _covers(weights.config)

    def __init__(self, weights: Weights, runtime: Runtime, max_length: int) -> None:
        config, device, dtype = weights.config, runtime.device, DTYPES[runtime.dtype]
        self._weights, self._config, self._device, self._dtype = weights, config, device, dtype
        self._deberta = config.model_type == "deberta-v2"
        root = "deberta" if self._deberta else "bert"
        self._words = weights[f"{root}.embeddings.word_embeddings.weight"]
        # On a CPU the table stays mapped from its file, so only the rows in use take memory.
        if device.type != "cpu":
            self._words = self._place(self._words)
        self._places = self._types = None
        if getattr(config, "position_biased_input", True) or not self._deberta:
            self._places = self._place(weights[f"{root}.embeddings.position_embeddings.weight"])
        if config.type_vocab_size > 0:
            self._types = self._place(weights[f"{root}.embeddings.token_type_embeddings.weight"])
        self._embedding_norm = self._read_norm(f"{root}.embeddings.LayerNorm")
        relative = self._read_relative_embeddings(max_length) if self._deberta else None
        self._layers = [
            self._read_layer(f"{root}.encoder.layer.{number}", relative)
            for number in range(config.num_hidden_layers)
        ]
        self._pooler = self._read_linear("pooler.dense" if self._deberta else "bert.pooler.dense")
        # Half precision has too few digits for a score.
        self._classifier = self._read_linear("classifier", dtype=torch.float32)

    def __call__(self, batch: list[Tokens]) -> torch.Tensor:
        hidden, blocks, first_tokens = self._embed(batch)
        heads = self._config.num_attention_heads
        for layer in self._layers:
            qkv = layer.qkv(hidden).unflatten(1, (3, heads, -1))
            attended = attend(qkv, blocks, layer.positions)
            if layer is self._layers[-1]:  # the classifier reads only each first token
                hidden, attended = hidden[first_tokens], attended[first_tokens]
            hidden = layer.attention_output(attended).add_(hidden)
            hidden = self._normalize(hidden, layer.attention_norm)
            expanded = functional.gelu(layer.expand(hidden))
            hidden = layer.contract(expanded).add_(hidden)
            hidden = self._normalize(hidden, layer.output_norm)
        pooled = self._pooler(hidden)
        pooled = functional.gelu(pooled) if self._deberta else pooled.tanh()
        return self._classifier(pooled.float())

    def _embed(self, batch: list[Tokens]) -> tuple[torch.Tensor, list[Block], torch.Tensor]:
        lengths = np.array([len(tokens.ids) for tokens in batch])
        stored = (
            lengths
            if self._device.type in PACKING_DEVICES
            else np.full_like(lengths, lengths.max())
        )
        starts = np.cumsum(stored) - stored
        table = np.zeros((4, stored.sum()), dtype=np.int64)
        for start, tokens in zip(starts, batch, strict=True):
            table[0, start : start + len(tokens.ids)] = tokens.ids
            if self._types is not None:
                table[1, start : start + len(tokens.ids)] = tokens.types or 0
        table[2] = np.arange(stored.sum()) - np.repeat(starts, stored)
        table[3] = table[2] >= np.repeat(lengths, stored)
        ids, types, places, padding = to_device(table, self._device)
        hidden = self._words[ids].to(self._dtype)
        if self._places is not None:
            hidden += self._places[places]
        if self._types is not None:
            hidden += self._types[types]
        blocks = [Block(len(list(run)), size) for size, run in itertools.groupby(stored.tolist())]
        if table[3].any():
            padded = padding.view(len(batch), 1, 1, -1).bool()
            mask = hidden.new_zeros(padded.shape).masked_fill_(padded, -torch.inf)
            blocks = [blocks[0]._replace(mask=mask)]
        hidden = self._normalize(hidden, self._embedding_norm)
        return hidden, blocks, to_device(starts, self._device)

    def _normalize(self, hidden: torch.Tensor, norm: Norm) -> torch.Tensor:
        return functional.layer_norm(hidden, hidden.shape[-1:], *norm, self._config.layer_norm_eps)

    def _read_relative_embeddings(self, max_length: int) -> tuple[torch.Tensor, torch.Tensor]:
        table = self._place(self._weights["deberta.encoder.rel_embeddings.weight"])
        if getattr(self._config, "norm_rel_ebd", "none") == "layer_norm":
            table = self._normalize(table, self._read_norm("deberta.encoder.LayerNorm"))
        used, rows = position_rows(self._config, max_length).unique(return_inverse=True)
        return table[used.to(self._device)], rows.to(self._device)

    def _read_layer(self, name: str, relative: tuple[torch.Tensor, torch.Tensor] | None) -> _Layer:
        suffix = "_proj" if self._deberta else ""
        projections = (f"{name}.attention.self.{p}{suffix}" for p in ("query", "key", "value"))
        qkv = self._read_linear(*projections)
        positions = None
        if relative is not None:
            # These depend on the weights alone, yet transformers projects them on every call.
            table, rows = relative
            projected = qkv(table).unflatten(1, (3, self._config.num_attention_heads, -1))
            projected *= attention_scale(projected.shape[-1], relative=True)
            queries, keys, _ = projected.permute(1, 2, 0, 3)
            positions = Positions(queries.index_select(1, rows), keys.index_select(1, rows.flip(0)))
        return _Layer(
            qkv,
            positions,
            self._read_linear(f"{name}.attention.output.dense"),
            self._read_norm(f"{name}.attention.output.LayerNorm"),
            self._read_linear(f"{name}.intermediate.dense"),
            self._read_linear(f"{name}.output.dense"),
            self._read_norm(f"{name}.output.LayerNorm"),
        )

    def _read_linear(self, *names: str, dtype: torch.dtype | None = None) -> Linear:
        """Several names are joined into one wider layer."""
        weight = torch.cat([self._weights[f"{name}.weight"] for name in names])
        bias = torch.cat([self._weights[f"{name}.bias"] for name in names])
        dtype = dtype or self._dtype
        return Linear(weight.to(self._device, dtype), bias.to(self._device, dtype))

    def _read_norm(self, name: str) -> Norm:
        weight, bias = self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
        return self._place(weight), self._place(bias)

    def _place(self, tensor: torch.Tensor) -> torch.Tensor:
        return tensor.to(self._device, self._dtype, copy=True)
