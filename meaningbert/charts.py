"""Small charts and tables as plain HTML, for the report and the demo."""

import html
from collections.abc import Sequence

import numpy as np

from .presenting import Rows

ACCENT = "#2b8fd6"


def histogram(scores: Sequence[float], best: float = 100, tallest: int | None = None) -> str:
    counts, edges = bin_scores(scores, best)
    tallest = tallest or max(1, counts.max())
    bars = "".join(
        f'<div title="{low:g} to {high:g}: {count}" style="flex:1;background:{ACCENT};'
        f'height:{100 * count / tallest:.1f}%;border-radius:2px 2px 0 0"></div>'
        for count, low, high in zip(counts, edges[:-1], edges[1:], strict=True)
    )
    return (
        '<div role="img" aria-label="Histogram of scores" style="display:flex;gap:2px;height:110px;'
        f'align-items:flex-end;border-bottom:1px solid #8888">{bars}</div>{axis(best)}'
    )


def bin_scores(scores: Sequence[float], best: float) -> tuple[np.ndarray, np.ndarray]:
    return np.histogram(np.clip(scores, 0, best), bins=20, range=(0, best))


def axis(best: float = 100) -> str:
    ticks = "".join(f"<span>{best * step / 4:g}</span>" for step in range(5))
    return f'<div style="display:flex;justify-content:space-between;font-size:.8em">{ticks}</div>'


def html_table(header: Sequence[str], rows: Rows) -> str:
    lines = [
        "<tr>" + "".join(f"<{tag}>{html.escape(str(cell))}</{tag}>" for cell in row) + "</tr>"
        for tag, row in [("th", header), *(("td", row) for row in rows)]
    ]
    return f'<div style="overflow-x:auto"><table>{"".join(lines)}</table></div>'
