"""How the demo reads uploads and what its pickers start on, with no browser and no model."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from meaningbert.demo.controls import CONTROLS, controls_among
from meaningbert.demo.preselection import likely_comparison, likely_id, likely_pair
from meaningbert.demo.uploads import open_pasted, open_upload
from meaningbert.files.table import Reading

CELLS = {"#": "{n}", "code": "AB-10{n}", "same": "7", "word": "news", "": "The cat ran {n} times."}


@pytest.fixture
def table(tmp_path):
    """From "NAME=COLUMN,COLUMN:KIND", where a kind is a key of CELLS. A bare name has lines."""

    def opened(description):
        name, _, header = description.partition("=")
        columns = [column.partition(":") for column in header.split(",")]
        lines = [",".join(column for column, _, _ in columns)] * bool(header)
        lines += [",".join(CELLS[kind].format(n=n) for _, _, kind in columns) for n in range(4)]
        (tmp_path / name).write_text("\n".join(lines))
        return open_upload(tmp_path / name, Reading(), one_side=True)

    return opened


@pytest.mark.parametrize(
    "header, expected",
    [
        ("id:#,source,answer", ("source", "answer")),
        ("answer,topic:word,original", ("original", "answer")),
        ("text,rewrite", ("text", "rewrite")),
        ("source:word,rewrite:word", ("source", "rewrite")),
        ("id:#,source,target,answer", ("source", None)),
        ("source,output,edited", ("source", None)),
        ("source,target,prediction:word", ("source", None)),
        ("source,reference,prediction", (None, "prediction")),
        ("original,reference", (None, None)),
        ("After,Before", (None, None)),
        ("Reference:#,Before,After", (None, None)),
        ("Reference:code,Original,Rewrite", ("Original", "Rewrite")),
        ("Reference:#,Rewrite", (None, "Rewrite")),
        ("source:word,text,rewrite", ("text", "rewrite")),
        ("source,output:#", ("source", None)),
    ],
)
def test_a_column_is_preselected_only_if_no_other_could_be_meant(table, header, expected):
    assert likely_pair(table(f"a.csv={header}")) == expected


@pytest.mark.parametrize(
    "files, source, systems",
    [
        ("a.csv=id:#,source,answer b.csv=id:#,source,answer", "a.csv source", "a.csv b.csv"),
        ("a.csv=source,target,answer b.csv=source,target,answer", "a.csv source", ""),
        ("a.csv=source,answer b.csv=source,answer s.csv=source", "s.csv source", "a.csv b.csv"),
        ("a.csv=source,answer b.csv=source,output", "a.csv source", "a.csv b.csv"),
        ("set.csv=source,simple a.csv=simple b.csv=simple", "set.csv source", "a.csv b.csv"),
        (
            "set.csv=source,target a.csv=source,output b.csv=source,output",
            "set.csv source",
            "a.csv b.csv",
        ),
        ("set.csv=original,reference a.csv=simplified b.csv=simplified", None, "a.csv b.csv"),
        ("a.txt test.src b.txt", "test.src text", "a.txt b.txt"),
        ("a.txt b.txt c.txt", None, ""),
        ("sources.txt references.txt a.txt b.txt", None, ""),
        ("all.csv=n:#,source,x,y", "all.csv source", "all.csv all.csv"),
        ("all.csv=n:#,w,x,y", None, ""),
    ],
)
def test_what_a_comparison_starts_on(table, files, source, systems):
    home, runs = likely_comparison([table(own) for own in files.split()])
    assert (home and f"{home[0].name} {home[1]}") == source
    assert [own.name for own, _ in runs] == systems.split()


@pytest.mark.parametrize(
    "headers, expected",
    [
        (["id:#,source"], "id"),
        (["doc_id:same,source"], None),
        (["id:#,doc_id:same,source"], "id"),
        (["id:#,doc_id:code,source"], None),
        (["id:#,source", "id:same,source"], None),
    ],
)
def test_only_a_unique_id_is_preselected(table, headers, expected):
    assert likely_id([table(f"{n}.csv={own}") for n, own in enumerate(headers)]) == expected


SENTENCE = st.sampled_from(["The cat sat on it.", "It ran off.", "Did it rain?", "We met at noon."])
GAPPED = st.tuples(SENTENCE, st.just("")) | st.tuples(st.just(""), SENTENCE)


@given(
    st.lists(GAPPED, min_size=1, max_size=2),
    st.lists(st.tuples(SENTENCE, SENTENCE), min_size=2, max_size=4),
    st.sampled_from("\t;"),
)
def test_no_row_vanishes_for_an_empty_cell(tmp_path_factory, gapped, whole, delimiter):
    folder, text = tmp_path_factory.mktemp("rows"), "\n".join(map(delimiter.join, gapped + whole))
    (folder / "a.csv").write_text(text)
    for own in (open_pasted(text, Reading(), folder), open_upload(folder / "a.csv", Reading())):
        assert [tuple(values.values()) for _, values in own.records()] == gapped + whole
        assert likely_pair(own) == ("column 1", "column 2")


def test_a_title_is_skipped_only_above_what_is_plainly_a_header(tmp_path):
    def pasted(text):
        return open_pasted(text, Reading(), tmp_path).header_row

    assert pasted("\tcat\nbig dog\tlarge dog\nhat\tcap") == 0
    assert pasted("My study\nsource\trewrite\nIt ran.\tIt went.") == 2
    assert pasted("\nAvant\tAprès\nIt ran.\tIt went.") == 2
    (tmp_path / "a.csv").write_text("My study;\nAvant;Après\nIt ran.;It went.", "utf-8")
    assert open_upload(tmp_path / "a.csv", Reading()).header_row == 2


@given(st.sets(st.sampled_from(list(CONTROLS))), st.sampled_from(list(CONTROLS)))
def test_a_message_names_only_a_control_that_is_there(present, name):
    said = controls_among(present)(name, None)
    named = {own for own, label in CONTROLS.items() if f"“{label}”" in said}
    assert named <= present and (named or name not in present)
