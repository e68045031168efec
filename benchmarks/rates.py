"""Times checkpoints and peer metrics on the same pairs, interleaved in one run.

python benchmarks/rates.py csmd_test.tsv open-large-2 open-large-2:int8 open-small bertscore
"""

import argparse
import time
import warnings
from collections import defaultdict
from pathlib import Path

from agreement import load
from contenders import read_pairs
from speed import spread

from meaningbert.reports.tables import markdown_table


def main(file: Path, scorers: list[str], pairs: int, rounds: int) -> None:
    sources, rewrites = zip(*read_pairs(file, pairs), strict=True)
    field = {name: load(*f"{name}:float32".split(":")[:2]) for name in scorers}
    rates = defaultdict(list)
    for score in field.values():
        score(["A first call."], ["It warms the model up."])
    for number in range(rounds):
        for name in scorers[:: -1 if number % 2 else 1]:
            start = time.perf_counter()
            field[name](sources, rewrites)
            rates[name].append(pairs / (time.perf_counter() - start))
    lines = []
    for name, own in rates.items():
        ratios = [a / b for a, b in zip(own, rates[scorers[0]], strict=True)]
        lines.append([name, spread(own, "{:.1f}".format), spread(ratios, "{:.1f}".format)])
    print(markdown_table(["Scorer", "Pairs a second", f"Times {scorers[0]}"], lines))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("scorers", nargs="+", help="NAME or NAME:DTYPE, the baseline first")
    parser.add_argument("--pairs", type=int, default=96)
    parser.add_argument("--rounds", type=int, default=5)
    warnings.simplefilter("ignore")
    main(**vars(parser.parse_args()))
