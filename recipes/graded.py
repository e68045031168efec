"""Deals the graded rewrites into the stages of `open-large-2`. See recipes/README.md.

    python recipes/graded.py DATA OUTPUT

Each stage takes rows that no earlier stage has had, unless it says otherwise.
"""

import argparse
import csv
import hashlib
import random
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from sets import Row, read

from meaningbert.files.labelled import source_key

_LABELLED = Path(__file__).with_name("model_labelled")
_JUDGING = ("ratings", "domains", "errors", "paragraphs", "controls")
Pools = dict[str, list[Row]]


class Draw(NamedTuple):
    """So many rows of a pool, or all that suit. With `again`, rows that an earlier stage had."""

    pool: str
    rows: int | None = None
    ratings: range = range(101)
    words: range = range(86)
    origins: tuple[str, ...] = ()
    again: bool = False

    def suits(self, row: Row) -> bool:
        return (
            _words(row) in self.words
            and int(float(row["rating"])) in self.ratings
            and (not self.origins or row["origin"] in self.origins)
        )


_LOW, _HIGH = range(90), range(90, 101)
_LONG = range(86, 260)
STAGES = {
    "stage1": [
        Draw("written 1", 1600, origins=("everyday", "institutional")),
        Draw("real 1", 1250, _LOW),
        Draw("real 1", 550, _HIGH),
        Draw("spare"),
    ],
    "stage2": [
        Draw("written 1", 500),
        Draw("written 2", 900),
        Draw("real 1", None, _LOW),
        Draw("real 1", 250, _HIGH),
        Draw("real 2", 400, _LOW),
        Draw("real 2", 150, _HIGH),
        Draw("people", 527),
    ],
    "stage3": [
        Draw("written 2", 1665),
        Draw("written 2", 200, words=_LONG),
        Draw("written 1", 110, words=_LONG),
        Draw("real 2", 350, _LOW),
        Draw("real 2", 150, _HIGH),
        Draw("written 1", 200),
        Draw("people"),
        Draw("people", 200, again=True),
    ],
}


def pair_hash(row: Row) -> str:
    return hashlib.sha256(f"{row['source']}\t{row['candidate']}".encode()).hexdigest()[:16]


def real_rows(data: Path) -> list[Row]:
    """Our ratings, with their texts from whichever of the data's files holds the pair."""
    tables = (read(path) for path in sorted(data.glob("*/*.tsv")))
    pairs = {pair_hash(row): row for table in tables for row in table if "candidate" in row}
    ratings = read(_LABELLED / "ratings_by_hash.tsv")
    found = [pairs[row["hash"]] | row for row in ratings if row["hash"] in pairs]
    print(f"The data has the texts of {len(found)} of {len(ratings)} rated pairs.")
    return found


def training_pools(data: Path) -> Pools:
    """Shuffled, and with no text that chooses or judges a checkpoint."""
    pools: Pools = defaultdict(list)
    for kind, rows in (("written", read(_LABELLED / "rewrites.tsv")), ("real", real_rows(data))):
        for row in rows:
            pools[f"{kind} {row['round']}"].append(row)
    spare = [row for rows in pools.values() for row in rows if row["split"] == "dev"]
    held = _held_out(data).union(*map(_keys, spare))
    strap = [row for row in read(data / "domains/strap.tsv") if row["subset"] != "formality"]
    pools["people"] = strap + read(data / "domains/sts_rewrites.tsv")
    for rows in pools.values():
        rows[:] = [row for row in rows if row["split"] == "train" and held.isdisjoint(_keys(row))]
        random.Random(0).shuffle(rows)
    # The model-rated dev rows chose nothing, and the first stage trained on a few of them.
    return pools | {"spare": random.Random(0).sample([r for r in spare if _words(r) <= 50], 48)}


def deal(pools: Pools, stages: dict[str, list[Draw]]) -> Pools:
    fresh = {name: list(rows) for name, rows in pools.items()}
    seen: Pools = {name: [] for name in pools}
    dealt: Pools = defaultdict(list)
    for stage, draws in stages.items():
        earlier = {name: random.Random(stage).sample(had, len(had)) for name, had in seen.items()}
        for draw in draws:
            pool = (earlier if draw.again else fresh)[draw.pool]
            taken = [row for row in pool if draw.suits(row)][: draw.rows]
            gone = set(map(id, taken))
            pool[:] = [row for row in pool if id(row) not in gone]
            seen[draw.pool] += [] if draw.again else taken
            dealt[stage] += taken
            print(f"{stage}: {len(taken)} rows of {draw.pool}{' again' * draw.again}")
    return dealt


def _words(row: Row) -> int:
    return len(f"{row['source']} {row['candidate']}".split())


def _keys(row: Row) -> set[str]:
    return {source_key(row["source"]), source_key(row["candidate"])}


def _held_out(data: Path) -> set[str]:
    keys: set[str] = set()
    for path in (path for folder in _JUDGING for path in (data / folder).glob("*.tsv")):
        # This set has no training rows, so its dev rows stand in for them.
        used = "dev" if path.stem == "summary_edits" else "train"
        keys.update(*(_keys(row) for row in read(path) if row["split"] != used))
    return keys


def main(data: Path, output: Path) -> None:
    output.mkdir(parents=True, exist_ok=True)
    for stage, rows in deal(training_pools(data), STAGES).items():
        with (output / f"{stage}.tsv").open("w", encoding="utf-8", newline="") as file:
            columns = ("source", "candidate", "rating")
            writer = csv.DictWriter(file, columns, extrasaction="ignore", delimiter="\t")
            writer.writeheader()
            writer.writerows(rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("output", type=Path)
    main(**vars(parser.parse_args()))
