"""Three ways to apply a linear layer, and the choice among them for this machine."""

import functools
import itertools
import math
import time
from typing import Protocol

import torch
from torch.nn import functional

from .. import processor

PANEL_WIDTH = 256
_USUAL_ROWS = 768


class Linear(Protocol):
    def __call__(
        self, inputs: torch.Tensor, gelu: bool = False, add: torch.Tensor | None = None
    ) -> torch.Tensor:
        """The product, then GELU or the sum with `add`.

        A weight of lower precision than `inputs` rounds the product alone. After GELU the result
        keeps that precision, since the next product would round it anyway.
        """


class Plain:
    """`functional.linear`: for GPUs, Arm, and wherever the others are missing."""

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor) -> None:
        self._weight, self._bias = self._lay_out(weight), bias.clone()

    def __call__(
        self, inputs: torch.Tensor, gelu: bool = False, add: torch.Tensor | None = None
    ) -> torch.Tensor:
        outputs = self._multiply(inputs.to(self._bias.dtype))
        if gelu:
            return functional.gelu(outputs)
        return outputs.to(inputs.dtype) if add is None else outputs.to(add.dtype).add_(add)

    def _lay_out(self, weight: torch.Tensor) -> torch.Tensor:
        return weight.clone()

    def _multiply(self, inputs: torch.Tensor) -> torch.Tensor:
        return functional.linear(inputs, self._weight, self._bias)


class Panels(Plain):
    """Contiguous panels of columns in one batched product, so that each core streams its own."""

    def _lay_out(self, weight: torch.Tensor) -> torch.Tensor:
        width = PANEL_WIDTH if len(weight) % PANEL_WIDTH == 0 else len(weight)
        return weight.unflatten(0, (-1, width)).mT.clone(memory_format=torch.contiguous_format)

    def _multiply(self, inputs: torch.Tensor) -> torch.Tensor:
        panels, _, width = self._weight.shape
        products = torch.bmm(inputs.expand(panels, -1, -1), self._weight).transpose(0, 1)
        outputs = inputs.new_empty(len(inputs), panels, width)
        return torch.add(products, self._bias.view(panels, width), out=outputs).flatten(1)


class Packed(Plain):
    """oneDNN, with the weight reordered once. These operators are private: see `_is_right`."""

    def __call__(
        self, inputs: torch.Tensor, gelu: bool = False, add: torch.Tensor | None = None
    ) -> torch.Tensor:
        if gelu:
            return self._multiply(inputs.to(self._bias.dtype), "gelu")
        return super().__call__(inputs, add=add)

    def _lay_out(self, weight: torch.Tensor) -> torch.Tensor:
        return torch.ops.mkldnn._reorder_linear_weight(weight, _USUAL_ROWS)  # noqa: SLF001

    def _multiply(self, inputs: torch.Tensor, then: str = "none") -> torch.Tensor:
        operator = torch.ops.mkldnn._linear_pointwise  # noqa: SLF001
        return operator(inputs, self._weight, self._bias, then, [], "none")


@functools.cache
def best_product(device: torch.device, dtype: torch.dtype) -> type[Plain]:
    if device.type != "cpu" or not processor.is_x86() or not _is_right(Packed, dtype):
        return Plain
    if processor.has_avx512():
        return Packed
    return _race((Packed, Panels), dtype)


def _race(kinds: tuple[type[Plain], ...], dtype: torch.dtype) -> type[Plain]:
    """Among AVX2 processors the winner differs, so each runs a block of BERT's, three times.

    Like a model's, the weights are too large to stay in cache. One pair counts as a batch does.
    """
    weight, bias, inputs = _operands(dtype, 224, 768)
    wide = weight.repeat(4, 1)
    blocks = {kind: (kind(wide, bias.repeat(4)), kind(wide.T.contiguous(), bias)) for kind in kinds}
    best = {kind: {56: math.inf, 224: math.inf} for kind in kinds}
    for _, rows, kind in itertools.product(range(3), (56, 224), kinds):
        (expand, contract), start = blocks[kind], time.perf_counter()
        contract(expand(inputs[:rows], gelu=True), add=inputs[:rows])
        best[kind][rows] = min(best[kind][rows], (time.perf_counter() - start) / rows)
    return min(kinds, key=lambda kind: sum(best[kind].values()))


def _is_right(kind: type[Plain], dtype: torch.dtype) -> bool:
    weight, bias, inputs = _operands(dtype, 5, 48)
    exact = functional.linear(inputs.float(), weight.float(), bias.float())
    try:
        product = kind(weight, bias)
        found = torch.stack([product(inputs), product(inputs, gelu=True)]).float()
    except (AttributeError, RuntimeError, TypeError):
        return False
    tolerance = max(2e-5, 4 * torch.finfo(dtype).eps)  # tells GELU from its tanh approximation
    return torch.allclose(found, torch.stack([exact, functional.gelu(exact)]), tolerance, tolerance)


def _operands(dtype: torch.dtype, rows: int, size: int) -> list[torch.Tensor]:
    """A weight, a bias and inputs. They leave the caller's random numbers alone."""
    values = torch.arange(size * (size + 1 + rows), device="cpu").float().sin().view(-1, size)
    return [part.to(dtype) for part in (values[:size] / 8, values[size], values[size + 1 :])]
