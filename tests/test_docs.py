"""Runs the examples in the docs."""

import re
import shlex

import pytest
from doc_examples import PAGES, ROOT, blocks

# These pages' examples need a server or a cluster, so they run in the tests that have one.
ELSEWHERE = {
    "demo": "test_demo.py",
    "hints": "test_hints.py",
    "files": "test_corpus.py",
    "service": "test_service.py",
    "frameworks": "test_frameworks.py",
}


def test_no_python_escapes_being_run():
    for page in PAGES:
        assert not re.search(r"^(from|import) ", "".join(blocks(page, "text")), re.MULTILINE), page
    for name, tests in ELSEWHERE.items():
        assert f'"docs/{name}.md"' in (ROOT / "tests" / tests).read_text("utf-8")


@pytest.mark.parametrize(
    "page",
    [p for p in PAGES if blocks(p, "python") and p.stem not in ELSEWHERE],
    ids=lambda p: p.parent.name + p.stem,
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
