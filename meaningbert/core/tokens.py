"""Turns texts into token ids that fit a model."""

import threading
from collections.abc import Sequence
from typing import Any, NamedTuple

from .inputs import Pair
from .runtime import check_count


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


class PairTokenizer:
    def __init__(self, tokenizer: Any, config: Any, max_length: int | None, default: int) -> None:
        self._tokenizer = tokenizer
        self._lock = threading.Lock()
        specials = tokenizer.num_special_tokens_to_add(pair=True)
        if not tokenizer.is_fast:
            raise ValueError("This model has no fast tokenizer. Save it with a tokenizer.json.")
        if not specials and config.model_type in ("bert", "deberta-v2"):
            raise ValueError(
                "This tokenizer adds no [CLS] and [SEP], so scores would be wrong. Some "
                "transformers 5 releases drop them: run `pip install -U transformers`."
            )
        self.max_length = token_limit(config, max_length, default, shortest=specials + 2)
        self.room = self.max_length - specials

    def encode(self, pairs: Sequence[Pair]) -> list[Tokens | LongPair]:
        # Cutting comes afterwards: the tokenizer's own truncation keeps every combination of the
        # two texts' overflow, which is quadratic in their length.
        batch = self._call([first for first, _ in pairs], [second for _, second in pairs])
        types = batch.get("token_type_ids") or [None] * len(pairs)
        encoded: list[Tokens | LongPair] = []
        for row, ids in enumerate(batch["input_ids"]):
            tokens = Tokens(ids, types[row])
            if len(ids) <= self.max_length:
                encoded.append(tokens)
            else:
                sides = batch.sequence_ids(row)
                first, second = ([i for i, s in enumerate(sides) if s == side] for side in (0, 1))
                encoded.append(LongPair(tokens, first, second, self.room))
        return encoded

    def truncate(self, pair: LongPair) -> list[Tokens]:
        """Cut the longer text first, as `truncation=True` does."""
        shorter = min(len(pair.first), len(pair.second), pair.room // 2)
        counts = (shorter, pair.room - shorter)
        first, second = counts if len(pair.first) <= len(pair.second) else counts[::-1]
        if self._tokenizer.truncation_side == "left":
            return [pair.keeping(pair.first[::-1][:first], pair.second[::-1][:second], cut=True)]
        return [pair.keeping(pair.first[:first], pair.second[:second], cut=True)]

    def count(self, texts: list[str]) -> list[int]:
        if not texts:
            return []
        return [len(ids) for ids in self._call(texts, add_special_tokens=False)["input_ids"]]

    def _call(self, *texts: list[str], **options: Any) -> Any:
        with self._lock:  # a fast tokenizer changes its own settings on each call
            return self._tokenizer(*texts, return_attention_mask=False, verbose=False, **options)


def token_limit(config: Any, requested: int | None, default: int, shortest: int) -> int:
    capacity = getattr(config, "max_position_embeddings", None) or 0
    if config.model_type in ("roberta", "xlm-roberta", "camembert", "mpnet", "longformer"):
        capacity -= 2  # their positions start after the padding index
    if capacity <= 0:
        capacity = 1 << 30
    length = check_count("max_length", requested) or min(default, capacity)
    if not shortest <= length <= capacity:
        raise ValueError(
            f"max_length={length} does not fit this model. Use {shortest} to {capacity} tokens."
        )
    return length


def shorter_first(pair: Pair) -> Pair:
    """The canonical order: a model that only ever sees it is exactly symmetric."""
    first, second = sorted(pair, key=lambda text: (len(text), text))
    return first, second
