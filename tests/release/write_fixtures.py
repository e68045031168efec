"""Writes the files in this folder's `0.1.0/`, with the code of that release.

    git worktree add ../released 1fb4640
    PYTHONPATH=../released:../released/tests python tests/release/write_fixtures.py

They stand for what users have stored, so they are never written again. A later release that adds
a format gets a folder of its own.
"""

import contextlib
import io
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from servers import Hub, chat_reply, serving, wait_until

sys.path.insert(0, str(Path(__file__).parent))
from surface import BUNDLED_PAIRS, PAIRS, TRAINING, describe_interface, observe

FOLDER = Path(__file__).resolve().with_name("0.1.0")
SMALL = {
    "hidden_size": 16,
    "num_attention_heads": 2,
    "intermediate_size": 32,
    "position_buckets": 16,
}


def cli(*arguments):
    from meaningbert.cli.main import main

    with contextlib.redirect_stdout(io.StringIO()):
        return main([str(argument) for argument in arguments])


def write_checkpoints(hub):
    import pandas as pd
    from tiny_models import sentences, write_model

    import meaningbert

    hub.folders["someone/backbone"] = write_model(Path("backbone"), labels=3, **SMALL)
    rows = [
        (source, source + ending, rating)
        for source in sentences(40, 3, 3, 6)
        for ending, rating in ((" yes", 90), (" 0 0 0", 10))
    ]
    mirrored = [(b, a, rating) for a, b, rating in rows[:20]]
    frame = pd.DataFrame(rows + mirrored, columns=["source", "candidate", "rating"])
    frame.to_csv("rated.csv", index=False)
    assert cli(*TRAINING, "--output", "lora") == 0
    assert cli(*TRAINING, "--output", "full", "--lora-rank", 0) == 0
    process = subprocess.Popen(
        [sys.executable, "-m", "meaningbert", *TRAINING, "--output", "killed"]
    )
    wait_until(lambda: list(Path("killed").glob("*/*/saved-whole")), process)
    process.kill()
    process.wait()
    first, *later = sorted(Path("killed").glob("*/checkpoint-*"), key=os.path.getmtime)
    assert (first / "saved-whole").exists()
    for folder in later:
        shutil.rmtree(folder)
    for name in ("README.md", "adapter_config.json"):  # peft records where the backbone was cached
        (first / name).write_text((first / name).read_text().replace(f"{FOLDER}/", ""))
    for lock in Path("killed").glob("*/.*.lock"):
        lock.unlink()
    return {n: meaningbert.MeaningBERTScorer(n).score(*PAIRS) for n in ("lora", "full")}


def write_scored_files():
    from tiny_models import write_model

    write_model(Path("roberta"), "roberta", head="sigmoid", **SMALL)
    lines = [json.dumps({"source": a, "rewrite": b}) + "\n" for a, b in zip(*PAIRS, strict=True)]
    Path("pairs.jsonl").write_text("".join([*lines[:3], "{broken\n"]))
    for model in ("full", "roberta"):
        assert cli("score", "pairs.jsonl", "--model", model, "--output", f"{model}.jsonl") == 1
    Path("pairs.jsonl").write_text("".join(lines))
    for suffix in ("parquet", "xlsx"):
        assert cli("score", "pairs.jsonl", "--model", "full", "--output", f"scored.{suffix}") == 0


def write_hint_progress():
    from tiny_models import write_model

    from meaningbert import hints
    from meaningbert.hints import llm

    def instances():
        question, answer = hints.Question(PAIRS[0][0]), hints.Answer("cat")
        return [hints.Instance(question, [answer], [hints.Hint(text) for text in PAIRS[1]])]

    def chat(_, body):
        prompt = json.loads(body)["messages"][-1]["content"]
        if prompt.startswith("Question"):
            return chat_reply("\n".join(f"animal {n}" for n in range(10)))
        return chat_reply("Yes" if "Candidate: cat" in prompt or "animal 3" in prompt else "No")

    write_model(Path("convergence"), "bert", 11, **SMALL | {"max_position_embeddings": 128})
    values = {"nn": hints.NeuralNetworkBased("convergence", checkpoint="hints.json")}
    with serving(chat) as url:
        values["llm"] = hints.LlmBased(
            "test", base_url="http://127.0.0.1:9", checkpoint="hints.json"
        )
        values["llm"]._chat = llm.ServerChat("test", url, None, 10, 0)
        values = {name: method.evaluate(instances()) for name, method in values.items()}
    Path("hints.json.lock").unlink(missing_ok=True)
    return values


def main():
    FOLDER.mkdir()
    os.chdir(FOLDER)
    scores = subprocess.check_output(
        [sys.executable, "-c", BUNDLED, json.dumps(BUNDLED_PAIRS)], text=True
    )
    with serving(hub := Hub()) as url:
        cache = FOLDER / "cache"
        os.environ |= {"HF_ENDPOINT": url, "HF_HUB_CACHE": str(cache)}
        expected = {"checkpoints": write_checkpoints(hub), "bundled": json.loads(scores)}
        write_scored_files()
        expected |= {"hints": write_hint_progress(), "interface": describe_interface()}
        expected["behaviour"] = observe()
    shutil.rmtree(cache)
    Path("expected.json").write_text(json.dumps(expected, indent=1) + "\n")


BUNDLED = """
import json, sys, meaningbert
scorers = {n: meaningbert.MeaningBERTScorer("bundled", long_text=n) for n in ("truncate", "align")}
texts = json.loads(sys.argv[1])
print(json.dumps({n: [s.score(*texts), s.signature] for n, s in scorers.items()}))
"""

if __name__ == "__main__":
    main()
