"""A block as a problem for the maths core, and the way back from its spans to the page."""

from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from mdx_checks.document.page import Block, Extent, Fault, Maths
from mdx_checks.model.diagnostics import Span
from mdx_checks.model.problem import Problem


@dataclass(frozen=True)
class PlacedBlock:
    """`maths` is where each of its problem's formulas stands in the page.

    With `faults`, the block is not well formed, and what it asks would be a guess.
    """

    block: Block
    maths: tuple[Maths, ...]
    faults: tuple[Fault, ...]

    def extent(self, span: Span | None) -> Extent:
        if span is None or not self.maths[span.formula].rows:
            return self.block.fence
        return Extent(self._offset(span.formula, span.start), self._offset(span.formula, span.end))

    def _offset(self, formula: int, index: int) -> int:
        starts = self._row_starts[formula]
        number = bisect_right(starts, index) - 1
        row = self.maths[formula].rows[number]
        return min(row.start + index - starts[number], row.end)

    @cached_property
    def _row_starts(self) -> list[list[int]]:
        return [
            list(accumulate((end - start + 1 for start, end in maths.rows[:-1]), initial=0))
            for maths in self.maths
        ]


@dataclass(frozen=True)
class Question(PlacedBlock):
    problem: Problem
