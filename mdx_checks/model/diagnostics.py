"""What went wrong and where, as plain data."""

from dataclasses import dataclass
from typing import NamedTuple


class Span(NamedTuple):
    """Characters `start:end` of `problem.formulas[formula].tex`."""

    formula: int
    start: int
    end: int

    def to(self, last: "Span") -> "Span":
        """Stretch to the end of `last`, if that lies in the same formula."""
        if last.formula != self.formula or last is self:
            return self
        return Span(self.formula, min(self.start, last.start), max(self.end, last.end))


# For something that stands in no one place.
NOWHERE = Span(-1, 0, 0)


@dataclass(frozen=True)
class Diagnostic:
    """`code` is stable and has an entry in the manual. No span means the block as a whole."""

    code: str
    message: str
    span: Span | None = None
    hints: tuple[str, ...] = ()


class MathError(Exception):
    """Carries a diagnostic out of the reading or judging of a formula."""

    def __init__(self, code: str, message: str, span: Span | None = None, *hints: str) -> None:
        super().__init__(message)
        self.diagnostic = Diagnostic(code, message, span, hints)

    def at(self, span: Span | None) -> "MathError":
        """Give the error a place, unless it has one."""
        known = self.diagnostic
        if known.span is None:
            self.diagnostic = Diagnostic(known.code, known.message, span, known.hints)
        return self
