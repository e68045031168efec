"""What all scorers share: input checks, empty texts, several references and warnings."""

import functools
import warnings
from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np

from .inputs import Pair, Row, check_rows, is_blank
from .results import Result
from .runtime import Runtime


class PairScorer(ABC):
    signature: str
    _runtime: Runtime
    _arguments: tuple[tuple[Any, ...], dict[str, Any]]
    _result_type: ClassVar[type[Result]] = Result
    _blank_values: ClassVar[tuple[float, ...]] = (0.0,)
    _best_score: ClassVar[int] = 100

    def __new__(cls, *args: Any, **options: Any) -> Any:
        scorer = super().__new__(cls)
        scorer._arguments = args, options
        return scorer

    def __reduce__(self) -> tuple[Any, ...]:
        # Another process loads the model for itself, instead of receiving gigabytes.
        args, options = self._arguments
        return functools.partial(type(self), **options), args

    def score(self, references: Any, predictions: Any) -> list[float]:
        """One score for each prediction: its best, if it has several references."""
        return self._report(check_rows(references, predictions)).scores

    def compute(self, references: Any, predictions: Any) -> Result:
        """The scores with their mean, signature and truncated rows."""
        return self._report(check_rows(references, predictions))

    @abstractmethod
    def _score_pairs(self, pairs: list[Pair], runtime: Runtime) -> tuple[np.ndarray, np.ndarray]:
        """A row of values for each pair, with the score first, and whether each was cut."""

    def _details(self, values: np.ndarray) -> dict[str, list[Any]]:
        return {}

    def _report(self, rows: list[Row], **overrides: Any) -> Result:
        result = self.score_rows(rows, **overrides)
        for notice in result.notices():
            warnings.warn(notice, stacklevel=3)
        return result

    def score_rows(self, rows: list[Row], device: Any = None, batch_size: Any = None) -> Result:
        """For this package's own surfaces: score checked rows, and leave warning to the caller."""
        runtime = self._runtime.for_call(device, batch_size)
        owners, pairs = [], []
        for number, (references, prediction) in enumerate(rows):
            for reference in references:
                if not is_blank(reference) and not is_blank(prediction):
                    owners.append(number)
                    pairs.append((reference, prediction))
        best = np.tile(self._blank_values, (len(rows), 1))
        scored, truncated = np.zeros((2, len(rows)), dtype=bool)
        if pairs:
            for number, values, cut in zip(owners, *self._score_pairs(pairs, runtime), strict=True):
                if not scored[number] or values[0] > best[number, 0]:
                    best[number] = values
                scored[number] = True
                truncated[number] |= cut
        return self._result_type(
            scores=best[:, 0].tolist(),
            truncated=np.flatnonzero(truncated).tolist(),
            blank=np.flatnonzero(~scored).tolist(),
            signature=self.signature,
            details=self._details(best),
        )
