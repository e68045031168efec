import json
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from sklearn.metrics import roc_auc_score
from tiny_models import plain_scores, sentences

from meaningbert import audit
from meaningbert.auditing.figures import threshold

SOURCES, CANDIDATES = sentences(40, 1), sentences(40, 2)


def overlap(sources, candidates):
    return [
        100 * SequenceMatcher(None, *pair).ratio() for pair in zip(sources, candidates, strict=True)
    ]


def table(path, copies=1, **columns):
    frame = pd.DataFrame({"source": SOURCES, "candidate": CANDIDATES, **columns})
    pd.concat([frame] * copies).to_csv(path, index=False)
    return path


def test_figures_agree_with_scipy_and_leave_the_controls_out(tmp_path):
    scores, rng = np.array(overlap(SOURCES, CANDIDATES)), np.random.default_rng(0)
    ratings, keeps = np.clip(scores + rng.normal(0, 10, 40), 0, 100), rng.random(40) < 0.5
    files = [
        table(tmp_path / "rated.csv", rating=ratings),
        table(tmp_path / "classes.csv", label=np.where(keeps, "Paraphrase", "contradiction")),
    ]
    report = audit(files, overlap, resamples=400)
    rated, classed = report["files"][0]["ratings"], report["files"][1]["classes"]
    tests = {"pearson": stats.pearsonr, "spearman": stats.spearmanr, "kendall": stats.kendalltau}
    for name, test in tests.items():
        assert rated[name]["value"] == approx(test(scores, ratings)[0])
    assert rated["rmse"]["value"] == approx(np.sqrt(np.mean((scores - ratings) ** 2)))
    options = {"paired": True, "method": "percentile", "rng": 0, "n_resamples": 400}
    interval = stats.bootstrap((scores, ratings), lambda a, b: stats.pearsonr(a, b)[0], **options)
    found = rated["pearson"]["low"], rated["pearson"]["high"]
    assert found == approx(tuple(interval.confidence_interval), abs=0.06)
    assert classed["auc"] == approx(roc_auc_score(keeps, scores))
    assert classed["labels"]["contradiction"]["mean"] == approx(scores[~keeps].mean())
    assert report["identical"]["at_least"]["99"] == 100
    assert report["symmetry"]["mean"] == approx(
        np.abs(scores - overlap(CANDIDATES, SOURCES)).mean()
    )


def test_repeating_a_source_does_not_narrow_the_interval(tmp_path):
    files = [table(tmp_path / f"{n}.csv", n, rating=np.arange(40) * 2.5) for n in (1, 10)]
    once, tenfold = audit(files, overlap, resamples=50)["files"]
    assert tenfold["ratings"]["pearson"] == approx(once["ratings"]["pearson"])


@pytest.mark.slow
def test_command_with_given_controls_a_split_and_a_plot(cli, tiny):
    splits = ["test", "train"] * 20
    table("rated.csv", rating=np.linspace(1, 5, 40), split=splits)
    table("unrelated.csv", split=splits)
    assert "--scale" in cli("audit", "rated.csv", "--model", tiny).err
    command = (
        "audit",
        "rated.csv",
        "--model",
        tiny,
        "--scale",
        1,
        5,
        "--split",
        "test",
        "--resamples",
        20,
    )
    report = json.loads(
        cli(*command, "--unrelated", "unrelated.csv", "--plot", "a.png", "--json").out
    )
    scores = np.array(plain_scores(tiny, SOURCES[::2], CANDIDATES[::2]))
    assert report["unrelated"]["at_most"]["5"] == approx(100 * np.mean(scores.round() <= 5))
    assert report["unrelated"]["mean"] == approx(scores.mean(), abs=0.01)
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")
    assert f"{report['files'][0]['ratings']['pearson']['value']:.3f}" in cli(*command).out
    assert "model-written" in cli("audit", "--model", tiny).out


@pytest.mark.filterwarnings("ignore:Text over")
def test_the_report_counts_the_rows_that_were_cut(cli, tiny):
    long = " ".join(sentences(40, 3))
    candidates, parts = [long, long, long, *CANDIDATES[3:]], ["a", "b"] * 20
    path = table("rated.csv", candidate=candidates, rating=np.arange(40) * 2.5, part=parts)
    command = "audit", path, "--model", tiny, "--resamples", 2, "--by", "part"
    (entry,) = json.loads(cli(*command, "--json").out)["files"]
    assert [own["truncated"] for own in (entry, *entry["groups"])] == [3, 2, 1]
    assert "truncated in 3 of 40 rows of rated.csv" in cli(*command).out
    assert "was truncated" not in cli(*command, "--long-text", "passages").out
    assert audit(path, overlap, resamples=2)["files"][0]["truncated"] is None


def test_constant_and_broken_scorers(tmp_path):
    path = table(tmp_path / "rated.csv", rating=np.arange(40) * 2.5)
    report = audit(path, lambda a, _: [50] * len(a), resamples=10)
    assert report["files"][0]["ratings"]["pearson"]["value"] is None
    with pytest.raises(ValueError, match="one finite number"):
        audit(path, lambda a, _: [50])


def test_a_threshold_is_judged_on_rows_that_did_not_choose_it(tmp_path):
    rng, path = np.random.default_rng(0), tmp_path / "pairs.csv"
    good = np.arange(4000) % 2
    frame = pd.DataFrame(
        {"source": [f"s{n}" for n in range(4000)], "label": good, "part": [*"aabb"] * 1000}
    )
    frame.assign(candidate=40 + 20 * good + rng.normal(0, 10, 4000)).astype(
        {"candidate": str}
    ).to_csv(path)

    def score(sources, candidates):
        return [50 if text.startswith(("s", "S")) else float(text) for text in candidates]

    entry = audit(path, score, by="part", resamples=2)["files"][0]
    found, tail = entry["threshold"], 100 * stats.norm.cdf(-1)
    assert found["value"] == approx(50, abs=3)
    assert (found["good_rejected"] + found["bad_accepted"]) / 2 == approx(tail, abs=1.5)
    assert [(group["file"], group["pairs"]) for group in entry["groups"]] == [
        ("a", 2000),
        ("b", 2000),
    ]
    assert all(abs(row["score"] - 100 * int(row["expected"])) > 60 for row in entry["worst"])
    # On noise, the rows that chose a threshold would flatter it.
    noise = [threshold(rng.random(30), good[:30] == 1, frame.source[:30], 0) for _ in range(150)]
    assert np.mean([t.good_rejected + t.bad_accepted for t in noise]) == approx(100, abs=6)


def by_number(scores):
    """A scorer for rows whose candidate is their number."""
    return lambda _, texts: [scores[int(text)] if text.isdigit() else 0 for text in texts]


def test_several_models_are_tested_against_each_other(tmp_path):
    rng = np.random.default_rng(0)
    ratings = rng.uniform(0, 100, 200)
    rows = {"source": [f"s{n}" for n in range(200)], "candidate": range(200), "rating": ratings}
    pd.DataFrame(rows).assign(label=1 * (ratings > 50)).to_csv(path := tmp_path / "rated.csv")
    good, poor = (ratings + rng.normal(0, noise, 200) for noise in (10, 40))
    models = {"poor": by_number(poor), "good": by_number(good), "halved": by_number(good / 2)}
    report = audit(path, models=models, resamples=20)
    found = {(c["figure"], c["higher"], c["lower"]): c for c in report["contrasts"]}
    assert found["pearson", "good", "halved"]["p"] == found["auc", "good", "halved"]["p"] == 1
    assert found["auc", "good", "poor"]["values"] == approx(
        [roc_auc_score(ratings > 50, scores) for scores in (good, poor)]
    )
    expected = stats.bootstrap(
        (good, poor, ratings),
        lambda a, b, y: np.corrcoef(a, y)[0, 1] - np.corrcoef(b, y)[0, 1],
        **{"paired": True, "method": "percentile", "rng": 0, "n_resamples": 1000},
    )
    contrast = found["pearson", "good", "poor"]
    assert contrast["difference_interval"] == approx(tuple(expected.confidence_interval), abs=0.02)
    assert "good agrees with the labels significantly better than poor" in contrast["conclusion"]
    assert report["models"]["poor"]["files"] == audit(path, models["poor"], resamples=20)["files"]


def test_the_command_takes_several_models_and_says_when_rows_are_too_few(cli, tiny, published):
    table("rated.csv", rating=np.arange(40) * 2.5, split=["test"] * 4 + ["train"] * 36)
    command = "audit", "rated.csv", "--resamples", 20, "--models", tiny, published
    expected = stats.pearsonr(plain_scores(tiny, SOURCES, CANDIDATES), range(40))[0]
    summary = cli(*command).out.partition("##")[0]
    assert f"{expected:.3f} [" in summary and "could be chance" in summary
    few = cli(*command, "--split", "test").out
    assert "cannot be told apart on only 4 sources" in few and "too small for intervals" in few
    assert "[" not in few and "one model" in cli(*command, "--plot", "a.png").err
    with pytest.raises(SystemExit):  # the first was once dropped in silence
        cli("audit", "--model", tiny, "--model", published)
