"""A thread that puts the rows of concurrent requests through the model together."""

import contextlib
import threading
import time
from collections import deque
from collections.abc import Iterable
from concurrent.futures import Future, InvalidStateError
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from ..models.batching import batch_tokens
from ..models.runtime import Runtime
from ..scoring.result import Results
from ..scoring.scorer import AnyScorer, RowReader
from ..text.inputs import Row

# A turn is about two full batches, at four characters a token.
_TURN_CHARACTERS_A_TOKEN = 8
# Clients that were answered together come back together, so waiting for them fills the batch.
_MOST_SECONDS_TO_GATHER = 0.02
# An idle lane's thread ends, since its OpenMP workers would slow the other: see `release_workers`.
_MOST_IDLE_SECONDS = 2.0


def characters(row: Row) -> int:
    return sum(len(reference) + len(row.prediction) for reference in row.references)


@dataclass(eq=False)
class _Job:
    scorer: RowReader
    signature: str
    rows: list[Row]
    waiting: list[int]
    done: dict[int, Results] = field(default_factory=dict)
    answer: Future[Any] = field(default_factory=Future)


_Turn = list[tuple[_Job, int]]
_running: ContextVar[_Turn] = ContextVar("running")


class _AbandonedError(Exception):
    pass


def stoppable(scorer: AnyScorer) -> AnyScorer:
    """A twin that a lane can stop between two batches, even in the middle of one long row."""
    return scorer.reporting_to(_stop_if_abandoned)


def _stop_if_abandoned(*_: int) -> None:
    """The rows that are still wanted start again, so it pays only if they are the lesser part."""
    sizes = [(job.answer.done(), characters(job.rows[n])) for job, n in _running.get([])]
    if sum(size if is_gone else -size for is_gone, size in sizes) > 0:
        raise _AbandonedError


class Lane:
    """Works in turns. Requests that are scored in the same way share a turn, a row each at a time,
    so a large one never holds up a small one for longer than that.
    """

    def __init__(self, runtime: Runtime) -> None:
        self._room = _TURN_CHARACTERS_A_TOKEN * batch_tokens(runtime)
        self._jobs: deque[_Job] = deque()
        self._changed, self._open = threading.Condition(), True
        self._thread: threading.Thread | None = None

    def submit(self, scorer: RowReader, rows: list[Row]) -> Future[Any]:
        """Cancelling the answer drops the rows that are not yet done."""
        # Rows of like length make the fastest batches.
        waiting = sorted(range(len(rows)), key=lambda number: characters(rows[number]))
        job = _Job(scorer, scorer.signature, rows, waiting)
        self._answer_if_whole(job)
        with self._changed:
            self._jobs.append(job)
            self._changed.notify()
            if not self._thread:
                self._thread = threading.Thread(target=self._work, name="lane", daemon=True)
                self._thread.start()
        return job.answer

    def close(self) -> None:
        """Finishes the work in hand."""
        with self._changed:
            self._open, thread = False, self._thread
            self._changed.notify()
        if thread:
            thread.join()

    def _work(self) -> None:
        while turn := self._next_turn():
            start = time.monotonic()
            self._run(turn)
            self._answer_and_gather({job for job, _ in turn}, time.monotonic() - start)

    def _answer_and_gather(self, jobs: Iterable[_Job], turn_seconds: float) -> None:
        with self._changed:
            expected = len(self._live())  # a lone client is all that is expected: it never waits
            for job in jobs:
                self._answer_if_whole(job)
            seconds = min(_MOST_SECONDS_TO_GATHER, turn_seconds)
            self._changed.wait_for(lambda: len(self._live()) >= expected, seconds)

    def _live(self) -> deque[_Job]:
        self._jobs = deque(job for job in self._jobs if not job.answer.done())
        return self._jobs

    def _next_turn(self) -> _Turn:
        with self._changed:
            self._changed.wait_for(lambda: self._live() or not self._open, _MOST_IDLE_SECONDS)
            if not self._jobs:
                self._thread = None
                return []
            first, turn, room = self._jobs[0], [], self._room
            alike = deque(job for job in self._jobs if job.signature == first.signature)
            while alike and room > 0:
                job = alike.popleft()
                turn.append((job, number := job.waiting.pop()))
                room -= characters(job.rows[number]) + 20  # even the shortest text has a cost
                if job.waiting:
                    alike.append(job)
            served = {job for job, _ in turn}
            self._jobs = deque(sorted(self._jobs, key=served.__contains__))
            return turn

    def _run(self, turn: _Turn) -> None:
        if not (turn := [(job, number) for job, number in turn if not job.answer.done()]):
            return
        _running.set(turn)
        try:
            result = turn[0][0].scorer.score_rows([job.rows[number] for job, number in turn])
        except _AbandonedError:
            self._run(turn)
            return
        except Exception as error:
            if len(turn) > 1:  # alone, only the row at fault fails
                for one in turn:
                    self._run([one])
                return
            job, number = turn[0]
            if isinstance(error, ValueError):
                error = ValueError(f"Could not score row {number}. {error}")
            with contextlib.suppress(InvalidStateError):
                job.answer.set_exception(error)
            return
        for (job, number), own in zip(turn, result.by_row(), strict=True):
            job.done[number] = own

    def _answer_if_whole(self, job: _Job) -> None:
        if len(job.done) == len(job.rows):
            parts = (job.done[number] for number in range(len(job.rows)))
            with contextlib.suppress(InvalidStateError):  # the client has gone
                job.answer.set_result(job.scorer.result_type.joined(parts, job.signature))
