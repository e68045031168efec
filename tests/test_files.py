import csv
import io
import itertools
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from pyarrow import parquet
from pytest import approx
from scipy import stats
from tiny_models import plain_scores, sentences

from meaningbert.auditing import paired
from meaningbert.corpus.tally import Tally
from meaningbert.files.formats.delimited import unguarded
from meaningbert.files.labelled import Labelling
from meaningbert.files.pairs import join_pairs, open_pairs, open_side
from meaningbert.files.table import Output, Reading
from meaningbert.files.writing import write_table
from meaningbert.models.batching import progress_bar
from meaningbert.scoring.result import Result
from meaningbert.text.inputs import Row

PAIRS = [
    ('"Go," she said; café', "It’s a test, really."),
    ("NA", "null"),
    ("007", "1e5"),
    ("None", "two\nlines"),
]
CALL = "@sum <script>alert(1)</script>"
FORMULAS = [("=1+1", "+cat"), ("-dog", CALL)]


def texts(pairs):
    return [(item.row.references[0], item.row.prediction) for item in pairs.read()]


def joined(references, predictions, **options):
    reading = Reading(**options)
    sides = (
        open_side(references, "reference", reading),
        open_side(predictions, "prediction", reading),
    )
    return join_pairs(sides[:1], sides[1])


def delimited(pairs=PAIRS, header=("source", "rewrite"), **options):
    buffer = io.StringIO()
    csv.writer(buffer, **{"lineterminator": "\n"} | options).writerows([header, *pairs])
    return buffer.getvalue()


def write(name, content):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def json_lines(name, column, by_id):
    return write(name, "".join(json.dumps({"id": k, column: v}) + "\n" for k, v in by_id))


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("delimiter", ",;\t")
def test_encodings_delimiters_and_clutter(encoding, delimiter):
    clean = delimited(delimiter=delimiter)
    spaced = [PAIRS[0], (), ("", ""), *PAIRS[1:]]
    forms = [
        clean.rstrip("\n"),
        delimited(delimiter=delimiter, lineterminator="\r\n", quoting=csv.QUOTE_ALL),
        delimited(spaced, (" Source Text", "PREDICTION "), delimiter=delimiter),
        f"Pairs, March; draft\n\n{clean}",
        f"Results{delimiter}\n{clean}",
    ]
    for form in forms:
        assert texts(open_pairs(write("pairs.csv", form.encode(encoding)))) == PAIRS


@pytest.mark.parametrize(
    "rows",
    [
        [('"Never again', "He left."), ("It rained.", 'She said so."')],
        [('"Stop," he said.', "He said stop.")],
        [('"The whole line is a quotation."', "A quote.")],
    ],
)
def test_unquoted_tsv_keeps_its_quote_marks(rows):
    content = "".join(f"{a}\t{b}\n" for a, b in [("source", "rewrite"), *rows])
    assert texts(open_pairs(write("pairs.tsv", content))) == rows


def test_the_published_test_file(shared_data):
    path = shared_data / "real-files/csmd_test.tsv"
    frame = pd.read_csv(path, sep="\t")
    assert texts(open_pairs(path)) == list(zip(frame.original, frame.simplification, strict=True))


def test_other_formats():
    frame = pd.DataFrame(PAIRS, columns=["source", "rewrite"])
    frame.to_json("a.json", orient="records", indent=1)
    frame.to_json("b.jsonl", orient="records", lines=True)
    frame.to_json("c.json", orient="records", lines=True)
    write("d.json", json.dumps(frame.to_dict("list")))
    frame.to_parquet("e.parquet")
    frame.to_excel("f.xlsx", startrow=2)
    for name in ("a.json", "b.jsonl", "c.json", "d.json", "e.parquet", "f.xlsx"):
        assert texts(open_pairs(name)) == PAIRS, name


@pytest.mark.filterwarnings("ignore:.*formula")
@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".json", ".jsonl", ".parquet", ".xlsx"])
@given(st.lists(st.tuples(*[st.text('a ,;"\t\n\r\u2028é=\x01')] * 2), min_size=1))
@example([('"Go"', "a"), ("", "b"), ("", "")])
@example([('"Go, now."', 'She said "go"'), (" ", '"')])
@example([("\t\t\n", "")])
@pytest.mark.slow
def test_what_is_written_reads_back(suffix, pairs):
    rows = [{"source": a, "rewrite": b, "meaningbert": 0.0} for a, b in pairs]
    write_table(
        path := Path(f"out{suffix}"), Output(["source", "rewrite", "meaningbert"], lambda: rows)
    )
    assert [tuple(map(unguarded, pair)) for pair in texts(open_pairs(path))] == pairs
    assert suffix in (".csv", ".tsv") or texts(open_pairs(path)) == pairs


def test_a_space_after_each_comma():
    path = write("spaced.csv", 'source, rewrite\nA cat., "Yes, a cat."\n')
    assert texts(open_pairs(path)) == [("A cat.", "Yes, a cat.")]


def test_decimal_commas_in_ratings():
    path = write("rated.csv", "source;candidate;rating\na;b;72,5\nc;d;100\n")
    assert [pair.rating for pair in Labelling().read(path)[0]] == [72.5, 100]


def test_lines_stay_aligned():
    lines = ["one\u2028two", "", "form\x0cfeed", "lone\rreturn", "NA"]
    pairs = joined(write("r.txt", "\n".join(lines)), write("p.txt", "a\r\nb\r\nc\r\n\r\ne\r\n"))
    assert texts(pairs) == list(zip(lines, ["a", "b", "c", "", "e"], strict=True))
    assert len(texts(joined(write("mac.txt", "a\rb\r"), "mac.txt"))) == 2


def test_join_by_id(cli, tiny):
    sources, rewrites = sentences(4, 1), sentences(4, 2)
    json_lines("refs.jsonl", "original", enumerate(sources))
    json_lines("run.jsonl", "simplified", [(str(n), rewrites[n]) for n in (2, 0, 3)])
    run = cli(
        "score",
        "--references",
        "refs.jsonl",
        "--predictions",
        "run.jsonl",
        "--id",
        "id",
        "--model",
        tiny,
        "--json",
    )
    result, expected = json.loads(run.out), plain_scores(tiny, sources, rewrites)
    assert result["scores"] == approx([expected[n] for n in (2, 0, 3)], abs=0.01)
    assert (result["ids"], result["missing_ids"]) == (["2", "0", "3"], 1)
    assert "missing 1" in run.err and "'simplified'" in run.err


def test_errors_are_one_line_with_the_cause(cli, tiny):
    json_lines("refs.jsonl", "source", [(1, "a"), (2, "b")])
    against = ("--references", "refs.jsonl", "--predictions")
    cases = {
        "typo.tsv does not exist": ["typo.tsv"],
        "p.txt does not exist": [*against, "p.txt"],
        "refs.jsonl has 2, three.txt has 3": [*against, write("three.txt", "a\nb\nc")],
        "'1' is repeated": [
            *against,
            json_lines("x.jsonl", "text", [(1, "a"), (1, "b")]),
            "--id",
            "id",
        ],
        "'9' is not in refs": [*against, json_lines("y.jsonl", "text", [(9, "a")]), "--id", "id"],
        "with --id id": [*against, json_lines("z.jsonl", "text", [(2, "a"), (1, "b")])],
        "columns are 'x', 'y'": [write("a.csv", "x,y\na,b\n")],
        "'source' and 'reference'": [write("b.csv", "source,reference,output\na,b,c\n")],
        "c.csv, line 3": [write("c.csv", "source,rewrite\na,b\nc,d,e\n")],
        "d.csv, line 3": [write("d.csv", 'source,rewrite\na,b\n"c,d\ne,"f,g\n')],
        "e.jsonl, line 2": [write("e.jsonl", '{"source":"a","output":"b"}\n{"source":\n')],
        "f.jsonl, line 1, column 'output', got None": [
            write("f.jsonl", '{"source":"a","output":null}')
        ],
        "g.tsv, line 3": [
            write("g.tsv", b"source\trewrite\na\tb\n\xff\tb\n"),
            "--encoding",
            "utf-8",
        ],
        "h.tsv is empty": [write("h.tsv", "")],
        "also an input": [write("i.csv", delimited()), "--output", "./i.csv"],
        "one of: .csv": ["i.csv", "--output", "scores.docx"],
    }
    for message, arguments in cases.items():
        run = cli("score", *arguments, "--model", tiny)
        assert (run.status, run.out) == (1, ""), message
        assert message in run.err.splitlines()[-1]
    assert Path("i.csv").read_text() == delimited()


def test_table_and_json(cli, tiny):
    sources, rewrites = sentences(5, 1), sentences(5, 2)
    write("pairs.tsv", delimited(zip(sources, rewrites, strict=True), delimiter="\t"))
    expected = plain_scores(tiny, sources, rewrites)
    result = json.loads(cli("score", "pairs.tsv", "--model", tiny, "--json").out)
    assert list(result) == ["scores", "meaningbert", "truncated", "hashcode", "interval"]
    assert result["scores"] == approx(expected, abs=0.01)
    table = cli("score", "pairs.tsv", "--model", tiny).out
    assert all(f"{score:.1f}" in table for score in expected) and result["hashcode"] in table
    low, high = sorted(expected)[1] - 0.1, sorted(expected)[3] + 0.1
    cli(
        "score",
        "pairs.tsv",
        "--model",
        tiny,
        "--output",
        "o.csv",
        "--min-score",
        low,
        "--max-score",
        high,
    )
    kept = [s for s in expected if low <= s <= high]
    assert pd.read_csv("o.csv").meaningbert.tolist() == approx(kept, abs=0.01)


def test_formulas_stay_text(cli, tiny):
    write("pairs.csv", delimited(FORMULAS))
    assert "xlsx" not in cli("score", "pairs.csv", "--model", tiny, "--output", "o.xlsx").err
    cells = [row[:2] for row in openpyxl.load_workbook("o.xlsx").active.iter_rows(min_row=2)]
    assert [(a.value, b.value) for a, b in cells] == FORMULAS
    assert {cell.data_type for row in cells for cell in row} == {"s"}
    assert cli("score", "pairs.csv", "--model", tiny, "--output", "o.csv").err.count("xlsx") == 1
    assert pd.read_csv("o.csv").values[:, :2].tolist() == [["'=1+1", "+cat"], ["-dog", "'" + CALL]]


@pytest.mark.filterwarnings("ignore:.*formula")
@pytest.mark.parametrize(("suffix", "delimiter"), [(".csv", ","), (".tsv", "\t")])
def test_only_what_a_spreadsheet_would_run_is_guarded(suffix, delimiter):
    live = [
        "=A1",
        " \t=1+1",
        "＝1",
        "+SUM(1,2)",
        '-1+HYPERLINK("x")',
        "@SUM (1)",
        "-2+3+cmd|'c'!A0",
    ]
    exact = [
        "-5 degrees",
        "-5 degrees (cold)",
        "@name",
        "+44 (0) 20",
        "- a point",
        "a = f(b)",
        "-1",
    ]
    rows = [{"=name": text} for text in live + exact]
    write_table(path := Path(f"out{suffix}"), Output(["=name"], lambda: rows))
    assert pd.read_csv(path, sep=delimiter)["'=name"].tolist() == ["'" + t for t in live] + exact


def test_the_interval_of_the_mean_resamples_whole_sources(cli, tiny):
    pairs = list(zip(sentences(60, 1), sentences(60, 2), strict=True))
    scores = plain_scores(tiny, *zip(*pairs, strict=True))
    expected = stats.bootstrap((scores,), np.mean, method="percentile", rng=0).confidence_interval
    for copies in (1, 5):
        command = "score", write("pairs.csv", delimited(pairs * copies)), "--model", tiny
        low, high = json.loads(cli(*command, "--json").out)["interval"]
        assert (low, high) == approx(tuple(expected), abs=0.5)
    assert f"95 % interval: {low:.2f} to {high:.2f}\n" in cli(*command).out
    write("pairs.csv", delimited(pairs[:4]))
    assert "too narrow, from only 4 sources" in cli(*command).out
    write("pairs.csv", delimited(pairs[:1] * 4))
    assert json.loads(cli(*command, "--json").out)["interval"] is None


def test_sources_that_share_a_unit_give_the_same_interval():
    scores = np.random.default_rng(0).normal(50, 20, 12_000)
    rows = (Row((f"source {n % 12_000}",), "") for n in range(24_000))
    tally = Tally([Result(scores.tolist(), [], [], "")] * 2, rows)
    draws = paired.bootstrap_means(tally.totals[None], tally.sizes, 2000, 0)
    assert len(tally.sizes) < 12_000 and tally.mean == approx(scores.mean())
    assert draws.std() == approx(stats.sem(scores), rel=0.1)


def test_the_signature_counts_the_references(cli, tiny, scorer, load):
    texts = {"references": [["a", "b", "c"], ["d"]], "predictions": ["e", "f"]}
    expected = f"{scorer.signature}|nrefs:1-3|against:references"
    pd.DataFrame(texts).to_parquet("in.parquet")
    assert expected in cli("score", "in.parquet", "--model", tiny, "--output", "out.parquet").out
    assert (
        parquet.read_schema("out.parquet").metadata[b"meaningbert_signature"].decode() == expected
    )
    assert load().compute(**texts)["hashcode"] == expected
    assert scorer.compute(*texts.values()).signature == expected
    signature = load(against="sources").compute(sources=["a"], predictions=["b"])["hashcode"]
    assert signature == f"{scorer.signature}|nrefs:1|against:sources"


def test_a_redirected_bar_is_drawn_a_few_times(capsys, monkeypatch):
    clock = itertools.count()
    monkeypatch.setattr("tqdm.std.time", lambda: 10 * next(clock))
    with progress_bar() as report:
        for done in range(1, 1001):
            report(done, 1000)
    assert 3 <= capsys.readouterr().err.count("Scoring") <= 6


def test_output_keeps_other_columns_and_earlier_scores(cli, tiny):
    frame = pd.DataFrame(
        {"n": [1, 2], "source": ["a", "b"], "output": ["c", "d"], "meaningbert": 5.0}
    )
    frame.astype({"n": "int16"}).to_parquet("in.parquet")
    assert cli("score", "in.parquet", "--model", tiny, "--output", "out.parquet").status == 0
    written = pd.read_parquet("out.parquet")
    pd.testing.assert_frame_equal(written[frame.columns], pd.read_parquet("in.parquet"))
    assert written.meaningbert_2.tolist() == approx(plain_scores(tiny, "ab", "cd"), abs=0.01)


@pytest.mark.slow
def test_standard_input(tiny):
    command = [sys.executable, "-m", "meaningbert", "score", "-", "--model", tiny, "--json"]
    output = subprocess.check_output(command, input=delimited().encode())
    expected = plain_scores(tiny, *zip(*PAIRS, strict=True))
    assert json.loads(output)["scores"] == approx(expected, abs=0.01)


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "meaningbert", "--help"]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "score" in run.stdout and "numpy" not in run.stderr and "torch" not in run.stderr


def test_a_missing_extra_prints_its_install_command(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    assert 'pip install ".[xlsx]"' in cli("score", write("a.xlsx", "")).err
