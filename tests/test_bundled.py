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


def test_the_merged_copy_agrees_in_plain_transformers(bundled, cli):
    assert cli("merge", "bundled", "plain").status == 0
    ordered = [sorted((SOURCE, text), key=lambda t: (len(t), t)) for text in REWRITES]
    expected = plain_scores("plain", *zip(*ordered, strict=True))
    assert bundled.score([SOURCE] * 5, REWRITES) == approx(expected, abs=0.01)


def test_the_adapter_is_small_and_pinned(monkeypatch):
    folder = Path(meaningbert.__file__).with_name("weights") / "bundled"
    assert (folder / "adapter.safetensors").stat().st_size <= 5_000_000
    monkeypatch.setitem(CHECKPOINTS, "bundled", replace(CHECKPOINTS["bundled"], sha256="0" * 12))
    with pytest.raises(ValueError, match=r"has changed.*Reinstall"):
        meaningbert.MeaningBERTScorer("bundled")
