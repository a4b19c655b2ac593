"""Where the text of a page was typed: its own file, or a snippet that it includes."""

import os
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple, Self

SNIPPETS = "pymdownx.snippets"
_SNIPPET_SIGN = "8<-"


class Origin(NamedTuple):
    path: Path
    line: int
    text: str


class Place(NamedTuple):
    """`line` and `column` count from 1, in characters. `row` is the line as it was typed."""

    path: Path
    line: int
    column: int
    row: str


class UnreadableError(Exception):
    """A file cannot be opened, or is not UTF-8."""

    def __init__(self, path: Path, cause: OSError | UnicodeError | LookupError) -> None:
        self.place = Place(path, 1, 1, "")
        self.hints: tuple[str, ...] = ()
        if isinstance(cause, UnicodeDecodeError):
            self.place = Place(path, cause.object.count(b"\n", 0, cause.start) + 1, 1, "")
            self.hints = ("save it again with the encoding UTF-8",)
            super().__init__("this file is not UTF-8")
        else:
            super().__init__(f"this file cannot be read: {getattr(cause, 'strerror', cause)}")


def absolute(path: Path) -> Path:
    """With no `..`, but with its links kept: a page belongs to the site that links to it."""
    return Path(os.path.normpath(path.absolute()))


def read_origins(path: Path, encoding: str = "utf-8-sig") -> list[Origin]:
    try:
        return origins_of(path, path.read_text(encoding=encoding))
    except (OSError, UnicodeError, LookupError) as error:
        raise UnreadableError(path, error) from error


def origins_of(path: Path, text: str) -> list[Origin]:
    return [Origin(path, number, line) for number, line in enumerate(text.split("\n"), 1)]


class Source:
    """The lines of a page, each with its origin. `included` are the files of its snippets."""

    def __init__(self, lines: Sequence[str], origins: Sequence[Origin]) -> None:
        self.lines = lines
        self.origins = origins
        self.included: set[Path] = set()

    @classmethod
    def typed(cls, origins: Sequence[Origin]) -> Self:
        return cls([origin.text for origin in origins], origins)

    @classmethod
    def read(cls, path: Path, snippets: Mapping[str, Any] | None = None) -> Self:
        """Read a file; `snippets` are the options of `pymdownx.snippets`, if the site has it."""
        source = cls.typed(read_origins(path))
        if snippets is None or not (snippets.get("auto_append") or _SNIPPET_SIGN in source.text):
            return source
        # Imported late: it loads Python-Markdown, which takes longer than checking a page.
        from mdx_checks.document.snippets import include

        source = cls(*include(source.origins, snippets))
        source.included = {origin.path for origin in source.origins} - {path}
        return source

    @cached_property
    def text(self) -> str:
        return "\n".join(self.lines)

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate((len(line) + 1 for line in self.lines[:-1]), initial=0))

    def place(self, offset: int) -> Place:
        index = bisect_right(self._starts, offset) - 1
        line, origin = self.lines[index], self.origins[index]
        column = offset - self._starts[index]
        if line.strip() != origin.text.strip():
            return Place(origin.path, origin.line, column + 1, line)
        # A snippet is indented to suit the place that includes it.
        column += len(origin.text.rstrip()) - len(line.rstrip())
        return Place(origin.path, origin.line, max(column, 0) + 1, origin.text)

    def changed_to(self, lines: Sequence[str]) -> "Source":
        """The same page after a host has cut its front matter and plugins have edited it.

        A line that nobody typed takes the origin of the line that it replaced or follows.
        """
        from difflib import SequenceMatcher

        old = [line.strip() for line in self.lines]
        new = [line.strip() for line in lines]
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
        indices += indices[-1:] * (len(lines) - len(indices))
        return Source(lines, [self.origins[index] for index in indices])
