"""What `mdx-checks audit` does."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from mdx_checks.audit import tex_files
from mdx_checks.audit.jobs import Assignment, audit_all
from mdx_checks.command.commands import FAILED, PASSED, paths_or_site
from mdx_checks.command.files import MARKDOWN, find_pages
from mdx_checks.command.wrapping import Wrapped, wrapped
from mdx_checks.document import notebook
from mdx_checks.document.origins import UnreadableError
from mdx_checks.document.source import Source
from mdx_checks.report import suspects
from mdx_checks.report.findings import Finding, counted, in_order, unreadable
from mdx_checks.report.suspects import AuditedPage
from mdx_checks.report.terminal import ProgressLine
from mdx_checks.running.cache import Cache
from mdx_checks.running.project import Projects

_SUFFIXES = (*MARKDOWN, ".qmd", ".rmd", ".myst", notebook.SUFFIX, tex_files.SUFFIX)


class Request(NamedTuple):
    form: str = "text"
    seed: int = 0
    use_cache: bool = True
    wrap: Literal["write", "diff"] | None = None


def run_audit(paths: Sequence[Path], projects: Projects, request: Request) -> int:
    sources, errors = read_sources(paths_or_site(paths, projects), projects)
    caches: dict[Path, Cache] = {}

    def cache_under(root: Path) -> Cache:
        return caches.setdefault(root, Cache(root if request.use_cache else None))

    def audit(sources: dict[Path, Source]) -> dict[Path, AuditedPage]:
        by_root = defaultdict(list)
        pages: dict[Path, AuditedPage] = {}
        for path in sources:
            by_root[projects.of(path).root].append(path)
        for root, group in by_root.items():
            jobs = [Assignment(sources[x], projects.of(x).settings, request.seed) for x in group]
            try:
                found = audit_all(jobs, cache_under(root), ProgressLine(sys.stderr, "files"))
            finally:
                cache_under(root).save()
            pages |= {
                x: AuditedPage(sources[x], steps) for x, steps in zip(group, found, strict=True)
            }
        return pages

    pages = audit(sources)
    changes = [
        change
        for path, page in pages.items()
        if request.wrap and path.suffix.lower() in MARKDOWN
        if (change := wrapped(path, page, projects.of(path), request.seed, cache_under))
    ]
    if request.wrap == "write":
        refusals = {change.path: change.write() for change in changes}
        errors += filter(None, refusals.values())
        changes = [change for change in changes if not refusals[change.path]]
        # Lines have moved, and the report must point at where they are now.
        pages |= audit(read_sources([change.path for change in changes], projects)[0])
    _report(list(pages.values()), errors, changes, request)
    return FAILED if suspects.suspects_of(pages.values()) else PASSED


def read_sources(
    paths: Iterable[Path], projects: Projects
) -> tuple[dict[Path, Source], list[Finding]]:
    """A `.tex` file that another inputs is read there, with the macros and facts before it."""
    sources, errors = {}, []
    for path in find_pages(paths, projects, _SUFFIXES):
        try:
            if path.suffix.lower() == tex_files.SUFFIX:
                sources[path], skipped = tex_files.read_tex(path)
                errors += skipped
            else:
                sources[path] = Source.read(path)
        except UnreadableError as error:
            errors.append(error)
    for path in list(sources):
        for part in sources[path].included if path in sources else ():
            sources.pop(part, None)
    return sources, in_order(map(unreadable, errors))


def _report(
    pages: list[AuditedPage], errors: list[Finding], changes: list[Wrapped], request: Request
) -> None:
    diff = "".join(change.diff() for change in changes) if request.wrap == "diff" else ""
    blocks = sum(change.blocks for change in changes)
    if request.form == "json":
        more = {"blocks": blocks, "diff": diff} if request.wrap else {}
        print(suspects.audit_as_json(pages, errors, **more))
        return
    # A patch must stand alone, so that it can be piped.
    stream = sys.stderr if request.wrap == "diff" else sys.stdout
    sys.stdout.write(diff)
    write = suspects.write_annotations if request.form == "github" else suspects.write_text
    write(pages, errors, stream)
    if request.wrap:
        verb = "Wrote" if request.wrap == "write" else "Would write"
        print(f"{verb} {counted(blocks, 'block')} in {counted(len(changes), 'file')}", file=stream)
