"""Puts the demo's page together, and serves it."""

import gradio as gr

from ..export.space import metric_card
from . import comparing, many_pairs, one_pair
from .models import Models
from .uploads import MOST_MEGABYTES
from .widgets import CONTROLS

_VISITORS_AT_ONCE = 8
_SECONDS_TO_KEEP_FILES = 3600
_CSS = """
.gradio-container { max-width: 1040px !important; width: 100% !important; margin: 0 auto }
@media (max-width: 600px) {
  .gradio-container .app { padding: 12px 0 !important }
  #settings .form { display: block }
}
.gauge { margin: 6px 0 14px }
.gauge .reading { display: flex; justify-content: space-between; align-items: baseline }
.gauge b { font-size: 2.2em; font-variant-numeric: tabular-nums }
.gauge .track { height: 14px; border-radius: 7px; background: #8883; overflow: hidden }
.gauge .track div { height: 100%; background: #2b8fd6 }
.notice { margin: 8px 0; padding: 8px 12px; overflow-wrap: anywhere; border-left: 4px solid #d99a06;
          background: #d99a061c }
.notice.failure { border-color: #e0413a; background: #e0413a1c }
.notice.plain { border: none; background: none; padding: 0; opacity: .75 }
.signature, #compare-result code { font: 11px/1.4 monospace; overflow-wrap: anywhere;
                                   white-space: normal; opacity: .75 }
.html-container table { width: 100%; border: none }
.html-container :is(tr, th, td) { border: none !important; text-align: left }
.html-container :is(th, td) { border-bottom: 1px solid #8884 !important }
#many-table * { font-family: var(--font) }
"""


def build_page(models: Models) -> gr.Blocks:
    cleaning = (_SECONDS_TO_KEEP_FILES, _SECONDS_TO_KEEP_FILES)
    with gr.Blocks(title="MeaningBERT", analytics_enabled=False, delete_cache=cleaning) as page:
        gr.Markdown("# MeaningBERT\nDid the rewrite keep the meaning of its source? From 0 to 100.")
        with gr.Row(elem_id="settings"):
            checkpoint = gr.Radio(
                models.names,
                value=models.names[0],
                label=CONTROLS["checkpoint"],
                scale=2,
                min_width=280,
            )
            info = "Sentence by sentence, with nothing cut."
            align = gr.Checkbox(label=CONTROLS["long_text"], info=info, min_width=280)
        tabs = {"One pair": one_pair, "Many pairs": many_pairs, "Compare": comparing}
        for title, tab in tabs.items():
            with gr.Tab(title):
                tab.build(models, checkpoint, align)
        with gr.Tab("Metric card"):
            gr.Markdown(metric_card())
    return page.queue(default_concurrency_limit=_VISITORS_AT_ONCE, max_size=64)


def serve(models: Models, host: str, port: int | None) -> None:
    # System fonts, so that the page fetches none.
    fonts = {"font": ["system-ui", "sans-serif"], "font_mono": ["ui-monospace", "monospace"]}
    build_page(models).launch(
        server_name=host,
        server_port=port,
        max_file_size=f"{MOST_MEGABYTES}mb",
        theme=gr.themes.Default(primary_hue="sky", **fonts),
        css=_CSS,
        ssr_mode=False,
    )
