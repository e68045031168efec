"""Words counts for messages."""


def counted(number: int, noun: str) -> str:
    """As "1 row" or "1,200 rows"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
