import csv
import json
import struct
import sys
import threading
import time
import traceback
import zipfile
import zlib
from pathlib import Path
from types import SimpleNamespace

import inflate64
import pytest
import torch
import transformers
from doc_examples import ROOT, example
from safetensors.torch import load_file
from servers import chat_reply, free_port, listening, serving
from tiny_models import plain_logits, sentences, write_model

from meaningbert.hints import (
    Answer,
    Hint,
    Instance,
    LlmBased,
    NeuralNetworkBased,
    Question,
    Specificity,
)
from meaningbert.hints.llm import convergence
from meaningbert.hints.progress import SavedProgress
from meaningbert.hints.replies import listed_answers, yes_or_no

SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
CITIES = ["Lyon", "Nice", "Lille", "Metz", "Brest", "Dijon", "Nancy", "Tours", "Reims", "Caen"]
KEY = "secret-key-123"


def instance(*hints, answer="Paris", question="What is the capital of France?"):
    return Instance(Question(question), [Answer(answer)], [Hint(hint) for hint in hints])


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def write_deflate64_zip(path, files):
    body = directory = b""
    for name, content in files.items():
        deflater = inflate64.Deflater()
        packed = deflater.deflate(content) + deflater.flush()
        sizes = zlib.crc32(content), len(packed), len(content), len(name), 0
        common = struct.pack("<5H3I2H", 21, 0, 9, 0, 33, *sizes)
        directory += b"PK\1\2\x15\0" + common + struct.pack("<3H2I", 0, 0, 0, 0, len(body))
        directory += name.encode()
        body += b"PK\3\4" + common + name.encode() + packed
    end = struct.pack("<4H2IH", 0, 0, len(files), len(files), len(directory), len(body), 0)
    path.write_bytes(body + directory + b"PK\5\6" + end)


@pytest.mark.parametrize("weights", ["model.safetensors", "pytorch_model.bin"])
@pytest.mark.parametrize("deflate64", [False, True])
@pytest.mark.parametrize(
    ("method", "kind", "labels"), [(Specificity, "specificity", 2), (NeuralNetworkBased, "nn", 11)]
)
@pytest.mark.slow
def test_classifiers_on_stand_in_archives(hub, tmp_path, method, kind, labels, weights, deflate64):
    model = write_model(tmp_path / "model", "bert", labels, seed=3, initializer_range=0.8)
    transformers.AutoTokenizer.from_pretrained(model).save_pretrained(model)
    torch.save(load_file(model / "model.safetensors"), model / "pytorch_model.bin")
    files = {name: (model / name).read_bytes() for name in ("config.json", weights)}
    files |= {"optimizer.pt": b"unneeded", "../outside.txt": b"unwanted"}
    archive = tmp_path / "repo" / f"convergence-{kind}" / "bert-base.zip"
    archive.parent.mkdir(parents=True)
    if deflate64:
        write_deflate64_zip(archive, files)
    else:
        with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as target:
            for name, content in files.items():
                target.writestr(name, content)
    hub.folders |= {
        "JamshidJDMY/HintEval": archive.parent.parent,
        "google-bert/bert-base-uncased": model,
    }
    item = instance(*(hints := sentences(30, 1) + sentences(1, 2, 200, 200)))
    expected = plain_logits(model, [item.question.question] * 31, hints, 128).argmax(1) / (
        labels - 1
    )
    assert len(set(expected)) > 1
    with pytest.warns(UserWarning, match="cut at 128"):
        assert method().evaluate([item, instance()]) == [expected.tolist(), []]
    stored = item.hints[0].metrics[f"convergence-{kind}-bert-base"]
    described = {"description": ["general", "specific"][int(expected[0])]} if labels == 2 else {}
    assert (stored.name, stored.value, stored.metadata) == ("convergence", expected[0], described)
    unpacked = {
        p.name for p in tmp_path.glob("cache/*/hints/**/*") if p.is_file() and p.suffix != ".lock"
    }
    assert unpacked == {"config.json", weights} and not list(tmp_path.rglob("outside.txt"))


def test_classifier_from_a_folder_resumes_by_content(tmp_path):
    model = write_model(tmp_path / "mine", "bert", 11)
    hints = sentences(12)
    expected = NeuralNetworkBased(model).evaluate([instance(*hints)])[0]
    NeuralNetworkBased(model, checkpoint=True).evaluate([instance(*hints[:6])])
    resumed = NeuralNetworkBased(model, checkpoint=True)
    resumed.release_memory()
    assert resumed.evaluate([instance(*hints[:6])]) == [expected[:6]] and resumed._encoder is None
    assert resumed.evaluate([instance(*hints[::-1])]) == [expected[::-1]]
    with pytest.raises(ValueError, match="needs 2"):
        Specificity(model)


def test_formula(shared_data):
    with (shared_data / "hints/triviahg_judgements.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    scores = [convergence(list(json.loads(row["candidate_fits"]).values())) for row in rows]
    assert len(rows) == 1000 and scores == [float(row["convergence"]) for row in rows]


class Chat:
    """Lists `listing`, and accepts a candidate that the hint names."""

    def __init__(self):
        self.listing, self.yes, self.no = "\n".join(CITIES), "Yes", "No"
        self.first, self.prompts, self.keys = [], [], set()
        self.lock, self.active, self.most_active = threading.Lock(), 0, 0

    def __call__(self, request, body):
        prompt = json.loads(body)["messages"][-1]["content"]
        with self.lock:
            self.prompts.append(prompt)
            self.keys.add(request.headers["Authorization"])
            self.active += 1
            self.most_active = max(self.most_active, self.active)
            scripted = self.first.pop(0) if self.first else None
        time.sleep(scripted if isinstance(scripted, float) else 0.01)
        with self.lock:
            self.active -= 1
        if isinstance(scripted, tuple):
            return scripted
        if prompt.startswith("Question"):
            return chat_reply(self.listing)
        hint, candidate = (line.split(": ", 1)[1] for line in prompt.split("\n")[:2])
        return chat_reply(self.yes if candidate in hint.split() else self.no)


@pytest.fixture
def chat():
    script = Chat()
    with serving(script) as url:
        script.url = url
        script.scorer = lambda **options: LlmBased("test", base_url=url, **options)
        yield script


def test_scores_metadata_and_bounded_concurrency(chat, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    item = instance("Paris", "Paris Lyon", "Lyon")
    assert chat.scorer(concurrency=3).evaluate([item]) == [[1.0, 0.91, 0.0]]
    assert item.question.metadata == {"candidate_answers-test": [*CITIES, "Paris"]}
    judged = item.hints[1].metrics["convergence-llm-test"].metadata["scores"]
    assert judged == dict.fromkeys(CITIES, 0) | {"Lyon": 1, "Paris": 1}
    assert not any("capital" in prompt for prompt in chat.prompts[1:])
    assert 1 < chat.most_active <= 3 and f"Bearer {KEY}" not in chat.keys
    chat.prompts.clear()
    chat.scorer().evaluate([item])
    assert not any(prompt.startswith("Question") for prompt in chat.prompts)


@pytest.mark.parametrize(
    "listing",
    [
        "Sure! Here are ten:\n\n"
        + "".join(f"{n}. **{c}**\n" for n, c in enumerate(CITIES, 1))
        + "Enjoy!",
        "Here are some options:\n" + "\n".join(CITIES) + "\nI hope this helps.",
        "\n".join(f"- {city}" for city in ["paris.", "Lyon", *CITIES, "Paris"]),
        ", ".join(CITIES),
    ],
)
def test_untidy_lists_never_displace_the_true_answer(chat, listing):
    chat.listing, chat.yes, chat.no = listing, "**Yes**, it does.", "no."
    assert chat.scorer().evaluate([item := instance("Paris")]) == [[1.0]]
    assert item.question.metadata["candidate_answers-test"] == [*CITIES, "Paris"]


def test_signs_survive(chat):
    assert (
        listed_answers("-40\n3.5\n40")
        == listed_answers("- -40\n- 3.5\n- 40")
        == ["-40", "3.5", "40"]
    )
    chat.listing = "\n".join(str(n) for n in range(35, 45))
    assert chat.scorer().evaluate([instance("-40 40", answer="-40")]) == [[0.91]]


def test_a_repeating_model_ends_and_a_refusal_is_not_a_no(chat):
    chat.listing = "Lyon\nLyon\nLyon"
    with pytest.warns(UserWarning, match="1 distinct"):
        assert chat.scorer().evaluate([instance("Paris")]) == [[1.0]]
    chat.listing, chat.no = "\n".join(CITIES), "I cannot help with that."
    with pytest.raises(ValueError, match="neither yes nor no"):
        chat.scorer().evaluate([instance("Paris")])
    chat.listing = "I'm sorry, I can't do that."
    with pytest.raises(ValueError, match="0 distinct"):
        chat.scorer().evaluate([instance("Paris")])
    assert [yes_or_no(r) for r in ("No idea", "Yes or no?", "Not sure", "The answer is no.")] == [
        None
    ] * 3 + [0]


@pytest.mark.slow
def test_rate_limits_timeouts_and_empty_replies_are_retried(chat):
    busy = (429, {"retry-after-ms": 5}, b"{}")
    chat.first = [busy, busy, chat_reply(""), None, 2.0, chat_reply(None), busy]
    assert chat.scorer(timeout=1, concurrency=1).evaluate([instance("Paris")]) == [[1.0]]
    chat.first = [busy] * 9
    with pytest.raises(ConnectionError, match="429"):
        chat.scorer(retries=2).evaluate([instance("Paris")])
    assert len(chat.first) == 6


def test_progress_is_keyed_by_content_and_never_holds_the_key(chat, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr("meaningbert.hints.llm.TOGETHER_URL", chat.url)
    caplog.set_level("DEBUG")
    scorer = LlmBased("current", together_ai_api_key=KEY, checkpoint=True)
    chat.first = [None] * 12 + [(401, {}, f"bad key {KEY}".encode())] * 11
    with pytest.raises(ConnectionError) as failure:
        scorer.evaluate([instance("Paris", "Lyon")])
    chat.first, chat.prompts = [], []
    assert scorer.evaluate([instance("Paris Nice", "Paris")]) == [[0.91, 1.0]]
    assert len(chat.prompts) == 11 and chat.keys == {f"Bearer {KEY}"}
    (saved,) = (tmp_path / "cache").rglob("*.json")
    assert {json.loads(line)["format"] for line in saved.read_text().splitlines()} == {2}
    shown = "".join(traceback.format_exception(failure.value))
    assert KEY not in saved.read_text() + shown + scorer.signature + caplog.text


def test_progress_only_adds_to_a_released_file_and_survives_a_torn_line(tmp_path):
    released = (ROOT / "tests/release/0.1.0/hints.json").read_bytes()
    (path := tmp_path / "hints.json").write_bytes(released + b'\n{"format": 2, "val')
    writers = [SavedProgress(path, 1, "method") for _ in range(2)]
    for number in range(100, 140):
        before = path.read_bytes()
        writers[number % 2].put(number, "hint", number)
        writers[number % 2].step()
        assert path.read_bytes().startswith(before) and path.stat().st_size < len(before) + 99
    reader = SavedProgress(path, 1, "method")
    assert [reader.get("hint", number) for number in range(100, 140)] == [*range(100, 140)]
    assert json.loads(released)["values"].items() < reader._values.items()


def check_real_model(scorer):
    item = instance("The Eiffel Tower stands in this city.")
    ((score,),) = scorer.evaluate([item])
    judged = item.hints[0].metrics[f"convergence-llm-{SMOL}"].metadata["scores"]
    assert list(judged)[-1] == "Paris" and len(judged) > 1 and set(judged.values()) <= {0, 1}
    assert score == (
        round(1 - (sum(judged.values()) - 1) / len(judged), 2) if judged["Paris"] else 0
    )


@pytest.mark.filterwarnings("ignore:.*distinct wrong")
@pytest.mark.slow
def test_a_real_model_in_process():
    check_real_model(LlmBased(SMOL))


@pytest.mark.filterwarnings("ignore:.*distinct wrong")
@pytest.mark.heavy
def test_a_real_model_behind_a_real_server():
    port = free_port()
    command = [Path(sys.executable).with_name("transformers"), "serve", "--dtype", "float32"]
    with listening([*command, "--host", "127.0.0.1", "--port", port], port) as url:
        check_real_model(LlmBased(SMOL, base_url=f"{url}/v1", concurrency=1, timeout=200))


def test_the_example_in_the_docs(chat):
    exec(example("docs/hints.md", chat.url), {})


def test_a_retired_together_id_asks_for_a_current_one():
    with pytest.raises(ValueError, match=r"retired.*current id"):
        LlmBased("llama-3-70b", together_ai_api_key=KEY)
    with pytest.raises(ValueError, match="retired"):
        LlmBased(together_ai_api_key=KEY, checkpoint=True).evaluate([instance("Paris")])


@pytest.mark.parametrize("needs", [900, 3000, 10**6])
def test_a_reasoning_model_gets_room_to_think(needs):
    script = Chat()

    def reasoning(request, body):
        asked = json.loads(body)
        if "max_tokens" in asked:
            return 400, {}, b'{"error": {"message": "Use max_completion_tokens."}}'
        enough = asked["max_completion_tokens"] > needs
        return script(request, body) if enough else chat_reply(None, "length")

    with serving(reasoning) as url:
        scorer = LlmBased("test", base_url=url)
        if needs < 10**6:
            assert scorer.evaluate([instance("Paris Lyon")]) == [[0.91]]
        else:
            with pytest.raises(ValueError, match="thought for 16,384 tokens"):
                scorer.evaluate([instance("Paris")])


def test_hinteval_programs_and_objects(chat):
    scorer = chat.scorer(checkpoint_step=5)
    assert (scorer.checkpoint, scorer.checkpoint_step, scorer.enable_tqdm) == (False, 5, False)
    made = Instance.from_strings("Which city?", ["Paris"], ["Paris"])
    made.hints.append(Hint("Paris Lyon", source="an atlas"))
    assert scorer.evaluate([made], anything=1) == [[1.0, 0.91]]
    hint = SimpleNamespace(hint="Paris", metrics={})
    question = SimpleNamespace(question="Which city?", metadata={})
    theirs = SimpleNamespace(
        question=question, answers=[SimpleNamespace(answer="Paris")], hints=[hint]
    )
    assert scorer.evaluate([theirs]) == [[1.0]]
    assert hint.metrics["convergence-llm-test"].to_dict()["value"] == 1.0


def test_the_last_stored_candidate_is_the_true_answer(chat):
    item = instance("Paris Lutetia")
    item.question.metadata["candidate_answers-test"] = [*CITIES, "Lutetia"]
    assert chat.scorer().evaluate([item]) == [[1.0]]


@pytest.mark.parametrize("pickled", [False, True])
def test_a_config_that_lists_no_labels(tmp_path, pickled):
    folder, texts = write_model(tmp_path, "bert", labels=11), sentences(6, 1)
    expected = plain_logits(folder, ["Who?"] * 6, texts, 128).argmax(1) / 10
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(
        json.dumps({k: v for k, v in config.items() if "label" not in k})
    )
    if pickled:
        torch.save(load_file(folder / "model.safetensors"), folder / "pytorch_model.bin")
        (folder / "model.safetensors").unlink()
    assert NeuralNetworkBased(folder).evaluate([instance(*texts, question="Who?")]) == [
        list(expected)
    ]
    with pytest.raises(ValueError, match=r"11 logits|no trained weights"):
        Specificity(folder).evaluate([instance(*texts)])
