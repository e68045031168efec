"""Shows a result only beside the inputs that made it.

A job gets a stamp of its inputs, and all that it sends back carries that stamp. The browser files
what arrives by stamp, and shows what is filed under the stamp of the inputs as they are now. So no
order of edits and replies can show a result for other inputs.
"""

import base64
import json
import logging
import uuid
from collections.abc import Callable, Iterator
from typing import Any

import gradio as gr

from ..basics.options import Spelling, spelled
from ..reports.html import render
from .controls import EXPECTED_ERRORS, controls_among

Inputs = dict[str, Any]
# Yields pages. The last is the result, and any before it show progress.
Job = Callable[[Inputs], Iterator[str]]

_STAMP = "JSON.stringify(inputs, (key, value) => value?.path ?? value ?? '')"
_START = f"""(_, ...inputs) => {{
  const filed = ((window.answers ??= {{}})[NAME] ??= new Map());
  filed.clear();
  window.hasAsked = true;
  if (SCROLLS) setTimeout(() => window.bringIntoView(NAME), 150);
  return [{_STAMP}, ...inputs];
}}"""
_SHOW = f"""(arrived, ...inputs) => {{
  const filed = ((window.answers ??= {{}})[NAME] ??= new Map()), stamp = {_STAMP};
  if (arrived && arrived !== filed.last) {{
    const [own, page] = JSON.parse(filed.last = arrived);
    filed.set(own, page);
    if (SCROLLS && own === stamp) setTimeout(() => window.bringIntoView(NAME), 150);
  }}
  document.getElementById(NAME)?.classList.remove("stale");
  return filed.get(stamp) ?? "";
}}"""


class Answer:
    def __init__(self, name: str, inputs: Inputs, job: Job, scrolls: bool = True) -> None:
        self._name, self._inputs, self._job, self._scrolls = name, inputs, job, scrolls
        self._latest: dict[str | None, str] = {}
        self._stamp, self._arrived = (gr.Textbox(visible="hidden") for _ in range(2))
        shown = gr.HTML(elem_id=name, elem_classes="answer", padding=False)
        sources = [self._arrived, *inputs.values()]
        changes = [source.change for source in sources]
        gr.on(
            changes,
            None,
            sources,
            shown,
            js=self._script(_SHOW),
            trigger_mode="multiple",
            api_visibility="private",
        )

    def run_on(self, trigger: Callable[..., Any]) -> None:
        trigger(
            self._run,
            [self._stamp, *self._inputs.values()],
            self._arrived,
            js=self._script(_START),
            trigger_mode="multiple",
            show_progress="hidden",
            api_visibility="private",
        )

    def _script(self, template: str) -> str:
        return template.replace("NAME", repr(self._name)).replace(
            "SCROLLS", json.dumps(self._scrolls)
        )

    def _run(self, request: gr.Request, stamp: str, *values: Any) -> Iterator[Any]:
        self._latest[request.session_hash] = own = uuid.uuid4().hex
        address = request.headers.get("origin") or str(request.base_url).rstrip("/")
        pages = self._job(dict(zip(self._inputs, values, strict=True)) | {"address": address})
        spelling = controls_among(self._inputs)
        try:
            while (page := _next_page(pages, spelling)) is not None:
                if self._latest.get(request.session_hash) != own:  # the visitor began another job
                    # Gradio repeats a job's last value at its end, which would cover that result.
                    yield gr.skip()
                    return
                yield json.dumps([stamp, page, own])
        finally:
            if self._latest.get(request.session_hash) == own:
                del self._latest[request.session_hash]


def _next_page(pages: Iterator[str], spelling: Spelling) -> str | None:
    try:
        with spelled(spelling):  # anew each time, since each step may run on another thread
            return next(pages, None)
    except EXPECTED_ERRORS as error:
        return render("demo.notices", [error], "failure")
    except Exception:
        logging.getLogger(__name__).exception("A job failed.")
        return render(
            "demo.notices", ["The demo failed on this. Its log has the cause."], "failure"
        )


def for_download(content: bytes) -> str:
    """A download is part of its page, so that it comes and goes with it."""
    return base64.b64encode(content).decode()
