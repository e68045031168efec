"""The tab that scores a file, or pasted rows."""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import gradio as gr

from ..basics.options import spelled
from ..corpus.run import write_scored
from ..files.columns import matching
from ..files.pairs import Pairs, open_pairs
from ..files.table import Reading
from ..reports.html import render
from ..scoring.scorer import Scorer
from . import widgets
from .models import Models
from .uploads import LIMITS, check_size, check_table

_HEADER = ["Score", "Source", "Rewrite", "Line"]
_READING = ("reference_column", "prediction_column", "encoding")


def build(models: Models, checkpoint: gr.Radio, align: gr.Checkbox) -> None:
    gr.Markdown(f"CSV, TSV, JSON, JSON Lines, Parquet or xlsx, with a header. {LIMITS}")
    with gr.Row():
        upload = gr.File(label="Upload a file", height=150, min_width=280, elem_id="pairs-file")
        hint = "A source, a tab and its rewrite on each line"
        pasted = gr.Textbox(label="Or paste rows", lines=4, placeholder=hint, min_width=280)
    boxes = widgets.reading_boxes(_READING)
    button = gr.Button("Score all", variant="primary")
    summary = gr.HTML(elem_id="many-result", min_height=60, padding=False)
    download = gr.DownloadButton("Download the scores (xlsx)", visible=False)
    table = gr.Dataframe(
        headers=_HEADER,
        datatype=["number", "str", "str", "number"],
        column_widths=["85px", "39%", "39%", "85px"],
        label="Worst rows first",
        wrap=True,
        interactive=False,
        visible=False,
        elem_id="many-table",
    )
    hidden = gr.update(visible=False, value=None)

    def show(
        path: str | None,
        text: str,
        name: str,
        aligned: bool,
        progress: gr.Progress = gr.Progress(),  # noqa: B008 - how Gradio asks for a bar
        *typed: str,
    ) -> Iterator[tuple[Any, ...]]:
        # Gradio copies the download before this generator resumes.
        with tempfile.TemporaryDirectory() as scratch:
            try:
                with spelled(widgets.control):
                    pairs = _open(path, text, Path(scratch), widgets.as_reading(_READING, typed))
                    scorer = models.scorer(name, aligned).reporting_to(widgets.bar(progress))
                    page, lines = _score(
                        pairs, scorer, name, output := Path(scratch, "scores.xlsx")
                    )
            except widgets.EXPECTED_ERRORS as error:
                yield widgets.failure(error), dict(hidden), dict(hidden)
            else:
                yield page, *(gr.update(visible=True, value=v) for v in (str(output), lines))

    button.click(
        show,
        [upload, pasted, checkpoint, align, *boxes],
        [summary, download, table],
        show_progress_on=summary,
        api_visibility="private",
    )


def _score(pairs: Pairs, scorer: Scorer, name: str, output: Path) -> tuple[str, list[Any]]:
    if not (items := list(pairs.read())):
        raise ValueError("There is a header but no row. Add some pairs.")
    result = scorer.score_rows([item.row for item in items])
    write_scored(pairs, lambda: [result], output)
    page = [
        render("demo.gauge", result.mean, f"Mean of {len(items):,} rows, by {name}"),
        render("charts.histogram", result.scores),
        render("demo.notices", result.notices()),
        render("demo.notices", [" ".join(pairs.notes)], "plain"),
        render("demo.signature", result.signature),
    ]
    return "".join(page), sorted(
        [round(score, 1), " / ".join(item.row.references), item.row.prediction, item.line]
        for score, item in zip(result.scores, items, strict=True)
    )


def _open(upload: str | None, text: str, scratch: Path, reading: Reading) -> Pairs:
    if bool(upload) == bool(text.strip()):
        raise ValueError("Upload a file or paste rows: one of the two.")
    path = Path(upload or scratch / "pasted rows")
    if not upload:
        first = text.strip("\n").split("\n")[0].split("\t")
        if len(first) == 2 and not matching(first, reading.known_columns):
            text = "source\trewrite\n" + text
        path.write_text(text, encoding="utf-8")
        reading = replace(reading, encoding="utf-8")
    check_size(path)
    pairs = open_pairs(path, reading, name=path.name)
    check_table(pairs.tables[0])
    return pairs
