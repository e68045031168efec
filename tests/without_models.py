"""Runs the real gathering and the real rules, with letter likeness in place of the models."""

import difflib

import numpy as np

from meaningbert.checking.checker import Judged
from meaningbert.checking.evidence.gathering import gather
from meaningbert.checking.policy import Policy
from meaningbert.checking.verdicts import verdict_on
from meaningbert.documents.reading import read_string
from meaningbert.text.alignment import align_pairs


class Likeness:
    room = 250

    @property
    def tokenizer(self):
        return self

    def count(self, texts):
        return [len(text.split()) for text in texts]

    def roles(self, texts):
        return ["content"] * len(texts)

    def align(self, layouts):
        return align_pairs(layouts, self._score, self)

    def give_opinions(self, cases):
        """It has none, so only the rules that need no model speak."""

    def _score(self, pairs):
        scores = [100 * (a == b or difflib.SequenceMatcher(None, a, b).ratio()) for a, b in pairs]
        return np.array(scores), np.zeros(len(pairs), dtype=bool)


def judged(source, rewrite, protect=()):
    """Of two strings or two documents."""
    pair = tuple(read_string(own) if isinstance(own, str) else own for own in (source, rewrite))
    (case,) = gather([pair], Likeness(), protect)
    return Judged(case, verdict_on(case, Policy.of(protect=protect), 0.67))


def counts_as_unchanged(source, rewrite):
    case, verdict = judged(source, rewrite)
    sentences = [own for side in case.sentences for own in side]
    return all(own.copy for own in sentences) and not verdict.findings
