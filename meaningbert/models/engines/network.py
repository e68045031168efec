"""An encoder's forward pass, with only the work that a score needs. See docs/speed.md."""

import itertools
from typing import NamedTuple

import numpy as np
import torch

from ..tokens import Tokens, to_device
from .architectures.bert import Bert, LayerNames
from .attention import Bias, Block, attend
from .parts import Norm, Parts
from .products import Linear

# These run sequences end to end. A GPU pads them instead, to launch fewer kernels.
PACKING_DEVICES = ("cpu",)


class _Layer(NamedTuple):
    qkv: Linear
    bias: Bias
    attention_output: Linear
    attention_norm: Norm
    expand: Linear
    contract: Linear
    output_norm: Norm


class Network:
    def __init__(self, architecture: Bert, classifier: bool) -> None:
        self._architecture, parts = architecture, architecture.parts
        self._device, self._dtype = parts.device, parts.dtype
        name = f"{architecture.root}embeddings"
        # On a CPU the table stays mapped from its file, so only the rows in use take memory.
        read = parts.tensors.__getitem__ if parts.device.type == "cpu" else parts.tensor
        self._words = read(f"{name}.word_embeddings.weight")
        self._places = self._types = None
        if architecture.has_places:
            self._places = parts.tensor(f"{name}.position_embeddings.weight")
        if architecture.has_types:
            self._types = parts.tensor(f"{name}.token_type_embeddings.weight")
        self._embedding_norm = parts.norm(f"{name}.LayerNorm")
        self._layers = [self._read_layer(parts, n) for n in range(parts.config.num_hidden_layers)]
        head = (architecture.pooler, architecture.classifier) if classifier else ()
        self._head = [parts.exact_linear(name) for name in head]

    def __call__(self, batch: list[Tokens]) -> torch.Tensor:
        hidden, blocks, starts = self._embed(batch)
        architecture = self._architecture
        for layer in self._layers:
            qkv = layer.qkv(hidden).unflatten(1, (3, architecture.heads, -1))
            attended = attend(qkv, blocks, layer.bias, architecture.scale)
            if self._head and layer is self._layers[-1]:  # it reads only each first token
                first_tokens = to_device(starts, self._device)
                hidden, attended = hidden[first_tokens], attended[first_tokens]
            hidden = layer.attention_norm(layer.attention_output(attended, add=hidden))
            hidden = layer.output_norm(layer.contract(layer.expand(hidden, gelu=True), add=hidden))
        if not self._head:
            states = hidden.tensor_split(starts[1:].tolist())
            return torch.nn.utils.rnn.pad_sequence(list(states), batch_first=True)
        pooler, classifier = self._head
        return classifier(architecture.pooler_activation(pooler(hidden.float())))

    def _embed(self, batch: list[Tokens]) -> tuple[torch.Tensor, list[Block], np.ndarray]:
        lengths = np.array([len(tokens.ids) for tokens in batch])
        packs = self._device.type in PACKING_DEVICES
        stored = lengths if packs else np.full_like(lengths, lengths.max())
        starts = np.cumsum(stored) - stored
        table = np.zeros((4, stored.sum()), dtype=np.int64)
        for start, tokens in zip(starts, batch, strict=True):
            own = table[:, start : start + len(tokens.ids)]
            own[0], own[1] = tokens.ids, tokens.types or 0
            own[2], own[3] = self._architecture.places(tokens.ids), 1
        ids, types, places, is_text = to_device(table, self._device)
        hidden = self._words[ids].to(self._dtype)
        if self._places is not None:
            hidden += self._places[places]
        if self._types is not None:
            hidden += self._types[types]
        blocks = [Block(len(list(run)), size) for size, run in itertools.groupby(stored.tolist())]
        if not table[3].all():
            padded = is_text.view(len(batch), 1, 1, -1) == 0
            mask = hidden.new_zeros(padded.shape).masked_fill_(padded, -torch.inf)
            blocks = [blocks[0]._replace(mask=mask)]
        return self._embedding_norm(hidden), blocks, starts

    def _read_layer(self, parts: Parts, number: int) -> _Layer:
        architecture = self._architecture
        opening = f"{architecture.root}{architecture.layers}.{number}"
        names = LayerNames(*(f"{opening}.{name}" for name in architecture.names))
        return _Layer(
            qkv := parts.linear(names.query, names.key, names.value),
            architecture.bias(qkv),
            parts.linear(names.attention_output),
            parts.norm(names.attention_norm),
            parts.linear(names.expand),
            parts.linear(names.contract),
            parts.norm(names.output_norm),
        )
