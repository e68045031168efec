import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import torch
import yaml
from pytest import approx
from safetensors.torch import load_file, save_file
from servers import wait_until
from tiny_models import plain_scores, sentences, write_model

from meaningbert import MeaningBERTScorer, train
from meaningbert.files.labelled import Labelling
from meaningbert.models.checkpoints import Checkpoint
from meaningbert.models.pretrained import load_tokenizer
from meaningbert.training import lean_forward
from meaningbert.training.examples import training_examples
from meaningbert.training.model import build_model, inherited_settings, save_model, starting_point
from meaningbert.training.settings import Settings
from meaningbert.training.splits import split_by_source

TEXTS = sentences(10, 1), sentences(10, 2)


@pytest.fixture(scope="module")
def backbone(tmp_path_factory):
    return write_model(tmp_path_factory.mktemp("backbone"), labels=3, initializer_range=0.1)


@pytest.fixture
def rated(tmp_path):
    """A task that a tiny model can learn: one word spoils a rewrite."""
    sources = sentences(100, 3, 3, 6)
    rows = [(s, s + ending, r) for s in sources for ending, r in ((" yes", 90), (" 0 0 0", 10))]
    pd.DataFrame(rows, columns=["source", "candidate", "rating"]).to_csv(
        tmp_path / "r.csv", index=False
    )
    return tmp_path / "r.csv"


def test_full_training_learns_and_loads_in_plain_transformers(rated, backbone, tmp_path):
    options = {"backbone": backbone, "lora_rank": 0, "learning_rate": 3e-3, "controls": 0}
    report = train(rated, output := tmp_path / "model", **options)
    assert report["split"] == "test" and report["files"][0]["ratings"]["pearson"]["value"] > 0.9
    assert MeaningBERTScorer(output).score(*TEXTS) == approx(plain_scores(output, *TEXTS), abs=0.01)
    assert "Pearson" in (output / "README.md").read_text()
    assert json.loads((output / "config.json").read_text())["meaningbert_output_head"] == "clamped"
    with pytest.raises(ValueError, match="will not be overwritten"):
        train(rated, output, **options)


@pytest.mark.parametrize("kind", ["deberta-v2", "bert", "electra"])
def test_an_adapter_merges_to_what_peft_computes(tmp_path, kind, cli):
    import transformers

    base = write_model(tmp_path / "base", kind, labels=3)
    model = build_model(Checkpoint(base).locate(), Settings(lora_rank=4)).eval()
    for name, parameter in model.named_parameters():
        if "lora_" in name:
            parameter.data = (0.1 * torch.randn_like(parameter)).half().float()
        elif "classifier" in name and parameter.requires_grad and parameter.dim() == 2:
            parameter.data *= 0.1
    tokenizer = transformers.AutoTokenizer.from_pretrained(base)
    with torch.no_grad():
        logits = model(**tokenizer(*TEXTS, padding=True, return_tensors="pt")).logits[:, 0]
    expected = approx((100 * logits).clamp(0, 100).tolist(), abs=0.01)
    assert logits.clamp(0, 1).std() > 0.01
    save_model(model, tokenizer, Checkpoint(base).locate(), tmp_path / "adapter")
    for engine in ("auto", "transformers"):
        assert MeaningBERTScorer(tmp_path / "adapter", engine=engine).score(*TEXTS) == expected
    assert cli("merge", "adapter", "merged").status == 0
    assert plain_scores(tmp_path / "merged", *TEXTS) == expected
    write_model(base, kind, labels=3, seed=1)
    with pytest.raises(ValueError, match="has changed"):
        MeaningBERTScorer(tmp_path / "adapter")


@pytest.mark.slow
def test_a_killed_run_resumes_to_the_same_weights(rated, backbone, cli):
    command = [
        "train",
        str(rated),
        "--backbone",
        str(backbone),
        "--canonical-order",
        "--epochs",
        "4",
    ]
    command += ["--learning-rate", "3e-3", "--output"]
    process = subprocess.Popen([sys.executable, "-m", "meaningbert", *command, "killed"])
    wait_until(lambda: list(Path("killed").glob("*/*/saved-whole")), process)
    process.kill()
    process.wait()
    assert not Path("killed/config.json").exists()
    assert "other settings" in cli(*command, "killed", "--batch-size", 5).err
    assert "Resuming from step" in cli(*command, "killed").err
    whole = cli(*command, "whole")
    assert "dev error" in whole.err and "Pearson" in whole.out
    scorer = MeaningBERTScorer("killed")
    assert scorer.score(*TEXTS) == approx(MeaningBERTScorer("whole").score(*TEXTS), abs=0.01)
    assert scorer.score(*TEXTS) == scorer.score(*TEXTS[::-1])


def test_the_recipe(rated):
    splits = split_by_source({"r": Labelling().read(rated)[0]}, seed=0)
    sources = [{pair.source for pair in splits[name]["r"]} for name in ("train", "dev", "test")]
    assert [len(group) for group in sources] == [80, 10, 10] and len(set.union(*sources)) == 100
    examples = training_examples(splits["train"], Settings(paragraphs=0.1))
    assert {(e.second, e.first, *e[2:]) for e in examples} == set(examples)
    assert any(e.first == e.second and e.low > 1 for e in examples)
    assert any(e.high < 0 for e in examples) and any(e.first.count(".") > 2 for e in examples)
    assert not leaks(examples, sources[1] | sources[2])
    everything = {"r": [pair for split in splits.values() for pair in split["r"]]}
    assert leaks(training_examples(everything, Settings()), sources[1] | sources[2])


def leaks(examples, held_out):
    """The held-out texts that open a training text or one of its sentences, in any case."""
    seen = " . ".join(["", *(text for example in examples for text in example[:2]), ""]).casefold()
    return [text for text in held_out if f". {text.casefold()}" in seen]


def test_training_never_sees_a_held_out_text(rated, backbone, tmp_path, monkeypatch):
    frame = pd.read_csv(rated).assign(split=["train"] * 160 + ["dev"] * 20 + ["test"] * 20)
    frame.to_csv(rated, index=False)
    seen = {}
    monkeypatch.setattr(
        "meaningbert.training.fitting.fit", lambda _, __, a, b, *rest: seen.update(train=a, dev=b)
    )
    train(rated, tmp_path / "model", backbone=backbone, paragraphs=0.5, controls=0.5)
    texts = {split: {*rows.source, *rows.candidate} for split, rows in frame.groupby("split")}
    assert set(leaks(seen["train"], set(frame.source))) == texts["train"] & set(frame.source)
    assert not leaks(seen["train"], texts["dev"]) + leaks(
        seen["train"] + seen["dev"], texts["test"]
    )


@pytest.mark.slow
def test_clear_errors(rated, backbone, cli, tmp_path):
    def error(frame, *more, model=backbone):
        frame.to_csv("bad.csv", index=False)
        shutil.rmtree("out", ignore_errors=True)
        run = cli(
            "train", "bad.csv", "--backbone", model, "--output", "out", "--epochs", 0.2, *more
        )
        assert run.status == 1 and not Path("out/config.json").exists()
        return run.err.splitlines()[-1]

    def backbone_with(name, value):
        folder = shutil.copytree(backbone, tmp_path / name)
        weights = load_file(backbone / "model.safetensors")
        weights[name] = torch.full_like(weights[name], value)
        save_file(weights, folder / "model.safetensors", {"format": "pt"})
        return folder

    frame = pd.read_csv(rated)
    assert "line 2: the rating 90 is outside the scale 0 to 50" in error(frame, "--scale", 0, 50)
    assert "shared between splits" in error(frame.assign(split=["train", "dev"] * 100))
    assert "same label" in error(frame.assign(rating=70))
    assert "not finite" in error(frame, model=backbone_with("pooler.dense.bias", torch.nan))
    dead = backbone_with("deberta.encoder.layer.1.output.LayerNorm.weight", 0)
    assert "constant predictions" in error(frame, model=dead)


LEAN = {"no_dropout": True, "lora_targets": "value,output,feed-forward,pooler", "lora_rank": 4}


@pytest.mark.parametrize("kind", ["deberta-v2", "bert"])
@pytest.mark.parametrize(("dtype", "error"), [("float32", 1e-3), ("mixed", 0.15)])
def test_the_lean_pass_has_the_gradients_of_peft(tmp_path, kind, dtype, error, monkeypatch):
    monkeypatch.setattr("meaningbert.models.processor.has_bfloat16", lambda: True)
    base = write_model(tmp_path, kind, labels=3, initializer_range=0.1)
    model = build_model(Checkpoint(base).locate(), settings := Settings(**LEAN)).train()
    trained = {n: p for n, p in model.named_parameters() if p.requires_grad}
    assert not any("query" in name or "key" in name for name in trained)
    for parameter in trained.values():
        parameter.data = 0.1 * torch.randn_like(parameter)
    inputs = load_tokenizer(base)(*TEXTS, padding=True, return_tensors="pt")

    def gradients(forward):
        loss = forward(**inputs).logits.square().sum()
        return torch.cat([g.flatten() for g in torch.autograd.grad(loss, list(trained.values()))])

    assert lean_forward.suits(model, settings) and not lean_forward.suits(model, Settings())
    expected, found = gradients(model), gradients(lean_forward.lean_forward(model, dtype, 256))
    assert (found - expected).norm() < error * expected.norm()


@pytest.mark.slow
def test_an_adapter_learns_on_the_lean_pass_and_can_be_trained_further(rated, backbone, tmp_path):
    options = LEAN | {"backbone": backbone, "controls": 0}
    report = train(rated, first := tmp_path / "first", learning_rate=1e-2, epochs=4, **options)
    assert report["files"][0]["ratings"]["pearson"]["value"] > 0.9
    train(rated, tmp_path / "more", start_from=first, learning_rate=1e-9, epochs=0.1, **options)
    scores = [MeaningBERTScorer(tmp_path / name).score(*TEXTS) for name in ("first", "more")]
    assert scores[1] == approx(scores[0], abs=0.01)
    with pytest.raises(ValueError, match="another shape"):
        train(rated, tmp_path / "other", start_from=first, **options | {"lora_rank": 2})
    with pytest.raises(ValueError, match="not an adapter of"):
        train(rated, tmp_path / "other", start_from="bundled", **options)


def test_no_text_on_either_side_crosses_splits(rated):
    frame = pd.read_csv(rated)
    mirrored = frame.rename(columns={"source": "candidate", "candidate": "source"})
    pd.concat([frame, mirrored]).to_csv(rated, index=False)
    splits = split_by_source({"r": Labelling().read(rated)[0]}, seed=0)
    texts = [{text for pair in rows["r"] for text in pair[:2]} for rows in splits.values()]
    assert all(texts) and sum(map(len, texts)) == len(set.union(*texts))
    stated = frame.assign(split=["train"] * 160 + ["dev"] * 20 + ["test"] * 20)
    stated.loc[0, "candidate"] = stated.source[199]
    stated.to_csv(rated, index=False)
    with pytest.warns(UserWarning, match="share a text with 1 other pair,.*line 2"):
        assert len(split_by_source({"r": Labelling().read(rated)[0]}, 0)["train"]["r"]) == 159


def card_of(folder):
    """The front matter, and the function that the card's code defines."""
    card = Path(folder, "README.md").read_text()
    code = re.search("```python\n(.*?)```", card, re.DOTALL)[1]
    exec(code.replace('folder = "."', f"folder = {folder!r}"), names := {})
    return yaml.safe_load(card.split("---")[1]), names["score"]


@pytest.mark.slow
def test_a_run_inherits_from_its_start_and_shows_before_and_after(rated, backbone, cli):
    own = LEAN | {"lora_layers": 1, "canonical_order": True, "max_length": 40}
    train(rated, "first", backbone=backbone, epochs=0.1, **own)
    Path("first/README.md").write_text("---\nlicense: cc-by-4.0\n---")
    command = "train", rated, "--start-from", "./first", "--learning-rate", 1e-2, "--output"
    run = cli(*command, "more")
    assert re.search(r"\| before .*\n.*\| after ", run.out) and "too small" in run.out
    assert own.items() <= inherited_settings(Checkpoint("more").locate()).items()
    facts = json.loads(Path("more/audit.json").read_text())
    held = split_by_source({"r": Labelling().read(rated)[0]}, seed=0)["test"]["r"]
    for name, report in (("first", facts["before"]), ("more", facts)):
        scores = MeaningBERTScorer(f"./{name}").score(*zip(*(p[:2] for p in held), strict=True))
        expected = pd.Series(scores).corr(pd.Series([pair.rating for pair in held]))
        assert report["files"][0]["ratings"]["pearson"]["value"] == approx(expected, abs=1e-3)
    cli(*command, "longer", "--epochs", 0.1, "--max-length", 256)
    assert "max_length:256" in MeaningBERTScorer("./longer").signature
    cli("merge", "./more", "plain")
    front, score = card_of("plain")
    assert front["license"] == "cc-by-4.0" and "| before " in Path("plain/README.md").read_text()
    expected = MeaningBERTScorer("./more", long_text="truncate").score(*TEXTS)
    assert list(map(score, *TEXTS)) == approx(expected, abs=0.01)
    cli("train", rated, "--backbone", "plain", "--epochs", 0.1, "--output", "again")
    assert re.search("max_length:40.*order:canonical", MeaningBERTScorer("./again").signature)


@pytest.mark.parametrize(
    ("name", "recipe"),
    [
        ("open-small", LEAN | {"lora_rank": 48, "lora_layers": 0}),
        ("open-large", LEAN | {"lora_rank": 12, "lora_layers": 12}),
        ("bundled", {"lora_rank": 14, "lora_layers": 0, "no_dropout": False}),
    ],
)
@pytest.mark.slow
def test_a_shipped_adapter_passes_on_its_recipe(name, recipe):
    inherited = inherited_settings(starting_point(Settings(start_from=name)))
    assert (recipe | {"max_length": 512, "canonical_order": True}).items() <= inherited.items()


@pytest.mark.slow
def test_a_merged_checkpoint_can_be_shared(cli):
    assert cli("merge", "open-small", "plain").status == 0
    Path("usual").touch()
    assert {path.stat().st_mode for path in Path("plain").iterdir()} == {
        Path("usual").stat().st_mode
    }
    front, score = card_of("plain")
    assert front["license"] == "cc-by-sa-4.0"
    assert front["base_model"] == "cross-encoder/nli-deberta-v3-xsmall"
    terms = Path("plain/TERMS.md").read_text()
    assert "# Terms of the `open-large`" in terms and "](../" not in terms
    texts = ["The old bridge was shut after the storm.", "It rained.", ""]
    pairs = texts, ["The bridge was shut.", "It rained all day long.", "Rain."]
    expected = MeaningBERTScorer("open-small").score(*pairs)
    assert list(map(score, *pairs)) == approx(expected, abs=0.01)
