"""The mean of a polynomial is a finite sum of its derivatives, weighted by moments or cumulants."""

from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from math import comb, factorial, prod
from operator import add

from mdx_checks.core.graph.node import Node
from mdx_checks.core.operators import atoms, indexing
from mdx_checks.core.operators.arithmetic import ADD, TIMES, scale
from mdx_checks.core.operators.matrix import MATMUL
from mdx_checks.core.operators.substitution import substitute
from mdx_checks.core.probability.algebra.degrees import slope
from mdx_checks.core.probability.algebra.quantity import Quantity
from mdx_checks.core.probability.averaging.drawn import Drawn
from mdx_checks.core.probability.laws.named_laws import NORMAL
from mdx_checks.model import limits

# A cumulant's order, and what it does to a polynomial.
Operation = Callable[[int, Node], Node | None]
_SCALAR_DEGREE, _COLUMN_DEGREE = 16, 8


def polynomial_mean(body: Node, source: Drawn, degree: int) -> Node:
    source = source if source.law.moment else source.general()
    x, law = source.x, source.law
    highest = _SCALAR_DEGREE if x.is_scalar else _COLUMN_DEGREE
    if degree > highest:
        raise limits.exceeded("the degree of a polynomial under an expectation", highest)
    if law.mixed_moment:
        return _by_mixed_moments(body, source, degree)
    if law is NORMAL:
        mean, variance = source.parameters
        if x.is_scalar:
            moments = [
                variance ** (r // 2) * prod(range(1, r, 2)) if r % 2 == 0 else None
                for r in range(1, degree + 1)
            ]
            return _taylor(body, x, mean.node, moments)
        spread = _expanded(body, degree, 2, lambda _, f: _heat(f, x, variance.node))
        return substitute(spread, {x: source.spread(mean)})
    assert law.moment is not None
    raw = [law.moment(r, *source.parameters) for r in range(1, degree + 1)]
    if x.is_scalar:
        return _taylor(body, x, atoms.constant(x.graph, 0), list(raw))
    cumulants = _cumulants(raw)
    spread = _expanded(
        body, degree, degree, lambda r, f: _diagonal(f, x, r, source.spread(cumulants[r - 1]))
    )
    return substitute(spread, {x: source.spread(raw[0])})


def _taylor(body: Node, x: Node, centre: Node, moments: list[Quantity | None]) -> Node:
    """`moments` are those about the centre, from the first."""
    terms, derivative = [substitute(body, {x: centre})], body
    for r, moment in enumerate(moments, 1):
        if (following := slope(derivative, x)) is None:
            break
        derivative = following
        if moment:
            terms.append(TIMES((moment / factorial(r)).node, substitute(derivative, {x: centre})))
    return reduce(ADD, terms)


def _cumulants(moments: list[Quantity]) -> list[Quantity]:
    found: list[Quantity] = []
    for r, moment in enumerate(moments, 1):
        lower = (-comb(r - 1, k - 1) * found[k - 1] * moments[r - k - 1] for k in range(1, r))
        found.append(reduce(add, lower, moment))
    return found


def _expanded(body: Node, degree: int, highest: int, operation: Operation) -> Node:
    """`exp(D₂ + D₃ + …)` of the body, where each `Dᵣ` lowers its degree by r."""
    terms = [body]
    for order in range(2, min(degree, highest) + 1):
        term = body
        for count in range(1, degree // order + 1):
            if (lower := operation(order, term)) is None:
                break
            term = scale(Fraction(1, count * factorial(order)), lower)
            terms.append(_expanded(term, degree - count * order, order - 1, operation))
    return reduce(ADD, terms)


def _along(body: Node, x: Node, directions: list[Node]) -> Node | None:
    found: Node | None = body
    for direction in directions:
        found = found and slope(found, x, direction)
    return found


def _position(x: Node) -> tuple[Node, Node]:
    at = indexing.counter(x.graph, x.shape[0])
    return at, indexing.UNIT(at, param=x.shape[0])


def _heat(body: Node, x: Node, covariance: Node) -> Node | None:
    at, unit = _position(x)
    second = _along(body, x, [unit, MATMUL(covariance, unit)])
    return second and indexing.total(at, second)


def _diagonal(body: Node, x: Node, order: int, cumulants: Node) -> Node | None:
    at, unit = _position(x)
    derivative = _along(body, x, [unit] * order)
    weight = indexing.entry(cumulants, at, atoms.constant(x.graph, 1))
    return derivative and indexing.total(at, TIMES(weight, derivative))


def _by_mixed_moments(body: Node, source: Drawn, degree: int) -> Node:
    x, positions = source.x, []
    assert source.law.mixed_moment is not None
    origin = {x: atoms.zeros_like(x)}
    terms, derivative = [substitute(body, origin)], body
    for r in range(1, degree + 1):
        at, unit = _position(x)
        if (following := slope(derivative, x, unit)) is None:
            break
        derivative = following
        positions.append(at)
        moment = source.law.mixed_moment(positions, *source.parameters) / factorial(r)
        term = TIMES(moment.node, substitute(derivative, origin))
        terms.append(reduce(lambda inner, over: indexing.total(over, inner), positions, term))
    return reduce(ADD, terms)
