"""Where the text of a page was typed: its own file, a snippet, or the cells of a notebook."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, Self

from mdx_checks.document import notebook
from mdx_checks.document.delimiters import ALL_DELIMITERS, Delimiters
from mdx_checks.document.origins import (
    InCell,
    Origin,
    Place,
    UnreadableError,
    matching_lines,
    origins_of,
    read_text,
)
from mdx_checks.document.page import Page
from mdx_checks.document.scanner import scan

__all__ = ["SNIPPETS", "Place", "Source", "UnreadableError", "is_notebook"]

SNIPPETS = "pymdownx.snippets"
_SNIPPET_SIGN = "8<-"
# Results are stored by a page's text, so the text has to show where each cell ends.
_END_OF_CELL = ("", "<!-- end of cell -->")


def is_notebook(path: Path) -> bool:
    return path.suffix.lower() == notebook.SUFFIX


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
    def read(
        cls, path: Path, snippets: Mapping[str, Any] | None = None, text: str | None = None
    ) -> Self:
        """Read Markdown, or the Markdown cells of a notebook.

        `snippets` are the options of `pymdownx.snippets`, if the site has it. With `text`, the
        file is read as if it held that.
        """
        text = read_text(path) if text is None else text
        if is_notebook(path):
            return cls.typed(_notebook_origins(path, text))
        origins = origins_of(path, text)
        if snippets is None or not (snippets.get("auto_append") or _SNIPPET_SIGN in text):
            return cls.typed(origins)
        # Imported late: it loads Python-Markdown, which takes longer than checking a page.
        from mdx_checks.document.snippets import include

        lines, origins, files = include(origins, snippets)
        source = cls(lines, origins)
        source.included = files - {path}
        return source

    @cached_property
    def text(self) -> str:
        return "\n".join(self.lines)

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate((len(line) + 1 for line in self.lines[:-1]), initial=0))

    def scan(self, delimiters: Delimiters = ALL_DELIMITERS) -> Page:
        return self._scan_cells() if self.origins[0].in_cell else scan(self.text, delimiters)

    def _scan_cells(self) -> Page:
        """A notebook is one page, but what a cell leaves open hides nothing in the next."""
        cuts = [
            self._starts[index]
            for index, (above, origin) in enumerate(pairwise(self.origins), 1)
            if above.in_cell and origin.in_cell and above.in_cell.cell != origin.in_cell.cell
        ]
        page = Page(self.text)
        for start, end in pairwise([0, *cuts, len(self.text) + 1]):
            # One blank line in place of the cells above keeps the offsets those of the whole.
            above = "\n".rjust(start) if start else ""
            cell = scan(above + self.text[start : end - 1])
            page.maths += cell.maths
            page.outline += cell.outline
            # Outside blocks, a notebook's maths is for its own typesetter to judge.
            page.faults += [fault for fault in cell.faults if fault.code != "stray-delimiter"]
        return page

    def place(self, offset: int) -> Place:
        index = bisect_right(self._starts, offset) - 1
        line, origin = self.lines[index], self.origins[index]
        column = offset - self._starts[index]
        if line.strip() == origin.text.strip():
            # A snippet is indented to suit the place that includes it.
            column = max(column + len(origin.text.rstrip()) - len(line.rstrip()), 0)
            line = origin.text
        return Place(origin.path, origin.line, column + 1, line, origin.in_cell)

    def changed_to(self, lines: Sequence[str]) -> "Source":
        """The same page after a host has cut its front matter and plugins have edited it."""
        return Source(lines, [self.origins[index] for index in matching_lines(self.lines, lines)])


def _notebook_origins(path: Path, text: str) -> list[Origin]:
    try:
        cells = notebook.markdown_cells(text)
    except notebook.NotebookError as error:
        raise UnreadableError(path, error) from error
    origins: list[Origin] = []
    for number, rows in cells:
        for index, (line, row) in enumerate(rows, 1):
            origins.append(Origin(path, line, row, InCell(number, index)))
        last = origins[-1]
        origins += [last._replace(text=row) for row in _END_OF_CELL]
    return origins or origins_of(path, "")
