"""The SemScore metric for Hugging Face `evaluate`."""

import evaluate

# Indented, so that `evaluate` does not advise installing a PyPI package that is not ours.
try:
    from meaningbert.scoring.metric import PairMetric
    from meaningbert.scoring.semscore import SemScoreScorer
except ModuleNotFoundError as error:
    raise ImportError(f"{error}. Run `pip install .` in a checkout of MeaningBERT.") from error

_INPUTS = """
Args:
    predictions: a list of strings.
    references: for each prediction, a string, or a list of which the best match counts.
    batch_size, device: optional, for this call alone.
Returns:
    similarities: one cosine, from -1 to 1, for each prediction.
    semscore: their mean.
    truncated, hashcode: the rows that were cut, and the signature.
"""


class SemScore(PairMetric):
    scorer_type = SemScoreScorer

    def _info(self) -> evaluate.MetricInfo:
        return evaluate.MetricInfo(
            description="The cosine between sentence embeddings of a prediction and its reference.",
            citation="Aynetdinov and Akbik, 2024, arXiv 2401.17072",
            inputs_description=_INPUTS,
            features=self._features(),
        )
