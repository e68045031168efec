"""`--report commented.docx`, read back by pandoc."""

import json
import re
import shutil
import subprocess
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pytest

pytestmark = pytest.mark.skipif(not shutil.which("pandoc"), reason="pandoc is not installed")

LETTER = """# Your permit

The fee is **only $4*0* a year**[^1]. {lost}
Pay by [3 May]{{.insertion author="A"}}[1 May]{{.deletion author="A"}}.

[Ask Legal.]{{.comment-start id="0" author="A"}}Bring a photo.[]{{.comment-end id="0"}}

| Permit | Price |
|--|--|
| Van | $15 |

[^1]: It rises by 2% each April.
"""


def pandoc(*arguments, given=""):
    command = ["pandoc", "--track-changes=all", "--wrap=none", *arguments]
    return subprocess.run(command, input=given, text=True, capture_output=True, check=True).stdout


def write_letter(name, text):
    pandoc("-f", "markdown-tex_math_dollars", "-o", name, given=text)


def formatted_letters(name):
    with zipfile.ZipFile(name) as archive:
        runs = ElementTree.fromstring(archive.read("word/document.xml")).findall(".//{*}r")
    return [
        (letter, [(own.tag, own.attrib) for own in run.findall("{*}rPr/*")])
        for run in runs
        for letter in "".join(run.itertext())
    ]


def test_each_finding_is_a_comment_on_its_words_and_all_else_stays(cli, judges):
    write_letter("a.docx", LETTER.format(lost="Dogs are not allowed. "))
    edited = LETTER.format(lost="").replace("$4*0*", "$6*0*").replace("$15", "$25")
    write_letter("b.docx", edited.replace("2%", "5%").replace("3 May", "4 May"))
    before = Path("b.docx").read_bytes()
    run = cli("check", "a.docx", "b.docx", *judges, "--report", "c.docx", "--json")
    assert run.status == 3 and Path("b.docx").read_bytes() == before
    page = pandoc("c.docx", "-t", "html")
    pattern = r'"comment-start" id="(\d+)"[^>]*>(.*?)</span>'
    pattern += r'(?=(.*?)<span class="comment-end" id="\1")'
    comments = {text: re.sub(r"<[^>]*>", "", on) for _, text, on in re.findall(pattern, page)}
    for start, words in (
        ("quantity: $40 became $60", "$60"),
        ("quantity: $15 became $25", "$25"),
        ("quantity: 3 May became 4 May", "4 May"),
        ("dropped: Left out: “Dogs are not allowed.”", "."),
        ("quantity: 2% became 5%", "1"),
        ("Ask Legal.", "Bring a photo."),
    ):
        (on,) = (comments[text] for text in comments if text.startswith(start))
        assert on.endswith(words)
    assert all(own["id"] in page for own in json.loads(run.out)["findings"][0])
    for changes in ("accept", "reject"):
        old, new = (
            pandoc(f"--track-changes={changes}", n, "-t", "html") for n in ("b.docx", "c.docx")
        )
        # pandoc moves a space out of bold text where a comment starts or ends.
        assert old == new.replace("</strong> <strong>", " ")
    assert formatted_letters("b.docx") == formatted_letters("c.docx")
    with zipfile.ZipFile("b.docx") as old, zipfile.ZipFile("c.docx") as new:
        changed = {name for name in new.namelist() if new.read(name) != old.read(name)}
    assert changed == {"word/document.xml", "word/comments.xml"}


def test_a_file_with_no_comments_gets_its_first(cli, judges):
    pair = Path(__file__).with_name("documents") / "differ" / "word-text-box"
    cli("check", pair / "before.docx", pair / "after.docx", *judges, "--report", "c.docx")
    assert "9 pm became 6 pm" in pandoc("c.docx", "-t", "html")


def test_inputs_are_safe_and_other_rewrites_get_an_error(cli):
    write_letter("a.docx", "Go.")
    Path("b.md").write_text("Go.")
    assert "also an input" in cli("check", "b.md", "a.docx", "--report", "a.docx").err
    assert "b.md is not one" in cli("check", "a.docx", "b.md", "--report", "c.docx").err
    assert "not one document" in cli("check", "--text", "a", "b", "--report", "c.docx").err
