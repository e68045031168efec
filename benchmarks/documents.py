"""Measures each way to read long texts against people, and on documents with a known fault.

python benchmarks/documents.py DATA --split test
"""

import argparse
import csv
import json
import random
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np

from meaningbert import MeaningBERTScorer
from meaningbert.auditing import figures
from meaningbert.scoring.registry import LONG_TEXT_MODES

Pair = tuple[str, str]
# The source words of a joined document.
WORDS = {"joined-multicochrane": 300, "joined-dwiki": 400, "faults": 700}
SETS = ("dwiki", "infolossqa", *WORDS)


class Rated(NamedTuple):
    source: str
    rewrite: str
    rating: float = 0.0


def read(data: Path, name: str, split: str) -> list[Rated]:
    (path,) = data.glob(f"*/{name}.tsv")
    with path.open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["split"] == split]
    ratings = (float(r["rating"]) if "rating" in r else 100 - float(r["lost_share"]) for r in rows)
    return [Rated(r["source"], r["candidate"], n) for r, n in zip(rows, ratings, strict=True)]


def draw_documents(rows: list[Rated], words: int) -> list[list[Rated]]:
    """No row is in two documents, and no source is twice in one. Short leftovers are left out."""

    def is_full(document: list[Rated]) -> bool:
        return sum(len(row.source.split()) for row in document) >= words

    documents: list[list[Rated]] = []
    for row in random.Random(0).sample(rows, len(rows)):
        for document in documents:
            if not is_full(document) and all(row.source != own.source for own in document):
                document.append(row)
                break
        else:
            documents.append([row])
    return list(filter(is_full, documents))


def joined(document: list[Rated]) -> Rated:
    """Its rating is the mean of its parts', weighted by the length of their sources."""
    sources, rewrites, ratings = zip(*document, strict=True)
    rating = float(np.average(ratings, weights=list(map(len, sources))))
    return Rated("\n\n".join(sources), "\n\n".join(rewrites), rating)


def faults(data: Path, split: str, count: int = 2) -> dict[str, list[Pair]]:
    """The TSAR 2025 paragraphs have no split, so every other one is taken for testing."""
    lines = (data / "real-files/tsar2025_test.jsonl").read_text("utf-8").splitlines()
    rewrites = {row["original"]: row["reference"] for row in map(json.loads, lines)}
    rows = [Rated(*pair) for pair in rewrites.items()][split == "test" :: 2]
    documents, cases = draw_documents(rows, WORDS["faults"]), dict[str, list[Pair]]()
    for own, other in zip(documents[:count], documents[::-1], strict=False):
        half = len(own) // 2
        for name, parts in {
            "human rewrite": own,
            "paragraphs reversed": own[::-1],
            "first half": own[:half],
            "second half unrelated": own[:half] + other[: len(own) - half],
        }.items():
            cases.setdefault(name, []).append((joined(own).source, joined(parts).rewrite))
    return cases


def main(data: Path, split: str, model: str, sets: list[str], modes: list[str]) -> None:
    scorer = MeaningBERTScorer(model, progress=False).remembering()

    def scores(mode: str, pairs: list[Pair]) -> np.ndarray:
        scorer.long_text = mode
        return np.array(scorer.score(*zip(*pairs, strict=True)))

    for name in sets:
        if name == "faults":
            for case, pairs in faults(data, split).items():
                found = {mode: scores(mode, pairs).round(1).tolist() for mode in modes}
                print(json.dumps({"case": case, **found}), flush=True)
            continue
        rows = read(data, name.removeprefix("joined-"), split)
        rows = list(map(joined, draw_documents(rows, WORDS[name]))) if name in WORDS else rows
        pairs, ratings = [(r.source, r.rewrite) for r in rows], np.array([r.rating for r in rows])
        tokenizer = scorer.encoder.tokenizer
        long = sum(sum(tokenizer.count(list(pair))) > tokenizer.room for pair in pairs)
        facts: dict[str, object] = {"set": name, "pairs": len(rows), "too long": long}
        for mode in modes:
            own = scores(mode, pairs)
            pearson = figures.agreement(own, ratings, [row.source for row in rows], 1000, 0).pearson
            facts[mode] = np.round(list(vars(pearson).values()), 2).tolist()
        print(json.dumps(facts), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--model", default="open-small")
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    parser.add_argument("--modes", nargs="+", choices=LONG_TEXT_MODES, default=LONG_TEXT_MODES)
    warnings.simplefilter("ignore")
    main(**vars(parser.parse_args()))
