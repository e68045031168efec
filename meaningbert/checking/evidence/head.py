"""The small learned parts of `check`, on an NLI model's states. recipes/heads.py fits them."""

import functools
import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors import safe_open

from ...text.sentences import Span
from .case import Doubt, Opinion, Reading, Readings
from .features import (
    HIGHEST_RISK,
    document_features,
    heading_features,
    logit,
    pair_risk,
    risk_of,
    shared_words,
    side_features,
    sigmoid,
    still_doubted,
    word_doubts,
    word_flags,
)

FOLDER = Path(__file__).with_name("heads")
ROLES = ("content", "framing", "named")
FRAMING_PREMISE = "A message."
# Missing a piece of content is worse than listing a greeting as added.
# Most headings, though, do only name a topic.
FRAMING_FROM, _TOPIC_FROM = 0.7, 0.4
# With so many edited groups, a text is judged wholly as pairs, and wholly as a document.
_REARRANGED = 5, 15
# With this share of its words in common, a partner is surely the right one in any text.
_NEAR_COPY = 0.6, 0.8
# There a loose partner makes several phrases doubted at once, so a second needs more log odds.
_SECOND_FAULT = 1.5


class Head:
    """One that `has_words` belongs to one NLI model. The other reads only a model's outputs."""

    def __init__(self, path: Path) -> None:
        with safe_open(path, "np") as file:
            self._weights = {name: file.get_tensor(name).astype(np.float32) for name in file.keys()}  # noqa: SIM118
            facts = json.loads(file.metadata()["head"])
        if facts["format"] > 1:
            raise ValueError(f"{path} was written by a later MeaningBERT. Upgrade to use it.")
        self.sha256 = hashlib.sha256(path.read_bytes()).hexdigest()[:12]
        self.revision: str | None = facts.get("revision")
        self.max_risk: float = facts["max_risk"]
        self.depths: list[int] = facts.get("depths", [])
        self.role_depths: list[int] = facts.get("role_depths", [])
        self.has_words = bool(self.depths)

    def project(self, states: torch.Tensor) -> torch.Tensor:
        return states @ torch.from_numpy(self._weights["words.states"])

    def doubts(
        self, projected: np.ndarray, text: str, premise: str, markers: Sequence[Span]
    ) -> list[float]:
        flags = word_flags(text, premise, markers)
        return word_doubts(self._weights, projected, flags).tolist()

    def side_risk(self, reading: Reading) -> float:
        return risk_of(self._weights["side.weights"], side_features(reading))

    def opinion(self, readings: Readings, score: float | None) -> Opinion:
        """With no `score`, one side is empty."""
        one, other = (self.side_risk(own) if own.passage else 0.0 for own in readings)
        if score is None:
            risk = max(self._lone_risk(own) for own in readings if own.passage)
        else:
            risk = pair_risk(self._weights, readings, score)
        return Opinion(readings, score or 0.0, risk, (one, other))

    def settled(self, doubt: Doubt, edits: int, has_moved_literal: bool) -> Opinion:
        """The more of a text was rewritten, the less a partner is to be trusted.

        So the risk passes by degrees from the regressions for a pair to the one for documents.
        An NLI model takes a link or a phone number anywhere nearby for the right one.
        """
        readings = self._less_doubted(doubt)
        as_pair = self.opinion(readings, doubt.score)
        share = float(np.interp(edits, _REARRANGED, (0, 1)))
        share *= float(np.interp(shared_words(doubt.wider), _NEAR_COPY, (1, 0)))
        if doubt.score is not None and not has_moved_literal:
            # If the rest bears out both sides, the partner was only a part of the match.
            both = zip(readings, doubt.paired, strict=True)
            gain = max(new.entailment - old.entailment for new, old in both)
            least = min(gain, *(reading.entailment for reading in readings))
            share = max(share, float(np.interp(least, (50, 100), (0, 1))))
        if not share:
            return as_pair
        weights = self._weights["document.weights"]
        one, other = (
            risk_of(weights, document_features(self._weights, doubt, side)) if own.passage else 0.0
            for side, own in enumerate(doubt.wider)
        )
        seconds = logit(one) - _SECOND_FAULT, logit(other) - _SECOND_FAULT
        ends = zip((as_pair.risk, *as_pair.risks), (logit(max(one, other)), *seconds), strict=True)
        risk, *sides = (float(sigmoid((1 - share) * logit(a) + share * b)) for a, b in ends)
        return Opinion(still_doubted(doubt), as_pair.score, risk, (sides[0], sides[1]))

    def heading_risk(self, readings: Readings) -> float:
        return risk_of(self._weights["heading.weights"], heading_features(readings))

    def roles(self, states: torch.Tensor) -> torch.Tensor:
        weights, bias = (torch.from_numpy(self._weights[f"roles.{n}"]) for n in ("states", "bias"))
        return (states @ weights + bias).softmax(-1)

    def role(self, probabilities: np.ndarray, is_heading: bool) -> str:
        frames = 1 - probabilities[0] >= (_TOPIC_FROM if is_heading else FRAMING_FROM)
        return ROLES[1 + int(probabilities[1:].argmax())] if frames else ROLES[0]

    def _less_doubted(self, doubt: Doubt) -> Readings:
        """The rest of a text can make up for what is missing. It cannot undo what is denied."""
        if doubt.score is None:
            return doubt.wider
        if all(reading.contradiction >= 50 for reading in doubt.paired):
            return doubt.paired
        one, other = (min(own, key=self.side_risk) for own in zip(*doubt[:2], strict=True))
        return one, other

    def _lone_risk(self, reading: Reading) -> float:
        """A sentence with no partner is a fault unless the other text entails it."""
        return min(HIGHEST_RISK, max(self.side_risk(reading), 1 - reading.entailment / 100))


def head_for(revision: object) -> Head:
    """The head of the NLI model at this commit, or else the one that needs no states."""
    heads = _heads()
    own = (head for head in heads if head.revision and head.revision[:12] == str(revision)[:12])
    return next(own, None) or next(head for head in heads if not head.has_words)


@functools.cache
def _heads() -> list[Head]:
    return [Head(path) for path in sorted(FOLDER.glob("*.safetensors"))]
