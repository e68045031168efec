"""Reads a classifier's inner states for the words of a pair's second text."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch

from ..text.inputs import Pair
from ..text.sentences import Span
from .batching import run_distinct
from .encoder import Encoder
from .runtime import Runtime
from .tokens import LongPair, Texts, Tokens


class WordStates(NamedTuple):
    logits: np.ndarray
    words: np.ndarray


def read_words(
    encoder: Encoder,
    runtime: Runtime,
    pairs: Sequence[Pair],
    split: Callable[[str], list[Span]],
    layers: Sequence[int],
    reduce: Callable[[torch.Tensor], torch.Tensor],
) -> list[WordStates]:
    """A word's state is the mean of its tokens' after each of `layers`, joined end to end.

    `reduce` is applied a batch at a time, so that memory stays flat. Where a pair is over the
    token limit, its first text is cut.
    """
    asked: dict[int, tuple[Texts, np.ndarray]] = {}
    reduced: dict[Texts, torch.Tensor] = {}

    def encode(chunk: list[Texts]) -> list[list[Tokens]]:
        encoded = encoder.tokenizer.encode(chunk, _cut_first)
        offsets = encoder.tokenizer.offsets([texts[1] for texts in chunk])
        asked.clear()
        for texts, (tokens,), own in zip(chunk, encoded, offsets, strict=True):
            asked[id(tokens)] = texts, _shares(split(texts[1]), own[: encoder.tokenizer.room - 1])
        return encoded

    def forward(batch: list[Tokens]) -> torch.Tensor:
        with encoder.working(runtime) as engine:
            logits, states = engine.with_states(batch, layers)
            for tokens, own in zip(batch, states, strict=True):
                texts, shares = asked[id(tokens)]
                second = own[len(own) - 1 - shares.shape[1] : -1]  # one end mark follows it
                reduced[texts] = reduce(torch.from_numpy(shares) @ second.float().cpu())
        return logits

    if not pairs:
        return []
    logits = run_distinct(pairs, encode, forward, runtime, lambda _: 0).values
    return [WordStates(own, reduced[p].numpy()) for p, own in zip(pairs, logits, strict=True)]


def _shares(words: list[Span], tokens: list[Span]) -> np.ndarray:
    """For each word, the weight of each token in its mean."""
    own, others = (np.array(spans, dtype=int).reshape(-1, 2) for spans in (words, tokens))
    overlaps = (own[:, :1] < others[:, 1]) & (others[:, 0] < own[:, 1:])
    return (overlaps / np.maximum(overlaps.sum(1, keepdims=True), 1)).astype(np.float32)


def _cut_first(pair: LongPair) -> list[Tokens]:
    second = pair.second[: pair.room - 1]
    return [pair.keeping(pair.first[: pair.room - len(second)], second, cut=True)]
