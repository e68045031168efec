"""How `check` does on documents that were rearranged as a language model would.

python benchmarks/rearranged.py benchmarks/rearranged/fitting.jsonl

A language model wrote the documents and marked their faults. Each line has a source, a faithful
rewrite, and that rewrite with three faults. fitting.jsonl has `more_faults` and `mix_ups` too,
for recipes/heads.py. Nothing may be fitted or chosen on held_out.jsonl.
"""

import argparse
import json
import time
from pathlib import Path
from typing import Any

from meaningbert import check
from meaningbert.checking.checker import DEFAULT_MODEL
from meaningbert.checking.findings import Finding
from meaningbert.text.words import overlaps


def points_at(finding: Finding, fault: dict[str, Any], row: dict[str, Any]) -> bool:
    for side, (words, text) in enumerate(
        ((fault["source"], row["source"]), (fault["rewrite"], row["faulty"]))
    ):
        if words and overlaps(finding.words(side), [(at := text.index(words), at + len(words))]):
            return True
    return False


def main(file: Path, model: str, count: int | None) -> None:
    rows = list(map(json.loads, file.read_text("utf-8").splitlines()))[:count]
    check(["A first call."], ["It loads the models."], model)
    false = passing = found = first_is_real = 0
    start = time.process_time()
    for row in rows:
        result = check([row["source"]] * 2, [row["faithful"], row["faulty"]], model)
        faithful, faulty = ([own for own in side if not own.allowed] for side in result.findings)
        false, passing = false + len(faithful), passing + (not faithful)
        found += sum(any(points_at(own, fault, row) for own in faulty) for fault in row["faults"])
        first = max(faulty, key=lambda own: own.risk, default=None)
        first_is_real += any(first and points_at(first, fault, row) for fault in row["faults"])
    print(f"False findings on a faithful document: {false / len(rows):.2f}")
    print(f"Faithful documents that pass: {passing} of {len(rows)}")
    print(f"Faults found: {found} of {3 * len(rows)}")
    print(f"Faulty documents whose first finding is real: {first_is_real} of {len(rows)}")
    print(
        f"CPU time for a document's two rewrites: {(time.process_time() - start) / len(rows):.0f} s"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--count", type=int, help="take only the first documents")
    main(**vars(parser.parse_args()))
