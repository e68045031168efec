"""The two HTML reports: rows of a table, and documents side by side."""

from collections.abc import Sequence
from pathlib import Path

from ...reports.html import render
from .review import Review
from .rows import CheckedRow, summary


def table_page(rows: Sequence[CheckedRow], signature: str, doubts: Sequence[str] = ()) -> bytes:
    ordered = sorted(rows, key=lambda row: (row.passed, not row.findings, -row.risk))
    return render("check.page", ordered, summary(rows), _legend(rows), signature, doubts).encode()


def review_page(rows: Sequence[CheckedRow], signature: str) -> bytes:
    reviews = [Review(row, number) for number, row in enumerate(rows)]
    reviews.sort(key=lambda own: (own.row.passed, -own.row.risk))
    ranked = [(review, *item) for review in reviews for item in review.findings]
    ranked.sort(key=lambda item: (item[2].allowed, -item[2].risk))
    verdict = summary(rows, "document")
    return render("review.page", reviews, ranked, verdict, _legend(rows), signature).encode()


def is_report(path: Path) -> bool:
    with path.open("rb") as file:
        return b"<title>Meaning check</title>" in file.read(1000)


def _legend(rows: Sequence[CheckedRow]) -> dict[str, str]:
    return {kind: meaning for row in rows for kind, meaning in row.legend.items()}
