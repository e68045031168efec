"""Training rows made from passages, so that a score follows a whole text and each fact in it."""

import itertools
import random
import re
from collections.abc import Iterator
from pathlib import Path

from sets import Row, bounded, read

# A line is a sentence, its faithful rewrite, and two harmful edits to that: `[old] → [new]`.
PASSAGES = Path(__file__).with_name("model_labelled") / "passages.tsv"
# People forgive a shorter text more than its share of the words would suggest.
_LENIENCE = 0.5


def sentences(_: Path) -> Iterator[Row]:
    for line in read(PASSAGES):
        yield bounded(line, 90, 100, 2)
        for harmful in _harmed(line):
            yield bounded({**line, "candidate": harmful}, 0, 40, 1)


def whole(_: Path) -> Iterator[Row]:
    """Each passage rewritten in full and in part, faithfully and with one harmful sentence."""
    rng = random.Random(0)
    for lines in _grouped(read(PASSAGES), "passage"):
        for copied_share in (0, 0.3, 0.6):
            drawn = rng.sample(range(len(lines)), rng.randint(3, 5) if copied_share else len(lines))
            part = [lines[n] for n in sorted(drawn)]
            kept = [n["source" if rng.random() < copied_share else "candidate"] for n in part]
            place = rng.randrange(len(part))
            kept[place] = part[place]["candidate"]
            yield bounded(_joined(part, kept), 88, 100, 1.3)
            kept[place] = rng.choice(_harmed(part[place]))
            yield bounded(_joined(part, kept), 15, 55, 1)


def shortened(data: Path) -> Iterator[Row]:
    """Passages that lose sentences and clauses. The hints for one question make long ones."""
    rng = random.Random(0)
    hinted = []
    for rows in _grouped(read(data / "hints/triviahg_human.tsv"), "question") * 2:
        hints = [row["hint"] for row in rng.sample(rows, min(len(rows), rng.randint(3, 14)))]
        hinted.append([{"source": hint, "candidate": hint, "split": "train"} for hint in hints])
    for lines in _grouped(read(PASSAGES), "passage") * 2 + hinted:
        count = rng.choice((1, rng.randint(1, len(lines)), len(lines)))
        places = range(count) if rng.random() < 0.6 else rng.sample(range(len(lines)), count)
        kept = [_trimmed(lines[place]["candidate"], rng) for place in sorted(places)]
        share = len("".join(kept)) / sum(len(line["candidate"]) for line in lines)
        row, centre = _joined(lines, kept), round(100 * share**_LENIENCE)
        if rng.random() < 0.4:  # as many corpora are
            row |= {side: row[side].lower() for side in ("source", "candidate")}
        yield bounded(row, centre - 8, min(100, centre + 3), 1.3)


def _harmed(line: Row) -> list[str]:
    edits = (line[column][1:-1].split("] → [") for column in ("harm", "other_harm"))
    return [line["candidate"].replace(old, new) for old, new in edits]


def _trimmed(sentence: str, rng: random.Random) -> str:
    if rng.random() < 0.4:
        return re.sub(r" \([^)]*\)|(?<=.{30}), [^,]*(?=[,.]$|, )", "", sentence, count=1)
    return sentence


def _grouped(rows: list[Row], column: str) -> list[list[Row]]:
    return [list(group) for _, group in itertools.groupby(rows, lambda row: row[column])]


def _joined(lines: list[Row], rewrites: list[str]) -> Row:
    source = " ".join(line["source"] for line in lines)
    return {"source": source, "candidate": " ".join(rewrites), "split": lines[0]["split"]}
