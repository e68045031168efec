"""A linear layer whose product is in 8-bit integers, with a scale for each token and output."""

import functools
import math

import torch
from torch.nn import functional

from ...basics.options import option
from .. import processor
from .products import Plain, best_product

# Larger blocks cost more time than they save error.
_ROTATION_BLOCK = 16
_LARGEST = 127
# oneDNN wants unsigned inputs, so this byte stands for 0.
_ZERO = 128
_LEAST_SCALE = 1e-30


class Int8:
    """Inputs and weights are rotated alike, which spreads outliers and keeps their product."""

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor) -> None:
        self._block = math.gcd(weight.shape[1], _ROTATION_BLOCK)
        # With AVX-512, oneDNN does this narrow product in half of the time.
        kind = best_product(weight.device, weight.dtype) if processor.has_avx512() else Plain
        self._rotation = kind(_hadamard(self._block), weight.new_zeros(self._block))
        self._product = _IntegerProduct(*_rounded(self._rotated(weight)))
        self._bias = bias.clone()

    def __call__(
        self, inputs: torch.Tensor, gelu: bool = False, add: torch.Tensor | None = None
    ) -> torch.Tensor:
        rotated = self._rotated(inputs)
        scales = _peaks(rotated).div_(_LARGEST).clamp_(min=_LEAST_SCALE)
        # torch converts to signed bytes four times as fast. Flipping their top bit adds 128.
        signed = rotated.div_(scales).round_().to(torch.int8)
        outputs = self._product(signed.view(torch.uint8).bitwise_xor_(_ZERO))
        torch.addcmul(self._bias, outputs, scales, out=outputs)
        if gelu:
            return functional.gelu(outputs)
        return outputs if add is None else outputs.add_(add)

    def _rotated(self, rows: torch.Tensor) -> torch.Tensor:
        return self._rotation(rows.reshape(-1, self._block)).view(rows.shape)


class _IntegerProduct:
    """These operators are private: see `checked_int8`."""

    def __init__(self, weight: torch.Tensor, scales: torch.Tensor) -> None:
        packed = torch.ops.onednn.qlinear_prepack(weight, None)
        self._weight = packed, scales, torch.zeros_like(scales, dtype=torch.int64)

    def __call__(self, inputs: torch.Tensor) -> torch.Tensor:
        return torch.ops.onednn.qlinear_pointwise(
            inputs, 1.0, _ZERO, *self._weight, None, 1.0, 0, torch.float32, "none", [], ""
        )


@functools.cache
def checked_int8() -> type[Int8]:
    """The largest inputs would show a kernel that overflows, for one row or for many."""
    values = torch.arange(64 * 128, device="cpu").float().square().sin().view(64, 128)
    weight, scales = _rounded(values**3)
    inputs = (_ZERO + _LARGEST * values[:40]).to(torch.uint8)
    inputs[0] = _ZERO + _LARGEST
    exact = (inputs.float() - _ZERO) @ weight.float().T * scales
    try:
        product = _IntegerProduct(weight, scales)
        if all(torch.allclose(product(inputs[:n]), exact[:n], 1e-4, 1e-2) for n in (1, 40)):
            return Int8
        fault = "answer wrongly"
    except (AttributeError, RuntimeError, TypeError):
        fault = "are missing"
    raise ValueError(
        f"{option('dtype', 'int8')} needs oneDNN's 8-bit operators, which {fault} in torch "
        f"{torch.__version__} on this processor. Use {option('dtype', 'float32')}."
    )


def _rounded(weight: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Bytes, and a scale for each row.

    Without VNNI, two neighbouring products are summed in 16 bits, which holds 255 x 128. Limiting
    the sums of neighbours leaves a third less error than limiting each weight to 63.
    """
    peaks = torch.maximum(_peaks(weight), _peaks(weight + weight.roll(1, 1)))
    scales = peaks.div_(_LARGEST).clamp_(min=_LEAST_SCALE)
    return (weight / scales).round_().to(torch.int8), scales[:, 0]


def _peaks(rows: torch.Tensor) -> torch.Tensor:
    # `abs` would copy the rows, and `aminmax` is many times slower.
    return torch.maximum(rows.amax(1, keepdim=True), rows.amin(1, keepdim=True).neg_())


def _hadamard(size: int) -> torch.Tensor:
    """Orthonormal, with entries of one magnitude. `size` is a power of 2."""
    matrix = torch.full((1, 1), size**-0.5, dtype=torch.float32, device="cpu")
    while len(matrix) < size:
        matrix = torch.cat([torch.cat([matrix, matrix], 1), torch.cat([matrix, -matrix], 1)])
    return matrix
