"""Judges and typesets pages while the host builds, and fills the slots left in their HTML."""

import json
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from mdx_checks.document.outcome import Failure
from mdx_checks.document.page import Page
from mdx_checks.document.source import Source
from mdx_checks.report.findings import Finding, in_order, locate
from mdx_checks.running.aside import CheckAside, PageWorkers
from mdx_checks.running.cache import Cache, unpacked
from mdx_checks.running.cpu import load_core
from mdx_checks.running.workers import Workers
from mdx_checks.site.draft import Draft, Rendered, Style
from mdx_checks.site.formulas import as_block
from mdx_checks.site.hosts import HostPage
from mdx_checks.site.output.labels import Guest
from mdx_checks.site.output.slots import SLOT
from mdx_checks.site.typeset.worker import start_engine

if TYPE_CHECKING:
    from mdx_checks.running.check import Check

# A page with more blocks than these is worth sharing out among the workers.
_MOST_BLOCKS_ASIDE = 64
_CSS_RULE = re.compile(r"[^{}]++\{(?:[^{}]++|\{[^{}]*+\})*+\}")


@dataclass(eq=False)
class Job:
    """One run of Markdown over one text: what is rendered is the very `page` that is judged."""

    number: int
    page: Page
    style: Style
    host: HostPage
    draft: Draft | None = None
    rendered: Rendered | None = None
    # The same as the cache holds it, in a thirtieth of the memory.
    packed: bytes | None = None
    # None until it is finished.
    steps: int | None = None
    findings: list[Finding] = field(default_factory=list)

    @cached_property
    def name(self) -> str:
        return f"page {json.dumps(self.style)} {self.page.text}"

    @cached_property
    def _source(self) -> Source:
        return self.host.source(self.page.text)

    def locate(self, failure: Failure) -> Finding:
        return locate(failure, self._source)


class Renderer:
    """Lasts for one build. `seconds` is how long the host has waited for it.

    The host may keep `pages_left` up to date, so that a long build is known for one early. With
    `host_is_busy`, it has enough to do while a worker starts, and so judges nothing itself.
    """

    def __init__(self, cache: Cache) -> None:
        self.cache = cache
        self.jobs: list[Job] = []
        self.seconds = 0.0
        self.pages_left = 0
        self.host_is_busy = False
        self._blocks = 0
        self._page_workers = PageWorkers(cache)
        self._workers: Workers | None = None
        self._checks: dict[Job, Check | CheckAside] = {}
        self._by_path: defaultdict[Path | None, list[Job]] = defaultdict(list)

    def add(self, page: Page, style: Style, host: HostPage) -> Job:
        job = Job(len(self.jobs), page, style, host)
        self.jobs.append(job)
        self._by_path[host.path].append(job)
        return job

    def start(self, job: Job) -> None:
        """Begin work on a page, once all the faults of its Markdown are known."""
        with self._timed():
            job.packed = self.cache.packed(job.name) if job.page.is_sound else None
            if not job.packed:
                self._check(job)
            self._feed_typesetter()

    def _check(self, job: Job) -> None:
        if job.style.settings.typeset and job.page.maths:
            start_engine()
        if len(job.page.blocks) <= (_MOST_BLOCKS_ASIDE if self.host_is_busy else 0):
            self._checks[job] = CheckAside(job.page, job.style.settings, self._page_workers)
            return
        load_core()
        # Imported late: a build that finds every page in the cache never loads NumPy.
        from mdx_checks.running.check import check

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
            job.draft = Draft(job.page, job.style, outcomes, job.locate, config_file, self.cache)
        return job.draft

    def finish(self, job: Job) -> Rendered:
        if job.rendered is None:
            with self._timed():
                self._feed_typesetter()
                job.rendered = Rendered(*unpacked(job.packed)) if job.packed else self._render(job)
                job.steps = job.rendered.steps
        return job.rendered

    def _render(self, job: Job) -> Rendered:
        draft = self._draft(job)
        self._feed_typesetter()
        (rendered, job.findings), job.draft = draft.finish(), None
        if not job.findings:
            self.cache.put(job.name, rendered)
            job.packed = self.cache.packed(job.name)
        return rendered

    def put_away(self, jobs: Iterable[Job]) -> None:
        """Free the HTML of pages that have been written. It comes back if it is asked for."""
        for job in jobs:
            if job.packed:
                job.rendered = None

    def close(self) -> None:
        """End the workers, and store what has been found."""
        self._page_workers.close()
        if self._workers:
            self._workers.close()
        self.cache.save()

    def fill(
        self, html: str, home: Callable[[Job], str | None] = lambda _: None
    ) -> tuple[str, list[Job]]:
        """The HTML with its slots filled, and the jobs that they came from.

        `home` gives the URL of a job's own page, if this is another.
        """
        slots: list[tuple[re.Match[str], Job]] = []
        shown: defaultdict[Job, list[str]] = defaultdict(list)
        for slot in SLOT.finditer(html):
            number, index = int(slot["job"]), int(slot["piece"])
            known = self.finish(self.jobs[number]).pieces if number < len(self.jobs) else []
            if index < len(known):  # Or else the author's own HTML only looks like a slot.
                slots.append((slot, self.jobs[number]))
                shown[self.jobs[number]].append(known[index])
        for number, (job, pieces) in enumerate(shown.items(), 1):
            if (url := home(job)) is not None:
                pieces[:] = map(Guest(number, pieces, url).moved, pieces)
        pieces_left = {job: iter(pieces) for job, pieces in shown.items()}
        preambles = {job: self.finish(job).preamble for job in shown}
        parts, done = [], 0
        for slot, job in slots:
            piece = next(pieces_left[job])
            parts += [html[done : slot.start()], preambles.pop(job, "")]
            parts.append(as_block(piece) if slot["tag"] == "div" else piece)
            done = slot.end()
        return "".join([*parts, html[done:]]), list(shown)

    def jobs_of(self, path: Path | None) -> list[Job]:
        return self._by_path[path]

    def findings(self, jobs: Iterable[Job]) -> list[Finding]:
        found = []
        for job in jobs:
            if job.steps is None:
                self.finish(job)
            found += job.findings
        return in_order(found)

    def css(self, jobs: list[Job]) -> str:
        sheets = "".join(self.finish(job).css for job in jobs)
        if len(jobs) == 1:
            return sheets
        # Of equal rules the last is kept, since it is the one that counts.
        return "".join(reversed(dict.fromkeys(reversed(_CSS_RULE.findall(sheets)))))

    @contextmanager
    def _timed(self) -> Iterator[None]:
        started = time.monotonic()
        yield
        self.seconds += time.monotonic() - started
