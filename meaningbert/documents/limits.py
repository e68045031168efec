"""How large and how deep a document may be. Readers count as they go."""

from ..text.inputs import MAX_CHARACTERS

# Packed or unpacked.
MOST_BYTES = 200 << 20
MOST_ELEMENTS = 1_000_000
MOST_DEPTH = 250
MOST_COLUMNS = 1000


class LimitError(ValueError):
    """Its message follows the document's name."""


def check_characters(count: int) -> None:
    if count > MAX_CHARACTERS:
        raise LimitError(f"is over the limit of {MAX_CHARACTERS:,} characters. Split it.")


def check_bytes(count: int, most: int = MOST_BYTES) -> None:
    if count > most:
        raise LimitError(f"is over the limit of {most >> 20} MB, packed or unpacked. Split it.")


def check_elements(count: int) -> None:
    if count > MOST_ELEMENTS:
        raise LimitError(f"is over the limit of {MOST_ELEMENTS:,} elements. Split it.")


def check_depth(depth: int) -> None:
    if depth > MOST_DEPTH:
        raise LimitError(f"is nested over the limit of {MOST_DEPTH} levels deep. Flatten it.")
