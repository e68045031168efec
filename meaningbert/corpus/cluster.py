"""Scores a file's rows on a Ray cluster. The driver alone reads and writes files."""

import dataclasses
import json
import logging
import os
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

import pyarrow

from ..basics.extras import require
from ..basics.options import SPELLING, Spelling, option, spelled
from ..scoring.registry import scorer_type
from ..text.inputs import Row
from .run import Scored, take
from .step import ScoreBatch

# The driver holds one wave of rows at a time. Each wave starts its own workers.
_WAVE_ROWS = 100_000
_CPUS_A_WORKER = 4


class _ScoreChunk(ScoreBatch):
    def __call__(self, batch: Any) -> Any:
        result = json.dumps(dataclasses.asdict(self._score(batch)))
        return pyarrow.table({"chunk": batch["chunk"][:1], "result": [result]})


class RayCluster:
    def __init__(self, address: str, workers: int | None, options: dict[str, Any]) -> None:
        self._ray = ray = connect(address, workers)
        resources = ray.cluster_resources()
        cpus = int(resources.get("CPU", 1))
        gpus = 0 if options.get("device") == "cpu" else int(resources.get("GPU", 0))
        self._workers = workers or gpus or max(min(2, cpus), cpus // _CPUS_A_WORKER)
        share = min(_CPUS_A_WORKER, cpus // self._workers)
        if not share:
            raise ValueError(
                f"The cluster has {cpus} CPUs. Use {option('workers', cpus)} or fewer."
            )
        self._resources = {"num_cpus": share, "num_gpus": min(1, gpus / self._workers)}
        self._options = {"device": "cuda", **options} if gpus else options
        self._chunk_rows = 2048 if gpus else 128
        self.result_type = scorer_type(options["metric"]).result_type
        # Asked of a worker, so that the driver needs no model and a bad one fails early.
        probe = ray.remote(**self._resources)(_signature_of).remote(self._options, SPELLING.get())
        try:
            self.signature: str = ray.get(probe)
        except ray.exceptions.RayTaskError as error:
            raise ValueError(f"A Ray worker could not load the model: {error.cause}") from None

    def score(self, rows: Iterator[Row], count: int) -> Scored:
        size = max(1, min(self._chunk_rows, count // (4 * self._workers)))
        while chunks := [c for _ in range(_WAVE_ROWS // size) if (c := take(rows, size))]:
            early: dict[int, str] = {}
            turn = 0
            for item in self._run(chunks):
                early[item["chunk"]] = item["result"]
                while turn in early:
                    result = self.result_type(**json.loads(early.pop(turn)))
                    if result.signature != self.signature:
                        raise ValueError(
                            f"Two workers differ: {result.signature} and {self.signature}. "
                            "Install the same versions and model on every node."
                        )
                    yield chunks[turn], result
                    turn += 1
            if turn < len(chunks):
                raise ValueError("Ray lost a chunk of rows. Run the same command to resume.")

    def _run(self, chunks: list[list[Row]]) -> Iterator[dict[str, Any]]:
        tables = [
            pyarrow.table(
                {
                    "chunk": [number] * len(chunk),
                    "reference": [list(row.references) for row in chunk],
                    "prediction": [row.prediction for row in chunk],
                }
            )
            for number, chunk in enumerate(chunks)
        ]
        scored = self._ray.data.from_arrow(tables).map_batches(
            _ScoreChunk,
            fn_constructor_kwargs=self._options,
            batch_size=None,
            batch_format="pyarrow",
            compute=self._ray.data.ActorPoolStrategy(size=self._workers),
            max_restarts=-1,
            max_task_retries=-1,
            **self._resources,
        )
        for batch in scored.iter_batches(batch_size=None, batch_format="pyarrow"):
            yield from batch.to_pylist()


def _signature_of(options: dict[str, Any], spelling: Spelling) -> str:
    with spelled(spelling):
        return ScoreBatch(**options).signature


def connect(address: str, workers: int | None) -> Any:
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    local = {}
    if address == "local":
        _keep_on_loopback()
        cpus = workers if workers and workers > (os.cpu_count() or 1) else None
        local = {"include_dashboard": False, "num_cpus": cpus}
    ray = require("ray", "ray")
    context = require("ray.data", "ray").DataContext.get_current()
    context.enable_progress_bars = context.print_on_execution_start = False
    for name in ("ray", "ray.data"):
        logging.getLogger(name).setLevel(logging.ERROR)
    ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **local)
    return ray


def _keep_on_loopback() -> None:
    os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    # A new cluster asks cloud metadata services about its host, even with usage statistics off.
    # Those requests are plain HTTP, so a proxy on a closed port stops them and spares the Hub.
    mirror = urlsplit(os.environ.get("HF_ENDPOINT", "")).hostname
    direct = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    os.environ["http_proxy"] = "http://127.0.0.1:9"
    os.environ["no_proxy"] = ",".join(filter(None, ["127.0.0.1", "localhost", mirror, direct]))
