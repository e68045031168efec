import shutil
import subprocess
import sys

import evaluate
import pytest
import torch
from conftest import ROOT
from pytest import approx
from tiny_models import edit_config, plain_scores, sentences, write_model

import meaningbert
from meaningbert import MeaningBERTScorer, score_pairs
from meaningbert.models.engines.lean import LeanEngine

SOURCES, REWRITES = sentences(40, 1), sentences(40, 2)
LONG = sentences(1, 3, 300, 300)[0]


def by_name(*name, **options):
    return evaluate.load(str(ROOT / "meaningbert.py"), *name, **options)


@pytest.mark.filterwarnings("ignore:Text over")
@pytest.mark.parametrize(
    ("name", "folder", "head", "limit"),
    [
        ((), "large", "clamped", 256),
        (("large",), "large", "clamped", 256),
        (("v1",), "", "linear", 512),
    ],
)
def test_names_agree_with_plain_transformers(hub, published, name, folder, head, limit):
    sources, rewrites = [*SOURCES, LONG], [*REWRITES, REWRITES[0]]
    expected = plain_scores(published / folder, sources, rewrites, head, limit)
    assert {0, 100} < set(expected) and len(set(expected)) > 25
    result = by_name(*name).compute(references=sources, predictions=rewrites)
    assert list(result) == ["scores", "meaningbert", "truncated", "hashcode"]
    assert result["scores"] == approx(expected, abs=0.01)
    assert result["meaningbert"] == approx(sum(expected) / len(expected), abs=0.01)
    assert result["truncated"] == ([40] if limit == 256 else [])
    assert f"|revision:{hub.commit[:12]}|max_length:{limit}|" in result["hashcode"]


@pytest.mark.parametrize(
    ("name", "message"), [("base", "not published"), ("big", "large, base, v1")]
)
def test_bad_names_fail_before_any_download(hub, name, message):
    for build in (by_name, MeaningBERTScorer):
        with pytest.raises(ValueError, match=message):
            build(name)
    assert hub.requests == []


def test_repository_id_means_the_published_checkpoints(hub, published):
    from meaningbert.scorer import MeaningBERTScorer

    v1 = MeaningBERTScorer("davebulaval/MeaningBERT")
    scores = v1.score(documents=SOURCES, simplifications=REWRITES)
    assert scores == approx(plain_scores(published, SOURCES, REWRITES, "linear"), abs=0.01)
    assert "checkpoint:large" in MeaningBERTScorer("davebulaval/MeaningBERT", "large").signature
    with pytest.raises(ValueError, match="not published"):
        MeaningBERTScorer("davebulaval/MeaningBERT", subfolder="base")


def test_a_missing_checkpoint_never_falls_back(hub, published, tmp_path):
    only_v1 = shutil.copytree(published, tmp_path / "v1", ignore=shutil.ignore_patterns("large"))
    hub.folders["davebulaval/MeaningBERT"] = only_v1
    with pytest.raises(ValueError, match=r"MeaningBERT/large.*no config.json"):
        by_name("large")
    hub.folders.clear()
    with pytest.raises(ValueError, match=r"davebulaval/MeaningBERT.*403.*folder.*open-large"):
        by_name("v1")


def test_cached_weights_need_no_network(hub):
    first = MeaningBERTScorer("large").score(SOURCES, REWRITES)
    hub.folders.clear()
    hub.requests.clear()
    assert MeaningBERTScorer("large").score(SOURCES, REWRITES) == first
    assert hub.requests == []


@pytest.mark.slow
def test_own_hub_model_follows_its_branch_and_survives_a_silent_hub(hub, tiny, tmp_path):
    hub.folders["me/model"] = tiny
    MeaningBERTScorer("me/model")
    hub.folders["me/model"], hub.commit = write_model(tmp_path / "new", seed=5), "b" * 40
    assert "revision:bbb" in MeaningBERTScorer("me/model").signature
    hub.commit, hub.delay = "c" * 40, 4
    assert "revision:bbb" in MeaningBERTScorer("me/model").signature
    assert "revision:aaa" in MeaningBERTScorer("me/model", model_revision="a" * 40).signature


def test_heads(tmp_path):
    folder = write_model(tmp_path, "bert", head="sigmoid")
    expected = approx(plain_scores(folder, SOURCES, REWRITES, "sigmoid"), abs=0.01)
    assert score_pairs(SOURCES, REWRITES, checkpoint=folder) == expected
    edit_config(folder, meaningbert_output_head="")
    assert score_pairs(SOURCES, REWRITES, checkpoint=folder, head="sigmoid") == expected
    with pytest.warns(UserWarning, match="head="):
        assert "max_length:512" in MeaningBERTScorer(folder).signature
    edit_config(folder, meaningbert_output_head="softplus")
    with pytest.raises(ValueError, match="softplus"):
        MeaningBERTScorer(folder)


def test_model_loads_once_and_repeats_are_scored_once(tiny, monkeypatch):
    seen, forward = [], LeanEngine.__call__
    monkeypatch.setattr(
        LeanEngine, "__call__", lambda e, b: seen.append((e, len(b))) or forward(e, b)
    )
    for _ in range(2):
        assert len(set(score_pairs(["The cat."] * 50, ["A dog."] * 50, tiny))) == 1
    assert seen == [(seen[0][0], 1)] * 2


def test_short_runs_are_silent_and_long_ones_show_progress(load, capfd, monkeypatch):
    metric = load()
    capfd.readouterr()
    metric.compute(references=SOURCES, predictions=REWRITES)
    assert capfd.readouterr() == ("", "")
    monkeypatch.setattr("meaningbert.models.batching.QUIET_SECONDS", 0)
    metric.compute(references=SOURCES, predictions=REWRITES)
    assert "Scoring" in capfd.readouterr().err


def test_signature_covers_whatever_changes_a_score(load, tmp_path):
    retrained = write_model(tmp_path / "large", seed=1)
    variants = [{}, {"head": "sigmoid"}, {"max_length": 64}, {"dtype": "bfloat16"}]
    variants += [{"identical_is_100": True}, {"against": "sources"}, {"checkpoint": retrained}]

    def signature(options):
        texts = {options.get("against", "references"): [], "predictions": []}
        return load(**options).compute(**texts)["hashcode"]

    assert len(set(map(signature, variants))) == len(variants)
    assert signature({"batch_size": 2}) == signature({})


def test_identical_is_100_looks_at_the_rows_own_reference(load, tiny):
    a, b = SOURCES[:2]
    plain = plain_scores(tiny, [a, b, a], [b, a, a])
    assert max(plain) < 100
    texts = {"references": [a, b, a], "predictions": [b, a, a]}
    assert load().compute(**texts)["scores"] == approx(plain, abs=0.01)
    assert load(identical_is_100=True).compute(**texts)["scores"] == approx(
        [*plain[:2], 100], abs=0.01
    )


def test_add_and_add_batch(load, scorer):
    metric = load()
    metric.add(reference=SOURCES[0], prediction=REWRITES[0])
    metric.add_batch(references=SOURCES[1:5], predictions=REWRITES[1:5])
    with pytest.raises(TypeError):
        metric.add(reference="The cat.", prediction=None)
    assert len(metric) == 5
    assert metric.compute()["scores"] == approx(scorer.score(SOURCES[:5], REWRITES[:5]), abs=0.01)
    with pytest.raises(ValueError, match="Nothing to score"):
        metric.compute()


class NeedsSources(evaluate.Metric):
    """Takes the inputs of SARI."""

    def _info(self):
        from datasets import Features, Sequence, Value

        text = Value("string")
        features = Features({"sources": text, "predictions": text, "references": Sequence(text)})
        return evaluate.MetricInfo(description="", citation="", features=features)

    def _compute(self, sources, predictions, references, lang=None):
        return {"rows": len(sources)}


def test_combine(hub, published, tiny):
    both = evaluate.combine([by_name("large"), by_name("v1")])
    both.add(reference=SOURCES[0], prediction=REWRITES[0])
    result = both.compute(references=SOURCES[1:], predictions=REWRITES[1:])
    expected = approx(plain_scores(tiny, SOURCES, REWRITES), abs=0.01)
    assert result["meaningbert_0_scores"] == expected
    v1 = plain_scores(published, SOURCES, REWRITES, "linear")
    assert result["meaningbert_1_scores"] == approx(v1, abs=0.01)
    mixed = evaluate.combine(
        [by_name("large", against="sources"), NeedsSources(keep_in_memory=True)]
    )
    result = mixed.compute(
        sources=SOURCES, predictions=REWRITES, references=[["x"]] * 40, lang="en"
    )
    assert (result["scores"], result["rows"]) == (expected, 40)


def test_a_training_loops_settings_change_no_score(scorer):
    expected = scorer.score(SOURCES, REWRITES)
    with torch.autocast("cpu", dtype=torch.bfloat16):
        assert scorer.score(SOURCES, REWRITES) == expected


@pytest.mark.slow
def test_the_metric_imports_no_sibling_or_extra(tiny):
    program = (
        "import sys, evaluate, meaningbert\n"
        f"evaluate.load(meaningbert.metric_path(), checkpoint={str(tiny)!r})\n"
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    ours = {name.split(".")[1] for name in loaded if name.startswith("meaningbert.")}
    assert ours == {"basics", "text", "models", "scoring"}
    assert not {"gradio", "peft", "sentencex", "ray", "openai", "tabulate"} & set(loaded)


def test_unknown_metric_path():
    with pytest.raises(ValueError, match="meaningbert, semscore, nli"):
        meaningbert.metric_path("bleu")
