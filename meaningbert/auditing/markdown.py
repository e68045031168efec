"""Presents an audit as Markdown, for the terminal and for model cards."""

from typing import Any

from ..presenting import markdown_table

_FIGURES = {"pearson": 3, "spearman": 3, "kendall": 3, "rmse": 1}
_ROLES = {True: "keeps", False: "reverses", None: "not in the AUC"}


def audit_markdown(report: dict[str, Any]) -> str:
    rated, classed, checks = [], [], []
    for entry in report["files"]:
        if ratings := entry["ratings"]:
            cells = [_with_interval(ratings[name], digits) for name, digits in _FIGURES.items()]
            rated.append([entry["file"], ratings["pairs"], *cells])
        if classes := entry["classes"]:
            auc = "n/a" if classes["auc"] is None else f"{classes['auc']:.3f}"
            classed += [
                [
                    entry["file"],
                    auc,
                    f"{name} ({_ROLES[c['keeps']]})",
                    c["pairs"],
                    f"{c['mean']:.1f}",
                ]
                for name, c in classes["labels"].items()
            ]
    for name in ("identical", "surface", "unrelated"):
        if check := report[name]:
            side, word = ("at_least", "at least") if "at_least" in check else ("at_most", "at most")
            shares = ", ".join(f"{limit}: {share:.1f} %" for limit, share in check[side].items())
            checks.append([name, check["pairs"], f"mean {check['mean']:.1f}; {word} {shares}"])
    gaps = report["symmetry"]
    summary = "gap: mean {mean:.2f}, median {median:.2f}, above 10 in {above_10:.1f} %"
    checks.append(["symmetry", gaps["pairs"], summary.format(**gaps)])
    tables = [
        (["Ratings (95 % intervals)", "Pairs", "Pearson", "Spearman", "Kendall", "RMSE"], rated),
        (["Classes", "AUC", "Label", "Pairs", "Mean"], classed),
        (["Check", "Pairs", "Result"], checks),
    ]
    parts = [markdown_table(header, rows) for header, rows in tables if rows]
    return "\n\n".join(parts + ([f"`{report['signature']}`"] if report["signature"] else []))


def _with_interval(figure: dict[str, float | None], digits: int) -> str:
    value, low, high = ("n/a" if v is None else f"{v:.{digits}f}" for v in figure.values())
    return f"{value} [{low}, {high}]"
