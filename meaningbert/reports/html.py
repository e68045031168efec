"""Renders the macros in templates/. Jinja escapes every value."""

from collections.abc import Sequence
from typing import Any

import jinja2
import numpy as np


def render(macro: str, *arguments: Any) -> str:
    """`macro` is TEMPLATE.NAME."""
    template, name = macro.split(".")
    return str(getattr(_TEMPLATES.get_template(f"{template}.html").module, name)(*arguments))


def _bin_counts(scores: Sequence[float], best: float) -> list[int]:
    return np.histogram(np.clip(scores, 0, best), bins=20, range=(0, best))[0].tolist()


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["bin_counts"] = _bin_counts
