"""The 8-bit products, against float64 arithmetic and plain transformers."""

import json

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from tiny_models import plain_scores, sentences, write_model
from torch.nn import functional

from meaningbert import MeaningBERTScorer, check
from meaningbert.models import processor
from meaningbert.models.engines.int8 import Int8, checked_int8
from meaningbert.models.engines.lean import ARCHITECTURES

pytestmark = pytest.mark.skipif(not processor.is_x86(), reason="other processors are untested")
TEXTS = sentences(20, 1), sentences(20, 2)


@pytest.fixture(autouse=True)
def check_again():
    checked_int8.cache_clear()
    yield
    checked_int8.cache_clear()


def operands(rows, width, seed=0):
    generator = torch.Generator().manual_seed(seed)
    return [torch.randn(size, generator=generator) for size in ((48, width), (48,), (rows, width))]


def errors(weight, inputs):
    """Each row's error, as a share of the size that a product of such vectors usually has."""
    wrong = Int8(weight, torch.zeros(len(weight)))(inputs) - inputs.double() @ weight.double().T
    usual = inputs.double().norm(dim=1) * weight.double().norm() / weight.shape[1] ** 0.5
    return wrong.norm(dim=1) / usual


@given(st.integers(1, 40), st.sampled_from([1, 7, 24, 32, 100, 384]), st.integers(0, 99))
def test_each_row_is_close_whatever_the_size_of_the_others(rows, width, seed):
    weight, _, inputs = operands(rows, width, seed)
    assert errors(weight, inputs * torch.logspace(-6, 6, rows)[:, None]).max() < 0.025


def test_an_outlier_does_not_round_the_other_inputs_away():
    weight, _, inputs = operands(16, 1024)
    inputs[:, 5], weight[:, 5] = 300, 0
    exact = inputs @ weight.T
    unrotated = (inputs * 127 / 300).round() * 300 / 127 @ weight.T
    assert (Int8(weight, torch.zeros(48))(inputs) - exact).norm() < (unrotated - exact).norm() / 3


@pytest.mark.parametrize("rows", [1, 2, 70])
@pytest.mark.parametrize("width", [33, 1025])  # odd widths are not rotated
def test_the_largest_operands_do_not_overflow(rows, width):
    weight = torch.tensor([[1.0, 1], [-1, -1], [1, -1], [1, 0]]).repeat(4, width)[:, :width]
    inputs = torch.ones(rows, width)
    assert torch.allclose(Int8(weight, torch.zeros(16))(inputs), inputs @ weight.T, rtol=0.01)


def test_bias_gelu_and_sum_are_exact_and_change_no_operand():
    weight, bias, inputs = operands(5, 64)
    inputs[0], weight[0], added = 0, 0, torch.ones(5, 48)
    before, product = inputs.clone(), Int8(weight, bias)
    plain = product(inputs)
    assert plain[0].equal(bias) and (plain[:, 0] == bias[0]).all()
    assert torch.allclose(product(inputs, gelu=True), functional.gelu(plain))
    assert product(inputs, add=added).equal(plain + 1)
    assert inputs.equal(before) and (added == 1).all()


@pytest.mark.parametrize("value", [torch.nan, torch.inf])
def test_a_value_that_is_not_finite_is_not_rounded_into_a_number(value):
    weight, bias, inputs = operands(2, 64)
    inputs[0, 3] = weight[1, 3] = value
    finite = Int8(weight, bias)(inputs).isfinite()
    assert not finite[0].any() and not finite[:, 1].any() and finite[1, 2:].all()


@pytest.mark.parametrize("kind", [kind.model_types[0] for kind in ARCHITECTURES])
def test_every_architecture_follows_transformers(tmp_path, kind):
    folder = write_model(tmp_path, kind, head="sigmoid")
    scorer = MeaningBERTScorer(folder, dtype="int8", device="cpu")
    scores, exact = scorer.score(*TEXTS), plain_scores(folder, *TEXTS, "sigmoid")
    assert 0.001 < np.abs(np.subtract(scores, exact)).mean() < np.std(exact) / 6
    assert "dtype:int8" in scorer.signature


@pytest.mark.slow
def test_a_shipped_checkpoint_keeps_its_scores_in_any_batch_and_checks():
    source = "The town library, which opened in 1904, will close for six weeks in May."
    rewrites = [source[:-8], "The library will close in May.", "It will stay open.", source[18:]]
    quick, exact = (
        MeaningBERTScorer("open-small", dtype=dtype, device="cpu") for dtype in ("int8", "float32")
    )
    scores, expected = (scorer.score([source] * 4, rewrites) for scorer in (quick, exact))
    assert scores == approx(expected, abs=2) and scores != approx(expected, abs=0.001)
    assert [quick.score([source], [text])[0] for text in rewrites] == approx(scores, abs=1)
    faithful = "The town library opened in 1904. It will close for six weeks in May."
    result = check([source] * 2, [faithful, rewrites[2]], quick)
    assert result.passed == [True, False] and "float32" not in result.signature


def test_the_command_takes_it(tiny, cli, tmp_path):
    (tmp_path / "pairs.tsv").write_text("source\tcandidate\nThe cat sat.\tA dog ran.\n")
    run = cli("score", "pairs.tsv", "--model", tiny, "--dtype", "int8", "--device", "cpu", "--json")
    assert "dtype:int8" in json.dumps(json.loads(run.out))


@pytest.mark.parametrize("fault", ["are missing", "answer wrongly"])
def test_a_faulty_operator_is_an_error(fault, tiny, monkeypatch):
    def saturating(inputs, _, zero, weight, scales, *__):
        if fault == "are missing":
            raise AttributeError("no such operator")
        pairs = (inputs[:, None].float() * weight).unflatten(2, (-1, 2)).sum(3)
        return (pairs.clamp(-(2**14), 2**14).sum(2) - zero * weight.sum(1)) * scales

    monkeypatch.setattr(torch.ops.onednn, "qlinear_prepack", lambda weight, _: weight)
    monkeypatch.setattr(torch.ops.onednn, "qlinear_pointwise", saturating)
    with pytest.raises(ValueError, match=rf"8-bit operators, which {fault}.*dtype='float32'"):
        MeaningBERTScorer(tiny, dtype="int8", device="cpu")


def test_it_never_runs_in_float32_under_its_name(tiny):
    with pytest.raises(ValueError, match=r"needs the lean engine.*dtype='float32'"):
        MeaningBERTScorer(tiny, dtype="int8", device="cpu", engine="transformers")
    with pytest.raises(ValueError, match=r"runs on a CPU, not on meta.*device='cpu'"):
        MeaningBERTScorer(tiny, dtype="int8", device="meta")
