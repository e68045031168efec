"""The MeaningBERT metric for Hugging Face `evaluate`."""

from typing import Any

import evaluate

# Indented, so that `evaluate` does not advise installing a PyPI package that is not ours.
try:
    from meaningbert.models.catalog import named
    from meaningbert.scoring.meaning import MeaningBERTScorer
    from meaningbert.scoring.metric import PairMetric
except ModuleNotFoundError as error:
    raise ImportError(f"{error}. Run `pip install .` in a checkout of MeaningBERT.") from error

_DESCRIPTION = """\
MeaningBERT scores from 0 to 100 how well a rewrite keeps the meaning of its source sentence.
Load it with a checkpoint's name, such as large (the default), or with checkpoint= for your own.
"""

_INPUTS = """
Args:
    predictions: the rewrites, as a list of strings.
    references: for each rewrite, its source, or a list of texts of which the best match counts.
    sources: used in place of references when the metric was loaded with against="sources".
    batch_size, device: optional, for this call alone.
Returns:
    scores: one score from 0 to 100 for each prediction.
    meaningbert: their mean, or None when there are no rows.
    truncated: the rows, from 0, whose text was cut to the token limit.
    hashcode: a signature of everything that can change a score.
"""

_CITATION = """\
@article{beauchemin2023meaningbert,
  title   = {MeaningBERT: assessing meaning preservation between sentences},
  author  = {Beauchemin, David and Saggion, Horacio and Khoury, Richard},
  journal = {Frontiers in Artificial Intelligence},
  volume  = {6},
  year    = {2023},
  doi     = {10.3389/frai.2023.1223924}
}
"""


class MeaningBERT(PairMetric):
    scorer_type = MeaningBERTScorer

    def _info(self) -> evaluate.MetricInfo:
        return evaluate.MetricInfo(
            description=_DESCRIPTION,
            citation=_CITATION,
            inputs_description=_INPUTS,
            features=self._features(),
            license="MIT",
            reference_urls=["https://doi.org/10.3389/frai.2023.1223924"],
        )

    def _scorer_options(self, name: str | None, options: dict[str, Any]) -> dict[str, Any]:
        if name is None:
            return options
        named(name)
        if "checkpoint" in options:
            raise ValueError(f"Got both the name {name!r} and checkpoint=. Pass one of them.")
        return {**options, "checkpoint": name}
