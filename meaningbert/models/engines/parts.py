"""Reads a model's tensors into the form in which a device uses them."""

from collections.abc import Callable
from typing import Any, Protocol

import torch
from torch.nn import functional

from ..runtime import Runtime
from .int8 import checked_int8
from .products import Linear, Plain, best_product

Norm = Callable[[torch.Tensor], torch.Tensor]


class Tensors(Protocol):
    def __getitem__(self, name: str, /) -> torch.Tensor: ...


class Parts:
    def __init__(self, tensors: Tensors, config: Any, runtime: Runtime) -> None:
        self.tensors, self.config, self.device = tensors, config, runtime.device
        self.dtype, self.product_dtype = runtime.dtypes
        self.product = (
            checked_int8()
            if runtime.dtype == "int8"
            else best_product(self.device, self.product_dtype)
        )

    def tensor(self, name: str) -> torch.Tensor:
        return self.tensors[name].to(self.device, self.dtype, copy=True)

    def norm(self, name: str) -> Norm:
        weight, bias = self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias")
        epsilon = getattr(self.config, "layer_norm_eps", 1e-12)
        return lambda values: functional.layer_norm(values, weight.shape, weight, bias, epsilon)

    def linear(self, *names: str) -> Linear:
        """Several names are joined into one wider layer."""
        return self.product(*self.operands(names, self.product_dtype))

    def exact_linear(self, name: str) -> Linear:
        """For the head: half precision has too few digits for a score."""
        return Plain(*self.operands((name,), torch.float32))

    def operands(self, names: tuple[str, ...], dtype: torch.dtype) -> list[torch.Tensor]:
        """The weight and the bias. They may still be mapped from their file."""
        tensors = ([self.tensors[f"{n}.{kind}"] for n in names] for kind in ("weight", "bias"))
        return [(torch.cat(t) if len(t) > 1 else t[0]).to(self.device, dtype) for t in tensors]
