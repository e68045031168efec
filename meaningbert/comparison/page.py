"""The comparison report: one HTML page with no scripts and no outside files."""

import warnings
from html import escape
from typing import Any

import numpy as np

from ..charts import bin_scores, histogram, html_table
from ..core.inputs import Pair, Row
from ..core.meaning_scorer import MeaningBERTScorer
from ..core.sentences import require_splitter
from ..explanation.verdicts import Explanation, explain_pairs
from ..nli import NLIScorer
from .systems import Comparison

ROWS_SHOWN = 5
_HEAD = """<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>System comparison</title>
<style>
:root { color-scheme: light dark }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 68rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { text-align: left; vertical-align: top; padding: .4rem .7rem }
tr { border-bottom: 1px solid #8884 }
h2 { margin-top: 2.5rem }
h4 { margin: 1.4rem 0 .3rem }
code { overflow-wrap: anywhere; font-size: .8em }
summary { cursor: pointer; font-weight: 600; padding: .4rem 0 }
</style></head><body><h1>System comparison</h1>
"""


def report_page(comparison: Comparison, explanations: dict[Pair, Explanation]) -> str:
    notices = "".join(f"<p>{escape(notice)}</p>" for notice in comparison.notices)
    parts = [_HEAD, notices, overview(comparison), "<h2>Worst rows</h2>"]
    for number, (name, rows) in enumerate(comparison._rows.items()):
        parts.append(f"<details{' open' * (number == 0)}><summary>{escape(name)}</summary>")
        for row in _worst(comparison, name):
            score = _shown(comparison, comparison.scores[name][row])
            parts.append(f"<h4>Row {escape(str(comparison.ids[row]))}: {score}</h4>")
            if explanation := explanations.get(_pair(rows[row])):
                parts.append(explanation._repr_html_())
            else:
                texts = " / ".join(rows[row].references), rows[row].prediction
                parts.append(html_table(["Source", "Rewrite"], [texts]))
        parts.append("</details>")
    return "".join([*parts, disagreements(comparison), "</body></html>"])


def overview(comparison: Comparison) -> str:
    best = comparison._scorer._best_score
    tallest = max(bin_scores(scores, best)[0].max() for scores in comparison.scores.values())
    charts = "".join(
        f"<div><h4>{escape(name)}</h4>{histogram(scores, best, tallest)}</div>"
        for name, scores in comparison.scores.items()
    )
    return (
        f"{html_table(*comparison._table())}<p>{escape(comparison._caption())}</p>"
        f"<p><code>{escape(comparison.signature)}</code></p><h2>Score distributions</h2>"
        '<div style="display:grid;grid-template-columns:repeat(auto-fit,minmax(240px,1fr));'
        f'gap:0 2rem">{charts}</div>'
    )


def explain_worst(comparison: Comparison, nli: Any = None) -> dict[Pair, Explanation]:
    if not isinstance(comparison._scorer, MeaningBERTScorer):
        return {}
    try:
        require_splitter()
        nli = nli or NLIScorer(device=comparison._scorer._runtime.device)
    except (ImportError, OSError) as error:
        warnings.warn(f"The report shows its worst rows unexplained. {error}", stacklevel=3)
        return {}
    rows = [rows[n] for name, rows in comparison._rows.items() for n in _worst(comparison, name)]
    pairs = [_pair(row) for row in rows]
    return dict(zip(pairs, explain_pairs(pairs, comparison._scorer, nli), strict=True))


def disagreements(comparison: Comparison) -> str:
    gaps = np.ptp(list(comparison.scores.values()), axis=0)
    parts = []
    for row in np.argsort(-gaps, kind="stable")[: min(ROWS_SHOWN, np.count_nonzero(gaps))]:
        lines = [
            [name, _shown(comparison, comparison.scores[name][row]), rows[row].prediction]
            for name, rows in comparison._rows.items()
        ]
        source = " / ".join(next(iter(comparison._rows.values()))[row].references)
        parts.append(f"<h4>Row {escape(str(comparison.ids[row]))}</h4><p>{escape(source)}</p>")
        parts.append(html_table(["System", "Score", "Rewrite"], lines))
    return "<h2>Where the systems differ most</h2>" + ("".join(parts) or "<p>They never do.</p>")


def _worst(comparison: Comparison, name: str) -> list[int]:
    return np.argsort(comparison.scores[name], kind="stable")[:ROWS_SHOWN].tolist()


def _pair(row: Row) -> Pair:
    return row.references[0], row.prediction


def _shown(comparison: Comparison, score: float) -> str:
    return f"{score:.1f}" if comparison._scorer._best_score == 100 else f"{score:.3f}"
