"""The MeaningBERT scorer."""

import os
from typing import Any

import numpy as np

from .alignment import Alignment, align_pairs
from .checkpoints import DEFAULT, choose_head, default_max_length, locate_named, name_of
from .cross_encoder import CrossEncoder
from .heads import apply_head, check_head
from .inputs import Pair, check_rows
from .model_files import locate
from .pair_scorer import PairScorer
from .pretrained import load_config
from .results import Result, make_signature
from .runtime import Runtime, check_choice, check_flag
from .sentences import require_splitter
from .tokens import shorter_first

_ARGUMENT_NAMES = ("documents", "simplifications")


class MeaningBERTScorer(PairScorer):
    """Scores from 0 to 100 how well each rewrite keeps the meaning of its source.

    `checkpoint` is a name (large, v1, bundled), a Hub id or a folder. The model is loaded here,
    once, and the scorer can be shared between threads. docs/reference.md lists the options.
    """

    def __init__(
        self,
        checkpoint: str | os.PathLike[str] = DEFAULT,
        subfolder: str | None = None,
        *,
        head: str | None = None,
        model_revision: str | None = None,
        max_length: int | None = None,
        long_text: str = "truncate",
        identical_is_100: bool = False,
        device: Any = None,
        dtype: Any = "float32",
        batch_size: int | None = None,
        engine: str = "auto",
        progress: bool = True,
    ) -> None:
        name = name_of(checkpoint, subfolder)
        self._runtime = Runtime.from_options(device, dtype, batch_size, engine, progress)
        self._identical_is_100 = check_flag("identical_is_100", identical_is_100)
        self._aligns = check_choice("long_text", long_text, ("truncate", "align")) == "align"
        long_text = f"align|splitter:{require_splitter()}" if self._aligns else long_text
        if head is not None:
            check_head(head)
        if name is None:
            files = locate(checkpoint, subfolder, model_revision)
        else:
            files = locate_named(name, model_revision)
        config = load_config(files.folder)
        if config.num_labels != 1:
            raise ValueError(
                f"{files.name} has {config.num_labels} logits, so it holds no trained classifier "
                "for one score. Pass a one-logit checkpoint, or make one with `meaningbert train`."
            )
        order = getattr(config, "meaningbert_pair_order", "given")
        self._canonical = check_choice("pair order", order, ("given", "canonical")) == "canonical"
        self._encoder = CrossEncoder(
            files, config, self._runtime, max_length, default_max_length(name, config)
        )
        self._head = choose_head(name, config, head)
        fields = {
            "checkpoint": name or "custom",
            **self._encoder.signature_fields,
            "head": self._head,
            "order": order,
            "long_text": long_text,
            "identical_is_100": "yes" if identical_is_100 else "no",
        }
        self.signature = make_signature("meaningbert", fields)

    def score(self, documents: Any, simplifications: Any) -> list[float]:
        """One score for each simplification: its best, if it has several documents."""
        return self._report(check_rows(documents, simplifications, _ARGUMENT_NAMES)).scores

    def compute(self, documents: Any, simplifications: Any) -> Result:
        """The scores with their mean, signature and truncated rows."""
        return self._report(check_rows(documents, simplifications, _ARGUMENT_NAMES))

    def _score_pairs(self, pairs: list[Pair], runtime: Runtime) -> tuple[np.ndarray, np.ndarray]:
        if not self._aligns:
            scores, cut = self._score_whole(pairs, runtime)
            return scores[:, None], cut
        alignments = self._align(pairs, runtime)
        return np.array([[a.score] for a in alignments]), np.array([a.cut for a in alignments])

    def _aligning(self) -> "MeaningBERTScorer":
        """A scorer with long_text="align" that shares this one's model."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _aligns=True)
        aligned = f"long_text:align|splitter:{require_splitter()}"
        twin.signature = self.signature.replace("long_text:truncate", aligned)
        return twin

    def _align(self, pairs: list[Pair], runtime: Runtime | None = None) -> list[Alignment]:
        def score(groups: list[Pair]) -> tuple[np.ndarray, np.ndarray]:
            return self._score_whole(groups, runtime or self._runtime)

        return align_pairs(pairs, score, self._encoder.tokenizer)

    def _score_whole(self, pairs: list[Pair], runtime: Runtime) -> tuple[np.ndarray, np.ndarray]:
        scores, cut = np.full(len(pairs), 100.0), np.zeros(len(pairs), dtype=bool)
        rows = [n for n, (a, b) in enumerate(pairs) if a != b or not self._identical_is_100]
        ordered = [shorter_first(pairs[n]) if self._canonical else pairs[n] for n in rows]
        outputs = self._encoder.logits(ordered, runtime)
        scores[rows], cut[rows] = apply_head(self._head, outputs.values[:, 0]), outputs.cut
        return scores, cut


def score_pairs(
    documents: Any,
    simplifications: Any,
    checkpoint: str | os.PathLike[str] = DEFAULT,
    subfolder: str | None = None,
    **options: Any,
) -> list[float]:
    """Score in one call. The last model used stays loaded, so calling again is quick."""
    rows = check_rows(documents, simplifications, _ARGUMENT_NAMES)
    # A folder can be trained into again between two calls.
    saved = _saved_at(os.path.join(checkpoint, subfolder or ""))
    key = repr((checkpoint, subfolder, sorted(options.items()), saved))
    scorer = _last_scorer.get(key)
    if scorer is None:
        _last_scorer.clear()
        scorer = _last_scorer[key] = MeaningBERTScorer(checkpoint, subfolder, **options)
    return scorer._report(rows).scores


_last_scorer: dict[str, MeaningBERTScorer] = {}


def _saved_at(folder: str) -> list[tuple[int, int]]:
    entries = list(os.scandir(folder)) if os.path.isdir(folder) else []
    return [(entry.inode(), entry.stat().st_mtime_ns) for entry in entries if entry.is_file()]
