"""Runs the examples in the docs."""

import re
import shlex

import pytest
from conftest import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("metrics/*/*.md"))]


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE
    )


@pytest.mark.parametrize(
    "page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.parent.name + p.stem
)
def test_python_examples(page, request, monkeypatch):
    monkeypatch.chdir(ROOT)
    namespace = {}
    for code in blocks(page, "python"):
        if '"large"' in code:  # the published weights may be out of reach
            request.getfixturevalue("hub")
        assert "assert" in code or '"large"' in code
        exec(code, namespace)


def test_the_readmes_first_command_prints_what_it_shows(cli, monkeypatch):
    monkeypatch.chdir(ROOT)
    monkeypatch.setenv("COLUMNS", "110")
    command = blocks(PAGES[0], "bash")[0].strip().rpartition("meaningbert ")[2]
    output = cli(*shlex.split(command)).out
    shown = blocks(PAGES[0], "console")[0].strip().splitlines()
    assert [line.rstrip() for line in output.splitlines()[: len(shown)]] == shown


def test_links_lead_somewhere():
    for page in [*PAGES, ROOT / "CONTRIBUTING.md"]:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
