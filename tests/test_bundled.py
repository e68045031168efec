import json
from dataclasses import replace
from pathlib import Path

import pytest
from pytest import approx
from tiny_models import plain_scores

import meaningbert
from meaningbert.models.catalog import CHECKPOINTS

SOURCE = "The harbour froze in January, so the fishing boats stayed in port."
REWRITES = [
    SOURCE,
    "Fishing boats stayed in port because the harbour froze in January.",
    "The harbour froze.",
    "The harbour did not freeze in January, and the fishing boats went out.",
    "A violin has four strings.",
]


def test_scores_order_rewrites_and_are_symmetric(bundled):
    same, faithful, partial, opposite, unrelated = scores = bundled.score([SOURCE] * 5, REWRITES)
    assert same >= 99 and faithful > 80 and opposite < partial < faithful - 15 and unrelated <= 5
    assert bundled.score(REWRITES, [SOURCE] * 5) == scores
    assert "checkpoint:bundled" in bundled.signature and "engine:lean" in bundled.signature


@pytest.mark.heavy
def test_the_merged_copy_agrees_in_plain_transformers(bundled, cli):
    assert cli("merge", "bundled", "plain").status == 0
    ordered = [sorted((SOURCE, text), key=lambda t: (len(t), t)) for text in REWRITES]
    expected = plain_scores("plain", *zip(*ordered, strict=True))
    assert bundled.score([SOURCE] * 5, REWRITES) == approx(expected, abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "time"),
    [
        ("open-small", "16:45"),
        pytest.param("open-large-2", "4:45 pm", marks=pytest.mark.large_model),
        pytest.param("bundled-large", "4:45 pm", marks=pytest.mark.large_model),
    ],
)
def test_the_later_adapters_notice_a_wrong_unit_and_are_symmetric(name, time):
    scorer = meaningbert.MeaningBERTScorer(name)
    sources = [SOURCE] * 5 + ["The ferry takes 40 minutes and leaves at 16:45."] * 2
    rewrites = [
        *REWRITES,
        *(f"The ferry leaves at {time} and takes 40 {u}." for u in ("minutes", "hours")),
    ]
    same, faithful, partial, opposite, unrelated, right, wrong = scores = scorer.score(
        sources, rewrites
    )
    assert same >= 99 and faithful > 80 and opposite < partial < faithful - 15 and unrelated <= 5
    assert right > 80 > 60 > wrong and scorer.score(rewrites, sources) == scores
    assert f"checkpoint:{name}|" in scorer.signature and "engine:lean" in scorer.signature


@pytest.mark.slow
@pytest.mark.xfail(strict=True, raises=AssertionError, reason="it marks a 12-hour spelling down")
def test_open_small_takes_either_spelling_of_a_time():
    source = "The ferry takes 40 minutes and leaves at 16:45."
    rewrite = "The ferry leaves at 4:45 pm and takes 40 minutes."
    assert meaningbert.MeaningBERTScorer("open-small").score([source], [rewrite])[0] > 80


@pytest.mark.parametrize("name", [name for name, c in CHECKPOINTS.items() if not c.location])
def test_an_adapter_is_small_and_pinned(name, monkeypatch):
    folder = Path(meaningbert.__file__).with_name("weights") / name
    assert (folder / "adapter.safetensors").stat().st_size <= 10_000_000
    assert f"[{CHECKPOINTS[name].terms}]" in (folder / "TERMS.md").read_text()
    monkeypatch.setitem(CHECKPOINTS, name, replace(CHECKPOINTS[name], sha256="0" * 12))
    with pytest.raises(ValueError, match=r"has changed.*Reinstall"):
        meaningbert.MeaningBERTScorer(name)


def test_the_list_says_what_is_cached_and_fetches_nothing(hub, cli):
    def statuses():
        return {c["name"]: c["status"] for c in json.loads(cli("checkpoints", "--json").out)}

    assert statuses() == dict.fromkeys(CHECKPOINTS, "not cached") | {"base": "not published"}
    assert "CC BY-NC-SA 4.0" in cli("checkpoints").out and not hub.requests
    meaningbert.MeaningBERTScorer("large")
    assert [name for name, status in statuses().items() if status == "cached"] == ["large"]
