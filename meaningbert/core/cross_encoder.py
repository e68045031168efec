"""The one path from pairs of text to logits."""

import contextlib
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch

from .batching import Outputs, run_distinct
from .inputs import Pair
from .lean_engine import LeanEngine, covers
from .model_files import ModelFiles
from .pretrained import load_tokenizer
from .runtime import DTYPES, Runtime, exact_inference
from .tokens import LongPair, PairTokenizer, Tokens
from .transformers_engine import TransformersEngine
from .weights import Weights


class CrossEncoder:
    def __init__(
        self,
        files: ModelFiles,
        config: Any,
        runtime: Runtime,
        max_length: int | None,
        default_max_length: int,
        tokenizer: Any = None,
    ) -> None:
        self._config = config
        self._weights = Weights(files, config)
        if tokenizer is None:
            tokenizer = load_tokenizer(self._weights.folder)
        self.tokenizer = PairTokenizer(tokenizer, config, max_length, default_max_length)
        self._engines: dict[torch.device, LeanEngine | TransformersEngine] = {}
        self.signature_fields = {
            **files.identity(),
            "max_length": self.tokenizer.max_length,
            "dtype": runtime.dtype,
            "engine": self._engine(runtime).name,
        }

    def logits(
        self,
        pairs: Sequence[Pair],
        runtime: Runtime,
        fit: Callable[[LongPair], list[Tokens]] | None = None,
        pick_window: Callable[[np.ndarray], int] = lambda logits: 0,
    ) -> Outputs:
        """Pairs over the limit are cut, unless `fit` makes windows of them."""
        fit = fit or self.tokenizer.truncate

        def encode(chunk: list[Pair]) -> list[list[Tokens]]:
            encoded = self.tokenizer.encode(chunk)
            return [fit(pair) if isinstance(pair, LongPair) else [pair] for pair in encoded]

        if not pairs:
            logits = np.empty((0, self._config.num_labels))
            return Outputs(logits, np.empty(0, bool), np.empty(0, int))
        outputs = run_distinct(pairs, encode, self._engine(runtime), runtime, pick_window)
        if outputs.values.shape[1] != self._config.num_labels:
            raise ValueError(
                f"The classifier gives {outputs.values.shape[1]} logits but config.json lists "
                f"{self._config.num_labels} labels. Save the checkpoint again."
            )
        return outputs

    def _engine(self, runtime: Runtime) -> LeanEngine | TransformersEngine:
        with exact_inference(runtime.device):
            if runtime.device not in self._engines:
                self._engines[runtime.device] = self._load_engine(runtime)
                self._weights.release()
            return self._engines[runtime.device]

    def _load_engine(self, runtime: Runtime) -> LeanEngine | TransformersEngine:
        device, dtype = runtime.device, DTYPES[runtime.dtype]
        if runtime.engine == "auto" and covers(self._config):
            # A tensor under an unknown name means a variant that only transformers knows.
            with contextlib.suppress(KeyError):
                max_length = self.tokenizer.max_length
                return LeanEngine(self._weights, self._config, max_length, device, dtype)
        return TransformersEngine(self._weights.transformers_model(dtype), device)
