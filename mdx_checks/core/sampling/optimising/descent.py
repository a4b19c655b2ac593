"""Newton's method on an augmented Lagrangian, from many starts at once.

The first function is the objective. Each of the others must be zero, or with `is_bound`, not
negative. With no constraints, this is plain Newton with a line search.
"""

from typing import NamedTuple

import numpy as np

from mdx_checks.core.graph.program import Extents, Point
from mdx_checks.core.numeric.backend import Array
from mdx_checks.core.sampling.draws import take
from mdx_checks.core.sampling.optimising.landscape import Landscape, Local

_ROUNDS = 60
_STRIDES = np.array([1, 0.5, 0.2, 0.03, 0.003, 3])
# How much stiffer than the objective the penalties are: at first, after each update, and at most.
_STIFFNESS, _STIFFENING, _STIFFEST = 10.0, 8.0, 1e5
# Steps, beside the size of the point: below these, multipliers are updated, the objective is too
# flat for doubles to compare, and a start has arrived.
_SLOW, _FLAT, _STILL = 0.03, 1e-4, 1e-9
_FARTHEST = 1e9
# An optimum at a kink or a bound is often 0, where a point's size sets no scale.
LEAST_REACH = 0.3


class Ends(NamedTuple):
    """Where each start ended, its multipliers, and whether it met the constraints and arrived."""

    x: Array
    multipliers: Array
    feasible: Array
    arrived: Array
    # Whether the problem looked convex wherever a start came.
    convex: bool


def lagrangian_weights(multipliers: Array) -> Array:
    return np.concatenate([np.ones((len(multipliers), 1)), -multipliers], axis=1)


def _pulls(values: Array, multipliers: Array, penalties: Array, is_bound: Array) -> Array:
    pulls: Array = multipliers - penalties * values
    return np.where(is_bound & (pulls < 0), 0.0, pulls)


def _penalties(local: Local, multipliers: Array, reach: Array) -> Array:
    """At which each constraint would be as stiff as the objective."""
    curvature = np.abs(local.hessian(lagrangian_weights(multipliers))).max(axis=(1, 2))[:, None]
    stiffness = curvature + np.abs(local.slopes[:, 0]).max(axis=1, keepdims=True) / reach
    steepness = (local.slopes[:, 1:] ** 2).sum(axis=2) + (local.values[:, 1:] / (10 * reach)) ** 2
    return np.where(stiffness > 0, stiffness, 1.0) / np.where(steepness > 0, steepness, 1.0)


def _step(
    gradient: Array, hessian: Array, reach: Array, radius: Array
) -> tuple[Array, Array, Array]:
    """Downhill along every axis; the inverse used; and the least curvature beside the greatest."""
    curvatures, axes = np.linalg.eigh(hessian)
    steepest = np.abs(curvatures).max(axis=1, keepdims=True)
    slopes = (gradient[:, None, :] @ axes)[:, 0]
    level = (np.abs(curvatures) <= 1e-11 * steepest) & (np.abs(slopes) <= 1e-11 * steepest * reach)
    damped = np.where(level, np.inf, np.abs(curvatures) + np.abs(slopes) / radius + 1e-300)
    least = np.where(steepest[:, 0] > 1e-200, curvatures[:, 0] / steepest[:, 0], np.nan)
    step = (axes @ (slopes / damped)[..., None])[..., 0]
    return step, axes / damped[:, None] @ axes.swapaxes(1, 2), least


def _bend(local: Local, step: Array, inverse: Array, taut: Array) -> Array:
    """What keeps a step on a curved constraint, from which a straight one would soon stray."""
    strays = np.zeros(local.values.shape)
    for start, block in local.curvatures:
        strays[:, start : start + block.shape[-1]] = np.einsum("pi,pijk,pj->pk", step, block, step)
    pull = (taut * strays[:, 1:] / 2)[:, None] @ local.slopes[:, 1:]
    bend = np.nan_to_num((pull @ inverse)[:, 0])
    lengths = [np.abs(x).max(axis=1, keepdims=True) for x in (bend, step)]
    return np.where(lengths[0] < 10 * lengths[1], bend, 0.0)


def _looks_convex(local: Local, pulls: Array, is_bound: Array) -> bool:
    if any(start and not is_bound[start - 1] for start, _ in local.curvatures):
        return False
    curvatures = np.linalg.eigvalsh(np.nan_to_num(local.hessian(lagrangian_weights(pulls))))
    return bool((curvatures[:, 0] >= -1e-9 * np.abs(curvatures).max(axis=1)).all())


def _strides(pulls: Array, rates: Array, is_bound: Array) -> Array:
    """The usual ones, those that go just past the first two bounds in the way, and none."""
    crossings = np.where(is_bound & (pulls <= 0) & (rates > 0), -pulls / rates, np.inf)
    first = np.minimum(1.001 * np.sort(crossings, axis=1)[:, :2] + 1e-12, 1)
    usual = np.broadcast_to(_STRIDES, (len(pulls), len(_STRIDES)))
    return np.concatenate([usual, first, np.zeros((len(pulls), 1))], axis=1)


def descend(landscape: Landscape, size: Extents, point: Point, x: Array, is_bound: Array) -> Ends:
    """`point` has a row for each start."""
    count, is_free = len(x), not len(is_bound)
    x, live, convex = x.copy(), np.arange(count), True
    multipliers, penalties = np.zeros((2, count, len(is_bound)))
    stiffness, distance = np.full((count, 1), _STIFFNESS), np.full(count, np.inf)
    arrived, is_due = np.zeros(count, bool), np.zeros(count, bool)
    for round_ in range(_ROUNDS):
        here = take(point, live)
        local = landscape.at(size, here, x[live])
        values, normals = local.values[:, 1:], local.slopes[:, 1:]
        reach = np.abs(x[live]).max(axis=1, keepdims=True) + (1e-4 if is_free else LEAST_REACH)
        due, y, stiff = is_due[live, None], multipliers[live], penalties[live]
        if not is_free and (due.any() or not round_):
            y = np.where(due, _pulls(values, y, stiff, is_bound), y)
            fresh = stiffness[live] * _penalties(local, y, reach)
            stiff = np.where(due | (not round_), fresh, stiff)
            multipliers[live], penalties[live] = y, stiff
        pulls = _pulls(values, y, stiff, is_bound)
        weights, taut = lagrangian_weights(pulls), stiff * (~is_bound | (pulls > 0))
        gradient = (weights[:, None] @ local.slopes)[:, 0]
        hessian = local.hessian(weights) + normals.swapaxes(1, 2) * taut[:, None] @ normals
        broken = ~np.isfinite(gradient.sum(axis=1) + hessian.sum(axis=(1, 2)))
        gradient[broken], hessian[broken] = 0.0, 0.0
        step, inverse, least = _step(
            gradient, hessian, reach, 1e4 * (reach + 1) if is_free else reach
        )
        if convex:
            convex = not (least < -1e-9).any() if is_free else _looks_convex(local, pulls, is_bound)
        length = np.abs(step).max(axis=1) / reach[:, 0]

        strides = _strides(
            y - stiff * values, stiff * (normals @ step[..., None])[..., 0], is_bound
        )
        tried = x[live, None] - strides[..., None] * step[:, None]
        if not is_free:
            tried -= strides[..., None] ** 2 * _bend(local, step, inverse, taut)[:, None]
        found = landscape.values(size, here, tried)
        pulled = _pulls(found[..., 1:], y[:, None], stiff[:, None], is_bound)
        merits = found[..., 0] + ((pulled**2 - y[:, None] ** 2) / (2 * stiff[:, None])).sum(axis=2)
        merits = np.where(np.isnan(merits), np.inf, merits)
        rows, is_flat = np.arange(len(live)), (length < _FLAT) & np.isfinite(merits[:, 0])
        is_flat &= merits[:, 0] <= merits[:, -1] + 1e-9 * np.abs(merits[:, -1]) + 1e-300
        choice = np.where(is_flat | (length < _STILL), 0, merits[:, :-1].argmin(axis=1))
        stuck = ~is_flat & (length >= _STILL) & ~(merits[rows, choice] < merits[:, -1])
        x[live] = np.where(stuck[:, None], x[live], tried[rows, choice])

        # How far the point is from meeting the constraints, and from resting on the taut ones.
        lengths = np.sqrt((normals**2).sum(axis=2)) * reach + 1e-300
        distance[live] = (np.abs(pulls - y) / (stiff * lengths)).max(axis=1, initial=0)
        settled = (length < _STILL) & (distance[live] < _STILL)
        arrived[live] = settled & ~broken & ((least >= -1e-8) | (np.isnan(least) & (not is_free)))
        is_due[live] = (length < _SLOW) | stuck
        stiffer = is_due[live] & ((length < 3 * distance[live]) | stuck)
        stiffness[live[stiffer]] = np.minimum(stiffness[live[stiffer]] * _STIFFENING, _STIFFEST)
        live = live[~(settled | (stuck & is_free) | broken) & (reach[:, 0] < _FARTHEST)]
        if not len(live):
            break
    return Ends(x, multipliers, distance < 1e-6, arrived, convex)
