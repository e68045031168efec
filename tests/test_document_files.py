"""`check` on whole documents. pandoc made documents/*.docx, and LibreOffice the PDFs from them.

A language model wrote the pairs in documents/differ and documents/same.
"""

import json
import os
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest
from made_documents import lines, paragraph, pdf_file, picture, word_file
from playwright.sync_api import expect, sync_playwright

FILES = Path(__file__).with_name("documents")
OLD = "# Fees\n\nThe fee is $40.\n\nPay by 3 May.\n"


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


@pytest.mark.parametrize(
    "folder", [*sorted(FILES.glob("differ/*")), *sorted(FILES.glob("same/*"))], ids=lambda p: p.name
)
def test_one_changed_fact_fails_and_another_form_passes(folder, cli, judges):
    paths = [next(folder.glob(f"{name}.*")) for name in ("before", "after")]
    run = cli("check", *paths, *judges)
    assert run.status == {"differ": 3, "same": 0}[folder.parent.name], run.out


def test_a_document_or_a_table_in_the_wrong_place_gets_the_right_command(cli):
    for name in ("before.docx", "before.pdf", "before.md", ""):
        assert "meaningbert check OLD NEW" in cli("score", FILES / name).err
    Path("a.csv").write_text("text\nIt rains.\n")
    assert "--references a.csv --predictions a.csv" in cli("check", "a.csv", "a.csv").err


@pytest.mark.slow
def test_word_against_pdf_in_a_browser(cli, judges, tmp_path):
    run = cli("check", FILES / "before.docx", FILES / "after.pdf", *judges, "--report", "r.html")
    for message in ("$15 became $25", "“may” became “will”", "from “Covered” to “Not covered”"):
        assert run.status == 3 and message in run.out
    assert "Left out: “and it cannot be refunded" in run.out and "Residents" not in run.out
    parts = [
        f"# {name}\n\n{name} cost ${n}.\n\n" for n, name in enumerate(["Vans", "Cars", "Bikes"])
    ]
    write({"a.md": "".join(parts), "b.md": "".join(parts[1:] + parts[:1]).replace("$0", "$9")})
    cli("check", "a.md", "b.md", *judges, "--report", "moved.html")
    with sync_playwright() as playwright:
        path = shutil.which("chromium") or shutil.which("google-chrome")
        page = playwright.chromium.launch(executable_path=path).new_page()
        page.goto((tmp_path / "r.html").as_uri())
        for text in page.locator(".ranked li").all_inner_texts():
            assert "risk" in text
        page.get_by_role("link", name="$15 became $25").click()
        expect(page.locator(":target")).to_have_text("$25")
        expect(page.locator(".section:has(:target) table")).to_have_count(2)
        page.uncheck("#show-changed")
        expect(page.locator(".ranked li:visible", has_text="moved")).to_have_count(0)
        expect(page.locator(".ranked li:visible", has_text="$15")).to_have_count(1)
        page.goto((tmp_path / "moved.html").as_uri())
        expect(page.locator(".section:has(.moved) h3")).to_have_text(["Vans", "Vans"])


def test_the_report_keeps_tables_and_lists_as_they_are(cli, judges, tmp_path):
    wide = "|" + "|".join(f"Heading number {n}" for n in range(7)) + "|\n" + "|-" * 7 + "|\n"
    wide += "|" + "|".join(f"Incomprehensibilities {n}" for n in range(7)) + "|\n\n"
    steps = "".join(f"{n}. Fill box {n} with {n + 100} nails.\n" for n in range(1, 81))
    text = f"{wide}|A|B|\n|-|-|\n|x|y|\n\n{steps}\nThen rest.\n\n81. Close the lid.\n"
    write({"a.md": text, "b.md": text.replace("170 nails", "999 nails")})
    cli("check", "a.md", "b.md", *judges, "--report", "r.html")
    with sync_playwright() as playwright:
        path = shutil.which("chromium") or shutil.which("google-chrome")
        page = playwright.chromium.launch(executable_path=path).new_page()
        page.goto((tmp_path / "r.html").as_uri())
        expect(page.locator(".section table")).to_have_count(4)
        expect(page.locator(".item", has_text="Close").first).to_have_attribute("data-label", "81.")
        assert page.locator(".section > div").evaluate_all(
            "sides => sides.every(side => side.scrollWidth <= side.clientWidth)"
        )
        page.get_by_role("link", name="170 became 999").click()
        expect(page.locator(":target")).to_have_text("999")
        expect(page.locator(":target")).to_be_in_viewport()
        page.uncheck("#show-quantity")
        assert page.locator(".notes").bounding_box()["height"] == 0


def test_the_report_keeps_text_as_text(cli, judges):
    text = "[Pay](javascript:go()) $5 <img src=http://127.0.0.1:9/x onerror=go()> `<script>`"
    write({"a.txt": text, "b.md": text.replace("5", "6")})
    assert cli("check", "a.txt", "b.md", *judges, "--report", "r.html").status == 3
    assert not any(tag in Path("r.html").read_text() for tag in ("<script", "<img", 'href="java'))


def test_every_output_says_what_was_not_read(cli, judges):
    word_file("a.docx", paragraph("Go on.", picture()), image=b"1")
    word_file("c.docx", paragraph("Go on.", picture()), image=b"2")
    write({"b.md": "Go on. ![](a.png)"})
    files = "--junit", "r.xml", "--report", "r.html", "--output", "o.csv"
    run = cli("check", "a.docx", "b.md", *judges, *files)
    said = "Not compared: picture (1 in the source), picture (1 in the rewrite)."
    assert run.status == 0 and f"The document passes. {said}" in run.out
    for text in (
        *(Path(name).read_text() for name in files[1::2]),
        cli("explain", "a.docx", "b.md", *judges).out,
    ):
        assert said in text
    (parts,) = json.loads(cli("check", "a.docx", "b.md", *judges, "--json").out)["unread"]
    assert [(own["kind"], own["state"]) for own in parts] == [("picture", "not compared")] * 2
    statuses = [
        cli("check", "a.docx", "c.docx", *judges, *more).status
        for more in ([], ["--allow", "unread"])
    ]
    assert statuses == [3, 0]


def test_a_finding_in_a_pdf_names_its_page_and_heading(cli, judges):
    from made_documents import text_at

    for name, fee in (("a.pdf", 5), ("b.pdf", 6)):
        pdf_file(
            name,
            lines("Read all of this first."),
            text_at(72, 730, "Fees", 18) + lines(f"Pay ${fee}."),
        )
    assert "$5 became $6 (page 2, under “Fees”)" in cli("check", "a.pdf", "b.pdf", *judges).out


def test_a_folder_loses_no_file_and_no_verdict(cli, judges):
    odd = os.fsdecode(b"caf\xe9.md")
    write({f"old/{name}": OLD for name in ("a/fees.md", "gone.md", "same.md", "link/in.md", odd)})
    write(
        {
            "new/a/fees.txt": OLD.replace("40", "60"),
            "new/same.md": OLD,
            f"new/{odd}": OLD + "\nGo.\n",
        }
    )
    write({"away/in.md": OLD.replace("3 May", "4 May"), "old/x.rtf": "1", "new/x.rtf": "2"})
    write({f"{side}/{name}": "1" for side in ("old", "new") for name in ("bad.docx", "logo.png")})
    Path("new/link").symlink_to("../away")
    Path("new/a/round").symlink_to("..")
    run = cli(
        "check",
        "old",
        "new",
        *judges,
        "--output",
        "o.csv",
        "--junit",
        "r.xml",
        "--report",
        "r.html",
    )
    for message in (
        "new/a/fees.txt:3: quantity: $40 became $60",
        "new/link/in.md:5: quantity: 3 May became 4 May",
        "old/gone.md has no partner",
        "unread: old/bad.docx is damaged",
        "unread: new/x.rtf has changed",
        "1 of 7 documents pass",
    ):
        assert run.status == 3 and message in run.out
    cases = {
        own.get("file"): own.get("line") for own in ElementTree.parse("r.xml").iter("testcase")
    }
    assert cases["new/a/fees.txt"] == "3" and "new/caf\\xe9.md" in cases
    assert pd.read_csv("o.csv").passed.sum() == 1


def test_one_long_document_shows_progress(cli, judges, monkeypatch):
    monkeypatch.setattr("meaningbert.models.batching.QUIET_SECONDS", 0)
    write({"a.md": OLD, "b.md": OLD.replace("Pay by", "Settle it by")})
    assert "Scoring" in cli("check", "a.md", "b.md", *judges).err


def test_explain_takes_documents(cli, judges):
    run = cli("explain", FILES / "tracked.docx", FILES / "tracked.docx", *judges, "--json")
    assert {group["verdict"] for group in json.loads(run.out)["groups"]} == {"kept"}
