"""Judges many problems, on every core once that would repay starting the processes."""

import os
import signal
import time
from collections.abc import Callable, Generator, Iterator, Sequence

from mdx_checks.problem import Judgement, Problem

Progress = Callable[[int, int], None]

# Starting workers costs about half a second, so they are started only for this much work.
WORTHWHILE_SECONDS = 2.0
_SAMPLE_SECONDS = 0.2
_CHUNK = 8
_BLAS_THREADS = ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def use_one_blas_thread() -> None:
    """Before NumPy loads: its matrices here are tiny, and starting threads doubles its import."""
    for name in _BLAS_THREADS:
        os.environ.setdefault(name, "1")


def cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _judge(problem: Problem) -> Judgement:
    # Imported late, so that a worker can limit BLAS before NumPy loads.
    from mdx_checks.judging.judge import judge

    return judge(problem)


def judge_all(problems: Sequence[Problem], workers: int) -> Generator[Judgement, None, None]:
    """The judgements in order, made by at most `workers` processes."""
    started = 0.0
    for done, problem in enumerate(problems):
        if done == 1:  # The first one paid for the imports.
            started = time.monotonic()
        elif done > 1 and workers > 1:
            spent = time.monotonic() - started
            to_come = spent / (done - 1) * (len(problems) - done)
            if spent >= _SAMPLE_SECONDS and to_come >= WORTHWHILE_SECONDS:
                yield from judge_in_pool(problems[done:], workers)
                return
        yield _judge(problem)


def judge_in_pool(problems: Sequence[Problem], workers: int) -> Iterator[Judgement]:
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import get_context

    done = 0
    chunk = max(1, min(_CHUNK, len(problems) // (4 * workers)))
    try:
        # Forking is unsafe beside the threads of `mkdocs serve`.
        pool = ProcessPoolExecutor(workers, get_context("spawn"), _start_worker)
        try:
            # Workers inherit this, so Ctrl-C cannot catch one halfway through its start.
            _hold_interrupts(True)
            try:
                judgements = pool.map(_judge, problems, chunksize=chunk)
            finally:
                _hold_interrupts(False)
            for judgement in judgements:
                done += 1
                yield judgement
        finally:
            pool.shutdown(cancel_futures=True)
    except (BrokenProcessPool, OSError, NotImplementedError):
        # A worker was killed, or this machine allows none: the verdicts are still owed.
        yield from map(_judge, problems[done:])


def _hold_interrupts(hold: bool) -> None:
    if hasattr(signal, "pthread_sigmask"):
        signal.pthread_sigmask(signal.SIG_BLOCK if hold else signal.SIG_UNBLOCK, [signal.SIGINT])


def _start_worker() -> None:
    from multiprocessing import parent_process
    from threading import Thread

    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    use_one_blas_thread()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends a worker at once, and quietly.
    _hold_interrupts(False)
    Thread(target=end_with_parent, daemon=True).start()
