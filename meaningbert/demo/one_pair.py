"""The tab that scores one pair, and the /score endpoint."""

import html

import gradio as gr

from ..basics.options import spelled
from ..explanation.verdicts import explain_pairs
from ..reports.html import render
from ..scoring.registry import DEFAULT_METRIC, METRICS
from ..scoring.result import Result
from ..text.inputs import Row, check_rows
from . import widgets
from .models import Models

MOST_CHARACTERS = 20_000
REVERSE, EXPLAIN, SIBLINGS = "Reverse order", "Show what changed", "Other metrics"
_SOURCE = "The museum, which opened in 1921, will close for repairs until next spring."
_EXAMPLES = {
    "Faithful rewrite": "The museum opened in 1921. It will be shut for repairs until next spring.",
    "Dropped fact": "The museum will close for repairs.",
    "Negation": "The museum, which opened in 1921, will not close for repairs.",
    "Unrelated": "Ripe tomatoes keep their flavour best outside the fridge.",
}


def build(models: Models, checkpoint: gr.Radio, align: gr.Checkbox) -> None:
    with gr.Row():
        source = gr.Textbox(label="Source", lines=4, min_width=280)
        rewrite = gr.Textbox(label="Rewrite", lines=4, min_width=280)
    examples = [[_SOURCE, text] for text in _EXAMPLES.values()]
    gr.Examples(examples, [source, rewrite], example_labels=list(_EXAMPLES), cache_examples=False)
    extras = gr.CheckboxGroup([REVERSE, EXPLAIN, SIBLINGS], label="Also", container=False)
    button = gr.Button("Score", variant="primary")
    result = gr.HTML(elem_id="pair-result", min_height=40, padding=False)
    with gr.Accordion("The same in Python", open=False):
        code = gr.Code(language="python", show_label=False, wrap_lines=True)

    @spelled(widgets.control)
    def show(
        first: str, second: str, name: str, aligned: bool, wanted: list[str]
    ) -> tuple[str, str]:
        try:
            page = _result(models, _row(first, second), name, aligned, wanted)
        except widgets.EXPECTED_ERRORS as error:
            return widgets.failure(error), ""
        arguments = [*models.load_arguments(name), *(["long_text='align'"] * aligned)]
        return page, (
            "import evaluate, meaningbert\n\n"
            f"metric = evaluate.load(meaningbert.metric_path(), {', '.join(arguments)})\n"
            f"metric.compute(\n    references=[{first!r}],\n    predictions=[{second!r}],\n)"
        )

    @spelled(widgets.control)
    def score(reference: str, prediction: str, checkpoint: str = models.names[0]) -> float:
        """How well the prediction keeps the meaning of the reference, from 0 to 100."""
        try:
            row = _row(reference, prediction)
            return models.scorer(checkpoint).score_rows([row]).scores[0]
        except widgets.EXPECTED_ERRORS as error:
            raise gr.Error(html.escape(str(error), quote=False), print_exception=False) from None

    inputs = [source, rewrite, checkpoint, align, extras]
    button.click(show, inputs, [result, code], api_visibility="private")
    # A score must never sit under another checkpoint's name.
    gr.on(
        [checkpoint.change, align.change],
        lambda: ("", ""),
        None,
        [result, code],
        api_visibility="private",
    )
    gr.api(score, api_name="score")


def _row(source: str, rewrite: str) -> Row:
    row = check_rows([source], [rewrite])[0]
    if len(row.references) > 1 or max(len(row.references[0]), len(rewrite)) > MOST_CHARACTERS:
        raise ValueError(f"This demo takes two texts of up to {MOST_CHARACTERS:,} characters each.")
    return row


def _result(models: Models, row: Row, name: str, align: bool, wanted: list[str]) -> str:
    scorer = models.scorer(name, align)
    result = scorer.score_rows([row])
    parts = [render("demo.gauge", result.scores[0], f"Meaning kept, by {name}")]
    if REVERSE in wanted:
        reverse = scorer.score_rows([Row((row.prediction,), row.references[0])]).scores[0]
        parts.append(render("demo.gauge", reverse, "In reverse order"))
    parts.append(render("demo.notices", result.notices()))
    try:
        if SIBLINGS in wanted:
            parts.append(_siblings(models, row, result))
        if EXPLAIN in wanted:
            pair = row.references[0], row.prediction
            (explanation,) = explain_pairs([pair], scorer, models.sibling("nli"))
            parts.append(render("explanation.side_by_side", explanation))
    except widgets.EXPECTED_ERRORS as error:
        parts.append(widgets.failure(error))
    return "".join([*parts, render("demo.signature", result.signature)])


def _siblings(models: Models, row: Row, own: Result) -> str:
    results = [models.sibling(name).score_rows([row]) for name in METRICS if name != DEFAULT_METRIC]
    lines = [
        [name, f"{value:.{result.digits}f}"]
        for result in (own, *results)
        for name, (value,) in result.columns().items()
        if isinstance(value, float)
    ]
    cut = [f"Text was cut for {result.metric}." for result in results if result.truncated]
    return render("charts.table", ["Metric", "Value"], lines) + render("demo.notices", cut)
