"""The rows that the recipes make, and their training."""

import csv
import importlib
from pathlib import Path

import numpy as np
import pytest
from tiny_models import sentences

import meaningbert
from meaningbert.models import processor


@pytest.fixture
def recipe(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "recipes")
    return importlib.import_module


@pytest.fixture
def passages(recipe):
    return recipe("passages")


def write_table(path, header, rows):
    path.parent.mkdir(exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter="\t").writerows([header.split(), *rows])
    return path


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


def test_graded_stages_hold_no_held_out_or_restricted_text(recipe, tmp_path):
    graded, header = recipe("graded"), "source candidate rating subset split"
    written = recipe("sets").read(Path(graded.__file__).parent / "model_labelled/rewrites.tsv")
    judged = next(row["source"] for row in written if row["round"] == "2")
    strap = [
        ("Thou art.", "You are.", 90, "coha", "train"),
        ("U r.", "No.", 5, "formality", "train"),
    ]
    write_table(tmp_path / "domains/strap.tsv", header, strap)
    write_table(
        tmp_path / "domains/sts_rewrites.tsv", header, [("A.", judged.upper(), 0, "", "test")]
    )
    pools = graded.training_pools(tmp_path)
    sources = {row["source"] for rows in pools.values() for row in rows}
    assert len(sources) > 1000 and "Thou art." in sources and not {judged, "U r."} & sources


def test_a_row_is_dealt_once_unless_it_is_asked_for_again(recipe):
    graded = recipe("graded")
    rows = [{"source": str(n), "candidate": "", "rating": n} for n in range(10)]
    stages = {
        "one": [graded.Draw("all", 2, range(5, 101)), graded.Draw("all", 3)],
        "two": [graded.Draw("all"), graded.Draw("all", None, range(5), again=True)],
    }
    dealt = graded.deal({"all": rows}, stages)
    assert [row["rating"] for row in dealt["one"]] == [5, 6, 0, 1, 2]
    assert sorted(row["rating"] for row in dealt["two"]) == [0, 1, 2, 3, 4, 7, 8, 9]


@pytest.mark.skipif(not processor.is_x86(), reason="it trains through the 8-bit products")
@pytest.mark.slow
def test_a_continued_adapter_learns_its_stage(recipe, tiny, tmp_path):
    pairs = list(zip(sentences(320, 1, 3, 6), sentences(320, 2, 3, 6), strict=True))
    header, first, second = "source candidate rating", tmp_path / "first", tmp_path / "second"
    few = write_table(tmp_path / "few.tsv", header, [(*p, n) for n, p in enumerate(pairs[:20])])
    shape = {"lora_rank": 12, "lora_layers": 12, "lora_targets": "value,output,feed-forward,pooler"}
    meaningbert.train(few, first, backbone=tiny, epochs=0.5, cpu=True, dtype="float32", **shape)
    stage = write_table(tmp_path / "stage.tsv", header, [(*pair, 80) for pair in pairs])
    recipe("continued").main(stage, str(first), second, learning_rate=3e-3, seed=0)
    before, after = (
        np.abs(np.subtract(meaningbert.MeaningBERTScorer(f).score(*zip(*pairs, strict=True)), 80))
        for f in (first, second)
    )
    assert after.mean() < before.mean() / 2
