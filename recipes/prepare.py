"""Builds a shipped checkpoint's training files from public data. See recipes/README.md.

    python recipes/prepare.py open-large DATA OUTPUT

No test row is written to OUTPUT, and no training row shares a text with a dev or test row.
"""

import argparse
import csv
import random
from pathlib import Path
from typing import NamedTuple

import passages
import sets
import teacher
from sets import Reader, Row, classes, faithful, model_labelled, rated

from meaningbert.files.labelled import source_key


class Part(NamedTuple):
    """A set, how many training and dev rows to draw from it, and the most words in a pair.

    A `taught` set is read from the teacher's labels.
    """

    read: Reader
    train: int | None = None
    dev: int = 500
    words: int | None = None
    taught: bool = False


def taught(kind: str, times: int = 1, most: int | None = None) -> Part:
    return Part(sets.repeated(lambda labels: teacher.rows(labels, kind), times), most, taught=True)


_CSMD = rated("ratings/csmd_corrected", 3.0)
_SULEM = rated("ratings/sulem2018", 1.0)
_WU = rated("ratings/wu2025_asset", 0.5)
_DEVARAJ = rated("ratings/devaraj_wikilarge", 0.4)
_SIMPLIKERT = rated("ratings/simplikert_2022", 0.7)
_PAWS = classes("flips/paws", 1.0, paraphrase=(88, 100), different=(0, 42))
_CANNOT = classes("flips/cannot", 0.4, paraphrase=(80, 100), negated=(0, 25))
_PARAPHRASES = faithful("flips/demetr_paraphrases", 85, 100)
_STS = rated("domains/sts_rewrites", 1.0)
_YAMSHCHIKOV = rated("domains/yamshchikov", 0.4)
_CSMD_LIGHTER = rated("ratings/csmd_corrected", 2.0)
_STRAP = rated("domains/strap", 1.2)
_DWIKI = rated("paragraphs/dwiki", 2.5)
_OPEN_STRAP = rated("domains/strap", 1.2, without="formality")
_PARADETOX = faithful("rewrites/paradetox", 70, 95, 0.6)
_UNRELATED = faithful("controls/unrelated", 0, 0, 2.0)
_PASSAGES = {
    "sentences": Part(sets.repeated(passages.sentences, 2), dev=60),
    "passages": Part(passages.whole, dev=16),
}
# The kinds of the first taught stage, and how many rows of each the second takes.
_FIRST_TAUGHT = {
    "shortened": 1300,
    "detoxified": 576,
    "on_one_subject": 250,
    "written": 1000,
    "words_replaced": 880,
    "translated": 1200,
    "restyled": 400,
    "split": 480,
    "marked": 1800,
}
_SMALL_REMINDER = {
    "sentences": Part(passages.sentences, 400, 60),
    "graded": Part(model_labelled("graded", 1)),
    "everyday": Part(model_labelled("everyday", 1), dev=40),
    "details": Part(model_labelled("details", 1), dev=25),
    "strap": Part(_OPEN_STRAP, dev=60),
    "sts_rewrites": Part(_STS, dev=25),
    "paws": Part(_PAWS, 250, 0, 45),
    "cannot": Part(_CANNOT, 150, 0, 45),
    "other_subject": Part(sets.other_subject, 200, 0),
}

RECIPES = {
    "bundled": {
        "csmd_corrected": Part(_CSMD),
        "sulem2018": Part(_SULEM),
        "wu2025_asset": Part(_WU),
        "devaraj_wikilarge": Part(_DEVARAJ),
        "simplikert_2022": Part(_SIMPLIKERT),
        "model_labelled": Part(model_labelled("everyday", 3)),
        "sick": Part(sets.sick, 2800),
        "paws": Part(_PAWS),
        "cannot": Part(_CANNOT, 2200),
        "demetr_paraphrases": Part(_PARAPHRASES),
        "demetr": Part(sets.demetr, 2000),
        "same_subject": Part(sets.same_subject, 400),
    },
    # Only sets whose stated licence allows commercial use.
    "first-stage": {
        "everyday": Part(model_labelled("everyday", 2), dev=25),
        "details": Part(model_labelled("details", 3), dev=25),
        "strap": Part(_OPEN_STRAP, dev=25),
        "sts_rewrites": Part(_STS, dev=25),
        "yamshchikov": Part(_YAMSHCHIKOV, 450, 0, 50),
        "paws": Part(_PAWS, 550, 10, 45),
        "cannot": Part(_CANNOT, 250, 0),
        "demetr_paraphrases": Part(_PARAPHRASES, dev=0, words=55),
        "demetr": Part(sets.demetr, 650, 0, 45),
        "wikisplit": Part(sets.wikisplit, 650, 10, 62),
        "broken": Part(sets.broken, 220, 0, 48),
        "lex_simple": Part(sets.lex_simple, 150, 0, 60),
        "paradetox": Part(_PARADETOX, 200, 0),
        "same_subject": Part(sets.same_subject, 120),
    },
    # The later stages continue an earlier one, so they take just a reminder of its sets.
    "open-large": {
        **_PASSAGES,
        "shortened": Part(passages.shortened, 300, 12, 260),
        "graded": Part(model_labelled("graded", 3)),
        "everyday": Part(model_labelled("everyday", 1), dev=25),
        "details": Part(model_labelled("details", 1), dev=25),
        "strap": Part(_OPEN_STRAP, dev=40),
        "sts_rewrites": Part(_STS, dev=25),
        "yamshchikov": Part(_YAMSHCHIKOV, 200, 0, 45),
        "paws": Part(_PAWS, 250, 10, 40),
        "cannot": Part(_CANNOT, 150, 0, 40),
        "demetr_paraphrases": Part(_PARAPHRASES, 200, 0, 50),
        "demetr": Part(sets.demetr, 250, 0, 40),
        "wikisplit": Part(sets.wikisplit, 400, 10, 55),
        "broken": Part(sets.broken, 300, 0, 44),
        "paradetox": Part(_PARADETOX, 120, 0),
        "same_subject": Part(sets.same_subject, 100),
        "other_subject": Part(sets.other_subject, 250, 0),
    },
    "rated-stage": {
        "csmd_corrected": Part(sets.repeated(_CSMD_LIGHTER, 2), dev=80),
        "sulem2018": Part(_SULEM, 450, 0),
        "wu2025_asset": Part(_WU, 350, 0),
        "devaraj_wikilarge": Part(_DEVARAJ, 200, 0),
        "simplikert_2022": Part(_SIMPLIKERT, 100, 0),
        "strap": Part(_STRAP, 520, 30),
        "tmu_gfm": Part(rated("domains/tmu_gfm", 0.7), 220, 0, 45),
        "dwiki": Part(_DWIKI, dev=10, words=300),
        "sts_rewrites": Part(_STS, 160, 0),
        "everyday": Part(model_labelled("everyday", 1), dev=0),
        "details": Part(model_labelled("details", 1), dev=20),
        "sick": Part(sets.sick, 300, 0),
        "paws": Part(_PAWS, 200, 0, 45),
        "demetr": Part(sets.demetr, 150, 0, 45),
        "demetr_paraphrases": Part(_PARAPHRASES, 100, 0, 50),
    },
    "paragraph-stage": {
        "csmd_corrected": Part(_CSMD_LIGHTER, dev=40),
        "dwiki": Part(sets.repeated(_DWIKI, 2), dev=10),
        "unrelated": Part(_UNRELATED, dev=0),
        "strap": Part(_STRAP, 200, 0),
        "wu2025_asset": Part(_WU, 100, 0),
        "graded": Part(model_labelled("graded", 1), dev=0),
        "details": Part(model_labelled("details", 1), dev=20),
        "paws": Part(_PAWS, 100, 0, 40),
        "cannot": Part(_CANNOT, 60, 0, 40),
    },
    # `bundled-large` is the mean of this stage and the one before.
    "passage-stage": {
        **_PASSAGES,
        "csmd_corrected": Part(_CSMD, dev=80),
        "sulem2018": Part(_SULEM, 350, 0),
        "wu2025_asset": Part(_WU, 300, 0),
        "simplikert_2022": Part(_SIMPLIKERT, dev=0),
        "dwiki": Part(_DWIKI, dev=16),
        "shortened": Part(passages.shortened, 60, 0, 200),
        "strap": Part(_STRAP, dev=40),
        "sts_rewrites": Part(_STS, 200, 0),
        "unrelated": Part(_UNRELATED, 80, 0),
        "graded": Part(model_labelled("graded", 1), dev=0),
        "details": Part(model_labelled("details", 1), dev=20),
        "sick": Part(sets.sick, 120, 0),
        "paws": Part(_PAWS, 120, 0, 40),
    },
    # `open-small` knows less to begin with, so it first takes many more of the open rows.
    "small-stage": {
        "sentences": Part(passages.sentences, dev=60),
        "passages": Part(passages.whole, 150, 8),
        "shortened": Part(passages.shortened, 200, 8, 200),
        "graded": Part(model_labelled("graded", 2)),
        "everyday": Part(model_labelled("everyday", 2), dev=40),
        "details": Part(model_labelled("details", 2), dev=25),
        "strap": Part(sets.repeated(_OPEN_STRAP, 2), dev=60),
        "sts_rewrites": Part(_STS, dev=25),
        "yamshchikov": Part(_YAMSHCHIKOV, 700, 0, 50),
        "post_edits": Part(rated("errors/post_edits", 0.4), 1000, 0, 45),
        "paws": Part(_PAWS, 1800, 20, 45),
        "cannot": Part(_CANNOT, 600, 0, 45),
        "demetr_paraphrases": Part(_PARAPHRASES, dev=10, words=60),
        "demetr": Part(sets.demetr, 1000, 0, 48),
        "wikisplit": Part(sets.wikisplit, 1100, 20, 62),
        "broken": Part(sets.broken, 800, 0, 50),
        "lex_simple": Part(sets.lex_simple, 150, 0, 60),
        "paradetox": Part(_PARADETOX, 500, 0),
        "same_subject": Part(sets.same_subject, 300),
        "other_subject": Part(sets.other_subject, 500, 0),
    },
    "taught-stage": {
        **{f"taught_{kind}": taught(kind, most=2583) for kind in _FIRST_TAUGHT},
        **_SMALL_REMINDER,
    },
    "open-small": {
        **{f"taught_{kind}": taught(kind, most=most) for kind, most in _FIRST_TAUGHT.items()},
        **{f"taught_{kind}": taught(kind) for kind in teacher.KINDS if kind not in _FIRST_TAUGHT},
        **_SMALL_REMINDER,
        "styles": Part(model_labelled("styles", 3)),
        "graded": Part(model_labelled("graded", 2)),
        "wikisplit": Part(sets.wikisplit, 500, 30, 62),
        "demetr_paraphrases": Part(_PARAPHRASES, dev=30, words=60),
        "passages": Part(passages.whole, 60, 8),
    },
}
# Never trained on, or only in part.
_ALSO_HELD = ["ratings/qats2016", "controls/identical", "ratings/csmd_corrected"]
_COLUMNS = ("source", "candidate", "rating", "label", "low", "high", "weight", "split")


def _keys(row: Row) -> set[str]:
    return {source_key(row["source"]), source_key(row["candidate"])}


def main(checkpoint: str, data: Path, output: Path, labels: Path) -> None:
    parts = RECIPES[checkpoint]
    rows = {name: list(part.read(labels if part.taught else data)) for name, part in parts.items()}
    others = [sets.read(data / f"{name}.tsv") for name in _ALSO_HELD]
    everything = [row for table in [*rows.values(), *others] for row in table]
    test = {key for row in everything if row["split"] == "test" for key in _keys(row)}
    dev = {key for row in everything if row["split"] == "dev" for key in _keys(row)}
    output.mkdir(parents=True, exist_ok=True)
    for name, part in parts.items():
        kept = []
        for split, most, banned in (("train", part.train, dev | test), ("dev", part.dev, test)):
            clean = [r for r in rows[name] if r["split"] == split and banned.isdisjoint(_keys(r))]
            if part.words:  # a step's cost grows with its tokens
                clean = [
                    r for r in clean if f"{r['source']} {r['candidate']}".count(" ") < part.words
                ]
            kept += random.Random(0).sample(
                clean, len(clean) if most is None else min(len(clean), most)
            )
        with (output / f"{name}.tsv").open("w", encoding="utf-8", newline="") as file:
            present = [column for column in _COLUMNS if column in kept[0]]
            writer = csv.DictWriter(file, present, extrasaction="ignore", delimiter="\t")
            writer.writeheader()
            writer.writerows(kept)
        print(f"{name}: {sum(row['split'] == 'train' for row in kept)} of {len(kept)} rows train")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", choices=RECIPES)
    parser.add_argument("data", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--labels", type=Path, default=Path("labels"), help="from teacher.py")
    main(**vars(parser.parse_args()))
