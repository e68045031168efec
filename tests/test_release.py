"""What the releases promised. Their own code wrote the files in release/."""

import json
import re
import shutil
from importlib import metadata
from pathlib import Path

import pandas as pd
import pytest
from pytest import approx
from release import second_surface, surface, third_surface
from release.surface import BUNDLED_PAIRS, PAIRS, TRAINING, without_versions

from meaningbert import MeaningBERTScorer, hints
from meaningbert.checking.findings import Finding

FIXTURES = Path(__file__).with_name("release") / "0.1.0"
EXPECTED = json.loads((FIXTURES / "expected.json").read_text())
SECOND_FIXTURES = FIXTURES.with_name("2f13788")
SECOND = json.loads((SECOND_FIXTURES / "expected.json").read_text())
THIRD_FIXTURES = FIXTURES.with_name("a471f83")
THIRD = json.loads((THIRD_FIXTURES / "expected.json").read_text())
# That file has only the findings that were sure at its release.
OTHER_KINDS = "added,certainty,dropped"
DOCUMENTS = Path(__file__).with_name("documents")
LATER_FIELDS = r"\|(aligner|judge|judge_head|nrefs|against):\w+"
# The default reads passages now, which leaves the score of a pair that fits as it was.
NEW_DEFAULT = r"long_text:passages\|splitter:[^|]+", "long_text:truncate"
SHIPPED = SECOND["shipped"] | {"open-small": THIRD["shipped"]}


@pytest.fixture
def stored(hub, cli, tmp_path):
    """The working folder holds a copy of the stored files, and the Hub their backbone."""
    shutil.copytree(FIXTURES, tmp_path, dirs_exist_ok=True)
    shutil.copytree(SECOND_FIXTURES, tmp_path, dirs_exist_ok=True)
    hub.folders["someone/backbone"] = FIXTURES / "backbone"


def assert_keeps(now, released, where=""):
    """Everything released is still there. A dictionary may have gained keys."""
    if isinstance(released, dict):
        assert [key for key in now if key in released] == list(released), where
        for key in released.keys() - {"latex"}:  # its layout may improve
            assert_keeps(now[key], released[key], f"{where}/{key}")
    elif isinstance(released, list):
        assert len(now) == len(released), where
        for number, items in enumerate(zip(now, released, strict=True)):
            assert_keeps(*items, f"{where}/{number}")
    else:
        if type(now) is str:  # a signature says when its method is a later one
            now = re.sub(*NEW_DEFAULT, now)
            now, released = (re.sub(LATER_FIELDS, "", text) for text in (now, released))
        now, released = (" ".join(v.split()) if type(v) is str else v for v in (now, released))
        assert now == (approx(released, abs=0.01) if type(released) is float else released), where


@pytest.mark.parametrize("released", [own["interface"] for own in (EXPECTED, SECOND, THIRD)])
def test_calls_and_flags(released):
    now = surface.describe_interface()
    for name, parameters in released["calls"].items():
        # The changelog has the steps for these: `aligner` is gone, and two defaults are new.
        parameters = [[*p[:2], "None"] if p[0] == "long_text" else p for p in parameters]
        parameters = [p for p in parameters if p[0] != "aligner"]
        parameters = json.loads(json.dumps(parameters).replace("'open-large'", "'open-large-2'"))
        by_position = [p for p in parameters if p[1] == "POSITIONAL_OR_KEYWORD"]
        assert now["calls"][name][: len(by_position)] == by_position, name
        assert all(parameter in now["calls"][name] for parameter in parameters), name
        added = [p for p in now["calls"][name] if p not in parameters]
        assert all(default or kind.startswith("VAR") for _, kind, default in added), name
    for command, arguments in released["commands"].items():
        # A flag may come to take several values, if no released argument could follow it bare.
        may_widen = all(name.startswith("-") for name in arguments)
        for name, taken in arguments.items():
            if name == "--aligner":
                continue
            widened = re.sub("^None", "+", taken) if may_widen else taken
            assert now["commands"][command][name] in (taken, widened), (command, name)


def test_results_keys_and_signatures(stored):
    now, released = surface.observe(), dict(EXPECTED["behaviour"])
    # Its max_length=12 used to cut rows, which takes long_text="truncate" now.
    scores, _, cut, _, signature = released.pop("result")
    assert cut and now["result"][2] == []
    with pytest.warns(UserWarning, match="truncated"):
        result = MeaningBERTScorer("lora", max_length=12, long_text="truncate").compute(*PAIRS)
    seen = [result.scores, result.truncated, without_versions(result.signature)]
    assert_keeps([now, seen], [released, [scores, cut, signature]])


@pytest.mark.parametrize("long_text", ["truncate", "align"])
@pytest.mark.slow
def test_bundled_keeps_its_scores(long_text):
    scores, signature = EXPECTED["bundled"][long_text]
    scorer = MeaningBERTScorer("bundled", long_text=long_text)
    assert scorer.score(*BUNDLED_PAIRS) == approx(scores, abs=0.01)
    assert type(scorer.signature) is str
    assert_keeps(without_versions(scorer.signature), without_versions(signature))


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=[pytest.mark.large_model] * ("large" in n)) for n in SHIPPED]
)
def test_shipped_checkpoints_keep_their_scores(name):
    now = second_surface.shipped_scores(name)
    for method, (scores, signature) in SHIPPED[name].items():
        assert now[method][0] == approx(scores, abs=0.01)
        assert re.sub(*NEW_DEFAULT, now[method][1]) == signature


@pytest.mark.large_model
def test_check_and_reward_keep_their_calls_and_keys(cli):
    assert_keeps(second_surface.observe_check(), SECOND["check"])


@pytest.mark.heavy
def test_documents_and_the_service_keep_their_calls_and_keys(cli):
    assert_keeps(third_surface.observe_documents(), THIRD["documents"])
    assert_keeps(third_surface.observe_service(), THIRD["service"])


@pytest.mark.parametrize(
    ("name", "inputs"),
    [
        ("folders", ["old", "new"]),
        ("pair", ["--text", *third_surface.PAIR]),
        (
            "word",
            [DOCUMENTS / "before.docx", DOCUMENTS / "after.pdf", "--allow", OTHER_KINDS],
        ),
    ],
)
@pytest.mark.slow
def test_accepted_files_go_on_excusing_their_findings(cli, name, inputs):
    third_surface.write_folders()
    file = THIRD_FIXTURES / f"accepted-{name}.json"
    run = cli("check", *inputs, *third_surface.MODEL, "--accepted", file)
    assert run.status == 0
    assert run.out.count("(accepted)") == len(json.loads(file.read_text())["accepted"])


def test_ranking_keeps_its_keys(stored):
    released = json.loads(re.sub(r"\|aligner:\d+", "", json.dumps(SECOND["ranking"])))
    assert_keeps(second_surface.observe_ranking(), released)


@pytest.mark.slow
def test_an_unfinished_check_of_the_first_judge_is_checked_again(cli, tmp_path):
    shutil.copytree(FIXTURES, tmp_path, dirs_exist_ok=True)
    shutil.copy(SECOND_FIXTURES / "checked.jsonl.partial", tmp_path)
    run = cli(*second_surface.CHECKING)
    assert run.status == 3 and "3 rows that judge 1 checked" in run.err
    assert "Resuming" not in run.err and pd.read_json("checked.jsonl", lines=True).risk.count() == 5
    assert not Path("checked.jsonl.partial").exists()


def test_a_released_finding_opens():
    (saved,) = SECOND["check"]["to_dict"]["findings"][0]
    assert (Finding.from_dict(saved).message, Finding.from_dict(saved).risk) == (
        saved["message"],
        1,
    )


@pytest.mark.parametrize("name", ["lora", "full"])
def test_trained_checkpoints(stored, name):
    expected = EXPECTED["checkpoints"][name]
    assert max(expected) - min(expected) > 5
    assert MeaningBERTScorer(name).score(*PAIRS) == approx(expected, abs=0.01)


@pytest.mark.parametrize(
    ("folder", "expected"),
    [("killed", EXPECTED["checkpoints"]["lora"]), ("stopped", SECOND["trained"])],
)
@pytest.mark.slow
def test_an_unfinished_run_ends_on_the_weights_it_would_have(
    stored, cli, monkeypatch, folder, expected
):
    # The stored runs were made on a processor without bfloat16, which would round differently.
    monkeypatch.setattr("meaningbert.models.processor.has_bfloat16", lambda: False)
    run = cli(*TRAINING, "--output", folder)
    assert run.status == 0 and "Resuming from step" in run.err
    assert MeaningBERTScorer(folder).score(*PAIRS) == approx(expected, abs=0.05)


@pytest.mark.parametrize("model", ["full", "roberta"])
def test_a_partial_output_resumes(stored, cli, model):
    partial = Path(f"{model}.jsonl.partial")
    text = partial.read_text()
    for name in ("transformers", "tokenizers", "torch"):  # as if only this package was upgraded
        text = re.sub(rf"\|{name}:[\w.]+", f"|{name}:{metadata.version(name).split('+')[0]}", text)
    partial.write_text(text)
    run = cli("score", "pairs.jsonl", "--model", model, "--output", f"{model}.jsonl")
    assert "Resuming after 3 of 5" in run.err
    scores = pd.read_json(f"{model}.jsonl", lines=True).meaningbert.tolist()
    assert scores == approx(MeaningBERTScorer(model).score(*PAIRS), abs=0.01)


def test_hint_progress_is_used(stored):
    methods = {
        "nn": hints.NeuralNetworkBased("convergence", checkpoint="hints.json"),
        "llm": hints.LlmBased("test", base_url="http://127.0.0.1:9", checkpoint="hints.json"),
    }
    for name, method in methods.items():
        question, answer = hints.Question(PAIRS[0][0]), hints.Answer("cat")
        instance = hints.Instance(question, [answer], [hints.Hint(text) for text in PAIRS[1]])
        assert method.evaluate([instance]) == EXPECTED["hints"][name]
    # Anything computed again would have been added.
    assert Path("hints.json").read_bytes() == (FIXTURES / "hints.json").read_bytes()


@pytest.mark.parametrize(("name", "read"), [("parquet", pd.read_parquet), ("xlsx", pd.read_excel)])
def test_scored_tables_open_and_are_written_alike(stored, cli, name, read):
    assert (
        cli("score", f"scored.{name}", "--model", "full", "--output", f"again.{name}").status == 0
    )
    again = read(f"again.{name}")
    pd.testing.assert_frame_equal(again.iloc[:, :4], read(f"scored.{name}"))
    assert again.meaningbert_2.tolist() == approx(again.meaningbert.tolist(), abs=0.01)
