"""RoBERTa and XLM-R."""

from typing import ClassVar

import numpy as np

from .bert import Bert


class Roberta(Bert):
    model_types: ClassVar[tuple[str, ...]] = ("roberta", "xlm-roberta")
    prefix = "roberta."
    pooler, classifier = "classifier.dense", "classifier.out_proj"

    @property
    def padding_id(self) -> int:
        return self.config.pad_token_id

    def places(self, ids: list[int]) -> np.ndarray:
        # Counted from the padding id, and past any padding token that a text spells out.
        counts = np.array(ids) != self.padding_id
        return counts.cumsum() * counts + self.padding_id
