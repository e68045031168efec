"""The tab that scores a file, or pasted rows."""

import contextlib
import itertools
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import gradio as gr

from ..basics.wording import counted
from ..checking.checker import Checker
from ..checking.result import CheckResult
from ..checking.views.rows import CheckedRow, checked_texts, summary
from ..corpus.run import write_scored
from ..files.ids import as_id
from ..files.pairs import FileRow, pairs_in
from ..files.table import Table, as_text
from ..reports.html import render
from ..reports.tables import one_line
from ..scoring.notices import language_notices, notices_of, paragraph_advice
from ..scoring.result import Result
from ..scoring.scorer import RowReader
from ..text.inputs import Row
from .answers import Answer, Inputs, for_download
from .controls import (
    COLUMNS,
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
from .preselection import likely_id, likely_pair
from .uploads import LIMITS, open_pasted, open_upload, picked_column

MOST_ROWS_CHECKED = 200
_ROWS_A_STEP, _ROWS_PREVIEWED = 16, 3


def build(models: Models, checkpoint: gr.Radio) -> None:
    gr.Markdown(f"CSV, TSV, JSON, JSON Lines, Parquet or xlsx. {LIMITS}")
    with gr.Row():
        upload = gr.File(label="Upload a file", height=150, min_width=280, elem_id="pairs-file")
        hint = "A source and its rewrite on each line, with a tab or a semicolon between"
        pasted = gr.Textbox(
            label="Or paste rows", lines=4, max_lines=6, placeholder=hint, min_width=280
        )
    with gr.Row():
        header = header_picker(upload)
        pickers = {name: picker(name) for name in COLUMNS}
    remove_refused(upload, settings := file_settings())
    data = {"upload": upload, "pasted": pasted, "header_row": header, **settings}
    preview = Answer("many-preview", data, _preview, scrolls=False)
    for component in data.values():
        preview.run_on(component.change)
    fill_on_change(pickers, data, _offers)
    with gr.Row(elem_classes="switches"):
        switches = {
            "long_text": switch("long_text"),
            "check": gr.Checkbox(label="List findings", min_width=220),
        }
    button = gr.Button("Score all", variant="primary")
    inputs = {**data, **pickers, **switches, "checkpoint": checkpoint}
    Answer("many-result", inputs, lambda given: _score(models, given)).run_on(button.click)


@contextlib.contextmanager
def _opened(given: Inputs) -> Iterator[tuple[Table, Path]]:
    if bool(given["upload"]) == bool((given["pasted"] or "").strip()):
        raise ValueError("Upload a file or paste rows: one of the two.")
    reading = reading_of(given)
    with tempfile.TemporaryDirectory() as scratch:
        if given["upload"]:
            yield open_upload(given["upload"], reading), Path(scratch)
        else:
            yield open_pasted(given["pasted"], reading, Path(scratch)), Path(scratch)


def _offers(given: Inputs) -> dict[str, Offer]:
    with _opened(given) as (table, _):
        source, rewrite = likely_pair(table)
        return {
            "reference_column": Offer(table.columns, source),
            "prediction_column": Offer(table.columns, rewrite),
            "id_column": Offer([NO_COLUMN, *table.columns], likely_id([table]) or NO_COLUMN),
        }


def _header_note(table: Table) -> list[str]:
    header = {None: "", 0: "There is no header: the first row is a pair."}
    note = header.get(table.header_row, f"Row {table.header_row} is the header.")
    return [note] * bool(note)


def _without_header(notes: list[str]) -> list[str]:
    """The reader counts lines, and the page counts rows."""
    return [note for note in notes if "the header is on" not in note and "no header" not in note]


def _preview(given: Inputs) -> Iterator[str]:
    if given["upload"] or (given["pasted"] or "").strip():
        with _opened(given) as (table, _):
            first = itertools.islice(table.records(), _ROWS_PREVIEWED)
            rows = [[one_line(as_text(v.get(c)), 70) for c in table.columns] for _, v in first]
        caption = " ".join([*_header_note(table), *_without_header(table.source.notes)])
        yield render("demo.preview", caption or "The first rows.", table.columns, rows)


def _score(models: Models, given: Inputs) -> Iterator[str]:
    yield render("demo.working", models.waiting(name := given["checkpoint"]))
    with _opened(given) as (table, scratch):
        has_id = given["id_column"] not in (None, "", NO_COLUMN)
        named = [name for name in COLUMNS if has_id or name != "id_column"]
        table = table.using(**{name: picked_column(table, name, given[name]) for name in named})
        if not (items := list((pairs := pairs_in(table)).read())):
            raise ValueError("There is a header but no row. Add some pairs.")
        if given["check"] and len(items) > MOST_ROWS_CHECKED:
            raise ValueError(f"This demo lists findings for up to {MOST_ROWS_CHECKED} rows.")
        own = models.scorer(name, aligned := given["long_text"] or given["check"])
        scorer: RowReader = Checker(own, models.nli(name)) if given["check"] else own
        parts = []
        for done in range(0, len(items), _ROWS_A_STEP):
            text = f"Scored {done:,} of {counted(len(items), 'row')}…"
            yield render("demo.working", text, done, len(items))
            parts.append(
                scorer.score_rows([item.row for item in items[done : done + _ROWS_A_STEP]])
            )
        result = scorer.result_type.joined(parts, scorer.signature)
        rows, texts = _rows(items, result, list(_names(table, items))), [i.row for i in items]
        warnings = [
            *table.source.doubts.values(),
            *_notices(result, texts, lambda row: rows[row].name),
            *paragraph_advice(result.signature, texts),
        ]
        write_scored(pairs, lambda: [result], output := scratch / "scores.xlsx", notices=warnings)
        content = for_download(output.read_bytes())
    how = "sentence by sentence" if aligned else "whole"
    title = f"Mean of {counted(len(rows), 'row')}, by {name}, read {how}"
    ordered = sorted(
        zip(result.scores, rows, strict=True), key=lambda item: (item[1].passed, item[0])
    )
    verdict = summary(rows) if given["check"] else ""
    notes = _header_note(table) + _without_header(pairs.notes)
    yield render("demo.many_pairs", result, title, warnings, verdict, ordered, notes, content)


def _rows(items: list[FileRow], result: Result | CheckResult, names: list[str]) -> list[CheckedRow]:
    rows = [item.row for item in items]
    if isinstance(result, CheckResult):
        return list(map(checked_texts, names, rows, result.verdicts))
    named = zip(names, rows, strict=True)
    return [CheckedRow(name, " / ".join(row.references), row.prediction) for name, row in named]


def _notices(
    result: Result | CheckResult, rows: list[Row], name: Callable[[int], str]
) -> list[str]:
    if isinstance(result, CheckResult):
        return language_notices(rows, name)
    return notices_of(result, rows, name)


def _names(table: Table, items: list[FileRow]) -> Iterator[str]:
    """As a spreadsheet counts, in which a cell with line breaks is still one row."""
    breaks, column = 0, table.source.reading.id_column
    for item in items:
        own_id = f", {column} {as_id(item.values.get(column))}" if column else ""
        yield f"{table.unit if table.header_row is None else 'row'} {item.line - breaks}{own_id}"
        if table.header_row is not None and table.unit == "line":
            breaks += sum(cell.count("\n") for cell in item.values.values())
