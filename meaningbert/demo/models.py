"""The checkpoints that a demo offers, each loaded once, when first asked for."""

import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ..files.pairs import unused_name
from ..models.catalog import CHECKPOINTS, resolve
from ..scoring.meaning import MeaningBERTScorer
from ..scoring.registry import resolve_scorer
from ..scoring.scorer import Scorer

# The others describe one checkpoint, and would make the rest score wrongly.
_SHARED_OPTIONS = ("device", "dtype", "batch_size", "engine")


class Models:
    def __init__(self, first: str, others: Sequence[str] | None, options: dict[str, Any]) -> None:
        self._shared = {name: options[name] for name in _SHARED_OPTIONS if name in options}
        self._offered: dict[str, tuple[str, dict[str, Any]]] = {}
        for model in dict.fromkeys([first, *(others or CHECKPOINTS)]):
            if model not in CHECKPOINTS:
                resolve(model)  # a mistyped name should stop the host, not a visitor
            label = model
            if model not in CHECKPOINTS and Path(model).is_dir():
                # Visitors see no path, and a folder never passes for a named checkpoint.
                label = unused_name(Path(model).resolve().name, [*CHECKPOINTS, *self._offered])
            self._offered[label] = model, options if model == first else self._shared
        self.names = list(self._offered)
        self._loaded: dict[tuple[str, str], Scorer] = {}
        self._locks: dict[tuple[str, str], threading.Lock] = {}

    def scorer(self, name: str, align: bool = False) -> MeaningBERTScorer:
        if name not in self.names:
            raise ValueError(f"This demo offers only these checkpoints: {', '.join(self.names)}.")
        model, options = self._offered[name]
        scorer = self._once(
            ("meaningbert", name), lambda: resolve_scorer(model, progress=False, **options)
        )
        assert isinstance(scorer, MeaningBERTScorer)
        return scorer.aligning() if align else scorer

    def sibling(self, metric: str) -> Scorer:
        options = {"device": self._shared.get("device"), "progress": False}
        return self._once((metric, ""), lambda: resolve_scorer(None, metric, **options))

    def load_arguments(self, name: str) -> list[str]:
        """What `evaluate.load` needs, after the script, to give this demo's scores."""
        model, options = self._offered[name]
        first = repr(name) if model in CHECKPOINTS else f"checkpoint={name!r}"
        unseen = ("device", "batch_size")
        return [first, *(f"{k}={v!r}" for k, v in options.items() if k not in unseen)]

    def _once(self, key: tuple[str, str], load: Callable[[], Scorer]) -> Scorer:
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._loaded:
                self._loaded[key] = load()
            return self._loaded[key]
