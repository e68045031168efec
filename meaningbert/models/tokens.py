"""Turns texts into token ids that fit a model."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch

from ..basics.options import check_count, option
from ..text.inputs import Pair
from ..text.sentences import Span

# What a model reads at once: one text, or a pair.
Texts = tuple[str, ...]


class Tokens(NamedTuple):
    ids: list[int]
    types: list[int] | None
    cut: bool = False


class LongPair(NamedTuple):
    """A pair over the token limit, with the positions of each text's tokens."""

    tokens: Tokens
    first: list[int]
    second: list[int]
    room: int

    def keeping(self, first: list[int], second: list[int], cut: bool) -> Tokens:
        start, end = self.first[:1] or self.second[:1], self.second[-1:] or self.first[-1:]
        between = range(self.first[-1] + 1, self.second[0]) if self.first and self.second else ()
        specials = [*range(start[0]), *between, *range(end[0] + 1, len(self.tokens.ids))]
        kept = sorted([*specials, *first, *second])
        ids, types, _ = self.tokens
        return Tokens([ids[i] for i in kept], types and [types[i] for i in kept], cut)


class Tokenizer:
    def __init__(
        self, tokenizer: Any, config: Any, max_length: int | None, default: int, sides: int = 2
    ) -> None:
        self._tokenizer = tokenizer
        specials = tokenizer.num_special_tokens_to_add(pair=sides == 2)
        if not specials and config.model_type in ("bert", "deberta-v2"):
            raise ValueError(
                "This tokenizer adds no [CLS] and [SEP], so scores would be wrong. Some "
                "transformers 5 releases drop them: run `pip install -U transformers`."
            )
        self.max_length = _token_limit(config, max_length, default, shortest=specials + sides)
        self.room = self.max_length - specials
        self.count(["a"])  # the first call changes the tokenizer's settings, which no thread may

    def encode(
        self, inputs: Sequence[Texts], fit: Callable[[LongPair], list[Tokens]] | None = None
    ) -> list[list[Tokens]]:
        """Each input's windows. One over the limit is cut, unless `fit` makes several of it."""
        # Cutting comes afterwards: the tokenizer's own truncation keeps every combination of the
        # two texts' overflow, which is quadratic in their length.
        batch = self._call(*map(list, zip(*inputs, strict=True)), return_special_tokens_mask=True)
        types = batch.get("token_type_ids") or [None] * len(inputs)
        encoded = [[Tokens(*pair)] for pair in zip(batch["input_ids"], types, strict=True)]
        for row, (tokens,) in enumerate(encoded):
            if len(tokens.ids) > self.max_length:
                text = [n for n, added in enumerate(batch["special_tokens_mask"][row]) if not added]
                (size,) = self.count([inputs[row][0]])
                long_pair = LongPair(tokens, text[:size], text[size:], self.room)
                encoded[row] = (fit or self._truncate)(long_pair)
        return encoded

    def count(self, texts: list[str]) -> list[int]:
        return list(map(len, texts and self._call(texts, add_special_tokens=False)["input_ids"]))

    def offsets(self, texts: list[str]) -> list[list[Span]]:
        """Where in its text each token lies."""
        batch = self._call(texts, add_special_tokens=False, return_offsets_mapping=True)
        return batch["offset_mapping"]

    def _truncate(self, pair: LongPair) -> list[Tokens]:
        """Cut the longer text first, as `truncation=True` does."""
        in_order = len(pair.first) <= len(pair.second)
        odd = in_order and not self._tokenizer.is_fast  # Python tokenizers favour the first text
        shorter = min(len(pair.first), len(pair.second), (pair.room + odd) // 2)
        first, second = (shorter, pair.room - shorter)[:: 1 if in_order else -1]
        step = -1 if self._tokenizer.truncation_side == "left" else 1
        return [pair.keeping(pair.first[::step][:first], pair.second[::step][:second], cut=True)]

    def _call(self, *texts: list[str], **options: Any) -> Any:
        return self._tokenizer(*texts, return_attention_mask=False, verbose=False, **options)


def _token_limit(config: Any, requested: int | None, default: int, shortest: int) -> int:
    capacity = getattr(config, "max_position_embeddings", None) or 0
    if config.model_type in ("roberta", "xlm-roberta", "camembert", "mpnet", "longformer"):
        capacity -= 2  # their positions start after the padding index
    if capacity <= 0:
        capacity = 1 << 30
    length = check_count("max_length", requested) or min(default, capacity)
    if not shortest <= length <= capacity:
        raise ValueError(
            f"{option('max_length', length)} does not fit this model. Use {shortest} to {capacity}."
        )
    return length


def shorter_first(pair: Pair) -> Pair:
    """The canonical order: a model that only ever sees it is exactly symmetric."""
    first, second = sorted(pair, key=lambda text: (len(text), text))
    return first, second


def padded_inputs(batch: list[Tokens], config: Any, device: Any) -> dict[str, torch.Tensor]:
    table = np.zeros((3, len(batch), max(len(tokens.ids) for tokens in batch)), dtype=np.int64)
    table[0] = getattr(config, "pad_token_id", None) or 0
    for row, tokens in enumerate(batch):
        table[0, row, : len(tokens.ids)] = tokens.ids
        table[1, row, : len(tokens.ids)] = 1
        table[2, row, : len(tokens.ids)] = tokens.types or 0
    names = ["input_ids", "attention_mask", "token_type_ids"][: 3 if batch[0].types else 2]
    return dict(zip(names, to_device(table, device), strict=False))


def to_device(array: np.ndarray, device: torch.device) -> torch.Tensor:
    tensor, pinned = torch.from_numpy(array), device.type == "cuda"
    # From pinned memory, the copy does not wait for the work queued on the GPU.
    return (tensor.pin_memory() if pinned else tensor).to(device, non_blocking=pinned)
