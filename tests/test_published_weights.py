"""Against the authors' real weights. These skip where the weights cannot be fetched."""

import pytest
from tiny_models import plain_scores

from meaningbert import MeaningBERTScorer
from meaningbert.models.catalog import named
from meaningbert.models.hub import ModelUnavailableError

SOURCE = "The committee postponed its decision until the autumn."
REWRITES = ["The committee put off deciding until autumn.", "Penguins huddle to stay warm."]


@pytest.mark.parametrize(
    ("name", "head", "limit"), [("large", "clamped", 256), ("v1", "linear", 512)]
)
@pytest.mark.large_model
def test_published_weights(name, head, limit):
    try:
        folder = named(name).locate().folder
    except ModelUnavailableError as error:
        pytest.skip(str(error))
    faithful, unrelated = scores = MeaningBERTScorer(name).score([SOURCE] * 2, REWRITES)
    assert scores == pytest.approx(
        plain_scores(folder, [SOURCE] * 2, REWRITES, head, limit), abs=0.01
    )
    assert faithful > unrelated + 30
