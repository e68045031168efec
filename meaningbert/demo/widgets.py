"""What the demo's tabs share: how options are named, progress, and failures."""

from typing import Any

import gradio as gr

from ..files.table import Reading
from ..models.runtime import Progress
from ..reports.html import render

# What the scorers and readers raise for a visitor's mistake or a missing model.
EXPECTED_ERRORS = (ValueError, TypeError, ImportError)
CONTROLS = {
    "checkpoint": "Checkpoint",
    "long_text": "Align long texts",
    "reference_column": "Source column",
    "prediction_column": "Rewrite column",
    "id_column": "Id column",
    "encoding": "Encoding",
}


def control(name: str, value: Any) -> str:
    """An option as a visitor sees it."""
    if name not in CONTROLS:
        return f"the host's setting for {name.replace('_', ' ')}"
    typed = f" set to {value}" if value and name != "long_text" else ""
    return f"“{CONTROLS[name]}”{typed}"


def reading_boxes(names: tuple[str, ...]) -> list[gr.Textbox]:
    with gr.Accordion("Columns and file settings", open=False), gr.Row():
        return [gr.Textbox(label=CONTROLS[name]) for name in names]


def as_reading(names: tuple[str, ...], typed: tuple[str, ...]) -> Reading:
    return Reading.among({name: text for name, text in zip(names, typed, strict=True) if text})


def bar(progress: gr.Progress) -> Progress:
    return lambda done, total: progress((done, total), desc="Scoring", unit="pairs")


def failure(error: Exception) -> str:
    return render("demo.notices", [error], "failure")
