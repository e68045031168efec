"""The tab that compares systems."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import gradio as gr

from ..basics.options import option
from ..basics.wording import counted
from ..comparison.from_files import read_systems, with_doubts
from ..comparison.systems import compare
from ..files.columns import find_column
from ..files.table import Table
from ..reports.html import render
from .answers import Answer, Inputs, for_download
from .controls import (
    EXPECTED_ERRORS,
    NO_COLUMN,
    Offer,
    file_settings,
    fill_on_change,
    header_picker,
    picker,
    reading_of,
    remove_refused,
    switch,
)
from .models import Models
from .preselection import Place, likely_comparison, likely_id, shared_columns, text_columns
from .uploads import LIMITS, open_upload

MOST_SYSTEMS = 5


def build(models: Models, checkpoint: gr.Radio) -> None:
    gr.Markdown(
        f"Upload a file for each of 2 to {MOST_SYSTEMS} systems, and one of sources if those lack "
        "them. A file is a table, or has one text a line. One table with a column for each system "
        f"works too. {LIMITS}"
    )
    files = gr.File(label="Files", file_count="multiple", height=230, elem_id="compare-files")
    with gr.Row():
        header = header_picker(files)
        pickers = {name: picker(name) for name in ("reference_column", "id_column")}
    pickers["systems"] = picker("systems", several=True)
    remove_refused(files, settings := file_settings())
    data = {"files": files, "header_row": header, **settings}
    fill_on_change(pickers, data, _offers)
    with gr.Row(elem_classes="switches"):
        switches = {name: switch(name) for name in ("long_text", "resample_by", "ignore_extra_ids")}
    button = gr.Button("Compare systems", variant="primary")
    inputs = {**data, **pickers, **switches, "checkpoint": checkpoint}
    Answer("compare-result", inputs, lambda given: _compare(models, given)).run_on(button.click)


def _tables(given: Inputs) -> list[Table]:
    paths = [Path(file) for file in given["files"] or ()]
    if not 0 < len(paths) <= MOST_SYSTEMS + 1:
        raise ValueError(f"Upload the sources, and 2 to {MOST_SYSTEMS} systems' rewrites.")
    tables = []
    for place, path in enumerate(paths):
        namesakes = sum(other.name == path.name for other in paths[:place])
        stem, dot, suffixes = path.name.partition(".")
        name = f"{stem} ({namesakes + 1}){dot}{suffixes}" if namesakes else path.name
        tables.append(open_upload(path, reading_of(given), one_side=True, name=name))
    return tables


def _places(tables: list[Table]) -> dict[str, Place]:
    """Each column, by its name in the pickers."""

    def label(table: Table, column: str) -> str:
        if len(tables) == 1:
            return column
        return table.name if table.plain else f"{table.name}: {column}"

    return {label(table, c): (table, c) for table in tables for c in table.columns}


def _offers(given: Inputs) -> dict[str, Offer]:
    tables = _tables(given)
    labels = {place: label for label, place in _places(tables).items()}
    texts = [labels[table, column] for table in tables for column in text_columns(table)]
    source, systems = likely_comparison(tables)
    return {
        "reference_column": Offer(texts, labels[source] if source else None),
        "systems": Offer(texts, [labels[place] for place in systems]),
        "id_column": Offer([NO_COLUMN, *shared_columns(tables)], likely_id(tables) or NO_COLUMN),
    }


def _picked(given: Inputs) -> tuple[Table, list[Table]]:
    """Only what the pickers show is scored, and no file is left out unnoticed."""
    places = _places(tables := _tables(given))

    def place(label: str, picker: str) -> Place:
        return places[find_column([*places], label, (), picker, "The upload")]

    if not given["reference_column"]:
        raise ValueError(f"Pick the sources in {option('reference_column')}.")
    sources, source = place(given["reference_column"], "reference_column")
    systems = [place(label, "systems") for label in given["systems"] or ()]
    if (sources, source) in systems:
        label = given["reference_column"]
        raise ValueError(f"{label!r} holds the sources. Take it out of {option('systems')}.")
    for table in tables:
        if table is not sources and all(table is not own for own, _ in systems):
            raise ValueError(
                f"Pick the rewrites of {table.name} in {option('systems')}, or remove that file."
            )
    if not 1 < len(systems) <= MOST_SYSTEMS:
        raise ValueError(
            f"Compare 2 to {MOST_SYSTEMS} systems. Upload a file for each, or pick a column for "
            f"each in {option('systems')}."
        )
    shared = {
        "id_column": None if given["id_column"] == NO_COLUMN else given["id_column"] or None,
        "ignore_extra_ids": given["ignore_extra_ids"],
    }
    return sources.using(reference_column=source, **shared), [
        table.using(prediction_column=column, **shared) for table, column in systems
    ]


def _compare(models: Models, given: Inputs) -> Iterator[str]:
    yield render("demo.working", models.waiting(name := given["checkpoint"]))
    sources, outputs = _picked(given)
    texts, systems, notes = read_systems([sources], outputs)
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
