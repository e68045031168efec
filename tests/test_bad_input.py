import json
import math
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import datasets
import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from safetensors.torch import load_file, save_file
from tiny_models import edit_config, plain_scores, sentences, write_model

from meaningbert import MeaningBERTScorer
from meaningbert.models.engines.lean import LeanEngine

A, B, C = sentences(3, 7)


@pytest.fixture(params=["compute", "add_batch", "scorer"])
def score(request, load, scorer):
    if request.param == "scorer":
        return scorer.score
    metric = load()

    def through_metric(references, predictions):
        if request.param == "compute":
            return metric.compute(references=references, predictions=predictions)["scores"]
        metric.add_batch(references=references, predictions=predictions)
        return metric.compute()["scores"]

    return through_metric


def test_errors_name_the_cause_and_leave_no_state(score, tiny):
    cases = [
        *(([A, B], ["a", bad], f"row 1 .*{bad}") for bad in (math.nan, 3, None)),
        (["a", math.nan], [A, B], "row 1 .*nan"),
        ("cat", "dog", "list of texts"),
        ({A, B}, [A, B], "list of texts"),
        (pd.DataFrame({"x": [A]}), [A], "list of texts"),
        ([A, B, C], [A, B], "3 .* 2"),
        ([["x"], []], [A, B], "row 1"),
        ([A], ["x" * 1_000_001], "1,000,000"),
        ([A, "x\ud800"], [A, B], "row 1 .*surrogate"),
    ]
    for references, predictions, message in cases:
        with pytest.raises((TypeError, ValueError), match=message):
            score(references, predictions)
    assert score([A], [B]) == approx(plain_scores(tiny, [A], [B]), abs=0.01)


def test_containers(score):
    expected = score([A, B], [B, C])
    containers = (
        tuple,
        np.array,
        lambda texts: pd.Series(texts, index=[7, 3]),
        lambda texts: datasets.Dataset.from_dict({"text": texts})["text"],
    )
    for wrap in containers:
        assert score(wrap([A, B]), wrap([B, C])) == expected
    assert score([], []) == []


def test_several_references(score, tiny):
    ac, bc, ab = plain_scores(tiny, [A, B, A], [C, C, B])
    assert ac != bc
    for references in ([[A], [A, B]], [A, [B, A]]):
        assert score(references, [B, C]) == approx([ab, max(ac, bc)], abs=0.01)
    assert score([[A], B], [B, C]) == approx([ab, bc], abs=0.01)


def test_empty_input_and_blank_texts(load):
    metric = load()
    assert metric.compute(references=[], predictions=[])["meaningbert"] is None
    with pytest.warns(UserWarning, match="2 of 3") as caught:
        result = metric.compute(references=["", A, A], predictions=[A, "  ", B])
    assert len(caught) == 1
    assert result["scores"][:2] == [0.0, 0.0]
    assert result["meaningbert"] == approx(result["scores"][2] / 3) and result["scores"][2] > 0


@pytest.mark.slow
def test_long_pairs_are_listed_with_one_warning(scorer, tiny):
    long = "the cat sat " * 200
    with pytest.warns(UserWarning, match="long_text='passages'") as caught:
        result = scorer.compute([A, long, A, "cat " * 200_000], [B, B, long, "dog " * 200_000])
    assert (result.truncated, len(caught)) == ([1, 2, 3], 1)
    assert result.scores[:3] == approx(plain_scores(tiny, [A, long, A], [B, B, long]), abs=0.01)


@pytest.mark.filterwarnings("ignore:Empty", "ignore:Text over")
@given(st.text(), st.text())
def test_any_text_gets_a_finite_score(scorer, first, second):
    odd = ["é漢字🙂", "\x00", "a\u2028b", "[SEP]"]
    assert all(0 <= s <= 100 for s in scorer.score([first, *odd], [second, *odd[::-1]]))


def test_company_changes_no_score(scorer, monkeypatch):
    monkeypatch.setattr("meaningbert.models.batching.CHUNK_CHARACTERS", 20_000)
    sources, rewrites = sentences(500, 1), sentences(500, 2)
    alone = [scorer.score([sources[n]], [rewrites[n]])[0] for n in range(0, 500, 20)]
    assert scorer.score(sources, rewrites)[::20] == approx(alone, abs=0.01)


@pytest.mark.slow
def test_threads_get_their_own_scores(score):
    jobs = [(sentences(3 + n % 5, n), sentences(3 + n % 5, 99 + n)) for n in range(40)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda job: score(*job), jobs)) == [score(*job) for job in jobs]


PROCESS = """
import json, sys, evaluate, meaningbert
model, cache, rank, texts = sys.argv[1], sys.argv[2], int(sys.argv[3]), json.loads(sys.argv[4])
results = []
for options in ({}, {"num_process": 2, "process_id": rank}):
    metric = evaluate.load(meaningbert.metric_path(), checkpoint=model, cache_dir=cache, **options)
    results.append(metric.compute(references=texts[0], predictions=texts[1]))
print(json.dumps([result and result["scores"] for result in results]))
"""


@pytest.mark.slow
def test_two_processes_share_a_cache_and_gather_on_rank_0(tiny, tmp_path, scorer):
    shards = [([A, [B, C]], [B, A]), ([C], [B])]
    commands = [
        [sys.executable, "-c", PROCESS, tiny, tmp_path, str(rank), json.dumps(shard)]
        for rank, shard in enumerate(shards)
    ]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE) for command in commands]
    first, second = (json.loads(process.communicate(timeout=200)[0]) for process in processes)
    own = [scorer.score(*shard) for shard in shards]
    assert first == [approx(own[0], abs=0.01), approx(own[0] + own[1], abs=0.01)]
    assert second == [approx(own[1], abs=0.01), None]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"devise": "cpu"}, "devise.*Did you mean device"),
        ({"device": "abacus"}, "abacus"),
        ({"batch_size": 0}, "batch_size"),
        ({"dtype": "int4"}, "float32"),
        ({"max_length": 5000}, "512"),
        ({"against": "source"}, "sources"),
        ({"identical_is_100": "no"}, "True or False"),
        ({"checkpoint": "./no/such/folder"}, "not a folder"),
    ],
)
def test_bad_options(load, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        load(**options)


def test_keywords_of_compute(load, monkeypatch):
    metric, texts = load(), {"references": sentences(20, 1), "predictions": sentences(20, 2)}
    expected = approx(metric.compute(**texts)["scores"], abs=0.01)
    sizes, forward = [], LeanEngine.__call__
    monkeypatch.setattr(LeanEngine, "__call__", lambda e, b: sizes.append(len(b)) or forward(e, b))
    assert metric.compute(**texts, lang="en", batch_size=8, device="cpu")["scores"] == expected
    assert sizes == [8, 8, 4]
    for option in ("identical_is_100", "max_length", "dtype", "head", "against", "long_text"):
        with pytest.raises(ValueError, match=r"evaluate\.load"):
            metric.compute(**texts, **{option: True})
    with pytest.warns(UserWarning, match="against='sources'"):
        assert metric.compute(**texts, sources=sentences(20, 3))["scores"] == expected


@pytest.mark.parametrize("engine", ["auto", "transformers"])
def test_broken_checkpoints(tiny, tmp_path, engine):
    with pytest.raises(ValueError, match="3 logits"):
        MeaningBERTScorer(write_model(tmp_path / "three", labels=3), engine=engine)
    folder, weights = (
        shutil.copytree(tiny, tmp_path / "copy"),
        load_file(tiny / "model.safetensors"),
    )

    def saved_with(tensors):
        (folder / "model.safetensors").unlink()
        save_file(tensors, folder / "model.safetensors", {"format": "pt"})
        return MeaningBERTScorer(folder, engine=engine)

    with pytest.raises(ValueError, match="no trained weights for classifier"):
        saved_with({k: v for k, v in weights.items() if "classifier" not in k})
    for value in (math.nan, math.inf):
        with pytest.raises(ValueError, match="NaN or infinity"):
            saved_with(weights | {"classifier.bias": torch.tensor([value])}).score([A], [B])
    edit_config(folder, meaningbert_format=99)
    with pytest.raises(ValueError, match="Upgrade"):
        MeaningBERTScorer(folder)
    (folder / "vocab.txt").unlink()
    with pytest.raises(ValueError, match="tokenizer"):
        MeaningBERTScorer(folder)


class Touches:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def test_pickled_weights_load_but_run_no_code(tiny, tmp_path, scorer):
    folder = shutil.copytree(
        tiny, tmp_path / "copy", ignore=shutil.ignore_patterns("*.safetensors")
    )
    torch.save(load_file(tiny / "model.safetensors"), folder / "pytorch_model.bin")
    assert MeaningBERTScorer(folder).score([A], [B]) == approx(scorer.score([A], [B]), abs=0.01)
    torch.save({"weight": Touches(tmp_path / "ran")}, folder / "pytorch_model.bin")
    with pytest.raises(ValueError):
        MeaningBERTScorer(folder)
    assert not (tmp_path / "ran").exists()
