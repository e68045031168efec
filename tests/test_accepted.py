"""An accepted finding excuses one change in one place."""

import json
import re
import shutil
from pathlib import Path

import pytest
from test_document_files import write

from meaningbert import check

DOSES = "# Adults\n\nTake {} mg.\n\n# Children\n\nTake {} mg.\n"
ROWS = "|Plan|Fee|\n|-|-|\n|Basic|${}|\n|Basic|${}|\n"
OLD = "# Fees\n\nThe fee is $40.\n\nPay by 3 May.\n"
NEW = OLD.replace("40", "60")


@pytest.fixture
def checked(cli, judges):
    return lambda *arguments: cli("check", *arguments, *judges, "--accepted", "ok.json")


def entries():
    return json.loads(Path("ok.json").read_text())["accepted"]


def steps(*names):
    return "".join(f"{n}. {name} the pan.\n" for n, name in enumerate(names, 1))


@pytest.mark.parametrize(
    ("source", "accepted", "later"),
    [
        (DOSES.format(10, 10), DOSES.format(20, 10), DOSES.format(10, 20)),
        (DOSES.format(10, 10), DOSES.format(20, 10), DOSES.format(20, 20)),
        (ROWS.format(5, 5), ROWS.format(6, 5), ROWS.format(5, 6)),
        (steps("Wash", "Dry", "Oil"), steps("Dry", "Wash", "Oil"), steps("Oil", "Wash", "Dry")),
        ("It is shut.", "It is shut shut shut.", "It is shut shut shut shut."),
    ],
)
def test_an_entry_excuses_no_other_place(checked, source, accepted, later):
    write({"a.md": source, "b.md": accepted})
    assert checked("a.md", "b.md", "--accept-all").status == 0
    write({"b.md": f"\n\n{accepted}\n"})
    assert checked("a.md", "b.md").status == 0
    write({"b.md": later})
    assert checked("a.md", "b.md").status == 3


def test_an_entry_excuses_no_other_row_or_file(checked):
    Path("a.csv").write_text("source,rewrite\nHi Al. Pay $5.,Hi Al. Pay $6.\n")
    checked("a.csv", "--accept-all")
    Path("b.csv").write_text("source,rewrite\nHi Bo. Pay $5.,Hi Bo. Pay $6.\n")
    write({"a.md": OLD, "b.md": NEW, "c.md": OLD, "d.md": NEW, "later.md": NEW})
    checked("a.md", "b.md", "--accept-all")
    runs = [["a.csv"], ["b.csv"], ["a.md", "later.md"], ["c.md", "d.md"]]
    assert [checked(*own).status for own in runs] == [0, 3, 0, 3]


def test_an_entry_lapses_with_the_text_that_it_relied_on(checked):
    gate, dogs = "The gate is locked at night.\n\n", "Dogs must stay on a lead."
    rest = "".join(f"Plot {n} has a shed.\n\n" for n in range(6))
    source, elsewhere = (
        f"{gate}{dogs}\n\n{rest}Keep dogs on a lead, please.",
        "Keep dogs on a lead, please.",
    )
    write({"a.md": source, "b.md": source.replace(dogs, "")})
    strict = "a.md", "b.md", "--max-risk", "0"  # by default the later sentence settles the doubt
    assert "Left out: “Dogs must" in checked(*strict, "--accept-all").out
    write({"b.md": source.replace(dogs, "").replace(elsewhere, "")})
    assert re.search(r"dropped: Left out: “Dogs must", checked(*strict).out)


def test_accepting_erases_nothing_and_a_folders_entries_hold_for_a_file_alone(checked):
    write(
        {
            f"{side}/{n}.md": text
            for side, text in (("old", OLD), ("new", NEW))
            for n in ("a", "x/a")
        }
    )
    assert "--accept-all" in checked("old", "new").err
    assert checked("old", "new", "--accept-all").status == 0
    saved = json.loads(Path("ok.json").read_text()) | {"owner": "Legal"}
    saved["accepted"][0]["note"] = "Agreed in May."
    Path("ok.json").write_text(json.dumps(saved))
    shutil.copytree("new", "copy")
    assert checked("old/x/a.md", "new/x/a.md").status == checked("old", "copy").status == 0
    checked("old", "new", "--accept-all", "--allow", "quantity")
    assert json.loads(Path("ok.json").read_text()) == saved
    write({"new/x/a.md": NEW.replace("3 May", "4 May")})
    assert checked("old/x/a.md", "new/x/a.md", "--accept-all").status == 0
    assert len(entries()) == 3 and all(own in entries() for own in saved["accepted"])
    assert checked("old", "new").status == 0
    Path("ok.json").write_text('{"format": 3}')
    assert "Upgrade" in checked("old", "new", "--accept-all").err


def test_one_finding_is_accepted_by_the_id_that_every_output_shows(cli, judges, checked):
    write({"a.md": OLD, "b.md": NEW.replace("3 May", "4 May")})
    command = "check", "a.md", "b.md", *judges
    fee, day = (own["id"] for own in json.loads(cli(*command, "--json").out)["findings"][0])
    files = "--junit", "r.xml", "--report", "r.html", "--output", "o.csv"
    outputs = [cli(*command, *files).out, cli(*command, "--format", "github").out]
    for text in (*outputs, *(Path(name).read_text() for name in files[1::2])):
        assert fee in text and day in text
    assert "No finding has the id 0000" in checked("a.md", "b.md", "--accept", fee, "0000").err
    assert not Path("ok.json").exists()
    write({"a.md": f"Hello all.\n\n{OLD}", "b.md": "Hello all.\n\n" + Path("b.md").read_text()})
    run = checked("--accept", fee, "a.md", "b.md", "--why", "The board agreed.")
    assert (
        run.status == 3 and "quantity (accepted): $40" in run.out and "quantity: 3 May" in run.out
    )
    assert [(own["id"], own["why"]) for own in entries()] == [(fee, "The board agreed.")]


def test_an_entry_of_the_first_format_excuses_one_finding_and_gains_its_place(checked):
    released = Path(__file__).with_name("release") / "a471f83" / "accepted-folders.json"
    shutil.copy(released, "ok.json")
    write({"old/doses.md": DOSES.format(10, 10), "new/doses.md": DOSES.format(20, 20)})
    assert checked("old", "new").out.count("(accepted)") == 1
    assert checked("old/doses.md", "new/doses.md").out.count("(accepted)") == 1
    checked("old", "new", "--accept-all")
    assert [own.get("where") for own in entries()[:2]] == [["Adults"] * 2, ["Children"] * 2]
    assert entries()[2:] == json.loads(released.read_text())["accepted"][1:]


def test_python_takes_the_accepted_file(checked, bundled, nli):
    checked("--text", OLD, NEW, "--accept-all")
    rewrites = [NEW, NEW + "\nCats pay $9."]
    result = check([OLD] * 2, rewrites, bundled, nli_model=nli, accepted="ok.json")
    assert result.passed == [True, False] and result.findings[0][0].accepted
    assert result.feedback[0] == "" and "Rewrite: Cats pay $9." in result.feedback[1]
