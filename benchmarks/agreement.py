"""Measures checkpoints and their peers against people, on the same test rows.

python benchmarks/agreement.py DATA bundled semscore bertscore chrf nli
"""

import argparse
import json
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import meaningbert
from meaningbert.auditing import figures
from meaningbert.files.labelled import LabelledPair, Labelling, source_key

Score = Callable[[Sequence[str], Sequence[str]], Any]
RATED = (
    *("ratings/csmd_corrected", "ratings/qats2016", "domains/multicochrane", "paragraphs/dwiki"),
    *("domains/strap", "domains/tox600", "domains/sts_rewrites"),
)
SETS = ("probes/plain_language", "controls/identical", "controls/unrelated", *RATED, "flips/sick")


def symmetric(score: Score) -> Score:
    """Spares a metric that is symmetric by definition from scoring both orders."""

    def once(sources: Sequence[str], candidates: Sequence[str]) -> list[float]:
        pairs = [tuple(sorted(pair)) for pair in zip(sources, candidates, strict=True)]
        distinct = list(dict.fromkeys(pairs))
        scores = score([a for a, _ in distinct], [b for _, b in distinct])
        known = dict(zip(distinct, scores, strict=True))
        return [known[pair] for pair in pairs]

    return once


def load(name: str, dtype: str) -> Score:
    if name == "semscore":
        cosines = meaningbert.SemScoreScorer(progress=False).score
        return lambda a, b: 100 * np.array(cosines(a, b))
    if name == "chrf":
        from sacrebleu import sentence_chrf

        return lambda a, b: [sentence_chrf(y, [x]).score for x, y in zip(a, b, strict=True)]
    if name == "bertscore":
        from bert_score import BERTScorer

        peer = BERTScorer("FacebookAI/roberta-base", num_layers=10)
        return symmetric(lambda a, b: (100 * peer.score(b, a)[2]).tolist())
    if name == "nli":
        nli = meaningbert.NLIScorer(dtype=dtype, progress=False)
        return symmetric(lambda a, b: np.mean([nli.score(a, b), nli.score(b, a)], axis=0))
    return meaningbert.MeaningBERTScorer(name, dtype=dtype, progress=False).score


def summary(name: str, rows: list[LabelledPair], scores: np.ndarray) -> dict[str, Any]:
    if name in RATED:
        sources = [row.group or source_key(row.source) for row in rows]
        found = figures.agreement(scores, np.array([row.rating for row in rows]), sources, 1000, 0)
        return {"pearson": np.round(list(vars(found.pearson).values()), 3).tolist()}
    if name.startswith("controls"):
        control = figures.control(scores, high=name.endswith("identical"))
        return {"shares": control and control.shares}
    classes = figures.separation(scores, [str(r.label) for r in rows], [r.keeps for r in rows])
    high = {n: int(sum(scores[[r.label == n for r in rows]] >= 70)) for n in classes.labels}
    means = {label: round(found.mean, 1) for label, found in classes.labels.items()}
    return {"auc": classes.auc, "at 70 or more": high, "means": means}


def main(data: Path, scorers: list[str], sets: list[str], split: str, dtype: str) -> None:
    for scorer in scorers:
        score = load(scorer, dtype)
        for name in sets:
            rows = Labelling().read(data / f"{name}.tsv")[0]
            rows = [r for r in rows if r.split in (split, None) and r.label != "neutral"]
            scores = np.array(score([r.source for r in rows], [r.candidate for r in rows]))
            facts = {"scorer": scorer, "set": name, "pairs": len(rows)}
            print(json.dumps(facts | summary(name, rows, scores)), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("scorers", nargs="+")
    parser.add_argument("--sets", nargs="+", default=SETS)
    parser.add_argument("--split", default="test")
    parser.add_argument("--dtype", default="float32")
    warnings.simplefilter("ignore")
    main(**vars(parser.parse_args()))
