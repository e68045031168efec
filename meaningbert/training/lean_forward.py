"""Trains an adapter through the lean engine's forward pass, where that computes the same thing."""

import functools
from typing import Any

import torch
from torch.nn import functional
from transformers.modeling_outputs import SequenceClassifierOutput

from ..models.engines.lean import architecture_of
from ..models.engines.network import Network
from ..models.engines.parts import Parts
from ..models.engines.products import Linear
from ..models.runtime import Runtime
from ..models.tokens import Tokens
from .settings import Settings


def suits(model: Any, settings: Settings) -> bool:
    """That pass has no dropout, and takes DeBERTa's position queries and keys for constants."""
    kind, frozen = architecture_of(model.config), {"query", "key"}.isdisjoint(settings.targets)
    if not (kind and settings.lora_rank and settings.no_dropout and frozen):
        return False
    whole = set(model.peft_config["default"].modules_to_save)
    return whole <= {kind.pooler, kind.classifier}


def lean_forward(model: Any, dtype: str, max_length: int) -> Any:
    """A stand-in for a peft model's `forward`, on a CPU."""
    kind = architecture_of(model.config)
    assert kind is not None
    parts = _AdaptedParts(model.get_base_model(), Runtime("cpu", dtype))
    with torch.no_grad():
        network = Network(kind(parts, kind.prefix, max_length), classifier=True)

    def forward(input_ids: Any, attention_mask: Any, token_type_ids: Any = None, **_: Any) -> Any:
        types = torch.zeros_like(input_ids) if token_type_ids is None else token_type_ids
        rows = zip(input_ids.tolist(), types.tolist(), attention_mask.sum(1).tolist(), strict=True)
        batch = [Tokens(ids[:length], kinds[:length]) for ids, kinds, length in rows]
        return SequenceClassifierOutput(logits=network(batch))

    return forward


class _AdaptedParts(Parts):
    def __init__(self, model: Any, runtime: Runtime) -> None:
        tensors = {n.replace(".base_layer", ""): p.detach() for n, p in model.named_parameters()}
        super().__init__(tensors, model.config, runtime)
        self.module = model.get_submodule

    def linear(self, *names: str) -> Linear:
        return _Adapted(self, names, super().linear(*names))

    def exact_linear(self, name: str) -> Linear:
        return self.module(name)


class _Adapted:
    """A frozen product, plus the adapters of the layers that it joins."""

    def __init__(self, parts: _AdaptedParts, names: tuple[str, ...], frozen: Linear) -> None:
        self._parts, self._names, self._frozen = parts, names, frozen
        self._modules = [parts.module(name) for name in names]
        self._adapted = any(hasattr(module, "lora_A") for module in self._modules)

    def __call__(
        self, inputs: torch.Tensor, gelu: bool = False, add: torch.Tensor | None = None
    ) -> torch.Tensor:
        if not self._adapted and not inputs.requires_grad:
            return self._frozen(inputs, gelu, add)
        inputs = inputs.float()
        outputs = _Frozen.apply(inputs, self._frozen, lambda: self._transposed)
        if self._adapted:
            pieces = zip(self._modules, outputs.chunk(len(self._modules), 1), strict=True)
            adapted = [_with_adapter(module, inputs, piece) for module, piece in pieces]
            outputs = torch.cat(adapted, 1) if len(adapted) > 1 else adapted[0]
        if gelu:
            return functional.gelu(outputs)
        return outputs if add is None else outputs + add

    @functools.cached_property
    def _transposed(self) -> Linear:
        weight, _ = self._parts.operands(self._names, self._parts.product_dtype)
        return self._parts.product(weight.T.contiguous(), weight.new_zeros(weight.shape[1]))


def _with_adapter(module: Any, inputs: torch.Tensor, outputs: torch.Tensor) -> torch.Tensor:
    if not hasattr(module, "lora_A"):
        return outputs
    down, up = module.lora_A["default"], module.lora_B["default"]
    return torch.addmm(outputs, down(inputs), up.weight.T, alpha=module.scaling["default"])


class _Frozen(torch.autograd.Function):
    """A product whose weight needs no gradient, so both directions can use the fastest layout."""

    @staticmethod
    def forward(context: Any, inputs: torch.Tensor, product: Linear, transposed: Any) -> Any:
        context.transposed = transposed
        return product(inputs)

    @staticmethod
    def backward(context: Any, *gradients: torch.Tensor) -> Any:
        return context.transposed()(gradients[0].contiguous()), None, None
