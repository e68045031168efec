"""A loaded model: the one path from texts to outputs."""

import contextlib
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import torch

from .batching import Outputs, run_distinct
from .checkpoints import ModelFiles
from .engines.engine import Engine, load_engine
from .engines.sharing import common_trunk
from .isolation import isolated
from .prepared import read_tokenizer
from .runtime import Runtime
from .tokens import LongPair, Texts, Tokenizer, Tokens
from .weights import Weights


class Encoder:
    """Gives a classifier's logits for pairs. Threads share it, a batch at a time."""

    classifier = True

    def __init__(
        self,
        files: ModelFiles,
        config: Any,
        runtime: Runtime,
        max_length: int | None,
        default_max_length: int,
        tokenizer: Any = None,
    ) -> None:
        self.weights = Weights(files, config, self.classifier)
        if tokenizer is None:
            tokenizer = read_tokenizer(self.weights.folder)
        sides = 2 if self.classifier else 1
        self.tokenizer = Tokenizer(tokenizer, config, max_length, default_max_length, sides)
        self._arguments: tuple[Any, ...] = files, config, runtime, max_length, default_max_length
        self._engines: dict[torch.device, Engine] = {}
        self._turn = threading.Lock()
        limit = self.tokenizer.max_length
        self.identity = {**files.identity(), "max_length": limit, "dtype": runtime.dtype}
        with self.working(runtime) as engine:
            self.engine_name = engine.name

    def run(
        self,
        inputs: Sequence[Texts],
        runtime: Runtime,
        fit: Callable[[LongPair], list[Tokens]] | None = None,
        pick_window: Callable[[np.ndarray], int] = lambda outputs: 0,
    ) -> Outputs:
        """Inputs over the limit are cut, unless `fit` makes windows of them."""

        def forward(batch: list[Tokens]) -> torch.Tensor:
            with self.working(runtime) as engine:
                return self._finish(engine(batch), batch)

        return run_distinct(
            inputs, lambda chunk: self.tokenizer.encode(chunk, fit), forward, runtime, pick_window
        )

    @contextlib.contextmanager
    def working(self, runtime: Runtime) -> Iterator[Engine]:
        """This thread's turn with the model, for one batch."""
        with isolated(device := runtime.device), self._turn:
            if device not in self._engines:
                limit = self.tokenizer.max_length
                self._engines[device] = load_engine(self.weights, runtime, limit)
                self.weights.release()
            with torch.inference_mode():
                yield self._engines[device]

    def sharing_with(
        self, other: "Encoder", runtime: Runtime
    ) -> contextlib.AbstractContextManager[None]:
        """Inside, lower layers that the two have in common run once on a pair that both read."""
        engines = (encoder._engines.get(runtime.device) for encoder in (self, other))  # noqa: SLF001
        return common_trunk(*(engine.layers if engine else () for engine in engines))

    def __reduce__(self) -> tuple[Any, ...]:
        # Another process loads the model for itself, instead of receiving gigabytes. The identity
        # makes a fingerprint of the pickle, such as that of `datasets.map`, follow the weights.
        return _reload, (type(self), self._arguments, self.identity)

    def __deepcopy__(self, memo: Any) -> "Encoder":
        return self

    def _finish(self, outputs: torch.Tensor, batch: list[Tokens]) -> torch.Tensor:
        if outputs.shape[1] != self.weights.config.num_labels:
            raise ValueError(
                f"The classifier gives {outputs.shape[1]} logits but config.json lists "
                f"{self.weights.config.num_labels} labels. Save the checkpoint again."
            )
        return outputs


def _reload(kind: type[Encoder], arguments: tuple[Any, ...], identity: dict[str, Any]) -> Encoder:
    if (encoder := kind(*arguments)).identity != identity:
        raise ValueError(
            f"The weights of {identity['model']} have changed since this scorer was pickled, so "
            "its scores would. Put the original files back, or make a new scorer."
        )
    return encoder
