"""Heads turn a model's one logit into a score from 0 to 100."""

from collections.abc import Callable

import numpy as np

HEADS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "linear": lambda logits: logits,
    "clamped": lambda logits: 100 * logits,
    "normalized": lambda logits: 100 * logits,
    # The logistic function, in a form that cannot overflow.
    "sigmoid": lambda logits: 50 * (1 + np.tanh(logits / 2)),
}


def check_head(head: str) -> str:
    if not isinstance(head, str) or head not in HEADS:
        raise ValueError(f"Unknown head {head!r}. Pass head= one of: {', '.join(HEADS)}.")
    return head


def apply_head(head: str, logits: np.ndarray) -> np.ndarray:
    return np.clip(HEADS[head](logits.astype(np.float64)), 0.0, 100.0)
