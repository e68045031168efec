"""The rows that the recipes make from the model-labelled passages."""

import importlib
from pathlib import Path

import pytest


@pytest.fixture
def passages(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "recipes")
    return importlib.import_module("passages")


def test_every_harmful_edit_changes_its_rewrite(passages):
    rows = list(passages.sentences(None))
    for faithful, *harmful in zip(rows[::3], rows[1::3], rows[2::3], strict=True):
        assert len({row["candidate"] for row in (faithful, *harmful)}) == 3, faithful["source"]
        assert all(row["high"] < 70 < faithful["low"] for row in harmful)


def test_a_harmful_passage_differs_from_its_twin_by_one_harmful_sentence(passages):
    harmful = [row for row in passages.sentences(None) if row["high"] < 70]
    rows = list(passages.whole(None))
    assert len(rows) > 400
    for faithful, spoiled in zip(rows[::2], rows[1::2], strict=True):
        assert faithful["source"] == spoiled["source"] != faithful["candidate"]
        assert faithful["candidate"] != spoiled["candidate"]
        own = [row for row in harmful if row["source"] in spoiled["source"]]
        assert any(row["candidate"] in spoiled["candidate"] for row in own)
        assert {row["split"] for row in own} == {spoiled["split"]}
