"""A sum that ends in dots: a series if its terms show a pattern, or else an expansion."""

from functools import lru_cache
from typing import NamedTuple

from mdx_checks.core.analysis.series import SERIES
from mdx_checks.core.context import names
from mdx_checks.core.context.names import is_dots
from mdx_checks.core.context.usage import Usage
from mdx_checks.core.graph.node import Node
from mdx_checks.core.latex.syntax import Syntax, joined, leaf
from mdx_checks.core.limiting.endless import Endless
from mdx_checks.core.limiting.integrands import is_variable
from mdx_checks.core.limiting.motions import Motion, is_whole, to_infinity, to_zero
from mdx_checks.core.limiting.patterns import COUNTER, Course, following_terms, start_of
from mdx_checks.core.lower.builder import Builder, Env
from mdx_checks.core.operators.arithmetic import ADD, TIMES
from mdx_checks.core.operators.atoms import constant
from mdx_checks.core.operators.elementwise import factorial, power
from mdx_checks.core.resolve.resolver import Resolver, Scope
from mdx_checks.core.resolve.tree import Expr, Number, Sum, tree_node
from mdx_checks.model.diagnostics import MathError


class Continued(NamedTuple):
    """The terms of `head`, and then `general` for each value of `letter` from `first`."""

    head: tuple[Syntax, ...]
    general: Syntax
    letter: str
    first: int
    courses: tuple[tuple[str, Course], ...] = ()


@tree_node
class Filling(Expr):
    """A general term, with a course for each of its holes."""

    general: Expr
    courses: tuple[tuple[str, Course], ...]


def filling_value(builder: Builder, tree: Filling, env: Env) -> Node:
    holes = {name: _along(course, env.indices[COUNTER]) for name, course in tree.courses}
    return builder.value(tree.general, env.with_indices(holes))


def _along(course: Course, later: Node) -> Node:
    start, step = (constant(later.graph, x) for x in (course.start, course.step))
    if course.kind == "geometric":
        return TIMES(start, power(step, later))
    count = ADD(start, TIMES(step, later))
    if course.kind == "factorial":
        return factorial(count)
    return power(count, constant(later.graph, course.exponent))


def ends_in_dots(node: Syntax) -> bool:
    return node.kind == "sum" and is_dots(node.parts[-1])


def _shown(node: Syntax) -> list[Syntax]:
    terms = list(node.parts)
    while terms and is_dots(terms[-1]):
        terms.pop()
    return terms


@lru_cache(maxsize=256)
def continued(node: Syntax) -> Continued | None:
    terms = _shown(node)
    gap = next((position for position, term in enumerate(terms) if is_dots(term)), None)
    earlier = terms[:-1] if gap is None else terms[:gap]
    if earlier and (gap is None or gap == len(terms) - 2):
        known = {letter for term in earlier for letter in names.letters_in(term)}
        for letter in sorted(set(names.letters_in(terms[-1])) & set("nkmjirN") - known):
            if start := start_of(terms[-1], letter, earlier):
                return Continued(tuple(earlier[: start[0]]), terms[-1], letter, start[1])
    found = following_terms(terms) if gap is None and terms else None
    return found and Continued(tuple(terms), found.general, COUNTER, 1, found.courses)


def series_with_dots(resolver: Resolver, node: Syntax, scope: Scope) -> Expr | None:
    if not ends_in_dots(node):
        return None
    if (found := continued(node)) is None:
        message = "the terms before these dots do not show one pattern"
        hint = "show three terms of one form, or write a `\\sum` or an `O(…)`"
        raise MathError("dots", message, node.parts[-1].span, hint)
    shown = _shown(node)
    if node.parts[len(shown)].kind == "minus" and not any("-" in term.tex for term in shown):
        message = "these dots are subtracted, but every term before them is added"
        raise MathError("dots", message, node.parts[-1].span, "write `+` before the dots")
    letter = leaf("name", found.letter, node.span)
    inner = scope.with_indices([found.letter, *dict(found.courses)])
    body = Filling(node, resolver.resolve(found.general, inner), found.courses)
    rest = Endless(node.parts[-1], SERIES, letter, Number(node, found.first), None, (), body)
    return Sum(node, (*resolver.each(found.head, scope), rest))


def _powers(node: Syntax, exponent: float = 1) -> dict[str, tuple[Syntax, float]]:
    """The factors of a term that have a number for their exponent."""
    found: dict[str, tuple[Syntax, float]] = {}
    sup = node.sups[-1] if node.sups else None
    if sup and sup.unsigned.kind == "number":
        degree = float(sup.unsigned.text) * (-1 if sup.kind == "minus" else 1)
        return _powers(names.without_sups(node, len(node.sups) - 1), exponent * degree)
    if node.kind in ("minus", "frac", "product") or (
        node.is_bracket("(", "[") and node.parts[0].kind != "sum"
    ):
        sign = 1
        for position, part in enumerate(node.parts):
            sign = -1 if part.text == "/" or (node.kind == "frac" and position) else sign
            # What a function is applied to is no factor.
            if part.base.kind == "function":
                break
            if not (
                position
                and names.is_round(part)
                and node.parts[position - 1].base.text in "fgFG"
                and node.parts[position - 1].base.kind == "name"
            ):
                found |= _powers(part, exponent * sign)
        return found
    return {node.tex: (node, exponent)} if names.letters_in(node) else {}


def motions_of_expansion(usage: Usage, node: Syntax) -> list[Motion]:
    """What is small in `1 + a h + b h^2 + ⋯`: the factor whose power rises from term to term."""
    terms = _shown(node)
    if len(terms) < 2 or any(map(is_dots, terms)):
        return []
    earlier, rising, falling = _powers(terms[-2]), [], []
    for key, (base, degree) in _powers(terms[-1]).items():
        was = earlier[key][1] if key in earlier else 0
        inside = base.unbracketed.items("sum")
        name, declared = inside[0], usage.declared.get(inside[0].tex)
        if (
            not is_variable(name)
            or name.base.text in usage.functions
            or (declared and declared.kind == "value")
        ):
            continue
        if degree > was and degree > 0 and not is_whole(usage, name):
            if len(inside) == 1:
                rising.append((degree, to_zero(name)))
            elif len(inside) == 2 and inside[1].kind == "minus":
                rising.append((degree, Motion(name, inside[1].unsigned)))
        elif degree < was and degree < 0 and len(inside) == 1:
            falling.append(to_infinity(name))
    highest = max((degree for degree, _ in rising), default=0)
    found = [motion for degree, motion in rising if degree == highest]
    return (found if highest > 1 or len(found) == 1 else []) or falling[
        : len(falling) == 1 and not rising
    ]


def last_shown(node: Syntax) -> Syntax:
    return joined("sum", _shown(node)[-1:])
