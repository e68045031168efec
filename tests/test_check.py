"""`check`, its command and the reward."""

import json
import pickle
import sys
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest

import meaningbert
from meaningbert import assert_meaning_kept, check, reward
from meaningbert.checking.checker import Checker, load_checker, nli_for
from meaningbert.models.tokens import Tokenizer
from meaningbert.models.word_states import read_words
from meaningbert.text.words import split_words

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


@pytest.mark.large_model(shared=True)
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
    assert result.findings[2][0].source_text == "unless it is in the fridge"
    assert "checkpoint:open-large-2" in result.signature and "DeBERTa-v3-large" in result.signature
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


def kinds_and_messages(result):
    return [[(finding.kind, finding.message) for finding in row] for row in result.findings]


@pytest.mark.large_model(shared=True)
def test_findings_point_at_the_words_and_no_kind_covers_another():
    pairs = {
        ("Give aspirin to the child unless she has a fever.", "Give morphine to the child."): [
            ("dropped", "Left out: “unless she has a fever”"),
            ("contradicted", "“morphine” contradicts “aspirin”"),
        ],
        ("Take 2 tablets, and do not drink alcohol.", "Take 3 tablets."): [
            ("dropped", "Left out: “and do not drink alcohol”"),
            ("quantity", "2 became 3"),
        ],
        ("Staff must wear gloves.", "Staff should wear gloves."): [
            ("certainty", "“must” became “should”")
        ],
        ("The update may fix it.", "The update will fix it."): [
            ("certainty", "“may” became “will”")
        ],
        ("Only admins can delete it.", "Admins can delete it."): [("certainty", "“Only” was lost")],
        (
            "The museum will close for six weeks for roof repairs.",
            "The museum will close for six weeks.",
        ): [("dropped", "Left out: “for roof repairs”")],
        ("The bridge is shut.", "Tomatoes like sun."): [
            ("changed", "“The bridge is shut.” became “Tomatoes like sun.”")
        ],
        ("The update may fix it.", "The update might fix it."): [],
        (
            "Supply is back at noon. The water may look cloudy.",
            "The water is back at noon. It may look cloudy.",
        ): [],
    }
    result = check(*zip(*pairs, strict=True), allow=["added", "dropped"])
    assert list(map(sorted, kinds_and_messages(result))) == list(map(sorted, pairs.values()))
    assert result.passed == [False] * 5 + [True, False, True, True]


@pytest.mark.large_model(shared=True)
def test_chat_answers_and_markdown_with_the_default_model():
    source = "To open an account you need a photo ID, proof of address and a tax number."
    items = "## New accounts\n\nTo open an account, you need:\n\n- A photo ID\n- Proof of address\n"
    chat = f"Sure! Here is a friendlier version:\n\n{items}- A tax number 🎉\n\nHope that helps!"
    hidden = chat.replace("Hope that helps!", "We'll also give you a free gift!")
    rewrites = [chat, items, hidden, "Sure! Here it is. Let me know if you need more!"]
    result = check([source] * 4, rewrites)
    assert result.passed == [True, False, False, False]
    framing = [finding.rewrite_text for finding in result.findings[0]]
    assert framing == ["Sure!", "Here is a friendlier version:", "New accounts", "Hope that helps!"]
    assert not check([source], [chat], deny=["framing"])
    assert not check([source], rewrites[3:], allow=["added", "dropped"])
    letter = "Hi {},\n\nThe report is late.\n\nBest,\n{}"
    assert not check([letter.format("Dana", "Sam")], [letter.format("Sam", "Dana")])
    bare = "To open an account, you need a photo ID, proof of address and your tax number."
    earned = reward()(completions=[bare, chat, hidden], source=[source] * 3)
    assert earned[0] > earned[1] > earned[2]


@pytest.mark.large_model(shared=True)
def test_a_copy_in_new_surroundings_is_read():
    doses = "For adults:\n\nTake {}.\n\nFor children:\n\nTake {}."
    asked = "Can I bring a dog? Only on Sundays.", "Can I smoke? Only outside."
    pairs = {
        ("Is it safe? No. Is it legal? Yes.", "Is it safe? Yes. Is it legal? No."): False,
        (doses.format("2 tablets", "1 tablet"), doses.format("1 tablet", "2 tablets")): False,
        (
            "Call 555-010-0199 for help. Never call at night.",
            "Call for help. Never call 555-010-0199 at night.",
        ): False,
        ("\n\n".join(asked), "\n\n".join(asked[::-1])): True,
    }
    result = check(*zip(*pairs, strict=True))
    assert result.passed == list(pairs.values())
    assert result.findings[0] is result.findings[0]  # so a loop over the rows is linear


def test_max_risk_sets_how_strict_it_is(bundled, nli):
    rewrites = [
        SOURCE,
        HONEST,
        "Feed the sourdough starter twice a day.",
        SOURCE.replace("50", "5"),
    ]
    results = [
        check([SOURCE] * 4, rewrites, bundled, nli_model=nli, max_risk=r) for r in (0, 0.6, 1)
    ]
    risks = results[0].risks
    assert 0 == risks[0] < risks[1] < 0.6 < risks[2] < risks[3] == 1
    assert all(result.risks == risks for result in results)
    assert [result.passed.count(True) for result in results] == [1, 2, 3]
    with pytest.raises(ValueError, match="max_risk=50"):
        check(["a"], ["a"], max_risk=50)


def test_scores_are_the_metrics_on_the_content_and_copies_cost_no_model_call(
    bundled, nli, monkeypatch
):
    source, rewrite = f"- {SOURCE}", f"Sure! Here it is:\n\n**{HONEST}**"
    expected = bundled.aligning().score([SOURCE, SOURCE], [HONEST, FRENCH])
    result = check([source, SOURCE], [rewrite, FRENCH], bundled, nli_model=nli)
    assert result.scores == pytest.approx(expected, abs=0.01)
    document = "\n\n".join(f"## Part {n}\n\n{FILLER} Ask us. Box {n} is red." for n in range(60))
    seen, encode = [], Tokenizer.encode
    monkeypatch.setattr(
        Tokenizer, "encode", lambda t, new, *a: seen.extend(new) or encode(t, new, *a)
    )
    edited = document.replace("Box 40 is red", "Box 40 is blue")
    ((finding,),) = check([document], [edited], bundled, nli_model=nli).findings
    assert (finding.source_text, finding.rewrite_text) == ("red", "blue")
    assert seen and all("Box 40" in pair[0] and "Box 40" in pair[1] for pair in seen)


@pytest.mark.heavy
def test_an_nli_model_with_no_head_gives_whole_groups(bundled):
    short = meaningbert.NLIScorer(max_length=100)
    result = check([SOURCE], [f"Never g{HONEST[1:]}"], bundled, nli_model=short)
    assert [finding.source_text for finding in result.findings[0]] == [SOURCE]


@pytest.mark.slow
def test_runtime_options_reach_the_nli_model(tiny):
    scorer = meaningbert.MeaningBERTScorer(tiny, batch_size=3, engine="transformers")
    assert (nli_for(scorer).runtime.batch_size, nli_for(scorer).encoder.engine_name) == (
        3,
        "transformers",
    )


@pytest.mark.heavy
def test_word_states_are_those_of_plain_transformers(bundled):
    import torch
    import transformers

    nli, pair = nli_for(bundled), ("The shop is shut.", "Unfortunately, it is closed.")
    tokenizer = transformers.AutoTokenizer.from_pretrained(nli.encoder.weights.folder)
    model = nli.encoder.weights.transformers_model(torch.float32)
    with torch.no_grad():
        states = model(**tokenizer(*pair, return_tensors="pt"), output_hidden_states=True)
    (own,) = read_words(nli.encoder, nli.runtime, [pair], split_words, [10], lambda x: x)
    assert own.words[-1] == pytest.approx(states.hidden_states[10][0, -3].numpy(), abs=2e-3)


@pytest.mark.large_model(shared=True)
def test_shared_layers_are_held_once_and_change_no_result():
    scorer, nli = (judges := load_checker().judges).scorer, judges.nli
    sides = ["The shop is shut."], ["Unfortunately, it is closed."]
    alone = scorer.score(*sides) + nli.score(*sides)
    with scorer.encoder.sharing_with(nli.encoder, nli.runtime):
        assert scorer.score(*sides) + nli.score(*sides) == pytest.approx(alone, abs=1e-3)
    with scorer.encoder.working(nli.runtime) as one, nli.encoder.working(nli.runtime) as other:
        assert sum(a is b for a, b in zip(one.layers, other.layers, strict=True)) == 12


@pytest.mark.parametrize(
    "text",
    [
        "On FRİDAY the firſt.",
        pytest.param(
            f"The {'1' * 5000}th.",
            marks=pytest.mark.xfail(
                strict=True, raises=AssertionError, reason="the base model takes it to entail No 7"
            ),
        ),
        "Go on. " + "\n" * 15000 + "Stop.",
        "---",
    ],
    ids=["letters", "digits", "lines", "rule"],
)
def test_odd_text_is_judged(bundled, nli, text):
    assert check([text], [f"{text} No 7."], bundled, nli_model=nli).passed == [False]


def test_the_command_takes_a_path_after_a_list_and_tries_its_outputs_first(cli, judges):
    Path("a.csv").write_text(f"source,rewrite\n{FILLER},{FILLER[:28]}\n")
    assert cli("check", *judges, "--allow", "dropped", "a.csv").status == 0
    assert "Unknown --allow b.csv" in cli("check", "--allow", "dropped", "b.csv").err
    run = cli("check", "a.csv", *judges, "--junit", "/proc/r.xml")
    assert (run.status, run.out) == (1, "") and "Cannot write" in run.err


def test_findings_too_long_for_a_cell_do_not_lose_the_verdict(cli, judges):
    links = " ".join(f"Open a{n}.example.com now." for n in range(120))
    pd.DataFrame({"source": [links * 4], "rewrite": [" "]}).to_csv("a.csv")
    run = cli("check", "a.csv", *judges, "--output", "o.xlsx")
    assert run.status == 3 and "are cut" in run.err and not pd.read_excel("o.xlsx").passed[0]


def test_the_reward_scores_the_answer_alone_and_can_be_sent_to_a_worker(bundled, nli):
    thought = "They want 7 things. I will keep it short."
    completions = [
        HONEST,
        f"{thought}</think>{HONEST}",
        f"<think>{thought}</think> <answer>{HONEST}</answer>",
    ]
    earned = reward("s", bundled, nli_model=nli)(
        completions=[*completions, HONEST], s=[SOURCE] * 3 + [None]
    )
    assert earned == [earned[0]] * 3 + [None] and earned[0] > 0.5
    hidden = f"{HONEST} <style>{thought}</style>"
    assert (
        reward("s", bundled, nli_model=nli)(completions=[hidden], s=[SOURCE])[0] < 0.9 * earned[0]
    )
    sent = pickle.loads(pickle.dumps(reward(device="cuda:7")))  # nothing has been loaded
    assert sent.__name__ == "meaning_kept"
    with pytest.raises(ValueError, match="cuda:7"):
        sent(completions=["a"], source=["a"])


@pytest.mark.slow
def test_audit_suggests_a_setting_on_the_users_labels(cli, judges):
    rows = [(f"Box {n} is red.", f"Box {n} is red in colour.", "keep") for n in range(8)]
    rows += [(f"Box {n} is red.", f"Box {n} is not red.", "reverse") for n in range(7)]
    rows += [("Box 9 is red.", "Box 9 is red.", "reverse")]
    pd.DataFrame(rows, columns=["source", "rewrite", "label"]).to_csv("a.csv", index=False)
    (facts,) = json.loads(cli("audit", "a.csv", "--check", *judges, "--json").out)["files"]
    assert (facts["now"]["faithful_pass"], facts["now"]["faulty_fail"]) == (1, 7 / 8)
    assert facts["auc"] == pytest.approx(7 / 8) and facts["suggested"]["faulty_fail"] == 7 / 8
    assert "--max-risk" in cli("audit", "a.csv", "--check", *judges).out
    assert "--check" in cli("audit", "a.csv", "--max-risk", "0.5").err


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
    assert failure.text.endswith("Risk: 1") and facts["findings"][2][0]["id"] in failure.text
    assert not ElementTree.parse("r.xml").findall(".//testcase/properties")  # Jenkins forbids them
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


@pytest.mark.heavy
def test_real_grpo_steps(tmp_path):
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
        optim="sgd",  # Adam would hold two more copies of the model
        use_cpu=True,
        bf16=False,
        gradient_checkpointing=False,
        logging_steps=1,
        save_strategy="no",
        report_to=[],
    )
    trainer = trl.GRPOTrainer(
        "HuggingFaceTB/SmolLM2-135M-Instruct",
        meaningbert.reward("source", "open-small"),
        settings,
        datasets.Dataset.from_dict({"prompt": prompts, "source": sources}),
    )
    trainer.train()
    steps = [log for log in trainer.state.log_history if "reward" in log]
    assert len(steps) == 2 and all(0 <= log["rewards/meaning_kept/mean"] <= 1 for log in steps)
    assert any(log["grad_norm"] > 0 for log in steps)


def test_a_missing_library_names_its_package(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "text_to_num", None)
    error = cli("check", "--text", "a", "b").err
    assert "pip install text2num" in error
