"""Presents an audit as Markdown, for the terminal and for model cards."""

import itertools
from dataclasses import astuple, replace

from ..reports.tables import Rows, markdown_table, one_line
from .report import Audit, Estimate

_FIGURES = {"pearson": 3, "spearman": 3, "kendall": 3, "rmse": 1}
_ROLES = {True: "keeps", False: "reverses", None: "not in the AUC"}


def audit_markdown(report: Audit) -> str:
    rated, classed, cuts, checks = [], [], [], []
    named = (
        [own, *(replace(g, file=f"{own.file}: {g.file}") for g in own.groups)]
        for own in report.files
    )
    for entry in itertools.chain(*named):
        if cut := entry.threshold:
            errors = (
                f"{cut.good_rejected:.1f} % of {cut.good}",
                f"{cut.bad_accepted:.1f} % of {cut.bad}",
            )
            cuts.append([entry.file, f"{cut.value:.1f}", *errors])
        if ratings := entry.ratings:
            cells = [_with_interval(getattr(ratings, n), digits) for n, digits in _FIGURES.items()]
            rated.append([entry.file, ratings.pairs, *cells])
        if classes := entry.classes:
            auc = "n/a" if classes.auc is None else f"{classes.auc:.3f}"
            classed += [
                [entry.file, auc, f"{name} ({_ROLES[c.keeps]})", c.pairs, f"{c.mean:.1f}"]
                for name, c in classes.labels.items()
            ]
    for name, check in sorted(report.controls.items()):
        if check:
            shares = ", ".join(f"{limit}: {share:.1f} %" for limit, share in check.shares.items())
            side = check.side.replace("_", " ")
            checks.append([name, check.pairs, f"mean {check.mean:.1f}; {side} {shares}"])
    summary = "gap: mean {0.mean:.2f}, median {0.median:.2f}, above 10 in {0.above_10:.1f} %"
    checks.append(["symmetry", report.symmetry.pairs, summary.format(report.symmetry)])
    worst = [
        [
            row.where,
            f"{row.score:.1f}",
            row.expected,
            one_line(row.source, 60),
            one_line(row.candidate, 60),
        ]
        for entry in report.files
        for row in entry.worst
    ]
    tables: list[tuple[list[str], Rows]] = [
        (["Ratings (95 % intervals)", "Pairs", "Pearson", "Spearman", "Kendall", "RMSE"], rated),
        (["Classes", "AUC", "Label", "Pairs", "Mean"], classed),
        (
            ["Threshold (errors on held-out rows)", "Accept from", "Good rejected", "Bad accepted"],
            cuts,
        ),
        (["Worst misjudged", "Score", "Label", "Source", "Rewrite"], worst),
        (["Check", "Pairs", "Result"], checks),
    ]
    parts = [markdown_table(header, rows) for header, rows in tables if rows]
    return "\n\n".join(parts + ([f"`{report.signature}`"] if report.signature else []))


def _with_interval(figure: Estimate, digits: int) -> str:
    value, low, high = ("n/a" if v is None else f"{v:.{digits}f}" for v in astuple(figure))
    return f"{value} [{low}, {high}]"
