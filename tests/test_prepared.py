"""The cache that spares a second start from importing transformers."""

import json
import subprocess
import sys

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from pytest import approx
from tiny_models import edit_config, plain_scores, write_model

from meaningbert import MeaningBERTScorer
from meaningbert.models.checkpoints import Checkpoint
from meaningbert.models.prepared import read_tokenizer

TEXTS = ["The cat sat."], ["A dog ran under the tree."]


@pytest.mark.slow
def test_a_second_start_needs_no_transformers(tiny, scorer):
    program = (
        "import sys, meaningbert\n"
        f"print(meaningbert.score_pairs(*{TEXTS}, sys.argv[1]))\n"
        "assert 'transformers' not in sys.modules"
    )
    printed = subprocess.check_output([sys.executable, "-c", program, tiny])
    assert json.loads(printed) == approx(plain_scores(tiny, *TEXTS), abs=0.01)


def test_changed_files_and_damaged_entries_are_read_again(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    folder = write_model(tmp_path / "model", head="sigmoid")
    before = MeaningBERTScorer(folder).score(*TEXTS)
    edit_config(folder, layer_norm_eps=0.5)
    expected = approx(plain_scores(folder, *TEXTS, "sigmoid"), abs=0.01)
    assert MeaningBERTScorer(folder).score(*TEXTS) == expected != before
    entries = list(tmp_path.glob("cache/**/*.json"))
    assert entries
    for entry in entries:
        entry.write_bytes(entry.read_bytes()[:50])
    assert MeaningBERTScorer(folder).score(*TEXTS) == expected


@pytest.fixture(
    scope="module",
    params=["MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli", "cross-encoder/stsb-roberta-base"],
)
def both_tokenizers(request):
    import transformers

    folder = Checkpoint(request.param).locate().folder
    read_tokenizer(folder)
    return read_tokenizer(folder), transformers.AutoTokenizer.from_pretrained(folder)


@given(st.text(), st.text(min_size=1))
@example("[SEP] </s> <pad>  ﬁve 10 µg ....... aaaaaaa", "x 000000")
@pytest.mark.slow
def test_a_remembered_tokenizer_is_the_same(both_tokenizers, first, second):
    remembered, plain = both_tokenizers
    assert type(remembered) is not type(plain)
    assert remembered([first], [second])["input_ids"] == plain([first], [second])["input_ids"]
