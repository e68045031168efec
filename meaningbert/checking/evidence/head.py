"""The small learned parts of `check`, on an NLI model's states. recipes/heads.py fits them."""

import functools
import hashlib
import json
import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors import safe_open

from ...text.sentences import Span
from ...text.word_overlap import FUNCTION_WORDS, stems
from ...text.words import overlaps, split_words
from .case import Doubt, Opinion, Reading, Readings
from .markers import is_qualifier

FOLDER = Path(__file__).with_name("heads")
ROLES = ("content", "framing", "named")
FRAMING_PREMISE = "A message."
# Missing a piece of content is worse than listing a greeting as added.
# Most headings, though, do only name a topic.
FRAMING_FROM, _TOPIC_FROM = 0.7, 0.4
# Only a rule is sure.
HIGHEST_RISK = 0.999
# With so many edited groups, a text is judged wholly as pairs, and wholly as a document.
_REARRANGED = 5, 15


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
        return _risk(self._weights["side.weights"], side_features(reading))

    def opinion(self, readings: Readings, score: float | None) -> Opinion:
        """With no `score`, one side is empty."""
        one, other = (self.side_risk(own) if own.passage else 0.0 for own in readings)
        if score is None:
            risk = max(self._lone_risk(own) for own in readings if own.passage)
        else:
            risk = pair_risk(self._weights, readings, score)
        return Opinion(readings, score or 0.0, risk, (one, other))

    def settled(self, doubt: Doubt, edits: int) -> Opinion:
        """The more of a text was rewritten, the less a partner is to be trusted.

        So the risk passes by degrees from the regressions for a pair to the one for documents.
        """
        as_pair = self.opinion(self._less_doubted(doubt), doubt.score)
        share = float(np.interp(edits, _REARRANGED, (0, 1)))
        if not share:
            return as_pair
        weights = self._weights["document.weights"]
        one, other = (
            _risk(weights, document_features(self._weights, doubt, side)) if own.passage else 0.0
            for side, own in enumerate(doubt.wider)
        )
        ends = zip((as_pair.risk, *as_pair.risks), (max(one, other), one, other), strict=True)
        risk, *sides = (
            float(sigmoid((1 - share) * _logit(a) + share * _logit(b))) for a, b in ends
        )
        return Opinion(still_doubted(doubt), as_pair.score, risk, (sides[0], sides[1]))

    def heading_risk(self, readings: Readings) -> float:
        return _risk(self._weights["heading.weights"], heading_features(readings))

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


def word_flags(text: str, premise: str, markers: Sequence[Span]) -> np.ndarray:
    """Whether each word is absent from the premise, a function word, and a changed marker."""
    known = stems(premise)
    rows = []
    for span in split_words(text):
        own = stems(text[slice(*span)])
        is_new = not own <= known if own else text[slice(*span)] not in premise
        rows.append([is_new, own <= FUNCTION_WORDS, overlaps(span, list(markers))])
    return np.array(rows, dtype=np.float32).reshape(-1, 3)


def word_doubts(
    weights: dict[str, np.ndarray], projected: np.ndarray, flags: np.ndarray
) -> np.ndarray:
    hidden = projected + flags @ weights["words.flags"] + weights["words.bias"]
    return sigmoid(np.maximum(hidden, 0) @ weights["words.output"] + weights["words.output_bias"])


def side_features(reading: Reading) -> list[float]:
    features = [_logit(reading.entailment / 100), _logit(reading.contradiction / 100)]
    highest = sorted(reading.doubts, reverse=True)[:3] or [0.5]
    return [*features, _logit(highest[0]), sum(map(_logit, highest)) / len(highest)]


def heading_features(readings: Readings) -> list[float]:
    sides = np.array([side_features(reading) for reading in readings])
    return [*sides.min(0), *sides.max(0)]


def still_doubted(doubt: Doubt) -> Readings:
    """A word is doubted no more than in either of its readings."""
    if doubt.score is None:
        return doubt.wider
    one, other = (
        new._replace(
            doubts=np.minimum(old.doubts, new.doubts).tolist(),
            entailment=max(old.entailment, new.entailment),
            contradiction=min(old.contradiction, new.contradiction),
        )
        for old, new in zip(doubt.paired, doubt.wider, strict=True)
    )
    return one, other


def document_features(weights: dict[str, np.ndarray], doubt: Doubt, side: int) -> list[float]:
    """Of one side: both of its readings, the other side's, and its words that are nowhere."""
    is_lone, still = doubt.score is None, still_doubted(doubt)
    own = still[side]
    absent = [d for d, is_absent in zip(own.doubts, doubt.absent[side], strict=True) if is_absent]
    features = [*side_features(doubt.wider[side]), *side_features(own), is_lone, side]
    features += [math.log(0.1 + sum(absent)), math.log(1 + len(own.passage.text))]
    if doubt.score is None:
        return features + [0.0] * 6
    as_pair = _logit(pair_risk(weights, doubt.paired, doubt.score))
    return [*features, *side_features(still[1 - side]), as_pair, doubt.score / 100]


def pair_risk(weights: dict[str, np.ndarray], readings: Sequence[Reading], score: float) -> float:
    views = pair_features(readings, score).items()
    risks = [_risk(weights[f"{name}.weights"], features) for name, features in views]
    # Raters let many a lost "only" pass. Readers of a rule do not, so its own doubt is a floor,
    # which is higher the less else has changed.
    for side, reading in enumerate(readings):
        text = reading.passage.text
        qualifiers = [span for span in reading.markers if is_qualifier(text[slice(*span)], side)]
        for span, doubt in zip(reading.words, reading.doubts, strict=True):
            if overlaps(span, qualifiers):
                risks.append(min(doubt ** (1 - _overlap(readings) / 2), HIGHEST_RISK))
    return max(risks)


def pair_features(readings: Sequence[Reading], score: float) -> dict[str, list[float]]:
    """Up to three views of a pair, each with its own regression. Any of them may fail it.

    A blend of all the evidence ranks loose rewrites best. But it would pass a blatant edit that
    only the score sees, and a lost "only" in a sentence that is otherwise the same.
    """
    sides = np.array([side_features(reading) for reading in readings])
    doubts: dict[bool, list[float]] = {True: [0.0], False: [0.0]}
    for reading in readings:
        for span, doubt in zip(reading.words, reading.doubts, strict=True):
            doubts[overlaps(span, list(reading.markers))].append(doubt)
    marker, other = max(doubts[True]), max(doubts[False])
    total = math.log(0.02 + sum(doubts[True] + doubts[False]))
    scores = [score / 100, _logit(0.02 + 0.96 * score / 100)]
    blend = [*scores, *sides.min(0), *sides.max(0), marker, max(marker, other), total]
    views = {"score": scores, "blend": blend}
    if marker > max(other, 0.5):
        overlap = _overlap(readings)
        is_swap = all(reading.markers for reading in readings)
        views["certainty"] = [scores[1], sides[:, 0].min(), _logit(marker), overlap, is_swap]
    return views


def _overlap(readings: Sequence[Reading]) -> float:
    one, two = (stems(reading.passage.text) for reading in readings)
    return len(one & two) / max(1, len(one | two))


def _risk(weights: np.ndarray, features: list[float]) -> float:
    return min(HIGHEST_RISK, float(sigmoid(np.dot(weights, [*features, 1.0]))))


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-np.clip(logits, -30, 30)))


def _logit(share: float) -> float:
    share = min(max(share, 1e-3), 1 - 1e-3)
    return math.log(share / (1 - share))


@functools.cache
def _heads() -> list[Head]:
    return [Head(path) for path in sorted(FOLDER.glob("*.safetensors"))]
