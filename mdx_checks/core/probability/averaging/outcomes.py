"""Means as sums and integrals over a law's outcomes, for what has no closed form."""

from mdx_checks.core.analysis.bound import infinity, variable
from mdx_checks.core.analysis.integrals import integral, over_space
from mdx_checks.core.analysis.series import SERIES
from mdx_checks.core.graph.node import Node
from mdx_checks.core.operators import atoms, indexing
from mdx_checks.core.operators.arithmetic import CHOOSE, TIMES, test
from mdx_checks.core.operators.matrix import MATMUL
from mdx_checks.core.operators.special_functions import NORMAL_DENSITY
from mdx_checks.core.operators.substitution import substitute
from mdx_checks.core.probability.algebra.quantity import Quantity
from mdx_checks.core.probability.averaging.drawn import Drawn
from mdx_checks.core.probability.laws.law_operators import CHOLESKY, DIGIT, SETTLED
from mdx_checks.core.probability.laws.named_laws import NORMAL, product_of_entries
from mdx_checks.model.diagnostics import MathError


def weighted(weight: Node, body: Node) -> Node:
    """An impossible outcome counts for nothing, even if the body is undefined there."""
    return CHOOSE(SETTLED(test(weight, 1)), TIMES(weight, body), atoms.zeros_like(body))


def finite_mean(body: Node, source: Drawn, last: Quantity | None = None) -> Node:
    """With `last`, the body is known to vanish after it."""
    x, graph = source.x, body.graph
    if x.is_scalar:
        low, high = source.distribution.ends
        high = last or high
        assert low is not None and high is not None
        over = at = indexing.index("", low.node, high.node)
        weight = source.formula(at)
    else:
        member = indexing.counter(graph, x.shape[0])
        low, high = source.entry(atoms.constant(graph, 1)).ends
        assert low is not None and high is not None
        base = high - low + 1
        count = base ** atoms.size(graph, x.shape[0])
        over = indexing.index("", atoms.constant(graph, 0), (count - 1).node)
        at = indexing.tabulate(member, None, (low + DIGIT(over, member, base.node)).node)
        weight = source.density(at)
    return indexing.total(over, weighted(weight.node, substitute(body, {x: at})))


def numerical_mean(body: Node, source: Drawn) -> Node:
    x, graph = source.x, body.graph
    if source.distribution.is_finite:
        return finite_mean(body, source)
    if source.law is NORMAL and not x.is_scalar:
        mean, covariance = source.parameters

        def standardised(z: Node) -> Node:
            at = mean + MATMUL(CHOLESKY(covariance.node), z)
            weight = product_of_entries(Quantity(NORMAL_DENSITY(z)))
            return (weight * substitute(body, {x: at.node})).node

        return over_space(graph, x.shape[0], standardised)
    if not x.is_scalar:
        message = "this mean over many continuous variables has no closed form that is known here"
        raise MathError("limit", message, None, "state the step for one or two variables")
    over = variable(graph, "x", whole=source.law.whole)
    at, weight = Quantity(over), source.formula(over)
    if source.law is NORMAL:
        mean, variance = source.parameters
        at, weight = mean + variance.sqrt() * over, at.apply(NORMAL_DENSITY)
    term = (weight * substitute(body, {x: at.node})).node
    low, high = source.distribution.ends
    start = low.node if low else infinity(graph, -1)
    if source.law.whole:
        return SERIES(over, start, term)
    return integral(over, start, high.node if high else infinity(graph), term)
