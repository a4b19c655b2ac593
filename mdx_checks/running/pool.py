"""Processes that judge. They end with their parent, however it ends."""

import atexit
import os
import signal
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context, parent_process
from pathlib import Path
from threading import Thread
from types import ModuleType
from typing import TypeVar

from mdx_checks.running.cache import Cache
from mdx_checks.running.cpu import load_core_on_one_thread

# Windows refuses a larger pool.
MOST_WORKERS = 61
_SECONDS_BETWEEN_SAVES = 0.5

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")


class Pool:
    """Workers start as they are needed, and share verdicts through the cache under `root`."""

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
        # A new worker would run the main script again, which may be one that builds the site.
        main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
        try:
            return self._executor.submit(_run, job, tasks, self._root)
        except (BrokenProcessPool, OSError):
            return None
        finally:
            sys.modules["__main__"] = main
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
    atexit.register(os._exit, 0)  # Runs last. The parent is waiting, so skip the tidying up.


class _Store(Cache):
    """A worker's cache. Saving it costs about as much as judging an easy block."""

    def __init__(self, root: Path | None) -> None:
        super().__init__(root)
        self._saved = time.monotonic()
        atexit.register(self.save)

    def save_if_due(self) -> None:
        if time.monotonic() > self._saved + _SECONDS_BETWEEN_SAVES:
            self.save()
            self._saved = time.monotonic()


_store_under = cache(_Store)


def _run(
    job: Callable[[_Task, Cache], _Result], tasks: Sequence[_Task], root: Path | None
) -> list[_Result]:
    store = _store_under(root)
    results = [job(task, store) for task in tasks]
    store.save_if_due()
    return results
