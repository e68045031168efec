"""The MeaningBERT scorer."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..basics.options import check_choice, check_flag
from ..models.catalog import DEFAULT, resolve
from ..models.encoder import Encoder
from ..models.heads import HEADS, apply_head, choose_head, default_max_length
from ..models.prepared import read_config
from ..models.runtime import Runtime
from ..models.tokens import shorter_first
from ..text.alignment import ALIGNER_VERSION, Alignment, Layout, align_pairs
from ..text.inputs import Pair, check_rows
from ..text.passages import score_passages
from ..text.sentences import require_splitter, splitter_name
from .loaded import loaded
from .registry import LONG_TEXT_MODES
from .result import Result
from .scorer import Scorer
from .signature import Signature

_ARGUMENT_NAMES = ("documents", "simplifications")


class MeaningBERTScorer(Scorer):
    """Scores from 0 to 100 how well each rewrite keeps the meaning of its source.

    `checkpoint` is a name, a Hub id or a folder. The model is loaded here, once, and the
    scorer can be shared between threads. docs/reference.md lists the options.
    """

    remembered: dict[Pair, tuple[float, bool]] | None = None

    def __init__(
        self,
        checkpoint: str | os.PathLike[str] = DEFAULT,
        subfolder: str | None = None,
        *,
        head: str | None = None,
        model_revision: str | None = None,
        max_length: int | None = None,
        long_text: str | None = None,
        identical_is_100: bool = False,
        device: Any = None,
        dtype: Any = "float32",
        batch_size: int | None = None,
        engine: str = "auto",
        progress: bool = True,
    ) -> None:
        wanted = resolve(checkpoint, subfolder, model_revision)
        self.runtime = Runtime.from_options(device, dtype, batch_size, engine, progress)
        self.identical_is_100 = check_flag("identical_is_100", identical_is_100)
        if long_text is not None:
            check_choice("long_text", long_text, LONG_TEXT_MODES)
        if long_text == "align":
            require_splitter()
        if head is not None:
            check_choice("head", head, HEADS)
        files = wanted.locate()
        config = read_config(files.folder)
        if config.num_labels != 1:
            raise ValueError(
                f"{files.name} has {config.num_labels} logits, so it holds no trained classifier "
                "for one score. Pass a one-logit checkpoint, or make one with `meaningbert train`."
            )
        order = getattr(config, "meaningbert_pair_order", "given")
        self._order = check_choice("meaningbert_pair_order", order, ("given", "canonical"))
        # Only `train` writes this key. Other checkpoints cut, as their published figures did.
        is_ours = hasattr(config, "meaningbert_format")
        self.long_text = long_text or ("passages" if is_ours else "truncate")
        limit = default_max_length(wanted, config)
        self.encoder = Encoder(files, config, self.runtime, max_length, limit)
        self._name, self._head = wanted.name or "custom", choose_head(wanted, config, head)

    def describe(self) -> Signature:
        reading: dict[str, object] = {"long_text": self.long_text}
        if self.long_text != "truncate":
            reading["splitter"] = splitter_name()
        if self.long_text == "align":
            reading["aligner"] = ALIGNER_VERSION
        return Signature.of(
            self.result_type.metric,
            checkpoint=self._name,
            **self.encoder.identity,
            engine=self.encoder.engine_name,
            head=self._head,
            order=self._order,
            **reading,
            identical_is_100="yes" if self.identical_is_100 else "no",
        )

    def score(self, documents: Any, simplifications: Any) -> list[float]:
        """One score for each simplification: its best, if it has several documents."""
        return self.score_and_warn(check_rows(documents, simplifications, _ARGUMENT_NAMES)).scores

    def compute(self, documents: Any, simplifications: Any) -> Result:
        """The scores with their mean, signature and truncated rows."""
        return self.score_and_warn(check_rows(documents, simplifications, _ARGUMENT_NAMES))

    def aligning(self) -> "MeaningBERTScorer":
        """A scorer that aligns sentences, and shares this one's model."""
        require_splitter()
        twin = self.running(self.runtime)
        twin.long_text = "align"
        return twin

    def remembering(self) -> "MeaningBERTScorer":
        """A scorer that shares this one's model, and scores no pair twice while it lives."""
        twin = self.running(self.runtime)
        twin.remembered = {}
        return twin

    def align(self, pairs: Sequence[Pair | Layout]) -> list[Alignment]:
        return align_pairs(pairs, self.score_whole, self.encoder.tokenizer)

    def _score_pairs(self, pairs: list[Pair]) -> tuple[np.ndarray, np.ndarray]:
        if self.long_text == "truncate":
            scores, cut = self.score_whole(pairs)
            return scores[:, None], cut
        if self.long_text == "passages":
            scores, cut = score_passages(pairs, self.score_whole, self.encoder.tokenizer)
            return scores[:, None], cut
        alignments = self.align(pairs)
        return np.array([[a.score] for a in alignments]), np.array([a.cut for a in alignments])

    def score_whole(self, pairs: list[Pair]) -> tuple[np.ndarray, np.ndarray]:
        if (known := self.remembered) is None:
            return self._run(pairs)
        # A sentence that is only wrapped in another place is the same sentence.
        pairs = [
            (a, a if self.identical_is_100 and a.split() == b.split() else b) for a, b in pairs
        ]
        new = [pair for pair in dict.fromkeys(pairs) if pair not in known]
        known.update(zip(new, zip(*self._run(new), strict=True), strict=True))
        return np.array([known[p][0] for p in pairs]), np.array([known[p][1] for p in pairs])

    def _run(self, pairs: list[Pair]) -> tuple[np.ndarray, np.ndarray]:
        scores, cut = np.full(len(pairs), 100.0), np.zeros(len(pairs), dtype=bool)
        if rows := [n for n, (a, b) in enumerate(pairs) if a != b or not self.identical_is_100]:
            canonical = self._order == "canonical"
            ordered = [shorter_first(pairs[n]) if canonical else pairs[n] for n in rows]
            logits, cut[rows] = self.encoder.run(ordered, self.runtime)
            scores[rows] = apply_head(self._head, logits[:, 0])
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
    scorer = loaded(MeaningBERTScorer, checkpoint, subfolder, kept_for="score_pairs", **options)
    return scorer.score_and_warn(rows).scores
