"""What `check` costs: time for a row against one pass of its NLI model, memory, and long documents.

python benchmarks/check_cost.py DATA
"""

import argparse
import csv
import functools
import resource
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path

from meaningbert import MeaningBERTScorer, check
from meaningbert.checking.checker import nli_for
from meaningbert.text.sentences import split_sentences

ROWS, ROUNDS, SENTENCES_A_PAGE = 24, 3, 25


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def sentence_pairs(path: Path) -> list[tuple[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        pairs = {row["source"]: row["candidate"] for row in csv.DictReader(file, delimiter="\t")}
    single = (p for p in pairs.items() if all(len(split_sentences(text)) == 1 for text in p))
    return [pair for pair in single if pair[0] != pair[1]]


def document(sentences: list[str]) -> str:
    paragraphs = [" ".join(sentences[n : n + 5]) for n in range(0, len(sentences), 5)]
    return "\n\n".join(f"## Part {n}\n\n" * (n % 5 == 0) + own for n, own in enumerate(paragraphs))


def main(data: Path) -> None:
    nli = nli_for(scorer := MeaningBERTScorer("open-large-2", progress=False))
    run = functools.partial(check, model=scorer, nli_model=nli)
    pairs = sentence_pairs(data / "errors/llm_simplifications.tsv")
    sides = list(zip(*pairs[:ROWS], strict=True))
    run(["A first call."], ["It warms up."])
    for _ in range(ROUNDS):
        whole, one = seconds(lambda: run(*sides)), seconds(lambda: nli.score(*sides))
        print(f"A row: {whole / one:.2f} passes, {whole / ROWS:.2f} s")
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9:.2f} GB")
    edits = pairs[:5]
    alone = seconds(lambda: run(*zip(*edits, strict=True)))
    others = [
        text for pair in sentence_pairs(data / "rewrites/lex_simple.tsv") for text in pair[:1]
    ]
    for pages in (20, 100, 200):
        count = pages * SENTENCES_A_PAGE
        texts = [
            [f"Rule {n}: {others[n % len(others)][:120]}." for n in range(count)] for _ in "ab"
        ]
        for number, edit in enumerate(edits):
            texts[0][number * count // 5], texts[1][number * count // 5] = edit
        source, rewrite = map(document, texts)
        taken = seconds(functools.partial(run, [source], [rewrite]))
        tracemalloc.start()
        run([source], [rewrite])
        peak = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        print(
            f"{pages} pages, {len(source):,} characters, five edits: {taken:.1f} s, "
            f"{taken / alone:.2f} times the five alone; {peak:.0f} MB beside the models"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    main(parser.parse_args().data)
