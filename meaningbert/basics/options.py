"""Checks options, and names them as the user would write them on the surface in use."""

import contextlib
import numbers
from collections.abc import Callable, Collection, Iterator
from contextvars import ContextVar
from typing import Any

Spelling = Callable[[str, Any], str]


def as_keyword(name: str, value: Any) -> str:
    return f"{name}=" if value is None else f"{name}={value!r}"


SPELLING: ContextVar[Spelling] = ContextVar("spelling", default=as_keyword)


def option(name: str, value: Any = None) -> str:
    """For a message: a keyword in Python, a flag on the command line, a control in the page."""
    return SPELLING.get()(name, value)


@contextlib.contextmanager
def spelled(spelling: Spelling) -> Iterator[None]:
    token = SPELLING.set(spelling)
    try:
        yield
    finally:
        SPELLING.reset(token)


def check_choice(name: str, value: str, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"Unknown {option(name, value)}. Use one of: {', '.join(choices)}.")
    return value


def check_count(name: str, value: Any) -> int | None:
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < 1:
        raise ValueError(f"Cannot use {option(name, value)}. Give a whole number of at least 1.")
    return int(value)


def check_flag(name: str, value: Any) -> bool:
    if value not in (True, False):
        raise TypeError(f"Cannot use {option(name, value)}. Give True or False.")
    return bool(value)
