"""Turns the models' readings into the features of a head's regressions, and applies those."""

import math
from collections.abc import Sequence

import numpy as np

from ...text.sentences import Span
from ...text.word_overlap import FUNCTION_WORDS, stems
from ...text.words import overlaps, split_words
from .case import Doubt, Reading, Readings
from .markers import is_qualifier

# Only a rule is sure.
HIGHEST_RISK = 0.999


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
    features = [logit(reading.entailment / 100), logit(reading.contradiction / 100)]
    highest = sorted(reading.doubts, reverse=True)[:3] or [0.5]
    return [*features, logit(highest[0]), sum(map(logit, highest)) / len(highest)]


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
    """Of one side: its reading against the wider text, and what both readings leave in doubt."""
    is_lone, still = doubt.score is None, still_doubted(doubt)
    features = [*side_features(doubt.wider[side]), *side_features(still[side]), is_lone, side]
    if doubt.score is None:
        return features + [0.0] * 6
    as_pair = logit(pair_risk(weights, doubt.paired, doubt.score))
    return [*features, *side_features(still[1 - side]), as_pair, doubt.score / 100]


def pair_risk(weights: dict[str, np.ndarray], readings: Sequence[Reading], score: float) -> float:
    views = pair_features(readings, score).items()
    return max(risk_of(weights[f"{name}.weights"], features) for name, features in views)


def pair_features(readings: Sequence[Reading], score: float) -> dict[str, list[float]]:
    """Up to four views of a pair, each with its own regression. Any of them may fail it.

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
    scores = [score / 100, logit(0.02 + 0.96 * score / 100)]
    blend = [*scores, *sides.min(0), *sides.max(0), marker, max(marker, other), total]
    views = {"score": scores, "blend": blend}
    if marker > max(other, 0.5):
        overlap = shared_words(readings)
        is_swap = all(reading.markers for reading in readings)
        views["certainty"] = [scores[1], sides[:, 0].min(), logit(marker), overlap, is_swap]
    if qualifiers := [doubt for side in (0, 1) for doubt in _of_qualifiers(readings[side], side)]:
        own, most = logit(max(qualifiers)), logit(max(marker, other))
        views["qualifier"] = [scores[1], own, own - most, shared_words(readings)]
    return views


def _of_qualifiers(reading: Reading, side: int) -> list[float]:
    text = reading.passage.text
    spans = [span for span in reading.markers if is_qualifier(text[slice(*span)], side)]
    return [
        d for span, d in zip(reading.words, reading.doubts, strict=True) if overlaps(span, spans)
    ]


def shared_words(readings: Sequence[Reading]) -> float:
    one, two = (stems(reading.passage.text) for reading in readings)
    return len(one & two) / max(1, len(one | two))


def risk_of(weights: np.ndarray, features: list[float]) -> float:
    return min(HIGHEST_RISK, float(sigmoid(np.dot(weights, [*features, 1.0]))))


def sigmoid(logits: np.ndarray | float) -> np.ndarray:
    return 1 / (1 + np.exp(-np.clip(logits, -30, 30)))


def logit(share: float) -> float:
    share = min(max(share, 1e-3), 1 - 1e-3)
    return math.log(share / (1 - share))
