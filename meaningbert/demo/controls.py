"""The page's controls, and how messages name them."""

from collections.abc import Callable
from typing import Any

import gradio as gr

CONTROLS = {
    "checkpoint": "Checkpoint",
    "long_text": "Read sentence by sentence",
    "reference_column": "Source column",
    "prediction_column": "Rewrite column",
    "id_column": "Id column",
    "header_row": "Header row",
    "encoding": "Encoding",
    "sheet": "Sheet",
    "quotes": "Quote marks",
    "names": "System names",
    "resample_by": "Resample whole sources",
    "ignore_extra_ids": "The sources are a sample",
}
_SWITCHES = ("long_text", "resample_by", "ignore_extra_ids")
COLUMNS = ("reference_column", "prediction_column", "id_column")
FILE_SETTINGS = ("sheet", "encoding", "quotes")


def control(name: str, value: Any) -> str:
    """An option as a visitor sees it."""
    if name not in CONTROLS:
        return f"the host's setting for {name.replace('_', ' ')}"
    typed = f" set to {value}" if value and name not in _SWITCHES else ""
    return f"“{CONTROLS[name]}”{typed}"


def picker(name: str) -> gr.Dropdown:
    # Any value is let through, since a file can be swapped before its choices arrive.
    return gr.Dropdown([], label=CONTROLS[name], allow_custom_value=True, min_width=150)


def switch(name: str) -> gr.Checkbox:
    return gr.Checkbox(label=CONTROLS[name], min_width=220)


def file_settings() -> dict[str, Any]:
    quotes = [("detected", ""), "syntax", "text"]
    with gr.Accordion("File settings", open=False), gr.Row():
        return {
            "sheet": gr.Textbox(label=CONTROLS["sheet"], placeholder="the first"),
            "encoding": gr.Textbox(label=CONTROLS["encoding"], placeholder="detected"),
            "quotes": gr.Dropdown(quotes, value="", label=CONTROLS["quotes"]),
        }


def fill_on_change(
    pickers: dict[str, gr.Dropdown],
    data: dict[str, Any],
    choices: Callable[[dict[str, Any]], list[Any]],
) -> None:
    gr.on(
        [component.change for component in data.values()],
        lambda *values: choices(dict(zip(data, values, strict=True))),
        list(data.values()),
        list(pickers.values()),
        trigger_mode="always_last",
        show_progress="hidden",
        api_visibility="private",
    )
