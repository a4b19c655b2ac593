"""Factors that a law absorbs: a Gaussian times `exp(quadratic)` is a Gaussian, and so on.

Generating functions, conjugate posteriors and the means of logarithms all come from this.
"""

from typing import NamedTuple

from mdx_checks.core.graph.node import Node, reachable
from mdx_checks.core.operators import atoms, matrix
from mdx_checks.core.operators.arithmetic import ADD, WHERE_DEFINED, negate
from mdx_checks.core.operators.elementwise import LOG
from mdx_checks.core.operators.substitution import substitute
from mdx_checks.core.probability.algebra.degrees import Dependence, folded, gradient, slope
from mdx_checks.core.probability.algebra.quantity import Quantity
from mdx_checks.core.probability.averaging.drawn import Drawn, stand_in
from mdx_checks.core.probability.laws.law_operators import CHOLESKY
from mdx_checks.core.probability.laws.named_laws import NORMAL, product_of_entries
from mdx_checks.core.probability.laws.record import Slopes


class Absorbed(NamedTuple):
    """With no `source`, only the mass is known, and nothing more can be averaged."""

    mass: Node
    source: Drawn | None


class _Statistics(NamedTuple):
    """An exponent, with a stand-in for each of the functions of `x` that `Slopes` names."""

    exponent: Node
    symbols: dict[str, Node]


def _statistics(exponent: Node, source: Drawn) -> _Statistics:
    x, graph = source.x, source.x.graph
    symbols = {"linear": x, "log": stand_in(graph), "log_rest": stand_in(graph)}
    found = {}
    for node in reachable([exponent]) if x.is_scalar else ():
        if node.op is LOG and node.is_scalar and source.dependence.degree(node.args[0]) == 1:
            ends = [folded(substitute(node.args[0], {x: atoms.constant(graph, k)})) for k in (0, 1)]
            if ends in ([0, 1], [1, 0]):
                found[node] = symbols["log" if ends[1] else "log_rest"]
    return _Statistics(substitute(exponent, found), symbols)


def can_absorb(exponent: Node, source: Drawn) -> bool:
    law = source.general().law
    if law is NORMAL:
        return source.dependence.is_at_most(exponent, 2)
    plain, symbols = _statistics(exponent, source)
    allowed = law.absorbs or (("linear",) if law.transform else ())
    others = Dependence(symbol for name, symbol in symbols.items() if name not in allowed)
    return Dependence(symbols.values()).is_at_most(plain, 1) and not others.varies(plain)


def absorb(exponent: Node, source: Drawn) -> Absorbed:
    """The law's density times `exp(exponent)`."""
    if source.law is NORMAL:
        return _gaussian(exponent, source)
    source = source.general()
    plain, symbols = _statistics(exponent, source)
    found = {
        name: Quantity(gradient(plain, symbol))
        for name, symbol in symbols.items()
        if Dependence([symbol]).varies(plain)
    }
    level = Quantity(substitute(plain, {x: _zero(x) for x in symbols.values()})).exp()
    if source.law.transform:
        mass = source.law.transform(found["linear"], *source.parameters)
        return Absorbed((level * product_of_entries(mass)).node, None)
    assert source.law.tilt is not None
    mass, parameters = source.law.tilt(Slopes(**found), *source.parameters)
    whole = product_of_entries(Quantity(source.spread(mass)))
    return Absorbed((level * whole).node, source.with_parameters(parameters))


def _zero(like: Node) -> Node:
    return atoms.constant(like.graph, 0) if like.is_scalar else atoms.zeros_like(like)


def _gaussian(exponent: Node, source: Drawn) -> Absorbed:
    """The covariance is never inverted, so it may be singular."""
    x, (centre, covariance) = source.x, source.parameters
    at_mean = {x: source.spread(centre)}
    first = gradient(exponent, x)
    level, pull = (Quantity(substitute(node, at_mean)) for node in (exponent, first))
    volume = None
    if source.dependence.degree(exponent) == 2:
        if x.is_scalar:
            volume = 1 - covariance * (slope(first, x) or _zero(x))
            covariance = covariance / volume.where(volume.has_sign(1))
        else:
            curvature = gradient(matrix.transpose(first), x)
            unit = atoms.identity(x.graph, x.shape[0])
            squeeze = ADD(unit, negate(matrix.MATMUL(covariance.node, curvature)))
            narrowed = Quantity(matrix.MATMUL(matrix.INVERSE(squeeze), covariance.node))
            covariance = (narrowed + matrix.transpose(narrowed.node)) / 2
            # Two negative eigenvalues would leave the determinant positive.
            volume = Quantity(WHERE_DEFINED(matrix.DETERMINANT(squeeze), CHOLESKY(covariance.node)))
    step = covariance.apply(matrix.multiply, pull)
    mass = (level + pull.apply(matrix.transpose).apply(matrix.multiply, step) / 2).exp()
    return Absorbed(
        (mass / volume.sqrt() if volume else mass).node,
        source.with_parameters((centre + step, covariance)),
    )
