"""The tab that compares systems."""

import gradio as gr

from ..basics.options import spelled
from ..comparison.from_files import read_systems
from ..comparison.systems import compare
from ..reports.html import render
from . import widgets
from .models import Models
from .uploads import LIMITS, open_upload

MOST_SYSTEMS = 5
_READING = ("reference_column", "prediction_column", "id_column", "encoding")


def build(models: Models, checkpoint: gr.Radio, align: gr.Checkbox) -> None:
    gr.Markdown(f"Tables, or one text a line. Up to {MOST_SYSTEMS} systems. {LIMITS}")
    with gr.Row(elem_id="compare-files"):
        files = [
            gr.File(label=label, file_count=count, height=150, min_width=220)
            for label, count in (
                ("Sources", "single"),
                ("Baseline", "single"),
                ("Others", "multiple"),
            )
        ]
    boxes = widgets.reading_boxes(_READING)
    button = gr.Button("Compare systems", variant="primary")
    result = gr.HTML(elem_id="compare-result", min_height=60, padding=False)

    @spelled(widgets.control)
    def show(
        sources: str | None,
        baseline: str | None,
        others: list[str] | None,
        name: str,
        aligned: bool,
        progress: gr.Progress = gr.Progress(),  # noqa: B008 - how Gradio asks for a bar
        *typed: str,
    ) -> str:
        reading = widgets.as_reading(_READING, typed)
        try:
            if not (sources and baseline and others) or len(others) >= MOST_SYSTEMS:
                raise ValueError(f"Upload sources, a baseline and 1 to {MOST_SYSTEMS - 1} others.")
            references = [open_upload(sources, "reference", reading)]
            outputs = [open_upload(path, "prediction", reading) for path in (baseline, *others)]
            texts, systems, notes = read_systems(references, outputs)
            scorer = models.scorer(name, aligned).reporting_to(widgets.bar(progress))
            comparison = compare(texts, systems, scorer)
        except widgets.EXPECTED_ERRORS as error:
            return widgets.failure(error)
        parts = [render(f"comparison.{part}", comparison) for part in ("overview", "disagreements")]
        plain = render("demo.notices", [" ".join(notes)], "plain")
        return "".join([render("demo.notices", comparison.notices), *parts, plain])

    button.click(show, [*files, checkpoint, align, *boxes], result, api_visibility="private")
