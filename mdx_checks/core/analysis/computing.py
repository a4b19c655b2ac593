"""The values of integrals, series and limits: from a node to the method that suits it."""

from collections.abc import Callable
from operator import methodcaller
from typing import Any

import numpy as np
from flint import arb

from mdx_checks.core.analysis.bodies import BodyRun, Problems
from mdx_checks.core.analysis.bound import VARIABLE, varying_with
from mdx_checks.core.analysis.integrals import INTEGRAL
from mdx_checks.core.analysis.proof import proven
from mdx_checks.core.analysis.series import INFINITE_PRODUCT, SERIES
from mdx_checks.core.analysis.tending import BOUND, LIMIT
from mdx_checks.core.analysis.watching import integrand_of, parts_of
from mdx_checks.core.graph.node import Node, Operator
from mdx_checks.core.graph.program import Run
from mdx_checks.core.numeric.backend import Array
from mdx_checks.core.numeric.balls import NAN
from mdx_checks.core.numeric.doubles import DOUBLES
from mdx_checks.core.numeric.truncation.approach import Ladder, Reach, bound_of, ladders, limit_of
from mdx_checks.core.numeric.truncation.breakpoints import Signs, find_cuts
from mdx_checks.core.numeric.truncation.estimate import Estimate, Function, Gauge, tabulated
from mdx_checks.core.numeric.truncation.integration import Integrand, integrate
from mdx_checks.core.numeric.truncation.summation import Terms, multiply_matrices, sum_series
from mdx_checks.core.operators.elementwise import COS, FLOOR, SIN
from mdx_checks.core.operators.indexing import INDEX
from mdx_checks.core.operators.matrix import MATRIX_POWER

# The goals of nested integrals, which are computed in doubles: at first, and when more is asked.
_NESTED_GOALS = (1e-10, 1e-13)
# So many factors of a product are multiplied as they are. The rest must have logarithms.
_FIRST_FACTORS = 64
# A shift that keeps a probe clear of the whole numbers and their simple fractions.
_OFF_WHOLE = 0.318


def value_of(run: Run, node: Node, *ends: Array) -> Array:
    # A value that varies with an outer variable is only passed on to the operator that calls it.
    if not isinstance(run, BodyRun) and any(index.op is VARIABLE for index in node.indices):
        return _nothing(run, node)
    return _METHODS[node.op](Problems(run, node), *ends)


def _nothing(run: Run, node: Node) -> Array:
    return run.matrix(np.full(run.size.shape(node.shape), np.nan))


def _inner(node: Node) -> list[Node]:
    return varying_with(node.args[0], node.args[-1])


def _in_doubles(problems: Problems) -> None:
    """One infinite process inside another costs too much on balls."""
    if problems.gauge.bits:
        problems.gauge = Gauge(DOUBLES, _NESTED_GOALS[problems.gauge.goal < 2.0**-64])


def _ends(problems: Problems, end: Array) -> Array:
    flat = problems.flat(end)
    return flat if problems.gauge.bits else flat.astype(complex).real


def _result(problems: Problems, found: Estimate) -> Array:
    if problems.gauge.backend is not problems.run.backend:
        # In doubles, nothing tells a body that is zero from one that has underflowed.
        found.remainder[(found.mass == 0) | ~np.isfinite(problems.gauge.sizes(found.value))] = (
            np.inf
        )
        found.remainder[:] = np.maximum(found.remainder, problems.gauge.goal * found.mass / 8)
    return problems.result(found)


def _integral(problems: Problems, low: Array, high: Array) -> Array:
    run, node = problems.run, problems.node
    is_outermost = problems.gauge.bits and not isinstance(run, BodyRun)
    if is_outermost and (proof := proven(problems, problems.flat(low), problems.flat(high))):
        return problems.result(proof, proven=True)
    if any(part.op is INTEGRAL for part in _inner(node)):
        _in_doubles(problems)
    gauge, low, high = problems.gauge, _ends(problems, low), _ends(problems, high)
    lengths = gauge.middles(high - low)
    rows = np.flatnonzero(~np.isnan(lengths + gauge.radii((high - low)[:, None])))
    if not len(rows):
        return _nothing(run, node)
    part = integrate(integrand_of(problems).of(rows), low[rows], high[rows], gauge)
    found = gauge.unknown(problems.count, part.value)
    found.put(rows, part)
    return _result(problems, found)


def _summed(problems: Problems, integrand: Integrand, low: Array) -> Estimate:
    gauge, inner, count = problems.gauge, _inner(problems.node), problems.count
    start = np.nan_to_num(gauge.middles(low))
    features = np.where(np.isfinite(gauge.middles(low)), 0.0, np.inf)
    cuts = find_cuts(_rough_signs(problems), start, np.full(count, np.inf), gauge)
    np.maximum.at(features, cuts.owner, gauge.middles(cuts.place) - start[cuts.owner])

    def tail(rows: Array, offset: int) -> Estimate:
        ends = gauge.lift(np.full(len(rows), np.inf))
        return integrate(integrand.of(rows), low[rows] + offset, ends, gauge)

    is_smooth = not integrand.phases and all(map(_is_smooth, inner))
    are_costly = any(x.op is INDEX for x in inner)
    terms = Terms(
        lambda owners, k: integrand.function(owners, low[owners] + k),
        features,
        tail if is_smooth and not are_costly else None,
        are_costly,
    )
    return sum_series(terms, gauge)


def _is_smooth(part: Node) -> bool:
    """Whether it goes on between whole numbers with no wave that they could miss."""
    is_analytic = part.op.smoothness in ("rational", "analytic") or part.op in (INTEGRAL, SERIES)
    return is_analytic and not (part.op.grows and part.complex) and part.op not in (SIN, COS)


def _rough_signs(problems: Problems) -> Signs:
    """For a series. A floor or a wave under a test changes for ever, and so marks no feature."""
    parts = parts_of(problems.node)
    steady = [x for x in parts.levels if not _repeats(problems.node.args[0], x)]
    if not steady:
        return Signs()
    # Off the whole numbers `(-1)^k` has no value, and so no zeros of `1 + (-1)^k` are found.
    levels = problems.function(steady)
    return Signs(lambda owners, k: levels(owners, k + _OFF_WHOLE))


def _repeats(dummy: Node, part: Node) -> bool:
    return any(x.op in (SIN, COS, FLOOR) for x in varying_with(dummy, part))


def _series(problems: Problems, low: Array) -> Array:
    if any(part.op in (INTEGRAL, SERIES) for part in _inner(problems.node)):
        _in_doubles(problems)
    return _result(problems, _summed(problems, integrand_of(problems), _ends(problems, low)))


def _product(problems: Problems, low: Array) -> Array:
    run, node = problems.run, problems.node
    gauge, low, integrand = problems.gauge, problems.flat(low), integrand_of(problems)
    factors, rows = integrand.function, np.arange(problems.count)
    if (order := run.size.shape(node.shape)[0]) > 1 or not node.is_scalar:
        shifted: Function = lambda owners, k: factors(owners, low[owners] + k)  # noqa: E731
        return problems.result(multiply_matrices(shifted, problems.count, order, gauge))
    first = tabulated(factors, rows, low[:, None] + gauge.lift(np.arange(_FIRST_FACTORS)))
    logarithms = integrand._replace(
        function=lambda owners, k: run.backend.map(np.log, methodcaller("log"), factors(owners, k))
    )
    rest = _summed(problems, logarithms, low + _FIRST_FACTORS)
    value = first.prod(axis=1) * run.backend.map(np.exp, methodcaller("exp"), rest.value)
    mass = gauge.sizes(value)
    # A remainder in the logarithm is a relative one in the product.
    remainder = np.where(np.isfinite(mass), 2 * rest.remainder * mass, rest.remainder)
    return problems.result(Estimate(value, remainder, np.nan_to_num(mass, posinf=0)))


def _reach(node: Node) -> Reach:
    inner = _inner(node)
    if any(part.op is INDEX for part in inner):
        return "counted"
    # A matrix is raised only to powers that doubles hold.
    if any(x.op is MATRIX_POWER or (x.op.truncates and x.op not in (LIMIT, BOUND)) for x in inner):
        return "costly"
    return "stepwise" if any(part.op.jumps for part in inner) else "free"


def _limit(problems: Problems, target: Array) -> Array:
    run, node = problems.run, problems.node
    gauge, target, rows = problems.gauge, problems.flat(target), np.arange(problems.count)
    function = problems.function(node.args[-1:])
    entries = int(np.prod(run.size.shape(node.shape)))
    value = np.full(
        (problems.count, entries), run.backend.undefined, object if gauge.bits else float
    )
    is_finite = np.isfinite(gauge.middles(target))
    if node.param.or_value and is_finite.any():
        value = np.where(is_finite[:, None], function(rows, target), value)
    rows = np.flatnonzero(~run.backend.is_defined(value[..., None])[:, 0, 0])
    if gauge.bits:
        for row in rows.tolist():
            value[row] = _approached(problems, function, row, target[row])
    failed = np.isnan(gauge.sizes(value))
    # A limit that is zero has been found to be so beside the values on the way, or beside 1.
    found = Estimate(value, np.where(failed, np.inf, 0.0), np.ones(problems.count))
    return problems.result(found, proven=not len(rows))


def _approached(problems: Problems, function: Function, row: int, target: Any) -> Any:
    node, gauge = problems.node, problems.gauge
    reach, place, found = _reach(node), float(target.real), []
    for rungs in ladders(reach, node.args[0].param.whole, gauge.bits):
        if np.isinf(place):
            ways = [rungs if place > 0 else -rungs]
        else:
            sides = [node.param.side] if node.param.side else [1, -1]
            ways = [side / rungs + target for side in sides]
        for way in ways:
            owner = np.full(len(way), row)
            if reach == "counted":
                values = np.concatenate([function(owner[:1], x) for x in way[:, None]])
            else:
                values = function(owner, way)
            # A side on which the function is nowhere defined, as `x \ln x` below 0, is no side.
            if not all(x.real.is_nan() for x in values.flat):
                settle = bound_of if node.op is BOUND else limit_of
                ladder = Ladder(rungs, reach, gauge, *_waves(problems, owner, way))
                found.append([settle(list(column), ladder) for column in values.T])
    return [_agreed(entry) for entry in zip(*found, strict=True)] if found else NAN


def _waves(problems: Problems, owner: Array, way: Array) -> tuple[bool, Array]:
    """Whether a phase grows without end on the way, and at which rungs it is lost."""
    phases = parts_of(problems.node).phases
    if not phases:
        return False, np.zeros(len(way), bool)
    angles, gauge = problems.function(phases)(owner, way), problems.gauge
    sizes = np.nan_to_num(gauge.sizes(angles), posinf=np.inf)
    grows = sizes[len(way) // 2] > 2 * np.pi + sizes[0]
    return bool(grows), grows & (gauge.radii(angles) > np.pi)


def _agreed(limits: tuple[Any, ...]) -> Any:
    first = limits[0]
    if not all(x.is_finite() for x in limits):
        return first if all(x == first for x in limits) else NAN
    if not all(first.overlaps(x) for x in limits):
        return NAN
    for other in limits[1:]:
        first = first.union(other) if isinstance(first, arb) else other.union(first)
    return first


_METHODS: dict[Operator, Callable[..., Array]] = {
    INTEGRAL: _integral,
    SERIES: _series,
    INFINITE_PRODUCT: _product,
    LIMIT: _limit,
    BOUND: _limit,
}
