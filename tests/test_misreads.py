"""Files and flags that could be taken for something else."""

import bz2
import gzip
import json
import lzma
import subprocess
import sys
import zipfile
from pathlib import Path

import datasets
import numpy as np
import pandas as pd
import pytest
from test_files import PAIRS, delimited, in_scratch, joined, texts, write  # noqa: F401

from meaningbert import audit, compare
from meaningbert.cli.main import build_parser
from meaningbert.files.atomic import replacing
from meaningbert.files.labelled import Labelling
from meaningbert.files.opening import open_table
from meaningbert.files.pairs import join_pairs, open_pairs, open_side
from meaningbert.files.table import Output, Reading
from meaningbert.files.writing import write_table

FRAME = pd.DataFrame(PAIRS, columns=["source", "rewrite"])
pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def test_repeated_flags_add_up_or_are_refused(capsys):
    parse = build_parser().parse_args
    assert parse(["score", "--references", "a", "b", "--references", "c"]).references == [*"abc"]
    assert parse(["audit", "--keep", "x", "--keep", "y"]).keep == ["x", "y"]
    with pytest.raises(SystemExit):
        parse(["score", "--predictions", "a", "--predictions", "b"])
    assert "takes one value, but got a and b" in capsys.readouterr().err


@pytest.mark.parametrize(
    "spell", [json.dumps, repr, lambda x: str(np.array(x)), lambda x: repr(tuple(x))]
)
def test_a_list_in_a_cell(spell):
    cell = spell(references := ['It\'s a "cat", 😀.', "A dog."])
    with pytest.warns(UserWarning, match="line 2, column 'source' holds a list"):
        (item,) = open_pairs(write("a.csv", delimited([(cell, "x")]))).read()
    assert list(item.row.references) == references
    with pytest.warns(UserWarning, match="'rewrite' looks like a list"):
        texts(open_pairs(write("a.csv", delimited([("[1] He left [sic]", cell)]))))


def test_gold_beside_an_output():
    def scored(*header):
        return open_pairs(
            write("a.csv", delimited([["a b c d"] * len(header)], header))
        ).text_columns[1]

    for other in ("model_output", "generated_text", "Flan-T5 (large)", "my_pred"):
        with pytest.raises(
            ValueError, match=f"several columns that fit: 'target' and '{other[:7]}"
        ):
            scored("source", "target", other)
    with pytest.warns(UserWarning, match="'ours' also holds text"):
        assert scored("source", "target", "ours") == "target"
    assert scored("source", "generated_text") == "generated_text"
    assert scored("source", "prediction", "generated_text") == "prediction"


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        ("A cat.\tOne cat.\n", "columns with tabs"),
        ('<seg id="1">Rain fell.</seg>\n', "markup"),
        ('["A cat.", "A dog."]\n', "JSON"),
        ("id,prediction\n", "a table with a header"),
        ("A c@@ at.\n", "subword"),
    ],
)
def test_plain_text_that_is_not_prose(content, kind):
    with pytest.warns(UserWarning, match=f"p.txt looks like {kind}"):
        joined(write("r.txt", "Fine, thanks.\n"), write("p.txt", content))


def test_json_lines_under_another_name():
    path = write("p.txt", '{"id": 1, "prediction": "x"}\n{"id": 2, "prediction": "y"}\n')
    assert texts(joined(write("r.txt", "a\nb\n"), path)) == [("a", "x"), ("b", "y")]


def test_a_data_row_never_becomes_the_header():
    rows = [("a", "b"), ("original", "simple"), ("c", "d")]
    path = write("a.csv", delimited(rows, ("src_en", "out_en")))
    with pytest.raises(ValueError, match=r"'src_en', 'out_en'.*If the header is on line 3"):
        open_pairs(path)
    assert (
        texts(open_pairs(path, Reading(reference_column="src_en", prediction_column="out_en")))
        == rows
    )
    with pytest.raises(ValueError, match="no column with a usual name"):
        open_pairs(write("a.csv", delimited(rows[1:], rows[0])))


@pytest.mark.parametrize("delimiter", ",\t")
def test_a_header_with_a_line_break(delimiter):
    path = write("a.csv", delimited(header=("Source\ntext", "rewrite"), delimiter=delimiter))
    assert texts(open_pairs(path)) == PAIRS


@pytest.mark.parametrize("rows", [1, 2])
def test_the_choice_of_quoting_is_shown_and_can_be_set(rows):
    path = write("a.tsv", "source\trewrite\n" + '"Go, now."\tLeave.\n' * rows)
    assert "quote marks, as on line 2, are read as" in open_pairs(path).notes[0]
    for quotes, text in (("text", '"Go, now."'), ("syntax", "Go, now.")):
        assert texts(open_pairs(path, Reading(quotes=quotes))) == [(text, "Leave.")] * rows


@pytest.mark.parametrize("orient", ["columns", "index", "split", "table", "records"])
@pytest.mark.parametrize("index", [[3, 2, 1, 0], [*"wxyz"]])
def test_pandas_json_layouts(orient, index):
    FRAME.set_axis(index).to_json("a.json", orient=orient)
    assert texts(open_pairs("a.json")) == PAIRS


def test_json_keyed_by_id_or_without_names():
    references = write("r.json", '{"x": {"references": ["a"]}, "y": {"references": ["b"]}}')
    run = write("p.json", '{"y": "B", "x": "A"}')
    assert texts(joined(references, run, id_column="id")) == [("b", "B"), ("a", "A")]
    with pytest.raises(ValueError, match="the key 'x' twice"):
        joined(references, write("p.json", '{"x": "B", "x": "A"}'), id_column="id")
    FRAME.to_json("a.json", orient="values")
    assert (
        texts(
            open_pairs("a.json", Reading(reference_column="column 1", prediction_column="column 2"))
        )
        == PAIRS
    )


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed_files(suffix, module):
    forms = {"csv": delimited().encode("utf-16"), "parquet": FRAME.to_parquet()}
    forms["jsonl"] = FRAME.to_json(orient="records", lines=True).encode()
    for name, content in forms.items():
        packed = module.compress(content)
        assert texts(open_pairs(write(f"a.{name}.{suffix}", packed))) == PAIRS
    with pytest.raises(ValueError, match="cannot be unpacked"):
        texts(open_pairs(write(f"a.jsonl.{suffix}", packed[:-20])))


def test_sheets_and_an_escaped_emoji():
    with pd.ExcelWriter("plain.xlsx") as book:
        pd.DataFrame({"Read me": ["Hello"]}).to_excel(book, sheet_name="Cover", index=False)
        pd.DataFrame({"source": ["SMILE"], "rewrite": ["b"]}).to_excel(book, sheet_name="Data")
    with zipfile.ZipFile("plain.xlsx") as plain, zipfile.ZipFile("a.xlsx", "w") as escaped:
        for name in plain.namelist():
            escaped.writestr(name, plain.read(name).replace(b"SMILE", b"_xD83D__xDE00_"))
    for reading in (None, Reading(sheet="Nope")):
        with pytest.raises(ValueError, match="sheets are 'Cover', 'Data': pick one with sheet="):
            open_pairs("a.xlsx", reading)
    assert texts(open_pairs("a.xlsx", Reading(sheet="data"))) == [("😀", "b")]


def test_blank_last_lines_are_ignored_only_to_make_lengths_equal():
    short, long = write("short.txt", "a\nb\n"), write("long.txt", "a\nb\n\n")
    assert [len(texts(joined(*p))) for p in ((short, long), (long, short), (long, long))] == [
        2,
        2,
        3,
    ]
    with pytest.raises(ValueError, match="different numbers"):
        joined(short, write("gap.txt", "a\n\nb\n"))


def test_json_output_is_valid():
    row = {"a": float("nan"), "b": [{"c": float("-inf")}, 1.5]}
    write_table(Path("o.jsonl"), Output(["a", "b"], lambda: [row]))
    assert Path("o.jsonl").read_text() == '{"a": null, "b": [{"c": null}, 1.5]}\n'


def test_parquet_keeps_class_names_and_the_index(cli, tiny):
    FRAME.set_axis(pd.Index([*"wxyz"], name="key")).to_parquet("p.parquet")
    labelled = datasets.Dataset.from_pandas(FRAME.assign(label=[*"abab"])).class_encode_column(
        "label"
    )
    labelled.to_parquet("d.parquet")
    for name in "pd":
        cli("score", f"{name}.parquet", "--model", tiny, "--output", f"{name}2.parquet")
    assert list(pd.read_parquet("p2.parquet").index) == [*"wxyz"]
    assert datasets.Dataset.from_parquet("d2.parquet", cache_dir="c").features["label"].names == [
        *"ab"
    ]


@pytest.mark.slow
def test_limits_are_stated():
    for size, limit in ((50_000_000, "16,000,000"), (5_000_000, "1,000,000")):
        with pytest.raises(ValueError, match=f"over the limit of {limit}"):
            texts(open_pairs(write("a.tsv", "source\trewrite\n" + "a" * size + "\tb\n")))
    for depth in (200, 2000):
        with pytest.raises(ValueError, match="limit of 100 levels"):
            open_pairs(write("a.json", '{"source":' + "[" * depth + "]" * depth + "}\n{}"))


FAILING = """
import resource, signal, sys
from pathlib import Path
from meaningbert.files import pairs, table, writing

def rows():
    yield from ({"a": f"row {n}"} for n in range(5000))
    raise KeyboardInterrupt

signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
if sys.argv[1] != "interrupt":
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))
try:
    if sys.argv[1] == "ids":
        side = pairs.open_side("ids.csv", "reference", table.Reading(id_column="id"))
        pairs.join_pairs([side], side)
    writing.write_table(Path("o.xlsx"), table.Output(["a"], rows))
except (OSError, KeyboardInterrupt) as error:
    print(type(error).__name__)
"""


@pytest.mark.parametrize("case", ["xlsx", "ids", "interrupt"])
@pytest.mark.slow
def test_a_full_disk_or_an_interrupt_leaves_no_traceback(case):
    write("ids.csv", delimited([(n, "a" * 5000) for n in range(1000)], ("id", "text")))
    run = subprocess.run(
        [sys.executable, "-B", "-c", FAILING, case], capture_output=True, text=True
    )
    assert (run.stdout.strip(), run.stderr) == (
        "KeyboardInterrupt" if case == "interrupt" else "OSError",
        "",
    )
    assert [path.name for path in Path().iterdir()] == ["ids.csv"]


def test_no_work_is_called_saved_before_there_is_any(cli, hub):
    run = cli("score", write("a.csv", delimited()), "--model", "no/such", "--output", "o.csv")
    assert run.status == 1 and "no/such" in run.err and "saved" not in run.err


def test_advice_names_an_id_that_is_shared_and_unique(cli):
    write("r.csv", "set_id,own_id,text_id,text\nx,1,1,a\nx,2,2,b\n")
    write("a.csv", "set_id,own_id,text_id,text\ny,2,2,a\ny,1,1,b\n")
    write("b.csv", "set_id,text_id,text\nx,1,a\nx,2,b\n")
    assert (
        "with --id text_id."
        in cli("compare", "--references", "r.csv", "--predictions", "a.csv", "b.csv").err
    )


def test_a_score_column_is_not_taken_for_ratings_unasked():
    path = write("a.csv", "source,candidate,Score\na,b,70\nc,d,20\n")
    with pytest.raises(ValueError, match=r"may be a model's output.*rating_column='Score'"):
        Labelling().read(path)
    assert Labelling(rating_column="score").read(path)[0][0].rating == 70


@pytest.mark.parametrize(
    ("labels", "options", "expected"),
    [
        (["0", "1"], {"keep": ["0"]}, [True, False]),
        (["0.0", "1.0"], {"reverse": [1]}, [True, False]),
        (["ok", "bad"], {"keep": "OK"}, [True, False]),
        (["0", "1", "2"], {"keep": ["0"]}, [True, None, None]),
        (["0", "1"], {}, [False, True]),
    ],
)
def test_named_classes_override_the_usual_ones(labels, options, expected):
    path = write(
        "a.csv", delimited([("a", "b", n) for n in labels], ("source", "candidate", "label"))
    )
    assert [pair.keeps for pair in Labelling(**options).read(path)[0]] == expected


def test_control_files_are_read_like_any_other():
    rated = write("a.csv", "x,y,rating\na,b,70\nc,d,20\n")
    same = write("same.csv", "x,y,Split\na,a,TEST\nb,b,train\n")
    other = write("other.csv", "source,candidate\na,z\n")
    options = {"reference_column": "x", "prediction_column": "y", "split": "test", "resamples": 5}
    report = audit(rated, lambda a, b: range(len(a)), identical=same, unrelated=other, **options)
    assert report["identical"]["pairs"] == report["unrelated"]["pairs"] == 1


def test_a_run_that_repeats_its_sources_is_not_scored_against_itself(cli, tiny, tmp_path):
    (tmp_path / "s.csv").write_text("id,source\n1,The old bridge shut.\n2,A dog ran off.\n")
    rows = "1,The old bridge shut.,It has been closed.\n2,A dog ran off.,The dog has gone.\n"
    (tmp_path / "run.csv").write_text(f"id,source,answer\n{rows}")
    command = "score", "--references", "s.csv", "--predictions", "run.csv", "--model", tiny
    assert "'answer' and 'source'. Name one with --prediction-column" in cli(*command).err
    assert "It has been closed." in cli(*command, "--prediction-column", "answer").out


def test_one_tables_rows_are_named_by_their_id(cli, tiny, tmp_path):
    (tmp_path / "a.csv").write_text("key,source,rewrite\nk7,A cat.,A dog.\n")
    assert "\nk7 " in cli("score", "a.csv", "--id", "key", "--model", tiny).out


def test_rows_with_no_cluster_stand_alone(scorer):
    texts = [f"The cat sat {n}." for n in range(6)]
    systems = {"a": texts, "b": texts[::-1]}
    with pytest.warns(UserWarning) as caught:
        compare(texts, systems, scorer, resample_by=["x", "x", "", " ", None, float("nan")])
    said = " ".join(str(warning.message) for warning in caught)
    assert "no label for 4 rows" in said and "With 5 clusters" in said


def test_a_first_row_of_sentences_is_no_header():
    rows = [("The café opens at nine; it shuts at five.", "It is open all day."), ("A b.", "C d.")]
    pd.DataFrame(rows).to_csv("a.csv", sep=";", header=False, index=False, encoding="cp1252")
    with pytest.raises(ValueError, match=r"'column 1', 'column 2'.*no header.*header_row=1"):
        open_pairs("a.csv")
    pairs = open_pairs("a.csv", Reading(reference_column="column 1", prediction_column="column 2"))
    assert [(i.row.references[0], i.row.prediction) for i in pairs.read()] == rows
    assert "no header" in " ".join(pairs.notes)


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.xlsx"])
@pytest.mark.parametrize("gapped", [[("", "It sat.")], [("It sat.", ""), ("", "It lay.")]])
@pytest.mark.parametrize("second", ["It went.", "It ran."])
def test_a_first_pair_with_an_empty_cell_is_no_title(name, gapped, second):
    frame = pd.DataFrame(rows := [*gapped, ("It ran.", second), ("It ate.", "It fed.")])
    if name == "a.xlsx":
        frame.to_excel(name, header=False, index=False)
    else:
        frame.to_csv(name, sep="," if name == "a.csv" else "\t", header=False, index=False)
    pairs = open_pairs(name, Reading(reference_column="column 1", prediction_column="column 2"))
    assert texts(pairs) == rows and "no header" in " ".join(pairs.notes)


def test_rows_above_a_doubtful_header_are_not_skipped_in_silence():
    table = open_table(write("a.csv", ";cat\nbig dog;large dog\nhat;cap\n"))
    assert "above it is skipped. With no header, use header_row=0" in " ".join(table.source.notes)
    with pytest.raises(ValueError, match=r"line 1: found 1 field.*'My study'"):
        list(open_table(write("b.csv", "My study\nIt ran.;It went.\nIt ate.;It fed.\n")).records())


@pytest.mark.parametrize(
    "header", ["No.;Before;After", "Ref. no.;Old;New", "#;Text before the edit;Text after the edit"]
)
def test_unusual_names_are_still_a_header(header):
    row = "The old bridge over the river was shut for a week in May."
    Path("a.csv").write_text(f"{header}\n1;{row};{row}\n")
    assert open_table("a.csv").columns == header.split(";")


@pytest.mark.parametrize("header", ["", "output\n"])
@pytest.mark.parametrize("quoted", [False, True])
@pytest.mark.parametrize(
    "lines",
    [
        ["The cat, a pet, sat.", "It ran.", "It costs $1,200; that is a lot."],
        ["It rained, so we left.", "We ate, and then slept."],
        ["It ran off.", '"Stop," he said.'],
        [*["It ran off."] * 50, "Well, no."],
    ],
)
def test_one_column_with_commas(lines, quoted, header):
    body = pd.Series(lines).to_csv(index=False, header=False) if quoted else "\n".join(lines)
    Path("a.csv").write_text(header + body)
    side = open_side("a.csv", "prediction", Reading())
    assert [item.row.prediction for item in join_pairs([side], side).read()] == lines


def test_a_table_with_a_short_row_is_not_taken_for_one_column():
    Path("a.csv").write_text("id, output\n1, it ran\n2\n")
    with pytest.raises(ValueError, match="line 3: found 1"):
        list(open_table("a.csv").records())


def test_two_writers_of_one_file_never_mix():
    with replacing(target := Path("out.txt")) as one:
        one.write_text("the first, which is longer")
        with replacing(target) as other:
            other.write_text("the second")
        assert target.read_text() == "the second"
    assert target.read_text() == "the first, which is longer"
    assert list(Path().iterdir()) == [target]


def test_a_group_needs_a_file_to_audit(cli, tiny):
    run = cli("audit", "--by", "g", "--model", tiny)
    assert run.status == 1 and "--by" in run.err


def test_an_internal_error_says_how_to_get_its_traceback(cli, monkeypatch):
    monkeypatch.setattr("meaningbert.cli.checkpoints.run", lambda args: len(5))
    assert "MEANINGBERT_DEBUG=1" in cli("checkpoints").err
    monkeypatch.setenv("MEANINGBERT_DEBUG", "1")
    with pytest.raises(TypeError):
        cli("checkpoints")
