"""Runs an audit."""

import os
import random
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, cast

import numpy as np

from ..basics.extras import require
from ..basics.options import option
from ..files.columns import matching, normal
from ..files.labelled import LabelledPair, Labelling, split_name
from ..files.opening import open_table
from ..files.pairs import unused_name
from ..files.table import PathLike
from ..models.catalog import resolve
from ..reports.tables import as_markdown
from ..scoring.registry import METRICS, resolve_scorer
from ..scoring.scorer import Scorer
from ..text.inputs import Pair, is_blank
from . import figures
from .contrasts import contrasts
from .controls import surface_pairs, unrelated_pairs
from .labels import file_figures
from .markdown import audit_markdown, side_by_side
from .plot import check_plot_path, draw
from .report import Audit, Contrast

Score = Callable[[list[str], list[str]], Sequence[float]]

BUILT_IN = Path(__file__).with_name("model_written_pairs.tsv")
_MOST_CONTROLS = 500


@dataclass(frozen=True)
class Audits:
    """One model's audit, or those of several with their contrasts."""

    models: dict[str, Audit]
    contrasts: list[Contrast]
    notes: list[str]

    def to_dict(self, split: str | None) -> dict[str, Any]:
        facts = {name: audit.to_dict() for name, audit in self.models.items()}
        several = {"format": 1, "models": facts, "contrasts": list(map(asdict, self.contrasts))}
        return {**facts.get("", several), "split": split, "notes": self.notes}

    def to_markdown(self) -> str:
        if "" in self.models:
            return audit_markdown(self.models[""])
        parts = (f"## {as_markdown(n)}\n\n{audit_markdown(own)}" for n, own in self.models.items())
        return "\n\n".join([side_by_side(self.models, self.contrasts), *parts])


def audit(
    files: PathLike | Sequence[PathLike] = (),
    model: PathLike | Scorer | Score | None = None,
    *,
    models: Sequence[Any] | Mapping[str, Any] | None = None,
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
    `models` takes several instead, in a list or by name, and tests their differences.
    """
    labelling = Labelling.among(locals())
    controls = {"identical": identical, "unrelated": unrelated}
    own = labelling, controls, split, plot, resamples, seed
    return audit_files(files, named_models(model, models), *own, **options).to_dict(split)


def named_models(model: Any, models: Sequence[Any] | Mapping[str, Any] | None) -> dict[str, Any]:
    if models is None:
        return {"": model}
    if model is not None or isinstance(models, str) or not models:
        raise ValueError(f"List all the models in {option('models')}, and no other beside it.")
    if isinstance(models, Mapping):
        return {str(name): own for name, own in models.items()}
    named: dict[str, Any] = {}
    for own in models:
        name = own if isinstance(own, str | os.PathLike) else getattr(own, "__name__", "model")
        named[unused_name(str(name), list(named))] = own
    return named


def audit_files(
    files: PathLike | Sequence[PathLike],
    models: Mapping[str, Any],
    labelling: Labelling,
    controls: Mapping[str, PathLike | None],
    split: str | None,
    plot: PathLike | None,
    resamples: int,
    seed: int,
    **options: Any,
) -> Audits:
    require("scipy", "audit")
    paths = [files] if isinstance(files, str | os.PathLike) else list(files)
    if plot:
        check_plot_path(plot)
    if len(models) > 1:
        if plot:
            raise ValueError(f"{option('plot')} draws one model. Audit that one alone.")
        for name in (own for own in models.values() if isinstance(own, str) and own not in METRICS):
            resolve(name)  # so that a slip in the last name does not wait for the first model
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
    audits = {
        name: audit_sets(sets, _loaded(model, options), given, resamples, seed, plot)
        for name, model in models.items()
    }
    return Audits(
        audits, contrasts(sets, audits, resamples, seed) if len(audits) > 1 else [], notes
    )


def _loaded(model: Any, options: dict[str, Any]) -> Scorer | Score:
    """A sibling may be named like a checkpoint, and a user's own scorer is passed through."""
    if isinstance(model, str) and model in METRICS:
        return resolve_scorer(None, **options | {"metric": model})
    return resolve_scorer(model, **options)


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
    scores_of, truncated = _score_once(scorer, [distinct, mirrored, *controls.values()])
    entries, scatters = [], {}
    for name, rows in sets.items():
        scores = scores_of([row[:2] for row in rows])
        entries.append(file_figures(name, rows, scores, truncated, resamples, seed))
        if rated := [n for n, row in enumerate(rows) if row.rating is not None]:
            scatters[name] = scores[rated], np.array([rows[n].rating for n in rated])
    control_scores = {name: scores_of(rows) for name, rows in controls.items()}
    checks = {n: figures.control(s, high=n != "unrelated") for n, s in control_scores.items()}
    if plot:
        draw(scatters, control_scores, plot)
    symmetry = figures.symmetry(scores_of(distinct), scores_of(mirrored))
    by_file = {name: scores_of([row[:2] for row in rows]).tolist() for name, rows in sets.items()}
    return Audit(getattr(scorer, "signature", None), entries, checks, symmetry, by_file)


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
) -> tuple[Callable[[Sequence[Pair]], np.ndarray], set[Pair] | None]:
    """A look-up of scores, and the pairs that were cut, if the scorer says."""
    pairs = list(dict.fromkeys(pair for group in groups for pair in group))
    sides = [a for a, _ in pairs], [b for _, b in pairs]
    if isinstance(scorer, Scorer):
        result = scorer.compute(*sides)
        scores, truncated = np.asarray(result.scores), {pairs[row] for row in result.truncated}
    else:
        score = cast(Score, getattr(scorer, "score", scorer))
        scores, truncated = np.asarray(score(*sides), dtype=float), None
    if scores.shape != (len(pairs),) or not np.isfinite(scores).all():
        raise ValueError(
            f"The scorer must return one finite number for each of {len(pairs)} pairs."
        )
    # Cosines are put on the scale of the ratings and of the checks' thresholds.
    best = scorer.result_type.best if isinstance(scorer, Scorer) else 100
    known = dict(zip(pairs, scores * 100 / best, strict=True))
    return lambda wanted: np.array([known[pair] for pair in wanted]), truncated
