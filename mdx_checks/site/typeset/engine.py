"""The typesetting process: MathJax in V8, answering each line of JSON with another.

It is a process of its own so that it never waits for the build's interpreter lock, and so that
V8, which aborts when it cannot get memory, cannot take the build down with it.
"""

import json
import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from py_mini_racer import MiniRacer

HERE = Path(__file__).parent
SCRIPTS = (
    *("boot", "speed", "limits", "safety", "packages", "numbering"),
    *("habits", "katex", "parser", "render", "page"),
)
V8_FLAGS = (
    "--single-threaded",
    # Over a build of a few seconds, V8's top compiler costs more time than it saves.
    "--no-turbofan",
    "--min-semi-space-size=32",
    # MathJax's shared methods meet some thirty classes of node.
    "--max-valid-polymorphic-map-count=32",
)
# A last resort. The limits that authors meet are counted in js/limits.js.
SECONDS_FOR_A_PAGE = 300


def start(scripts: tuple[str, ...] = SCRIPTS) -> "MiniRacer":
    """An engine in which `typesetPage` is defined. The caller closes it."""
    from py_mini_racer import MiniRacer, init_mini_racer  # here, so that a failure is reported

    mathjax = HERE / "mathjax"
    sources = {
        f"/{file.relative_to(mathjax).as_posix()}": file.read_text(encoding="utf-8")
        for file in mathjax.rglob("*.js")
    }
    if not sources:
        raise FileNotFoundError(f"{mathjax} is missing; install mdx-checks again")
    page_css = (HERE / "page.css").read_text(encoding="utf-8")
    init_mini_racer(flags=V8_FLAGS, ignore_duplicate_init=True)
    engine = MiniRacer()
    engine.eval(f"const SOURCES = {json.dumps(sources)}, PAGE_CSS = {json.dumps(page_css)};")
    for name in scripts:
        engine.eval((HERE / "js" / f"{name}.js").read_text(encoding="utf-8"))
    return engine


def _read(requests: SimpleQueue[bytes]) -> None:
    for line in sys.stdin.buffer:
        requests.put(line)
    os._exit(0)  # the build has ended, however it ended


def _write(reply: str) -> None:
    sys.stdout.buffer.write(reply.encode() + b"\n")
    sys.stdout.buffer.flush()


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Reading and writing have threads of their own, so that a full pipe holds nobody up.
    requests: SimpleQueue[bytes] = SimpleQueue()
    writer = ThreadPoolExecutor(1)
    try:
        engine = start()
        # Not sooner: on Windows, a library cannot load while a thread waits on standard input.
        threading.Thread(target=_read, args=(requests,), daemon=True).start()
        while True:
            call = f"JSON.stringify(typesetPage({requests.get().decode()}))"
            writer.submit(_write, str(engine.eval(call, timeout_sec=SECONDS_FOR_A_PAGE)))
    except Exception as error:
        writer.submit(_write, json.dumps(str(error))).result()
        os._exit(1)


if __name__ == "__main__":
    _serve()
