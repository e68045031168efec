"""The ways to name a metric of a comparison."""

import contextlib
import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..basics.options import option
from ..models.catalog import resolve
from ..scoring.registry import DEFAULT_METRIC, METRICS
from ..scoring.scorer import Scorer

_KINDS = "|".join([*METRICS, "evaluate", "python", "column"])
_SPEC = re.compile(rf"(?:([^=:,/]+)=)?(?:({_KINDS}):)?(.*?)((?:,\w+=[^,]*)*)", re.DOTALL)


@dataclass(frozen=True)
class Spec:
    """`kind` is one of our metrics, or evaluate, python or column. `target` is what it runs."""

    name: str
    kind: str
    target: Any
    options: dict[str, Any] = field(default_factory=dict)


def specs_of(metrics: Any) -> list[Spec]:
    """From a list, or from a dict by the columns' names."""
    if isinstance(metrics, Mapping):
        specs = [replace(_spec(item), name=str(name)) for name, item in metrics.items()]
    else:
        specs = list(map(_spec, metrics if isinstance(metrics, list | tuple) else [metrics]))
    names = [spec.name for spec in specs]
    for name in (name for name in names if names.count(name) > 1):
        raise ValueError(
            f"Two of {option('metrics')} are called {name!r}. Name each, as in NAME=open-small."
        )
    return specs


def _spec(item: Any) -> Spec:
    if isinstance(item, Spec):
        return item
    if isinstance(item, tuple) and len(item) == 2 and isinstance(item[1], Mapping):
        spec = _spec(item[0])
        return replace(spec, options=spec.options | dict(item[1]))
    if isinstance(item, str):
        return _parsed(item)
    if isinstance(item, os.PathLike):
        return Spec(Path(item).name, DEFAULT_METRIC, item)
    if isinstance(item, Scorer):
        name = item.describe().fields.get("checkpoint", "custom")
        return Spec(item.result_type.label if name == "custom" else str(name), DEFAULT_METRIC, item)
    if isinstance(item, Mapping):
        return Spec("scores", "column", item)
    if hasattr(item, "compute") and hasattr(item, "features"):
        return Spec(item.name, "evaluate", item)
    if callable(item):
        return Spec(getattr(item, "__name__", type(item).__name__), "python", item)
    raise TypeError(
        f"Cannot use {item!r} in {option('metrics')}. Give a name, a scorer, an evaluate metric, "
        "a function, or a dict of each system's scores."
    )


def _parsed(text: str) -> Spec:
    found = _SPEC.fullmatch(text)
    assert found  # every part is optional
    name, kind, target, more = (None, None, text, "") if os.path.isdir(text) else found.groups()
    options = {key: _value(value) for key, value in re.findall(r",(\w+)=([^,]*)", more)}
    if not kind and target in METRICS:
        return Spec(name or target, target, None, options)
    if not kind:
        try:
            resolve(target)  # so that a slip in the last name does not wait for the first model
        except ValueError as error:
            raise ValueError(
                f"{error} In {option('metrics')}, other metrics are written evaluate:{target}, "
                f"column:{target} or python:FILE.py:{target}."
            ) from None
    short = target.replace("{system}", "").strip("_-. ")
    if kind != "column":
        short = Path(target.rpartition(":")[2]).name.removesuffix(".py")
    return Spec(name or options.get("key") or short, kind or DEFAULT_METRIC, target, options)


def _value(text: str) -> Any:
    with contextlib.suppress(ValueError):
        return json.loads(text.lower() if text in ("True", "False") else text)
    return text
