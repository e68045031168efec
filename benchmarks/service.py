"""Times `meaningbert serve` against one large call, interleaved in one run.

python benchmarks/service.py csmd_test.tsv --model open-small
"""

import argparse
import http.client
import json
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from contenders import Pair, read_pairs
from speed import spread

from meaningbert import MeaningBERTScorer
from meaningbert.reports.tables import markdown_table

LARGE, SINGLY = "one large call in Python", "one pair a call in Python"


def post(connection: http.client.HTTPConnection, pairs: list[Pair]) -> list[float]:
    body = json.dumps(
        dict(zip(("references", "predictions"), zip(*pairs, strict=True), strict=True))
    )
    connection.request("POST", "/score", body.encode(), {"Content-Type": "application/json"})
    return json.load(connection.getresponse())["scores"]


def clients(address: str, count: int, pairs: list[Pair]) -> list[float]:
    """Each sends one pair, and its next as soon as it has the answer."""
    scores, numbers = [0.0] * len(pairs), iter(range(len(pairs)))

    def client(_: int) -> None:
        connection = http.client.HTTPConnection(address)
        for number in numbers:
            (scores[number],) = post(connection, [pairs[number]])

    with ThreadPoolExecutor(count) as pool:
        list(pool.map(client, range(count)))
    return scores


def main(file: Path, model: str, pairs: int, rounds: int) -> None:
    rows, scorer = read_pairs(file, pairs), MeaningBERTScorer(model, progress=False)
    command = [sys.executable, "-m", "meaningbert", "serve", "--model", model, "--port", "0"]
    with subprocess.Popen([*command, "--score-only"], stderr=subprocess.PIPE, text=True) as server:
        ready = next(line for line in server.stderr or () if line.startswith("Ready"))
        address = ready.split()[2].removeprefix("http://").rstrip(",")
        field: dict[str, Callable[[list[Pair]], list[float]]] = {
            LARGE: lambda rows: scorer.score(*zip(*rows, strict=True)),
            "16 clients, one pair each": lambda rows: clients(address, 16, rows),
            "one large request": lambda rows: post(http.client.HTTPConnection(address), rows),
            SINGLY: lambda rows: [scorer.score([a], [b])[0] for a, b in rows],
            "a lone client": lambda rows: clients(address, 1, rows),
        }
        # Each process loads its language identifier at the first text that looks foreign.
        scores = {name: field[name](rows) for name in (LARGE, "one large request")}
        rates = defaultdict(list)
        for number in range(rounds):
            for name in list(field)[:: -1 if number % 2 else 1]:
                start = time.perf_counter()
                scores[name] = field[name](rows)
                rates[name].append(len(rows) / (time.perf_counter() - start))
        server.terminate()
    lines = []
    for name, own in rates.items():
        base = SINGLY if name == "a lone client" else LARGE
        ratios = [a / b for a, b in zip(own, rates[base], strict=True)]
        drift = np.abs(np.subtract(scores[name], scores[LARGE])).max()
        lines.append([name, spread(own), f"{spread(ratios)} of {base}", f"{drift:.1g}"])
    print(markdown_table(["Caller", "Pairs a second", "Rate", "Largest drift"], lines))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--model", default="open-small")
    parser.add_argument("--pairs", type=int, default=320)
    parser.add_argument("--rounds", type=int, default=5)
    main(**vars(parser.parse_args()))
