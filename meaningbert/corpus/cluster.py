"""Scores a file's rows on a Ray cluster. The driver alone reads and writes files."""

import contextlib
import itertools
import json
import logging
import math
import os
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import urlsplit

import pyarrow

from ..basics.extras import require
from ..basics.options import SPELLING, Spelling, option, spelled
from ..scoring.result import Results
from ..scoring.scorer import RowReader
from ..text.inputs import Row, check_rows
from .run import Scored, take

# The driver holds one wave of rows at a time. Each wave starts its own workers.
_WAVE_ROWS = 100_000
_CPUS_A_WORKER = 4
_SECONDS_TO_START = 600
_RETRIES = 3


class _ScoreChunk:
    def __init__(self, load: Callable[[], RowReader]) -> None:
        self._reader = load()

    def __call__(self, batch: Any) -> Any:
        rows = check_rows(batch["reference"], batch["prediction"])
        result = json.dumps([self._reader.score_rows(rows).stored(), self._reader.signature])
        return pyarrow.table({"chunk": batch["chunk"][:1], "result": [result]})


class RayCluster:
    def __init__(
        self,
        address: str,
        workers: int | None,
        load: Callable[[], RowReader],
        result_type: type[Results],
        use_gpus: bool = True,
    ) -> None:
        """Each worker calls `load` once."""
        self._ray = ray = connect(address, workers)
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        self._workers, self._resources = plan(nodes, workers, use_gpus)
        # Workers that do not fit yet join when an autoscaler has made room.
        room = int(sum(node.get("CPU", 0) for node in nodes))
        self._pool = {"min_size": max(1, min(room, self._workers)), "max_size": self._workers}
        self._load, gpus = load, self._resources["num_gpus"]
        self._chunk_rows = 2048 if gpus else 128
        self.result_type = result_type
        # Asked of a worker, so that the driver needs no model and a bad one fails early.
        probe = ray.remote(**self._resources)(_signature_of).remote(load, SPELLING.get())
        try:
            self.signature: str = ray.get(probe, timeout=_SECONDS_TO_START)
        except ray.exceptions.GetTimeoutError:
            ray.cancel(probe)
            raise ValueError(
                f"No Ray worker had the model ready in {_SECONDS_TO_START} seconds. Each needs "
                f"{self._resources}, and the cluster has {ray.available_resources() or 'nothing'} "
                "free. Add nodes or stop other jobs, and download the model on each node."
            ) from None
        except ray.exceptions.RayTaskError as error:
            raise ValueError(f"A Ray worker could not load the model: {error.cause}") from None

    def score(self, rows: Iterator[Row], count: int, done: int = 0) -> Scored:
        size = max(1, min(self._chunk_rows, count // (4 * self._workers)))
        while chunks := [c for _ in range(_WAVE_ROWS // size) if (c := take(rows, size))]:
            early: dict[int, str] = {}
            turn = 0
            for item in self._run(chunks, done):
                early[item["chunk"]] = item["result"]
                while turn in early:
                    result = self.result_type.restored(*json.loads(early.pop(turn)))
                    if result.signature != self.signature:
                        raise ValueError(
                            f"Two workers differ: {result.signature} and {self.signature}. "
                            "Install the same versions and model on every node."
                        )
                    yield chunks[turn], result
                    turn += 1
            if turn < len(chunks):
                raise ValueError("Ray lost a chunk of rows. Run the same command to resume.")
            done += sum(map(len, chunks))

    def _run(self, chunks: list[list[Row]], done: int) -> Iterator[dict[str, Any]]:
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
            fn_constructor_args=(self._load,),
            batch_size=None,
            batch_format="pyarrow",
            # One chunk at a time, so that a worker's death counts against that chunk alone.
            compute=self._ray.data.ActorPoolStrategy(**self._pool, max_tasks_in_flight_per_actor=1),
            max_restarts=-1,
            max_task_retries=_RETRIES,
            **self._resources,
        )
        starts = [*itertools.accumulate(map(len, chunks), initial=done)]
        unfinished = {n: f"{starts[n] + 1:,} to {starts[n + 1]:,}" for n in range(len(chunks))}
        try:
            for batch in scored.iter_batches(
                batch_size=None, batch_format="pyarrow", prefetch_batches=0
            ):
                for item in batch.to_pylist():
                    del unfinished[item["chunk"]]
                    yield item
        except self._ray.exceptions.RayActorError:
            rows = " or ".join(itertools.islice(unfinished.values(), self._workers))
            raise ValueError(
                f"A Ray worker died {_RETRIES + 1} times on rows {rows}, most likely for lack of "
                f"memory. Shorten those texts, or lower {option('batch_size')} or "
                f"{option('workers')}, and run the command again."
            ) from None


def plan(
    nodes: list[dict[str, float]], workers: int | None, use_gpus: bool
) -> tuple[int, dict[str, float]]:
    """How many workers, and what each asks for. A worker must fit on one node."""
    with_gpus = [node for node in nodes if use_gpus and node.get("GPU") and node.get("CPU")]
    cpus = [int(node["CPU"]) for node in with_gpus or nodes if node.get("CPU", 0) >= 1]
    if not cpus:  # an autoscaler may still bring nodes up
        return workers or 1, {"num_cpus": 1, "num_gpus": 0}
    gpus, usual = int(sum(node["GPU"] for node in with_gpus)), min(_CPUS_A_WORKER, *cpus)
    by_cpus = max(min(2, sum(cpus)), sum(count // usual for count in cpus))
    workers = workers or min(gpus, sum(cpus)) or by_cpus
    fitting = (n for n in range(_CPUS_A_WORKER, 0, -1) if sum(c // n for c in cpus) >= workers)
    gpu_share = 1 / math.ceil(workers / gpus) if gpus else 0
    return workers, {"num_cpus": next(fitting, 1), "num_gpus": gpu_share}


def _signature_of(load: Callable[[], RowReader], spelling: Spelling) -> str:
    with spelled(spelling):
        return load().signature


def connect(address: str, workers: int | None) -> Any:
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    local = {}
    if address == "local":
        os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        cpus = workers if workers and workers > (os.cpu_count() or 1) else None
        local = {"include_dashboard": False, "num_cpus": cpus}
    ray = require("ray", "ray")
    context = require("ray.data", "ray").DataContext.get_current()
    context.enable_progress_bars = context.print_on_execution_start = False
    for name in ("ray", "ray.data"):
        logging.getLogger(name).setLevel(logging.ERROR)
    with _on_loopback() if local else contextlib.nullcontext():
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **local)
    return ray


@contextlib.contextmanager
def _on_loopback() -> Iterator[None]:
    """The cluster's processes inherit these variables, and the caller gets its own back."""
    # A new cluster asks cloud metadata services about its host, even with usage statistics off.
    # Those requests are plain HTTP, so a proxy on a closed port stops them and spares the Hub.
    mirror = urlsplit(os.environ.get("HF_ENDPOINT", "")).hostname
    before = {name: os.environ.pop(name, None) for name in ("http_proxy", "no_proxy")}
    os.environ["http_proxy"] = "http://127.0.0.1:9"
    os.environ["no_proxy"] = ",".join(filter(None, ["127.0.0.1", "localhost", mirror]))
    try:
        yield
    finally:
        for name in before:
            del os.environ[name]
        os.environ.update({name: value for name, value in before.items() if value is not None})
