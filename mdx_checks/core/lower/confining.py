"""A definition has a value only in the domain that is stated beside it."""

from dataclasses import replace
from itertools import product

from mdx_checks.core.context.declarations import Declaration
from mdx_checks.core.context.names import INTEGER_SETS
from mdx_checks.core.graph.node import Node
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.signs import BOUNDS
from mdx_checks.core.lower.builder import Builder, Env
from mdx_checks.core.operators.arithmetic import ONLY_IF, STATED_DOMAIN, all_of, subtract, test
from mdx_checks.core.operators.matrix import TOTAL
from mdx_checks.core.resolve.sets import integer_range, truth_of


def confined(builder: Builder, declaration: Declaration, value: Node, inner: Env) -> Node:
    """`inner` binds the arguments of `f(x) := …, x > 0` or the indices of `x_i := …, i > 1`."""
    link = declaration.link
    own = (*(x.tex for x in declaration.parameters), *declaration.indices)
    given = {name: node for name in own if (node := inner.bound(name))}
    if link is None or not given:
        return value
    beside = [x for x in builder.usage.hypotheses if x.sign.span.formula == link.sign.span.formula]
    scalars = {name for name, node in given.items() if node.is_scalar}
    tests = [
        _is_met(builder, bound, inner)
        for other in beside
        for bound in _bounds(other)
        if not bound.letters.isdisjoint(given if bound.sign.text == "\\ne" else scalars)
        and not any(x.index for x in bound.left.walk())
        and declaration.subject.base not in bound.letters
    ]
    for letter, _, values in (stated.parts for stated in link.ranges):
        if letter.text in scalars:
            at = given[letter.text]
            first, last = integer_range(builder.resolver, values, builder.scope_of(inner))
            tests.append(test(subtract(at, builder.value(first, inner)), 0, 1))
            if last:
                tests.append(test(subtract(builder.value(last, inner), at), 0, 1))
    return ONLY_IF(all_of(tests), value, param=STATED_DOMAIN) if tests else value


def _is_met(builder: Builder, bound: Link, inner: Env) -> Node:
    met = builder.value(truth_of(builder.resolver, bound.place, builder.scope_of(inner)), inner)
    # Arrays differ if any of their entries do.
    return met if met.is_scalar else test(TOTAL(met), 1)


def _bounds(link: Link) -> list[Link]:
    """What it says of where each of its letters lies, beyond being a number or an array."""
    if link.sign.text == "\\in":
        space = link.right
        is_narrow = space.kind == "bracket" or space.base.text in INTEGER_SETS or "+" in space.tex
        is_bound = is_narrow and all(sup.kind == "mark" for sup in space.sups)
    else:
        is_bound = link.sign.text in (*BOUNDS, "\\ne")
    if link.alternatives or not is_bound:
        return []
    pairs = product(link.left.items("list"), link.right.items("list"))
    return [replace(link, left=left, right=right) for left, right in pairs]
