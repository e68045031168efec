"""Measures `check` on labelled edits, on paragraphs joined from them, and on people's labels.

python benchmarks/checking.py DATA edits probes rated spans --model open-large
"""

import argparse
import csv
import json
import random
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from meaningbert.checking.checker import Checker, load_checker
from meaningbert.checking.result import CheckResult
from meaningbert.files.labelled import LabelledPair, Labelling
from meaningbert.text.inputs import Row
from meaningbert.text.sentences import Span, split_sentences

PARAGRAPHS, RATED_ROWS, ABSTRACTS = 40, 40, 15


def checked(checker: Checker, pairs: list[Any]) -> CheckResult:
    return checker.score_rows([Row((pair[0],), pair[1]) for pair in pairs])


def overlaps(span: Span | None, others: list[Span]) -> bool:
    return span is not None and any(span[0] < end and start < span[1] for start, end in others)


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


def rated(checker: Checker, data: Path) -> dict[str, Any]:
    shares = {}
    for name in ("domains/multicochrane", "ratings/devaraj_wikilarge"):
        pairs = [p for p in Labelling().read(data / f"{name}.tsv")[0] if p.split == "test"]
        random.Random(0).shuffle(pairs)
        pairs.sort(key=lambda pair: pair.rating or 0)
        for end, rows in (("worst", pairs[:RATED_ROWS]), ("best", pairs[-RATED_ROWS:])):
            ratings = f"{rows[0].rating:.0f} to {rows[-1].rating:.0f}"
            shares[f"{name}, {end} ({ratings}), fail"] = 1 - np.mean(checked(checker, rows).passed)
    return shares


def spans(checker: Checker, data: Path) -> dict[str, Any]:
    """By sentence of the source: whether people marked a loss in it, and whether `check` does."""
    with (data / "paragraphs/infolossqa.tsv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["split"] == "test"]
    rows = random.Random(0).sample(rows, ABSTRACTS)
    result = checked(checker, [(row["source"], row["candidate"]) for row in rows])
    choices = [("dropped",), ("changed",), ("dropped", "changed")]
    lost, flagged = [], []
    for row, findings in zip(rows, result.findings, strict=True):
        marked = [span for loss in json.loads(row["spans"]) for span in loss["source"] or ()]
        for sentence in split_sentences(row["source"]):
            lost.append(overlaps(sentence, marked))
            kinds = {f.kind for f in findings if overlaps(f.source, [sentence])}
            flagged.append([*(not kinds.isdisjoint(choice) for choice in choices), True])
    truth, names = np.array(lost), [*map(" or ".join, choices), "every sentence"]
    return {"sentences": len(lost)} | {
        name: {"precision": truth[flags].mean(), "recall": flags[truth].mean()}
        for name, flags in zip(names, np.array(flagged).T, strict=True)
    }


PARTS = {
    "edits": lambda checker, _: edits(
        checker, Path(__file__).with_name("model_labelled_edits.tsv")
    ),
    "probes": lambda checker, data: edits(checker, data / "probes/plain_language.tsv"),
    "rated": rated,
    "spans": spans,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="+", choices=PARTS)
    parser.add_argument("--model", default="open-large")
    parser.add_argument("--dtype", default="float32")
    warnings.simplefilter("ignore")
    args = parser.parse_args()
    loaded = load_checker(args.model, dtype=args.dtype, progress=False)
    for part in args.parts:
        print(json.dumps({"part": part, **PARTS[part](loaded, args.data)}), flush=True)
