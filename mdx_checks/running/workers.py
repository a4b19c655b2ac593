"""Judges problems as they come, on every core once that would repay starting the processes."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

from mdx_checks.model.problem import Judgement, Problem
from mdx_checks.running.cache import Cache
from mdx_checks.running.cpu import cores

if TYPE_CHECKING:
    from concurrent.futures import Future

    from mdx_checks.running.pool import Pool

Progress = Callable[[int, int], None]
Task = TypeVar("Task")
Result = TypeVar("Result")

# Starting workers costs about half a second, so they are started only for this much work.
WORTHWHILE_SECONDS = 2.0
_SAMPLE_SECONDS = 0.2
_BATCH = 8


class _Batch(NamedTuple, Generic[Task, Result]):
    problems: Sequence[Task]
    future: "Future[list[Result]] | None"


class Ticket(NamedTuple, Generic[Task, Result]):
    """The first of some problems were judged at once, and the rest are with the pool."""

    judged: list[Result]
    batches: list[_Batch[Task, Result]]

    def is_ready(self) -> bool:
        return all(future is None or future.done() for _, future in self.batches)


class Crew(Generic[Task, Result]):
    """`job` answers one problem. It is a function of a module, so that a worker can import it.

    An `eager` crew starts its workers at once, for a caller that has other work to get on with.
    """

    def __init__(
        self,
        job: Callable[[Task, Cache], Result],
        cache: Cache,
        progress: Progress | None,
        batch: int = _BATCH,
        eager: bool = False,
    ) -> None:
        self._job, self._cache, self._progress, self._batch = job, cache, progress, batch
        self._eager = eager
        self._pool: Pool | None = None
        self._submitted = self._expected = self._done = 0
        self._seconds = 0.0

    def submit(self, problems: Sequence[Task], to_come: int) -> Ticket[Task, Result]:
        """`to_come` is about how many more problems will be submitted after these."""
        self._submitted += len(problems)
        self._expected = self._submitted + to_come
        judged: list[Result] = []
        while len(judged) < len(problems):
            if pool := self._pool or self._pool_if_worthwhile():
                starts = range(len(judged), len(problems), self._batch)
                batches = [problems[start : start + self._batch] for start in starts]
                return Ticket(
                    judged, [_Batch(batch, pool.submit(self._job, batch)) for batch in batches]
                )
            judged.append(self._judge_here(problems[len(judged)]))
        return Ticket(judged, [])

    def collect(self, ticket: Ticket[Task, Result]) -> list[Result]:
        judged = list(ticket.judged)
        for problems, future in ticket.batches:
            if future and not future.exception():
                judged += future.result()
                self._advance(len(problems))
            else:  # A worker was killed, or could not start: the verdicts are still owed.
                judged += map(self._judge_here, problems)
        return judged

    def close(self) -> None:
        if self._pool:
            self._pool.close()
        self._pool = None

    def _judge_here(self, problem: Task) -> Result:
        started = time.monotonic()
        judged = self._job(problem, self._cache)
        self._seconds += time.monotonic() - started
        self._advance(1)
        return judged

    def _advance(self, problems: int) -> None:
        self._done += problems
        if self._progress:
            self._progress(self._done, self._expected)

    def _pool_if_worthwhile(self) -> "Pool | None":
        left = self._expected - self._done
        is_long = self._seconds >= _SAMPLE_SECONDS and left > 1
        is_long = is_long and self._seconds * left >= WORTHWHILE_SECONDS * self._done
        if (is_long or self._eager) and cores() > 1:
            # Imported late: multiprocessing is slow to load.
            from mdx_checks.running.pool import Pool

            self._cache.save()
            with suppress(OSError, NotImplementedError):  # Some sandboxes have no semaphores.
                self._pool = Pool(cores(), self._cache.root)
        return self._pool


class Workers(Crew[Problem, Judgement]):
    def __init__(self, cache: Cache, progress: Progress | None = None) -> None:
        from mdx_checks.running.answers import judgement  # Imported late: it loads NumPy.

        super().__init__(judgement, cache, progress)
