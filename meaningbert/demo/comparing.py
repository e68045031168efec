"""The tab that compares systems."""

import contextlib
from collections.abc import Iterator
from typing import Any

import gradio as gr

from ..comparison.from_files import read_systems, short_names
from ..comparison.systems import compare
from ..files.columns import is_id
from ..files.table import Reading, Table
from ..reports.html import render
from .answers import EXPECTED_ERRORS, Answer, Inputs, for_download
from .controls import (
    COLUMNS,
    CONTROLS,
    FILE_SETTINGS,
    file_settings,
    fill_on_change,
    picker,
    switch,
)
from .models import Models
from .uploads import LIMITS, open_upload

MOST_SYSTEMS = 5


def build(models: Models, checkpoint: gr.Radio) -> None:
    gr.Markdown(f"Tables, or one text a line. Up to {MOST_SYSTEMS} systems. {LIMITS}")
    with gr.Row(elem_id="compare-files"):
        files = {
            name: gr.File(label=name.title(), file_count=count, height=150, min_width=220)
            for name, count in (
                ("sources", "single"),
                ("baseline", "single"),
                ("others", "multiple"),
            )
        }
    with gr.Row():
        pickers = {name: picker(name) for name in COLUMNS}
        names = gr.Textbox(label=CONTROLS["names"], placeholder="baseline, ours", min_width=150)
    data = files | file_settings()
    fill_on_change(pickers, data, _choices)
    with gr.Row(elem_classes="switches"):
        switches = {name: switch(name) for name in ("long_text", "resample_by", "ignore_extra_ids")}
    button = gr.Button("Compare systems", variant="primary")
    inputs = {**data, **pickers, **switches, "names": names, "checkpoint": checkpoint}
    Answer("compare-result", inputs, lambda given: _compare(models, given)).run_on(button.click)


def _tables(given: Inputs, **settings: Any) -> list[Table]:
    reading = Reading.among({name: given[name] or None for name in FILE_SETTINGS} | settings)
    outputs = [given["baseline"], *(given["others"] or ())]
    if not (given["sources"] and all(outputs)) or not 1 < len(outputs) <= MOST_SYSTEMS:
        raise ValueError(f"Upload sources, a baseline and 1 to {MOST_SYSTEMS - 1} others.")
    systems = [open_upload(path, reading, "prediction") for path in outputs]
    return [open_upload(given["sources"], reading, "reference"), *systems]


def _columns(given: Inputs) -> dict[str, list[str]]:
    """What each picker may hold."""
    sources, *outputs = ([] if table.plain else table.columns for table in _tables(given))
    shared = [column for column in outputs[0] if all(column in own for own in outputs)]
    return dict(zip(COLUMNS, (sources, shared, [c for c in shared if c in sources]), strict=True))


def _choices(given: Inputs) -> list[Any]:
    columns: dict[str, list[str]] = {name: [] for name in COLUMNS}
    with contextlib.suppress(*EXPECTED_ERRORS):  # comparing says why
        columns = _columns(given)
    values = {"id_column": next(filter(is_id, reversed(columns["id_column"])), None)}
    return [gr.update(choices=columns[name], value=values.get(name)) for name in COLUMNS]


def _compare(models: Models, given: Inputs) -> Iterator[str]:
    yield render("demo.working", models.waiting(name := given["checkpoint"]))
    chosen = {key: given[key] for key, columns in _columns(given).items() if given[key] in columns}
    tables = _tables(given, ignore_extra_ids=given["ignore_extra_ids"], **chosen)
    names = [own.strip() for own in (given["names"] or "").split(",") if own.strip()]
    if not names and len(set(names := short_names([t.name for t in tables[1:]]))) < len(names):
        names = [f"{own} ({f'other {n}' if n else 'baseline'})" for n, own in enumerate(names)]
    texts, systems, notes = read_systems(tables[:1], tables[1:], names)
    scorer = models.scorer(name, given["long_text"])
    yield render("demo.working", f"Scoring {len(systems)} systems on {len(texts):,} rows…")
    compared = compare(
        texts, systems, scorer, resample_by="source" if given["resample_by"] else None
    )
    yield render("demo.working", "Explaining the worst rows…")
    explanations = {}
    with contextlib.suppress(*EXPECTED_ERRORS):  # the figures stand without them
        explanations = compared.explain_worst(models.nli(name))
    report = for_download(render("comparison.page", compared, explanations).encode())
    warnings = [doubt for table in tables for doubt in table.source.doubts.values()]
    yield render(
        "demo.comparison", compared, explanations, warnings + compared.notices, notes, report
    )
