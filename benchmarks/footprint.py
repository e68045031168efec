"""Measures cold start, peak memory and growth with the number of pairs, each in a new process.

python benchmarks/footprint.py FOLDER csmd_test.tsv --runs metric:64 int8:64 onnx:64 stock:64
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from huggingface_hub import constants

PLAIN = """
import sys, torch, transformers
tokenizer = transformers.AutoTokenizer.from_pretrained(sys.argv[1])
auto = transformers.AutoModelForSequenceClassification
model = auto.from_pretrained(sys.argv[1], dtype=torch.float32)
with torch.inference_mode():
    model(**tokenizer("The shop opens at nine.", "It opens at 9.", return_tensors="pt"))
"""
OURS = """
import sys, meaningbert
meaningbert.MeaningBERTScorer("bundled").score(["The shop opens at nine."], ["It opens at 9."])
"""


def cold_start(merged: str, rounds: int) -> None:
    """Whole processes. The first round fills the caches of both, and is reported apart."""
    with tempfile.TemporaryDirectory() as cache:
        own = os.environ | {"HF_HOME": constants.HF_HOME, "XDG_CACHE_HOME": cache}
        for number in range(rounds + 1):
            seconds = []
            for program in (PLAIN, OURS):
                start = time.perf_counter()
                subprocess.run(
                    [sys.executable, "-c", program, merged],
                    check=True,
                    env=own,
                    capture_output=True,
                )
                seconds.append(time.perf_counter() - start)
            plain, ours = seconds
            print(f"start {number + 1}: {ours:.1f} s against {plain:.1f}, or {ours / plain:.2f}")


def measure(folder: str, file: Path, run: str) -> None:
    import contenders

    name, count = run.split(":")
    pairs = contenders.read_pairs(file, int(count))
    score = contenders.load(name, folder)
    score(pairs[:1])
    first = time.time()
    score(pairs)
    figures = {
        "run": run,
        "seconds for all pairs": round(time.time() - first, 2),
        "peak MiB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
    }
    print(json.dumps(figures), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("file", type=Path, nargs="?", help="without it, FOLDER is `bundled` merged")
    parser.add_argument("--runs", nargs="+", default=["metric:64", "stock:64"])
    args = parser.parse_args()
    if not args.file:
        cold_start(args.folder, 3)
    elif len(args.runs) == 1:
        measure(args.folder, args.file, args.runs[0])
    else:
        for run in args.runs:
            subprocess.run(
                [sys.executable, __file__, args.folder, args.file, "--runs", run], check=True
            )
