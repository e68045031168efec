"""Measures cold start, peak memory and growth with the number of pairs, each in a new process.

python benchmarks/footprint.py FOLDER csmd_test.tsv --runs metric:64 stock:64 metric:640
"""

import argparse
import json
import resource
import subprocess
import sys
import time
from pathlib import Path


def measure(folder: str, file: Path, run: str, launched: float) -> None:
    import contenders

    name, count = run.split(":")
    pairs = contenders.read_pairs(file, int(count))
    score = {"metric": contenders.metric, "stock": contenders.stock_loop}[name](folder, "cpu")
    score(pairs[:1])
    first = time.time()
    score(pairs)
    figures = {
        "run": run,
        "seconds to first score": round(first - launched, 1),
        "seconds for all pairs": round(time.time() - first, 2),
        "peak MiB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
    }
    print(json.dumps(figures), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("file", type=Path)
    parser.add_argument("--runs", nargs="+", default=["metric:64", "stock:64"])
    parser.add_argument("--launched", type=float, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.launched:
        measure(args.folder, args.file, args.runs[0], args.launched)
    else:
        for run in args.runs:
            options = ["--runs", run, "--launched", str(time.time())]
            subprocess.run([sys.executable, __file__, args.folder, args.file, *options], check=True)
