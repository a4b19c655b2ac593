"""From files to a report: their blocks are judged while MathJax reads their TeX."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from mdx_checks.command.files import File, read_pages
from mdx_checks.command.tex import TexCheck
from mdx_checks.document.outcome import Outcome, failures_of
from mdx_checks.report.findings import Finding, in_order, locate
from mdx_checks.report.machine import CheckedBlock
from mdx_checks.running.cache import Cache
from mdx_checks.running.cpu import load_core_on_one_thread
from mdx_checks.running.project import Projects
from mdx_checks.running.recall import PageMemory


class Report(NamedTuple):
    blocks: list[CheckedBlock]
    findings: list[Finding]


def check_paths(
    paths: Iterable[Path],
    projects: Projects,
    seed: int,
    use_cache: bool,
    progress: Callable[[int, int], None],
) -> Report:
    files, unread = read_pages(paths, projects)
    blocks, findings = check_files(files, seed, Cache if use_cache else _no_cache, progress)
    return Report(blocks, in_order(unread + findings))


def _no_cache(_root: Path) -> Cache:
    return Cache(None)


def check_files(
    files: Iterable[File],
    seed: int,
    cache_under: Callable[[Path], Cache],
    progress: Callable[[int, int], None] | None = None,
) -> Report:
    findings: list[Finding] = []
    by_root = defaultdict(list)
    for file in files:
        by_root[file.project.root].append(file)
    blocks = []
    for root, group in by_root.items():
        cache = cache_under(root)
        try:
            started = [TexCheck(file, cache) for file in group]
            judged = _judge(group, seed, cache, progress)
            for file, tex, outcomes in zip(group, started, judged, strict=True):
                rejected = tex.finish(outcomes)
                blocks += [
                    CheckedBlock(each, file.source, rejected[each.block]) for each in outcomes
                ]
                findings += [finding for some in rejected.values() for finding in some]
                findings += [locate(each, file.source) for each in failures_of(file.page, outcomes)]
        finally:
            cache.save()
    return Report(blocks, findings)


def _judge(
    files: list[File], seed: int, cache: Cache, progress: Callable[[int, int], None] | None
) -> list[list[Outcome]]:
    memories = [PageMemory(file.page, file.project.settings, seed, cache) for file in files]
    due = [pair for pair in zip(files, memories, strict=True) if pair[1].outcomes is None]
    if due:
        # Imported late: a run that finds every page in the cache needs no maths.
        load_core_on_one_thread()
        from mdx_checks.running.check import check
        from mdx_checks.running.workers import Workers

        to_come, started = sum(len(file.page.blocks) for file, _ in due), []
        with closing(Workers(cache, progress)) as workers:
            for file, _ in due:
                to_come -= len(file.page.blocks)
                started.append(check(file.page, file.project.settings, seed, workers, to_come))
            for (_, memory), each in zip(due, started, strict=True):
                memory.keep(each.outcomes())
    return [memory.outcomes or [] for memory in memories]
