"""The default for a pair that does not fit."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from tiny_models import edit_config, plain_scores, sentences

from meaningbert import MeaningBERTScorer
from meaningbert.models.catalog import CHECKPOINTS
from meaningbert.scoring.notices import paragraph_advice
from meaningbert.text.inputs import check_rows
from meaningbert.text.passages import passages

# Each rewrite is faithful, and several split or merge sentences.
PARAGRAPHS = [
    (
        "Marta keeps bees on the roof of her bakery, where the hives produced forty jars of honey "
        "last summer. Customers often ask whether the insects are dangerous.",
        "Marta keeps bees on her bakery's roof. Last summer the hives gave forty jars of honey. "
        "Customers often ask if the insects are dangerous.",
    ),
    (
        "The device enhances audiovisual perception and memory. It is implanted during surgery.",
        "The device helps you see and hear better. It also makes your memory stronger. It is put "
        "in during surgery.",
    ),
    (
        "A storm damaged the harbour wall in October. The council repaired it before winter.",
        "The council repaired the harbour wall before winter, after a storm damaged it in October.",
    ),
    (
        "Passengers must validate their tickets prior to boarding, and inspectors may issue fines.",
        "Passengers must stamp their tickets before boarding. Inspectors can give fines.",
    ),
]
UNRELATED = "Glaciers carve deep valleys over centuries. Owls hunt mice at dusk. Copper conducts."


class Words:
    def __init__(self, room):
        self.room = room

    def count(self, texts):
        return [len(text.split()) for text in texts]


@pytest.fixture(scope="module")
def trained(tiny, tmp_path_factory):
    """A folder that is marked as `train` marks it."""
    folder = shutil.copytree(tiny, tmp_path_factory.mktemp("trained") / "model")
    edit_config(folder, meaningbert_format=1, meaningbert_pair_order="canonical")
    return folder


@pytest.fixture(scope="module")
def short(trained):
    return MeaningBERTScorer(trained, max_length=64)


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.slow
def test_the_whole_text_counts():
    scorer = MeaningBERTScorer("open-small", max_length=96)
    sources, rewrites = zip(*PARAGRAPHS, strict=True)
    texts = rewrites, rewrites[::-1], rewrites[:2], (*rewrites[:2], UNRELATED)
    result = scorer.compute([" ".join(sources)] * 4, [" ".join(own) for own in texts])
    whole, reordered, half, half_unrelated = result.scores
    assert whole > 70 and reordered > 0.85 * whole and result.truncated == []
    assert all(0.4 * whole < score < whole - 10 for score in (half, half_unrelated))
    # Splitting a sentence costs no more in a document than in a pair that fits.
    assert whole == approx(sum(scorer.score(sources, rewrites)) / 4, abs=8)


@pytest.mark.parametrize("room", [60, 80, 100])
@pytest.mark.parametrize("order", [(0, 1, 2, 3), (3, 1, 0, 2)])
def test_a_cut_never_parts_a_sentence_from_its_rewrite(room, order):
    rewrite = " ".join(PARAGRAPHS[n][1] for n in order)
    found = passages((" ".join(source for source, _ in PARAGRAPHS), rewrite), Words(room))
    assert 1 < len(found) <= 3
    for parts in [
        ("forty jars", "Marta keeps", "Last summer"),
        ("audiovisual", "see and hear", "memory stronger"),
        ("A storm", "repaired it", "after a storm"),
        ("validate", "stamp", "give fines"),
    ]:
        assert any(all(part in " ".join(pair) for part in parts) for pair in found), parts


def test_texts_with_no_word_in_common_are_cut_in_proportion():
    source = " ".join(f"Alpha{n} {n} {n + 100} {n + 200}." for n in range(40))
    rewrite = " ".join(f"Omega {n + 300} {n + 400}." for n in range(40))
    for one, other in passages((source, rewrite), Words(50)):
        assert [int(w) + 300 for w in one.split()[1::4]] == list(map(int, other.split()[1::3]))


PIECES = st.sampled_from(
    ["The cat sat. ", "a dog ran ", "\n- ", "3.5 ", "!! ", "漢字" * 40, "\n\n", "cat " * 50]
)
DOCUMENTS = st.lists(PIECES | st.text(max_size=5), max_size=12).map("".join).filter(str.strip)


@given(DOCUMENTS, DOCUMENTS)
def test_passages_fit_and_hold_every_character_once(short, source, rewrite):
    tokenizer = short.encoder.tokenizer
    found = passages((source, rewrite), tokenizer)
    assert all(sum(tokenizer.count(list(pair))) <= tokenizer.room for pair in found)
    for side, text in enumerate((source, rewrite)):
        held = " ".join(pair[side] for pair in found)
        assert sorted("".join(held.split())) == sorted("".join(text.split()))
    assert passages((rewrite, source), tokenizer) == [pair[::-1] for pair in found]
    assert all(one == other for one, other in passages((source, source), tokenizer))


def test_the_score_is_the_mean_of_plain_scores_by_length(tiny):
    scorer = MeaningBERTScorer(tiny, max_length=64, long_text="passages")
    pair = " ".join(sentences(12, 1)), " ".join(sentences(12, 1)[:5])
    found = passages(pair, scorer.encoder.tokenizer)
    both = [own for own in found if all(own)]
    assert 1 < len(both) < len(found)
    scores = plain_scores(tiny, *map(list, zip(*both, strict=True)))
    total = sum(score * max(map(len, own)) for score, own in zip(scores, both, strict=True))
    expected = total / sum(max(map(len, own)) for own in found)
    assert scorer.score([pair[0]], [pair[1]]) == approx([expected], abs=0.01)


def test_the_model_reads_each_token_once(short, monkeypatch):
    texts, read, run = [" ".join(sentences(300, seed)) for seed in (1, 2)], [], short.encoder.run
    monkeypatch.setattr(short.encoder, "run", lambda p, r: read.extend(p) or run(p, r))
    short.score(texts[:1], texts[1:])
    assert 0.9 < sum(len(a + b) for a, b in read) / len("".join(texts)) <= 1


@pytest.mark.filterwarnings("ignore:Text over")
def test_only_our_checkpoints_read_passages_unasked(short, trained, scorer, hub):
    long = " ".join(sentences(90, 1))
    texts = ["The cat sat. A dog ran.", long], ["A cat sat.\nThe dog ran.", long]
    cutting = MeaningBERTScorer(trained, max_length=64, long_text="truncate").compute(*texts)
    result = short.compute(*texts)
    assert result.scores[0] == approx(cutting.scores[0], abs=0.001)
    assert (result.truncated, cutting.truncated) == ([], [1])
    assert "|long_text:passages|splitter:sentencex-" in result.signature
    for other in (scorer, MeaningBERTScorer("large"), MeaningBERTScorer("v1")):
        assert other.compute(*texts).truncated == [1] and "long_text:truncate" in other.signature
    for name in (name for name, known in CHECKPOINTS.items() if not known.location):
        config = CHECKPOINTS[name].locate().folder / "config.json"
        assert "meaningbert_format" in json.loads(config.read_text()), name


def test_a_long_copy_gets_exactly_100_if_asked(trained):
    text = [" ".join(sentences(40, 1))]
    assert MeaningBERTScorer(trained, identical_is_100=True).score(text, text) == [100]


def test_only_a_long_pair_needs_the_splitter(trained, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentencex", None)
    scorer = MeaningBERTScorer(trained)
    assert scorer.score(["The cat sat. A dog ran."], ["A cat sat."])[0] > 0
    with pytest.raises(ImportError, match="pip install sentencex"):
        scorer.score(["The cat sat. " * 200], ["A cat sat."])


def test_paragraphs_still_get_the_advice_to_align(short):
    rows = check_rows([" ".join(sentences(5, 1))], ["A cat sat."])
    assert "long_text='align'" in paragraph_advice(short.signature, rows)[0]
    assert paragraph_advice(short.aligning().signature, rows) == []


def stop_after_one_row(cli, model, source, *flags):
    """Returns the command that finishes the run."""
    command = "score", "in.csv", "--model", model, "--output", "o.csv"
    Path("in.csv").write_text(rows := f"source,rewrite\n{source},A dog.\nbroken\n")
    cli(*command, *flags)
    Path("in.csv").write_text(rows.replace("broken", "A bird.,A tree."))
    return command


def test_a_run_that_began_by_cutting_resumes_only_if_nothing_was_cut(cli, trained):
    command = stop_after_one_row(cli, trained, "A cat.", "--long-text", "truncate")
    assert "Resuming after 1" in cli(*command).err
    command = stop_after_one_row(cli, trained, "A cat. " * 200, "--long-text", "truncate")
    assert "long_text:truncate is now long_text:passages" in cli(*command).err
    assert "Resuming after 1" in cli(*command, "--long-text", "truncate").err


def test_a_run_that_began_on_the_first_aligner_is_done_again(cli, tiny):
    command = stop_after_one_row(cli, tiny, "A cat.", "--long-text", "align")
    partial = Path("o.csv.partial")
    partial.write_text(partial.read_text().replace("|aligner:2", ""))
    run = cli(*command, "--long-text", "align")
    assert run.status == 0 and "aligner 1 scored" in run.err and "Resuming" not in run.err
    assert "over 2 rows" in run.out
