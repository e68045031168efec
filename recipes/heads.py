"""Fits `check`'s heads on the states that states.py kept, and writes them into the package.

    python recipes/heads.py DATA STATES large base small any

`any` is for other NLI models, and reads only their outputs. The figures printed are on the sets
that choose the settings, none of which is fitted, and on documents that the word head did not see.
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from marked_rows import CHOOSING, FITTED, Marked, framing_sentences
from readings import Documents, Labelled, read_documents
from safetensors.numpy import save_file
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from states import BACKBONES, SCORERS, chunks, questions

from meaningbert.checking.evidence import head
from meaningbert.checking.evidence.case import Reading, Readings
from meaningbert.checking.evidence.features import (
    document_features,
    heading_features,
    pair_features,
    pair_risk,
    side_features,
    word_doubts,
    word_flags,
)
from meaningbert.checking.evidence.markers import changed_markers
from meaningbert.documents.passages import Passage
from meaningbert.text.words import overlaps, split_words

# These sets are strict, or noisy: it is 85 to 90 % on rewrites whose errors people marked.
FAITHFUL_PASS = 0.74
# So many groups of a faithful document may be in doubt, and such a share of its headings.
FALSE_GROUPS, FALSE_HEADINGS = 0.3, 0.01
# A weaker backbone gets more false findings rather than miss more faults than this allows.
LEAST_FOUND = 0.75
FOLDS, HIDDEN, EPOCHS, DROPOUT, PENALTY = 3, 32, 3, 0.4, 0.1
# Marked words are few, and a head is asked where the fault is once a row is in doubt.
MARKED_WEIGHT, FAITHFUL_WEIGHT = 3.0, 0.4
STRENGTHS = {"blend": 0.001, "score": 0.001, "certainty": 0.1, "qualifier": 0.1}
Weights = dict[str, np.ndarray]


class Side(NamedTuple):
    """`marked` has a truth value for each word, or is None if nobody said."""

    reading: Reading
    states: np.ndarray
    flags: np.ndarray
    marked: np.ndarray | None


class Example(NamedTuple):
    part: str
    row: Marked
    score: float
    sides: list[Side]


def load(name: str, data: Path, states: Path, parts: dict[str, Any]) -> list[Example]:
    examples, scored = [], states / (name if name in SCORERS else "large")
    for part in parts:
        for rows, path in chunks(parts[part].rows(data), states / name):
            saved, scores = dict(np.load(path)), np.load(scored / path.name)["scores"]
            sides, place = [], 0
            for number, (premise, text) in enumerate(questions(rows)):
                row, side, words = rows[number // 2], number % 2, split_words(text)
                markers = changed_markers(text, row.texts[1 - side])
                entailment, _, contradiction = saved["inferences"][number]
                reading = Reading(
                    Passage.at(text, 0), entailment, contradiction, words, (), markers
                )
                marks = row.marks[side]
                marked = None if marks is None else np.array([overlaps(w, marks) for w in words])
                own = saved["words"][place : (place := place + len(words))]
                sides.append(Side(reading, own, word_flags(text, premise, markers), marked))
            for number, (row, score) in enumerate(zip(rows, scores, strict=True)):
                examples.append(Example(part, row, score, sides[2 * number : 2 * number + 2]))
    return examples


def fit_words(examples: list[Example]) -> Weights:
    sides = [side for own in examples for side in own.sides if side.marked is not None]
    states, flags, marked = (
        torch.from_numpy(np.concatenate([side[n] for side in sides])).float() for n in (1, 2, 3)
    )
    mean, spread = states.mean(0), states.std(0)
    states.sub_(mean).div_(spread)
    torch.manual_seed(0)
    first, extra = torch.nn.Linear(len(mean), HIDDEN), torch.nn.Linear(3, HIDDEN, bias=False)
    last = torch.nn.Linear(HIDDEN, 1)
    first.weight.data *= 0.1
    others = [first.bias, *extra.parameters(), *last.parameters()]
    optimiser = torch.optim.Adam([first.weight], 3e-4)
    optimiser.add_param_group({"params": others, "lr": 1e-2})
    faulty = [
        e.row.faulty for e in examples for s in e.sides if s.marked is not None for _ in s.flags
    ]
    shares = torch.where(torch.tensor(faulty), 1.0, FAITHFUL_WEIGHT) * (
        1 + (MARKED_WEIGHT - 1) * marked
    )
    steps = EPOCHS * -(-len(states) // 512)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: 1 - step / steps)
    for _ in range(EPOCHS):
        for batch in torch.randperm(len(states)).split(512):
            hidden = (first(states[batch]) + extra(flags[batch])).relu()
            logits = last(torch.nn.functional.dropout(hidden, DROPOUT))[:, 0]
            optimiser.zero_grad()
            loss = torch.nn.functional.binary_cross_entropy_with_logits(
                logits, marked[batch], shares[batch]
            )
            (loss + PENALTY * first.weight.square().sum()).backward()
            optimiser.step()
            schedule.step()
    projection = first.weight.detach() / spread
    weights = {
        "states": projection.T,
        "bias": first.bias - projection @ mean,
        "flags": extra.weight.T,
        "output": last.weight[0],
        "output_bias": last.bias,
    }
    return {f"words.{name}": value.detach().numpy() for name, value in weights.items()}


def doubted(side: Side, weights: Weights) -> Reading:
    if "words.states" not in weights:
        return side.reading._replace(words=(), doubts=())
    projected = side.states.astype(np.float32) @ weights["words.states"]
    return side.reading._replace(doubts=word_doubts(weights, projected, side.flags).tolist())


def read(example: Example, weights: Weights) -> list[Reading]:
    return [doubted(side, weights) for side in example.sides]


def from_documents(documents: Documents) -> list[Example]:
    """A partner may be the wrong one, so only the readings against the wider text teach words."""
    examples: dict[tuple[str, str], Example] = {}
    for group in documents.groups:
        for reading, faults in zip(group.doubt.wider, group.faults, strict=True):
            if reading.words:
                key, row = (
                    (reading.premise, reading.passage.text),
                    Marked(("", ""), bool(faults.any())),
                )
                side = side_of(reading, documents)._replace(marked=faults > 0)
                examples.setdefault(key, Example(f"fold {group.document % FOLDS}", row, 0, [side]))
    return list(examples.values())


def side_of(reading: Reading, documents: Documents) -> Side:
    flags = word_flags(reading.passage.text, reading.premise, reading.markers)
    return Side(reading, documents.states[reading.premise, reading.passage.text], flags, None)


def read_again(readings: Readings, documents: Documents, weights: Weights) -> Readings:
    one, other = (doubted(side_of(r, documents), weights) if r.words else r for r in readings)
    return one, other


def fold_of(example: Example) -> int:
    return (
        list(FITTED).index(example.part) % FOLDS
        if example.part in FITTED
        else int(example.part[5:])
    )


def logistic(
    features: Any, labels: Any, strength: float, balanced: bool = True
) -> tuple[np.ndarray, np.ndarray]:
    """Weights for raw features, and intercepts."""
    features = np.array(features, dtype=np.float32)
    mean, spread = features.mean(0), features.std(0) + 1e-6
    model = LogisticRegression(
        C=strength, class_weight="balanced" if balanced else None, max_iter=2000
    )
    weights = model.fit((features - mean) / spread, labels).coef_ / spread
    return weights, model.intercept_ - weights @ mean


def fit_risks(examples: list[Example], readings: list[list[Reading]]) -> Weights:
    pairs = [pair_features(r, own.score) for own, r in zip(examples, readings, strict=True)]
    sides = [
        (side_features(reading), side.marked.any())
        for own, both in zip(examples, readings, strict=True)
        for side, reading in zip(own.sides, both, strict=True)
        if side.marked is not None
    ]
    fitted = {"side": logistic([own for own, _ in sides], [label for _, label in sides], 0.001)}
    for view, strength in STRENGTHS.items():
        rows = [
            (own[view], e.row.faulty) for own, e in zip(pairs, examples, strict=True) if view in own
        ]
        if rows:
            fitted[view] = logistic(
                [own for own, _ in rows],
                [label for _, label in rows],
                strength,
                view in ("blend", "score"),
            )
    return {f"{name}.weights": np.append(*own) for name, own in fitted.items()}


def fit_roles(folder: Path) -> Weights:
    sentences = framing_sentences()
    states = np.concatenate([np.load(path)["words"] for _, path in chunks(sentences, folder)])
    roles = np.array([head.ROLES.index(role) for _, role in sentences])
    scaled = (states - states.mean(0, dtype=float)) / states.std(0, dtype=float)
    model = LogisticRegression(C=0.05, class_weight="balanced", max_iter=2000)
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    content = cross_val_predict(model, scaled, roles, cv=folds, method="predict_proba")[:, 0]
    frames = 1 - content >= head.FRAMING_FROM
    print(
        f"framing found: {frames[roles > 0].mean():.3f}, wrongly: {frames[roles == 0].mean():.3f}"
    )
    weights, bias = logistic(states, roles, 0.05)
    return {"roles.states": weights.T, "roles.bias": bias}


def fit_documents(
    documents: Documents, folds: list[Weights], risks: Weights, limit: float
) -> Weights:
    """The intercept is moved so that `limit` allows a faithful document its false findings."""
    rows: list[tuple[Labelled, int, list[float]]] = []
    for group in documents.groups:
        own = folds[group.document % FOLDS]
        paired, wider = (read_again(both, documents, own) for both in group.doubt[:2])
        doubt = group.doubt._replace(paired=paired, wider=wider)
        sides = (side for side in (0, 1) if wider[side].passage)
        rows += [(group, side, document_features(risks, doubt, side)) for side in sides]
    # The sound side of a faulty group is neither, and what a faulty rewrite repeats counts once.
    taught = {
        tuple(features): group.faults[side].any()
        for group, side, features in rows
        if group.faults[side].any() or not any(own.any() for own in group.faults)
    }
    weights = np.append(*logistic(list(taught), list(taught.values()), 0.3))
    groups: dict[int, float] = defaultdict(lambda: -np.inf)
    faults: dict[tuple[int, str, int], float] = defaultdict(lambda: -np.inf)
    for group, side, features in rows:
        logit = np.dot(weights, [*features, 1])
        if group.version == "faithful":
            groups[id(group)] = max(groups[id(group)], logit)
        for key in ((group.document, group.version, n) for n in {*group.faults[side]} - {0}):
            faults[key] = max(faults[key], logit)
    count = len({group.document for group in documents.groups})
    cut = sorted(groups.values(), reverse=True)[int(FALSE_GROUPS * count)]
    cut = min(cut, float(np.quantile([*faults.values()], 1 - LEAST_FOUND)))
    found, false = (np.array([*own.values()]) > cut for own in (faults, groups))
    print(f"documents: {found.mean():.3f} of {len(found)} faults, {false.sum() / count:.1f} false")
    weights[-1] += np.log(limit / (1 - limit)) - cut
    return {"document.weights": weights}


def fit_headings(documents: Documents, words: Weights, limit: float) -> Weights:
    readings = (read_again(both, documents, words) for both, _ in documents.headings)
    features = np.array([[*heading_features(own), 1] for own in readings])
    changed = np.array([label for _, label in documents.headings])
    weights = np.append(*logistic(features[:, :-1], changed, 0.03))
    cut = np.quantile(features[~changed] @ weights, 1 - FALSE_HEADINGS)
    print(f"headings: {np.mean(features[changed] @ weights > cut):.3f} of {changed.sum()} changes")
    weights[-1] += np.log(limit / (1 - limit)) - cut
    return {"heading.weights": weights}


def choose(examples: list[Example], weights: Weights) -> float:
    """The default `max_risk`."""
    risks = np.array([pair_risk(weights, read(own, weights), own.score) for own in examples])
    faulty, parts = np.array([e.row.faulty for e in examples]), np.array([e.part for e in examples])

    def passing(limit: float, rows: np.ndarray) -> float:
        return float(np.mean([np.mean(risks[rows & (parts == p)] <= limit) for p in CHOOSING]))

    limit = next(n / 100 for n in range(100) if passing(n / 100, ~faulty) >= FAITHFUL_PASS)
    areas = {p: roc_auc_score(faulty[parts == p], risks[parts == p]) for p in CHOOSING}
    print({part: round(area, 3) for part, area in areas.items()}, np.mean([*areas.values()]))
    print(f"at {limit}: {passing(limit, ~faulty):.3f} pass, {1 - passing(limit, faulty):.3f} fail")
    return limit


def write(path: Path, weights: Weights, facts: dict[str, Any]) -> Path:
    arrays = {key: np.ascontiguousarray(value, np.float32) for key, value in weights.items()}
    save_file(arrays, path, {"head": json.dumps(facts)})
    return path


def fit(name: str, data: Path, states: Path, dtype: str) -> None:
    reader = name if name in BACKBONES else "base"
    fitted, choosing = (load(reader, data, states, parts) for parts in (FITTED, CHOOSING))
    facts = {"format": 1, "max_risk": 0.5, **BACKBONES[reader]._asdict()}
    # A first head, from the sentences alone, lets `check` gather its readings of the documents.
    words, roles = fit_words(fitted), fit_roles(states / reader)
    first = words | roles | fit_risks(fitted, [read(own, words) for own in fitted])
    documents = read_documents(reader, write(states / "first", first, facts), states, dtype)
    if name in BACKBONES:
        # The risks are fitted on doubts from heads that never saw that row's set or document.
        both = fitted + from_documents(documents)
        folds = [fit_words([own for own in both if fold_of(own) != n]) for n in range(FOLDS)]
        weights = fit_words(both) | roles
    else:
        folds, weights, facts = [{}] * FOLDS, {}, {"format": 1}
    weights |= fit_risks(fitted, [read(own, folds[fold_of(own)]) for own in fitted])
    facts["max_risk"] = limit = choose(choosing, weights)
    weights |= fit_documents(documents, folds, weights, limit)
    write(
        head.FOLDER / f"{name}.safetensors",
        weights | fit_headings(documents, weights, limit),
        facts,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("states", type=Path)
    parser.add_argument("names", nargs="+", choices=[*BACKBONES, "any"])
    parser.add_argument("--dtype", default="float32")
    args = parser.parse_args()
    for backbone in args.names:
        fit(backbone, args.data, args.states, args.dtype)
