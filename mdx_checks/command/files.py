"""Finds and reads the pages that a call names."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from mdx_checks.document import notebook
from mdx_checks.document.origins import UnreadableError, absolute
from mdx_checks.document.page import Page
from mdx_checks.document.source import Source
from mdx_checks.report.findings import Finding, unreadable
from mdx_checks.running.project import Project, Projects

MARKDOWN = (".md", ".markdown", ".mdown", ".mkdn", ".mkd")
_SUFFIXES = (*MARKDOWN, notebook.SUFFIX)


class File(NamedTuple):
    path: Path
    project: Project
    source: Source
    page: Page


def read_pages(paths: Iterable[Path], projects: Projects) -> tuple[list[File], list[Finding]]:
    """The files to check, and a finding for each that cannot be read."""
    files, findings = {}, []
    for path in find_pages(paths, projects):
        try:
            files[path] = _read_file(path, projects)
        except UnreadableError as error:
            findings.append(unreadable(error))
    return _without_parts(list(files.values())), findings


def page_showing(path: Path, projects: Projects) -> File:
    """The file itself, or for a snippet that is no page, the first page that includes it."""
    file = _read_file(absolute(path), projects)
    project = file.project
    if project.snippets is not None and project.docs_dir and not project.publishes(file.path):
        for other in filter(project.publishes, find_pages([project.docs_dir], projects)):
            with suppress(UnreadableError):
                page = _read_file(other, projects)
                if file.path in page.source.included:
                    return page
    return file


def find_pages(
    paths: Iterable[Path], projects: Projects, suffixes: tuple[str, ...] = _SUFFIXES
) -> Iterator[Path]:
    """What the site leaves out is left out, unless the call names that very file or folder."""
    for path in map(absolute, paths):
        if not path.is_dir():
            yield path
            continue
        asked_for = projects.of(path).leaves_out(path)
        for file in _walk(path, projects, suffixes):
            if asked_for or not projects.of(file).leaves_out(file):
                yield file


def _walk(top: Path, projects: Projects, suffixes: tuple[str, ...]) -> Iterator[Path]:
    """Links to folders are followed, as MkDocs follows them, but each only once."""

    def wanted(path: Path) -> bool:
        usual = path.name[0] != "." and path.name != "node_modules"
        return usual or projects.of(path).publishes(path)

    seen = set()
    for folder, subfolders, names in os.walk(top, followlinks=True):
        # A folder that the site leaves out may be linked to from one that it publishes.
        real = Path(folder).resolve(), projects.of(Path(folder)).leaves_out(Path(folder))
        if real in seen or "pyvenv.cfg" in names:
            subfolders.clear()
            continue
        seen.add(real)
        subfolders[:] = sorted(name for name in subfolders if wanted(Path(folder, name)))
        pages = (Path(folder, name) for name in sorted(names) if name.lower().endswith(suffixes))
        yield from filter(wanted, pages)


def _read_file(path: Path, projects: Projects) -> File:
    project = projects.of(path)
    source = Source.read(path, project.snippets_for(path))
    return File(path, project, source, source.scan(project.delimiters))


def _without_parts(files: list[File]) -> list[File]:
    """A snippet that is no page itself is checked where it is included, with the givens there."""
    parts = {path for file in files for path in file.source.included}
    parts -= {
        file.path for file in files if file.path in parts and file.project.publishes(file.path)
    }
    # Files that only include each other have no page to be checked in.
    hosted = {path for file in files if file.path not in parts for path in file.source.included}
    return [file for file in files if not (file.path in parts and file.path in hosted)]
