"""What an engine is, and which one runs."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

import torch

from ...basics.options import check_choice, option
from ..runtime import Runtime
from ..tokens import Tokens
from ..weights import Weights


class Engine(ABC):
    """Of those that support a model, the one with the highest `priority` runs it."""

    name: ClassVar[str]
    priority: ClassVar[int]
    # Lowest first, if the engine shares them with other models: see sharing.py.
    layers: Sequence[Any] = ()

    @classmethod
    @abstractmethod
    def supports(cls, weights: Weights, runtime: Runtime) -> bool: ...

    @abstractmethod
    def __init__(self, weights: Weights, runtime: Runtime, max_length: int) -> None: ...

    @abstractmethod
    def __call__(self, batch: list[Tokens]) -> torch.Tensor:
        """A classifier's logits, or else the last states as (sequences, longest, hidden size)."""

    def with_states(
        self, batch: list[Tokens], depths: Sequence[int]
    ) -> tuple[torch.Tensor, list[torch.Tensor]]:
        """The logits, and each sequence's states after so many layers, joined end to end."""
        raise ValueError(f"{option('engine', self.name)} cannot point at words. Leave it out.")


def load_engine(weights: Weights, runtime: Runtime, max_length: int) -> Engine:
    engines = sorted(Engine.__subclasses__(), key=lambda engine: -engine.priority)
    check_choice("engine", runtime.engine, ["auto", *(engine.name for engine in engines)])
    for engine in engines:
        if runtime.engine in ("auto", engine.name) and engine.supports(weights, runtime):
            return engine(weights, runtime, max_length)
    raise ValueError(f"{option('engine', runtime.engine)} cannot run this model. Leave it out.")
