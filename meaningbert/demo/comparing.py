"""The tab that compares systems."""

import contextlib
from collections.abc import Iterator

import gradio as gr

from ..basics.options import option
from ..basics.wording import counted
from ..comparison.from_files import read_systems, system_names, with_doubts
from ..comparison.systems import compare
from ..files.columns import find_column, is_id
from ..files.sides import holding_prose
from ..files.table import Reading, Table
from ..reports.html import render
from .answers import Answer, Inputs, for_download
from .controls import (
    CONTROLS,
    EXPECTED_ERRORS,
    FILE_SETTINGS,
    Offer,
    file_settings,
    fill_on_change,
    picker,
    switch,
)
from .models import Models
from .uploads import LIMITS, likely_side, open_upload, picked_column, text_columns

MOST_SYSTEMS = 5


def build(models: Models, checkpoint: gr.Radio) -> None:
    gr.Markdown(
        f"Upload a file for each of up to {MOST_SYSTEMS} systems, as a table or one text a line. "
        f"If one table has a column for each, upload it alone as the sources. {LIMITS}"
    )
    with gr.Row(elem_id="compare-files"):
        files = {
            name: gr.File(label=name.title(), file_count=count, height=150, min_width=220)
            for name, count in (
                ("sources", "single"),
                ("baseline", "single"),
                ("others", "multiple"),
            )
        }
    pickers = {"systems": picker("systems", several=True)}
    with gr.Row():
        pickers |= {name: picker(name) for name in ("reference_column", "id_column")}
        names = gr.Textbox(label=CONTROLS["names"], placeholder="baseline, ours", min_width=150)
    data = files | file_settings()
    fill_on_change(pickers, data, _offers)
    with gr.Row(elem_classes="switches"):
        switches = {name: switch(name) for name in ("long_text", "resample_by", "ignore_extra_ids")}
    button = gr.Button("Compare systems", variant="primary")
    inputs = {**data, **pickers, **switches, "names": names, "checkpoint": checkpoint}
    Answer("compare-result", inputs, lambda given: _compare(models, given)).run_on(button.click)


def _tables(given: Inputs) -> tuple[Table, dict[str, Table]]:
    """The sources, and by its place each file that may hold systems."""
    reading = Reading.among({name: given[name] or None for name in FILE_SETTINGS})
    paths = {"baseline": given["baseline"]} if given["baseline"] else {}
    paths |= {f"other {n}": path for n, path in enumerate(given["others"] or (), 1)}
    if not given["sources"] or len(paths) > MOST_SYSTEMS:
        raise ValueError(f"Upload the sources, and 2 to {MOST_SYSTEMS} systems' rewrites.")
    sources = open_upload(given["sources"], reading, "reference")
    outputs = {place: open_upload(path, reading, "prediction") for place, path in paths.items()}
    return sources, outputs or {"": sources}


def _systems(outputs: dict[str, Table]) -> dict[str, tuple[Table, str]]:
    """Each column that may be a system, by its name in the picker."""
    return {
        f"{place}: {column}" if place else column: (table, column)
        for place, table in outputs.items()
        for column in table.columns
    }


def _offers(given: Inputs) -> dict[str, Offer]:
    sources, outputs = _tables(given)
    source, tables = likely_side(sources, "reference"), list(outputs.values())
    shared = [c for c in sources.columns if all(c in t.columns and not t.plain for t in tables)]
    if len(tables) == 1:
        prose = holding_prose(tables[0], text_columns(tables[0]))
        likely = [(tables[0], column) for column in prose if column != source]
    else:
        likely = [(table, likely_side(table, "prediction") or "") for table in tables]
    systems = _systems(outputs)
    return {
        "reference_column": Offer.of(sources.columns, source),
        "systems": Offer({n: n for n in systems}, [n for n in systems if systems[n] in likely]),
        "id_column": Offer.of(shared, next(filter(is_id, reversed(shared)), None)),
    }


def _picked(given: Inputs) -> tuple[Table, list[Table]]:
    sources, outputs = _tables(given)
    offered = _systems(outputs)
    names = [
        find_column([*offered], n, (), "systems", "The upload") for n in given["systems"] or ()
    ]
    systems = [offered[name] for name in names]
    for table in outputs.values():
        if all(table is not own for own, _ in systems):
            picked_column(table, "systems", None)
    if not 1 < len(systems) <= MOST_SYSTEMS:
        raise ValueError(
            f"Compare 2 to {MOST_SYSTEMS} systems. Upload a file for each, or pick a column for "
            f"each in {option('systems')}."
        )
    shared = {
        "id_column": given["id_column"] or None,
        "ignore_extra_ids": given["ignore_extra_ids"],
    }
    source = picked_column(sources, "reference_column", given["reference_column"])
    if (sources, source) in systems:
        raise ValueError(f"{source!r} holds the sources. Take it out of {option('systems')}.")
    return sources.using(reference_column=source, **shared), [
        table.using(prediction_column=column, **shared) for table, column in systems
    ]


def _compare(models: Models, given: Inputs) -> Iterator[str]:
    yield render("demo.working", models.waiting(name := given["checkpoint"]))
    sources, outputs = _picked(given)
    names = [own.strip() for own in (given["names"] or "").split(",") if own.strip()]
    if not names and len(set(names := system_names(outputs))) < len(names):
        names = [f"{own} ({f'other {n}' if n else 'baseline'})" for n, own in enumerate(names)]
    texts, systems, notes = read_systems([sources], outputs, names)
    scorer = models.scorer(name, given["long_text"])
    yield render("demo.working", f"Scoring {len(systems)} systems on {counted(len(texts), 'row')}…")
    unit = "source" if given["resample_by"] else None
    compared = compare(texts, systems, scorer, rank=len(systems) > 2, resample_by=unit)
    compared = with_doubts(compared, [sources, *outputs])
    yield render("demo.working", "Explaining the worst rows…")
    explanations = {}
    with contextlib.suppress(*EXPECTED_ERRORS):  # the figures stand without them
        explanations = compared.explain_worst(models.nli(name))
    report = for_download(render("comparison.page", compared, explanations).encode())
    yield render("demo.comparison", compared, explanations, notes, report)
