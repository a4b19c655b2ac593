"""The Markdown cells of a Jupyter notebook, with the line of the file that holds each row.

Nothing is run, and code cells and their outputs are not read.
"""

import json
import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import Any, NamedTuple

SUFFIX = ".ipynb"
# The last is only in format 3.
_KINDS = ("markdown", "code", "raw", "heading")
_SOURCE_KEY = re.compile(r'"source"\s*:\s*')
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"')
_LINE_END = re.compile(r"\r\n?|\n")


class NotebookError(Exception):
    def __init__(self, reason: str, line: int = 1) -> None:
        super().__init__(reason)
        self.line = line


class Row(NamedTuple):
    line: int
    text: str


class Cell(NamedTuple):
    """`number` counts all kinds of cell, from 1."""

    number: int
    rows: list[Row]


def markdown_cells(text: str) -> list[Cell]:
    """`text` is the whole of an `.ipynb` file."""
    line_ends = [end.start() for end in re.finditer("\n", text)]
    # The JSON reader keeps no positions, so each cell's source is looked up again, in order.
    sources, found = _sources(text), []
    for number, cell in enumerate(_cells(text), 1):
        kind, source = cell.get("cell_type"), cell.get("source")
        if kind not in _KINDS:
            raise NotebookError(f"the `cell_type` of cell {number} is not markdown, code or raw")
        if kind != "markdown" or not source:
            continue
        pieces = source if isinstance(source, list) else [source]
        if not all(isinstance(piece, str) for piece in pieces):
            raise NotebookError(f"the source of cell {number} is not text")
        starts = next((starts for value, starts in sources if value == source), [0] * len(pieces))
        lines = [bisect_left(line_ends, start) + 1 for start in starts]
        found.append(Cell(number, _rows(pieces, lines)))
    return found


def _cells(text: str) -> list[dict[str, Any]]:
    try:
        notebook = json.loads(text) if text.strip() else {"cells": []}
    except json.JSONDecodeError as error:
        raise NotebookError(f"its JSON is broken ({error.msg})", error.lineno) from error
    except (RecursionError, ValueError) as error:
        raise NotebookError("its JSON is past Python's limits") from error
    match notebook:
        # The second form is that of format 3, which Jupyter still opens.
        case {"cells": list(cells)} | {"worksheets": [{"cells": list(cells)}]}:
            if all(isinstance(cell, dict) for cell in cells):
                return cells
    raise NotebookError("it has no list of cells")


def _sources(text: str) -> Iterator[tuple[object, list[int]]]:
    """Each value that has the key `source`, and the offsets of its strings."""
    decoder, end = json.JSONDecoder(), 0
    while key := _SOURCE_KEY.search(text, end):
        try:
            value, end = decoder.raw_decode(text, key.end())
        except ValueError:  # No key, but the word at the end of a string.
            end = key.end()
        else:
            yield value, [string.start() for string in _STRING.finditer(text, key.end(), end)]


def _rows(pieces: list[str], lines: list[int]) -> list[Row]:
    """Jupyter writes one piece for each row, but other programs cut the text anywhere."""
    rows: list[tuple[int, list[str]]] = [(lines[0], [])]
    for piece, line in zip(pieces, lines, strict=True):
        first, *others = _LINE_END.split(piece)
        if not any(rows[-1][1]):
            rows[-1] = (line, [])
        rows[-1][1].append(first)
        rows += [(line, [other]) for other in others]
    return [Row(line, "".join(parts)) for line, parts in rows]
