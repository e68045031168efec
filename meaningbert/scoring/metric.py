"""Adapts a scorer to `evaluate`, for every metric script."""

import difflib
import inspect
import json
import threading
import warnings
from abc import ABC, abstractmethod
from typing import Any, ClassVar

import datasets
import evaluate

from ..basics.options import check_choice
from ..text.inputs import Row, check_rows
from .scorer import Scorer

_EVALUATE_OPTIONS = set(inspect.signature(evaluate.EvaluationModule.__init__).parameters)
_EVALUATE_OPTIONS -= {"self", "kwargs", "config_name"}
_CALL_OPTIONS = ("batch_size", "device")


class PairMetric(evaluate.Metric, ABC):
    """Holds rows in memory, where `evaluate` would write them to a shared Arrow file.

    That file turns NaN into "nan", is unsafe between threads and is slower than a short pair. It
    is used only with `num_process > 1`, to bring checked rows to rank 0.
    """

    scorer_type: ClassVar[type[Scorer]]

    def __init__(self, config_name: str | None = None, **options: Any) -> None:
        own = {*inspect.signature(self.scorer_type.__init__).parameters, "against"} - {"self"}
        for unknown in sorted(set(options) - own - _EVALUATE_OPTIONS):
            guess = "".join(
                f" Did you mean {g}?" for g in difflib.get_close_matches(unknown, own, 1)
            )
            raise TypeError(
                f"Unknown option {unknown!r}.{guess} The options are: {', '.join(sorted(own))}."
            )
        against = options.pop("against", "references")
        self._against = check_choice("against", against, ("references", "sources"))
        self._load_options = own - set(_CALL_OPTIONS)
        # Popping an entry claims it. A lock would not survive a fork or a pickle.
        self._added: dict[object, tuple[threading.Thread, list[Row]]] = {}
        name = None if config_name == "default" else config_name
        scorer_options = self._scorer_options(name, {k: options[k] for k in own & set(options)})
        # `evaluate` makes a folder of this name, which must not point into a model's own path.
        folder = str(name or "default").translate(str.maketrans("/\\:", "---"))[-100:]
        super().__init__(folder, **{k: options[k] for k in _EVALUATE_OPTIONS & set(options)})
        self.info.module_name = self.scorer_type.result_type.metric
        if self.process_id == 0:
            self._scorer = self.scorer_type(**scorer_options)

    @abstractmethod
    def _info(self) -> evaluate.MetricInfo: ...

    def _scorer_options(self, name: str | None, options: dict[str, Any]) -> dict[str, Any]:
        """Turn the second argument of `evaluate.load` into the scorer's model argument."""
        if name is not None and "model_name" in options:
            raise ValueError(f"Got both {name!r} and model_name=. Pass the model once.")
        return options if name is None else {**options, "model_name": name}

    def _features(self) -> datasets.Features:
        text = datasets.Value("string")
        return datasets.Features({"predictions": text, self._against: text})

    def add(self, *, prediction: Any = None, reference: Any = None, **inputs: Any) -> None:
        """Store one row for the next `compute`."""
        # `evaluate.combine` passes single rows under the plural names.
        row = {"predictions": prediction, "references": reference, **inputs}
        if "source" in row:
            row["sources"] = row.pop("source")
        columns = {k: [v] for k, v in row.items() if v is not None or k in self._feature_names()}
        self.add_batch(**columns)

    def add_batch(self, *, predictions: Any = None, references: Any = None, **inputs: Any) -> None:
        """Store several rows for the next `compute`."""
        if unknown := sorted(set(inputs) - {"sources"}):
            raise TypeError(f"Unknown input {unknown[0]!r}. Pass predictions and {self._against}.")
        rows = self._rows(predictions, references, inputs.get("sources"))
        self._added[object()] = threading.current_thread(), rows

    def compute(self, *, predictions: Any = None, references: Any = None, **options: Any) -> Any:
        """Score the stored rows, then any that are passed here."""
        for name in sorted(self._load_options & set(options)):
            raise ValueError(
                f"{name} cannot change between calls. Pass it to evaluate.load(..., {name}=...)."
            )
        inputs = predictions, references, options.get("sources")
        given = self._rows(*inputs) if any(column is not None for column in inputs) else None
        # Any other keyword is another metric's, sent by `evaluate.combine`.
        if self.process_id == 0:  # a bad option must fail before the stored rows are taken
            runtime = self._scorer.runtime.for_call(**{n: options.get(n) for n in _CALL_OPTIONS})
        rows = self._take_added(everyone=given is None) + (given or [])
        if self.num_process > 1:
            rows = self._gather(rows)
        if self.process_id > 0:
            return None
        return self._scorer.running(runtime).score_and_warn(rows).signed(self._against).to_dict()

    def _compute(self, **columns: Any) -> Any:
        """`evaluate` calls this with the rows that `_gather` sent."""
        pairs = zip(columns[self._against], columns["predictions"], strict=True)
        return [Row(tuple(json.loads(texts)), text) for texts, text in pairs if texts]

    def __len__(self) -> int:
        return sum(len(rows) for _, rows in self._added.copy().values())

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_added": [rows for _, rows in self._added.copy().values()]}

    def __setstate__(self, state: dict[str, Any]) -> None:
        added = {object(): (threading.current_thread(), rows) for rows in state["_added"]}
        self.__dict__ = state | {"_added": added}

    def _rows(self, predictions: Any, references: Any, sources: Any) -> list[Row]:
        if self._against == "sources":
            if sources is None:
                raise ValueError("This metric was loaded with against='sources'. Pass sources=.")
            return check_rows(sources, predictions, ("sources", "predictions"))
        if sources is not None:
            warnings.warn(
                "sources was ignored, and predictions are scored against the references. To "
                "score against the sources, pass against='sources' to evaluate.load.",
                stacklevel=3,
            )
        return check_rows(references, predictions)

    def _take_added(self, everyone: bool) -> list[Row]:
        """A thread gets the rows that it added. One that added none collects all the others'."""
        added, me = self._added.copy(), threading.current_thread()
        if everyone and not added and self.num_process == 1:
            raise ValueError(
                f"Nothing to score. Pass predictions and {self._against}, or call add first."
            )
        own = [key for key, (thread, _) in added.items() if thread is me]
        keys = own or (list(added) if everyone else [])
        return [row for key in keys for row in self._added.pop(key, (me, []))[1]]

    def _gather(self, rows: list[Row]) -> list[Row]:
        # The leading empty row lets a rank with no rows of its own take part.
        columns = {
            "predictions": ["", *(row.prediction for row in rows)],
            self._against: ["", *(json.dumps(row.references) for row in rows)],
        }
        super().add_batch(**columns)
        return super().compute()
