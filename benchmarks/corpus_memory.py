"""Shows that `score --output` streams: peak memory by number of rows, with a very small model.

python benchmarks/corpus_memory.py --rows 100000 1000000 --formats jsonl parquet
"""

import argparse
import functools
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from meaningbert.files.table import Output
from meaningbert.files.writing import write_table

# In a child, since a process's peak memory starts from its parent's.
WRITE_MODEL = """
import sys; sys.path.insert(0, sys.argv[1])
from pathlib import Path
from tiny_models import write_model
write_model(Path(sys.argv[2]), "bert", num_hidden_layers=1, hidden_size=8, num_attention_heads=1,
            intermediate_size=8)
"""


def main(rows: list[int], formats: list[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        model, tests = Path(scratch, "model"), Path(__file__).parent.parent / "tests"
        subprocess.run([sys.executable, "-c", WRITE_MODEL, tests, model], check=True)
        for suffix in formats:
            source, output = Path(scratch, f"in.{suffix}"), Path(scratch, f"out.{suffix}")
            for count in rows:
                write_table(
                    source, Output(["source", "rewrite"], functools.partial(make_rows, count))
                )
                command = [
                    sys.executable,
                    "-m",
                    "meaningbert",
                    "score",
                    str(source),
                    f"--model={model}",
                ]
                start = time.perf_counter()
                process = subprocess.Popen(
                    [*command, f"--output={output}"], stdout=subprocess.DEVNULL
                )
                _, status, usage = os.wait4(process.pid, 0)
                if status:
                    sys.exit("The command failed.")
                seconds = time.perf_counter() - start
                print(
                    f"{suffix}, {count:,} rows: {usage.ru_maxrss // 1024} MiB, {seconds:.0f} s",
                    flush=True,
                )


def make_rows(count: int) -> Iterator[dict[str, str]]:
    return ({"source": f"The cat sat {n}.", "rewrite": "A dog ran."} for n in range(count))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--formats", nargs="+", default=["jsonl", "parquet"])
    main(**vars(parser.parse_args()))
