"""Failures at the places where their author typed them."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from mdx_checks.document.origins import Place, UnreadableError, absolute
from mdx_checks.document.outcome import Failure
from mdx_checks.document.source import Source
from mdx_checks.model.problem import Counterexample


class Finding(NamedTuple):
    """`underline` and `focus` are slices of `place.row`; the second lies within the first."""

    code: str
    message: str
    place: Place
    hints: tuple[str, ...] = ()
    underline: tuple[int, int] = (0, 0)
    focus: tuple[int, int] = (0, 0)
    counterexample: Counterexample | None = None


Locator = Callable[[Failure], Finding]


def locate(failure: Failure, source: Source) -> Finding:
    """Place a failure on the row of its focus, and underline as much of it as is on that row."""
    fault = failure.fault
    focus = fault.focus or fault.extent
    place = source.place(focus.start)
    shift, row = place.column - 1 - focus.start, place.row

    def on_row(start: int, end: int) -> tuple[int, int]:
        start = max(start + shift, len(row) - len(row.lstrip(" \t>")) if start < focus.start else 0)
        return start, max(min(end + shift, len(row.rstrip())), start + 1)

    whole = on_row(min(fault.extent.start, focus.start), max(fault.extent.end, focus.end))
    return Finding(
        fault.code, fault.message, place, fault.hints, whole, on_row(*focus), failure.counterexample
    )


def unreadable(error: UnreadableError) -> Finding:
    return Finding("unreadable-file", str(error), error.place, error.hints)


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    """Each once: a faulty hypothesis fails every block under it, and pages repeat by language."""
    return sorted(dict.fromkeys(findings), key=_position)


def _position(finding: Finding) -> tuple[Path, int, tuple[int, ...], int]:
    place = finding.place
    return place.path, place.line, place.in_cell or (), place.column


def shown_path(path: Path) -> str:
    """Relative to the working folder if it lies there, which is what editors and CI link."""
    whole, here = absolute(path), Path.cwd()
    return (whole.relative_to(here) if whole.is_relative_to(here) else whole).as_posix()


def cell_label(place: Place) -> str:
    """Opens a message about a notebook, whose author sees cells and not the lines of the file."""
    return "cell {}, line {}: ".format(*place.in_cell) if place.in_cell else ""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def summary(blocks: int, steps: int, errors: int, seconds: float | None = None) -> str:
    result = counted(errors, "error") if errors else "no errors"
    duration = "" if seconds is None else f" in {seconds:.2f} s"
    return f"Checked {counted(blocks, 'block')}, {counted(steps, 'step')}{duration}: {result}"
