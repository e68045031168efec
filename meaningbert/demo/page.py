"""Puts the demo's page together, and serves it."""

import os
from pathlib import Path
from typing import Any

import gradio as gr

from ..models.catalog import CHECKPOINTS
from ..reports.html import render
from . import comparing, many_pairs, one_pair
from .controls import CONTROLS, keep_on_reload
from .models import Models
from .pair_check import add_endpoints
from .uploads import MOST_MEGABYTES

_VISITORS_AT_ONCE = 8
_SECONDS_TO_KEEP_FILES = 3600
_LOST = "The connection to the demo was lost. Reload the page: the texts that you typed are kept."


def build_page(models: Models) -> gr.Blocks:
    cleaning = (_SECONDS_TO_KEEP_FILES, _SECONDS_TO_KEEP_FILES)
    with gr.Blocks(title="MeaningBERT", analytics_enabled=False, delete_cache=cleaning) as page:
        gr.Markdown("## MeaningBERT: did the rewrite keep the meaning?", elem_id="title")
        choices, first = [(models.label(name), name) for name in models.names], models.names[0]
        checkpoint = gr.Radio(
            choices, value=first, label=CONTROLS["checkpoint"], elem_id="checkpoint"
        )
        gr.HTML(render("demo.notices", [_LOST], "failure"), elem_id="lost", padding=False)
        _offer_ways_out(page, models, checkpoint)
        for title, tab in {
            "One pair": one_pair,
            "Many pairs": many_pairs,
            "Compare": comparing,
        }.items():
            with gr.Tab(title):
                tab.build(models, checkpoint)
        with gr.Tab("Metric card"):
            gr.HTML(render("card.card", os.environ.get("SPACE_ID"), CHECKPOINTS), padding=False)
        add_endpoints(models)
        keep_on_reload(page)
    return page.queue(default_concurrency_limit=_VISITORS_AT_ONCE, max_size=64, api_open=False)


def _offer_ways_out(page: gr.Blocks, models: Models, checkpoint: gr.Radio) -> None:
    """Says at once if the chosen checkpoint cannot work here. The visitor picks another."""
    notice = gr.HTML(elem_id="out-of-reach", padding=False, visible=False)

    def look(name: str) -> Any:
        if name not in models.names or not models.is_out_of_reach(name):
            return gr.update(visible=False)
        problem = (
            "cannot be fetched on this host"
            if CHECKPOINTS[name].published
            else "is not published yet"
        )
        text = f"{name} {problem}. {models.advice(name)}"
        return gr.update(visible=True, value=render("demo.notices", [text]))

    options: dict[str, Any] = {"trigger_mode": "always_last", "show_progress": "hidden"}
    gr.on(
        [page.load, checkpoint.change],
        look,
        checkpoint,
        notice,
        api_visibility="private",
        **options,
    )


def serve(models: Models, host: str, port: int | None) -> None:
    # System fonts, so that the page fetches none.
    fonts = {"font": ["system-ui", "sans-serif"], "font_mono": ["ui-monospace", "monospace"]}
    # Gradio's own colours are too faint to read on white.
    theme = gr.themes.Default(primary_hue="sky", **fonts).set(
        button_primary_background_fill="*primary_700",
        button_primary_background_fill_hover="*primary_800",
        button_primary_background_fill_dark="*primary_700",
        button_primary_background_fill_hover_dark="*primary_800",
        body_text_color_subdued="*neutral_600",
        input_placeholder_color="*neutral_500",
        input_placeholder_color_dark="*neutral_400",
        block_label_text_color="*neutral_600",
        block_title_text_color="*neutral_600",
        block_info_text_color="*neutral_600",
        color_accent="*primary_700",
    )
    build_page(models).launch(
        server_name=host,
        server_port=port,
        max_file_size=f"{MOST_MEGABYTES}mb",
        theme=theme,
        css_paths=Path(__file__).with_name("page.css"),
        head=f"<script>{Path(__file__).with_name('page.js').read_text()}</script>",
        i18n=gr.I18n(en={"common.upload": "Add files"}),  # Gradio has no words for this button
        ssr_mode=False,
    )
