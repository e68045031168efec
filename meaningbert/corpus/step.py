"""A scoring step for Ray Data."""

from typing import Any

import numpy as np
import pyarrow

from ..files.pairs import unused_name
from ..files.table import PathLike
from ..scoring.registry import resolve_scorer
from ..scoring.result import Result
from ..scoring.scorer import Scorer
from ..text.inputs import check_rows


class ScoreBatch:
    """For `Dataset.map_batches`: each worker loads one model, and adds score columns to batches.

    `model`, `metric` and `options` are as on the command line. Batches may be NumPy dicts, pandas
    frames or Arrow tables.
    """

    def __init__(
        self,
        model: PathLike | Scorer | None = None,
        *,
        metric: str = "meaningbert",
        reference_column: str = "reference",
        prediction_column: str = "prediction",
        **options: Any,
    ) -> None:
        self._columns = reference_column, prediction_column
        self._scorer = resolve_scorer(model, metric, **{"progress": False, **options})
        self.signature: str = self._scorer.signature

    def __call__(self, batch: Any) -> Any:
        is_arrow = isinstance(batch, pyarrow.Table)
        present = batch.column_names if is_arrow else list(batch)
        for missing in (column for column in self._columns if column not in present):
            raise ValueError(
                f"The dataset has no column {missing!r}, only {present}. "
                "Pass reference_column and prediction_column."
            )
        batch = batch if is_arrow else batch.copy()
        for name, values in self._score(batch).columns().items():
            if is_arrow:
                batch = batch.append_column(unused_name(name, present), pyarrow.array(values))
            else:
                batch[unused_name(name, present)] = np.array(values)
        return batch

    def _score(self, batch: Any) -> Result:
        references, predictions = (batch[column] for column in self._columns)
        return self._scorer.score_rows(check_rows(references, predictions, self._columns))
