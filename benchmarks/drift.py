"""Measures how far another precision moves a checkpoint's scores.

python benchmarks/drift.py bundled csmd_test.tsv
"""

import argparse
from pathlib import Path

import numpy as np
from contenders import read_pairs

from meaningbert import MeaningBERTScorer

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint")
    parser.add_argument("file", type=Path)
    parser.add_argument("--pairs", type=int, default=400)
    parser.add_argument("--dtype", default="mixed")
    args = parser.parse_args()
    texts = list(zip(*read_pairs(args.file, args.pairs), strict=True))
    exact, other = (
        MeaningBERTScorer(args.checkpoint, dtype=d).score(*texts) for d in ("float32", args.dtype)
    )
    drift = np.abs(np.subtract(exact, other))
    print(f"{args.dtype}: mean {drift.mean():.3f}, largest {drift.max():.3f}")
