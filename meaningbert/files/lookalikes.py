"""Notices text that is probably not prose, and so would get a wrong score."""

import ast
import itertools
import re
import warnings

from .columns import KNOWN, matching
from .table import Table

_STRING = r"""(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')"""
# NumPy leaves the commas out.
_LIST = re.compile(rf"\[\s*(?:{_STRING}\s*(?:,\s*)?)+\]|\({_STRING},(?:\s*{_STRING},?)*\)")
_DATA = re.compile(r"""[\[{]\s*(?:["'{\[].*)?[\]}]""", re.DOTALL)
_LINES = {
    "JSON": (r"""^\s*(?:[\[{]\s*["'{]|[\[\]{}],?$|".*",$)""", "Name it .json or .jsonl"),
    "markup": (r"^\s*<[/?!]?\w[^>]*>", "Take the tags out"),
    "columns with tabs between": (r"\S\t+\S", "Add a header and name it .tsv, or split it"),
    "subword tokens": (r"@@ |▁", "Join them into words"),
}


def listed_texts(cell: str) -> list[str] | None:
    """The texts of a list that JSON, Python or NumPy wrote into one cell."""
    if not _LIST.fullmatch(cell):
        return None
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about unknown escapes
            items = [ast.literal_eval(item) for item in re.findall(_STRING, cell)]
        return [item.encode("utf-16", "surrogatepass").decode("utf-16") for item in items]
    except (SyntaxError, ValueError):
        return None


def is_data(cell: str) -> bool:
    return bool(_DATA.fullmatch(cell) or _LIST.fullmatch(cell))


def doubt_lines(table: Table) -> None:
    """Warn about a file that is read as one text a line, but looks like something else."""
    lines = [values["text"][:2000] for _, values in itertools.islice(table.records(), 50)]
    lines = [line for line in lines if line.strip()]
    found = [
        (kind, fix)
        for kind, (pattern, fix) in _LINES.items()
        if 2 * sum(bool(re.search(pattern, line)) for line in lines) > len(lines)
    ]
    if lines and len(matching(cells := re.split("[,;\t]", lines[0]), KNOWN)) > len(cells) / 2:
        found.insert(0, ("a table with a header", "Name it .csv or .tsv"))
    for kind, fix in found[:1]:
        table.source.doubt(
            "lines", f"{table.name} looks like {kind}, but each line is scored as prose. {fix}."
        )
