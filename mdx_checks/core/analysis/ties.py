"""When two sides that carry remainders, or are infinite, count as equal."""

import math
from typing import Any

import numpy as np
from flint import arb

from mdx_checks.core.analysis.bound import MAY_BE_INFINITE, VARIABLE, infinite_sign
from mdx_checks.core.graph.program import Run
from mdx_checks.core.graph.relation import STRICT, Relation
from mdx_checks.core.numeric.backend import Array
from mdx_checks.core.numeric.balls import NAN, each

# The widest tie, beside the larger side. A slip of 1e-8 lies well outside it.
_TIE = 2.0**-30
# An estimate can fall short, so a gap must be this many times the remainder.
_CLEAR = 16
_UNSURE = arb(0, 1)


def within_remainders(relation: Relation, run: Run) -> Array:
    """The right side less the left, on balls: exactly 0 for a tie, and wide where it is unclear."""
    left, right = run.values[relation.left], run.values[relation.right]
    nodes = [
        x
        for x in relation.truncated
        if x in run.remainders and all(index.op is not VARIABLE for index in x.indices)
    ]
    mass: Any = np.zeros(1)
    for node in nodes:
        mass = np.maximum(mass, run.remainders[node].mass)
    by_point = (-1,) + (1,) * (left.ndim - 1)
    sizes = each(_least_size, left, right)
    scale = np.maximum.reduce(sizes, axis=(-2, -1), keepdims=True)
    # Beside zero, any remainder is large. There the measure is what has cancelled.
    scale = np.where(scale == 0, np.minimum(mass, 1).reshape(by_point), scale)
    strict = relation.sign in STRICT
    gaps = each(lambda a, b, size: _gap(a, b, size, strict), left, right, scale)
    if any(x.op is MAY_BE_INFINITE or infinite_sign(x) for x in relation.nodes[:2]):
        return gaps
    # The point is undefined even if the infinity does not reach a side, as in 1/∞.
    diverges = each(_is_infinite, right - left).astype(bool)
    for node in nodes:
        own = each(_is_infinite, run.values[node]).astype(bool)
        diverges = diverges | own.reshape(len(own), -1).any(axis=1).reshape(by_point)
    return np.where(diverges | each(_is_infinite, left).astype(bool), NAN, gaps)


def _is_infinite(ball: Any) -> bool:
    return math.isinf(float(ball.real)) and not ball.is_finite()


def _least_size(a: Any, b: Any) -> Any:
    return max(x.abs_lower() if x.is_finite() else arb(0) for x in (a, b))


def _gap(left: Any, right: Any, scale: Any, strict: bool) -> Any:
    if _is_infinite(left) or _is_infinite(right):
        if not all(x.is_finite() or _is_infinite(x) for x in (left, right)):
            return NAN
        ends = [math.copysign(_is_infinite(x), float(x.real)) for x in (left, right)]
        return arb(ends[1] - ends[0])
    gap = right - left
    if not gap.is_finite() or gap.is_zero() or abs(gap.mid()) > _CLEAR * gap.rad():
        return gap
    # That a strict inequality fails cannot be told from a tie of only ten digits.
    return arb(0) if gap.abs_upper() <= scale * _TIE and not strict else _UNSURE
