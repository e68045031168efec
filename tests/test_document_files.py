"""`check` on whole documents. pandoc made documents/*.docx, and LibreOffice the PDFs from them."""

import json
import shutil
import zipfile
import zlib
from pathlib import Path

import pandas as pd
import pypdfium2
import pytest
from playwright.sync_api import expect, sync_playwright

from meaningbert import check
from meaningbert.checking.sentences import read_sentences
from meaningbert.files.documents.reading import read_document

FILES = Path(__file__).with_name("documents")
OLD = "# Fees\n\nThe fee is $40.\n\nPay by 3 May.\n"
NEW = OLD.replace("40", "60")


def sentences_of(name):
    found = read_sentences(read_document(FILES / name).text.replace("’", "'"))
    return [(own.text, own.block.kind, [parent.text for parent in own.parents]) for own in found]


def with_body(path, body):
    with zipfile.ZipFile(FILES / "tracked.docx") as old, zipfile.ZipFile(path, "w", 8) as new:
        for name in old.namelist():
            new.writestr(
                name, body(old.read(name)) if name == "word/document.xml" else old.read(name)
            )
    return path


@pytest.mark.parametrize("name", ["before.docx", "before.pdf"])
def test_word_and_pdf_give_the_sentences_of_the_markdown_they_were_made_from(name):
    assert sentences_of(name) == sentences_of("before.md")
    assert (
        "Borough Council"
        in pypdfium2.PdfDocument(FILES / "before.pdf")[0].get_textpage().get_text_range()
    )


def test_tracked_changes_are_accepted(tmp_path):
    moved = b"""MOVED</w:t></w:r><w:moveFrom w:id="8" w:author="A"><w:r><w:t> away</w:t></w:r>
    </w:moveFrom><w:moveTo w:id="9" w:author="A"><w:r><w:t xml:space="preserve"> here</w:t></w:r>
    </w:moveTo><w:r><w:t>"""
    text = read_document(
        with_body(tmp_path / "a.docx", lambda xml: xml.replace(b"MOVED", moved))
    ).text
    found = [own.text for own in read_sentences(text)]
    assert found == [
        "The fee is $40 a year.",
        "Keep 10^3 copies.",
        "MOVED here",
        "Plan: A | B, Note: x",
    ]


def test_files_that_cannot_be_read_say_why(cli, tmp_path):
    from PIL import Image

    Image.new("L", (300, 300)).save("scan.pdf")
    Path("cut.pdf").write_bytes((FILES / "before.pdf").read_bytes()[:3000])
    Path("cut.docx").write_bytes((FILES / "before.docx").read_bytes()[:3000])
    Path("locked.docx").write_bytes(b"\xd0\xcf\x11\xe0" + bytes(600))
    Path("huge.pdf").write_bytes(b"%PDF-1.4\nstream\n" + zlib.compress(bytes(201 << 20), 1))
    with_body(tmp_path / "huge.docx", lambda xml: xml + b" " * (201 << 20))
    shutil.copy(FILES / "locked.pdf", ".")
    causes = {"scan.pdf": "OCR", "cut.pdf": "damaged", "cut.docx": "damaged", "huge.pdf": "200 MB"}
    causes |= {"huge.docx": "200 MB", "locked.docx": "encrypted", "locked.pdf": "encrypted"}
    for name, cause in causes.items():
        run = cli("check", FILES / "before.md", name)
        assert run.status == 1 and name in run.err and cause in run.err


def test_a_document_or_a_table_in_the_wrong_place_gets_the_right_command(cli):
    for name in ("before.docx", "before.pdf", "before.md", ""):
        assert "meaningbert check OLD NEW" in cli("score", FILES / name).err
    Path("a.csv").write_text("text\nIt rains.\n")
    assert "--references a.csv --predictions a.csv" in cli("check", "a.csv", "a.csv").err


def test_word_against_pdf_in_a_browser(cli, judges, tmp_path):
    run = cli("check", FILES / "before.docx", FILES / "after.pdf", *judges, "--report", "r.html")
    for message in (
        "$15 became $25",
        "“may” became “will”",
        "moved from “Covered” to “Not covered”",
    ):
        assert run.status == 3 and message in run.out
    assert "Left out: “and it cannot be refunded" in run.out and "Residents" not in run.out
    with sync_playwright() as playwright:
        path = shutil.which("chromium") or shutil.which("google-chrome")
        page = playwright.chromium.launch(executable_path=path).new_page()
        page.goto((tmp_path / "r.html").as_uri())
        assert "risk" in page.locator(".ranked li").last.inner_text()
        page.get_by_role("link", name="$15 became $25").click()
        expect(page.locator(".section:has(:target) mark").first).to_have_text("$15")
        expect(page.locator(".section:has(:target) table")).to_have_count(2)
        page.uncheck("#show-changed")
        expect(page.locator(".ranked li:visible", has_text="moved")).to_have_count(0)
        expect(page.locator(".ranked li:visible", has_text="$15")).to_have_count(1)


def test_the_report_keeps_text_as_text(cli, judges):
    text = "[Pay](javascript:go()) $5 <img src=http://127.0.0.1:9/x onerror=go()> `<script>`"
    Path("a.md").write_text(text)
    Path("b.html").write_text(text.replace("5", "6"))
    assert cli("check", "a.md", "b.html", *judges, "--report", "r.html").status == 3
    assert not any(tag in Path("r.html").read_text() for tag in ("<script", "<img", 'href="java'))


def test_folders_and_accepted_findings(cli, judges):
    for name, text in {"old/a/fees.md": OLD, "new/a/fees.txt": NEW, "old/gone.md": OLD}.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    command = "check", "old", "new", *judges, "--accepted", "ok.json"
    assert "--accept-all" in cli(*command).err
    run = cli(*command[:-2], "--output", "o.csv")
    assert "new/a/fees.txt:3: quantity: $40 became $60" in run.out
    assert "old/gone.md has no partner" in run.out and pd.read_csv("o.csv").risk.tolist() == [1, 1]
    assert cli(*command, "--accept-all").status == 0
    saved = json.loads(Path("ok.json").read_text())
    assert (saved["format"], [e["file"] for e in saved["accepted"]]) == (
        1,
        ["a/fees.txt", "gone.md"],
    )
    edits = {NEW.replace("Fees\n", "Fees\n\n\n"): 0, NEW.replace("3 May", "4 May"): 3}
    for text, status in (edits | {NEW.replace("60", "70"): 3}).items():
        Path("new/a/fees.txt").write_text(text)
        run = cli(*command)
        assert run.status == status and ("quantity (accepted)" in run.out) == ("60" in text)
    Path("ok.json").write_text('{"format": 2}')
    assert "Upgrade" in cli(*command, "--accept-all").err


def test_python_takes_the_accepted_file(cli, judges, bundled, nli):
    cli("check", "--text", OLD, NEW, *judges, "--accepted", "ok.json", "--accept-all")
    result = check(
        [OLD] * 2, [NEW, NEW + "\nCats pay $9."], bundled, nli_model=nli, accepted="ok.json"
    )
    assert (
        result.passed == [True, False] and result.findings[0][0].accepted and result.risks[0] < 0.6
    )


def test_explain_takes_documents(cli, judges):
    run = cli("explain", FILES / "tracked.docx", FILES / "tracked.docx", *judges, "--json")
    assert {group["verdict"] for group in json.loads(run.out)["groups"]} == {"kept"}
