"""Runs any architecture through transformers."""

import re
from collections.abc import Sequence

import torch

from ...basics.options import option
from ..runtime import Runtime
from ..tokens import Tokens, padded_inputs
from ..weights import Weights
from .engine import Engine


class TransformersEngine(Engine):
    name, priority = "transformers", 0

    @classmethod
    def supports(cls, weights: Weights, runtime: Runtime) -> bool:
        return True

    def __init__(self, weights: Weights, runtime: Runtime, max_length: int) -> None:
        if runtime.dtype == "int8":
            raise ValueError(
                f"{option('dtype', 'int8')} needs the lean engine, and here transformers runs this "
                f"{weights.config.model_type} model. Use {option('dtype', 'float32')}."
            )
        self._classifier, self._device = weights.classifier, runtime.device
        dtype, product_dtype = runtime.dtypes
        self._model = weights.transformers_model(dtype).to(self._device)
        for name, module in self._model.named_modules() if product_dtype != dtype else ():
            # The numbered layers hold the large products. The head stays exact.
            if type(module) is torch.nn.Linear and re.search(r"\.\d+\.", name):
                module.to(product_dtype)
                module.register_forward_pre_hook(lambda _, inputs: inputs[0].to(product_dtype))
                module.register_forward_hook(lambda _, __, outputs: outputs.to(dtype))

    def __call__(self, batch: list[Tokens]) -> torch.Tensor:
        config = self._model.config
        # A decoder finds each last token by its padding, and BART by counting end marks, which a
        # text can also spell out.
        end = config.eos_token_id if getattr(config, "is_encoder_decoder", False) else None
        uneven = len({tokens.ids.count(end) for tokens in batch}) > 1 if end is not None else False
        unpadded = uneven or getattr(config, "pad_token_id", None) is None
        if len(batch) > 1 and self._classifier and unpadded:
            return torch.cat([self([tokens]) for tokens in batch])
        return self._model(**padded_inputs(batch, config, self._device))[0]

    def with_states(
        self, batch: list[Tokens], depths: Sequence[int]
    ) -> tuple[torch.Tensor, list[torch.Tensor]]:
        inputs = padded_inputs(batch, self._model.config, self._device)
        outputs = self._model(**inputs, output_hidden_states=True)
        states = torch.cat([outputs.hidden_states[depth] for depth in depths], 2)
        return outputs[0], [own[: len(t.ids)] for own, t in zip(states, batch, strict=True)]
