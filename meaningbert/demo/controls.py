"""The page's controls, and how messages name them."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple

import gradio as gr

from ..files.columns import matching, normal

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
    "names": "System names",
    "resample_by": "Resample whole sources",
    "ignore_extra_ids": "The sources are a sample",
}
_SWITCHES = ("long_text", "resample_by", "ignore_extra_ids")
COLUMNS = ("reference_column", "prediction_column", "id_column")
FILE_SETTINGS = ("sheet", "encoding", "quotes")


class Offer(NamedTuple):
    """A picker's values by their labels, and the one that it starts on."""

    choices: dict[str, str]
    likely: str | list[str] | None

    @classmethod
    def of(cls, columns: list[str], likely: str | None) -> "Offer":
        return cls({column: column for column in columns}, likely)


def control(name: str, value: Any) -> str:
    """An option as a visitor sees it."""
    if name not in CONTROLS:
        return f"the host's setting for {name.replace('_', ' ')}"
    typed = f" set to {value}" if value and name not in _SWITCHES else ""
    return f"“{CONTROLS[name]}”{typed}"


def picker(name: str, several: bool = False) -> gr.Dropdown:
    # Any value is let through, since a file can be swapped before its choices arrive.
    return gr.Dropdown(
        [], label=CONTROLS[name], allow_custom_value=True, multiselect=several, min_width=150
    )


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
            kept = _among(own, [*choices.values()])
            is_own = own != (last.get(name) or None) and (kept or not own)
            value = kept if is_own else likely
            # An unchanged value is not sent, since the visitor may have picked one meanwhile.
            changed = {} if (value or None) == own else {"value": value}
            updates.append(gr.update(choices=list(choices.items()), **changed))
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
