"""Audits `bundled` and its peers on the same test rows. PAWS is left out for the peers.

python benchmarks/peers.py DATA bundled semscore bertscore chrf nli
"""

import argparse
import json
import random
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import meaningbert
from meaningbert.auditing.controls import surface_pairs
from meaningbert.auditing.run import audit_sets
from meaningbert.files.labelled import Labelling

Score = Callable[[Sequence[str], Sequence[str]], Any]
PEERS = ("semscore", "bertscore", "chrf", "nli")
FILES = ("ratings/csmd_corrected", "ratings/qats2016", "flips/sick", "flips/paws")


def symmetric(score: Score) -> Score:
    """Spares a metric that is symmetric by definition from scoring both orders."""

    def once(sources: Sequence[str], candidates: Sequence[str]) -> list[float]:
        pairs = [tuple(sorted(pair)) for pair in zip(sources, candidates, strict=True)]
        distinct = list(dict.fromkeys(pairs))
        scores = score([a for a, _ in distinct], [b for _, b in distinct])
        known = dict(zip(distinct, scores, strict=True))
        return [known[pair] for pair in pairs]

    return once


def load(name: str) -> Any:
    if name == "semscore":
        return meaningbert.SemScoreScorer()
    if name == "chrf":
        from sacrebleu import sentence_chrf

        return lambda a, b: [sentence_chrf(y, [x]).score for x, y in zip(a, b, strict=True)]
    if name == "bertscore":
        from bert_score import BERTScorer

        peer = BERTScorer("FacebookAI/roberta-base", num_layers=10)
        return symmetric(lambda a, b: (100 * peer.score(b, a)[2]).tolist())
    if name == "nli":
        nli = meaningbert.NLIScorer()
        return symmetric(lambda a, b: np.mean([nli.score(a, b), nli.score(b, a)], axis=0))
    return meaningbert.MeaningBERTScorer(name)


def main(data: Path, scorers: list[str]) -> None:
    def test_rows(name: str) -> list[Any]:
        rows = Labelling().read(data / f"{name}.tsv")[0]
        return [row for row in rows if row.split == "test" and row.label != "neutral"]

    sets = {name: test_rows(name) for name in FILES}
    controls = {
        n: [row[:2] for row in test_rows(f"controls/{n}")] for n in ("identical", "unrelated")
    }
    controls["surface"] = surface_pairs(
        [text for text, _ in controls["identical"]] * 2, random.Random(0)
    )
    for name in scorers:
        chosen = {k: rows for k, rows in sets.items() if name not in PEERS or k != "flips/paws"}
        print(json.dumps(audit_sets(chosen, load(name), controls).to_dict(scorer=name)), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("scorers", nargs="+")
    warnings.simplefilter("ignore")
    main(**vars(parser.parse_args()))
