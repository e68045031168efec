"""Measures how far other precisions and tools move a checkpoint's scores.

python benchmarks/drift.py open-small csmd_test.tsv int8 mixed
"""

import argparse
from pathlib import Path

import contenders
import numpy as np


def change(scores: np.ndarray, others: np.ndarray) -> str:
    drift = np.abs(scores - others)
    return f"mean {drift.mean():.3g}, largest {drift.max():.3g}"


def main(checkpoint: str, file: Path, names: list[str], pairs: int, singles: int) -> None:
    rows = contenders.read_pairs(file, pairs)
    exact = contenders.load("metric", checkpoint)(rows)
    for name in names:
        score = contenders.load(name, checkpoint)
        scores, alone = score(rows), contenders.one_at_a_time(score)(rows[:singles])
        print(f"{name}, against float32: {change(scores, exact)}")
        print(f"{name}, alone against in a batch: {change(alone, scores[:singles])}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", help="a peer needs the folder from `meaningbert merge`")
    parser.add_argument("file", type=Path)
    parser.add_argument("names", nargs="+", help="dtypes, or peers such as onnx-int8")
    parser.add_argument("--pairs", type=int, default=400)
    parser.add_argument("--singles", type=int, default=100, help="pairs to score alone as well")
    main(**vars(parser.parse_args()))
