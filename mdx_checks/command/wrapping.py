"""From audit to gate: puts confirmed displays in `identity` blocks, by inserting lines only."""

import errno
import os
import re
import shutil
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from difflib import unified_diff
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import NamedTuple

from mdx_checks.command.checking import check_files
from mdx_checks.command.files import File
from mdx_checks.document.origins import Place, UnreadableError
from mdx_checks.document.source import Source
from mdx_checks.model.audited import DEFINITION, AuditedStep
from mdx_checks.report.findings import Finding, shown_path
from mdx_checks.report.suspects import AuditedPage
from mdx_checks.running.cache import Cache
from mdx_checks.running.project import Project

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_MARGIN = re.compile(r"[ \t>]*")
# What may share the last line with a display: punctuation, or its label.
_AFTER = re.compile(r"[\s.,;。，]*(?:\([\w:.-]+\)|\{#[^}]*\})?\s*")
_MARK = "\ufeff"


class Wrapping(NamedTuple):
    """One block to be. It takes the lines from `first` to `last`, counted from 0."""

    first: int
    last: int
    margin: str
    givens: tuple[str, ...]


class Wrapped(NamedTuple):
    """A file's text before and after, each with its own line endings and byte-order mark."""

    path: Path
    before: str
    after: str
    blocks: int

    def diff(self) -> str:
        name = shown_path(self.path)
        before, after = (_LINE.findall(text) for text in (self.before, self.after))
        return "".join(
            line if line[-1] in "\r\n" else f"{line}\n\\ No newline at end of file\n"
            for line in unified_diff(before, after, name, name)
        )

    def write(self) -> Finding | None:
        """Replace the file at one stroke, or say why that cannot be done."""
        try:
            _replace(self.path.resolve(), self.before.encode(), self.after.encode())
        except OSError as error:
            message = f"this file was left as it is: {error.strerror}"
            return Finding("unwritable-file", message, Place(self.path, 1, 1, ""))
        return None


def _replace(path: Path, before: bytes, after: bytes) -> None:
    if not os.access(path, os.W_OK):
        raise OSError(errno.EACCES, "it is read-only")
    with NamedTemporaryFile(dir=path.parent, prefix=".mdx-checks-", delete=False) as draft:
        try:
            draft.write(after)
            draft.flush()
            os.fsync(draft.fileno())
            draft.close()
            shutil.copymode(path, draft.name)
            if path.read_bytes() != before:
                raise OSError(errno.EBUSY, "it was edited during the audit")
            Path(draft.name).replace(path)
        finally:
            Path(draft.name).unlink(missing_ok=True)


def wrapped(
    path: Path, page: AuditedPage, project: Project, seed: int, cache_under: Callable[[Path], Cache]
) -> Wrapped | None:
    """The file with each block that `check` passes, and that breaks none of its other blocks."""
    wanted = list(_wrappings(page))
    if not wanted:
        return None

    def failures(chosen: Sequence[Wrapping]) -> Counter[tuple[str, str]]:
        source = Source.read(path, project.snippets_for(path), _plain(_inserted(typed, chosen)))
        file = File(path, project, source, source.scan(project.delimiters))
        found = Counter(
            (x.code, x.place.row) for x in check_files([file], seed, cache_under).findings
        )
        # A fence that the scanner takes for code would guard nothing.
        return found + Counter({("blocks", str(len(file.page.blocks) - len(chosen))): 1})

    try:
        typed = path.read_bytes().decode()
        if _plain(typed) != page.source.text:
            return None  # It has been edited since it was audited.
        known = failures([])
        kept = wanted if failures(wanted) <= known else []
        for wrapping in wanted if not kept else ():
            kept += [wrapping] * (failures([*kept, wrapping]) <= known)
    except (OSError, UnicodeError, UnreadableError):
        return None
    return Wrapped(path, typed, _inserted(typed, kept), len(kept)) if kept else None


def _plain(typed: str) -> str:
    return re.sub(r"\r\n?", "\n", typed.removeprefix(_MARK))


def _wrappings(page: AuditedPage) -> Iterator[Wrapping]:
    source = page.source
    passages: defaultdict[tuple[int, int], list[AuditedStep]] = defaultdict(list)
    for step in page.steps:
        if step.display:
            passages[step.passage].append(step)
    taken = [block.extent for block in source.scan().blocks]
    for (start, end), steps in passages.items():
        said = [step.assessment for step in steps]
        confirmed = [each for each in said if each.status == "confirmed"]
        if not confirmed or any(x not in confirmed and x.reason != DEFINITION for x in said):
            continue
        first, last = source.place(start), source.place(end)
        margin = first.row[: first.column - 1]
        stands_alone = _MARGIN.fullmatch(margin) and _AFTER.fullmatch(last.row, last.column - 1)
        if stands_alone and not any(a < end and start < b for a, b in taken):
            givens = [x for each in confirmed for x in each.presumed]
            givens += [ground.tex for each in confirmed for ground in each.grounds]
            yield Wrapping(first.line - 1, last.line - 1, margin, tuple(dict.fromkeys(givens)))


def _inserted(typed: str, wrappings: Sequence[Wrapping]) -> str:
    lines = _LINE.findall(typed.removeprefix(_MARK))
    usual = _ending(lines[0]) or "\n"
    for first, last, margin, givens in wrappings:
        ending = _ending(lines[first]) or usual
        rows = [f"{margin}/// identity", *(f"{margin}    given: ${tex}$" for tex in givens)]
        fence = f"{margin}///"
        lines[last] += fence + ending if _ending(lines[last]) else ending + fence
        lines[first] = ending.join([*rows, margin.rstrip(), lines[first]])
    return _MARK * typed.startswith(_MARK) + "".join(lines)


def _ending(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :]
