"""Drives the app of an exported Space, in headless Chromium and through its API."""

import contextlib
import itertools
import json
import os
import re
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import gradio as gr
import gradio_client
import httpx
import openpyxl
import pandas as pd
import pytest
from doc_examples import example
from playwright.sync_api import expect, sync_playwright
from pytest import approx
from servers import Hub, free_port, listening, serving
from tiny_models import cached_backbone, plain_scores, sentences

from meaningbert.demo.answers import Answer
from meaningbert.demo.document_boxes import add_document_boxes
from meaningbert.demo.models import Models
from meaningbert.export.space import export_space
from meaningbert.models.catalog import CHECKPOINTS

pytestmark = pytest.mark.heavy
MARKUP = '<img src=x onerror="document.title=1"> **bold** ${6*7} {{x}}'
NOTICE = (
    "Bring your card to the desk. Do not swim if you have a fever. Lockers close at 21:00.",
    "Bring your card to the desk. Lockers close at 8 pm.",
)


@pytest.fixture(scope="module")
def url(tiny, tmp_path_factory):
    """The published checkpoints are out of its reach, and the test's other models are cached."""
    folder, port = tmp_path_factory.mktemp("demo"), free_port()
    export_space(folder / "space", "someone/meaningbert")
    shutil.copytree(tiny, folder / "tiny")
    backbone = cached_backbone("bundled")
    (folder / "cache").mkdir()
    (folder / "cache" / backbone.name).symlink_to(backbone)
    command = [
        sys.executable,
        "app.py",
        "--offer",
        "base",
        "bundled",
        folder / "tiny",
        "--port",
        port,
    ]
    with serving(Hub()) as hub:
        own = {"PYTHONPATH": "", "HF_ENDPOINT": hub, "HF_HUB_CACHE": str(folder / "cache")}
        with listening(command, port, cwd=folder / "space", env=os.environ | own) as address:
            yield address


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("needs Chromium on the PATH")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=chromium, args=[only_loopback])


@pytest.fixture
def visit(browser, url):
    def opened(checkpoint=None, tab=None, width=1280, height=720):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": height})
        page.goto(url)
        expect(page.locator("#out-of-reach")).to_contain_text("large cannot be fetched")
        if checkpoint:
            pick(page, checkpoint)
        if tab:
            page.get_by_role("tab", name=tab).click()
        return page

    with browser.new_context() as context:
        yield opened


def pick(page, checkpoint):
    page.get_by_role("radio", name=re.compile(rf"^{checkpoint}( |$)")).check()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def type_pair(page, *texts):
    for name, text in zip(("Source", "Rewrite"), texts, strict=True):
        page.get_by_role("textbox", name=name, exact=True).fill(text)


def choose(page, label, option):
    shown(page, label).click()
    page.get_by_role("option", name=option, exact=True).click()
    expect(page.get_by_role("option")).to_have_count(0)


def upload(page, path, content):
    path.write_text(content, newline="")
    page.locator("#pairs-file input[type=file]").set_input_files(path)
    expect(page.locator("#pairs-file .file-preview")).to_be_visible()


def add_files(page, *paths):
    page.locator("#compare-files input[type=file]").first.set_input_files(paths)


def shown(page, label):
    return page.get_by_label(label).locator("visible=true")


@contextlib.contextmanager
def visiting(browser, blocks):
    # Gradio runs one job of a function at a time, unless it is told otherwise.
    blocks.queue(default_concurrency_limit=2).launch(
        server_name="127.0.0.1", server_port=free_port(), prevent_thread_lock=True, quiet=True
    )
    try:
        with browser.new_page() as page:
            page.goto(blocks.local_url)
            yield page
    finally:
        blocks.close()


def downloaded(page, text, path):
    with page.expect_download() as download:
        page.get_by_text(text).click()
    download.value.save_as(path)
    return path


def test_a_host_without_large_empty_boxes_and_examples(visit, bundled):
    page = visit()
    result = page.locator("#pair-result")
    press(page, "Score")
    expect(result).to_contain_text("Enter both a source and a rewrite")
    press(page, "Negation")
    expect(result).to_contain_text("cannot fetch large. Pick bundled or tiny")
    expect(page.get_by_role("radio", name="base (not published yet)")).to_be_visible()
    pick(page, r"bundled \(378 MB, CC BY-NC-SA 4.0, non-commercial\)")
    expect(page.locator("#out-of-reach")).to_be_hidden()
    for name, verdict in (("Faithful rewrite", "Passes"), ("Negation", "Fails")):
        press(page, name)
        expect(result.locator(".verdict")).to_contain_text(verdict)
        texts = ([box.input_value()] for box in page.get_by_role("textbox").all())
        expect(result.locator(".gauge b")).to_have_text(
            f"{bundled.aligning().score(*texts)[0]:.1f}"
        )
    page.get_by_role("textbox", name="Rewrite").press_sequentially(" Yes.")
    expect(result.locator(".gauge")).to_have_count(0)
    press(page, "Score")
    expect(result.locator(".gauge")).to_have_count(1)
    pick(page, "tiny")
    expect(result.locator(".gauge")).to_have_count(0)


def test_a_job_that_ends_after_an_edit_is_dropped(visit, tiny):
    page = visit("tiny")
    result, short = page.locator("#pair-result"), sentences(2, 1)
    type_pair(page, " ".join(sentences(12, 1)), " ".join(sentences(12, 2)))
    # Gradio may abort a stream that is done, and then Response.finished() waits for ever.
    ended = []
    for event in ("requestfinished", "requestfailed"):
        page.on(event, lambda request: ended.append(request))
    with page.expect_response("**/queue/data*") as stream:
        press(page, "Score")
    expect(result.locator(".working")).to_be_in_viewport()
    type_pair(page, *short)
    for _ in range(600):
        if stream.value.request in ended:
            break
        page.wait_for_timeout(100)
    assert stream.value.request in ended
    page.wait_for_timeout(300)
    expect(result).to_have_text("")
    type_pair(page, " ".join(sentences(12, 3)), " ".join(sentences(12, 4)))
    press(page, "Score")
    expect(result.locator(".working")).to_be_visible()
    type_pair(page, *short)
    press(page, "Score")
    expect(result.locator(".gauge b")).to_have_text(
        f"{plain_scores(tiny, short[:1], short[1:])[0]:.1f}"
    )


@pytest.mark.parametrize("size", [(1280, 720), (390, 700)], ids=["laptop", "phone"])
def test_findings_come_first_and_the_calls_run_as_shown(visit, size):
    page = visit("bundled", None, *size)
    type_pair(page, NOTICE[0] + ' It\'s "free" for $5.', NOTICE[1] + ' It\'s "free" for $5.')
    press(page, "Score")
    result = page.locator("#pair-result")
    found = result.locator(".findings li")
    expect(found).to_contain_text(["Do not swim if you have a fever", "21:00 became 8 pm"])
    expect(found.last).to_be_in_viewport()
    expect(result.locator(".gauge")).to_be_in_viewport()
    expect(result.locator(".gauge")).to_contain_text("read sentence by sentence")
    expect(result.locator(".legend")).to_contain_text("missing from the rewrite")
    expect(result).to_contain_text("and not\n a confidence")
    if size[0] > 400:
        code = (
            result.locator(f"pre[data-language={n}]").text_content() for n in ("python", "curl")
        )
        exec(next(code), called := {})
        printed = subprocess.check_output(next(code), shell=True, text=True)
        facts = called["result"]
        assert json.loads(printed.partition("data: ")[2]) == [facts]
        assert (facts["passed"], facts["truncated"], len(facts["findings"])) == (False, False, 2)
        expect(result.locator(".gauge b")).to_have_text(f"{facts['score']:.1f}")
        expect(result).to_contain_text(facts["signature"])


def test_one_pair_takes_documents(visit):
    page, files = visit("bundled"), Path(__file__).with_name("documents")
    page.get_by_text("Or open two documents").click()
    for place, name in enumerate(("before.docx", "after.pdf")):
        page.locator(".document").nth(place).locator("input[type=file]").set_input_files(
            files / name
        )
        box = page.get_by_role("textbox", name=("Source", "Rewrite")[place], exact=True)
        expect(box).to_have_value(re.compile("Residential parking permits"))
    press(page, "Score")
    expect(page.locator("#pair-result")).to_contain_text("$15 became $25", timeout=180_000)


def test_another_language_is_named(visit):
    page = visit("bundled")
    type_pair(page, "The bridge was closed.", "Le pont a été fermé à cause de fissures.")
    press(page, "Score")
    expect(page.locator("#pair-result")).to_contain_text("The model knows only English")


def test_uploads_pickers_numbering_and_the_download(visit, tiny, tmp_path):
    page = visit("tiny", "Many pairs")
    result = page.locator("#many-result")
    sources, rewrites = ["The cat\nsat.", "A dog.", MARKUP], ["A cat.", "", "=1+1"]
    frame = pd.DataFrame({"item_id": [*"xyz"], "note": "none", "avant": sources, "après": rewrites})
    upload(
        page,
        tmp_path / "a.csv",
        "\ufeff" + frame.to_csv(index=False, sep=";", lineterminator="\r\n"),
    )
    expect(page.locator("#many-preview")).to_contain_text("Row 1 is the header")
    expect(page.get_by_label("Id column").first).to_have_value("item_id")
    press(page, "Score all")
    expect(result).to_contain_text("Name one with “Source column”")
    choose(page, "Source column", "avant")
    choose(page, "Rewrite column", "après")
    press(page, "Score all")
    expect(result).to_contain_text("Empty text in 1 of 3 rows (row 3, item_id y)")
    expect(result.locator(".scored")).to_contain_text("row 3, item_id y")
    expect(result.locator(".scored")).to_contain_text(MARKUP)
    book = openpyxl.load_workbook(downloaded(page, "Download the scores", tmp_path / "s.xlsx"))
    cells = list(book.active.iter_rows(min_row=2))[::2]
    assert [row[4].value for row in cells] == approx(
        plain_scores(tiny, sources, rewrites)[::2], abs=0.01
    )
    assert "Empty text in 1 of 3 rows" in book["Notices"]["A1"].value
    assert (cells[1][3].value, cells[1][3].data_type, page.title()) == ("=1+1", "s", "MeaningBERT")
    page.locator("#pairs-file").get_by_label("Clear").click()
    expect(result).to_have_text("")
    choose(page, "Header row", "row 2")
    upload(page, tmp_path / "b.tsv", "source\trewrite\n" + "Add 5 g.\tAdd 6 g.\n")
    expect(shown(page, "Header row")).to_have_value("detected")
    expect(page.get_by_label("Source column").first).to_have_value("source")
    page.get_by_label("List findings").check()
    press(page, "Score all")
    expect(result).to_contain_text("5 g became 6 g")
    page.locator("#pairs-file").get_by_label("Clear").click()
    (tmp_path / "c.tsv").write_text("source\trewrite\n" + "a\tb\n" * 2001)
    page.locator("#pairs-file input[type=file]").set_input_files(tmp_path / "c.tsv")
    expect(page.locator(".toast-body")).to_contain_text("c.tsv, line 2002 is over the limit")
    expect(page.locator("#pairs-file .file-preview")).to_have_count(0)
    press(page, "Score all")
    expect(result).to_contain_text("Upload a file or paste rows")


@pytest.mark.parametrize(
    ("pasted", "header", "rows"),
    [
        ("Avant\tRewrite\nThe cat sat.\tA cat sat.", "Row 1 is the header", 1),
        ("No.;Avant;Rewrite\n1;The cat sat.;A cat sat.", "Row 1 is the header", 1),
        ("The cat, a pet, sat.;A cat sat.\nIt ran.;It flew.", "There is no header", 2),
        ('"The cat\nsat."\tA cat sat.\nIt ran.\tIt flew.', "There is no header", 2),
        ("\tIt sat.\nIt ran.\tIt went.\nIt lay.\tIt slept.\nIt ate.\tIt fed.", "no header", 4),
    ],
)
def test_pasted_rows(visit, pasted, header, rows):
    page = visit("tiny", "Many pairs")
    page.get_by_label("Or paste rows").fill(pasted)
    expect(page.locator("#many-preview")).to_contain_text(header)
    expect(page.get_by_label("Rewrite column").first).to_have_value(re.compile("Rewrite|column 2"))
    press(page, "Score all")
    expect(page.locator("#many-result")).to_contain_text(f"Mean of {rows} row")
    expect(page.locator("#many-result")).to_contain_text(header)
    if pasted.startswith(("No.", "\t")):
        return
    choose(page, "Header row", "none" if rows == 1 else "row 1")
    # Under a header with no usual name, the order of the columns would be a guess.
    expect(shown(page, "Rewrite column")).to_have_value("column 2" if rows == 1 else "")
    expect(page.locator("#many-result")).to_have_text("")
    press(page, "Score all")
    expect(page.locator("#many-result")).to_contain_text(
        "Mean of 2 rows" if rows == 1 else "Name one with"
    )


def test_a_picker_keeps_a_valid_choice_and_shows_what_is_scored(visit):
    page = visit("tiny", "Many pairs")
    rows, picker = page.get_by_label("Or paste rows"), page.get_by_label("Rewrite column").first
    result, table = page.locator("#many-result"), "source;output;edited\nIt ran.;It went.;It flew."
    rows.fill(table)
    expect(shown(page, "Source column")).to_have_value("source")
    expect(picker).to_have_value("")
    picker.fill("EDITED")
    picker.press("Enter")
    rows.fill(f"{table}\nIt sat.;It lay.;It stood.")
    expect(page.locator("#many-preview")).to_contain_text("It stood.")
    expect(picker).to_have_value("edited")
    press(page, "Score all")
    expect(result).to_contain_text("predictions in 'edited'")
    picker.fill("nonsense")
    picker.press("Enter")
    press(page, "Score all")
    expect(result).to_contain_text("no single column named 'nonsense'")
    rows.fill("source;rewrite\nIt ran.;It went.")
    expect(picker).to_have_value("rewrite")


def test_findings_do_not_change_a_score_in_another_language(visit):
    page, french = visit("bundled", "Many pairs"), "Le pont a été fermé à cause de fissures."
    page.get_by_label("Or paste rows").fill(f"source;rewrite\n{french};{french}")
    expect(page.get_by_label("Rewrite column").first).to_have_value("rewrite")
    press(page, "Score all")
    expect(page.locator("#many-result")).to_contain_text("Mean of 1 row,")
    score = page.locator("#many-result .gauge b").text_content()
    page.get_by_label("List findings").check()
    press(page, "Score all")
    expect(page.locator("#many-result")).to_contain_text("risk")
    assert page.locator("#many-result .gauge b").text_content() == score


def test_three_systems_in_one_sheet_are_ranked(visit, tiny, tmp_path):
    page = visit("tiny", "Compare")
    columns = {name: sentences(4, n, 4, 6) for n, name in enumerate(["source", "x", "y", "z"])}
    columns["z"][0] = '{"text": "It ran off."}'
    pd.DataFrame(columns).to_csv(tmp_path / "all.csv")
    add_files(page, tmp_path / "all.csv")
    expect(page.locator(".token")).to_have_text(["x", "y", "z"])
    press(page, "Compare systems")
    result = page.locator("#compare-result")
    ranked = sorted("xyz", key=lambda n: -sum(plain_scores(tiny, columns["source"], columns[n])))
    expect(result.locator(".figures td:first-child")).to_have_text(ranked)
    expect(result).to_contain_text("Cluster")
    report = downloaded(page, "Download the report", tmp_path / "r.html").read_text()
    assert all("looks like a list" in own for own in (report, result.text_content()))


def test_a_lost_connection_leaves_no_stale_result_and_keeps_the_texts(visit):
    page = visit("tiny")
    type_pair(page, *NOTICE)
    press(page, "Score")
    expect(gauge := page.locator("#pair-result .gauge")).to_be_visible()
    page.wait_for_timeout(3500)
    assert page.locator("#lost").is_hidden()
    page.route("**/gradio_api/queue/data*", lambda route: None)  # the job never answers
    press(page, "Score")
    page.context.set_offline(True)
    page.unroute_all(behavior="ignoreErrors")
    type_pair(page, NOTICE[0], "Typed while offline.")
    expect(gauge).to_be_hidden()
    expect(page.locator("#lost")).to_be_visible()
    page.context.set_offline(False)
    page.reload()
    expect(page.get_by_role("textbox", name="Source", exact=True)).to_have_value(NOTICE[0])
    expect(page.get_by_role("textbox", name="Rewrite")).to_have_value("Typed while offline.")


def test_calls_cannot_skip_the_queue(url):
    answer = httpx.post(f"{url}/gradio_api/run/score", json={"data": ["a", "b", "tiny"]})
    assert answer.status_code == 404 and "join the queue" in answer.text


def test_a_comparison_and_the_card_on_a_phone(visit, tiny, tmp_path, cli):
    page = visit("tiny", "Compare", 390, 700)
    paths = [tmp_path / name for name in ("sources.txt", "a/output.txt", "b/output.txt")]
    for number, path in enumerate(paths):
        path.parent.mkdir(exist_ok=True)
        path.write_text("\n".join(sentences(4, number, 3, 6)))
        add_files(page, path)
        expect(page.locator("#compare-files tr.file")).to_have_count(number + 1)
    expect(page.locator(".token")).to_have_count(2)
    press(page, "Compare systems")
    result = page.locator("#compare-result")
    expect(result).to_contain_text(re.compile(r"output \(2\) scores .* than output"))
    expect(result).to_contain_text("Worst rows")
    box = result.locator("td[data-name='p (Holm)']").last.bounding_box()
    assert box["x"] + box["width"] <= 390
    names = "--names", "output", "output (2)"
    cli(
        "compare",
        "--references",
        paths[0],
        "--predictions",
        *paths[1:],
        *names,
        "--model",
        tiny.parent / "large",
        "--report",
        "r.html",
    )
    ours = downloaded(page, "Download the report", tmp_path / "own.html").read_text()
    assert ours.replace("model:tiny", "model:large") == (tmp_path / "r.html").read_text()
    page.get_by_label("Resample whole sources").check()
    expect(result).to_have_text("")
    page.get_by_role("tab", name="Metric card").click()
    card = page.locator(".card")
    expect(card).to_contain_text("meaningbert.metric_path()")
    assert [link.get_attribute("href")[:16] for link in card.locator("a").all()] == [
        "https://doi.org/"
    ]
    assert (
        "URL" not in card.text_content()
        and page.evaluate("document.documentElement.scrollWidth") <= 390
    )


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
    assert models.names == ["large_2", *CHECKPOINTS]


def test_the_example_in_the_docs(url):
    exec(example("docs/demo.md", url), {})


def test_an_overtaken_job_leaves_the_later_result(browser):
    release, calls = threading.Event(), itertools.count()

    def job(_):
        is_first = not next(calls)
        yield "Working"
        if is_first:
            release.wait(60)
        yield "Done"

    with gr.Blocks(analytics_enabled=False) as blocks:
        answer = Answer("result", {"text": gr.Textbox()}, job, scrolls=False)
        for name in ("Example", "Score"):
            answer.run_on(gr.Button(name).click)
    with visiting(browser, blocks) as page:
        press(page, "Example")
        expect(page.locator("#result")).to_contain_text("Working")
        press(page, "Score")
        expect(page.locator("#result")).to_contain_text("Done")
        release.set()
        page.wait_for_timeout(1500)
        assert "Done" in page.locator("#result").inner_text()


def test_a_refused_document_is_removed_with_the_text_before_it(browser, tmp_path):
    with gr.Blocks(analytics_enabled=False) as blocks:
        add_document_boxes(gr.Textbox(label="Source", interactive=True))
    (tmp_path / "good.txt").write_text("It ran.")
    (tmp_path / "wide.txt").write_text("It flew far away.", "utf-16-le")
    with visiting(browser, blocks) as page:
        box, listed = page.get_by_role("textbox", name="Source"), page.locator(".file-preview")
        page.get_by_text("Or open two documents").click()
        page.locator("input[type=file]").set_input_files(tmp_path / "good.txt")
        expect(box).to_have_value("It ran.")
        page.get_by_label("Clear").click()
        expect(box).to_have_value("")
        box.fill("It sat.")
        page.locator("input[type=file]").set_input_files(
            Path(__file__).with_name("documents") / "locked.pdf"
        )
        expect(page.locator(".toast-body")).to_contain_text("locked.pdf")
        expect(listed).to_have_count(0)
        expect(box).to_have_value("")
        page.get_by_label("Encoding").fill("utf-16-le")
        page.locator("input[type=file]").set_input_files(tmp_path / "wide.txt")
        expect(box).to_have_value("It flew far away.")


def test_files_in_one_box_are_systems_named_after_themselves(visit, tiny, tmp_path):
    page, sources = visit("tiny", "Compare"), sentences(4, 0, 4, 6)
    answers = {name: sentences(4, n, 4, 6) for n, name in enumerate(["x", "y", "z"], 1)}
    for order, (name, texts) in enumerate(answers.items()):
        frame = pd.DataFrame({"id": range(4), "source": sources, "answer": texts})
        frame.sample(frac=1, random_state=order).to_csv(tmp_path / f"{name}.csv", index=False)
    (tmp_path / "long.txt").write_text("It ran.\n" * 2001)
    add_files(page, *(tmp_path / name for name in ("x.csv", "long.txt", "y.csv", "z.csv")))
    expect(page.locator(".toast-body")).to_contain_text("long.txt, line 2001 is over the limit")
    expect(page.locator(".token")).to_have_text([f"{name}.csv: answer" for name in answers])
    press(page, "Compare systems")
    result = page.locator("#compare-result")
    ranked = sorted(answers, key=lambda name: -sum(plain_scores(tiny, sources, answers[name])))
    expect(result.locator(".figures td:first-child")).to_have_text(ranked)
    page.locator("#compare-files tr.file").last.get_by_label("Remove this file").click()
    expect(result).to_have_text("")
    expect(page.locator(".token")).to_have_count(2)


def test_of_two_columns_that_could_be_meant_the_visitor_picks_one(visit, tmp_path):
    page, paths = visit("tiny", "Compare"), [tmp_path / "a.csv", tmp_path / "b.csv"]
    for seed, path in enumerate(paths, 2):
        texts = (sentences(4, own, 4, 6) for own in (0, 1, seed))
        columns = dict(zip(("source", "target", "answer"), texts, strict=True))
        pd.DataFrame({"id": range(4), **columns}).to_csv(path, index=False)
    add_files(page, *paths)
    expect(shown(page, "Id column")).to_have_value("id")
    press(page, "Compare systems")
    expect(result := page.locator("#compare-result")).to_contain_text("Pick the rewrites of b.csv")
    choose(page, "Id column", "(none)")
    shown(page, "Rewrite columns, the baseline first").click()
    for name in ("b.csv: answer", "a.csv: answer"):
        page.get_by_role("option", name=name).click()
    page.keyboard.press("Escape")
    press(page, "Compare systems")
    expect(result).to_contain_text(re.compile(r"\ba scores .* than b\b"))
    expect(result).to_contain_text("a.csv: predictions in 'answer'")


MEASURES = """() => {
  const paint = document.createElement("canvas").getContext("2d")
  const colour = css => {
    paint.clearRect(0, 0, 1, 1); paint.fillStyle = css; paint.fillRect(0, 0, 1, 1)
    return [...paint.getImageData(0, 0, 1, 1).data]
  }
  const behind = e => {
    const own = e ? colour(getComputedStyle(e).backgroundColor) : [255, 255, 255, 255]
    return own[3] > 200 ? own : behind(e.parentElement)
  }
  const light = rgb => [0.2126, 0.7152, 0.0722].reduce(
    (sum, share, n) => sum + share * ((rgb[n] / 255 + 0.055) / 1.055) ** 2.4, 0.05)
  return [...document.querySelectorAll(".contain :is(button, summary)")]
    .filter(e => e.checkVisibility() && !e.closest("[aria-hidden=true]"))
    .map(e => {
      const ratio = light(colour(getComputedStyle(e).color)) / light(behind(e))
      const name = e.getAttribute("aria-label") || e.innerText
      return [name, e.getBoundingClientRect().height, Math.max(ratio, 1 / ratio)]
    })
}"""


def test_a_phone_gets_large_legible_buttons_with_plain_names(visit, tmp_path):
    page = visit("tiny", None, 390, 700)
    buttons = page.evaluate(MEASURES)
    page.get_by_role("tab", name="Many pairs").click()
    upload(page, tmp_path / "a.csv", "source,rewrite\nIt ran.,It went.\n")
    buttons += page.evaluate(MEASURES)
    page.get_by_role("tab", name="Compare").click()
    (tmp_path / "b.txt").write_text("It ran.")
    page.locator("#compare-files input[type=file]").last.set_input_files(tmp_path / "b.txt")
    expect(page.locator("#compare-files .file-preview")).to_be_visible()
    buttons += page.evaluate(MEASURES)
    assert {"Score", "Negation", "Score all", "Clear"} <= {name for name, _, _ in buttons}
    for name, height, contrast in buttons:
        assert height >= 44 and not re.search(r"[a-z]\.[a-z]", name), name
        assert contrast >= 4.5 or name in ("Clear", "Upload"), name  # icons have no text
