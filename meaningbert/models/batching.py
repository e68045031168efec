"""Runs a model over many inputs: each distinct one once, in batches of similar length."""

import contextlib
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from tqdm.auto import tqdm

from ..basics.options import option
from .runtime import Progress, Runtime
from .tokens import Texts, Tokens, to_device

Forward = Callable[[list[Tokens]], torch.Tensor]

CPU_BATCH_TOKENS = 768
GPU_BATCH_TOKENS = 32768
# Tokenising a chunk at a time keeps memory flat however many inputs there are.
CHUNK_CHARACTERS = 600_000
QUIET_SECONDS = 3


class Outputs(NamedTuple):
    """For each input: the model's output, and whether text was cut."""

    values: np.ndarray
    cut: np.ndarray


def run_distinct(
    inputs: Sequence[Texts],
    encode: Callable[[list[Texts]], list[list[Tokens]]],
    forward: Forward,
    runtime: Runtime,
    pick_window: Callable[[np.ndarray], int],
) -> Outputs:
    """`encode` gives each input's windows of tokens; `pick_window` chooses among several."""
    distinct = sorted(dict.fromkeys(inputs), key=lambda texts: -sum(map(len, texts)))
    cut: list[bool] = []
    counts: list[int] = []
    chunks, batcher = [], _Batcher(forward, runtime)
    with progress_bar(runtime.progress) as report:
        for chunk in _chunks(distinct):
            encoded = encode(chunk)
            sequences = [tokens for windows in encoded for tokens in windows]
            order = np.argsort([-len(tokens.ids) for tokens in sequences], kind="stable")
            outputs, done = [], 0
            for output in batcher.run([sequences[row] for row in order]):
                outputs.append(output)
                done += len(output)
                report(len(counts) + len(chunk) * done // len(sequences), len(distinct))
            chunks.append(torch.cat(outputs)[to_device(np.argsort(order), runtime.device)])
            cut += [windows[0].cut for windows in encoded]
            counts += map(len, encoded)
        values = torch.cat(chunks).float().cpu().numpy()  # the only wait for a GPU
    if not np.isfinite(values).all():
        raise ValueError(
            f"The model returned NaN or infinity in {runtime.dtype}. Use "
            f"{option('dtype', 'float32')}, or a checkpoint whose weights are all finite."
        )
    windows = np.array(counts)
    chosen = np.cumsum(windows) - windows
    for row in np.flatnonzero(windows > 1):
        chosen[row] += pick_window(values[chosen[row] : chosen[row] + windows[row]])
    position = {item: row for row, item in enumerate(distinct)}
    rows = np.array([position[item] for item in inputs])
    return Outputs(values[chosen[rows]], np.array(cut)[rows])


def batch_tokens(runtime: Runtime) -> int:
    return GPU_BATCH_TOKENS if runtime.device.type == "cuda" else CPU_BATCH_TOKENS


def is_watched() -> bool:
    """Whether a bar can be drawn over itself, as in a terminal or a notebook."""
    return "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())


@contextlib.contextmanager
def progress_bar(shown: bool | Progress = True, done: int = 0) -> Iterator[Progress]:
    """The caller's own callback, or one that draws a bar once the wait is long."""
    with tqdm(
        desc="Scoring", initial=done, delay=QUIET_SECONDS, leave=False, disable=shown is not True
    ) as bar:

        def draw(done: int, total: int) -> None:
            bar.total = total
            # A log keeps every update, so it gets one for each fifth of the work.
            if is_watched() or 5 * (done - bar.n) >= total:
                bar.update(done - bar.n)

        yield shown if callable(shown) else draw


class _Batcher:
    def __init__(self, forward: Forward, runtime: Runtime) -> None:
        self._forward, self._most = forward, runtime.batch_size
        self._budget = batch_tokens(runtime)

    def run(self, longest_first: list[Tokens]) -> Iterator[torch.Tensor]:
        start = 0
        while start < len(longest_first):
            size = max(1, self._budget // len(longest_first[start].ids))
            batch = longest_first[start : start + min(size, self._most or size)]
            try:
                yield self._forward(batch)
                start += len(batch)
            except torch.cuda.OutOfMemoryError:
                if len(batch) == 1:
                    raise
                self._budget = len(batch) * len(batch[0].ids) // 2


def _chunks(items: list[Texts]) -> Iterator[list[Texts]]:
    start = size = 0
    for end, texts in enumerate(items, 1):
        size += sum(map(len, texts)) + 50  # even the shortest text has a cost
        if size >= CHUNK_CHARACTERS or end == len(items):
            yield items[start:end]
            start, size = end, 0
