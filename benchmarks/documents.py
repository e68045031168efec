"""Checks aligned scores on documents joined from TSAR 2025 paragraphs.

python benchmarks/documents.py tsar2025_test.jsonl --half report --cache logits.sqlite
"""

import argparse
import itertools
import json
import random
import sqlite3
import time
import tracemalloc
import warnings
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from meaningbert import MeaningBERTScorer
from meaningbert.files.opening import open_table
from meaningbert.models.batching import Outputs
from meaningbert.reports.tables import markdown_table
from meaningbert.text.sentences import split_sentences

Pair = tuple[str, str]
Document = list[Pair]


def remember_logits(scorer: MeaningBERTScorer, path: str) -> None:
    """Documents share paragraphs, so saved logits make a rerun quick. Never used while timing."""
    store = sqlite3.connect(path)
    store.execute("CREATE TABLE IF NOT EXISTS outputs (key PRIMARY KEY, value)")
    run = scorer.encoder.run

    def saved(texts: Pair) -> Any:
        query = "SELECT value FROM outputs WHERE key = ?"
        return store.execute(query, (scorer.signature + repr(texts),)).fetchone()

    def remembering(inputs: list[Pair], *options: Any) -> Outputs:
        if new := [texts for texts in inputs if not saved(texts)]:
            keys = [scorer.signature + repr(texts) for texts in new]
            outputs = zip(*(column.tolist() for column in run(new, *options)), strict=True)
            with store:
                rows = zip(keys, map(json.dumps, outputs), strict=True)
                store.executemany("INSERT OR IGNORE INTO outputs VALUES (?, ?)", rows)
        found = [json.loads(saved(texts)[0]) for texts in inputs]
        return Outputs(*map(np.array, zip(*found, strict=True)))

    vars(scorer.encoder)["run"] = remembering


def joined(document: Document) -> Pair:
    return "\n\n".join(a for a, _ in document), "\n\n".join(b for _, b in document)


def draw_document(paragraphs: dict[str, list[str]], words: int, rng: random.Random) -> Document:
    document: Document = []
    for source in rng.sample(sorted(paragraphs), len(paragraphs)):
        if len(joined(document)[0].split()) < words:
            document.append((source, rng.choice(paragraphs[source])))
    return document


def without(text: str, share: float, place: float) -> str:
    """Delete a run of whole sentences, `place` of the way through."""
    spans = split_sentences(text)
    count = max(1, round(share * len(spans)))
    first = round(place * (len(spans) - count))
    return text[: spans[first][0]] + text[spans[first + count - 1][1] :]


def score_rows(scorer: Any, documents: list[Document], others: list[Document]) -> list[str]:
    def scores(pairs: list[Pair]) -> np.ndarray:
        return np.array(scorer.score(*zip(*pairs, strict=True)))

    rng, whole = random.Random(1), [joined(document) for document in documents]
    shuffled = [joined(rng.sample(document, len(document)))[0] for document in documents]
    cases = [
        [(a, a) for a, _ in whole],
        [(a, b) for (a, _), b in zip(whole, shuffled, strict=True)],
        [(a, joined(other)[1]) for (a, _), other in zip(whole, others, strict=False)],
        whole,
    ]
    cells = [f"{s.mean():.1f} ({s.min():.1f} to {s.max():.1f})" for s in map(scores, cases)]
    for place in (0, 0.5, 1):
        cut = [(a, without(b, share, place)) for share in (0.1, 0.3, 0.5) for a, b in whole]
        steps = scores(whole + cut).reshape(4, -1)
        cells.append(f"{(np.diff(steps, axis=0) < 0).all(0).mean():.0%}")
    return cells


def check_growth(scorer: Any, paragraphs: list[Pair]) -> None:
    """Ten short documents against the same text as one, so that only the length differs."""
    parts = [paragraphs[start : start + 2] for start in range(0, 20, 2)]
    costs = []
    for documents in (parts, [paragraphs[:20]]):
        seconds, peaks = [], []
        for source, rewrite in map(joined, documents):
            tracemalloc.start()
            start = time.perf_counter()
            scorer.score([source], [rewrite])
            seconds.append(time.perf_counter() - start)
            peaks.append(tracemalloc.get_traced_memory()[1])
            tracemalloc.stop()
        costs.append(np.array([np.mean(seconds), np.mean(peaks)]))
    words = len(joined(paragraphs[:20])[0].split())
    print(f"{words} words take {costs[1][0]:.1f} s. Against a tenth of that length:")
    print("{:.1f} times the time, {:.1f} times the peak Python memory".format(*costs[1] / costs[0]))


def main(
    file: Path, half: str, model: str, count: int, cache: str, aligner: int, parts: list[str]
) -> None:
    rewrites = defaultdict(list)
    for _, row in open_table(file).records():
        rewrites[row["original"]].append(row["reference"])
    paragraphs = dict(itertools.islice(rewrites.items(), int(half == "report"), None, 2))
    rng = random.Random(0)
    documents = [draw_document(paragraphs, int(n), rng) for n in np.linspace(500, 1850, count)]
    rests = [{k: v for k, v in paragraphs.items() if k not in dict(d)} for d in documents]
    others = [draw_document(rest, 500, rng) for rest in rests]
    scorer = MeaningBERTScorer(model, aligner=aligner, progress=False)
    aligning = scorer.aligning()
    if "growth" in parts:
        check_growth(aligning, [(source, texts[0]) for source, texts in paragraphs.items()])
    remember_logits(scorer, cache)
    if "scores" in parts:
        names = ["itself", "shuffled", "unrelated", "human rewrite"]
        names += [f"falls at each deletion, {place}" for place in ("start", "middle", "end")]
        columns = [score_rows(s, documents, others[:2]) for s in (aligning, scorer)]
        print(
            markdown_table(
                ["Case", "Aligned", "Truncated"], list(zip(names, *columns, strict=True))
            )
        )
        sides = list(zip(*((a, b) for a, texts in paragraphs.items() for b in texts), strict=True))
        direct, aligned = scorer.compute(*sides), aligning.score(*sides)
        fitting = np.delete([direct.scores, aligned], direct.truncated, axis=1)
        print(
            f"{fitting.shape[1]} paragraphs fit: Pearson {np.corrcoef(fitting)[0, 1]:.2f},", end=" "
        )
        print("mean {:.1f} direct and {:.1f} aligned".format(*fitting.mean(1)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--half", choices=["tune", "report"], default="report")
    parser.add_argument("--model", default="bundled")
    parser.add_argument("--aligner", type=int, default=2)
    parser.add_argument("--count", type=int, default=6, help="documents")
    parser.add_argument("--cache", default=":memory:", help="a file for saved logits")
    parser.add_argument("--parts", nargs="+", default=["growth", "scores"])
    warnings.simplefilter("ignore")
    main(**vars(parser.parse_args()))
