"""Heads turn a model's one logit into a score from 0 to 100."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from ..basics.options import check_choice, option
from .checkpoints import Checkpoint

HEADS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "linear": lambda logits: logits,
    "clamped": lambda logits: 100 * logits,
    "normalized": lambda logits: 100 * logits,
    # The logistic function, in a form that cannot overflow.
    "sigmoid": lambda logits: 50 * (1 + np.tanh(logits / 2)),
}


def apply_head(head: str, logits: np.ndarray) -> np.ndarray:
    return np.clip(HEADS[head](logits.astype(np.float64)), 0.0, 100.0)


def choose_head(checkpoint: Checkpoint, config: Any, requested: str | None) -> str:
    head = requested or getattr(config, "meaningbert_output_head", None) or checkpoint.head
    if not head and not checkpoint.name:
        warnings.warn(
            "This checkpoint names no head, so its logit is read as a score from 0 to 100. If it "
            f"is on another scale, use {option('head', 'sigmoid')} or {option('head', 'clamped')}.",
            stacklevel=3,
        )
    return check_choice("head", head or "linear", HEADS)


def default_max_length(checkpoint: Checkpoint, config: Any) -> int:
    stated = checkpoint.max_length or getattr(config, "meaningbert_max_length", None)
    bounded = getattr(config, "meaningbert_output_head", None) not in (None, "", "linear")
    return stated or (256 if bounded else 512)
