"""Several metrics in one comparison, its saved scores, and ours beside other `evaluate` metrics."""

import json
import shutil
import subprocess
from pathlib import Path

import evaluate
import numpy as np
import pandas as pd
import pytest
from doc_examples import blocks
from pytest import approx
from tiny_models import plain_scores, sentences

from meaningbert import compare

SOURCES, GOLD = sentences(24, 1), sentences(24, 5)
SYSTEMS = {"old": sentences(24, 2), "=new": sentences(24, 3), "copy": SOURCES}
# Has the inputs and the result of the Hub's SARI, which tests cannot rely on reaching.
CORPUS_METRIC = """
import datasets
import evaluate

class Sari(evaluate.Metric):
    def _info(self):
        text = datasets.Value("string")
        inputs = {"sources": text, "predictions": text, "references": datasets.Sequence(text)}
        return evaluate.MetricInfo(description="", citation="", features=datasets.Features(inputs))

    def _compute(self, sources, predictions, references):
        return {"sari": len("".join(predictions)) - len("".join(own[0] for own in references))}
"""
ROW_METRIC = """
import datasets
import evaluate

class Words(evaluate.Metric):
    def _info(self):
        inputs = dict.fromkeys(["predictions", "references"], datasets.Value("string"))
        return evaluate.MetricInfo(description="", citation="", features=datasets.Features(inputs))

    def _compute(self, predictions, references, times):
        count = lambda texts: [times * len(text.split()) for text in texts]
        return {"own": count(predictions), "theirs": count(references)}
"""


def gap(texts, gold):
    return len("".join(texts)) - len("".join(gold))


@pytest.fixture
def study(cli, tiny):
    """The arguments that compare three systems on a metric of each kind."""
    Path("sari.py").write_text(CORPUS_METRIC)
    Path("words.py").write_text(ROW_METRIC)
    Path("mine.py").write_text("def size(references, predictions): return [*map(len, predictions)]")
    levels = {"level": ["A", "B"] * 12, "topic": [*"xyz"] * 8}
    pd.DataFrame({"source": SOURCES, "human": GOLD, **levels}).to_csv("test.csv", index=False)
    for number, (name, texts) in enumerate(SYSTEMS.items()):
        pd.DataFrame({"output": texts, "judge": number + np.arange(24) / 7}).to_csv(f"{name}.csv")
    return (
        *("compare", "--references", "test.csv", "--gold-column", "human", "--resamples", 500),
        *("--predictions", *(f"{name}.csv" for name in SYSTEMS), "--metrics", f"ours={tiny}"),
        *(f"short={tiny},max_length=24,long_text=truncate", "evaluate:sari.py", "column:judge"),
        *("evaluate:words.py,key=theirs,times=2", "python:mine.py:size,best=low"),
    )


def test_each_kind_of_metric_gets_a_column(cli, study, tiny):
    report = json.loads(cli(*study, "--by", "level", "--json").out)
    metrics = report["metrics"]
    assert list(metrics) == ["ours", "short", "sari", "judge", "theirs", "size"]
    for n, texts in enumerate(SYSTEMS.values()):
        expected = {
            "ours": plain_scores(tiny, SOURCES, texts),
            "short": plain_scores(tiny, SOURCES, texts, max_length=24),
            "judge": n + np.arange(24) / 7,
            "theirs": [2 * len(text.split()) for text in GOLD],
            "size": list(map(len, texts)),
        }
        for name, scores in expected.items():
            assert metrics[name]["systems"][n]["mean"] == approx(np.mean(scores), abs=0.01)
        assert metrics["sari"]["systems"][n]["value"] == gap(texts, GOLD)
        assert metrics["sari"]["groups"]["B"]["systems"][n]["value"] == gap(texts[1::2], GOLD[1::2])
    assert report["systems"] == metrics["ours"]["systems"]
    assert metrics["sari"]["hashcode"].endswith("|nrefs:1|against:gold")


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet", "xlsx"])
@pytest.mark.slow
def test_saved_scores_give_every_table_again_with_no_model(cli, study, suffix, monkeypatch):
    views = [("--rank", "--by", "level", "--format", style) for style in ("json", "latex")]
    first = [cli(*study, *view, "--output", f"saved.{suffix}").out for view in views]
    by_topic = json.loads(cli(*study, "--by", "topic", "--json").out)["metrics"]
    monkeypatch.setattr("meaningbert.comparison.measuring.resolve_scorer", None)
    again = "compare", f"saved.{suffix}", "--resamples", 500
    assert cli(*again, *views[1], "--report", "r.html", "--output", "copy.csv").out == first[1]
    assert cli("compare", "copy.csv", *again[2:], *views[1]).out == first[1]
    assert list(pd.read_csv("copy.csv").filter(like="_2")) == []
    assert json.loads(cli(*again, *views[0]).out)["notices"] == json.loads(first[0])["notices"]
    assert "Cut (short)" in Path("r.html").read_text()
    run = cli(*again, "--by", "topic")
    assert "n/a" in run.out and "sari was saved for other sets of rows" in run.err
    chosen = "--metrics", "mine=column:size", "evaluate:sari.py", "--json"
    metrics = json.loads(cli(*again, "--by", "topic", *chosen).out)["metrics"]
    assert metrics == {"mine": by_topic["size"], "sari": by_topic["sari"]}


def test_saved_scores_without_their_facts_and_with_wrong_ones(cli, tiny, scorer):
    result = compare([[text, "A cat."] for text in SOURCES], SYSTEMS, scorer)
    result.write_scores("saved.jsonl")
    assert json.loads(cli("compare", "saved.jsonl", "--json").out)["systems"] == result.systems
    frame = pd.read_json("saved.jsonl", lines=True)

    def run(frame):
        frame.to_json("edited.jsonl", orient="records", lines=True)
        return cli("compare", "edited.jsonl")

    earlier = frame.drop(columns="meaningbert_comparison")
    assert f"{result.systems[1]['mean']:.2f}" in run(earlier).out
    assert "same ids" in run(frame[:-1]).err
    facts = frame.meaningbert_comparison
    for message, old, new in [("later", '"format": 1', '"format": 2'), ("different", "lean", "x")]:
        edited = facts.mask(facts.index == 0, facts[0].replace(old, new))
        assert message in run(frame.assign(meaningbert_comparison=edited)).err


def test_latex_has_rules_the_best_in_bold_and_the_cut_rows(cli, study):
    latex = cli(*study, "--format", "latex").out
    header, *rows = (line[:-3].split(" & ") for line in latex.splitlines() if " & " in line)
    columns = dict(zip(header, zip(*rows, strict=True), strict=True))
    assert all(rule in latex for rule in (r"\toprule", r"\midrule", r"\bottomrule"))
    assert columns["judge"][::2] == ("1.64", r"\textbf{3.64}\textsuperscript{{*}}")
    sizes = [len("".join(texts)) for texts in SYSTEMS.values()]
    assert ["textbf" in cell for cell in columns["size"]] == [size == min(sizes) for size in sizes]
    tokens = [len(a.split()) + len(b.split()) + 5 for a, b in zip(SOURCES, SOURCES, strict=True)]
    assert int(columns["Cut (short)"][2]) == sum(count > 24 for count in tokens)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles(cli, study):
    names = "--names", "a_b & 50%", "[x]\n\\bad{", "*^~$#"
    table = cli(*study, *names, "--rank", "--by", "level", "--format", "latex").out
    opening = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    Path("paper.tex").write_text(f"{opening}\n{table}\\end{{document}}")
    assert subprocess.run(["pdflatex", "-halt-on-error", "paper.tex"], input=b"").returncode == 0


def test_metrics_as_python_objects(scorer, load):
    def errors(references, predictions, gold):
        return [float(a != b) for a, b in zip(references, predictions, strict=True)]

    metrics = {"errors": (errors, {"best": "low"}), "scorer": scorer, "module": load()}
    systems = {"copy": SOURCES, "old": SYSTEMS["old"]}
    result = compare(SOURCES, systems, metrics=metrics, gold=SOURCES, rank=True)
    facts = result.to_dict()["metrics"]
    assert facts["errors"]["ranking"]["clusters"] == [["copy"], ["old"]]
    assert result.regressions == ["old"] and result.tables()[0][1][0][2] == "0.0000 >2"
    means = ([own["mean"] for own in facts[name]["systems"]] for name in ("scorer", "module"))
    assert next(means) == approx(next(means), abs=0.01)


def test_scores_in_one_sheet_and_mistakes(cli, study):
    scores = {"old_bleurt": 0.25, "copy_bleurt": 0.5, "copy_bleurt_truncated": True, "all": 1}
    pd.DataFrame({"source": SOURCES, **SYSTEMS, **scores, "gaps": ""}).to_csv("sheet.csv")
    command = "compare", "sheet.csv", "--prediction-column", "old", "copy", "--metrics"
    systems = json.loads(cli(*command, "column:{system}_bleurt", "--json").out)["systems"]
    assert [(own["mean"], own["truncated"]) for own in systems] == [(0.25, 0), (0.5, 24)]
    first = cli(*command, "column:{system}_bleurt", "--output", "long.tsv")
    assert cli("compare", "long.tsv").out == first.out and "Cut" in first.out
    Path("gold.txt").write_text("\n".join(GOLD))
    for message, more in {
        "Several systems would get": ["column:all"],
        "line 2, column 'gaps'": ["column:gaps"],
        "written evaluate:sari": ["open-small", "sari"],
        "people's rewrites as --gold": ["evaluate:sari.py"],
        "nothing can be tested": ["evaluate:sari.py", "--gold", "gold.txt"],
        "gives own, theirs. Choose one": ["evaluate:words.py,times=1"],
        "words failed on old": ["evaluate:words.py"],
        "no function at": ["python:mine.py:absent"],
        "are called 'size'": ["python:mine.py:size"] * 2,
        "cannot be called 'id'": ["id=python:mine.py:size"],
        "leave out --model": ["python:mine.py:size", "--model", "open-small"],
        "has the option --dtype": ["python:mine.py:size", "--dtype", "mixed"],
    }.items():
        run = cli(*command, *more)
        assert run.status == 1 and message in run.err, run.err
    for message, values in {"each of the 24": [1.0], "row 0, is nan": [np.nan] * 24}.items():
        with pytest.raises(ValueError, match=message):
            compare(SOURCES, SYSTEMS, metrics=[lambda *_, values=values: values])


@pytest.mark.slow
def test_the_page_on_evaluate(study, monkeypatch):
    real = evaluate.load
    monkeypatch.setattr(
        evaluate, "load", lambda name, *a, **k: real({"sari": "sari.py"}.get(name, name), *a, **k)
    )
    names = {}
    for code in blocks("docs/evaluate.md", "python"):
        assert "assert" in code
        exec(code, names)
