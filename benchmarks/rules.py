"""How often each sure rule of `check` fires on rewrites that people labelled. No model runs.

python benchmarks/rules.py DATA --show quantity
"""

import argparse
import csv
from collections import Counter
from pathlib import Path

from meaningbert.checking.evidence.case import Case
from meaningbert.checking.evidence.gathering import gather
from meaningbert.checking.findings import Finding
from meaningbert.checking.rules import RULES
from meaningbert.documents.reading import read_string
from meaningbert.text.alignment import Alignment, Group, Layout


class AllInOneGroup:
    """Stands in for the models."""

    room = 10**6

    @property
    def tokenizer(self) -> "AllInOneGroup":
        return self

    def count(self, texts: list[str]) -> list[int]:
        return list(map(len, texts))

    def roles(self, texts: list[str]) -> list[str]:
        return ["content"] * len(texts)

    def align(self, layouts: list[Layout]) -> list[Alignment]:
        numbers = ((range(len(own.sentences[0])), range(len(own.sentences[1]))) for own in layouts)
        return [Alignment([Group(None, None, 0.0, own)], 0.0, False) for own in numbers]

    def give_opinions(self, cases: list[Case]) -> None:
        """It has none."""


def sure_findings(source: str, rewrite: str) -> list[Finding]:
    (case,) = gather([(read_string(source), read_string(rewrite))], AllInOneGroup())
    return [finding for rule in RULES for finding in rule.find(case)]


def main(data: Path, show: list[str]) -> None:
    rows, fired = Counter[tuple[str, str]](), Counter[tuple[str, str, str]]()
    for path in sorted((data / "errors").glob("*.tsv")):
        with path.open(encoding="utf-8", newline="") as file:
            for row in (row for row in csv.DictReader(file, delimiter="\t") if row["label"]):
                findings = sure_findings(row["source"], row["candidate"])
                for name in (path.stem, "all"):
                    rows[name, row["label"]] += 1
                    fired.update((name, row["label"], kind) for kind in {f.kind for f in findings})
                is_shown = row["label"] == "keep" and row["split"] != "test"  # those report
                for finding in findings if is_shown else ():
                    if finding.kind in show:
                        print(f"{path.stem}: {finding}\n  {row['source']}\n  {row['candidate']}")
    for name, label in sorted(rows):
        own = {key[2]: count for key, count in sorted(fired.items()) if key[:2] == (name, label)}
        shares = (f"{kind} {n} ({n / rows[name, label]:.2%})" for kind, n in own.items())
        print(f"{name}, {rows[name, label]} {label}: {', '.join(shares)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--show", nargs="+", default=[], help="print these kinds' faithful rows")
    main(**vars(parser.parse_args()))
