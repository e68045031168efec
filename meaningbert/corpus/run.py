"""Scores a file chunk by chunk, then writes its rows with their scores."""

import contextlib
import logging
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Protocol

from ..basics.wording import counted
from ..files.atomic import exclusive
from ..files.formats import BY_SUFFIX
from ..files.pairs import Pairs, unused_name
from ..files.table import Output, as_text
from ..files.text import BadRowError
from ..files.writing import write_table
from ..models.batching import progress_bar
from ..models.folders import hash_files
from ..scoring.result import Results
from ..scoring.scorer import RowReader
from ..text.inputs import Row
from .journal import Journal

Scored = Iterator[tuple[list[Row], Any]]

_SECONDS_BETWEEN_SAVES = 10
_CHUNK_ROWS = 32, 4096
_CHUNK_CHARACTERS = 4_000_000


class Backend(Protocol):
    signature: str
    result_type: type[Results]

    def score(self, rows: Iterator[Row], count: int, done: int = 0) -> Scored:
        """Score about `count` rows, which follow `done` others, and yield chunks in order."""


class ThisProcess:
    def __init__(self, scorer: RowReader) -> None:
        self._scorer = scorer
        self.signature, self.result_type = scorer.signature, scorer.result_type

    def score(self, rows: Iterator[Row], count: int, done: int = 0) -> Scored:
        size, most = _CHUNK_ROWS
        while chunk := take(rows, size):
            start = time.monotonic()
            yield chunk, self._scorer.score_rows(chunk)
            # Large chunks batch better, and small ones lose less to a crash.
            if time.monotonic() - start < _SECONDS_BETWEEN_SAVES / 2:
                size = min(2 * size, most)


def take(rows: Iterator[Row], count: int) -> list[Row]:
    chunk, characters = [], 0
    for row in rows:
        chunk.append(row)
        characters += len(row.prediction) + sum(map(len, row.references))
        if len(chunk) == count or characters > _CHUNK_CHARACTERS:
            break
    return chunk


def with_progress(backend: Backend, rows: Iterator[Row], total: int, done: int = 0) -> Scored:
    with progress_bar(done=done) as report:
        for chunk, result in backend.score(rows, total - done, done):
            yield chunk, result
            report(done := done + len(chunk), total)


@contextlib.contextmanager
def scored(
    pairs: Pairs, backend: Backend, output: Path | None
) -> Iterator[Callable[[], Iterable[Any]]]:
    """Yields a function that gives the results, chunk by chunk.

    With an `output`, an earlier attempt is resumed, and the work stays saved beside that file
    until the block has ended well.
    """
    if output is None:
        items = [item.row for item in pairs.read()]
        results = [result for _, result in with_progress(backend, iter(items), len(items))]
        yield lambda: results
        return
    total, broken = _count(pairs, output)
    rows = (item.row for _, item in zip(range(total), pairs.read(), strict=False))
    journal = Journal(output)
    with exclusive(output):
        inputs = hash_files(table.source.path for table in pairs.tables)
        if done := journal.resume(backend.signature, inputs, rows):
            logging.getLogger(__name__).info(f"Resuming after {done:,} of {counted(total, 'row')}.")
        for chunk, result in with_progress(backend, rows, total, done):
            journal.add(chunk, result)
        if broken:
            journal.allow_repair()
            raise BadRowError(
                f"{broken} The scores of the {counted(total, 'row')} before it are kept in "
                f"{journal.path}, and the same command will resume from there."
            )
        yield lambda: journal.results(backend.result_type)
        journal.path.unlink()


def write_scored(
    pairs: Pairs,
    results: Callable[[], Iterable[Results]],
    output: Path,
    keeps: Callable[[float], bool] = lambda score: True,
    notices: Sequence[str] = (),
    signature: str = "",
) -> None:
    first = next(iter(results()), None)
    added = [
        unused_name(name, pairs.columns) for name in (first.columns() if first is not None else ())
    ]

    most = BY_SUFFIX[output.suffix.lower()].most_characters

    def fitted(value: Any) -> Any:
        if (
            not most
            or not isinstance(value, str | list)
            or len(text := as_text(value)) <= most - 1000
        ):
            return value
        advice = "Write .jsonl or .parquet to keep them all."
        warnings.warn(
            f"Findings that do not fit a cell of {output} are cut. {advice}", stacklevel=1
        )
        return text[: most - 1000] + "… (cut)"

    def rows() -> Iterator[dict[str, Any]]:
        values = (v for result in results() for v in zip(*result.columns().values(), strict=True))
        for item, scores in zip(pairs.read(), values, strict=True):
            if keeps(scores[0]):
                yield item.values | dict(zip(added, map(fitted, scores), strict=True))

    signature = signature or ("" if first is None else first.signature)
    schema = pairs.tables[-1].arrow_schema if pairs.tables else None
    write_table(output, Output(pairs.columns + added, rows, signature, schema, notices))


def _count(pairs: Pairs, output: Path) -> tuple[int, BadRowError | None]:
    """The number of good rows, and the fault that ends them early."""
    total, format = 0, BY_SUFFIX[output.suffix.lower()]
    try:
        for total, item in enumerate(pairs.read(), 1):
            format.check_row(total, item.values.values())
    except BadRowError as error:
        if not total:
            raise
        return total, error
    return total, None
