"""The checkpoints that a demo offers, each loaded once, when first asked for."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..checking.checker import nli_for
from ..files.pairs import unused_name
from ..models.catalog import CHECKPOINTS, resolve
from ..models.hub import ModelUnavailableError, is_reachable
from ..scoring.loaded import loaded
from ..scoring.meaning import MeaningBERTScorer
from ..scoring.nli import NLIScorer
from ..scoring.registry import scorer_type
from ..scoring.scorer import Scorer

# The others describe one checkpoint, and would make the rest score wrongly.
_SHARED_OPTIONS = ("device", "dtype", "batch_size", "engine")


class Models:
    def __init__(self, first: str, others: Sequence[str] | None, options: dict[str, Any]) -> None:
        self._shared = {name: options[name] for name in _SHARED_OPTIONS if name in options}
        self._offered: dict[str, tuple[str, dict[str, Any]]] = {}
        installed = [
            name for name, known in CHECKPOINTS.items() if known.status() != "not installed"
        ]
        for model in dict.fromkeys([first, *(others or installed)]):
            if model not in CHECKPOINTS:
                resolve(model)  # a mistyped name should stop the host, not a visitor
            label = model
            if model not in CHECKPOINTS and Path(model).is_dir():
                # Visitors see no path, and a folder never passes for a named checkpoint.
                label = unused_name(Path(model).resolve().name, [*CHECKPOINTS, *self._offered])
            self._offered[label] = model, options if model == first else self._shared
        self.names = list(self._offered)
        self._id, self._ready = object(), set[str]()

    def scorer(self, name: str, align: bool = False) -> MeaningBERTScorer:
        if name not in self.names:
            raise ValueError(f"This demo offers only these checkpoints: {', '.join(self.names)}.")
        model, options = self._offered[name]
        if model in CHECKPOINTS and not CHECKPOINTS[model].published:
            raise ValueError(f"{name} is not published yet. {self.advice(name)}")
        try:
            scorer = loaded(
                MeaningBERTScorer, model, kept_for=(self._id, name), progress=False, **options
            )
        except ModelUnavailableError as error:
            logging.getLogger(__name__).warning(error)  # its advice is for the host
            raise ValueError(f"This host cannot fetch {name}. {self.advice(name)}") from None
        self._ready.add(name)
        return scorer.aligning() if align else scorer

    def nli(self, name: str) -> NLIScorer:
        """The NLI model that `check` takes with this checkpoint. Checkpoints may share it."""
        try:
            return nli_for(self.scorer(name), kept_for=(self._id, name, "judge"))
        except ModelUnavailableError as error:
            logging.getLogger(__name__).warning(error)
            raise ValueError("This host cannot fetch the model that the check needs.") from None

    def label(self, name: str) -> str:
        return f"{name} ({CHECKPOINTS[name].facts})" if name in CHECKPOINTS else name

    def waiting(self, name: str) -> str:
        loading = f"Loading {self.label(name)}. The first use takes a while…"
        return "Scoring…" if name in self._ready else loading

    def alternatives(self, name: str) -> list[str]:
        """The offered checkpoints that do not come from the same repository."""
        home = name in CHECKPOINTS and CHECKPOINTS[name].location
        others = [other for other in self.names if other != name]
        return [
            n for n in others if not (home and n in CHECKPOINTS and CHECKPOINTS[n].location == home)
        ]

    def advice(self, name: str) -> str:
        others = " or ".join(self.alternatives(name))
        return f"Pick {others} instead; the scores differ." if others else "Ask its host."

    def is_out_of_reach(self, name: str) -> bool:
        """Asks the Hub for a list of files, and downloads nothing."""
        known = CHECKPOINTS.get(name)
        if not known or not known.location or known.status() == "cached":
            return False
        return not (known.published and is_reachable(str(known.location)))

    def sibling(self, metric: str) -> Scorer:
        options = {"device": self._shared.get("device"), "progress": False}
        return loaded(scorer_type(metric), kept_for=(self._id, metric), **options)
