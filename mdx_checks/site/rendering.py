"""Judges and typesets pages while the host builds, and fills the slots left in their HTML.

A slot is an empty element that stands for a formula or a mark. Until it is filled, the typesetter
works in parallel, and search plugins meet neither TeX nor MathJax's bulky markup.
"""

import json
import re
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING

from mdx_checks.document.outcome import Failure
from mdx_checks.document.page import Page
from mdx_checks.document.source import Source
from mdx_checks.report.findings import Finding, in_order, locate
from mdx_checks.running.cache import Cache
from mdx_checks.running.cpu import load_core
from mdx_checks.site.draft import Draft, Rendered, Style
from mdx_checks.site.formulas import as_block
from mdx_checks.site.hosts import HostPage

if TYPE_CHECKING:
    from mdx_checks.running.check import Check
    from mdx_checks.running.workers import Workers

_SLOT = re.compile(r'<(span|div) data-mdx-slot="(\d{1,9})-(\d{1,9})"[^<>]*>[^<]*</\1>')


@dataclass(eq=False)
class Job:
    """One run of Markdown over one text: what is rendered is the very `page` that is judged."""

    number: int
    page: Page
    style: Style
    host: HostPage
    draft: Draft | None = None
    rendered: Rendered | None = None
    findings: list[Finding] = field(default_factory=list)

    @cached_property
    def name(self) -> str:
        return f"page {json.dumps(self.style)} {self.page.text}"

    @cached_property
    def _source(self) -> Source:
        return self.host.source(self.page.text)

    def locate(self, failure: Failure) -> Finding:
        return locate(failure, self._source)

    def slot(self, piece: int, tag: str, text: str = "") -> str:
        """Stands for one of `Rendered.pieces`; `text` is for whatever reads the page unfilled."""
        return f'<{tag} data-mdx-slot="{self.number}-{piece}">{escape(text)}</{tag}>'


class Renderer:
    """Lasts for one build. `seconds` is how long the host has waited for it.

    The host may keep `pages_left` up to date, so that a long build is known for one early.
    """

    def __init__(self, cache: Cache) -> None:
        self.cache = cache
        self.jobs: list[Job] = []
        self.seconds = 0.0
        self.pages_left = 0
        self._blocks = 0
        self._workers: Workers | None = None
        self._checks: dict[Job, Check] = {}
        self._by_path: defaultdict[Path | None, list[Job]] = defaultdict(list)

    def add(self, page: Page, style: Style, host: HostPage) -> Job:
        job = Job(len(self.jobs), page, style, host)
        self.jobs.append(job)
        self._by_path[host.path].append(job)
        return job

    def start(self, job: Job) -> None:
        """Begin work on a page, once all the faults of its Markdown are known."""
        with self._timed():
            sound = not (job.page.faults or any(block.faults for block in job.page.blocks))
            if sound and (stored := self.cache.get(job.name)):
                job.rendered = Rendered(*stored)
            else:
                self._check(job)
            self._feed_typesetter()

    def _check(self, job: Job) -> None:
        load_core()
        # Imported late: a build that finds every page in the cache never loads NumPy.
        from mdx_checks.running.check import check
        from mdx_checks.running.workers import Workers

        self._workers = self._workers or Workers(self.cache)
        self._blocks += len(job.page.blocks)
        to_come = self._blocks * self.pages_left // len(self.jobs)
        self._checks[job] = check(job.page, job.style.settings, 0, self._workers, to_come)

    def _feed_typesetter(self) -> None:
        while self._checks:
            job, check = next(iter(self._checks.items()))
            if not check.is_ready():
                return
            self._draft(job)

    def _draft(self, job: Job) -> Draft:
        if job.draft is None:
            if job not in self._checks:  # Its conversion was cut short.
                self._check(job)
            outcomes = self._checks.pop(job).outcomes()
            config_file = job.host.config_file or Path("<settings>")
            job.draft = Draft(job.page, job.style, outcomes, job.locate, config_file)
        return job.draft

    def finish(self, job: Job) -> Rendered:
        if job.rendered is None:
            with self._timed():
                draft = self._draft(job)
                self._feed_typesetter()
                (job.rendered, job.findings), job.draft = draft.finish(), None
                if not job.findings:
                    self.cache.put(job.name, job.rendered)
        return job.rendered

    def close(self) -> None:
        """End the workers, and store what has been found."""
        if self._workers:
            self._workers.close()
        self.cache.save()

    def fill(self, html: str) -> tuple[str, list[Job]]:
        """The HTML with its slots filled, and the jobs that they came from."""
        used: dict[Job, None] = {}

        def piece(slot: re.Match[str]) -> str:
            number, index = int(slot[2]), int(slot[3])
            if number >= len(self.jobs) or index >= len(self.finish(self.jobs[number]).pieces):
                return slot[0]  # The author's own HTML, which only looks like a slot.
            job = self.jobs[number]
            pieces, _, _, preamble = self.finish(job)
            if job in used:
                preamble = ""
            used[job] = None
            return preamble + (as_block(pieces[index]) if slot[1] == "div" else pieces[index])

        return _SLOT.sub(piece, html), list(used)

    def jobs_of(self, path: Path | None) -> list[Job]:
        return self._by_path[path]

    def findings(self, jobs: Iterable[Job]) -> list[Finding]:
        found = []
        for job in jobs:
            self.finish(job)
            found += job.findings
        return in_order(found)

    def css(self, jobs: list[Job]) -> str:
        return "".join(dict.fromkeys(self.finish(job).css for job in jobs))

    @contextmanager
    def _timed(self) -> Iterator[None]:
        started = time.monotonic()
        yield
        self.seconds += time.monotonic() - started
