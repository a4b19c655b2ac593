"""Turns each block into a question for the maths core, with what is in force where it stands."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from mdx_checks.diagnostics import Span
from mdx_checks.document.page import Block, Extent, Heading, Maths, Page
from mdx_checks.latex.macros import defines_macros
from mdx_checks.latex.outline import defined_names
from mdx_checks.problem import Formula, Layout, Problem
from mdx_checks.settings import Settings


@dataclass(frozen=True)
class Question:
    """`maths` is where each of `problem.formulas` stands in the page."""

    block: Block
    problem: Problem
    maths: tuple[Maths, ...]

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


class _Section(NamedTuple):
    level: int
    layout: Layout | None
    givens: tuple[Maths, ...]


def questions(page: Page, settings: Settings, seed: int) -> Iterator[Question]:
    if not page.blocks:
        return
    formulas = _with_macros(page, settings.macros)

    def formulas_of(maths: tuple[Maths, ...]) -> tuple[Formula, ...]:
        return tuple(formulas[each.extent] for each in maths)

    names = {
        block: frozenset[str]().union(
            *map(defined_names, formulas_of((*block.givens, *block.body)))
        )
        for block in page.blocks
    }
    definers = Counter(name for defined in names.values() for name in defined)
    sections = [_Section(0, settings.layout, ())]
    for item in page.outline:
        if isinstance(item, Heading):
            while sections[-1].level >= item.level:
                sections.pop()
            sections.append(sections[-1]._replace(level=item.level))
            continue
        level, layout, givens = sections[-1]
        layout, givens, body = item.layout or layout, (*givens, *item.givens), tuple(item.body)
        if item.kind == "given":
            givens, body = givens + body, ()
            sections[-1] = _Section(level, layout, givens)
        # Only a name that this block defines can clash, and naming no others keeps its verdict
        # in the cache when the rest of the page changes.
        elsewhere = frozenset(name for name in names[item] if definers[name] > 1)
        claims = None if item.kind == "given" else formulas_of(body)
        problem = Problem(formulas_of(givens), claims, layout, elsewhere, seed)
        yield Question(item, problem, givens + body)


def _with_macros(page: Page, macros: tuple[str, ...]) -> dict[Extent, Formula]:
    formulas = {}
    for maths in page.maths:
        formulas[maths.extent] = Formula(maths.tex, maths.display, macros)
        if defines_macros(maths.tex):
            macros += (maths.tex,)
    return formulas
