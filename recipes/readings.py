"""Runs `check`'s own gathering over the rearranged documents, and labels what the models read.

What the models say is kept in STATES, so a second run is quick.
"""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from marked_rows import OWN
from sets import read
from states import BACKBONES, SCORERS, save

from meaningbert.checking.evidence.case import Case, Doubt, Evidence, Opinion, Reading, Readings
from meaningbert.checking.evidence.gathering import gather
from meaningbert.checking.evidence.head import Head
from meaningbert.checking.evidence.headings import under
from meaningbert.checking.evidence.judges import Judges
from meaningbert.documents.reading import read_string
from meaningbert.models.word_states import WordStates, read_words
from meaningbert.scoring.meaning import MeaningBERTScorer
from meaningbert.scoring.nli import NLIScorer
from meaningbert.text.inputs import Pair
from meaningbert.text.sentences import Span
from meaningbert.text.words import overlaps, split_words

DOCUMENTS = Path(__file__).parent.parent / "benchmarks/rearranged/fitting.jsonl"
Fault = tuple[list[Span], list[Span]]


class Labelled(NamedTuple):
    """`faults` has, for each word of each side, the number of its fault from 1, or 0."""

    document: int
    version: str
    doubt: Doubt
    faults: list[np.ndarray]


class Documents(NamedTuple):
    """`headings` has the readings under two headings, and whether the meaning changed."""

    groups: list[Labelled]
    headings: list[tuple[Readings, bool]]
    states: dict[Pair, np.ndarray]


class Unfitted(Head):
    """A head that has yet to learn from documents."""

    def settled(self, doubt: Doubt, edits: int, has_moved_literal: bool) -> Opinion:
        return self.opinion(doubt.wider, doubt.score)

    def heading_risk(self, readings: Readings) -> float:
        return 0.0


@dataclass(frozen=True)
class Recording(Judges):
    folder: Path = Path()
    states: dict[Pair, np.ndarray] = field(default_factory=dict)

    def word_states(self, pairs: list[Pair]) -> list[WordStates]:
        names = (hashlib.sha256(repr(pair).encode()).hexdigest()[:16] for pair in pairs)
        paths = {pair: self.folder / f"{n}.npz" for pair, n in zip(pairs, names, strict=True)}
        new = [pair for pair, path in paths.items() if not path.exists()]
        model = self.nli.encoder, self.nli.runtime
        found = read_words(*model, new, split_words, self.head.depths, lambda x: x.half())
        for pair, own in zip(new, found, strict=True):
            save(paths[pair], **own._asdict())
        saved = [WordStates(**np.load(paths[pair])) for pair in pairs]
        self.states.update({pair: own.words for pair, own in zip(pairs, saved, strict=True)})
        projected = (self.head.project(torch.from_numpy(own.words).float()) for own in saved)
        return [WordStates(s.logits, p.numpy()) for s, p in zip(saved, projected, strict=True)]


def read_documents(name: str, head: Path, states: Path, dtype: str) -> Documents:
    backbone, scorer_name = BACKBONES[name], SCORERS.get(name, SCORERS["large"])
    nli = NLIScorer(backbone.model, model_revision=backbone.revision, dtype=dtype, progress=False)
    scorer = MeaningBERTScorer(scorer_name, dtype=dtype, identical_is_100=True, progress=False)
    scorer = scorer.aligning().remembering()
    groups, headings = [], []
    judges = Recording(scorer, nli, Unfitted(head), 0.0, states / name)
    scores = states / f"{scorer_name}.json"
    known = json.loads(scores.read_text()) if scores.exists() else []
    scorer.remembered = remembered = {(a, b): (score, False) for a, b, score in known}
    for number, row in enumerate(map(json.loads, DOCUMENTS.read_text("utf-8").splitlines())):
        for version, text, faults in _versions(row):
            with scorer.encoder.sharing_with(nli.encoder, scorer.runtime):
                (case,) = gather([(read_string(row["source"]), read_string(text))], judges)
            groups += [Labelled(number, version, *own) for own in _labelled(case, faults)]
            moved = (own.rehousing for own in case.groups if not faults)
            headings += [(own.readings, False) for own in moved if own]
        scores.write_text(json.dumps([[*k, float(v[0])] for k, v in remembered.items()]))
        print(name, row["name"], flush=True)
    rows = read(OWN / "headings.tsv")
    pairs = [(under(r["old"], r["text"]), under(r["new"], r["text"])) for r in rows]
    labels = [row["label"] == "reverse" for row in rows]
    headings += zip(judges.read_both_ways(pairs), labels, strict=True)
    return Documents(groups, headings, judges.states)


def _versions(row: dict[str, Any]) -> Iterator[tuple[str, str, list[Fault]]]:
    def spans(text: str, words: str | None) -> list[Span]:
        return [(at := text.index(words), at + len(words))] if words else []

    versions = [("faulty", row["faulty"], row["faults"])]
    yield "faithful", row["faithful"], []
    for name in ("more_faults", "mix_ups"):
        text = row["faithful"]
        for fault in row[name]:
            text = text.replace(fault["old"], fault["new"])
        versions.append((name, text, row[name]))
    for version, text, faults in versions:
        marks = [(spans(row["source"], f["source"]), spans(text, f["rewrite"])) for f in faults]
        yield version, text, marks


def _labelled(case: Case, faults: list[Fault]) -> Iterator[tuple[Doubt, list[np.ndarray]]]:
    def numbers(reading: Reading, side: int) -> np.ndarray:
        places = (reading.passage[slice(*word)].span for word in reading.words)
        hits = ([n for n, own in enumerate(faults, 1) if overlaps(p, own[side])] for p in places)
        return np.array([own[0] if own else 0 for own in hits], dtype=int)

    for group in case.groups:
        if group.doubt and not (faults and _is_put_right(group)):
            yield group.doubt, [numbers(own, side) for side, own in enumerate(group.doubt.wider)]


def _is_put_right(group: Evidence) -> bool:
    """A rule reports its fault, and the models do not see it."""
    return bool(group.quantities.replaced or group.literals.replaced or group.signs.replaced)
