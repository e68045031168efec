"""Builds the training files of `bundled` from public data. docs/bundled.md lists the sources.

    python recipes/bundled/prepare.py DATA OUTPUT

DATA holds ratings/, flips/, hints/ and controls/. No test row is written to OUTPUT.
"""

import argparse
import csv
import itertools
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from meaningbert.files.labelled import source_key
from meaningbert.files.opening import open_table

Row = dict[str, Any]

# Sets with more raters for each pair, and finer ratings, count for more.
RATING_WEIGHTS = {
    "csmd_corrected": 3.0,
    "sulem2018": 1.0,
    "wu2025_asset": 0.5,
    "devaraj_wikilarge": 0.4,
    "simplikert_2022": 0.7,
}
# Classes are not ratings, so each kind of edit gets a wide range of acceptable scores.
DEMETR_RANGES = {
    **dict.fromkeys((28, 30, 31, 32), (100, 100)),  # case, spacing, final punctuation
    **dict.fromkeys((1, 15, 26, 27, 29), (80, 100)),  # typing errors
    **dict.fromkeys((3, 5, 17, 18, 21), (55, 92)),  # a detail lost or blurred
    **dict.fromkeys((9, 10, 11), (25, 65)),  # a name or a number replaced
    **dict.fromkeys((6, 22, 23, 24, 25), (40, 85)),  # a content word added or removed
    7: (0, 55),  # an antonym
    8: (0, 35),  # a negation
    20: (0, 35),  # shuffled words
}


def read(path: Path) -> list[Row]:
    return [values for _, values in open_table(path).records()]


def bounded(row: Row, low: float, high: float, weight: float) -> Row:
    return {**row, "low": low, "high": high, "weight": weight}


def sick(data: Path) -> Iterator[Row]:
    for row in read(data / "flips/sick.tsv"):
        related = float(row["relatedness"])
        if row["label"] == "contradiction":
            yield bounded(row, 0, 3, 1)
        elif row["label"] == "entailment":
            both_ways = row["entailment_BA"] == "B_entails_A"
            yield bounded(row, *((88, 100) if both_ways else (60, 90)), 0.7)
        else:
            # Without entailment, relatedness is a ceiling on the meaning that is shared.
            centre = 70 * (related / 100) ** 2
            yield bounded(row, max(0, round(centre - 12)), round(centre + 10), 0.4)


def datasets(data: Path) -> Iterator[tuple[str, list[Row], int | None]]:
    """Each file's name, its rows, and how many of its training rows to keep."""
    for name, weight in RATING_WEIGHTS.items():
        rows = read(data / f"ratings/{name}.tsv")
        yield name, [{**row, "weight": weight} for row in rows], None
    written = read(Path(__file__).with_name("model_labelled_pairs.tsv"))
    yield "model_labelled", written + [row for row in written if row["split"] == "train"] * 2, None
    yield "sick", list(sick(data)), 2800
    ranges = {"paraphrase": (88, 100), "different": (0, 42)}
    paws = read(data / "flips/paws.tsv")
    yield "paws", [bounded(row, *ranges[row["label"]], 1.0) for row in paws], None
    ranges = {"paraphrase": (80, 100), "negated": (0, 25)}
    cannot = read(data / "flips/cannot.tsv")
    yield "cannot", [bounded(row, *ranges[row["label"]], 0.4) for row in cannot], 2200
    demetr = [bounded(row, 85, 100, 1) for row in read(data / "flips/demetr_paraphrases.tsv")]
    yield "demetr_paraphrases", demetr, None
    demetr = []
    for row in read(data / "flips/demetr.tsv"):
        if limits := DEMETR_RANGES.get(int(row["perturbation"].split("_")[1][2:])):
            demetr.append(bounded(row, *limits, 0.5))
    yield "demetr", demetr, 2000
    # Two hints for one question share a subject but say different things.
    hints = itertools.pairwise(read(data / "hints/triviahg_human.tsv"))
    same_subject = [
        bounded({"source": a["hint"], "candidate": b["hint"], "split": "train"}, 0, 35, 0.3)
        for a, b in hints
        if a["question"] == b["question"] and a["hint"] != b["hint"]
    ]
    yield "same_subject", same_subject, 400


def main(data: Path, output: Path) -> None:
    sets = list(datasets(data))
    others = [read(data / f"{name}.tsv") for name in ("ratings/qats2016", "controls/identical")]
    everything = [row for rows in [*(rows for _, rows, _ in sets), *others] for row in rows]
    held = {
        split: {
            source_key(row[side])
            for row in everything
            for side in ("source", "candidate")
            if row["split"] == split
        }
        for split in ("dev", "test")
    }
    banned = {"train": held["dev"] | held["test"], "dev": held["test"]}
    output.mkdir(parents=True, exist_ok=True)
    for name, rows, most in sets:
        kept = []
        for split, limit in (("train", most), ("dev", 500)):
            clean = [
                row
                for row in rows
                if row["split"] == split
                and not {source_key(row["source"]), source_key(row["candidate"])} & banned[split]
            ]
            kept += random.Random(0).sample(clean, min(len(clean), limit or len(clean)))
        columns = ("source", "candidate", "rating", "label", "low", "high", "weight", "split")
        with (output / f"{name}.tsv").open("w", encoding="utf-8", newline="") as file:
            present = [column for column in columns if column in kept[0]]
            writer = csv.DictWriter(file, present, extrasaction="ignore", delimiter="\t")
            writer.writeheader()
            writer.writerows(kept)
        print(f"{name}: {sum(row['split'] == 'train' for row in kept)} of {len(kept)} rows train")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("output", type=Path)
    main(**vars(parser.parse_args()))
