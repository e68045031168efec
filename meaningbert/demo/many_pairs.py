"""The tab that scores a file, or pasted rows."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gradio as gr

from ..charts import histogram
from ..corpus.run import write_scored
from ..files.columns import KNOWN, matching
from ..files.pairs import Pairs, open_pairs
from . import widgets
from .models import Models
from .uploads import LIMITS, WithProgress, check_size, check_table

_HEADER = ["Score", "Source", "Rewrite", "Line"]


def build(models: Models, checkpoint: gr.Radio, align: gr.Checkbox) -> None:
    gr.Markdown(f"CSV, TSV, JSON, JSON Lines, Parquet or xlsx, with a header. {LIMITS}")
    with gr.Row():
        upload = gr.File(label="Upload a file", height=150, min_width=280, elem_id="pairs-file")
        hint = "A source, a tab and its rewrite on each line"
        pasted = gr.Textbox(label="Or paste rows", lines=4, placeholder=hint, min_width=280)
    with gr.Accordion("Column names, if they are unusual", open=False), gr.Row():
        columns = [gr.Textbox(label=f"{side} column") for side in ("Source", "Rewrite")]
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
        reference: str,
        prediction: str,
        progress: gr.Progress = gr.Progress(),  # noqa: B008 - how Gradio asks for a bar
    ) -> Iterator[tuple[Any, ...]]:
        # Gradio copies the download before this generator resumes.
        with tempfile.TemporaryDirectory() as scratch:
            try:
                pairs = _open(path, text, Path(scratch), reference or None, prediction or None)
                items = list(pairs.read())
                if not items:
                    raise ValueError("There is a header but no row. Add some pairs.")
                scorer = WithProgress(models.scorer(name, aligned), progress)
                result = scorer.score_rows([item.row for item in items])
                write_scored(pairs, lambda: [result], output := Path(scratch, "scores.xlsx"))
            except widgets.EXPECTED_ERRORS as error:
                yield widgets.notice(error, "failure"), dict(hidden), dict(hidden)
                return
            lines = sorted(
                [round(score, 1), " / ".join(item.row.references), item.row.prediction, item.line]
                for score, item in zip(result.scores, items, strict=True)
            )
            page = [
                widgets.gauge(result.mean or 0, f"Mean of {len(items):,} rows, by {name}"),
                histogram(result.scores),
                widgets.notices(result.notices()),
                widgets.notice(" ".join(pairs.notes), "plain"),
                widgets.signature(result.signature),
            ]
            yield "".join(page), *(gr.update(visible=True, value=v) for v in (str(output), lines))

    button.click(
        show,
        [upload, pasted, checkpoint, align, *columns],
        [summary, download, table],
        show_progress_on=summary,
        api_visibility="private",
    )


def _open(
    upload: str | None, text: str, scratch: Path, reference: str | None, prediction: str | None
) -> Pairs:
    if bool(upload) == bool(text.strip()):
        raise ValueError("Upload a file or paste rows: one of the two.")
    path = Path(upload or scratch / "pasted rows")
    if not upload:
        first = text.strip("\n").split("\n")[0].split("\t")
        if len(first) == 2 and not matching(first, KNOWN) and not (reference or prediction):
            text = "source\trewrite\n" + text
        path.write_text(text, encoding="utf-8")
    check_size(path)
    pairs = open_pairs(path, reference, prediction, name=path.name)
    check_table(pairs.tables[0])
    return pairs
