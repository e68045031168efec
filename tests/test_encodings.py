import json

import pytest
from pytest import approx
from tiny_models import plain_scores

from meaningbert.files.pairs import open_pairs
from meaningbert.files.table import Reading

WESTERN = [
    "It’s a café, really.",
    "It costs £5.",
    "Take 10 µg of the vitamin every morning with a glass of water.",
    "A naïve man kept the tablets at 20°C for the whole of the winter.",
    "The mayor of São Paulo paid €20 for the ticket to the museum.",
    "Add ½ cup of milk to the flour and stir it for a minute.",
    "Ångström’s law",
    "Take 10 µg daily.",
    "Señor Muñoz paid €20.",
    "½ cup ± 3",
    "“Go,” she said – twice…",
]
OTHERS = [
    ("Кошка сидит на ковре.", "cp1251"),
    ("猫がマットの上に座っている。", "cp932"),
    ("Plain text.", "utf-16"),
    ("Кошка сидит на ковре.", "utf-16"),
    ("It’s “new”.", "mac-roman"),
    ("The café on Rue Lévis closes at nine – on Sundays.", "mac-roman"),
    pytest.param(
        "Zoë paid £40 for the ticket.",
        "mac-roman",
        marks=pytest.mark.xfail(strict=True, reason="one letter is too little for chardet"),
    ),
]


def saved(folder, text, encoding, filler=0):
    content = "source\trewrite\n" + "A cat sat.\tA cat.\n" * filler + f"{text}\t{text}\n"
    (folder / "pairs.tsv").write_bytes(content.encode(encoding))
    return folder / "pairs.tsv"


@pytest.mark.parametrize("filler", [0, 20_000])
@pytest.mark.parametrize(("text", "encoding"), [*((t, "cp1252") for t in WESTERN), *OTHERS])
@pytest.mark.slow
def test_the_text_is_right_and_the_encoding_is_named(tmp_path, text, encoding, filler):
    pairs = open_pairs(saved(tmp_path, text, encoding, filler))
    assert list(pairs.read())[-1].row.prediction == text
    assert "read as" in pairs.notes[0] and "encoding=" in pairs.notes[0]


@pytest.mark.parametrize("text", [*WESTERN, "a+b ~{ab~} +AGE-", "é", "\x00"])
def test_utf8_needs_no_note(tmp_path, text):
    pairs = open_pairs(saved(tmp_path, text, "utf-8"))
    assert (next(pairs.read()).row.prediction, len(pairs.notes)) == (text, 1)


def test_a_byte_that_the_encoding_lacks_is_an_error(tmp_path):
    (tmp_path / "pairs.csv").write_bytes(
        "source,rewrite\nIt’s late.,Late.\n".encode() + b"caf\xc3,b"
    )
    with pytest.raises(ValueError, match="line 3: the byte 0xc3 is not utf-8"):
        list(open_pairs(tmp_path / "pairs.csv", Reading(encoding="utf-8")).read())


@pytest.mark.parametrize(("text", "encoding"), [("Już późno.", "cp1250"), ("Η γάτα.", "cp1253")])
def test_another_encoding_gets_the_note_and_can_be_named(tmp_path, text, encoding):
    path = saved(tmp_path, text, encoding)
    assert "name its encoding" in open_pairs(path).notes[0]
    assert next(open_pairs(path, Reading(encoding=encoding)).read()).row.prediction == text


def test_the_flag_overrides(cli, tiny, tmp_path):
    path = saved(tmp_path, "It’s “new”.", "mac-roman")
    run = cli("score", path, "--model", tiny, "--encoding", "mac-roman", "--json")
    expected = plain_scores(tiny, ["It’s “new”."], ["It’s “new”."])
    assert json.loads(run.out)["scores"] == approx(expected, abs=0.01) and "read as" not in run.err
    assert "Unknown --encoding klingon" in cli("score", path, "--encoding", "klingon").err
    assert "--encoding utf-16-le" in cli("score", saved(tmp_path, "A.", "utf-16-le")).err
    assert next(open_pairs(path, Reading(encoding="utf-16-le")).read()).row.prediction == "A."
