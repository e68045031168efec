"""Measures `check` on the test rows of rewrites that people labelled, beside three plain scores.

    python benchmarks/labelled_rewrites.py DATA SAVED.jsonl

What the models said is kept in SAVED.jsonl, so a run goes on where it stopped.
"""

import argparse
import csv
import json
import random
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import f1_score, roc_auc_score

from meaningbert import MeaningBERTScorer, SemScoreScorer
from meaningbert.checking.checker import load_checker, nli_for
from meaningbert.checking.findings import Finding
from meaningbert.checking.policy import Policy
from meaningbert.text.inputs import Row
from meaningbert.text.words import overlaps, split_words

# The most faithful rows and the most faulty ones to draw from each.
SENTENCES = {"llm_simplifications": 80, "paper_revisions": 80, "medical_translations": 80}
SENTENCES |= {"news_translations": 50}
PARAGRAPHS = {"medical_paragraphs": 30}
SETTINGS = 0.5, None, 0.8
Record = dict[str, Any]


def test_rows(data: Path, name: str, most: int) -> list[dict[str, str]]:
    with (data / f"errors/{name}.tsv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["split"] == "test"]
    random.Random(0).shuffle(rows)
    labels = ("keep", "reverse")
    return [row for label in labels for row in [r for r in rows if r["label"] == label][:most]]


def measure(
    data: Path, saved: Path, model: str, dtype: str, baselines: bool
) -> tuple[list[Record], float]:
    records = list(map(json.loads, saved.read_text().splitlines())) if saved.exists() else []
    scorer = MeaningBERTScorer(model, dtype=dtype, progress=False)
    checker, nli = load_checker(scorer, policy=Policy(max_risk=0)), nli_for(scorer)
    semscore = SemScoreScorer(progress=False)
    sets = (SENTENCES | PARAGRAPHS).items()
    rows = [row | {"set": name} for name, most in sets for row in test_rows(data, name, most)]
    for start in range(len(records), len(rows), 16):
        chunk = rows[start : start + 16]
        sides = [row["source"] for row in chunk], [row["candidate"] for row in chunk]
        result = checker.score_rows([Row((a,), b) for a, b in zip(*sides, strict=True)])
        columns: dict[str, Any] = {"check": result.risks, "findings": result.to_dict()["findings"]}
        columns["the score alone"] = [-score for score in result.scores]
        if baselines:
            both = np.minimum(nli.score(*sides), nli.score(*sides[::-1]))
            columns["two-way NLI"] = (-both).tolist()
            columns["SemScore"] = [-s for s in semscore.score(*sides)]
        records += (new := [r | {k: v[n] for k, v in columns.items()} for n, r in enumerate(chunk)])
        with saved.open("a") as file:
            file.writelines(json.dumps(record) + "\n" for record in new)
    return records, load_checker(scorer).max_risk


def word_f1(records: list[Record], limit: float) -> float:
    """On faulty rows' marked sides. A row that passes has all of its words missed."""
    truth, found = [], []
    for record in records:
        findings = [Finding.from_dict(f) for f in record["findings"] if f["risk"] > limit]
        for side, name in enumerate(("source", "candidate")):
            if marks := [(a, b) for a, b, _ in json.loads(record[f"{name}_spans"] or "[]")]:
                spans = [span for f in findings if not f.allowed and (span := f.words(side))]
                truth += [overlaps(word, marks) for word in split_words(record[name])]
                found += [overlaps(word, spans) for word in split_words(record[name])]
    return float(f1_score(truth, found))


def figures(records: list[Record], default: float) -> dict[str, float]:
    faulty = np.array([record["label"] == "reverse" for record in records])
    risks = np.array([record["check"] for record in records])
    found = {}
    for limit in (setting or default for setting in SETTINGS):
        found[f"pass at {limit}"] = np.mean(risks[~faulty] <= limit)
        found[f"fail at {limit}"] = np.mean(risks[faulty] > limit)
    found["word F1"] = word_f1([r for r in records if r["label"] == "reverse"], default)
    for name in (
        n for n in ("check", "the score alone", "two-way NLI", "SemScore") if n in records[0]
    ):
        values = np.array([record[name] for record in records])
        found[f"{name}, AUC"] = roc_auc_score(faulty, values)
        limit = np.quantile(values[~faulty], found[f"pass at {default}"], method="inverted_cdf")
        found[f"{name}, fail where as many pass"] = np.mean(values[faulty] > limit)
    return found


def main(data: Path, saved: Path, model: str, dtype: str, no_baselines: bool) -> None:
    records, default = measure(data, saved, model, dtype, not no_baselines)
    sets = {
        n: figures([r for r in records if r["set"] == n], default) for n in SENTENCES | PARAGRAPHS
    }
    names = next(iter(sets.values()))
    sets["mean of sentences"] = {n: float(np.mean([sets[s][n] for s in SENTENCES])) for n in names}
    for name, own in sets.items():
        print(name, json.dumps({key: round(float(value), 3) for key, value in own.items()}))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("saved", type=Path)
    parser.add_argument("--model", default="open-large-2")
    parser.add_argument("--dtype", default="float32")
    parser.add_argument("--no-baselines", action="store_true")
    warnings.simplefilter("ignore")
    main(**vars(parser.parse_args()))
