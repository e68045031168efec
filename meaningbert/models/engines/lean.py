"""Runs the BERT family on our own forward pass, which gives the outputs of transformers."""

from collections.abc import Hashable, Sequence
from typing import Any

import torch

from ..runtime import Runtime
from ..tokens import Tokens
from ..weights import Weights
from .architectures.bert import Bert
from .architectures.deberta import Deberta
from .architectures.distilbert import DistilBert
from .architectures.mpnet import MPNet
from .architectures.roberta import Roberta
from .engine import Engine
from .network import Network
from .parts import Parts

ARCHITECTURES = (Bert, Deberta, DistilBert, MPNet, Roberta)


def architecture_of(config: Any) -> type[Bert] | None:
    return next((kind for kind in ARCHITECTURES if kind.covers(config)), None)


class LeanEngine(Engine):
    name, priority = "lean", 1

    @classmethod
    def supports(cls, weights: Weights, runtime: Runtime) -> bool:
        return architecture_of(weights.config) is not None

    def __init__(self, weights: Weights, runtime: Runtime, max_length: int) -> None:
        kind = architecture_of(weights.config) or Bert
        root = kind.prefix if weights.classifier else ""
        weights.stored_prefix = kind.prefix
        architecture = kind(Parts(weights, weights.config, runtime), root, max_length)

        def identify(layer: str) -> Hashable | None:
            origin = weights.origin_of(layer)
            return origin and (origin, runtime.device, runtime.dtype, max_length)

        self._network = Network(architecture, weights.classifier, identify)
        self.layers = self._network.layers

    def __call__(self, batch: list[Tokens]) -> torch.Tensor:
        return self._network(batch)

    def with_states(
        self, batch: list[Tokens], depths: Sequence[int]
    ) -> tuple[torch.Tensor, list[torch.Tensor]]:
        return self._network.with_states(batch, depths)
