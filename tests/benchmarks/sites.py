"""Times real processes on a site: `mkdocs`, with and without the plugin, and `mdx-checks`."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

COMMAND = Path(sys.executable).with_name("mdx-checks")
STATES = ("cold", "after one edit", "unchanged")
PLAIN = "markdown_extensions:\n  - pymdownx.arithmatex: {generic: true}\nplugins: [search]\n"
CHECKED = "plugins: [search, mdx_checks]\n"
# Registered first, so it runs last: by then the build has waited for its children.
MEASURED_MKDOCS = """
import atexit, resource, runpy
whose = resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN
atexit.register(lambda: print(sum(resource.getrusage(who).ru_maxrss for who in whose)))
runpy.run_module("mkdocs", run_name="__main__")
"""
RSS_UNITS_IN_A_MEGABYTE = 1 << (20 if sys.platform == "darwin" else 10)


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def timed(*command, cwd=None):
    """The wall time and output of a command, which must succeed."""
    start = time.perf_counter()
    run = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8")
    seconds = time.perf_counter() - start
    if run.returncode:
        sys.exit(f"{command[-1]} failed in {cwd}:\n{run.stdout[-3000:]}{run.stderr[-3000:]}")
    return seconds, run.stdout


def cpu_seconds(*command):
    """Of a command and all the processes that it has waited for."""
    before = os.times()
    timed(*command)
    after = os.times()
    return sum(after[2:4]) - sum(before[2:4])


class Site:
    def __init__(self, folder, pages, settings):
        self.folder = folder
        self.edits = 0
        (folder / "docs").mkdir(parents=True)
        (folder / "mkdocs.yml").write_text(f"site_name: Benchmark\ntheme: material\n{settings}")
        for number, page in enumerate(pages):
            (folder / "docs" / f"{number or 'index'}.md").write_text(page)

    def build(self):
        seconds, output = timed(sys.executable, "-c", MEASURED_MKDOCS, "build", cwd=self.folder)
        return Cost(seconds, int(output.split()[-1]) / RSS_UNITS_IN_A_MEGABYTE)

    def cold_build(self):
        for name in (".cache", "site"):
            shutil.rmtree(self.folder / name, ignore_errors=True)
        return self.build()

    def edit(self):
        """Adds a block that no build has seen."""
        self.edits += 1
        with (self.folder / "docs/index.md").open("a") as page:
            page.write(
                f"\n/// identity\n\n$$\n({self.edits} AB)^T = {self.edits} B^T A^T\n$$\n\n///\n"
            )

    def build_after_edit(self):
        self.edit()
        return self.build().seconds

    def command_seconds(self, name, state):
        if state == "cold":
            shutil.rmtree(self.folder / ".cache", ignore_errors=True)
        elif state == "after one edit":
            self.edit()
        return timed(COMMAND, name, "docs", cwd=self.folder)[0]

    @contextmanager
    def serving(self):
        """Gives a function that edits a page, and times the rebuild from when it is noticed."""
        with socket.create_server(("127.0.0.1", 0)) as free:
            address = f"127.0.0.1:{free.getsockname()[1]}"
        command = [sys.executable, "-m", "mkdocs", "serve", "--livereload", "-a", address]

        def wait_for(words):
            if not any(words in line for line in server.stderr):
                sys.exit(f"mkdocs serve ended before it said {words!r}")
            return time.perf_counter()

        def rebuild():
            self.edit()
            start = wait_for("Detected file changes")
            return wait_for("Reloading browsers") - start

        with subprocess.Popen(
            command, cwd=self.folder, stderr=subprocess.PIPE, encoding="utf-8"
        ) as server:
            try:
                wait_for("Serving on")
                yield rebuild
            finally:
                server.send_signal(signal.SIGINT)
