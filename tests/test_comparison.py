import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from tiny_models import plain_scores, sentences

from meaningbert import compare
from meaningbert.comparison.paired import holm, mean_interval, sign_flip_p_value

SOURCES = sentences(30, 1)


def scipy_p(differences):
    options = {"permutation_type": "samples", "n_resamples": 20_000, "rng": 0}
    return stats.permutation_test((differences,), np.mean, **options).pvalue


@given(st.lists(st.integers(-9, 9), min_size=2, max_size=9))
def test_small_samples_get_scipys_exact_p(values):
    differences = np.array(values, dtype=float)
    assert sign_flip_p_value(differences, 10_000, 0) == approx(scipy_p(differences))


@pytest.mark.parametrize("shift", [0.0, 0.15, 0.5])
def test_large_samples_agree_with_scipy(shift):
    values = np.random.default_rng(1).normal(shift, 1, 150)
    assert sign_flip_p_value(values, 20_000, 0) == approx(scipy_p(values), abs=0.015)
    interval = stats.bootstrap((values,), np.mean, method="percentile", rng=0).confidence_interval
    assert mean_interval(values, 20_000, 0) == approx(tuple(interval), abs=0.01)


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
