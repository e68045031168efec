"""SemScore: the cosine between the sentence embeddings of a prediction and its reference."""

import os
from typing import Any

import numpy as np

from .core.inputs import Pair
from .core.model_files import locate
from .core.pair_scorer import PairScorer
from .core.results import Result, make_signature
from .core.runtime import Runtime
from .sentence_encoder import SentenceEncoder

__all__ = ["SemScoreScorer"]

DEFAULT_MODEL = "sentence-transformers/all-mpnet-base-v2"


class SemScoreResult(Result):
    metric = "semscore"
    scores_key = "similarities"
    cut_advice = "sentence-transformers cuts at the same place."


class SemScoreScorer(PairScorer):
    """Gives plain cosines, from -1 to 1, with the model's own pooling and token limit."""

    _result_type = SemScoreResult
    _best_score = 1

    def __init__(
        self,
        model_name: str | os.PathLike[str] = DEFAULT_MODEL,
        *,
        model_revision: str | None = None,
        max_length: int | None = None,
        device: Any = None,
        dtype: Any = "float32",
        batch_size: int | None = None,
        progress: bool = True,
    ) -> None:
        device = "cpu" if device is None else device  # as in the original SemScore module
        self._runtime = Runtime.from_options(device, dtype, batch_size, "transformers", progress)
        files = locate(model_name, revision=model_revision, trust_cache=model_name == DEFAULT_MODEL)
        self._encoder = SentenceEncoder(files, self._runtime.dtype, max_length)
        self.signature = make_signature("semscore", self._encoder.signature_fields)

    def _score_pairs(self, pairs: list[Pair], runtime: Runtime) -> tuple[np.ndarray, np.ndarray]:
        outputs = self._encoder.embed([text for pair in pairs for text in pair], runtime)
        cosines = np.einsum("ij,ij->i", outputs.values[0::2], outputs.values[1::2], dtype=float)
        return cosines.clip(-1, 1)[:, None], outputs.cut[0::2] | outputs.cut[1::2]
