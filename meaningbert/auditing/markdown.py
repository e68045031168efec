"""Presents an audit as Markdown, for the terminal and for model cards."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import astuple, replace

from ..basics.wording import counted
from ..reports.tables import Rows, as_markdown, markdown_table, one_line
from .paired import FEW_UNITS
from .report import Audit, Contrast, Estimate

_FIGURES = {"pearson": 3, "spearman": 3, "kendall": 3, "rmse": 1}
_ROLES = {True: "keeps", False: "reverses", None: "not in the AUC"}


def audit_markdown(report: Audit) -> str:
    rated, classed, cuts, checks, small = [], [], [], [], []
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
            if ratings.sources < FEW_UNITS:
                small.append(f"{entry.file} has {counted(ratings.sources, 'source')}")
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
    if small:
        note = f"The sample is too small for intervals, which take {FEW_UNITS} sources: "
        parts.insert(1, as_markdown(f"{note}{', '.join(small)}. Rate more before you rely on it."))
    if truncated := [
        f"{own.truncated} of {counted(own.pairs, 'row')} of {own.file}"
        for own in report.files
        if own.truncated
    ]:
        note = f"Text over the token limit was truncated in {', '.join(truncated)}."
        parts.append(as_markdown(f"{note} Those rows count in the figures."))
    return "\n\n".join(parts + ([f"`{report.signature}`"] if report.signature else []))


def side_by_side(audits: Mapping[str, Audit], contrasts: Sequence[Contrast]) -> str:
    """Several models on the same files, and whether they differ."""
    rows = []
    for entries in zip(*(audit.files for audit in audits.values()), strict=True):
        for name, entry in zip(audits, entries, strict=True):
            row = {"File": entry.file, "Model": name, "Pairs": str(entry.pairs)}
            for figure in ("Pearson", "Spearman", "RMSE") if entry.ratings else ():
                own = getattr(entry.ratings, figure.lower())
                row[figure] = _with_interval(own, _FIGURES[figure.lower()])
            if entry.classes and entry.classes.auc is not None:
                row["AUC"] = f"{entry.classes.auc:.3f}"
            rows.append(row)
    header = list(dict.fromkeys(name for row in rows for name in row))
    table = markdown_table(header, [[row.get(name, "") for name in header] for row in rows])
    said = [f"- {as_markdown(f'{own.file}: {own.conclusion}')}" for own in contrasts]
    return "\n".join([table, "", *said]).rstrip()


def _with_interval(figure: Estimate, digits: int) -> str:
    value, low, high = ("n/a" if v is None else f"{v:.{digits}f}" for v in astuple(figure))
    return value if figure.low is None else f"{value} [{low}, {high}]"
