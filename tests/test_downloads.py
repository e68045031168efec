import json
import shutil

import huggingface_hub
import pytest
from pytest import approx
from tiny_models import WORDS, plain_scores, sentences, write_model

from meaningbert import MeaningBERTScorer, SemScoreScorer

REPOSITORY = "davebulaval/MeaningBERT"
TEXTS = sentences(12, 1), sentences(12, 2)


@pytest.fixture(scope="module")
def retrained(tmp_path_factory):
    root = write_model(tmp_path_factory.mktemp("retrained"), "bert", head=None, seed=7)
    write_model(root / "large", seed=7)
    return root


def revision(*arguments, **options):
    return MeaningBERTScorer(*arguments, **options).describe().fields["revision"][0]


def test_each_name_stays_on_the_commit_that_it_first_loaded(hub, retrained, tiny, tmp_path):
    assert revision("large") == "a"
    hub.push(REPOSITORY, retrained, "b" * 40)
    assert [revision("v1"), revision("large")] == ["b", "a"]
    assert [revision("large", model_revision=asked) for asked in ("main", "b" * 40)] == ["b", "b"]
    huggingface_hub.hf_hub_download(REPOSITORY, "config.json")  # moves the cache's own `main`
    hub.requests.clear()
    scores = MeaningBERTScorer("large").score(*TEXTS)
    assert scores == approx(plain_scores(tiny, *TEXTS), abs=0.01)
    assert revision("v1") == "b" and hub.requests == []
    assert not huggingface_hub.scan_cache_dir(tmp_path / "hub-cache").warnings
    shutil.rmtree(next(tmp_path.glob("hub-cache/*/snapshots/a*")))
    assert revision("large") == "a"


def test_a_cache_that_others_filled_needs_no_request(hub, published, retrained):
    for folder, repository, commit in (
        (published / "large", published, "a"),
        (retrained,) * 2 + ("b",),
    ):
        hub.push(REPOSITORY, repository, commit * 40)
        for path in folder.glob("*.*"):
            huggingface_hub.hf_hub_download(REPOSITORY, str(path.relative_to(repository)))
    hub.requests.clear()
    assert [revision("large"), revision("v1"), hub.requests] == ["a", "b", []]


def test_two_folders_of_ones_own_repository_both_work_offline(hub, published, retrained):
    hub.folders["me/models"] = published
    assert revision("me/models", "large") == "a"
    hub.push("me/models", retrained, "b" * 40)
    assert revision("me/models", head="linear") == "b"
    hub.folders.clear()
    assert [revision("me/models", "large"), revision("me/models", head="linear")] == ["a", "b"]


@pytest.mark.parametrize("headers", [{"Retry-After": 1}, {"RateLimit": '"api";r=0;t=1'}])
@pytest.mark.slow
def test_a_rate_limit_on_listings_is_waited_out(hub, headers):
    hub.refuse = lambda path: len(hub.requests) == 1 and (429, headers, b"")
    assert revision("large", model_revision="a" * 40) == "a"


@pytest.mark.parametrize(
    "status, headers, fix",
    [
        (429, {"Retry-After": 3000}, "rate limit"),
        (403, {"X-Error-Code": "GatedRepo"}, "Ask for access"),
        (404, {"X-Error-Code": "RevisionNotFound"}, "no such revision"),
    ],
)
def test_a_refusal_gives_the_servers_reason(hub, monkeypatch, status, headers, fix):
    headers = headers | {"Content-Type": "application/json"}
    hub.refuse = lambda path: (status, headers, b'{"error": "Its own words"}')
    with pytest.raises(ValueError, match=f"{status} .*Its own words.*{fix}") as failure:
        MeaningBERTScorer("me/model")
    assert "Check the name" not in str(failure.value)


def test_a_whole_cached_model_outlives_a_newer_commit_that_cannot_be_fetched(hub, tiny, retrained):
    hub.folders["me/model"] = tiny
    scores = MeaningBERTScorer("me/model").score(*TEXTS)
    hub.push("me/model", retrained / "large", "b" * 40)
    hub.refuse = lambda path: path.endswith(".safetensors") and (403, {}, b"")
    with pytest.warns(UserWarning, match="cached commit a{12} .* newer b{12}"):
        assert MeaningBERTScorer("me/model").score(*TEXTS) == scores
    with pytest.raises(ValueError, match="Could not fetch"):
        MeaningBERTScorer("me/model", model_revision="b" * 40)


def test_offline_the_newest_cached_main_wins_and_a_signatures_revision_loads(hub, tiny, retrained):
    hub.folders["me/model"] = tiny
    first = MeaningBERTScorer("me/model").describe().fields["revision"]
    hub.push("me/model", retrained / "large", "b" * 40)
    for path in (retrained / "large").iterdir():
        huggingface_hub.hf_hub_download("me/model", path.name)
    hub.folders.clear()
    assert revision("me/model") == "b"
    hub.requests.clear()
    assert len(first) == 12 and revision("me/model", model_revision=first) == "a"
    assert hub.requests == []


def test_only_what_is_needed_is_fetched(hub, tiny, tmp_path):
    hub.folders["me/model"] = folder = shutil.copytree(tiny, tmp_path / "model")
    for unneeded in ("pytorch_model.bin", "optimizer.pt", "model.onnx", "modeling.py"):
        (folder / unneeded).write_text("unneeded")
    MeaningBERTScorer("me/model")
    asked = {path.rpartition("/")[2] for path in hub.requests[1:]}
    assert asked == {path.name for path in tiny.iterdir()}


@pytest.mark.parametrize("kept", [0, 0.5, 0.98])
@pytest.mark.parametrize("kind", [MeaningBERTScorer, SemScoreScorer])
def test_a_cut_off_vocabulary_is_an_error(tiny, tmp_path, kept, kind):
    vocabulary = shutil.copytree(tiny, tmp_path / "model") / "vocab.txt"
    vocabulary.write_text((text := vocabulary.read_text())[: int(len(text) * kept)])
    with pytest.raises(ValueError, match="files are whole"):
        kind(vocabulary.parent)


def test_cut_off_merges_are_an_error(tmp_path):
    folder = write_model(tmp_path, "roberta")
    letters = "abcdefghijklmnopqrstuvwxyz0123456789"
    merges = [(a, b) for a in letters for b in letters]
    tokens = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", *letters, *map("".join, merges)]
    (folder / "vocab.json").write_text(json.dumps({t: n for n, t in enumerate(tokens)}))
    (folder / "tokenizer_config.json").write_text('{"tokenizer_class": "RobertaTokenizer"}')
    (folder / "merges.txt").write_text("".join(f"{a} {b}\n" for a, b in merges))
    MeaningBERTScorer(folder)
    (folder / "merges.txt").write_text("".join(f"{a} {b}\n" for a, b in merges[:400]))
    with pytest.raises(ValueError, match="cut off"):
        MeaningBERTScorer(folder)


@pytest.mark.filterwarnings("ignore:Text over")
@pytest.mark.parametrize("limit", [256, 21])
def test_a_hub_tokenizer_with_other_files(hub, tmp_path, limit):
    hub.folders["me/tweets"] = folder = write_model(
        tmp_path / "model", "roberta", type_vocab_size=2
    )
    letters = sorted(set("".join(WORDS)))
    pieces = [*letters, *(f"{letter}@@" for letter in letters), "th@@", "the"]
    pieces += [
        f"spare{n}"
        for n in range(
            json.loads((folder / "config.json").read_text())["vocab_size"] - len(pieces) - 5
        )
    ]
    (folder / "vocab.txt").write_text("".join(f"{piece} 1\n" for piece in pieces))
    (folder / "bpe.codes").write_text("t h 9\nth e</w> 8\n")
    (folder / "tokenizer_config.json").write_text('{"tokenizer_class": "BertweetTokenizer"}')
    expected = plain_scores(folder, *TEXTS, max_length=limit)
    scores = MeaningBERTScorer("me/tweets", max_length=limit).score(*TEXTS)
    assert scores == approx(expected, abs=0.01) and len(set(expected)) > 3
