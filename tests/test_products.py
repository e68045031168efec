"""The choice of matrix product, and the mixed precision."""

import pytest
import torch
from pytest import approx
from tiny_models import plain_scores, sentences

from meaningbert import MeaningBERTScorer
from meaningbert.models import processor
from meaningbert.models.engines.products import Packed, Panels, Plain, best_product

CPU = torch.device("cpu")
TEXTS = sentences(20, 1), sentences(20, 2)
needs_x86 = pytest.mark.skipif(not processor.is_x86(), reason="oneDNN is used on x86 alone")


@pytest.fixture(autouse=True)
def choose_again():
    best_product.cache_clear()
    yield
    best_product.cache_clear()


@pytest.mark.parametrize("kind", [Plain, Panels, pytest.param(Packed, marks=needs_x86)])
def test_each_product_gives_the_same_scores_and_signature(kind, tiny, scorer, monkeypatch):
    monkeypatch.setattr("meaningbert.models.engines.parts.best_product", lambda *_: kind)
    chosen = MeaningBERTScorer(tiny, device="cpu")
    assert chosen.score(*TEXTS) == approx(plain_scores(tiny, *TEXTS), abs=0.005)
    assert chosen.signature == scorer.signature


@needs_x86
def test_the_choice_follows_the_processor(monkeypatch):
    def choice(**facts):
        best_product.cache_clear()
        for name, value in facts.items():
            monkeypatch.setattr(processor, name, lambda value=value: value)
        return best_product(CPU, torch.float32)

    assert choice(has_avx512=True) is Packed
    for slow, fast in ((Packed, Panels), (Panels, Packed)):
        with monkeypatch.context() as patch:
            clock, multiply = [0.0], slow._multiply

            def slowly(*arguments, clock=clock, multiply=multiply):
                clock[0] += 1
                return multiply(*arguments)

            patch.setattr(slow, "_multiply", slowly)
            patch.setattr("time.perf_counter", lambda clock=clock: clock[0])
            assert choice(has_avx512=False) is fast
    assert choice(is_x86=False) is Plain


@pytest.mark.parametrize("fault", ["missing", "wrong", "approximate GELU"])
def test_a_faulty_private_operator_is_not_used(fault, tiny, monkeypatch):
    def operator(inputs, weight, bias, then, *_):
        if fault == "missing":
            raise AttributeError("no such operator")
        outputs = torch.nn.functional.linear(inputs, weight, None if fault == "wrong" else bias)
        return torch.nn.functional.gelu(outputs, approximate="tanh") if then == "gelu" else outputs

    monkeypatch.setattr(Packed, "_lay_out", Plain._lay_out)
    monkeypatch.setattr(torch.ops.mkldnn, "_linear_pointwise", operator, raising=False)
    assert best_product(CPU, torch.float32) is Plain
    assert MeaningBERTScorer(tiny).score(*TEXTS) == approx(plain_scores(tiny, *TEXTS), abs=0.01)


@pytest.mark.parametrize("engine", ["auto", "transformers"])
@pytest.mark.heavy
def test_mixed_is_close_and_signed(bundled, engine, monkeypatch):
    monkeypatch.setattr(processor, "has_bfloat16", lambda: True)  # emulated where it is not
    source = "The town library, which opened in 1904, will close for six weeks in May."
    rewrites = [source[:-8], "The library will close in May.", "It will stay open.", source[18:]]
    mixed = MeaningBERTScorer("bundled", dtype="mixed", engine=engine)
    scores, exact = (own.score([source] * 4, rewrites) for own in (mixed, bundled))
    assert scores == approx(exact, abs=0.31) and scores != approx(exact, abs=0.001)
    assert "dtype:mixed" in mixed.signature


def test_mixed_names_float32_on_a_cpu_without_bfloat16(tiny, monkeypatch):
    monkeypatch.setattr(processor, "has_bfloat16", lambda: False)
    with pytest.raises(ValueError, match=r"bfloat16 instructions.*dtype='float32'"):
        MeaningBERTScorer(tiny, dtype="mixed", device="cpu")
