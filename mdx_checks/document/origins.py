"""Lines that remember the file and the place where they were typed."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from mdx_checks.document.notebook import NotebookError


class InCell(NamedTuple):
    """A line of a notebook as Jupyter shows it. Both count from 1, and all kinds of cell count."""

    cell: int
    line: int


class Origin(NamedTuple):
    path: Path
    line: int
    text: str
    in_cell: InCell | None = None


class Place(NamedTuple):
    """`line` and `column` count from 1, in characters. `row` is the line as it was typed.

    In a notebook, `line` is that of the JSON file, while `row` and `column` are those of the cell.
    """

    path: Path
    line: int
    column: int
    row: str
    in_cell: InCell | None = None


class UnreadableError(Exception):
    """A file cannot be opened, is not UTF-8, or is not the notebook that its name promises."""

    def __init__(
        self, path: Path, cause: OSError | UnicodeError | LookupError | NotebookError
    ) -> None:
        self.place = Place(path, 1, 1, "")
        self.hints: tuple[str, ...] = ()
        if isinstance(cause, UnicodeDecodeError):
            self.place = Place(path, cause.object.count(b"\n", 0, cause.start) + 1, 1, "")
            self.hints = ("save it again with the encoding UTF-8",)
            super().__init__("this file is not UTF-8")
        elif isinstance(cause, NotebookError):
            self.place = Place(path, cause.line, 1, "")
            self.hints = ("mend it until Jupyter opens it, or list it in `exclude_docs`",)
            super().__init__(f"this file is not a notebook: {cause}")
        else:
            super().__init__(f"this file cannot be read: {getattr(cause, 'strerror', cause)}")


def absolute(path: Path) -> Path:
    """With no `..`, but with its links kept: a page belongs to the site that links to it."""
    return Path(os.path.normpath(path.absolute()))


def read_text(path: Path, encoding: str = "utf-8-sig") -> str:
    try:
        return path.read_text(encoding=encoding)
    except (OSError, UnicodeError, LookupError) as error:
        raise UnreadableError(path, error) from error


def origins_of(path: Path, text: str) -> list[Origin]:
    return [Origin(path, number, line) for number, line in enumerate(text.split("\n"), 1)]


def matching_lines(before: Sequence[str], after: Sequence[str]) -> list[int]:
    """For each line of an edited text, the index of the line that it was, replaced or follows."""
    from difflib import SequenceMatcher

    old = [line.strip() for line in before]
    new = [line.strip() for line in after]
    for side in (old, new):
        while len(side) > 1 and not side[-1]:
            side.pop()
    cut = len(old) - len(new)
    if cut >= 0 and old[cut:] == new:
        indices = list(range(cut, len(old)))
    else:
        indices = []
        for _, start, end, first, last in SequenceMatcher(None, old, new).get_opcodes():
            indices += [max(min(start + step, end - 1), 0) for step in range(last - first)]
    return indices + indices[-1:] * (len(after) - len(indices))
