"""Whether a relation holds at each point: a quick margin in doubles, and a decision on balls."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from mdx_checks.core.analysis.ties import within_remainders
from mdx_checks.core.graph.node import Node
from mdx_checks.core.graph.program import Run
from mdx_checks.core.graph.relation import STRICT, Relation
from mdx_checks.core.numeric.backend import Array
from mdx_checks.core.numeric.balls import each, principal_sums
from mdx_checks.core.numeric.doubles import DOUBLES, highest, largest
from mdx_checks.core.operators.arithmetic import DIVIDE

_TINY, _NOISE = 1e-300, 1e-12


class Margin(NamedTuple):
    """By how much the relation holds, for each point and each value of its free indices.

    Negative is a violation, and NaN is undefined. `scale` is the size of the sides.
    """

    gap: Array
    scale: Array

    @property
    def relative(self) -> Array:
        ratio: Array = self.gap / (self.scale + _TINY)
        return ratio


def margin(relation: Relation, run: Run, points: int) -> Margin:
    left, right = run.values[relation.left], run.values[relation.right]
    difference, scale = right - left, np.abs(left) + np.abs(right)
    sign = relation.sign
    if sign in "<≤":
        gap = difference.real + 0 * largest(difference)
        if difference.dtype.kind == "c":
            gap = np.where(np.abs(difference.imag) > 1e-10 * scale, -np.abs(difference.imag), gap)
    else:
        scale = highest(scale)
        if sign in "=≠":
            gap = -largest(difference) if sign == "=" else largest(difference)
        else:
            turned = difference.conj().swapaxes(-1, -2)
            skew = largest(difference - turned)
            lowest = DOUBLES.eigenvalues((difference + turned) / 2)[..., :1, :]
            gap = np.where(skew > 1e-10 * scale, -skew, lowest)
    if relation.guard:
        gap = np.where(run.values[relation.guard] == 0, np.inf, gap)
        scale = np.where(run.values[relation.guard] == 0, 1.0, scale)
    if len(gap) != points:
        gap, scale = (np.repeat(x, points, axis=0) for x in (gap, scale))
    return Margin(gap.reshape(points, -1), scale.reshape(points, -1))


def per_point(fold: np.ufunc, array: Array) -> Array:
    """One number for each point: `fold` over all that it has."""
    flat = array.reshape(len(array), -1)
    return flat[:, 0] if flat.shape[1] == 1 else fold.reduce(flat, axis=1)


def worst(relation: Relation, run: Run, points: int) -> Array:
    """The least relative margin of each point; NaN if it has none."""
    least = per_point(np.fmin, margin(relation, run, points).relative)
    return np.where(least == np.inf, np.nan, least) if relation.guard else least


def is_blank(relation: Relation, run: Run) -> bool:
    """Whether both sides are zero wherever they have a value, so that they agree on nothing."""
    return not any((np.abs(run.values[x]) > 0).any() for x in (relation.left, relation.right))


def is_met(relation: Relation, run: Run, points: int, is_kept: bool = False) -> Array:
    """For a hypothesis: defined throughout, and not within rounding of failing.

    A bound that `is_kept` by a recipe can be trusted much nearer to its edge.
    """
    least = margin(relation, run, points).relative.min(axis=1)
    met: Array = least > (1e-14 if is_kept else 1e-7) if relation.sign in STRICT else least > -1e-10
    return met


class Truth(IntEnum):
    """Ordered so that, for a hypothesis, the least over its indices decides."""

    FALSE = 0
    # False because the sides cannot be told apart.
    EQUAL = 1
    UNSURE = 2
    UNDEFINED = 3
    # True because the sides cannot be told apart.
    TIE = 4
    TRUE = 5
    EXEMPT = 6


# Where a relation's margin is negative, zero, positive, of unknown sign, or undefined.
_OF_SIGN = np.array([Truth.FALSE, Truth.TIE, Truth.TRUE, Truth.UNSURE, Truth.UNDEFINED])
_OF_STRICT_SIGN = np.where(_OF_SIGN == Truth.TIE, Truth.EQUAL, _OF_SIGN)


def decide(relation: Relation, run: Run, points: int) -> Array:
    """A `Truth` for each point and each value of the free indices, which keep their axes."""
    backend = run.backend
    difference = run.values[relation.right] - run.values[relation.left]
    if relation.truncated or run.remainders:
        difference = within_remainders(relation, run)
    axes = (-2, -1)
    defined = backend.is_defined(difference)[..., 0, 0]
    strict = relation.sign in STRICT
    unequal = backend.sign(abs(difference))
    if relation.sign in "=≠":
        apart = (unequal == 1).any(axis=axes)
        signs = np.where(apart, 1.0 if strict else -1.0, unequal.max(axis=axes))
    else:
        if relation.sign in "<≤":
            skew, lowest = each(lambda ball: ball.imag, difference), difference
        else:
            turned = backend.conjugate(difference).swapaxes(*axes)
            skew, lowest = difference - turned, principal_sums((difference + turned) / 2)
        entries = backend.sign(lowest)
        violated = (entries == -1).any(axis=axes) | (backend.sign(abs(skew)) == 1).any(axis=axes)
        signs = np.where(violated, -1.0, entries.min(axis=axes))
    outcomes = _OF_STRICT_SIGN if strict else _OF_SIGN
    truth = outcomes[np.where(defined, np.where(np.isnan(signs), 3, signs + 1), 4).astype(int)]
    if relation.guard:
        truth = np.where(
            backend.doubles(run.values[relation.guard])[..., 0, 0] == 0, Truth.EXEMPT, truth
        )
    return np.repeat(truth, points, axis=0) if len(truth) != points else truth


def _summands(relation: Relation) -> set[Node]:
    """The nodes whose rounding reaches the sides undamped: not those under a logarithm, say."""
    found = set(relation.nodes[:2])
    for node in reversed(relation.operands):
        damps = node.op.entrywise and node.op.smoothness != "rational"
        if node in found and not damps and not node.op.grows:
            found.update(node.args[:1] if node.op is DIVIDE else node.args)
    return found


def is_noise(relation: Relation, run: Run, points: int) -> Array:
    """Whether a violation is as small as the rounding of the largest number on the way to it."""
    if relation.sign in STRICT:
        return np.zeros(points, bool)
    shortfall = -per_point(np.fmin, margin(relation, run, points).gap)
    largest = np.zeros(points)
    for node in _summands(relation):
        largest = np.fmax(largest, per_point(np.fmax, np.abs(run.values[node])))
    noisy: Array = shortfall <= _NOISE * largest
    return noisy & (largest < 1e200)
