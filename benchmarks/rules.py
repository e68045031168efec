"""How often each sure rule of `check` fires on rewrites that people labelled. No model runs.

python benchmarks/rules.py DATA --show quantity
"""

import argparse
import csv
from collections import Counter
from pathlib import Path

from meaningbert.checking.gathering import compare
from meaningbert.checking.sentences import as_prose, read_sentences, spaced

from meaningbert.checking.evidence import Case, Evidence
from meaningbert.checking.findings import Finding
from meaningbert.checking.rules import RULES


def sure_findings(source: str, rewrite: str) -> list[Finding]:
    """The two texts are one group."""
    sentences = read_sentences(source), read_sentences(rewrite)
    texts = spaced(as_prose(sentences[0])), spaced(as_prose(sentences[1]))
    compare(group := Evidence(sentences, texts, texts, 0.0, (source, rewrite)))
    case = Case((source, rewrite), sentences, groups=[group])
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
