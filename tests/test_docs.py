"""Runs the examples in the docs."""

import itertools
import re
import shlex
import shutil

import pytest
from doc_examples import PAGES, ROOT, blocks, shown_runs

# These pages' examples need a server or a cluster, so they run in the tests that have one.
ELSEWHERE = {
    "demo": "test_demo.py",
    "evaluate": "test_paper_table.py",
    "hints": "test_hints.py",
    "large-corpora": "test_corpus.py",
    "service": "test_service.py",
    "test-frameworks": "test_frameworks.py",
}


def case(page, code):
    """`check` and the reward load their default, which is large."""
    is_large = re.search(r"\b(check|reward|assert_meaning_kept)\(|^check ", code, re.MULTILINE)
    return pytest.param(
        page, marks=pytest.mark.large_model(shared=True) if is_large else pytest.mark.slow
    )


def test_no_python_escapes_being_run():
    for page in PAGES:
        assert not re.search(r"^(from|import) ", "".join(blocks(page, "text")), re.MULTILINE), page
    for name, tests in ELSEWHERE.items():
        assert f'"docs/{name}.md"' in (ROOT / "tests" / tests).read_text("utf-8")


@pytest.mark.parametrize(
    "page",
    [
        case(p, "".join(own))
        for p in PAGES
        if (own := blocks(p, "python")) and p.stem not in ELSEWHERE
    ],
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


@pytest.mark.parametrize(
    "page",
    [case(p, "\n".join(dict(shown_runs(p)))) for p in PAGES if shown_runs(p)],
    ids=lambda p: p.stem,
)
def test_a_command_prints_what_its_page_shows(page, cli, monkeypatch):
    for folder in ("examples", "tests/documents"):
        shutil.copytree(ROOT / folder, folder)
    monkeypatch.setenv("COLUMNS", "100")
    for command, shown in shown_runs(page):
        output = cli(*shlex.split(command)).out
        words, printed = shown.split(), output.split()
        for word, own in zip(words, printed[: len(words)], strict=True):
            assert _is_close(word, own), output


def _is_close(shown, printed):
    """Another processor may round the last digit the other way."""
    parts = (re.split(r"(\d+\.\d+)", word) for word in (shown, printed))
    return all(
        a == b or (n % 2 and abs(float(a) - float(b)) < 1.5 / 10 ** len(a.partition(".")[2]))
        for n, (a, b) in enumerate(itertools.zip_longest(*parts, fillvalue="nan"))
    )


def test_links_lead_somewhere():
    for page in [*PAGES, ROOT / "CONTRIBUTING.md"]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M) if anchor else [""]
            anchors = [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]
            assert anchor in anchors, f"{page.name}: {path}#{anchor}"
