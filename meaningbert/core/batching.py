"""Runs a model over many inputs: each distinct one once, in batches of similar length."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, TypeVar

import numpy as np
import torch
from tqdm.auto import tqdm

from .runtime import Runtime, exact_inference
from .tokens import Tokens

Input = TypeVar("Input", bound=Hashable)
Forward = Callable[[list[Tokens]], torch.Tensor]

CPU_BATCH_TOKENS = 1024
GPU_BATCH_TOKENS = 32768
# Tokenising a chunk at a time keeps memory flat however many inputs there are.
CHUNK_CHARACTERS = 600_000
QUIET_SECONDS = 3
MAX_WORKERS = 4


class Outputs(NamedTuple):
    """For each input: the model's output, whether text was cut, and how many windows it took."""

    values: np.ndarray
    cut: np.ndarray
    windows: np.ndarray


def run_distinct(
    inputs: Sequence[Input],
    encode: Callable[[list[Input]], list[list[Tokens]]],
    forward: Forward,
    runtime: Runtime,
    pick_window: Callable[[np.ndarray], int] = lambda values: 0,
) -> Outputs:
    """`encode` gives each input's windows of tokens; `pick_window` chooses among several."""
    distinct = sorted(dict.fromkeys(inputs), key=_characters, reverse=True)
    cut: list[bool] = []
    counts: list[int] = []
    chunks = []
    bar = tqdm(
        total=len(distinct),
        desc="Scoring",
        delay=QUIET_SECONDS,
        leave=False,
        disable=not runtime.progress,
    )
    with bar, exact_inference(runtime.device):
        batcher = _Batcher(forward, runtime)
        for chunk in _chunks(distinct):
            encoded = encode(chunk)
            cut += [windows[0].cut for windows in encoded]
            counts += map(len, encoded)
            sequences = [tokens for windows in encoded for tokens in windows]
            chunks.append(batcher.run(sequences, bar, len(chunk)))
        # The only wait for a GPU.
        values = torch.cat(chunks).float().cpu().numpy()
    if not np.isfinite(values).all():
        raise ValueError(
            f"The model returned NaN or infinity in {runtime.dtype}. "
            "Use dtype='float32', or a checkpoint whose weights are all finite."
        )
    windows = np.array(counts)
    chosen = np.cumsum(windows) - windows
    for row in np.flatnonzero(windows > 1):
        chosen[row] += pick_window(values[chosen[row] : chosen[row] + windows[row]])
    position = {item: row for row, item in enumerate(distinct)}
    rows = np.array([position[item] for item in inputs])
    return Outputs(values[chosen[rows]], np.array(cut)[rows], windows[rows])


def to_device(array: np.ndarray, device: torch.device) -> torch.Tensor:
    tensor = torch.from_numpy(array)
    # From pinned memory, the copy does not wait for the work queued on the GPU.
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor.to(device)


class _Batcher:
    def __init__(self, forward: Forward, runtime: Runtime) -> None:
        self._forward, self._runtime = forward, runtime
        self._on_cpu = runtime.device.type == "cpu"
        self._budget = GPU_BATCH_TOKENS if runtime.device.type == "cuda" else CPU_BATCH_TOKENS

    def run(self, sequences: list[Tokens], bar: Any, steps: int) -> torch.Tensor:
        order = np.argsort([-len(tokens.ids) for tokens in sequences], kind="stable")
        outputs, done, start = [], 0, bar.n
        for output in self._map(list(self._batches([sequences[row] for row in order]))):
            outputs.append(output)
            done += len(output)
            bar.update(start + steps * done // len(sequences) - bar.n)
        return torch.cat(outputs)[to_device(np.argsort(order), self._runtime.device)]

    def _batches(self, longest_first: list[Tokens]) -> Iterator[list[Tokens]]:
        start = 0
        while start < len(longest_first):
            size = max(1, self._budget // len(longest_first[start].ids))
            size = min(size, self._runtime.batch_size or size)
            yield longest_first[start : start + size]
            start += size

    def _map(self, batches: list[list[Tokens]]) -> Iterator[torch.Tensor]:
        """On a CPU, cores do better on a batch each than on shares of one matrix product."""
        threads = torch.get_num_threads()
        workers = max(n for n in range(1, MAX_WORKERS + 1) if threads % n == 0)
        # The last few batches get every core, so that none sits idle at the end.
        shared = max(0, len(batches) - workers) // workers * workers
        if not self._on_cpu or workers == 1:
            shared = 0
        if shared:
            pool = ThreadPoolExecutor(workers, "score", _use_threads, (threads // workers,))
            try:
                yield from pool.map(self._run_batch, batches[:shared])
            finally:
                pool.shutdown(cancel_futures=True)
                torch.set_num_threads(threads)
        yield from map(self._run_batch, batches[shared:])

    def _run_batch(self, batch: list[Tokens]) -> torch.Tensor:
        size = len(batch) * len(batch[0].ids)
        if size <= self._budget or len(batch) == 1:
            try:
                with torch.inference_mode():
                    return self._forward(batch)
            except torch.cuda.OutOfMemoryError:
                if len(batch) == 1:
                    raise
                self._budget = size // 2
        return torch.cat([self._run_batch(smaller) for smaller in self._batches(batch)])


def _use_threads(count: int) -> None:
    torch.get_num_threads()  # a thread's first call sets it up, and would undo the next line
    torch.set_num_threads(count)


def _characters(item: Any) -> int:
    return len(item) if isinstance(item, str) else sum(map(len, item))


def _chunks(items: list[Input]) -> Iterator[list[Input]]:
    start = size = 0
    for end, item in enumerate(items, 1):
        size += _characters(item) + 50  # even the shortest text has a cost
        if size >= CHUNK_CHARACTERS or end == len(items):
            yield items[start:end]
            start, size = end, 0
