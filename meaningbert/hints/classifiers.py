"""The two convergence classifiers, which read the pair (question, hint)."""

import json
import os
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any, ClassVar

from tqdm.auto import tqdm

from ..basics.wording import counted
from ..models.checkpoints import Checkpoint, ModelFiles
from ..models.encoder import Encoder
from ..models.folders import has_vocabulary
from ..models.prepared import read_config, read_tokenizer
from ..models.runtime import Runtime, release_memory
from ..scoring.signature import Signature
from .archives import fetch_classifier, fetch_tokenizer
from .data import Instance, Metric, check_instances
from .progress import SavedProgress

MAX_LENGTH = 128
_TOKENIZERS = {"bert": "google-bert/bert-base-uncased", "roberta": "FacebookAI/roberta-large"}
_PUBLISHED = ("bert-base", "roberta-large")


class _Classifier:
    _kind: ClassVar[str]
    _labels: ClassVar[int]

    def __init__(
        self,
        model_name: str | os.PathLike[str] = "bert-base",
        batch_size: int = 256,
        checkpoint: bool | str | os.PathLike[str] = False,
        checkpoint_step: int = 1,
        force_download: bool = False,
        enable_tqdm: bool = False,
        *,
        device: Any = None,
    ) -> None:
        self._runtime = Runtime.from_options(device, "float32", batch_size, "auto", False)
        self.checkpoint, self.checkpoint_step = checkpoint, checkpoint_step
        self.enable_tqdm = enable_tqdm
        if model_name in _PUBLISHED:
            folder = fetch_classifier(f"convergence-{self._kind}/{model_name}.zip", force_download)
        elif not (folder := Path(model_name).expanduser()).joinpath("config.json").is_file():
            raise ValueError(
                f"Unknown model_name {model_name!r}. Use {' or '.join(_PUBLISHED)}, or a "
                "checkpoint's folder."
            )
        self._files = ModelFiles(folder, folder.resolve().name, Checkpoint(folder))
        self._encoder: Encoder | None = None
        metric, encoder = f"convergence-{self._kind}", self._load()
        signature = Signature.of(metric, **encoder.identity, engine=encoder.engine_name)
        self.signature = str(signature)
        self._method = str(signature.only("metric", *encoder.identity))

    def evaluate(self, instances: Iterable[Instance], **_: Any) -> list[list[float]]:
        """One list of scores for each instance. Each score is also stored in `hint.metrics`."""
        checked = check_instances(instances, need_answer=False)
        saved = SavedProgress(self.checkpoint, self.checkpoint_step, self._method)
        pairs = dict.fromkeys((i.question.question, h.hint) for i in checked for h in i.hints)
        waiting = sorted((p for p in pairs if saved.get(*p) is None), key=lambda p: len("".join(p)))
        size, cut = self._runtime.batch_size or 256, 0
        try:
            for start in tqdm(range(0, len(waiting), size), disable=not self.enable_tqdm):
                outputs = self._load().run(batch := waiting[start : start + size], self._runtime)
                for pair, label in zip(batch, outputs.values.argmax(1).tolist(), strict=True):
                    saved.put(label, *pair)
                cut += outputs.cut.sum()
                saved.step()
        finally:
            saved.save()
        if cut:
            message = f"{counted(cut, 'pair')} had to be cut at {MAX_LENGTH} tokens."
            warnings.warn(message, stacklevel=2)
        key = f"convergence-{self._kind}-{self._files.name}"
        for instance in checked:
            for hint in instance.hints:
                hint.metrics[key] = self._metric(saved.get(instance.question.question, hint.hint))
        return [[hint.metrics[key].value for hint in instance.hints] for instance in checked]

    def release_memory(self) -> None:
        """Free the model. A later `evaluate` loads it again."""
        self._encoder = None
        release_memory()

    def _metric(self, label: int) -> Metric:
        return Metric("convergence", label / (self._labels - 1))

    def _load(self) -> Encoder:
        if self._encoder is None:
            folder, config = self._files.folder, read_config(self._files.folder)
            stated = json.loads((folder / "config.json").read_bytes())
            if not {"id2label", "num_labels"} & set(stated):  # the weights are checked against it
                config.num_labels = self._labels
            if config.num_labels != self._labels:
                raise ValueError(
                    f"{self._files.name} has {config.num_labels} labels, and {type(self).__name__} "
                    f"needs {self._labels}. Pass a checkpoint trained for it."
                )
            if not has_vocabulary(folder):
                if config.model_type not in _TOKENIZERS:
                    raise ValueError(f"{folder} has no tokenizer. Save it beside the model.")
                folder = fetch_tokenizer(_TOKENIZERS[config.model_type])
            self._encoder = Encoder(
                self._files, config, self._runtime, None, MAX_LENGTH, read_tokenizer(folder)
            )
        return self._encoder


class Specificity(_Classifier):
    """1 if a hint is specific, and 0 if it is general."""

    _kind, _labels = "specificity", 2

    def _metric(self, label: int) -> Metric:
        return Metric("convergence", label, {"description": ("general", "specific")[label]})


class NeuralNetworkBased(_Classifier):
    """Convergence from 0 to 1, in steps of 0.1."""

    _kind, _labels = "nn", 11
