"""Reads and checks Markdown files as their sites would, without building anything."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from mdx_checks.document.outcome import Outcome, failures_of
from mdx_checks.document.page import Page
from mdx_checks.document.scanner import scan
from mdx_checks.document.source import Source, UnreadableError, absolute
from mdx_checks.report.findings import Finding, in_order, locate, unreadable
from mdx_checks.running.cache import Cache
from mdx_checks.running.check import check
from mdx_checks.running.project import Project, Projects
from mdx_checks.running.workers import Progress, Workers

_SUFFIXES = (".md", ".markdown", ".mdown", ".mkdn", ".mkd")


class File(NamedTuple):
    path: Path
    project: Project
    source: Source
    page: Page


class Report(NamedTuple):
    outcomes: list[tuple[Outcome, Source]]
    findings: list[Finding]


def _read_file(path: Path, projects: Projects) -> File:
    path = absolute(path)
    project = projects.of(path)
    source = Source.read(path, project.snippets)
    return File(path, project, source, scan(source.text))


def page_showing(path: Path) -> File:
    """The file itself, or for a snippet that is no page, the first page that includes it."""
    projects = Projects()
    file = _read_file(path, projects)
    project = file.project
    if project.snippets is not None and project.docs_dir and not project.publishes(file.path):
        for other in filter(project.publishes, _markdown_files([project.docs_dir])):
            with suppress(UnreadableError):
                page = _read_file(other, projects)
                if file.path in page.source.included:
                    return page
    return file


def check_paths(
    paths: Iterable[Path], seed: int, use_cache: bool, progress: Progress | None = None
) -> Report:
    files, findings, projects = {}, [], Projects()
    for path in _markdown_files(paths):
        try:
            file = _read_file(path, projects)
            files[file.path] = file
        except UnreadableError as error:
            findings.append(unreadable(error))
    by_root = defaultdict(list)
    for file in _without_parts(list(files.values())):
        by_root[file.project.root].append(file)
    outcomes = []
    for root, group in by_root.items():
        cache = Cache(root if use_cache else None)
        workers = Workers(cache, progress)
        try:
            checked = _check_files(group, seed, workers)
        finally:
            workers.close()
            cache.save()
        for file, results in zip(group, checked, strict=True):
            outcomes += [(outcome, file.source) for outcome in results]
            findings += [locate(each, file.source) for each in failures_of(file.page, results)]
    return Report(outcomes, in_order(findings))


def _check_files(files: list[File], seed: int, workers: Workers) -> list[list[Outcome]]:
    to_come, started = sum(len(file.page.blocks) for file in files), []
    for file in files:
        to_come -= len(file.page.blocks)
        started.append(check(file.page, file.project.settings, seed, workers, to_come))
    return [each.outcomes() for each in started]


def _markdown_files(paths: Iterable[Path]) -> Iterator[Path]:
    """Links to folders are followed, as MkDocs follows them, but each only once."""
    seen = set()
    for path in paths:
        if not path.is_dir():
            yield path
        for folder, subfolders, names in os.walk(path, followlinks=True):
            real = Path(folder).resolve()
            if real in seen or "pyvenv.cfg" in names:
                subfolders.clear()
                continue
            seen.add(real)
            subfolders[:] = sorted(
                name for name in subfolders if name[0] != "." and name != "node_modules"
            )
            for name in sorted(names):
                if name[0] != "." and name.lower().endswith(_SUFFIXES):
                    yield Path(folder, name)


def _without_parts(files: list[File]) -> list[File]:
    """A snippet that is no page itself is checked where it is included, with the givens there."""
    parts = {path for file in files for path in file.source.included}
    parts -= {
        file.path for file in files if file.path in parts and file.project.publishes(file.path)
    }
    # Files that only include each other have no page to be checked in.
    hosted = {path for file in files if file.path not in parts for path in file.source.included}
    return [file for file in files if not (file.path in parts and file.path in hosted)]
