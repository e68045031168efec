import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from tiny_models import plain_scores, sentences

from meaningbert import compare
from meaningbert.auditing import paired
from meaningbert.auditing.paired import holm, sign_flip_p_value
from meaningbert.comparison.from_files import short_names
from meaningbert.comparison.standings import Method
from meaningbert.text.inputs import Row

SOURCES = sentences(30, 1)


def scipy_p(differences):
    options = {"permutation_type": "samples", "n_resamples": 20_000, "rng": 0}
    return stats.permutation_test((differences,), np.mean, **options).pvalue


@given(st.lists(st.integers(-9, 9), min_size=2, max_size=9))
def test_small_samples_get_scipys_exact_p(values):
    differences = np.array(values, dtype=float)
    assert sign_flip_p_value(differences, 10_000, 0) == approx(scipy_p(differences))


@pytest.mark.parametrize("shift", [0.0, 0.15, 0.5])
@pytest.mark.slow
def test_large_samples_agree_with_scipy(shift):
    values = np.random.default_rng(1).normal(shift, 1, 150)
    assert sign_flip_p_value(values, 20_000, 0) == approx(scipy_p(values), abs=0.015)
    interval = stats.bootstrap((values,), np.mean, method="percentile", rng=0).confidence_interval
    draws = paired.bootstrap_means(values[None], np.ones(150), 20_000, 0)
    assert paired.interval(draws) == approx(tuple(interval), abs=0.01)
    every = paired.every_pair_p_values(np.array([values, 0 * values, values]), 20_000, 0)
    assert every[1, 0] == approx(scipy_p(values), abs=0.015) and every[0, 2] == 1


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.6]) == approx([0.04, 0.09, 0.09, 0.6])


def test_identical_systems_get_p_1_and_runs_repeat(scorer, tiny):
    first, second = sentences(30, 2), sentences(30, 3)
    systems = {"base": first, "copy": first, "other": second}
    result = compare(SOURCES, systems, scorer)
    _, copy, other = result.systems
    assert (copy["p"], copy["difference"], copy["difference_interval"]) == (1, 0, [0, 0])
    gaps = np.subtract(plain_scores(tiny, SOURCES, second), plain_scores(tiny, SOURCES, first))
    assert other["difference"] == approx(gaps.mean(), abs=0.01)
    assert other["p"] == approx(min(1, 2 * scipy_p(gaps)), abs=0.04)
    assert compare(SOURCES, systems, scorer).to_dict() == result.to_dict()


def test_command_joins_by_id_and_keeps_text_as_text(cli, tiny):
    def write(name, texts, ids):
        Path(name).write_text("".join(json.dumps({"id": n, "text": texts[n]}) + "\n" for n in ids))

    write("refs.jsonl", SOURCES, range(30))
    write("run_a.jsonl", ["<script>alert(1)</script>"] * 30, reversed(range(30)))
    write("50%|b.jsonl", sentences(30, 3), range(24))
    command = ("compare", "--references", "refs.jsonl", "--id", "id", "--model", tiny)
    command += ("--predictions", "run_a.jsonl", "50%|b.jsonl")
    result = json.loads(cli(*command, "--json", "--report", "r.html", "--no-explain").out)
    assert (result["rows"], result["left_out"]) == (24, 6)
    expected = np.mean(plain_scores(tiny, SOURCES[:24], sentences(24, 3)))
    assert result["systems"][1]["mean"] == approx(expected, abs=0.01)
    page = Path("r.html").read_text()
    assert "&lt;script&gt;" in page and "<script" not in page and "http:" not in page
    for style, name in {
        "table": "50%|b",
        "markdown": r"50%\|b",
        "latex": r"50\%\textbar{}b",
    }.items():
        output = cli(*command, "--format", style).out
        assert name in output and "24 shared rows" in output and result["hashcode"] in output


def test_bad_comparisons(scorer):
    with pytest.raises(ValueError, match="two systems"):
        compare(SOURCES, {"a": SOURCES}, scorer)
    with pytest.raises(ValueError, match="30 references and 29 predictions of b"):
        compare(SOURCES, {"a": SOURCES, "b": SOURCES[1:]}, scorer)
    with pytest.raises(ValueError, match="id 3"):
        compare({1: "a", 2: "b"}, {"a": {1: "a"}, "b": {3: "c"}}, scorer)


def standings(scores, units, resamples=400, rank=False):
    rows = {f"s{n}": [Row(("a",), "b")] * len(units) for n in range(len(scores))}
    return Method(resamples, 0, rank, 2).standings(rows, scores, scores < -99, units)


@pytest.mark.slow
def test_resampling_sources_holds_the_error_rate_where_rows_do_not():
    rng, sources = np.random.default_rng(0), np.repeat(np.arange(50), 4)
    wrong = {"source": [], "row": []}
    for _ in range(600):  # two equal systems, each better on some sources
        scores = rng.normal(size=(2, 50))[:, sources] + 0.5 * rng.normal(size=(2, 200))
        for name, units in (("source", sources), ("row", range(200))):
            system = standings(scores, units).systems[1]
            wrong[name].append((system.p < 0.05, np.prod(system.difference_interval) > 0))
    assert np.mean(wrong["source"], axis=0) == approx([0.05, 0.05], abs=0.025)
    assert np.mean(wrong["row"], axis=0).min() > 0.2


@pytest.mark.slow
def test_fifty_systems_can_still_differ_after_the_correction():
    noise = np.random.default_rng(0).normal(size=(50, 60))
    ranking = standings(
        noise - noise.mean(1)[:, None] + 9 * (np.arange(50) // 25)[:, None], range(60), rank=True
    ).ranking
    assert [sorted(int(name[1:]) for name in c) for c in ranking.clusters] == [
        [*range(25, 50)],
        [*range(25)],
    ]
    assert len(ranking.pairs) == 1225


def test_a_conclusion_explains_an_interval_that_disagrees():
    gaps = np.random.default_rng(0).normal(size=100)
    gaps = (gaps - gaps.mean()) / gaps.std() + 0.23
    table = standings(np.array([0 * gaps, gaps, *[0 * gaps] * 5, gaps - 5]), range(100), 5000)
    assert "0.23 higher than s0, which could be chance" in (text := table.conclusions()[0])
    assert "interval excludes 0: only p is corrected" in text
    assert table.conclusions()[1] == "s2 and s0 score the same." and table.regressions == ["s7"]


def test_default_names():
    assert short_names(["x/a.jsonl.gz", "y/b.txt"]) == ["a", "b"]
    assert short_names(["/r/team_a/run1.jsonl", "/r/team_b/run1.jsonl"]) == [
        "team_a/run1",
        "team_b/run1",
    ]
    assert short_names(["run.csv", "run.txt"]) == ["run.csv", "run.txt"]


def test_a_shared_task_in_one_command(cli, tiny):
    sources = [" ".join(sentences(3, n // 2)) for n in range(60)]
    frame = pd.DataFrame({"id": range(60), "source": sources, "level": ["A2", "B1"] * 30})
    frame[:50].to_csv("refs.csv", index=False)
    rewrites = sentences(60, 5)
    scores = plain_scores(tiny, sources, rewrites), plain_scores(tiny, sources, sources)
    better = [a if x > y else b for a, b, x, y in zip(rewrites, sources, *scores, strict=True)]
    for name, texts in (("best", better), ("copy", sources), ("other", rewrites)):
        frame[["id"]].assign(output=texts).to_csv(f"{name}.csv", index=False)
    command = ("compare", "--references", "refs.csv", "--id", "id", "--model", tiny)
    command += ("--predictions", "best.csv", "copy.csv", "--predictions", "other.csv")
    assert "--ignore-extra-ids." in cli(*command).err
    command += ("--ignore-extra-ids", "--names", "b", "c", "o")
    run = cli(*command, "--fail-on-regression")
    assert run.status == 3 and "lower than b, a significant difference" in run.out
    assert (
        "too narrow" in run.err and "--long-text align" in run.err and "left out 10 ids" in run.err
    )
    run = cli(
        *command,
        "--rank",
        "--by",
        "level",
        "--resample-by",
        "source",
        "--json",
        "--output",
        "s.csv",
    )
    result = json.loads(run.out)
    assert (
        run.status == 0
        and "too narrow" not in run.err
        and result["ranking"]["clusters"][0] == ["b"]
    )
    assert [(s["copied"], s["length_ratio"] == 1) for s in result["systems"][1:]] == [
        (1, True),
        (0, False),
    ]
    assert result["groups"]["B1"]["systems"][2]["mean"] == approx(
        np.mean(scores[0][1:50:2]), abs=0.01
    )
    written = pd.read_csv("s.csv").query("system == 'o'").sort_values("id")
    assert written.meaningbert.tolist() == approx(scores[0][:50], abs=0.01)
    single = (
        "score",
        *command[1:7],
        "--predictions",
        "other.csv",
        "--ignore-extra-ids",
        "--by",
        "level",
    )
    assert json.loads(cli(*single, "--json").out)["groups"]["B1"] == approx(
        {"rows": 25, "mean": np.mean(scores[0][1:50:2])}, abs=0.01
    )
    mean = np.mean(scores[0][:50])
    runs = [cli(*single, "--fail-under", mean + gap, "--output", "o.csv") for gap in (-0.1, 0.1)]
    assert [run.status for run in runs] == [0, 3] and "--long-text align" in runs[0].err


def test_systems_in_one_sheet_or_under_different_names(cli, tiny):
    frame = pd.DataFrame(
        {n: sentences(5, k) for k, n in enumerate(["source", "old", "new", "gpt"])}
    )
    frame.loc[0, "new"] = '{"text": "It ran."}'
    frame.to_excel("all.xlsx", index=False)
    for name in frame:
        frame[[name]].assign(n=range(5)).to_csv(f"{name}.csv", index=False)
    Path("new.txt").write_text("\n".join(frame["new"][::-1]))
    expected = [np.mean(plain_scores(tiny, [*frame["source"]], [*frame[n]])) for n in frame][1:]
    files = "--references", "source.csv", "--predictions", "old.csv", "new.csv", "gpt.csv"
    more = "--model", tiny, "--json", "--report", "r.html", "--no-explain", "--prediction-column"
    for inputs in (["all.xlsx"], files):
        facts = json.loads(cli("compare", *inputs, *more, "old", "new", "gpt").out)
        assert {s["name"]: s["mean"] for s in facts["systems"]} == approx(
            dict(zip(["old", "new", "gpt"], expected, strict=True)), abs=0.01
        )
        assert "looks like a list or an object" in Path("r.html").read_text()
    assert cli("compare", *files[:4], "new.txt", *more, "old", "").status == 0
    assert "2 columns for 3 files" in cli("compare", *files, *more, "old", "new").err
    assert "'old', 'new', 'gpt'" in cli("compare", "all.xlsx", "--model", tiny).err
    assert "or one table" in cli("compare", "all.xlsx", *files).err


def test_every_significant_pair_of_a_ranking_can_be_read():
    # The middle system is noisy, so only the outer two differ.
    scores = {"mid": [41, 60.0] * 15, "low": [50.0] * 30, "top": [51.0] * 30}
    result = compare(SOURCES, dict.fromkeys(scores, SOURCES), metrics=[scores], rank=True)
    ((header, rows, conclusions),) = result.tables()
    beats = [(row[0], row[header.index("Rank")], row[header.index("Beats")]) for row in rows]
    assert beats == [("top", "1", "3"), ("mid", "2", ""), ("low", "3", "")]
    (sure,) = (text for text in conclusions if "significant" in text)
    assert sure.startswith("top scores 1.00 higher than low") and f"% {sure}" in result.to_latex()
    assert r"top & 1 & \textbf{51.00} {[}51.00, 51.00{]} & 3 &" in result.to_latex()


@pytest.mark.parametrize("column", ["source", "what it was given"])
@pytest.mark.parametrize("references", ["sources.csv", "sources.txt"])
def test_runs_whose_own_sources_show_another_order_are_refused(cli, tiny, column, references):
    frame = pd.DataFrame({"source": SOURCES, "output": sentences(30, 2)})
    frame[["source"]].to_csv("sources.csv", index=False)
    Path("sources.txt").write_text("\n".join(SOURCES))
    run = frame.rename(columns={"source": column})
    run.assign(**{column: "Simplify: " + frame.source.str.upper()}).to_csv("a.csv", index=False)
    run.iloc[[*range(28), 29, 28]].to_csv("b.csv", index=False)
    command = "--references", references, "--model", tiny, "--predictions"
    assert cli("score", *command, "a.csv").status == 0
    for error in (
        cli("score", *command, "b.csv").err,
        cli("compare", *command, "a.csv", "b.csv").err,
    ):
        assert "line 30" in error and "belongs to another row" in error


def test_ids_that_join_the_wrong_sources_are_refused(cli, tiny):
    frame = pd.DataFrame({"id": range(30), "source": SOURCES, "output": sentences(30, 2)})
    frame[["id", "source"]].to_csv("sources.csv", index=False)
    frame[::-1].assign(id=range(30)).to_csv("renumbered.csv", index=False)
    frame.assign(source=sentences(30, 9)).to_csv("other.csv", index=False)
    command = "score", "--references", "sources.csv", "--model", tiny, "--json", "--predictions"
    assert "is not that row's" in cli(*command, "other.csv").err
    assert "with --id source" in cli(*command, "renumbered.csv", "--id", "id").err
    joined = json.loads(cli(*command, "renumbered.csv", "--id", "source").out)["scores"]
    assert joined[::-1] == approx(plain_scores(tiny, SOURCES, sentences(30, 2)), abs=0.01)
