"""What all scorers share: input checks, empty texts, several references and warnings."""

import copy
import warnings
from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any, ClassVar, Protocol, TypeVar

import numpy as np

from ..models.runtime import Progress, Runtime
from ..text.inputs import Pair, Row, check_rows, is_blank
from .notices import notices_of
from .result import Result, Results
from .signature import Signature

AnyScorer = TypeVar("AnyScorer", bound="Scorer")


class RowReader(Protocol):
    """A scorer or a checker."""

    runtime: Runtime

    @property
    def result_type(self) -> type[Results]: ...

    @property
    def signature(self) -> str: ...

    def score_rows(self, rows: list[Row]) -> Any: ...


class Scorer(ABC):
    """`result_type` holds the metric's scale and columns. Only `score`, `compute` and `signature`
    are public.
    """

    runtime: Runtime
    result_type: ClassVar[type[Result]] = Result
    _blank_values: ClassVar[tuple[float, ...]] = (0.0,)

    @abstractmethod
    def describe(self) -> Signature: ...

    @abstractmethod
    def _score_pairs(self, pairs: list[Pair]) -> tuple[np.ndarray, np.ndarray]:
        """A row of values for each pair, with the score first, and whether each was cut."""

    def _details(self, values: np.ndarray) -> dict[str, list[Any]]:
        return {}

    @property
    def signature(self) -> str:
        return str(self.describe())

    def score(self, references: Any, predictions: Any) -> list[float]:
        """One score for each prediction: its best, if it has several references."""
        return self.score_and_warn(check_rows(references, predictions)).scores

    def compute(self, references: Any, predictions: Any) -> Result:
        """The scores with their mean, signature and truncated rows."""
        return self.score_and_warn(check_rows(references, predictions))

    def running(self: AnyScorer, runtime: Runtime) -> AnyScorer:
        """A scorer that shares this one's model."""
        twin = copy.copy(self)
        twin.runtime = runtime
        return twin

    def reporting_to(self: AnyScorer, progress: Progress) -> AnyScorer:
        return self.running(replace(self.runtime, progress=progress))

    def score_and_warn(self, rows: list[Row]) -> Result:
        result = self.score_rows(rows)
        for notice in notices_of(result, rows):
            warnings.warn(notice, stacklevel=3)
        return result.signed()

    def score_rows(self, rows: list[Row]) -> Result:
        """Score checked rows, and leave warning to the caller."""
        owners, pairs = [], []
        for number, (references, prediction) in enumerate(rows):
            for reference in references:
                if not is_blank(reference) and not is_blank(prediction):
                    owners.append(number)
                    pairs.append((reference, prediction))
        best = np.tile(self._blank_values, (len(rows), 1))
        scored, truncated = np.zeros((2, len(rows)), dtype=bool)
        outputs = self._score_pairs(pairs) if pairs else ((), ())
        for number, values, cut in zip(owners, *outputs, strict=True):
            if not scored[number] or values[0] > best[number, 0]:
                best[number] = values
            scored[number] = True
            truncated[number] |= cut
        return self.result_type(
            scores=best[:, 0].tolist(),
            truncated=np.flatnonzero(truncated).tolist(),
            blank=np.flatnonzero(~scored).tolist(),
            signature=self.signature,
            details=self._details(best),
            nrefs=[len(row.references) for row in rows],
        )
