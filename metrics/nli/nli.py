"""The NLI metric for Hugging Face `evaluate`."""

import evaluate

# Indented, so that `evaluate` does not advise installing a PyPI package that is not ours.
try:
    from meaningbert.scoring.metric import PairMetric
    from meaningbert.scoring.nli import NLIScorer
except ModuleNotFoundError as error:
    raise ImportError(f"{error}. Run `pip install .` in a checkout of MeaningBERT.") from error

_INPUTS = """
Args:
    predictions: the hypotheses, as a list of strings.
    references: for each, its premise, or a list of which the most entailing counts.
    batch_size, device: optional, for this call alone.
Returns:
    entailment, neutral, contradiction: one percentage each for each prediction.
    labels: the most likely class for each prediction.
    mean_entailment, mean_neutral, mean_contradiction: the means.
    truncated, hashcode: the rows whose hypothesis was cut, and the signature.
"""


class NLI(PairMetric):
    scorer_type = NLIScorer

    def _info(self) -> evaluate.MetricInfo:
        return evaluate.MetricInfo(
            description="Whether each reference entails or contradicts its prediction.",
            citation="",
            inputs_description=_INPUTS,
            features=self._features(),
        )
