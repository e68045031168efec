"""`check`, its command and the reward."""

import json
import sys
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest

import meaningbert
from meaningbert import assert_meaning_kept, check, reward
from meaningbert.checking.checker import Checker
from meaningbert.checking.form import form_findings

SOURCE = "Feed the sourdough starter 50 g of flour twice a day, unless it is in the fridge."
HONEST = (
    "Give the sourdough starter 50 grams of flour two times a day, except when it is in the fridge."
)
FRENCH = "Donnez 50 g de farine au levain deux fois par jour, sauf s'il est au réfrigérateur."
KEYWORDS = "feed, sourdough, starter, 50, flour, twice, day, fridge"
FILLER = " ".join(
    f"The {name} is kept on shelf {n}." for n, name in enumerate(["salt", "rye", "yeast"], 2)
)
MARKUP = "<script>alert(1)</script>\x1b"


@pytest.fixture
def judges(bundled, nli, monkeypatch):
    """The command gets models that are already loaded."""
    monkeypatch.setattr("meaningbert.checking.checker.load_judges", lambda *_, **__: (bundled, nli))
    return "--model", "./loaded"


def test_each_kind_with_the_default_model():
    rewrites = {
        "": HONEST,
        "quantity": HONEST.replace("50 grams", "50 kg"),
        "dropped": "Give the sourdough starter 50 grams of flour two times a day.",
        "added": f"{HONEST} Cats dislike the smell.",
        "contradicted": f"Never g{HONEST[1:]}",
        "repeated": " ".join([HONEST] * 3),
        "language": FRENCH,
        "changed": KEYWORDS,
    }
    result = check([SOURCE] * len(rewrites), rewrites.values())
    assert result.passed == [kind == "" for kind in rewrites] and not result
    for (kind, rewrite), findings in zip(rewrites.items(), result.findings, strict=True):
        assert kind in ([finding.kind for finding in findings] or [""])
        for found in findings:
            assert found.source_text == (found.source and SOURCE[slice(*found.source)])
            assert found.rewrite_text == (found.rewrite and rewrite[slice(*found.rewrite)])
    assert [finding.message for finding in result.findings[1]] == ["50 g became 50 kg"]
    assert result.findings[2][0].source_text == "unless it is in the fridge."
    assert "checkpoint:open-large" in result.signature and "DeBERTa-v3-large" in result.signature
    assert_meaning_kept(SOURCE, HONEST)
    with pytest.raises(AssertionError, match="- quantity: 50 g became 50 kg"):
        assert_meaning_kept(f"{FILLER} {SOURCE}", f"{FILLER} {rewrites['quantity']}")
    earned = reward()(completions=list(rewrites.values()), source=[SOURCE] * len(rewrites))
    assert 1 >= earned[0] > max(earned[1:]) + 0.2 and min(earned) >= 0


def test_allow_several_sources_and_empty_texts(bundled, nli):
    sources = [FILLER, ["Owls hunt at night.", FILLER], FILLER]
    result = check(sources, [FILLER[:28], FILLER, " "], bundled, ["dropped"], nli_model=nli)
    assert result.passed == [True, True, False] and result.references == [0, 1, 0]
    assert [(f.kind, f.allowed) for f in result.findings[0]] == [("dropped", True)] * 2
    with pytest.raises(ValueError, match="Unknown allow='droped'"):
        check(["a"], ["a"], allow=["droped"])


def test_a_repeat_that_the_source_has_or_a_parallel_list_is_none():
    chorus = "Row the boat ashore. Row the boat ashore."
    steps = "Call us if it leaks. Call us if it smokes. Call us if it rattles."
    assert not [*form_findings((chorus, chorus)), *form_findings(("Report faults.", steps))]
    assert [f.kind for f in form_findings(("It is shut.", "It is shut shut shut shut."))] == [
        "repeated"
    ]


def test_the_command_gives_the_same_facts_everywhere(cli, judges):
    rows = [
        (FILLER, FILLER),
        (FILLER, FILLER[:28]),
        (f"{MARKUP} Add 5 g.", f"{MARKUP} Add 5 kg."),
        (SOURCE, SOURCE),
    ]
    pd.DataFrame(rows, columns=["source", "rewrite"]).to_csv("a.csv", index=False)
    command = "check", "a.csv", *judges, "--allow", "dropped"
    run = cli(*command, "--junit", "r.xml", "--report", "r.html", "--output", "o.jsonl")
    assert run.status == 3 and run.out.startswith("FAIL  line 4\n      quantity: 5 g became 5 kg")
    assert "3 of 4 rows pass" in run.out
    facts, written = json.loads(cli(*command, "--json").out), pd.read_json("o.jsonl", lines=True)
    assert facts["passed"] == list(written.passed) == [True, True, False, True]
    assert facts["findings"] == list(written.findings)
    (failure,) = ElementTree.parse("r.xml").iter("failure")
    page = Path("r.html").read_text()
    assert "5 g became 5 kg" in failure.get("message") and "5 g became 5 kg" in page
    assert "<script" not in page and page.index("line 4") < page.index("line 3") < page.index(
        "line 2"
    )
    limits = ("1", "25%", "24%")
    assert [cli(*command, "--max-failures", limit).status for limit in limits] == [0, 0, 3]
    assert cli("check", "--text", "Add 5 g.", "Add 5000 mg.", *judges).status == 0
    assert cli("check", "missing.csv").status == 1


def test_the_command_resumes(cli, judges, monkeypatch):
    rows = "source,rewrite\nAdd 5 g.,Add 6 g.\n"
    Path("a.csv").write_text(rows + "broken\n")
    assert cli("check", "a.csv", *judges, "--output", "o.parquet").status == 1
    Path("a.csv").write_text(rows + "Stir it.,Stir it.\n")
    seen, score = [], Checker.score_rows
    monkeypatch.setattr(Checker, "score_rows", lambda own, new: seen.extend(new) or score(own, new))
    assert cli("check", "a.csv", *judges, "--output", "o.parquet").status == 3
    assert len(seen) == 1 and list(pd.read_parquet("o.parquet").reasons) == [
        "quantity: 5 g became 6 g",
        "",
    ]


def test_score_warns_about_another_language(cli, tiny):
    pd.DataFrame({"source": [SOURCE] * 2, "rewrite": [HONEST, FRENCH]}).to_csv("a.csv")
    assert "not English (fr) in 1 of the 2 rows" in cli("score", "a.csv", "--model", tiny).err


def test_the_reward_takes_chats_and_can_penalise_copies(bundled, nli):
    texts = [HONEST, SOURCE, SOURCE.replace("Feed", "Give"), ""]
    plain = reward("text", bundled, nli_model=nli)(completions=texts, text=[SOURCE] * 4)
    chats = [[{"role": "assistant", "content": f"<think>Hm.</think> {text}"}] for text in texts]
    strict = reward("prompt", bundled, nli_model=nli, copy_penalty=0.8)
    penalised = strict([[{"role": "user", "content": SOURCE}]] * 4, chats)
    assert plain[1] > 0.99 and plain[3] == 0 and penalised[0] == pytest.approx(plain[0])
    assert penalised[1] == pytest.approx(0.2 * plain[1]) and penalised[2] < 0.5 * plain[2]
    with pytest.raises(ValueError, match="no column 'prompt', only source"):
        strict(completions=["a"], source=["a"])


def test_real_grpo_steps(bundled, nli, tmp_path):
    import datasets
    import trl

    sources = ["The shop opens at nine.", "Rain delayed the match."]
    prompts = [[{"role": "user", "content": f"Say this again: {text}"}] for text in sources]
    settings = trl.GRPOConfig(
        str(tmp_path),
        max_steps=2,
        num_generations=2,
        per_device_train_batch_size=2,
        max_completion_length=12,
        use_cpu=True,
        bf16=False,
        gradient_checkpointing=False,
        logging_steps=1,
        save_strategy="no",
        report_to=[],
    )
    trainer = trl.GRPOTrainer(
        "HuggingFaceTB/SmolLM2-135M-Instruct",
        meaningbert.reward("source", bundled, nli_model=nli),
        settings,
        datasets.Dataset.from_dict({"prompt": prompts, "source": sources}),
    )
    trainer.train()
    steps = [log for log in trainer.state.log_history if "reward" in log]
    assert len(steps) == 2 and all(0 <= log["rewards/meaning_kept/mean"] <= 1 for log in steps)
    assert any(log["grad_norm"] > 0 for log in steps)


def test_a_missing_library_names_the_extra_and_its_package(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "text_to_num", None)
    error = cli("check", "--text", "a", "b").err
    assert 'pip install ".[check]"' in error and "pip install text2num" in error
