"""What a user should be told about scores, whichever way they asked for them."""

import contextlib
from collections.abc import Callable, Sequence

from ..basics.options import option
from ..basics.wording import counted
from ..text.inputs import Row
from ..text.language import foreign_language
from ..text.sentences import is_paragraph
from .result import Result
from .signature import Signature

# The language and the length of the texts are judged on so many rows.
ROWS_SAMPLED = 5000


def notices_of(
    result: Result, rows: Sequence[Row], name: Callable[[int], str] | None = None, total: int = 0
) -> list[str]:
    """`rows` are the first of the result's rows, or all. `name` says what a row is called.

    `total` is the number of rows, for a result that was too large to keep its scores.
    """
    foreign = language_notices(rows, name) if result.metric == Result.metric else []
    return result.notices(name, total) + foreign


def language_notices(rows: Sequence[Row], name: Callable[[int], str] | None = None) -> list[str]:
    codes = []
    with contextlib.suppress(ImportError):  # the metric script may run without the identifier
        texts = ((*row.references, row.prediction) for row in rows[:ROWS_SAMPLED])
        codes = [next(filter(None, map(foreign_language, own)), None) for own in texts]
    if not (found := {row: code for row, code in enumerate(codes) if code}):
        return []
    named = [name(row) if name else f"row {row}" for row in list(found)[:5]]
    which = f" ({', '.join(named)}{', ...' * (len(found) > 5)})" * (len(rows) > 1)
    return [
        f"Text that is not English ({', '.join(sorted(set(found.values()))[:3])}) in {len(found)} "
        f"of the {counted(len(codes), 'row')} tested{which}. The model knows only English, so "
        "those scores mean little."
    ]


def paragraph_advice(signature: str, rows: Sequence[Row]) -> list[str]:
    reads_whole = Signature.parse(signature).fields.get("long_text") in ("passages", "truncate")
    sources = [row.references[0] for row in rows[:ROWS_SAMPLED]]
    advice = (
        "Most sources are paragraphs. Read whole, they hide lost detail and small differences "
        f"between systems: consider {option('long_text', 'align')}."
    )
    return [advice] * (reads_whole and 2 * sum(map(is_paragraph, sources)) > len(sources))
