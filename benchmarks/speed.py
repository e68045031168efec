"""Times the metric against its peers, interleaved in one run. FOLDER comes from stand_ins.py.

python benchmarks/speed.py FOLDER csmd_test.tsv --pairs 96 --rounds 3
"""

import argparse
import json
import statistics
import time
import warnings
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import contenders
import numpy as np
import torch
from contenders import PEERS, Pair, Score

from meaningbert.models.engines.products import Packed, Panels, Plain
from meaningbert.models.processor import is_x86
from meaningbert.reports.tables import markdown_table

_BARE_ROWS = 1024


def bare_product_rate(hidden: int) -> float:
    """GFLOP/s on one layer's four products: the best of torch, NumPy and packed oneDNN."""
    shapes = [(hidden, 3 * hidden), (hidden, hidden), (hidden, 4 * hidden), (4 * hidden, hidden)]
    inputs = [torch.randn(_BARE_ROWS, inner) for inner, _ in shapes]
    weights = [torch.randn(outer, inner) for inner, outer in shapes]
    kinds: list[list[Any]] = [[weight.numpy().__matmul__ for weight in weights]]
    for kind in [Plain, Panels, Packed][: 2 + is_x86()]:
        kinds.insert(0, [kind(weight, weight[:, 0]) for weight in weights])
    rates = []
    for products in kinds:
        operands = [x.numpy().T for x in inputs] if products is kinds[-1] else inputs
        # Most of a second each, since a shorter burst would measure the machine's noise.
        start, done = time.perf_counter(), 0
        while (elapsed := time.perf_counter() - start) < 0.7:
            for product, operand in zip(products, operands, strict=True):
                product(operand)
            done += 24 * hidden**2 * _BARE_ROWS
        rates.append(done / elapsed / 1e9)
    return max(rates)


def line_up(args: argparse.Namespace) -> dict[str, tuple[Score, list[Pair], str]]:
    """Each contender's function, its pairs, and the contender that it is measured against."""
    pairs = contenders.read_pairs(args.file, args.pairs)
    names = "metric", *args.dtypes, *args.peers
    field = {n: (contenders.load(n, args.folder, args.device), pairs, "metric") for n in names}
    for name in names:
        if args.singles:
            few, singly = (
                contenders.read_pairs(args.file, args.singles),
                contenders.one_at_a_time(field[name][0]),
            )
            field[f"{name}, one a call"] = singly, few, "metric, one a call"
        if args.paragraphs:
            long = contenders.read_pairs(args.paragraphs, 4)
            field[f"{name}, paragraphs"] = field[name][0], long, "metric, paragraphs"
    return field


def spread(values: list[float], show: Callable[[float], str] = "{:.2f}".format) -> str:
    return f"{show(statistics.median(values))} ({show(min(values))} to {show(max(values))})"


def main(args: argparse.Namespace) -> None:
    field = line_up(args)
    config = json.loads(Path(args.folder, "config.json").read_text())
    seconds, scores, bare = defaultdict(list), {}, []
    for score, pairs, _ in field.values():
        score(pairs[: 2 if args.device == "cpu" else 1000])
    for number in range(args.rounds):
        for name in list(field)[:: -1 if number % 2 else 1]:
            score, pairs, _ = field[name]
            start = time.perf_counter()
            scores[name] = score(pairs)
            seconds[name].append(time.perf_counter() - start)
            if name == "metric" and args.device == "cpu":
                bare.append(bare_product_rate(config["hidden_size"]))
    rows = []
    for name, (_, pairs, base) in field.items():
        ratios = [a / b for a, b in zip(seconds[name], seconds[base], strict=True)]
        drift = np.abs(scores[name] - scores[base])
        drifts = f"{drift.mean():.2g} / {drift.max():.2g}"
        rows.append([name, len(pairs), spread(seconds[name]), spread(ratios), drifts])
    header = ["Contender", "Pairs", "Seconds", "Times the metric's", "Drift, mean / max"]
    print(markdown_table(header, rows))
    tokens = contenders.count_tokens(args.folder, field["metric"][1])
    inside = np.mean((scores["metric"] > 0) & (scores["metric"] < 100))
    print(f"{tokens / args.pairs:.0f} tokens a pair; {inside:.0%} of scores are not clipped")
    if bare:
        useful = 24 * config["hidden_size"] ** 2 * config["num_hidden_layers"] * tokens / 1e9
        rates = [useful / elapsed for elapsed in seconds["metric"]]
        shares = [rate / best for rate, best in zip(rates, bare, strict=True)]
        print(f"GFLOP/s: useful {spread(rates)}, bare {spread(bare)}, share {spread(shares)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("file", type=Path)
    parser.add_argument("--pairs", type=int, default=96)
    parser.add_argument("--singles", type=int, default=16, help="pairs to score one a call")
    parser.add_argument(
        "--paragraphs", type=Path, help="TSAR's test file, to time four of its pairs"
    )
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    parser.add_argument("--dtypes", nargs="*", default=[], help="also time these precisions")
    warnings.simplefilter("ignore")
    main(parser.parse_args())
