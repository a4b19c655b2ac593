"""Processes that judge. They end with their parent, however it ends."""

import os
import signal
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context, parent_process
from pathlib import Path
from threading import Thread
from typing import TypeVar

from mdx_checks.running.cache import Cache
from mdx_checks.running.cpu import load_core_on_one_thread

# Windows refuses a larger pool.
MOST_WORKERS = 61

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")


class Pool:
    """The workers share verdicts through the cache under `root`."""

    def __init__(self, workers: int, root: Path | None) -> None:
        self._root = root
        # Forking is unsafe beside the threads of `mkdocs serve`.
        self._executor = ProcessPoolExecutor(
            min(workers, MOST_WORKERS), get_context("spawn"), _start_worker
        )

    def submit(
        self, job: Callable[[_Task, Cache], _Result], tasks: Sequence[_Task]
    ) -> Future[list[_Result]] | None:
        """None if no worker can be had."""
        # A new worker inherits this, so Ctrl-C cannot catch one halfway through its start.
        _hold_interrupts(True)
        try:
            return self._executor.submit(_run, job, tasks, self._root)
        except (BrokenProcessPool, OSError):
            return None
        finally:
            _hold_interrupts(False)

    def close(self) -> None:
        self._executor.shutdown(cancel_futures=True)


def _hold_interrupts(hold: bool) -> None:
    if hasattr(signal, "pthread_sigmask"):
        signal.pthread_sigmask(signal.SIG_BLOCK if hold else signal.SIG_UNBLOCK, [signal.SIGINT])


def _start_worker() -> None:
    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends a worker at once, and quietly.
    _hold_interrupts(False)
    Thread(target=end_with_parent, daemon=True).start()
    load_core_on_one_thread()


_cache_under = cache(Cache)


def _run(
    job: Callable[[_Task, Cache], _Result], tasks: Sequence[_Task], root: Path | None
) -> list[_Result]:
    store = _cache_under(root)
    results = [job(task, store) for task in tasks]
    store.save()
    return results
