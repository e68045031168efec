"""Runs an audit."""

import os
import random
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import numpy as np

from ..basics.extras import require
from ..files.columns import matching, normal
from ..files.labelled import LabelledPair, Labelling, split_name
from ..files.opening import open_table
from ..files.table import PathLike
from ..scoring.registry import resolve_scorer
from ..scoring.scorer import Scorer
from ..text.inputs import Pair, is_blank
from . import figures
from .controls import surface_pairs, unrelated_pairs
from .labels import file_figures
from .plot import check_plot_path, draw
from .report import Audit

Score = Callable[[list[str], list[str]], Sequence[float]]

BUILT_IN = Path(__file__).with_name("model_written_pairs.tsv")
_MOST_CONTROLS = 500


def audit(
    files: PathLike | Sequence[PathLike] = (),
    model: PathLike | Scorer | Score | None = None,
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
    by: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    header_row: int | None = None,
    quotes: str | None = None,
    resamples: int = 1000,
    seed: int = 0,
    **options: Any,
) -> dict[str, Any]:
    """Measure a scorer on labelled files, and run the sanity checks. See docs/auditing.md.

    `model` is a checkpoint, with the scorer's `options`; or any object with a method
    `score(sources, candidates)`, or such a function, that gives scores from 0 to 100.
    """
    labelling = Labelling.among(locals())
    controls = {"identical": identical, "unrelated": unrelated}
    report, notes = audit_files(
        files, model, labelling, controls, split, plot, resamples, seed, **options
    )
    return report.to_dict(split=split, notes=notes)


def audit_files(
    files: PathLike | Sequence[PathLike],
    model: PathLike | Scorer | Score | None,
    labelling: Labelling,
    controls: Mapping[str, PathLike | None],
    split: str | None,
    plot: PathLike | None,
    resamples: int,
    seed: int,
    **options: Any,
) -> tuple[Audit, list[str]]:
    require("scipy", "audit")
    paths = [files] if isinstance(files, str | os.PathLike) else list(files)
    if plot:
        check_plot_path(plot)
    sets, notes = {}, []
    for path in paths:
        pairs, found = labelling.read(path)
        sets[os.fspath(path)] = _in_split(pairs, split, path)
        notes += found
    if not paths:
        sets["built-in pairs (model-written)"] = Labelling().read(BUILT_IN)[0]
    given = {}
    for name, control in controls.items():
        if control:
            given[name], found = _read_controls(control, labelling, split)
            notes += found
    scorer = resolve_scorer(cast(Scorer, model), **options)  # a user's own is passed through
    return audit_sets(sets, scorer, given, resamples, seed, plot), notes


def audit_sets(
    sets: Mapping[str, list[LabelledPair]],
    scorer: Scorer | Score,
    given_controls: Mapping[str, list[Pair]],
    resamples: int = 1000,
    seed: int = 0,
    plot: PathLike | None = None,
) -> Audit:
    pairs = [(pair.source, pair.candidate) for rows in sets.values() for pair in rows]
    distinct = list(dict.fromkeys(pairs))
    controls = {**_build_controls(distinct, seed), **given_controls}
    mirrored = [(candidate, source) for source, candidate in distinct]
    scores_of = _score_once(scorer, [distinct, mirrored, *controls.values()])
    entries, scatters = [], {}
    for name, rows in sets.items():
        scores = scores_of([row[:2] for row in rows])
        entries.append(file_figures(name, rows, scores, resamples, seed))
        if rated := [n for n, row in enumerate(rows) if row.rating is not None]:
            scatters[name] = scores[rated], np.array([rows[n].rating for n in rated])
    control_scores = {name: scores_of(rows) for name, rows in controls.items()}
    checks = {n: figures.control(s, high=n != "unrelated") for n, s in control_scores.items()}
    if plot:
        draw(scatters, control_scores, plot)
    symmetry = figures.symmetry(scores_of(distinct), scores_of(mirrored))
    return Audit(getattr(scorer, "signature", None), entries, checks, symmetry)


def _in_split(pairs: list[LabelledPair], split: str | None, path: PathLike) -> list[LabelledPair]:
    """A file with no splits is used whole."""
    splits = sorted({pair.split for pair in pairs if pair.split})
    chosen = [p for p in pairs if not (split and splits) or p.split == split_name(split)]
    if not chosen:
        where = f" in the split {split!r}. Its splits are: {', '.join(splits)}" if splits else ""
        raise ValueError(f"{os.fspath(path)} has no pairs{where}.")
    return chosen


def _read_controls(
    path: PathLike, labelling: Labelling, split: str | None
) -> tuple[list[Pair], list[str]]:
    """A column that the user named counts where this file has it too."""
    columns = open_table(path, labelling).columns
    absent: dict[str, Any] = {
        setting: None
        for setting in ("reference_column", "prediction_column")
        if not matching(columns, {normal(getattr(labelling, setting) or "")})
    }
    pairs, notes = replace(labelling, **absent).read(path, labels=False)
    return [pair[:2] for pair in _in_split(pairs, split, path)], notes


def _build_controls(pairs: list[Pair], seed: int) -> dict[str, list[Pair]]:
    rng = random.Random(seed)
    sources = [text for text in dict.fromkeys(source for source, _ in pairs) if not is_blank(text)]
    sample = rng.sample(sources, min(_MOST_CONTROLS, len(sources)))
    return {
        "identical": [(text, text) for text in sample],
        "unrelated": unrelated_pairs(sources, _MOST_CONTROLS, rng),
        "surface": surface_pairs(sample, rng),
    }


def _score_once(
    scorer: Scorer | Score, groups: list[list[Pair]]
) -> Callable[[Sequence[Pair]], np.ndarray]:
    pairs = list(dict.fromkeys(pair for group in groups for pair in group))
    score = cast(Score, getattr(scorer, "score", scorer))
    scores = np.asarray(score([a for a, _ in pairs], [b for _, b in pairs]), dtype=float)
    if scores.shape != (len(pairs),) or not np.isfinite(scores).all():
        raise ValueError(
            f"The scorer must return one finite number for each of {len(pairs)} pairs."
        )
    # Cosines are put on the scale of the ratings and of the checks' thresholds.
    best = scorer.result_type.best if isinstance(scorer, Scorer) else 100
    known = dict(zip(pairs, scores * 100 / best, strict=True))
    return lambda wanted: np.array([known[pair] for pair in wanted])
