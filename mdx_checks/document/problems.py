"""Turns each block into a question for the maths core, with what is in force where it stands."""

import html
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise
from typing import NamedTuple

from mdx_checks.core.latex.macros import defines_macros
from mdx_checks.core.reading.outline import has_relation, mentioned_names, opening_names
from mdx_checks.core.reading.relevance import bearing_on
from mdx_checks.document.page import Block, Fault, Heading, Maths, Page
from mdx_checks.document.question import Question
from mdx_checks.model.problem import Formula, Layout, Problem
from mdx_checks.model.settings import Settings

# More than these in one block have one cause, and would bury the other blocks' errors.
_MOST_FAULTS = 20
_RELATION = re.compile(r"[:!]?[=<>≤≥≠≈≡⩽⩾＝＜＞]=?")
_OPERATOR = re.compile(r"[-+−×·*/^_]|\\(?:times|cdot|div|pm|mp|odot|otimes|circ)\b")


class _Section(NamedTuple):
    level: int
    layout: Layout | None
    givens: tuple[Maths, ...]
    # The formulas of its checked blocks so far, in which no name is new any more.
    earlier: tuple[Formula, ...] = ()


class _Formulas:
    """The page's maths as the core reads it: each formula with the macros defined before it."""

    def __init__(self, page: Page, macros: tuple[str, ...]) -> None:
        self._at = {}
        for maths in page.maths:
            self._at[maths.extent] = Formula(maths.tex, maths.display, macros)
            if defines_macros(maths.tex):
                macros += (maths.tex,)

    def of(self, maths: Iterable[Maths]) -> tuple[Formula, ...]:
        return tuple(self._at[each.extent] for each in maths)

    def state_relation(self, maths: Iterable[Maths]) -> bool:
        return any(map(has_relation, self.of(maths)))


def questions(page: Page, settings: Settings, seed: int) -> Iterator[Question]:
    formulas = _Formulas(page, settings.macros)
    sections = [_Section(0, settings.layout, ())]
    for item in page.outline:
        if isinstance(item, Heading):
            while sections[-1].level >= item.level:
                sections.pop()
            sections.append(sections[-1]._replace(level=item.level))
            continue
        level, layout, inherited, earlier = sections[-1]
        layout, own, body = item.layout or layout, tuple(item.givens), tuple(item.body)
        if item.kind == "given":
            own, body = own + body, ()
            sections[-1] = _Section(level, layout, inherited + own, earlier)
        needed = bearing_on(formulas.of(own + body), formulas.of(inherited)) if inherited else []
        givens = (*(inherited[position] for position in needed), *own)
        claims = None if item.kind == "given" else formulas.of(body)
        problem = Problem(
            formulas.of(givens), claims, layout, _not_new(claims or (), earlier), seed
        )
        sections[-1] = sections[-1]._replace(earlier=earlier + (claims or ()))
        unread = chain(_misplaced_relations(item, formulas), _split_formulas(item, page, formulas))
        faults = tuple(islice(item.faults or unread, _MOST_FAULTS))
        yield Question(item, givens + body, faults, problem)


def _not_new(body: tuple[Formula, ...], earlier: tuple[Formula, ...]) -> frozenset[str]:
    """Only the block's own names, so that its cached verdict outlives edits to the others."""
    opening = frozenset[str]().union(*map(opening_names, body)) if earlier else frozenset()
    return (
        opening.intersection(set[str]().union(*map(mentioned_names, earlier)))
        if opening
        else opening
    )


def _misplaced_relations(block: Block, formulas: _Formulas) -> Iterator[Fault]:
    """A relation that would seem checked and is not, or a hypothesis that states none."""
    for maths in block.title_maths:
        if formulas.state_relation([maths]):
            message = "a relation in a title would not be checked"
            hint = "move it into the body, and name it in words here"
            yield Fault("relation-in-title", message, maths.extent, (hint,))
    hint = "words are not read: state a relation, such as `$S = S^T$`"
    for row, stated in block.given_rows.items():
        if not formulas.state_relation(stated):
            yield Fault("empty-given", "this `given` states no hypothesis", row, (hint,))
    if block.kind == "given" and not (
        block.layout
        or block.given_rows
        or formulas.state_relation(block.body)
        or any(defines_macros(maths.tex) for maths in block.body)
    ):
        message = "this `given` states no hypothesis and no layout"
        yield Fault("empty-given", message, block.fence, (hint,))


def _split_formulas(block: Block, page: Page, formulas: _Formulas) -> Iterator[Fault]:
    """What the reader sees as one formula, though a part of it is prose or a mere mention."""
    hint = "write the whole formula between one pair of delimiters"
    for first, second in pairwise(block.body):
        between = page.text[first.extent.end : second.extent.start]
        # The margin of a quotation is no relation sign.
        sign = html.unescape(re.sub(r"\n[ \t>]*", " ", between)).strip()
        if _RELATION.fullmatch(sign):
            message = f"the `{sign}` before this formula is prose, and would go unchecked"
            yield Fault("split-formula", message, second.extent, (hint,))
        elif (
            not (second.display or formulas.state_relation([second]))
            and formulas.state_relation([first])
            and (_OPERATOR.fullmatch(sign) if sign else _OPERATOR.match(second.tex.strip()))
            # A dash that opens a line is the bullet of a list.
            and not (sign and "\n" in between)
        ):
            message = "this goes on with the formula before it, and would go unchecked"
            yield Fault("split-formula", message, second.extent, (hint,))
