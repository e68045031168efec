"""Fits `check`'s heads on the states that states.py kept, and writes them into the package.

    python recipes/heads.py DATA STATES large base small any

`any` is for other NLI models, and reads only their outputs. The figures printed are on the sets
that choose the settings, none of which is fitted.
"""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from marked_rows import CHOOSING, FITTED, Marked, framing_sentences
from safetensors.numpy import save_file
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from states import BACKBONES, SCORERS, chunks, questions

from meaningbert.checking.evidence import head
from meaningbert.checking.evidence.case import Reading
from meaningbert.checking.evidence.markers import changed_markers
from meaningbert.documents.passages import Passage
from meaningbert.text.words import overlaps, split_words

# These sets are strict, or noisy: it is 85 to 90 % on rewrites whose errors people marked.
FAITHFUL_PASS = 0.74
FOLDS, HIDDEN, EPOCHS, DROPOUT, PENALTY = 3, 32, 3, 0.4, 0.1
# Marked words are few, and a head is asked where the fault is once a row is in doubt.
MARKED_WEIGHT, FAITHFUL_WEIGHT = 3.0, 0.4
STRENGTHS = {"blend": 0.001, "score": 0.001, "certainty": 0.1}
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
                sides.append(Side(reading, own, head.word_flags(text, premise, markers), marked))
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


def read(examples: Sequence[Example], weights: Weights) -> list[list[Reading]]:
    def doubted(side: Side) -> Reading:
        if not weights:
            return side.reading._replace(words=())
        projected = side.states.astype(np.float32) @ weights["words.states"]
        return side.reading._replace(
            doubts=head.word_doubts(weights, projected, side.flags).tolist()
        )

    return [list(map(doubted, own.sides)) for own in examples]


def held_out_readings(examples: list[Example]) -> list[list[Reading]]:
    """The risks are fitted on doubts from a head that never saw that row's set."""
    readings: dict[int, list[Reading]] = {}
    for fold in range(FOLDS):
        left_out = list(FITTED)[fold::FOLDS]
        numbers = [n for n, own in enumerate(examples) if own.part in left_out]
        weights = fit_words([own for own in examples if own.part not in left_out])
        readings.update(zip(numbers, read([examples[n] for n in numbers], weights), strict=True))
    return [readings[number] for number in range(len(examples))]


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
    pairs = [head.pair_features(r, own.score) for own, r in zip(examples, readings, strict=True)]
    sides = [
        (head.side_features(reading), side.marked.any())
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
                view != "certainty",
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


def choose(examples: list[Example], weights: Weights, has_words: bool) -> float:
    """The default `max_risk`."""
    readings = read(examples, weights if has_words else {})
    risks = np.array(
        [head.pair_risk(weights, r, e.score) for e, r in zip(examples, readings, strict=True)]
    )
    faulty, parts = np.array([e.row.faulty for e in examples]), np.array([e.part for e in examples])

    def passing(limit: float, rows: np.ndarray) -> float:
        return float(np.mean([np.mean(risks[rows & (parts == p)] <= limit) for p in CHOOSING]))

    limit = next(n / 100 for n in range(100) if passing(n / 100, ~faulty) >= FAITHFUL_PASS)
    areas = {p: roc_auc_score(faulty[parts == p], risks[parts == p]) for p in CHOOSING}
    print({part: round(area, 3) for part, area in areas.items()}, np.mean([*areas.values()]))
    print(f"at {limit}: {passing(limit, ~faulty):.3f} pass, {1 - passing(limit, faulty):.3f} fail")
    return limit


def main(data: Path, states: Path, names: list[str]) -> None:
    for name in names:
        backbone = BACKBONES.get(name)
        fitted, choosing = (
            load(name if backbone else "base", data, states, p) for p in (FITTED, CHOOSING)
        )
        weights = fit_words(fitted) | fit_roles(states / name) if backbone else {}
        weights |= fit_risks(fitted, held_out_readings(fitted) if backbone else read(fitted, {}))
        facts = {"format": 1, **(backbone._asdict() if backbone else {})}
        facts["max_risk"] = choose(choosing, weights, bool(backbone))
        arrays = {key: np.ascontiguousarray(value, np.float32) for key, value in weights.items()}
        save_file(arrays, head.FOLDER / f"{name}.safetensors", {"head": json.dumps(facts)})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("states", type=Path)
    parser.add_argument("names", nargs="+", choices=[*BACKBONES, "any"])
    main(**vars(parser.parse_args()))
