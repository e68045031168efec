"""Checks on the texts that users pass in."""

import reprlib
from collections.abc import Iterable, Mapping, Set
from typing import Any, NamedTuple

MAX_CHARACTERS = 1_000_000

Pair = tuple[str, str]


class Row(NamedTuple):
    references: tuple[str, ...]
    prediction: str


def check_rows(
    references: Any, predictions: Any, names: Pair = ("references", "predictions")
) -> list[Row]:
    """Pair up two columns of text. `names` are what the caller calls them, for the errors."""
    left, right = as_list(references, names[0]), as_list(predictions, names[1])
    if len(left) != len(right):
        raise ValueError(
            f"Got {len(left)} {names[0]} and {len(right)} {names[1]}. "
            "They are paired by position, so pass the same number of each."
        )
    return [
        Row(
            _check_references(reference, f"row {row} of {names[0]}"),
            check_text(prediction, f"row {row} of {names[1]}"),
        )
        for row, (reference, prediction) in enumerate(zip(left, right, strict=True))
    ]


def check_text(value: Any, where: str) -> str:
    if not isinstance(value, str):
        raise TypeError(
            f"Expected text in {where}, got {reprlib.repr(value)} ({type(value).__name__}). "
            "Pass a string there, or drop the row."
        )
    if len(value) > MAX_CHARACTERS:
        raise ValueError(
            f"The text in {where} has {len(value):,} characters, over the limit of "
            f"{MAX_CHARACTERS:,}. Split it into shorter pairs."
        )
    try:
        value.encode("utf-8")
    except UnicodeEncodeError as error:
        raise ValueError(
            f"The text in {where} holds the lone surrogate {value[error.start]!a} at character "
            f"{error.start}. Decode its file with the right encoding, or remove that character."
        ) from None
    return str(value)


def is_blank(text: str) -> bool:
    return not text or text.isspace()


def as_list(column: Any, name: str) -> list[Any]:
    if not _is_ordered_collection(column):
        raise TypeError(
            f"{name} must be a list of texts, got {reprlib.repr(column)} "
            f"({type(column).__name__}). Pass one item for each row, as in [text]."
        )
    # Iterating an Arrow array yields Arrow scalars, not strings.
    return list(column.to_pylist() if hasattr(column, "to_pylist") else column)


def _is_ordered_collection(value: Any) -> bool:
    # A data frame iterates over its column names, and a set in no fixed order.
    if isinstance(value, str | bytes | Mapping | Set) or hasattr(value, "columns"):
        return False
    return isinstance(value, Iterable) and getattr(value, "ndim", 1) > 0


def _check_references(value: Any, where: str) -> tuple[str, ...]:
    if not _is_ordered_collection(value):
        return (check_text(value, where),)
    texts = tuple(check_text(text, where) for text in as_list(value, where))
    if not texts:
        raise ValueError(f"Got an empty list in {where}. Give every row at least one reference.")
    return texts
