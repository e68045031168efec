"""Measures `check` on development cases: model-labelled edits, and paragraphs joined from them.

python benchmarks/checking.py DATA edits probes --cases CASES.jsonl
"""

import argparse
import json
import random
import warnings
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from meaningbert.checking.checker import Checker, load_checker
from meaningbert.checking.result import CheckResult
from meaningbert.files.labelled import LabelledPair, Labelling
from meaningbert.text.inputs import Row
from meaningbert.text.words import overlaps

PARAGRAPHS = 40


def checked(checker: Checker, pairs: list[Any]) -> CheckResult:
    return checker.score_rows([Row((pair[0],), pair[1]) for pair in pairs])


def edits(checker: Checker, path: Path) -> dict[str, Any]:
    """Paragraphs are five faithful pairs, then the same with a harmful one in place of one."""
    pairs, rng = Labelling().read(path)[0], random.Random(0)
    faithful, harmful = ([p for p in pairs if p.keeps is wanted] for wanted in (True, False))
    clean, spoiled, places = [], [], []
    for bad in rng.sample(harmful, PARAGRAPHS):
        others = {
            p.source: p for p in rng.sample(faithful, len(faithful)) if p.source != bad.source
        }
        five, place = list(others.values())[:5], rng.randrange(5)
        clean.append(joined(five))
        spoiled.append(joined([*five[:place], bad, *five[place + 1 :]]))
        starts = [len(text) + bool(place) for text in joined(five[:place])]
        places.append(
            [(start, start + len(text)) for start, text in zip(starts, bad[:2], strict=True)]
        )
    result, whole = checked(checker, spoiled), checked(checker, clean)
    pointed = [
        any(overlaps(f.source, spans[:1]) or overlaps(f.rewrite, spans[1:]) for f in findings)
        for findings, spans in zip(result.findings, places, strict=True)
    ]
    return {
        "faithful pass": f"{sum(checked(checker, faithful).passed)} of {len(faithful)}",
        "harmful fail": f"{checked(checker, harmful).passed.count(False)} of {len(harmful)}",
        "faithful paragraphs pass": np.mean(whole.passed),
        "with added allowed": np.mean(
            [all(f.kind == "added" for f in row) for row in whole.findings]
        ),
        "harmful paragraphs fail": 1 - np.mean(result.passed),
        "with a finding on the sentence": np.mean(pointed),
    }


def joined(pairs: list[LabelledPair]) -> tuple[str, str]:
    return " ".join(p.source for p in pairs), " ".join(p.candidate for p in pairs)


def cases(checker: Checker, path: Path) -> dict[str, Any]:
    """Each line has `name` as GROUP/CASE, `source`, `rewrite`, `faithful`, and maybe `allow`."""
    rows = list(map(json.loads, path.read_text("utf-8").splitlines()))
    result = checked(checker, [(row["source"], row["rewrite"]) for row in rows])
    groups, wrong = defaultdict(list), []
    for row, findings in zip(rows, result.findings, strict=True):
        passes = all(f.allowed or f.kind in row.get("allow", ()) for f in findings)
        groups[row["name"].split("/")[0]].append(passes == row["faithful"])
        wrong += [row["name"]] * (passes != row["faithful"])
    return {name: f"{sum(own)} of {len(own)}" for name, own in groups.items()} | {"wrong": wrong}


PARTS = {
    "edits": lambda checker, _: edits(
        checker, Path(__file__).with_name("model_labelled_edits.tsv")
    ),
    "probes": lambda checker, data: edits(checker, data / "probes/plain_language.tsv"),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="+", choices=PARTS)
    parser.add_argument("--cases", type=Path)
    parser.add_argument("--model", default="open-large-2")
    parser.add_argument("--dtype", default="float32")
    warnings.simplefilter("ignore")
    args = parser.parse_args()
    loaded = load_checker(args.model, dtype=args.dtype, progress=False)
    if args.cases:
        print(json.dumps(cases(loaded, args.cases)), flush=True)
    for part in args.parts:
        print(json.dumps({"part": part, **PARTS[part](loaded, args.data)}), flush=True)
