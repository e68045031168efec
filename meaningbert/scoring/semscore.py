"""SemScore: the cosine between the sentence embeddings of a prediction and its reference."""

import os
from typing import Any

import numpy as np

from ..models.checkpoints import Checkpoint
from ..models.runtime import Runtime
from ..models.sentence_encoder import SentenceEncoder
from ..text.inputs import Pair
from .result import Result
from .scorer import Scorer
from .signature import Signature

DEFAULT_MODEL = "sentence-transformers/all-mpnet-base-v2"


class SemScoreResult(Result):
    metric = label = "semscore"
    scores_key, best, digits = "similarities", 1, 4

    @classmethod
    def cut_advice(cls) -> str:
        return "sentence-transformers cuts at the same place."


class SemScoreScorer(Scorer):
    """Gives plain cosines, from -1 to 1, with the model's own pooling and token limit."""

    result_type = SemScoreResult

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
        self.runtime = Runtime.from_options(device, dtype, batch_size, "auto", progress)
        name = "semscore" if model_name == DEFAULT_MODEL else None
        files = Checkpoint(model_name, revision=model_revision, name=name).locate()
        self.encoder = SentenceEncoder(files, self.runtime, max_length)

    def describe(self) -> Signature:
        return Signature.of("semscore", **self.encoder.identity)

    def _score_pairs(self, pairs: list[Pair]) -> tuple[np.ndarray, np.ndarray]:
        vectors, cut = self.encoder.embed([text for pair in pairs for text in pair], self.runtime)
        cosines = np.einsum("ij,ij->i", vectors[0::2], vectors[1::2], dtype=float)
        return cosines.clip(-1, 1)[:, None], cut[0::2] | cut[1::2]
