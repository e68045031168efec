"""Scorers across forks, pickles and threads, and what they leave behind in a process."""

import copy
import ctypes
import json
import os
import pickle
import shutil
import subprocess
import sys
import threading

import datasets
import dill
import huggingface_hub.utils
import pytest
import torch
import transformers
from pytest import approx
from tiny_models import plain_scores, sentences, write_model

from meaningbert import MeaningBERTScorer, NLIScorer, SemScoreScorer, score_pairs
from meaningbert.models.engines.lean import LeanEngine

TEXTS = sentences(12, 1), sentences(12, 2)
FORKS = """
import json, multiprocessing, sys, threading, datasets, evaluate, meaningbert, torch
torch.set_num_threads(2)
sources, rewrites = texts = json.loads(sys.argv[2])
scorer = meaningbert.MeaningBERTScorer(sys.argv[1], device="cpu")
metric = evaluate.load(meaningbert.metric_path(), checkpoint=sys.argv[1], device="cpu")

def score(through_metric):
    if through_metric:
        return metric.compute(references=sources, predictions=rewrites)["scores"]
    return scorer.score(*texts)

def forked(through_metric):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.apply_async(score, [through_metric]).get(60)

found = [score(False), score(True), forked(False), forked(True)]
table = datasets.Dataset.from_dict({"a": sources, "b": rewrites})
for step in (scorer.score, lambda a, b: metric.compute(references=a, predictions=b)["scores"]):
    mapped = table.map(lambda rows: {"s": step(rows["a"], rows["b"])}, batched=True, num_proc=2)
    found.append(list(mapped["s"]))

def keep_scoring():
    while len(found) < 16:
        score(False), score(True)

(thread := threading.Thread(target=keep_scoring, daemon=True)).start()
for number in range(10):
    found.append(forked(number % 2))
thread.join()
print(json.dumps([found, torch.get_num_threads()]), flush=True)
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.slow
def test_forks_after_scoring_and_during_it(tmp_path):
    # Wide enough that torch starts its thread pool.
    folder = write_model(tmp_path, hidden_size=256, initializer_range=0.1)
    command = [sys.executable, "-c", FORKS, folder, json.dumps(TEXTS)]
    found, threads = json.loads(subprocess.check_output(command, timeout=280))
    assert found == [approx(plain_scores(folder, *TEXTS), abs=0.01)] * 16 and threads == 2


def test_a_dataset_is_scored_again_after_retraining(tmp_path):
    datasets.Dataset.from_dict(dict(zip("ab", TEXTS, strict=True))).save_to_disk(tmp_path / "data")

    def mapped():
        scorer = MeaningBERTScorer(tmp_path / "model")
        table = datasets.load_from_disk(tmp_path / "data")
        return table.map(lambda rows: {"s": scorer.score(rows["a"], rows["b"])}, batched=True)

    for seed in (0, 1):
        expected = plain_scores(write_model(tmp_path / "model", seed=seed), *TEXTS)
        assert list(mapped()["s"]) == approx(expected, abs=0.01)
    assert mapped().cache_files == mapped().cache_files


@pytest.mark.parametrize(
    ("kind", "labels", "options"),
    [
        (MeaningBERTScorer, 1, {"max_length": 40, "identical_is_100": True}),
        (NLIScorer, 3, {"labels": ["neutral", "entailment", "contradiction"]}),
        (SemScoreScorer, 1, {}),
    ],
)
@pytest.mark.filterwarnings("ignore:Text over")
def test_a_pickle_is_small_and_follows_the_weights(tmp_path, monkeypatch, kind, labels, options):
    monkeypatch.chdir(tmp_path)
    write_model(tmp_path / "model", labels=labels)
    scorer = kind("./model", **options)
    pickled = pickle.dumps(scorer)
    monkeypatch.chdir(tmp_path.parent)
    assert pickle.loads(pickled).compute(*TEXTS) == scorer.compute(*TEXTS) and len(pickled) < 9000
    write_model(tmp_path / "model", labels=labels, seed=1)
    with pytest.raises(ValueError, match="changed since this scorer was pickled"):
        pickle.loads(pickled)


def test_a_pickle_keeps_its_commit_and_its_alignment(hub, tiny, tmp_path):
    hub.folders["me/model"] = tiny
    scorer = MeaningBERTScorer("me/model").aligning()
    hub.push("me/model", write_model(tmp_path / "new", seed=5), "b" * 40)
    shutil.rmtree(tmp_path / "hub-cache")
    assert pickle.loads(pickle.dumps(scorer)).compute(*TEXTS) == scorer.compute(*TEXTS)


@pytest.mark.parametrize("library", ["pickle", "dill", "cloudpickle", "deepcopy"])
def test_the_metric_can_be_copied_with_its_stored_rows(load, tiny, library):
    metric = load()
    metric.add_batch(references=TEXTS[0][:5], predictions=TEXTS[1][:5])
    if library == "deepcopy":
        twin = copy.deepcopy(metric)
    else:
        twin = dill.loads(pytest.importorskip(library).dumps(metric))
    scores = twin.compute(references=TEXTS[0][5:], predictions=TEXTS[1][5:])["scores"]
    assert scores == approx(plain_scores(tiny, *TEXTS), abs=0.01) and len(metric) == 5


def test_score_pairs_sees_a_retrained_folder_under_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for seed in (0, 1):
        expected = plain_scores(write_model(tmp_path / "model", seed=seed), *TEXTS)
        assert score_pairs(*TEXTS, "~/model") == approx(expected, abs=0.01)


def test_one_model_does_not_wait_for_another(tiny, scorer, monkeypatch):
    other, forward = MeaningBERTScorer(tiny), LeanEngine.__call__
    both_inside = threading.Barrier(2, timeout=30)
    monkeypatch.setattr(LeanEngine, "__call__", lambda e, b: (both_inside.wait(), forward(e, b))[1])
    (thread := threading.Thread(target=other.score, args=(["A cat."], ["A dog."]))).start()
    assert scorer.score(["A cat."], ["A dog."]) == approx(
        plain_scores(tiny, ["A cat."], ["A dog."]), abs=0.01
    )
    thread.join()


@pytest.mark.skipif(not hasattr(torch.backends, "fp32_precision"), reason="needs torch 2.9")
@pytest.mark.parametrize("inherited", [True, False])
def test_precision_settings_are_left_as_found(scorer, monkeypatch, inherited):
    matmul, forward, inside = torch.backends.mkldnn.matmul, LeanEngine.__call__, set()
    monkeypatch.setattr(
        LeanEngine, "__call__", lambda e, b: inside.add(matmul.fp32_precision) or forward(e, b)
    )
    try:
        (torch.backends if inherited else matmul).fp32_precision = "bf16"
        scorer.score(*TEXTS)
        assert (inside, matmul.fp32_precision) == ({"ieee"}, "bf16")
        torch.backends.fp32_precision = "ieee"
        assert matmul.fp32_precision == ("ieee" if inherited else "bf16")
    finally:
        torch.backends.fp32_precision = matmul.fp32_precision = "none"


def test_the_older_tf32_switch_can_be_read_while_scoring(scorer, monkeypatch):
    matmul, forward, inside = torch.backends.cuda.matmul, LeanEngine.__call__, set()
    monkeypatch.setattr(
        LeanEngine, "__call__", lambda e, b: inside.add(matmul.allow_tf32) or forward(e, b)
    )
    try:
        matmul.allow_tf32 = True
        scorer.score(*TEXTS)
        assert (inside, matmul.allow_tf32) == ({False}, True)
    finally:
        matmul.allow_tf32 = False
        if hasattr(torch.backends, "fp32_precision"):
            matmul.fp32_precision = torch.backends.mkldnn.matmul.fp32_precision = "none"


def test_progress_bar_and_logging_settings_are_left_as_found(tiny, capfd):
    bars, logging = huggingface_hub.utils, transformers.utils.logging
    before = logging.is_progress_bar_enabled(), logging.get_verbosity()
    bars.disable_progress_bars()
    try:
        MeaningBERTScorer(tiny, engine="transformers").score(*TEXTS)
        assert bars.are_progress_bars_disabled()
    finally:
        bars.enable_progress_bars()
    assert (logging.is_progress_bar_enabled(), logging.get_verbosity()) == before
    assert capfd.readouterr() == ("", "")


@pytest.mark.slow
def test_released_workers_end_and_come_back():
    if sys.platform != "linux" or not hasattr(ctypes.CDLL(None), "omp_pause_resource_all"):
        pytest.skip("needs /proc, and a torch with OpenMP 5")
    program = """
import os, time, torch
from meaningbert.models.processor import release_workers
torch.set_num_threads(3)
count = lambda: len(os.listdir("/proc/self/task"))
total, busy = torch.ones(10**6).sum(), count()
release_workers()
while count() > busy - 2:
    time.sleep(0.01)
assert torch.ones(10**6).sum() == total and count() == busy
"""
    subprocess.run([sys.executable, "-c", program], check=True, timeout=120)
