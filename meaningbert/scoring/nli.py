"""Natural language inference: whether a premise entails or contradicts a hypothesis."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..basics.options import option
from ..models.checkpoints import Checkpoint
from ..models.encoder import Encoder
from ..models.prepared import read_config
from ..models.runtime import Runtime
from ..models.tokens import LongPair, Tokens
from ..text.inputs import Pair
from .result import Result, mean_of
from .scorer import Scorer
from .signature import Signature

DEFAULT_MODEL = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
CLASSES = ("entailment", "neutral", "contradiction")


class NLIResult(Result):
    metric, label = "nli", "entailment"

    @classmethod
    def cut_advice(cls) -> str:
        return "Premises are read whole, but a hypothesis must fit the model. Split it."

    def to_dict(self) -> dict[str, Any]:
        return {
            **{name: self.details.get(name, []) for name in (*CLASSES, "labels")},
            **{f"mean_{name}": mean_of(self.details.get(name, [])) for name in CLASSES},
            "truncated": self.truncated,
            "hashcode": self.signature,
        }

    def columns(self) -> dict[str, list[Any]]:
        return {
            **{name: self.details.get(name, []) for name in CLASSES},
            "nli_label": self.details.get("labels", []),
            "nli_truncated": super().columns()["nli_truncated"],
        }


class NLIScorer(Scorer):
    """References are premises and predictions are hypotheses. `score` gives entailment in percent.

    `labels` names the model's three outputs in order, when its config does not.
    """

    result_type = NLIResult
    _blank_values = (0.0, 100.0, 0.0)

    def __init__(
        self,
        model_name: str | os.PathLike[str] = DEFAULT_MODEL,
        *,
        labels: Sequence[str] | None = None,
        model_revision: str | None = None,
        max_length: int | None = None,
        device: Any = None,
        dtype: Any = "float32",
        batch_size: int | None = None,
        engine: str = "auto",
        progress: bool = True,
    ) -> None:
        self.runtime = Runtime.from_options(device, dtype, batch_size, engine, progress)
        name = "nli" if model_name == DEFAULT_MODEL else None
        files = Checkpoint(model_name, revision=model_revision, name=name).locate()
        config = read_config(files.folder)
        self._order = _class_order(files.name, config, labels)
        self.encoder = Encoder(files, config, self.runtime, max_length, 512)

    def describe(self) -> Signature:
        labels, engine = "".join(name[0] for name in self._order), self.encoder.engine_name
        return Signature.of("nli", **self.encoder.identity, engine=engine, labels=labels)

    def _score_pairs(self, pairs: list[Pair]) -> tuple[np.ndarray, np.ndarray]:
        logits, cut = self.encoder.run(pairs, self.runtime, _windows, self._pick_window)
        return self.percentages(logits), cut

    def _details(self, values: np.ndarray) -> dict[str, list[Any]]:
        labels = [CLASSES[best] for best in values.argmax(1)]
        return {**dict(zip(CLASSES, values.T.tolist(), strict=True)), "labels": labels}

    def percentages(self, logits: np.ndarray) -> np.ndarray:
        columns = [self._order.index(name) for name in CLASSES]
        odds = np.exp(logits[:, columns].astype(float) - logits.max(1, keepdims=True))
        return 100 * odds / odds.sum(1, keepdims=True)

    def _pick_window(self, logits: np.ndarray) -> int:
        """Support anywhere decides; failing that, contradiction anywhere."""
        percentages = self.percentages(logits)
        for column in (0, 2):
            if (decided := percentages.argmax(1) == column).any():
                return int((percentages[:, column] * decided).argmax())
        return int(percentages[:, 0].argmax())


def _windows(pair: LongPair) -> list[Tokens]:
    """The premise in windows that overlap by at least half, each with the whole hypothesis."""
    least_premise = min(len(pair.first), max(1, pair.room // 4))
    hypothesis = pair.second[: pair.room - least_premise]
    size = pair.room - len(hypothesis)
    last = max(0, len(pair.first) - size)
    starts = [*range(0, last, max(1, size // 2)), last]
    cut = len(hypothesis) < len(pair.second)
    return [pair.keeping(pair.first[start : start + size], hypothesis, cut) for start in starts]


def _class_order(name: str, config: Any, labels: Sequence[str] | None) -> list[str]:
    if config.num_labels != len(CLASSES):
        raise ValueError(f"{name} has {config.num_labels} logits. Pass a three-way NLI model.")
    given = [config.id2label[n] for n in range(3)] if labels is None else list(labels)
    order = [next((c for c in CLASSES if str(g).lower().startswith(c[:6])), "") for g in given]
    if sorted(order) != sorted(CLASSES):
        raise ValueError(
            f"Cannot tell the classes of {name} from the labels {given}. Name its outputs in "
            f"order, as in {option('labels', list(CLASSES[::-1]))}."
        )
    return order
