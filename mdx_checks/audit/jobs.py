"""Gets pages audited: from the cache if they are unchanged, and otherwise on every core."""

import json
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import NamedTuple

from mdx_checks.document.source import Source
from mdx_checks.model.audited import Assessment, AuditedStep
from mdx_checks.model.settings import Settings
from mdx_checks.running.cache import Cache
from mdx_checks.running.cpu import load_core_on_one_thread
from mdx_checks.running.records import from_json, to_json

Steps = tuple[AuditedStep, ...]


class Assignment(NamedTuple):
    source: Source
    settings: Settings
    seed: int

    @property
    def name(self) -> str:
        kind = self.source.origins[0].path.suffix
        return f"audit {json.dumps([kind, self.settings, self.seed])} {self.source.text}"


def audit_all(
    jobs: Sequence[Assignment], cache: Cache, progress: Callable[[int, int], None] | None
) -> list[Steps]:
    stored = [cache.get(job.name) for job in jobs]
    due = [job for job, known in zip(jobs, stored, strict=True) if known is None]
    fresh = iter(_audit_afresh(due, cache, progress) if due else ())
    return [next(fresh) if known is None else from_json(known) for known in stored]


def _audit_afresh(
    jobs: list[Assignment], cache: Cache, progress: Callable[[int, int], None] | None
) -> list[Steps]:
    # Imported late: a run that finds every page in the cache needs no maths.
    load_core_on_one_thread()
    from mdx_checks.running.workers import Crew

    with closing(Crew(audit_page, cache, progress, batch=1)) as crew:
        return crew.collect(crew.submit(jobs, to_come=0))


def audit_page(job: Assignment, cache: Cache) -> Steps:
    from mdx_checks.audit.examiner import Examiner
    from mdx_checks.audit.manuscript import manuscript_of
    from mdx_checks.audit.trying import Trier

    trier = Trier(cache, job.settings.layout, job.seed)
    try:
        steps = tuple(Examiner(manuscript_of(job.source, job.settings.macros), trier).steps())
    except Exception as error:
        # A fault of the checker costs this page, and leaves the others to be audited.
        message = f"the checker failed on this page ({type(error).__name__}: {error})"
        said = Assessment("unread", f"unjudged: {message}", f"{message}; please report it")
        return (AuditedStep((0, 0), (0, 0), (0, 0), False, said),)
    cache.put(job.name, to_json(steps))
    return steps
