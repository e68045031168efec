"""The tab that scores and checks one pair."""

from collections.abc import Iterator

import gradio as gr

from ..reports.html import render
from ..scoring.registry import DEFAULT_METRIC, METRICS
from ..text.inputs import Row
from .answers import Answer, Inputs
from .document_boxes import add_document_boxes, documents_in
from .models import Models
from .pair_check import calls, check_pair

REVERSE, SIBLINGS = "Reverse order", "Other metrics"
_SOURCE = "The museum, which opened in 1921, will close for repairs until next spring."
_EXAMPLES = {
    "Faithful rewrite": (
        _SOURCE,
        "The museum opened in 1921. It will be shut for repairs until next spring.",
    ),
    "Dropped fact": (_SOURCE, "The museum will close for repairs."),
    "Negation": (_SOURCE, "The museum, which opened in 1921, will not close for repairs."),
    "Wrong dose": (
        "Administer 10 mcg once daily. Store the tablets at room temperature.",
        "Take 10 mg once a day. Keep the tablets at room temperature.",
    ),
    "Unrelated": (_SOURCE, "Ripe tomatoes keep their flavour best outside the fridge."),
}


def build(models: Models, checkpoint: gr.Radio) -> None:
    with gr.Row(elem_id="examples"):
        examples = {
            gr.Button(name, size="sm", min_width=0, scale=0): pair
            for name, pair in _EXAMPLES.items()
        }
    with gr.Row():
        source, rewrite = (
            gr.Textbox(label=n, lines=3, max_lines=6, min_width=280) for n in ("Source", "Rewrite")
        )
    files = add_document_boxes(source, rewrite)
    with gr.Row(equal_height=True):
        button = gr.Button("Score", variant="primary", min_width=280)
        extras = gr.CheckboxGroup([REVERSE, SIBLINGS], label="Also", container=False, min_width=280)

    def job(given: Inputs) -> Iterator[str]:
        texts, name = (given["source"] or "", given["rewrite"] or ""), given["checkpoint"]
        yield render("demo.working", models.waiting(name))
        checked = check_pair(models, *texts, name, documents_in(given))
        figures = list(_figures(models, Row(texts[:1], texts[1]), name, given["extras"]))
        yield render("demo.one_pair", checked, name, figures, calls(given["address"], *texts, name))

    inputs = {"source": source, "rewrite": rewrite, "checkpoint": checkpoint, "extras": extras}
    answer = Answer("pair-result", inputs | files, job)
    answer.run_on(button.click)
    for example, pair in examples.items():
        filled = example.click(
            lambda pair=pair: pair,
            None,
            [source, rewrite],
            queue=False,
            show_progress="hidden",
            api_visibility="private",
        )
        answer.run_on(filled.then)


def _figures(models: Models, row: Row, name: str, wanted: list[str]) -> Iterator[tuple[str, str]]:
    if REVERSE in wanted:
        reverse = Row((row.prediction,), row.references[0])
        yield "In reverse order", f"{models.scorer(name, True).score_rows([reverse]).scores[0]:.1f}"
    for metric in (metric for metric in METRICS if SIBLINGS in wanted and metric != DEFAULT_METRIC):
        result = models.sibling(metric).score_rows([row])
        for column, (value,) in result.columns().items():
            if isinstance(value, float):
                yield (
                    column,
                    f"{value:.{result.digits}f}{' (text was cut)' * len(result.truncated)}",
                )
