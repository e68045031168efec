"""The tab that compares systems."""

import gradio as gr

from ..comparison.from_files import read_systems
from ..comparison.page import disagreements, overview
from ..comparison.systems import compare
from . import widgets
from .models import Models
from .uploads import LIMITS, WithProgress, open_upload

MOST_SYSTEMS = 5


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
    with gr.Accordion("Column names, and an id to join on", open=False), gr.Row():
        columns = [gr.Textbox(label=f"{role} column") for role in ("Source", "Rewrite", "Id")]
    button = gr.Button("Compare systems", variant="primary")
    result = gr.HTML(elem_id="compare-result", min_height=60, padding=False)

    def show(
        sources: str | None,
        baseline: str | None,
        others: list[str] | None,
        name: str,
        aligned: bool,
        reference: str,
        prediction: str,
        key: str,
        progress: gr.Progress = gr.Progress(),  # noqa: B008 - how Gradio asks for a bar
    ) -> str:
        names = reference or None, prediction or None, key or None
        try:
            if not (sources and baseline and others) or len(others) >= MOST_SYSTEMS:
                raise ValueError(f"Upload sources, a baseline and 1 to {MOST_SYSTEMS - 1} others.")
            references = [open_upload(sources, names[0], names[2])]
            outputs = [open_upload(path, names[1], names[2]) for path in (baseline, *others)]
            texts, systems, notes = read_systems(references, outputs, *names)
            comparison = compare(
                texts, systems, WithProgress(models.scorer(name, aligned), progress)
            )
        except widgets.EXPECTED_ERRORS as error:
            return widgets.notice(error, "failure")
        page = (
            widgets.notices(comparison.notices) + overview(comparison) + disagreements(comparison)
        )
        return page + (widgets.notice(" ".join(notes), "plain") if notes else "")

    button.click(show, [*files, checkpoint, align, *columns], result, api_visibility="private")
