import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from tiny_models import plain_scores, sentences, write_model
from torch.nn import functional

from meaningbert import MeaningBERTScorer
from meaningbert.models import engines
from meaningbert.models.checkpoints import Checkpoint
from meaningbert.models.engines.lean import LeanEngine
from meaningbert.models.pretrained import load_config, load_tokenizer
from meaningbert.models.tokens import Tokenizer

pytestmark = pytest.mark.filterwarnings("ignore:Text over")
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")

WORD_COUNTS = (1, 1, 2, 5, 5, 6, 20, 62, 63, 64, 100, 127, 200, 253, 254, 400)
SOURCES = [sentences(1, n, count, count)[0] for n, count in enumerate(WORD_COUNTS)] + ["a"]
REWRITES = [sentences(1, 50 + n, count, count)[0] for n, count in enumerate(WORD_COUNTS)] + ["a"]
LEAN = [
    ("deberta-v2", {}),
    ("deberta-v2", {"position_buckets": 32}),
    ("deberta-v2", {"position_buckets": -1}),
    ("deberta-v2", {"position_buckets": -1, "max_relative_positions": 16}),
    ("deberta-v2", {"position_buckets": 16, "max_relative_positions": 64}),
    ("deberta-v2", {"norm_rel_ebd": "none", "pos_att_type": ["c2p", "p2c"]}),
    ("deberta-v2", {"position_biased_input": True, "type_vocab_size": 2}),
    ("bert", {}),
    ("bert", {"num_hidden_layers": 1, "layer_norm_eps": 0.1, "intermediate_size": 512}),
    ("distilbert", {"hidden_dim": 256}),
    ("roberta", {"max_position_embeddings": 514}),
    ("xlm-roberta", {"max_position_embeddings": 600, "pad_token_id": 7}),  # a word of the texts
]
THROUGH_TRANSFORMERS = [
    ("deberta-v2", {"share_att_key": False}),
    ("deberta-v2", {"pos_att_type": ["c2p"]}),
    ("deberta-v2", {"relative_attention": False}),
    ("deberta-v2", {"conv_kernel_size": 3}),
    ("deberta-v2", {"embedding_size": 16}),
    ("deberta-v2", {"pooler_hidden_act": "tanh"}),
    ("bert", {"hidden_act": "relu"}),
    ("electra", {}),
]


def check_parity(folder, runs_on, **options):
    scorer = MeaningBERTScorer(folder, max_length=512, **options)
    expected = plain_scores(folder, SOURCES, REWRITES, "sigmoid", 512)
    assert f"engine:{runs_on}" in scorer.signature
    assert max(expected) - min(expected) > 20
    assert scorer.score(SOURCES, REWRITES) == approx(expected, abs=0.01)
    alone = [scorer.score([a], [b])[0] for a, b in zip(SOURCES, REWRITES, strict=True)]
    assert alone == approx(expected, abs=0.01)


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_gpu)])
@pytest.mark.parametrize(("kind", "settings"), LEAN + THROUGH_TRANSFORMERS, ids=str)
@pytest.mark.slow
def test_parity_with_transformers(tmp_path, kind, settings, device):
    folder = write_model(tmp_path, kind, head="sigmoid", **settings)
    check_parity(folder, "lean" if (kind, settings) in LEAN else "transformers", device=device)


@pytest.mark.parametrize("kind", ["bert", "deberta-v2", "roberta"])
@pytest.mark.slow
def test_the_gpus_padded_batches_on_a_cpu(tmp_path, kind, monkeypatch):
    monkeypatch.setattr("meaningbert.models.engines.network.PACKING_DEVICES", ())
    folder = write_model(tmp_path, kind, head="sigmoid", max_position_embeddings=514)
    check_parity(folder, "lean", device="cpu")


@pytest.mark.slow
def test_transformers_can_be_forced_and_shards_load(tmp_path):
    folder = write_model(tmp_path, head="sigmoid")
    check_parity(folder, "transformers", engine="transformers")
    model = transformers.AutoModelForSequenceClassification.from_pretrained(folder).half()
    model.save_pretrained(folder / "shards", max_shard_size="40KB")
    load_tokenizer(folder).save_pretrained(folder / "shards")
    check_parity(folder / "shards", "lean")


@pytest.fixture(scope="module")
def tokenizer(tiny):
    return load_tokenizer(tiny), load_config(tiny)


@given(
    st.integers(0, 40), st.integers(0, 40), st.integers(5, 40), st.sampled_from(["right", "left"])
)
def test_cutting_matches_the_tokenizers_own(tokenizer, first, second, limit, side):
    plain, config = tokenizer
    plain.truncation_side = side
    pair = sentences(1, 1, first, first)[0], sentences(1, 2, second, second)[0]
    ours = Tokenizer(plain, config, limit, 0)
    ((tokens,),) = ours.encode([pair])
    expected = plain(*pair, truncation=True, max_length=limit)
    assert (tokens.ids, tokens.types) == (expected["input_ids"], expected["token_type_ids"])
    assert tokens.cut == (first + second + 5 > limit)


@pytest.mark.slow
def test_golden_token_ids():
    folder = Checkpoint("MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli").locate().folder
    tokenizer = Tokenizer(load_tokenizer(folder), load_config(folder), None, 256)
    assert tokenizer.encode([("The cat sat.", "A cat sat down.")])[0][0].ids == [
        1,
        279,
        3185,
        3208,
        260,
        2,
        336,
        3185,
        3208,
        444,
        260,
        2,
    ]


def test_batches_shrink_when_memory_runs_out(scorer, monkeypatch):
    sources, rewrites = sentences(60, 1), sentences(60, 2)
    expected, forward = scorer.score(sources, rewrites), LeanEngine.__call__

    def short_of_memory(engine, batch):
        if len(batch) > 3:
            raise torch.cuda.OutOfMemoryError
        return forward(engine, batch)

    monkeypatch.setattr(LeanEngine, "__call__", short_of_memory)
    assert scorer.score(sources, rewrites) == approx(expected, abs=0.01)


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_gpu)])
@pytest.mark.parametrize(("dtype", "drift"), [("float16", 2), ("bfloat16", 12)])
def test_half_precision_is_close_and_signed(tiny, device, dtype, drift):
    scorer = MeaningBERTScorer(tiny, dtype=dtype, device=device)
    sources, rewrites = sentences(20, 1), sentences(20, 2)
    assert scorer.score(sources, rewrites) == approx(
        plain_scores(tiny, sources, rewrites), abs=drift
    )
    assert f"dtype:{dtype}" in scorer.signature


@needs_gpu
def test_the_gpu_is_waited_for_once_and_tf32_is_not_inherited(tiny):
    sources, rewrites = sentences(200, 1), sentences(200, 2)
    scorer = MeaningBERTScorer(tiny, batch_size=8)
    torch.set_float32_matmul_precision("high")
    torch.cuda.set_sync_debug_mode("warn")
    try:
        with pytest.warns(UserWarning, match="synchroniz") as caught:
            scores = scorer.score(sources, rewrites)
    finally:
        torch.cuda.set_sync_debug_mode("default")
        torch.set_float32_matmul_precision("highest")
    assert len(caught) == 1
    assert scores == approx(plain_scores(tiny, sources, rewrites), abs=0.01)


@pytest.mark.slow
def test_a_trained_roberta():
    name = "cross-encoder/stsb-roberta-base"
    sources, rewrites = ["A man <pad> is eating.", SOURCES[-2]], ["A man eats.", REWRITES[-2]]
    scorer = MeaningBERTScorer(name, head="sigmoid")
    expected = plain_scores(name, sources, rewrites, "sigmoid", 512)
    assert scorer.score(sources, rewrites) == approx(expected, abs=0.01)
    assert "engine:lean" in scorer.signature


def test_attention_gets_contiguous_inputs_where_mps_needs_them(tmp_path, monkeypatch):
    folder, attention = (
        write_model(tmp_path, head="sigmoid"),
        functional.scaled_dot_product_attention,
    )
    expected = plain_scores(folder, SOURCES[:4], REWRITES[:4], "sigmoid")

    def only_contiguous(*tensors, **options):
        assert all(tensor.is_contiguous() for tensor in tensors[:3])
        return attention(*tensors, **options)

    assert engines.attention.CONTIGUOUS_DEVICES == ("mps",)
    monkeypatch.setattr(engines.attention, "CONTIGUOUS_DEVICES", ("cpu",))
    monkeypatch.setattr(functional, "scaled_dot_product_attention", only_contiguous)
    scores = MeaningBERTScorer(folder, device="cpu").score(SOURCES[:4], REWRITES[:4])
    assert scores == approx(expected, abs=0.01)
