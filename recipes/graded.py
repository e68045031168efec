"""Deals the graded rewrites into the stages of `open-large-2`. See docs/recipes.md.

    python recipes/graded.py DATA OUTPUT

Each stage takes rows that no earlier stage has had, unless it says otherwise.
"""

import argparse
import csv
import random
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from sets import Row, read

from meaningbert.files.labelled import source_key

_SHORT = 85
_DEV_ROWS = 48
_COLUMNS = ("source", "candidate", "rating", "split")


class Draw(NamedTuple):
    """So many rows of a pool. With `again`, they are rows that an earlier stage had."""

    pool: str
    rows: int
    suits: Callable[[Row], bool] = lambda row: words(row) <= _SHORT
    again: bool = False


def words(row: Row) -> int:
    return len(f"{row['source']} {row['candidate']}".split())


def short(low: int = 0, high: int = 101, *origins: str) -> Callable[[Row], bool]:
    return lambda row: (
        words(row) <= _SHORT
        and low <= float(row["rating"]) < high
        and (not origins or row["origin"] in origins)
    )


_FIRST = ("everyday", "institutional")
STAGES = {
    "stage1": [
        Draw("written", 1600, short(0, 101, *_FIRST)),
        Draw("real", 1250, short(0, 90)),
        Draw("real", 550, short(90)),
    ],
}


def pools(data: Path) -> dict[str, list[Row]]:
    strap = [row for row in read(data / "domains/strap.tsv") if row["subset"] != "formality"]
    return {
        "written": read(data / "model-rated/written.tsv"),
        "real": read(data / "model-rated/real.tsv"),
        "people": strap + read(data / "domains/sts_rewrites.tsv"),
    }


def _keys(row: Row) -> set[str]:
    return {source_key(row["source"]), source_key(row["candidate"])}


def _held_out(data: Path) -> set[str]:
    """The texts that choose or judge a checkpoint."""
    keys: set[str] = set()
    for folder in ("ratings", "domains", "errors", "paragraphs", "controls"):
        for path in (data / folder).glob("*.tsv"):
            # This set has no training rows, so its dev rows stand in for them.
            used = "dev" if path.stem == "summary_edits" else "train"
            keys.update(*(_keys(row) for row in read(path) if row["split"] != used))
    return keys


def main(data: Path, output: Path) -> None:
    rows, held = pools(data), _held_out(data)
    dev = [r for name in ("written", "real") for r in rows[name] if r["split"] == "dev"]
    held.update(*map(_keys, dev))
    dev = random.Random(0).sample([row for row in dev if words(row) <= 50], _DEV_ROWS)
    fresh, seen = {}, {name: [] for name in rows}
    for name, pool in rows.items():
        fresh[name] = [r for r in pool if r["split"] == "train" and held.isdisjoint(_keys(r))]
        random.Random(0).shuffle(fresh[name])
    output.mkdir(parents=True, exist_ok=True)
    for stage, draws in STAGES.items():
        chosen: list[Row] = []
        earlier = {name: random.Random(stage).sample(had, len(had)) for name, had in seen.items()}
        for draw in draws:
            pool = (earlier if draw.again else fresh)[draw.pool]
            taken = [row for row in pool if draw.suits(row)][: draw.rows]
            gone = set(map(id, taken))
            pool[:] = [row for row in pool if id(row) not in gone]
            seen[draw.pool] += [] if draw.again else taken
            chosen += taken
            print(f"{stage}: {len(taken)} {draw.pool} rows{' again' * draw.again}")
        with (output / f"{stage}.tsv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, _COLUMNS, extrasaction="ignore", delimiter="\t")
            writer.writeheader()
            writer.writerows(chosen + dev)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("output", type=Path)
    main(**vars(parser.parse_args()))
