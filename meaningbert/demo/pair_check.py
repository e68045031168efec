"""All that the demo says about one pair, on the page and through the API."""

import contextlib
import html
import json
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import gradio as gr

from ..basics.options import spelled
from ..checking.checker import Checker
from ..checking.views.explanation import Explanation
from ..checking.views.rows import CheckedRow
from ..documents.document import Document
from ..documents.reading import read_string
from ..scoring.notices import language_notices
from ..text.inputs import Row, check_rows, is_blank
from ..text.sentences import split_sentences
from .controls import EXPECTED_ERRORS, control
from .models import Models
from .uploads import MOST_CHARACTERS


@dataclass(frozen=True)
class Checked:
    """`row` is None if the check's own model is out of reach. The score still stands."""

    score: float
    aligned: bool
    truncated: bool
    row: CheckedRow | None
    explanation: Explanation | None
    notices: list[str]
    signature: str

    def to_dict(self) -> dict[str, Any]:
        return {
            "format": 1,
            "score": self.score,
            "aligned": self.aligned,
            "truncated": self.truncated,
            "passed": self.row and self.row.passed,
            "findings": [finding.to_dict() for finding in (self.row.findings if self.row else ())],
            "notices": self.notices,
            "signature": self.signature,
            "risk": self.row and self.row.risk,
        }


def check_pair(
    models: Models,
    source: str,
    rewrite: str,
    name: str,
    files: Sequence[Document | None] = (None, None),
) -> Checked:
    (source,), rewrite = _row(source, rewrite)
    if is_blank(source) or is_blank(rewrite):
        raise ValueError("Enter both a source and a rewrite, or click an example.")
    scorer, checked, explanation = models.scorer(name, align=True), None, None
    notices, signature = language_notices([Row((source,), rewrite)]), scorer.signature
    try:
        checker = Checker(scorer, models.nli(name))
    except EXPECTED_ERRORS as error:
        notices.append(f"There is a score but no verdict. {error}")
    else:
        documents = files[0] or read_string(source), files[1] or read_string(rewrite)
        (judged,), signature = checker.judge_documents([documents]), checker.signature
        explanation = Explanation.of(judged, signature)
        checked = CheckedRow("", *judged.case.pair, judged.verdict)
    whole = explanation or scorer.align([(source, rewrite)])[0]
    score, cut = whole.score, whole.cut
    several = any(len(split_sentences(text)) > 1 for text in (source, rewrite))
    too_long = (
        sum(scorer.encoder.tokenizer.count([source, rewrite])) > scorer.encoder.tokenizer.room
    )
    return Checked(score, several or too_long, cut, checked, explanation, notices, signature)


def calls(address: str, source: str, rewrite: str, name: str) -> dict[str, str]:
    url, data = f"{address}/gradio_api/call/check", json.dumps({"data": [source, rewrite, name]})
    return {
        "python": (
            f"from gradio_client import Client\n\nresult = Client({address!r}).predict(\n"
            f"    {source!r},\n    {rewrite!r},\n    {name!r},\n    api_name='/check',\n)\n"
            "print(result)"
        ),
        "curl": (
            f"curl -s {shlex.quote(url)} -H 'Content-Type: application/json' \\\n"
            f"  -d {shlex.quote(data)} \\\n"
            f"  | cut -d'\"' -f4 | xargs -I ID curl -sN {shlex.quote(url + '/ID')}"
        ),
    }


def add_endpoints(models: Models) -> None:
    def score(reference: str, prediction: str, checkpoint: str = models.names[0]) -> float:
        """How well the prediction keeps the meaning of the reference, from 0 to 100."""
        with errors_for_callers():
            return models.scorer(checkpoint).score_rows([_row(reference, prediction)]).scores[0]

    def check(reference: str, prediction: str, checkpoint: str = models.names[0]) -> dict[str, Any]:
        """The page's score, how the texts were read, the verdict, its findings and a signature."""
        with errors_for_callers():
            return check_pair(models, reference, prediction, checkpoint).to_dict()

    gr.api(score, api_name="score")
    gr.api(check, api_name="check")


@contextlib.contextmanager
def errors_for_callers() -> Iterator[None]:
    try:
        with spelled(control):
            yield
    except EXPECTED_ERRORS as error:
        raise gr.Error(html.escape(str(error), quote=False), print_exception=False) from None


def _row(source: str, rewrite: str) -> Row:
    row = check_rows([source], [rewrite])[0]
    if len(row.references) > 1 or max(len(row.references[0]), len(rewrite)) > MOST_CHARACTERS:
        raise ValueError(f"This demo takes two texts of up to {MOST_CHARACTERS:,} characters each.")
    return row
