"""A linear layer with its weight laid out for the device."""

import torch

PANEL_WIDTH = 256


class Linear:
    """On a CPU, the weight is stored as contiguous panels of columns and applied as one batched
    product. Each core then streams whole panels, which matters most when there are few rows.
    """

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor) -> None:
        self._bias = bias
        if weight.is_cpu and len(weight) % PANEL_WIDTH == 0:
            self._weight = weight.unflatten(0, (-1, PANEL_WIDTH)).mT.contiguous()
        else:
            self._weight = weight

    def __call__(self, inputs: torch.Tensor) -> torch.Tensor:
        if self._weight.dim() == 2:
            return torch.nn.functional.linear(inputs, self._weight, self._bias)
        panels, _, width = self._weight.shape
        products = torch.bmm(inputs.expand(panels, -1, -1), self._weight)
        outputs = inputs.new_empty(len(inputs), panels, width)
        torch.add(products.transpose(0, 1), self._bias.view(panels, width), out=outputs)
        return outputs.flatten(1)
