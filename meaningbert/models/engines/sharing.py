"""Lets an adapter and its backbone hold their common layers once, and run them once."""

import contextlib
import weakref
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextvars import ContextVar
from typing import Any, TypeVar

import torch

Layer = TypeVar("Layer")

# About 400 sentence pairs of the large model. Beyond that, the lower layers run again.
_MOST_BYTES = 96 << 20
_layers: weakref.WeakValueDictionary[Hashable, Any] = weakref.WeakValueDictionary()


def shared(key: Hashable | None, read: Callable[[], Layer]) -> Layer:
    """The layer that a loaded model already has under `key`. With no key it is not shared."""
    if key is None:
        return read()
    return _layers.get(key) or _layers.setdefault(key, read())


class Trunk:
    """The states of sequences after `top`, the highest layer that two models have in common."""

    def __init__(self, top: object) -> None:
        self.top, self._bytes = top, 0
        self._states: dict[Hashable, torch.Tensor] = {}

    def take(self, key: Hashable) -> torch.Tensor | None:
        if (states := self._states.pop(key, None)) is not None:
            self._bytes -= states.nbytes
        return states

    def keep(self, key: Hashable, states: torch.Tensor) -> None:
        if self._bytes + states.nbytes <= _MOST_BYTES:
            self._states[key] = states.clone()
            self._bytes += states.nbytes


TRUNK: ContextVar[Trunk | None] = ContextVar("trunk", default=None)


@contextlib.contextmanager
def common_trunk(one: Sequence[Any], other: Sequence[Any]) -> Iterator[None]:
    """Inside, two stacks of layers run their common part once on any sequence that both read."""
    top = None
    for layer, twin in zip(one[:-1], other[:-1], strict=False):
        if layer is not twin:
            break
        top = layer
    token = TRUNK.set(top and Trunk(top))
    try:
        yield
    finally:
        TRUNK.reset(token)
