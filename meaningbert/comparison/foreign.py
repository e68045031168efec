"""Measures with what is not ours: an `evaluate` metric, a function, or scores that are given."""

import inspect
import math
import numbers
import pkgutil
import runpy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..basics.options import check_choice, option
from ..scoring.signature import Signature, with_inputs
from .measure import CUT_SUFFIX, Measure, Texts
from .specs import Spec

# One system's result on some rows.
Run = Callable[[Texts, str], Any]

_USUAL_KEYS = ("scores", "similarities", "score")
_ERROR_RATES = ("ter", "wer", "cer", "character", "charcut_mt", "perplexity")


def measure_foreign(spec: Spec, texts: Texts, groups: Sequence[Texts]) -> Measure:
    options = dict(spec.options)
    key, best = options.pop("key", None), options.pop("best", None)
    make = {"evaluate": _evaluated, "python": _called, "column": _given}[spec.kind]
    run, title, signature = make(spec, options, texts)
    best = best or ("low" if title in _ERROR_RATES else "high")
    lower = check_choice("best", best, ("high", "low")) == "low"
    results = {system: run(texts, system) for system in texts.rows}
    if isinstance(first := next(iter(results.values())), Mapping):
        key = _key_in(first, key, title, spec.name)
        signature = first.get("hashcode") or signature.replace("|nrefs:", f"|key:{key}|nrefs:")

    def value(result: Any) -> Any:
        return result[key] if isinstance(result, Mapping) else result

    measure = Measure(spec.name, signature, lower_is_better=lower)
    if np.isscalar(value(first)) and spec.kind != "column":
        for own in (texts, *groups):
            for system, result in results.items():
                figure = value(result if own is texts else run(own, system))
                measure.figures[own.digest(system)] = _number(figure, f"{spec.name} of {system}")
    else:
        scores, cut = [], []
        for system, result in results.items():
            scores += _row_scores(value(result), texts.ids, f"{spec.name} of {system}")
            listed = set(result.get("truncated", ())) if isinstance(result, Mapping) else ()
            cut += [row in listed for row in range(len(texts.ids))]
        measure.columns.update({spec.name: scores, spec.name + CUT_SUFFIX: cut})
    largest = max(map(abs, measure.columns.get(spec.name) or measure.figures.values()))
    return replace(measure, digits=2 if largest > 2 else 4)


def _evaluated(spec: Spec, options: dict[str, Any], texts: Texts) -> tuple[Run, str, str]:
    import datasets
    import evaluate

    fields, module = dict(options), spec.target
    if isinstance(module, str):
        module = evaluate.load(module, options.pop("config", None), keep_in_memory=True)
    layouts = module.features if isinstance(module.features, list) else [module.features]
    if (needs_sources := "sources" in layouts[0]) and "references" in layouts[0] and not texts.gold:
        raise ValueError(
            f"{spec.name} needs the sources and people's rewrites. Give the sources as "
            f"{option('references')}, and people's rewrites as {option('gold')}."
        )
    by_gold = bool(texts.gold) and "references" in layouts[0]

    def references(own: Texts) -> list[tuple[str, ...]]:
        given = [row.references for row in next(iter(own.rows.values()))]
        return own.gold if own.gold and by_gold else given

    counts = set(map(len, references(texts)))
    flat = counts == {1} and any(isinstance(f.get("references"), datasets.Value) for f in layouts)

    def run(own: Texts, system: str) -> Any:
        rows = own.rows[system]
        inputs = {
            "predictions": [row.prediction for row in rows],
            "references": [given[0] if flat else list(given) for given in references(own)],
            "sources": [row.references[0] for row in rows],
        }
        try:
            return module.compute(**{k: v for k, v in inputs.items() if k in layouts[0]}, **options)
        except Exception as error:
            raise ValueError(f"{spec.name} failed on {system}: {error}") from error

    if needs_sources and any(row.references[1:] for row in next(iter(texts.rows.values()))):
        raise ValueError(f"{spec.name} takes one source a row. Give one as {option('references')}.")
    signature = Signature({"metric": module.name, "evaluate": evaluate.__version__, **fields})
    return (
        run,
        module.name,
        with_inputs(str(signature), counts, "gold" if by_gold else "references"),
    )


def _called(spec: Spec, options: dict[str, Any], texts: Texts) -> tuple[Run, str, str]:
    function = _function_at(spec.target) if isinstance(spec.target, str) else spec.target
    takes_gold = "gold" in inspect.signature(function).parameters
    if takes_gold and not texts.gold:
        raise ValueError(f"{spec.name} takes people's rewrites. Give them as {option('gold')}.")
    counts = {len(row.references) for row in next(iter(texts.rows.values()))}

    def run(own: Texts, system: str) -> Any:
        rows = own.rows[system]
        references = [row.references[0] if counts == {1} else list(row.references) for row in rows]
        gold = {"gold": list(map(list, own.gold or ()))} if takes_gold else {}
        return function(references, [row.prediction for row in rows], **gold, **options)

    title = getattr(function, "__name__", spec.name)
    signature = str(Signature({"function": title, **options}))
    if takes_gold:
        return run, title, with_inputs(signature, set(map(len, texts.gold or ())), "gold")
    return run, title, with_inputs(signature, counts)


def _function_at(place: str) -> Callable[..., Any]:
    file, _, name = place.rpartition(":")
    try:
        return runpy.run_path(file)[name] if file.endswith(".py") else pkgutil.resolve_name(place)
    except (KeyError, AttributeError, ValueError):
        raise ValueError(
            f"Found no function at {place!r}. Write python:FILE.py:NAME or python:MODULE:NAME."
        ) from None


def _given(spec: Spec, options: dict[str, Any], texts: Texts) -> tuple[Run, str, str]:
    cut = options.pop("truncated", {})
    for unknown in options:
        raise ValueError(f"The scores {spec.name!r} have no option {unknown}. Leave it out.")
    if not isinstance(spec.target, Mapping) or set(texts.rows) - set(map(str, spec.target)):
        raise ValueError(f"Give {spec.name!r} as a dict from each system's name to its scores.")
    given = {str(system): scores for system, scores in spec.target.items()}

    def run(own: Texts, system: str) -> Any:
        scores, flags = given[system], cut.get(system, {})
        return {
            "scores": [*map(scores.get, own.ids)] if isinstance(scores, Mapping) else scores,
            "truncated": [row for row, key in enumerate(own.ids) if flags.get(key)],
        }

    return run, spec.name, f"column:{spec.name}"


def _key_in(result: Mapping[str, Any], wanted: str | None, title: str, name: str) -> str:
    keys = [key for key, own in result.items() if not isinstance(own, str) and key != "truncated"]
    usual = [wanted] if wanted else [*_USUAL_KEYS, title, *(keys if len(keys) == 1 else ())]
    if key := next((key for key in usual if key in keys), None):
        return key
    raise ValueError(
        f"{name} gives {', '.join(keys)}. Choose one by adding ,key=NAME to the metric."
    )


def _row_scores(values: Any, ids: list[Any], what: str) -> list[float]:
    if np.isscalar(values) or values is None or len(values) != len(ids):
        raise ValueError(f"{what} must give one score for each of the {len(ids)} shared rows.")
    return [_number(own, f"{what}, row {key},") for own, key in zip(values, ids, strict=True)]


def _number(value: Any, what: str) -> float:
    value = value.item() if hasattr(value, "item") else value
    if not isinstance(value, numbers.Real) or not math.isfinite(value):
        raise ValueError(f"{what} is {value!r}. It must be a finite number.")
    return float(value)
