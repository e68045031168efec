"""Times SemScore against sentence-transformers, interleaved in one run.

python benchmarks/semscore_speed.py csmd_test.tsv
"""

import argparse
import time
from pathlib import Path

import numpy as np
from contenders import read_pairs
from sentence_transformers import SentenceTransformer
from speed import spread

from meaningbert import SemScoreScorer

MODELS = (
    "sentence-transformers/all-mpnet-base-v2",
    "sentence-transformers/all-MiniLM-L6-v2",
    "google-bert/bert-base-uncased",
)


def main(file: Path, pairs: int, rounds: int) -> None:
    references, predictions = map(list, zip(*read_pairs(file, pairs), strict=True))
    for name in MODELS:
        ours, peer = SemScoreScorer(name, progress=False), SentenceTransformer(name, device="cpu")
        ours.score(references[:4], predictions[:4])
        peer.encode(references[:4])
        ratios = []
        for _ in range(rounds):
            start = time.perf_counter()
            scores = ours.score(references, predictions)
            middle = time.perf_counter()
            vectors = peer.encode(references + predictions, normalize_embeddings=True)
            ratios.append((time.perf_counter() - middle) / (middle - start))
        drift = np.abs((vectors[:pairs] * vectors[pairs:]).sum(1) - scores).max()
        print(f"{name}: the peer takes {spread(ratios)} times as long; drift {drift:.1g}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--pairs", type=int, default=64)
    parser.add_argument("--rounds", type=int, default=3)
    main(**vars(parser.parse_args()))
