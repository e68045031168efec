"""An encoder's forward pass, with only the work that a score needs. See docs/speed.md."""

import functools
import itertools
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from ..tokens import Tokens, to_device
from .architectures.bert import Bert, LayerNames
from .attention import Bias, Block, attend
from .parts import Norm, Parts
from .products import Linear
from .sharing import TRUNK, Trunk, shared

# These run sequences end to end. A GPU pads them instead, to launch fewer kernels.
PACKING_DEVICES = ("cpu",)


@dataclass(frozen=True, eq=False)
class _Layer:
    qkv: Linear
    bias: Bias
    attention_output: Linear
    attention_norm: Norm
    expand: Linear
    contract: Linear
    output_norm: Norm


class Network:
    def __init__(
        self,
        architecture: Bert,
        classifier: bool,
        identify: Callable[[str], Hashable | None] = lambda layer: None,
    ) -> None:
        """Layers that `identify` gives one key for their name are held once among all networks."""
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
        stack = f"{architecture.root}{architecture.layers}"
        self.layers = [
            shared(identify(name), functools.partial(self._read_layer, parts, name))
            for name in (f"{stack}.{n}." for n in range(parts.config.num_hidden_layers))
        ]
        head = (architecture.pooler, architecture.classifier) if classifier else ()
        self._head = [parts.exact_linear(name) for name in head]

    def __call__(self, batch: list[Tokens]) -> torch.Tensor:
        return self.with_states(batch, ())[0]

    def with_states(
        self, batch: list[Tokens], depths: Sequence[int]
    ) -> tuple[torch.Tensor, list[torch.Tensor]]:
        """The outputs, and each sequence's states after so many layers, joined end to end."""
        hidden, blocks, starts = self._embed(batch)
        done, kept = 0, []
        trunk = TRUNK.get()
        if trunk and trunk.top in self.layers[: min(depths, default=len(self.layers))]:
            done = self.layers.index(trunk.top) + 1
            self._fill_from_trunk(trunk, self.layers[:done], batch, hidden, starts)
            kept += [hidden] * (done in depths)
        firsts = to_device(starts, self._device)
        for depth, layer in enumerate(self.layers[done:], done + 1):
            # A classifier reads only each first token.
            narrows = self._head and depth == len(self.layers) and depth not in depths
            hidden = self._apply(layer, hidden, blocks, firsts if narrows else None)
            kept += [hidden] * (depth in depths)
        states = _each(torch.cat(kept, 1), batch, starts) if kept else []
        if not self._head:
            padded = hidden.tensor_split(starts[1:].tolist())
            return torch.nn.utils.rnn.pad_sequence(list(padded), batch_first=True), states
        pooler, classifier = self._head
        hidden = hidden[firsts] if len(self.layers) in depths else hidden
        return classifier(self._architecture.pooler_activation(pooler(hidden.float()))), states

    def _apply(
        self,
        layer: _Layer,
        hidden: torch.Tensor,
        blocks: list[Block],
        only: torch.Tensor | None = None,
    ) -> torch.Tensor:
        qkv = layer.qkv(hidden).unflatten(1, (3, self._architecture.heads, -1))
        attended = attend(qkv, blocks, layer.bias, self._architecture.scale)
        if only is not None:
            hidden, attended = hidden[only], attended[only]
        hidden = layer.attention_norm(layer.attention_output(attended, add=hidden))
        return layer.output_norm(layer.contract(layer.expand(hidden, gelu=True), add=hidden))

    def _fill_from_trunk(
        self,
        trunk: Trunk,
        layers: list[_Layer],
        batch: list[Tokens],
        hidden: torch.Tensor,
        starts: np.ndarray,
    ) -> None:
        """Replaces the embeddings in `hidden` by the states after `layers`."""
        keys = [(tuple(tokens.ids), tuple(tokens.types or ())) for tokens in batch]
        states = [trunk.take(key) for key in keys]
        if new := [row for row, own in enumerate(states) if own is None]:
            lower, blocks, own_starts = self._embed(unknown := [batch[row] for row in new])
            for layer in layers:
                lower = self._apply(layer, lower, blocks)
            for row, own in zip(new, _each(lower, unknown, own_starts), strict=True):
                states[row] = own
                trunk.keep(keys[row], own)
        for place, found in zip(_each(hidden, batch, starts), states, strict=True):
            assert found is not None
            place.copy_(found)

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

    def _read_layer(self, parts: Parts, opening: str) -> _Layer:
        architecture = self._architecture
        names = LayerNames(*(opening + name for name in architecture.names))
        return _Layer(
            qkv := parts.linear(names.query, names.key, names.value),
            architecture.bias(qkv),
            parts.linear(names.attention_output),
            parts.norm(names.attention_norm),
            parts.linear(names.expand),
            parts.linear(names.contract),
            parts.norm(names.output_norm),
        )


def _each(hidden: torch.Tensor, batch: list[Tokens], starts: np.ndarray) -> list[torch.Tensor]:
    return [hidden[n : n + len(tokens.ids)] for n, tokens in zip(starts, batch, strict=True)]
