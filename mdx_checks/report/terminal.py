"""Findings as text for a person: the place, the source row underlined, and how to mend it."""

import os
import re
import time
from collections.abc import Callable, Iterable, Iterator
from typing import TextIO

from mdx_checks.model.problem import Counterexample, Table, Value
from mdx_checks.report.findings import Finding, cell_label, shown_path

_RED, _BLUE, _GREEN, _BOLD = "1;31", "1;34", "1;32", "1"
_CONTEXT = 70
_LONGEST_MESSAGE = 600
_QUIET_SECONDS = 1.0
# Control characters and direction overrides would let a page's text command the terminal.
_UNSAFE = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")

Paint = Callable[[str, str], str]


def write_findings(findings: Iterable[Finding], stream: TextIO, label: str = "error") -> None:
    colour = wants_colour(stream)
    for finding in findings:
        print(describe(finding, colour, label), end="\n\n", file=stream, flush=True)


def wants_colour(stream: TextIO) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or _is_terminal(stream)


def _is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def describe(finding: Finding, colour: bool = False, label: str = "error") -> str:
    def paint(style: str, text: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if colour and text else text

    place = finding.place
    where = paint(_BOLD, f"{harmless(shown_path(place.path))}:{place.line}:{place.column}:")
    message = cell_label(place) + _prose(finding.message)
    lines = [f"{where} {paint(_RED, f'{label}[{finding.code}]:')} {message}"]
    gutter = " " * (len(str(place.line)) + 2)
    if place.row.strip():
        row, underline = _underlined(finding, paint)
        lines.append(f"{paint(_BLUE, f'  {place.line} |')} {row}")
        lines.append(f"{paint(_BLUE, f'{gutter} |')} {underline}")
    lines += [f"{gutter} {harmless(line)}" for line in evidence(finding.counterexample)]
    lines += [f"{gutter} {paint(_GREEN, 'hint:')} {_prose(hint)}" for hint in finding.hints]
    return "\n".join(lines)


def harmless(text: str) -> str:
    return _UNSAFE.sub("\ufffd", text).replace("\t", "    ")


def _prose(text: str) -> str:
    text = harmless(" ".join(text.split()))
    return text if len(text) <= _LONGEST_MESSAGE else text[:_LONGEST_MESSAGE] + "…"


def excerpt(finding: Finding) -> tuple[str, str, str, str, str]:
    """The row cut at the ends of its underline and of its focus, with far text left out."""
    row, (start, end), (first, last) = finding.place.row, finding.underline, finding.focus
    last = min(last, first + 2 * _CONTEXT)
    left, right = max(first - _CONTEXT, 0), last + _CONTEXT
    start, end = min(max(start, left), first), max(min(end, right), last)
    before, after = "…" * (left > 0) + row[left:start], row[end:right] + "…" * (right < len(row))
    return before, row[start:first], row[first:last], row[last:end], after


def _underlined(finding: Finding, paint: Paint) -> tuple[str, str]:
    parts = list(map(harmless, excerpt(finding)))
    before, left, focus, right, _ = map(_width, parts)
    marks = paint(_BLUE, "~" * left) + paint(_RED, "^" * max(focus, 1)) + paint(_BLUE, "~" * right)
    return "".join(parts).rstrip(), " " * before + marks


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from wcwidth import wcswidth  # Its tables take long to load.

    return max(wcswidth(text), 0)


def evidence(example: Counterexample | None) -> Iterator[str]:
    """The lines that state a counterexample."""
    if example is None:
        return
    point = [f"{name} = {size}" for name, size in example.sizes]
    point += [f"{value.name} = {_numbers(value)}" for value in example.values]
    if point and sum(map(len, point)) < 70:
        yield f"counterexample: {', '.join(point)}"
    elif point:
        yield "counterexample:"
        yield from (f"  {part}" for part in point)
    elif example.tables:
        yield "counterexample:"
    for table in example.tables:
        yield from (f"  {line}" for line in _table(table))
    if example.compares:
        yield f"compared:   {example.compares}"
    if example.shapes:
        yield "shapes: " + " against ".join(f"{rows}×{columns}" for rows, columns in example.shapes)
    for label, side in (("left side: ", example.left), ("right side:", example.right)):
        if side:
            yield f"{label} {_numbers(side)}"
    if example.witness:
        yield "witness: " + ", ".join(f"{x.name} = {_numbers(x)}" for x in example.witness)


def _table(table: Table) -> Iterator[str]:
    rows = [list(map(_numbers, row)) for row in table.rows]
    if table.about:
        shares = [
            f"{x} {name}" for name, x in zip(table.headings, rows[0], strict=True) if x != "0"
        ]
        yield f"coupling of {table.about}: {', '.join(shares)}"
        return
    widths = [max(map(len, column)) for column in zip(table.headings, *rows, strict=True)]
    for number, row in enumerate([table.headings, *rows], -1):
        line = "  ".join(cell.rjust(width) for cell, width in zip(row, widths, strict=True))
        yield line + "  <- here" * (number == table.marked)
    if table.omitted:
        yield f"and {table.omitted} more outcomes"


def _numbers(value: Value) -> str:
    rows = [", ".join(row) for row in value.rows]
    if len(rows) == 1 and len(value.rows[0]) == 1:
        return rows[0]
    return "[" + ", ".join(f"[{row}]" for row in rows) + "]"


class ProgressLine:
    """A count that rewrites itself, shown only on a terminal and only once a run is long."""

    def __init__(self, stream: TextIO, noun: str) -> None:
        self._stream, self._noun = stream, noun
        self._due = time.monotonic() + _QUIET_SECONDS
        self._shown = False

    def __call__(self, done: int, total: int) -> None:
        if done >= total:
            self.clear()
        elif time.monotonic() >= self._due and _is_terminal(self._stream):
            self._due, self._shown = time.monotonic() + 0.1, True
            # The cursor goes back to the start, so that a log line simply overwrites the count.
            print(f"Checking {self._noun}: {done}/{total}\x1b[K", end="\r", file=self._stream)
            self._stream.flush()

    def clear(self) -> None:
        if self._shown:
            print("\x1b[K", end="", file=self._stream, flush=True)
        self._shown = False
