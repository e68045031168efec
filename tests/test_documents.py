import json
import sys

import pytest
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from tiny_models import plain_scores, sentences

from meaningbert import MeaningBERTScorer, compare, explain
from meaningbert.checking.views.marks import find_marks
from meaningbert.models.engines.lean import LeanEngine
from meaningbert.text.sentences import split_sentences

STORY = [
    "Marta keeps bees on the roof of her bakery.",
    "The hives produced forty jars of honey last summer.",
    "Customers often ask whether the insects are dangerous.",
    "A storm damaged the chimney in October.",
    "Repairs were finished before the first frost.",
    "Next year she plans to sell candles made of wax.",
]


@pytest.fixture(scope="module")
def aligning(tiny):
    return MeaningBERTScorer(tiny, long_text="align")


def test_single_sentences_keep_their_score(aligning, load, tiny):
    texts = sentences(10, 1), sentences(10, 2)
    assert aligning.score(*texts) == approx(plain_scores(tiny, *texts), abs=0.01)
    result = load(long_text="align").compute(references=texts[0], predictions=texts[1])
    assert "long_text:align" in result["hashcode"]


def test_abbreviations_decimals_and_lists():
    text = "Dr. Ito paid $3.50 for it. Was it good?\n- first item\n- second item\n1. Then this"
    expected = [
        "Dr. Ito paid $3.50 for it.",
        "Was it good?",
        "- first item",
        "- second item",
        "1. Then this",
    ]
    assert [text[a:b] for a, b in split_sentences(text)] == expected


PIECES = st.sampled_from(
    ["The cat sat. ", "a dog ran ", "\n- ", "3.5 ", "!! ", "漢字" * 90, "\n\n", "cat " * 150]
)
DOCUMENTS = st.lists(PIECES | st.text(max_size=5), max_size=10).map("".join)


@given(DOCUMENTS, DOCUMENTS)
def test_every_character_is_in_exactly_one_group(aligning, source, rewrite):
    (alignment,) = aligning.align([(source, rewrite)])
    assert not alignment.cut and 0 <= alignment.score <= 100
    for side, text in enumerate((source, rewrite)):
        spans = sorted(group[side] for group in alignment.groups if group[side])
        assert "".join("".join(text[a:b] for a, b in spans).split()) == "".join(text.split())


def test_model_calls_grow_linearly(aligning, monkeypatch):
    calls, forward = [], LeanEngine.__call__
    monkeypatch.setattr(LeanEngine, "__call__", lambda e, b: calls.append(len(b)) or forward(e, b))
    for count in (20, 200):
        calls.clear()
        aligning.score([" ".join(sentences(count, 1))], [" ".join(sentences(count, 2))])
        assert 0 < sum(calls) <= 12 * count


def test_reordering_is_free_and_dropping_costs_its_share(bundled):
    source = " ".join(STORY)
    rewrites = [
        " ".join(STORY[::-1]),
        " ".join(STORY[:3]),
        "Glaciers carve valleys. Owls hunt mice.",
    ]
    shuffled, half, unrelated = bundled.aligning().score([source] * 3, rewrites)
    assert shuffled >= 99 and unrelated <= 5
    assert half == approx(100 * len(rewrites[1]) / len(source), abs=2)


def test_the_explanation_points_at_each_edit(bundled, nli):
    rewrite = [
        "Marta has a bakery. She keeps bees on its roof.",
        "The hives produced sixty jars of honey last summer.",
        "Tickets for the <b>opera</b> sold out quickly.",
        STORY[3],
        "Repairs were not finished before the first frost.",
        STORY[5],
    ]
    result = explain(" ".join(STORY), " ".join(rewrite), bundled, nli)
    groups = result.to_dict()["groups"]
    texts = [tuple(g[side] and g[side]["text"] for side in ("source", "rewrite")) for g in groups]
    verdicts = dict(zip(texts, (group["verdict"] for group in groups), strict=True))
    assert verdicts.pop((STORY[1], rewrite[1])) in ("changed", "contradicted")
    assert verdicts == {
        (STORY[0], rewrite[0]): "kept",
        (None, rewrite[2]): "added",
        (STORY[2], None): "dropped",
        (STORY[3], STORY[3]): "kept",
        (STORY[4], rewrite[4]): "contradicted",
        (STORY[5], STORY[5]): "kept",
    }
    marks = [mark for group in result.groups for mark in group.rewrite_marks]
    assert [result.rewrite[mark.start : mark.end] for mark in marks] == ["sixty", "not"]
    assert "«not»" in str(result) and "&lt;b&gt;opera" in result._repr_html_()


@pytest.mark.parametrize(
    ("text", "other", "expected"),
    [
        ("It was cold in Oslo.", "It was cold in Bergen.", ["Oslo"]),
        ("She left the U.S. in May.", "She left the United States in June.", []),
        ("She left the United States.", "She left the US.", []),
        ("Use the side door. Ring twice.", "Take the side door. Knock twice.", []),
        ("Perhaps he can't come.", "He cannot come.", []),
        ("She never sold it.", "She sold it.", ["never"]),
    ],
)
def test_marks(text, other, expected):
    assert [text[mark.start : mark.end] for mark in find_marks(text, other, [])] == expected


def test_explain_reads_units_and_times(bundled, nli):
    (unit,) = explain("Inject 10 units.", "Inject 10 ml.", bundled, nli).groups
    (time,) = explain("We meet at 14:30.", "We meet at 2:30pm.", bundled, nli).groups
    assert unit.verdict != "kept" and unit.rewrite_marks == (("number", 7, 12),)
    assert (time.verdict, time.rewrite_marks) == ("kept", ())


def test_a_clause_may_move_to_the_next_sentence(bundled, nli):
    source = "Marta keeps bees on the roof and sells honey at the market. Her bakery opens at six."
    rewrite = (
        "Marta keeps bees on the roof. She sells honey at the market, and her bakery opens at six."
    )
    explanation = explain(source, rewrite, bundled, nli)
    assert [group.verdict for group in explanation.groups] == ["kept"]
    assert explanation.score > 85 and "aligner:2" in explanation.signature


def test_a_contradiction_does_not_absorb_its_neighbours(bundled, nli):
    source = "The building is open on Sundays. A small café will follow in the spring."
    rewrite = "The building is not open on Sundays. Parking is free for cyclists."
    verdicts = [group.verdict for group in explain(source, rewrite, bundled, nli).groups]
    assert verdicts == ["contradicted", "added", "dropped"]


@pytest.mark.slow
def test_command_and_report(cli, tiny, scorer, tmp_path):
    files = ROOT / "examples/source.txt", ROOT / "examples/rewrite.txt"
    facts = json.loads(cli("explain", *files, "--model", tiny, "--json").out)
    side = facts["groups"][1]["source"]
    assert files[0].read_text()[side["start"] : side["end"]] == side["text"]
    assert "--text" in cli("explain", "typo.txt", files[1], "--model", tiny).err
    compare(STORY[:2], {"a": STORY[:2], "b": STORY[2:4]}, scorer).write_report(tmp_path / "r.html")
    assert (tmp_path / "r.html").read_text().count('class="explanation') == 4


def test_a_missing_splitter_says_what_to_install(tiny, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentencex", None)
    with pytest.raises(ImportError, match="pip install sentencex"):
        MeaningBERTScorer(tiny, long_text="align")
