"""Runs a model over many inputs: each distinct one once, in batches of similar length."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
import torch
from tqdm.auto import tqdm

from .runtime import Runtime, exact_inference
from .tokens import Tokens

Input = TypeVar("Input", bound=Hashable)
Forward = Callable[[list[Tokens]], torch.Tensor]

CPU_BATCH_TOKENS = 768
GPU_BATCH_TOKENS = 32768
# Tokenising a chunk at a time keeps memory flat however many inputs there are.
CHUNK_CHARACTERS = 600_000
QUIET_SECONDS = 3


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
    return (
        tensor.pin_memory().to(device, non_blocking=True)
        if device.type == "cuda"
        else tensor.to(device)
    )


class _Batcher:
    def __init__(self, forward: Forward, runtime: Runtime) -> None:
        self._forward, self._runtime = forward, runtime
        self._budget = GPU_BATCH_TOKENS if runtime.device.type == "cuda" else CPU_BATCH_TOKENS

    def run(self, sequences: list[Tokens], bar: Any, steps: int) -> torch.Tensor:
        order = np.argsort([-len(tokens.ids) for tokens in sequences], kind="stable")
        outputs, done, start = [], 0, bar.n
        for batch in self._batches([sequences[row] for row in order]):
            outputs.append(self._run_batch(batch))
            done += len(batch)
            bar.update(start + steps * done // len(sequences) - bar.n)
        return torch.cat(outputs)[to_device(np.argsort(order), self._runtime.device)]

    def _batches(self, longest_first: list[Tokens]) -> Iterator[list[Tokens]]:
        start = 0
        while start < len(longest_first):
            size = max(1, self._budget // len(longest_first[start].ids))
            size = min(size, self._runtime.batch_size or size)
            yield longest_first[start : start + size]
            start += size

    def _run_batch(self, batch: list[Tokens]) -> torch.Tensor:
        try:
            with torch.inference_mode():
                return self._forward(batch)
        except torch.cuda.OutOfMemoryError:
            if len(batch) == 1:
                raise
        # Retried outside the handler, whose traceback holds the failed batch's memory.
        self._budget = len(batch) * len(batch[0].ids) // 2
        return torch.cat([self._run_batch(smaller) for smaller in self._batches(batch)])


def _characters(item: Any) -> int:
    return len(item) if isinstance(item, str) else sum(map(len, item))


def _chunks(items: list[Input]) -> Iterator[list[Input]]:
    start = size = 0
    for end, item in enumerate(items, 1):
        size += _characters(item) + 50  # even the shortest text has a cost
        if size >= CHUNK_CHARACTERS or end == len(items):
            yield items[start:end]
            start, size = end, 0
