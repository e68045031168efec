"""Runs an audit."""

import os
import random
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..core.extras import require
from ..core.inputs import Pair, is_blank
from ..files.labelled import LabelledPair, Labelling, source_key, split_name
from ..files.pairs import open_pairs
from ..files.tables import PathLike
from ..scorers import resolve_scorer
from . import figures
from .controls import surface_pairs, unrelated_pairs
from .plot import check_plot_path, draw

BUILT_IN = Path(__file__).with_name("model_written_pairs.tsv")
_MOST_CONTROLS = 500


def audit(
    files: PathLike | Sequence[PathLike] = (),
    model: Any = None,
    *,
    split: str | None = None,
    identical: PathLike | None = None,
    unrelated: PathLike | None = None,
    plot: PathLike | None = None,
    reference_column: str | None = None,
    prediction_column: str | None = None,
    rating_column: str | None = None,
    scale: tuple[float, float] | None = None,
    keep: Collection[str] | None = None,
    reverse: Collection[str] | None = None,
    resamples: int = 1000,
    seed: int = 0,
    **options: Any,
) -> dict[str, Any]:
    """Measure a scorer on labelled files, and run the sanity checks. See docs/auditing.md.

    `model` is a checkpoint, with the scorer's `options`; or any object with a method
    `score(sources, candidates)`, or such a function, that gives scores from 0 to 100.
    """
    require("scipy", "audit")
    paths = [files] if isinstance(files, str | os.PathLike) else list(files)
    if plot:
        check_plot_path(plot)
    labelling = Labelling(reference_column, prediction_column, rating_column, scale, keep, reverse)
    sets, notes = {}, []
    for path in paths:
        pairs, found = labelling.read(path)
        sets[os.fspath(path)] = _in_split(pairs, split, path)
        notes += found
    if not paths:
        sets["built-in pairs (model-written)"] = Labelling().read(BUILT_IN)[0]
    given = {
        name: _read_controls(path, split)
        for name, path in (("identical", identical), ("unrelated", unrelated))
        if path
    }
    report = audit_sets(sets, resolve_scorer(model, **options), given, resamples, seed, plot)
    return {**report, "split": split, "notes": notes}


def audit_sets(
    sets: Mapping[str, list[LabelledPair]],
    scorer: Any,
    given_controls: Mapping[str, list[Pair]],
    resamples: int = 1000,
    seed: int = 0,
    plot: PathLike | None = None,
) -> dict[str, Any]:
    pairs = [(pair.source, pair.candidate) for rows in sets.values() for pair in rows]
    distinct = list(dict.fromkeys(pairs))
    controls = {**_build_controls(distinct, seed), **given_controls}
    mirrored = [(candidate, source) for source, candidate in distinct]
    scores_of = _score_once(scorer, [distinct, mirrored, *controls.values()])
    report: dict[str, Any] = {"format": 1, "signature": getattr(scorer, "signature", None)}
    report["files"], scatters = [], {}
    for name, rows in sets.items():
        entry: dict[str, Any] = {"file": name, "pairs": len(rows), "ratings": None, "classes": None}
        if rated := [row for row in rows if row.rating is not None]:
            scores = scores_of([row[:2] for row in rated])
            scatters[name] = scores, np.array([row.rating for row in rated])
            sources = [row.group or source_key(row.source) for row in rated]
            entry["ratings"] = figures.agreement(*scatters[name], sources, resamples, seed)
        if classed := [row for row in rows if row.label]:
            labels, keeps = [str(row.label) for row in classed], [row.keeps for row in classed]
            scores = scores_of([row[:2] for row in classed])
            entry["classes"] = figures.separation(scores, labels, keeps)
        report["files"].append(entry)
    control_scores = {name: scores_of(rows) for name, rows in controls.items()}
    for name, scores in control_scores.items():
        report[name] = figures.control(scores, high=name != "unrelated")
    report["symmetry"] = figures.symmetry(scores_of(distinct), scores_of(mirrored))
    if plot:
        draw(scatters, control_scores, plot)
    return report


def _in_split(pairs: list[LabelledPair], split: str | None, path: PathLike) -> list[LabelledPair]:
    """A file with no splits is used whole."""
    splits = sorted({pair.split for pair in pairs if pair.split})
    chosen = [p for p in pairs if not (split and splits) or p.split == split_name(split)]
    if not chosen:
        where = f" in the split {split!r}. Its splits are: {', '.join(splits)}" if splits else ""
        raise ValueError(f"{os.fspath(path)} has no pairs{where}.")
    return chosen


def _read_controls(path: PathLike, split: str | None) -> list[Pair]:
    rows = list(open_pairs(path).read())
    wanted = split and split_name(split)
    pairs = [
        (row.references[0], row.prediction)
        for row, values, *_ in rows
        if not wanted or split_name(str(values.get("split", wanted))) == wanted
    ]
    if not pairs:
        raise ValueError(f"{os.fspath(path)} has no control pairs in the chosen split.")
    return pairs


def _build_controls(pairs: list[Pair], seed: int) -> dict[str, list[Pair]]:
    rng = random.Random(seed)
    sources = [text for text in dict.fromkeys(source for source, _ in pairs) if not is_blank(text)]
    sample = rng.sample(sources, min(_MOST_CONTROLS, len(sources)))
    return {
        "identical": [(text, text) for text in sample],
        "unrelated": unrelated_pairs(sources, _MOST_CONTROLS, rng),
        "surface": surface_pairs(sample, rng),
    }


def _score_once(scorer: Any, groups: list[list[Pair]]) -> Callable[[Sequence[Pair]], np.ndarray]:
    pairs = list(dict.fromkeys(pair for group in groups for pair in group))
    score = getattr(scorer, "score", scorer)
    scores = np.asarray(score([a for a, _ in pairs], [b for _, b in pairs]), dtype=float)
    if scores.shape != (len(pairs),) or not np.isfinite(scores).all():
        raise ValueError(
            f"The scorer must return one finite number for each of {len(pairs)} pairs."
        )
    # Cosines are put on the scale of the ratings and of the checks' thresholds.
    known = dict(zip(pairs, scores * 100 / getattr(scorer, "_best_score", 100), strict=True))
    return lambda wanted: np.array([known[pair] for pair in wanted])
