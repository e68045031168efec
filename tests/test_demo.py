"""Drives the app of an exported Space, in headless Chromium and through its API."""

import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import gradio_client
import openpyxl
import pytest
from doc_examples import example
from playwright.sync_api import expect, sync_playwright
from pytest import approx
from servers import free_port, listening
from tiny_models import plain_scores, sentences

from meaningbert.demo.models import Models
from meaningbert.export.space import export_space

MARKUP = '<img src=x onerror="document.title=1"> **bold**'


@pytest.fixture(scope="module")
def url(tiny, tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("demo"), free_port()
    export_space(folder / "space", "someone/meaningbert")
    shutil.copytree(tiny, folder / "tiny")
    command = [
        sys.executable,
        "app.py",
        "--model",
        folder / "tiny",
        "--offer",
        "base",
        "bundled",
        "--port",
        port,
    ]
    with listening(
        command, port, cwd=folder / "space", env=os.environ | {"PYTHONPATH": ""}
    ) as address:
        yield address


@pytest.fixture
def page(url):
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("needs Chromium on the PATH")
    expect.set_options(timeout=90_000)
    with sync_playwright() as playwright:
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        page = playwright.chromium.launch(executable_path=chromium, args=[only_loopback]).new_page()
        page.goto(url)
        yield page


def test_one_pair_then_an_error(page, tiny):
    source, rewrite = sentences(1, 1, 300, 300)[0], sentences(1, 2)[0]
    page.get_by_role("textbox", name="Source", exact=True).fill(source)
    page.get_by_role("textbox", name="Rewrite", exact=True).fill(rewrite)
    page.get_by_label("Reverse order").check()
    page.get_by_role("button", name="Score", exact=True).click()
    result = page.locator("#pair-result")
    expected = plain_scores(tiny, [source, rewrite], [rewrite, source])
    expect(result.locator(".gauge b")).to_have_text([f"{score:.1f}" for score in expected])
    expect(result).to_contain_text("truncated")
    expect(result).to_contain_text("use “Align long texts”")
    expect(result).to_contain_text("metric:meaningbert")
    page.get_by_label("base", exact=True).check()
    expect(result.locator(".gauge")).to_have_count(0)
    page.get_by_role("button", name="Score", exact=True).click()
    expect(result.get_by_role("alert")).to_contain_text("not published")


def test_upload_and_download(page, tiny, tmp_path):
    sources, rewrites = [*sentences(4, 1), MARKUP], [*sentences(4, 2), "=1+1"]
    rows = zip(["source", *sources], ["rewrite", *rewrites], strict=True)
    (tmp_path / "pairs.tsv").write_text("".join(f"{a}\t{b}\n" for a, b in rows))
    page.get_by_role("tab", name="Many pairs").click()
    page.locator("#pairs-file input[type=file]").set_input_files(tmp_path / "pairs.tsv")
    expect(page.locator("#pairs-file .file-preview")).to_be_visible()
    page.get_by_role("button", name="Score all").click()
    with page.expect_download() as download:
        page.get_by_text("Download the scores").click()
    download.value.save_as(tmp_path / "scores.xlsx")
    cells = list(openpyxl.load_workbook(tmp_path / "scores.xlsx").active.iter_rows(min_row=2))
    assert [row[2].value for row in cells] == approx(
        plain_scores(tiny, sources, rewrites), abs=0.01
    )
    assert (cells[4][1].value, cells[4][1].data_type) == ("=1+1", "s")
    expect(page.locator("#many-table")).to_contain_text(MARKUP)
    assert page.title() == "MeaningBERT"


def test_row_limit_and_comparison(page, tmp_path):
    page.get_by_role("tab", name="Many pairs").click()
    page.get_by_label("Or paste rows").fill("a,b,c\n1,2,3")
    page.get_by_role("button", name="Score all").click()
    expect(page.locator("#many-result")).to_contain_text("Name one with “Source column”")
    page.get_by_label("Or paste rows").fill("")
    (tmp_path / "long.tsv").write_text("source\trewrite\n" + "a\tb\n" * 2001)
    page.locator("#pairs-file input[type=file]").set_input_files(tmp_path / "long.tsv")
    expect(page.locator("#pairs-file .file-preview")).to_be_visible()
    page.get_by_role("button", name="Score all").click()
    expect(page.locator("#many-result")).to_contain_text("over the limit")
    page.get_by_role("tab", name="Compare").click()
    for number in range(3):
        (path := tmp_path / f"{number}.txt").write_text("\n".join(sentences(8, min(number, 1))))
        page.locator("#compare-files input[type=file]").first.set_input_files(path)
        expect(page.locator("#compare-files .file-preview")).to_have_count(number + 1)
    page.get_by_role("button", name="Compare systems").click()
    expect(page.locator("#compare-result")).to_contain_text("8 shared rows")
    expect(page.locator("#compare-result")).to_contain_text("1.0000")


def test_eight_visitors_and_only_offered_checkpoints(url, tiny):
    sources, rewrites = sentences(8, 1), sentences(8, 2)

    def visit(source, rewrite, checkpoint="tiny"):
        client = gradio_client.Client(url, verbose=False, analytics_enabled=False)
        return client.predict(source, rewrite, checkpoint, api_name="/score")

    with ThreadPoolExecutor(8) as pool:
        scores = list(pool.map(visit, sources, rewrites))
    assert scores == approx(plain_scores(tiny, sources, rewrites), abs=0.01)
    for name in (str(tiny), "someone/model", "v1"):
        with pytest.raises(Exception, match="offers only"):
            visit("a", "b", name)


def test_visitors_share_one_copy_of_a_model(tiny):
    models = Models(str(tiny), None, {})
    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(models.scorer, [models.names[0]] * 8))) == 1
    assert models.names == ["large_2", "large", "base", "v1", "bundled"]


def test_the_example_in_the_docs(url):
    exec(example("docs/demo.md", url), {})
