import json
import warnings
from pathlib import Path

import evaluate
import numpy as np
import pytest
from pytest import approx
from safetensors.torch import load_file, save_file
from scipy.special import softmax
from sentence_transformers import SentenceTransformer
from tiny_models import edit_config, plain_logits, sentences, write_model

from meaningbert import NLIScorer, SemScoreScorer, metric_path
from meaningbert.scoring.nli import CLASSES

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
REFERENCES = ["A man is eating.", "  Déjà vu ", " ".join(sentences(45)), "A man is eating."]
PREDICTIONS = ["Someone has a meal.", "Seen before", " ".join(sentences(45)[::-1]), "Nobody eats."]


def peer_cosines(name):
    vectors = SentenceTransformer(str(name)).encode(
        REFERENCES + PREDICTIONS, normalize_embeddings=True
    )
    return (vectors[:4] * vectors[4:]).sum(1).tolist()


@pytest.mark.parametrize(
    "name", ["sentence-transformers/all-mpnet-base-v2", MINILM, "google-bert/bert-base-uncased"]
)
@pytest.mark.heavy
def test_semscore_agrees_with_sentence_transformers(name):
    metric = evaluate.load(metric_path("semscore"), *([] if "mpnet" in name else [name]))
    with pytest.warns(UserWarning, match="truncated"):
        result = metric.compute(
            references=REFERENCES, predictions=PREDICTIONS, batch_size=32, device=None
        )
    assert result["similarities"] == approx(peer_cosines(name), abs=1e-4)
    assert (result["semscore"], result["truncated"]) == (
        approx(np.mean(result["similarities"])),
        [2],
    )


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "mode", ["cls", "max", "weightedmean", "lasttoken", "mean_sqrt_len_tokens"]
)
def test_semscore_follows_a_models_own_modules(published, tmp_path, mode):
    from sentence_transformers import models

    encoder = models.Transformer(str(published), max_seq_length=40)
    modules = [encoder, models.Pooling(32, pooling_mode=mode), models.Dense(32, 8)]
    SentenceTransformer(modules=modules).save(str(tmp_path))
    scores = SemScoreScorer(tmp_path).score(REFERENCES, PREDICTIONS)
    assert scores == approx(peer_cosines(tmp_path), abs=1e-4)


def save_encoder(
    published, folder, *steps, pooling="mean", include_prompt=True, safe=True, **options
):
    from sentence_transformers import models

    pool = models.Pooling(32, pooling_mode=pooling, include_prompt=include_prompt)
    modules = [models.Transformer(str(published), max_seq_length=40), pool]
    modules += [models.Dense(32, size, **settings) for size, settings in steps]
    SentenceTransformer(modules=modules, **options).save(str(folder), safe_serialization=safe)
    return folder


PROMPT = {"prompts": {"ask": "the old tree "}, "default_prompt_name": "ask"}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("steps", "options"),
    [
        ([], {"truncate_dim": 5}),
        ([(32, {"use_residual": True}), (8, {"use_residual": True, "bias": False})], {}),
        ([(8, {})], {"safe": False}),
        ([], PROMPT),
        *(
            ([], PROMPT | {"include_prompt": False, "pooling": p})
            for p in ("mean", "weightedmean", "lasttoken", "cls")
        ),
    ],
    ids=str,
)
@pytest.mark.slow
def test_semscore_follows_rarer_settings(published, tmp_path, steps, options):
    folder = save_encoder(published, tmp_path, *steps, **options)
    assert SemScoreScorer(folder).score(REFERENCES, PREDICTIONS) == approx(
        peer_cosines(folder), abs=1e-4
    )


@pytest.mark.filterwarnings("ignore")
def test_semscore_signs_its_modules_and_refuses_what_it_does_not_implement(published, tmp_path):
    signatures = [SemScoreScorer(save_encoder(published, tmp_path, (8, {}), **PROMPT)).signature]
    weights = load_file(path := tmp_path / "2_Dense/model.safetensors")
    save_file({name: 2 * tensor for name, tensor in weights.items()}, path)
    signatures.append(SemScoreScorer(tmp_path).signature)
    path = tmp_path / "config_sentence_transformers.json"
    path.write_text(path.read_text().replace("old tree", "new tree"))
    assert len({*signatures, SemScoreScorer(tmp_path).signature}) == 3
    edit_config(tmp_path / "1_Pooling", pooling_mode_median=True)
    with pytest.raises(ValueError, match=r"pooling_mode_median.*does not implement"):
        SemScoreScorer(tmp_path)


def test_semscore_encodes_each_text_once(published):
    totals = set()
    scorer = SemScoreScorer(published).reporting_to(lambda done, total: totals.add((done, total)))
    scorer.score(["a cat"] * 9 + ["a dog"], ["a dog"] * 9 + ["a bird"])
    assert totals == {(3, 3)}


def test_nli_reproduces_the_published_example(nli):
    premise = (
        "As a best practice, it is recommended not to share social security number. But in some "
        "scenarios social security numbercan be shared "
    )
    result = nli.compute([premise], ["Yes, we can share social security number."]).to_dict()
    assert [round(result[name][0], 1) for name in CLASSES] == [50.5, 46.2, 3.3]
    assert result["labels"] == ["entailment"] and "engine:lean" in result["hashcode"]


@pytest.mark.large_model
def test_nli_reads_the_label_order_from_the_config():
    hypotheses = ["An animal is asleep.", "The dog is wide awake.", "The dog is old. </s>"]
    scorer = NLIScorer("facebook/bart-large-mnli")
    result = scorer.compute(["The dog is sleeping."] * 3, hypotheses).to_dict()
    assert result["labels"] == ["entailment", "contradiction", "neutral"]


def test_nli_refuses_unclear_labels_unless_they_are_named(tmp_path):
    folder = write_model(tmp_path, labels=3)
    with pytest.raises(ValueError, match=r"LABEL_0.*labels="):
        NLIScorer(folder)
    texts = sentences(5, 1), sentences(5, 2)
    result = NLIScorer(folder, labels=["neutral", "contradiction", "entailment"]).compute(*texts)
    expected = 100 * softmax(plain_logits(folder, *texts, 512), axis=1)
    assert result.scores == approx(expected[:, 2], abs=0.01)
    assert result.to_dict()["mean_neutral"] == approx(expected[:, 0].mean(), abs=0.01)


@pytest.mark.slow
def test_nli_finds_evidence_in_a_long_contexts_last_sentence(nli):
    filler = " ".join(f"Shelf {n} holds books about gardening and travel." for n in range(70))
    context = filler + " The library closes at nine on Fridays."
    claims = ["On Fridays the library closes at nine.", "The library is open all night on Fridays."]
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        result = nli.compute([context] * 2, claims)
    assert (result.details["labels"], result.truncated) == (["entailment", "contradiction"], [])


def test_all_three_in_one_call_and_on_the_command_line(tiny, published, tmp_path, cli):
    three_way = write_model(tmp_path / "nli", labels=3)
    edit_config(three_way, id2label=dict(enumerate(CLASSES)))
    metrics = [
        evaluate.load(metric_path(), checkpoint=tiny),
        evaluate.load(metric_path("semscore"), str(published)),
        evaluate.load(metric_path("nli"), str(three_way)),
    ]
    with pytest.warns(UserWarning, match="Empty"):
        result = evaluate.combine(metrics).compute(
            references=["a cat", ""], predictions=["a dog", "x"]
        )
    assert [result[key][1] for key in ("scores", "similarities", "labels")] == [0, 0, "neutral"]
    Path("pairs.csv").write_text("premise,hypothesis\na cat,a dog\n,x\n")
    for metric, model, key in (
        ("semscore", published, "similarities"),
        ("nli", three_way, "neutral"),
    ):
        command = ("score", "pairs.csv", "--metric", metric, "--model", model)
        assert json.loads(cli(*command, "--json").out)[key] == approx(result[key])
        assert result[f"{metric}_hashcode"] in cli(*command).out
        assert cli(*command, "--output", "out.csv").status == 0
        assert "no option --head" in cli(*command, "--head", "linear").err
