"""Hands pages to the engine's process, which works while the build goes on."""

import atexit
import json
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mdx_checks.model.problem import Formula
from mdx_checks.running.cache import Cache
from mdx_checks.site.typeset.elements import own_css, own_html
from mdx_checks.site.typeset.prelude import prelude, stored_prelude


@dataclass(frozen=True)
class TypesetPage:
    """`html` has an entry for each formula. An error is an index and a plain-text message.

    A formula that only defines macros gives no HTML, and one that fails gives its TeX as code.
    """

    html: list[str]
    errors: list[tuple[int, str]]
    macro_errors: list[tuple[int, str]]
    css: str


class TypesetterError(Exception):
    """The engine did not start or did not finish. This says nothing about any formula."""


def _as_page(reply: dict[str, Any]) -> TypesetPage:
    errors, macro_errors = (list(map(tuple, reply[key])) for key in ("errors", "macroErrors"))
    html = list(map(own_html, reply["html"]))
    return TypesetPage(html, errors, macro_errors, own_css(reply["css"]))


class _Worker:
    """One engine process. It answers each line with a line, in order."""

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", Path(__file__).with_name("engine.py")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=1 << 20,
        )
        self._waiting: deque[Future[TypesetPage]] = deque()
        self.stopped = False
        threading.Thread(target=self._receive, daemon=True).start()
        atexit.register(self._kill)

    def send(self, request: object) -> Future[TypesetPage]:
        assert self._process.stdin
        future: Future[TypesetPage] = Future()
        future.set_running_or_notify_cancel()
        self._waiting.append(future)
        with suppress(OSError):  # `_receive` reports a dead engine
            self._process.stdin.write(json.dumps(request).encode() + b"\n")
            self._process.stdin.flush()
        return future

    def _receive(self) -> None:
        assert self._process.stdin and self._process.stdout
        reason = "it may have run out of memory (V8 cannot start under `ulimit -v`)"
        with suppress(ValueError):  # the engine died in the middle of a line
            for reply in map(json.loads, self._process.stdout):
                if isinstance(reply, str):
                    reason = reply
                    break
                self._waiting.popleft().set_result(_as_page(reply))
        self._kill()
        with _lock, suppress(OSError):
            self.stopped = True
            self._process.stdout.close()
            self._process.stdin.close()
        for future in self._waiting:
            future.set_exception(TypesetterError(f"MathJax stopped: {reason}"))

    def _kill(self) -> None:
        self._process.kill()
        self._process.wait()


_lock = threading.Lock()
_worker: _Worker | None = None


def _running_worker() -> _Worker:
    global _worker
    if _worker is None or _worker.stopped:
        _worker = _Worker()
    return _worker


def start_engine() -> None:
    """Ahead of the first page, so that MathJax loads while the maths core does."""
    with _lock:
        _running_worker()


def submit_page(
    formulas: Sequence[Formula],
    macros: Sequence[str] = (),
    packages: Sequence[str] = (),
    tags: str = "ams",
    cache: Cache | None = None,
) -> Future[TypesetPage]:
    """Start to typeset a page's formulas, given in reading order, under the site's settings.

    Macros, labels and equation numbers reach across the page, and no further.
    """
    request = {
        "prelude": stored_prelude(cache) if cache else prelude(),
        "macros": list(macros),
        "packages": list(packages),
        "tags": tags,
        "formulas": [(formula.tex, formula.display) for formula in formulas],
    }
    with _lock:
        return _running_worker().send(request)


def typeset_page(
    formulas: Sequence[Formula],
    macros: Sequence[str] = (),
    packages: Sequence[str] = (),
    tags: str = "ams",
) -> TypesetPage:
    """Like `submit_page`, but waits."""
    return submit_page(formulas, macros, packages, tags).result()
