"""The page's controls, and how messages name them."""

import html
import json
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

import gradio as gr

from ..basics.options import Spelling
from ..files.columns import matching, normal
from ..files.table import Reading
from .uploads import RefusedUploadError, open_upload

# What the scorers and readers raise for a visitor's mistake or a missing model.
EXPECTED_ERRORS = (ValueError, TypeError, ImportError)
CONTROLS = {
    "checkpoint": "Checkpoint",
    "long_text": "Read sentence by sentence",
    "reference_column": "Source column",
    "prediction_column": "Rewrite column",
    "systems": "Rewrite columns, the baseline first",
    "id_column": "Id column",
    "header_row": "Header row",
    "encoding": "Encoding",
    "sheet": "Sheet",
    "quotes": "Quote marks",
    "resample_by": "Resample whole sources",
    "ignore_extra_ids": "The sources are a sample",
}
_SWITCHES = ("long_text", "resample_by", "ignore_extra_ids")
COLUMNS = ("reference_column", "prediction_column", "id_column")
NO_COLUMN = "(none)"
_HEADER_ROWS = [("detected", -1), ("none", 0), *((f"row {n}", n) for n in range(1, 11))]


class Offer(NamedTuple):
    """A picker's choices, and the one that it starts on."""

    choices: list[str]
    likely: str | list[str] | None


def control(name: str, value: Any) -> str:
    """An option as a visitor sees it."""
    if name not in CONTROLS:
        return f"the host's setting for {name.replace('_', ' ')}"
    typed = f" set to {value}" if value and name not in _SWITCHES else ""
    return f"“{CONTROLS[name]}”{typed}"


def controls_among(present: Collection[str]) -> Spelling:
    """So that a message never sends a visitor to a control which this tab lacks."""

    def spelling(name: str, value: Any) -> str:
        if name == "prediction_column" and "systems" in present:
            return control("systems", None)
        if name in CONTROLS and name not in present:
            return f"the command line's setting for {name.replace('_', ' ')}"
        return control(name, value)

    return spelling


def picker(name: str, several: bool = False) -> gr.Dropdown:
    # Any value is let through, since a file can be swapped before its choices arrive.
    return gr.Dropdown(
        [], label=CONTROLS[name], allow_custom_value=True, multiselect=several, min_width=150
    )


def switch(name: str) -> gr.Checkbox:
    return gr.Checkbox(label=CONTROLS[name], min_width=220)


def header_picker(upload: gr.File) -> gr.Dropdown:
    header = gr.Dropdown(_HEADER_ROWS, value=-1, label=CONTROLS["header_row"], min_width=150)
    upload.change(None, None, header, js="() => -1", api_visibility="private")
    return header


def file_settings() -> dict[str, Any]:
    quotes = [("detected", ""), "syntax", "text"]
    with gr.Accordion("File settings", open=False), gr.Row():
        return {
            "sheet": gr.Textbox(label=CONTROLS["sheet"], placeholder="the first"),
            "encoding": gr.Textbox(label=CONTROLS["encoding"], placeholder="detected"),
            "quotes": gr.Dropdown(quotes, value="", label=CONTROLS["quotes"]),
        }


def reading_of(given: dict[str, Any]) -> Reading:
    """From the header's picker and the file settings."""
    settings = {name: given[name] or None for name in ("sheet", "encoding", "quotes")}
    header_row = given.get("header_row", -1)
    return Reading.among(settings | {"header_row": None if header_row < 0 else header_row})


def remove_refused(upload: gr.File, settings: dict[str, Any]) -> None:
    """A file with a fault that a setting may mend stays, and the fault stands for its result."""
    is_several = upload.file_count == "multiple"

    def is_kept(file: str, reading: Reading) -> bool:
        try:
            open_upload(file, reading, one_side=is_several)
        except RefusedUploadError as error:
            say_removed(error)
            return False
        except EXPECTED_ERRORS:
            pass
        return True

    def sift(uploaded: Any, *values: Any) -> Any:
        reading = reading_of(dict(zip(settings, values, strict=True)))
        files = (uploaded or []) if is_several else [uploaded] * bool(uploaded)
        kept = [file for file in files if is_kept(file, reading)]
        return gr.skip() if kept == files else kept or None

    upload.upload(
        sift,
        [upload, *settings.values()],
        upload,
        trigger_mode="always_last",
        show_progress="hidden",
        api_visibility="private",
    )


def say_removed(error: Exception) -> None:
    gr.Warning(html.escape(str(error), quote=False), duration=30, title="The file was removed")


def fill_on_change(
    pickers: dict[str, gr.Dropdown],
    data: dict[str, Any],
    offers: Callable[[dict[str, Any]], dict[str, Offer]],
) -> None:
    """Each picker follows the data's likely column, until the visitor makes a valid choice."""
    guessed = gr.Textbox("{}", visible="hidden")

    def fill(*values: Any) -> Any:
        given = dict(zip([*data, *pickers, "guessed"], values, strict=True))
        try:
            offered = offers(given)
        except EXPECTED_ERRORS:  # as between two files; scoring says why
            return gr.skip()
        last, updates = json.loads(given["guessed"] or "{}"), []
        for name in pickers:
            choices, likely = offered[name]
            own = given[name] or None
            kept = _among(own, choices)
            is_own = own != (last.get(name) or None) and (kept or not own)
            value = kept if is_own else likely
            # An unchanged value is not sent, since the visitor may have picked one meanwhile.
            changed = {} if (value or None) == own else {"value": value}
            updates.append(gr.update(choices=choices, **changed))
            last[name] = last.get(name) if is_own else likely
        return [*updates, json.dumps(last)]

    gr.on(
        [component.change for component in data.values()],
        fill,
        [*data.values(), *pickers.values(), guessed],
        [*pickers.values(), guessed],
        trigger_mode="always_last",
        show_progress="hidden",
        api_visibility="private",
    )


def _among(picked: Any, values: list[str]) -> Any:
    """The choice as the data spells it, or None if the data lacks it."""
    if isinstance(picked, list):
        return picked if set(picked) <= set(values) else None
    found = [picked] if picked in values else matching(values, {normal(picked or "")})
    return found[0] if picked and len(found) == 1 else None


def keep_on_reload(page: gr.Blocks) -> None:
    """Gradio reloads the page when a lost connection returns. The texts stay in this tab alone."""
    for box in [
        own for own in page.blocks.values() if isinstance(own, gr.Textbox) and own.lines > 1
    ]:
        box.elem_id, box.elem_classes = f"text-{'-'.join(str(box.label).split())}", ["kept"]
        key, options = repr(box.elem_id), dict[str, Any](api_visibility="private")
        box.change(None, box, js=f"(text) => {{ window.keepText({key}, text) }}", **options)
        page.load(None, None, box, js=f"() => window.keptText({key})", **options)
