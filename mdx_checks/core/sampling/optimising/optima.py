"""The point that an `argmin` names: the best of several starts, confirmed and then refined."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from flint import arb

from mdx_checks.core.graph.node import Graph, Optimum, depending_on, reachable
from mdx_checks.core.graph.program import Extents, Point, Program
from mdx_checks.core.numeric.backend import Array
from mdx_checks.core.numeric.balls import NAN, Balls, each, log2_size
from mdx_checks.core.operators import atoms
from mdx_checks.core.sampling.draws import noise, take
from mdx_checks.core.sampling.optimising.descent import LEAST_REACH, descend, lagrangian_weights
from mdx_checks.core.sampling.optimising.landscape import Landscape
from mdx_checks.core.sampling.optimising.smoothing import smoothed
from mdx_checks.core.sampling.system import flatten
from mdx_checks.model import limits
from mdx_checks.model.diagnostics import MathError

# The starts for a problem that looks convex, for any other, and for one point that is to decide.
_FEW, _SEVERAL, _MANY = 3, 6, 32
_SCALES = np.tile([1, 1, 4, 0.3, 1, 15, 2, 0.1, 60, 4, 1, 0.02, 400, 8, 2, 1], 2)[:, None]
# Under constraints the first starts are near, and the last far enough to come back to any bound.
_BOUNDED_SCALES = np.concatenate([np.sqrt(_SCALES[:20]), np.geomspace(30, 1e5, 12)[:, None]])
_DISTANCES = np.array([1e6, -1e6, 1e12, -1e12, 1e30, -1e30, 1e3, -1e3])[:, None]
# With more local optima than this among `_MANY` starts, a better one may have been missed.
_MOST_RIVALS = 6
# The points of a sample that are of moderate size and in general position.
_ORDINARY = 5
# A size with more unknowns than this is left out, unless the problem is smooth, free and convex.
_MOST_UNKNOWNS = 20
# A constraint is taken to be met, and a bound to be touched, within this share of its scale.
_TOUCHING = 1e-7


class _Best(NamedTuple):
    """For each point: the solution and its multipliers, NaN unless `found`."""

    x: Array
    multipliers: Array
    value: Array
    found: Array
    tied: Array
    # Whether some start met the constraints, and whether the objective fell on and on.
    feasible: Array
    unbounded: Array
    # How many other local optima were reached, and how many starts reached the best.
    rivals: Array
    votes: Array


class Optimiser:
    def __init__(self, graph: Graph, optimum: Optimum, budget: limits.Budget) -> None:
        self.optimum, self.smooth = optimum, smoothed(optimum)
        objective, zeros, nonnegatives, slacks, _ = self.smooth
        self.unknowns = [*optimum.variables, *slacks]
        self.landscape = Landscape(graph, [objective, *zeros, *nonnegatives], self.unknowns, budget)
        self.written = Program(graph, optimum.nodes, point_axes=2)
        self.is_free = not (zeros or nonnegatives)
        # In a point, the multipliers are kept under this key.
        self.multipliers = atoms.raw(graph, objective.shape)
        self.is_convex = True
        # A kink or a constraint can part the space in two without any curvature.
        nodes = reachable([objective])
        has_kink = any(x.op.smoothness == "piecewise" for x in depending_on(self.unknowns, nodes))
        self.is_plain = self.is_free and not has_kink

    def minimise(
        self, size: Extents, point: Point, seed: int, matters: Callable[[], Array] | None
    ) -> tuple[Point, Array]:
        """The solutions, and which are confirmed. Where `matters` says so, there must be one."""
        count, points = self.landscape.count(size), len(next(iter(point.values())))
        if count > limits.UNKNOWNS:
            raise limits.exceeded("the number of unknowns to solve for", limits.UNKNOWNS)
        if count > _MOST_UNKNOWNS and not (self.is_free and self.is_convex):
            return {}, np.zeros(points, bool)
        best = self._best(size, point, _FEW, seed) if self.is_convex else None
        if best is None or not self.is_convex:
            best = self._best(size, point, _MANY if count < 2 + self.is_free else _SEVERAL, seed)
        missed = (best.feasible & ~best.found)[:_ORDINARY]
        if matters and (missed.any() or best.unbounded[:_ORDINARY].any()):
            self._complain(best, missed, matters()[:_ORDINARY])
        # Where only a degenerate point has several answers, it says nothing of the formula.
        is_degenerate = best.tied & (self.optimum.is_single and not best.tied[:_ORDINARY].any())
        return self._as_point(size, best), best.found & ~is_degenerate

    def _complain(self, best: _Best, missed: Array, matters: Array) -> None:
        if (best.unbounded[:_ORDINARY] & matters).any():
            message = "at some points that meet the hypotheses, this objective has no optimum"
            hint = "add the hypothesis that makes it bounded, such as `A \\succ 0`"
            raise MathError("optimum", message, self.optimum.place.span, hint)
        if (missed & matters).sum() > 1 and not self.is_free:
            message = "at some points that meet the hypotheses, no optimum could be confirmed"
            hint = "if it is reached only under some hypothesis, state that with `given:`"
            raise MathError("optimum", message, self.optimum.place.span, hint)

    def _as_point(self, size: Extents, best: _Best) -> Point:
        kept = {} if self.is_free else {self.multipliers: best.multipliers[..., None]}
        return self.landscape.split(size, best.x) | kept

    def _bounds(self, size: Extents, point: Point, x: Array) -> Array:
        """Which of the constraints' entries are inequalities."""
        landscape = self.landscape
        parts = landscape.each(
            landscape.plain, landscape.functions, size, take(point, [0]), x[:1, :1]
        )
        kinds = np.arange(len(parts)) > len(self.smooth.zeros)
        return np.repeat(kinds, [part.shape[-1] for part in parts])[1:]

    def _as_written(
        self, size: Extents, point: Point, x: Array, slack: float
    ) -> tuple[Array, Array]:
        """The true objective, infinite where the true constraints are not met, and the answer."""
        optimum = self.optimum
        roots = (
            optimum.objective,
            optimum.answer,
            *optimum.zeros,
            *optimum.nonnegatives,
            *optimum.positives,
        )
        value, answer, *parts = self.landscape.each(self.written, roots, size, point, x)
        margin, met = slack * (1 + np.abs(x).max(axis=2, keepdims=True)) ** 2, np.isfinite(value)
        for number, part in enumerate(parts):
            gap = -np.abs(part) if number < len(optimum.zeros) else part
            is_strict = number >= len(parts) - len(optimum.positives)
            met &= (gap > 1e-3 * margin if is_strict else gap >= -margin).all(axis=2, keepdims=True)
        return np.where(met, value, np.inf)[..., 0], answer

    def _best(self, size: Extents, point: Point, starts: int, seed: int) -> _Best:
        points, count = len(next(iter(point.values()))), self.landscape.count(size)
        scales = _SCALES if self.is_free else _BOUNDED_SCALES
        probes = noise(seed, 99, (points, _MANY, count)) * scales
        probes[:, 1::3] = np.abs(probes[:, 1::3])
        smooth = self.landscape.values(size, point, probes)
        undefined = ~np.isfinite(smooth.sum(axis=2))
        first = np.take_along_axis(smooth[..., 0], undefined.argmin(axis=1)[:, None], axis=1)
        typical = np.nan_to_num(np.abs(first), posinf=0)
        # Any other point that meets the constraints must be no better than the one found.
        far = np.concatenate([probes, probes[:, :8] * _DISTANCES], axis=1)
        probed = self._as_written(size, point, far, 0.0)[0]
        is_best = probed[:, :_MANY] == probed[:, :_MANY].min(axis=1, keepdims=True)
        ranks = 2 * undefined - (is_best & np.isfinite(probed[:, :_MANY]))
        order = np.argsort(ranks, axis=1, kind="stable")[:, :starts, None]
        x: Array = np.take_along_axis(probes, order, axis=1).reshape(-1, count)
        spread = take(point, np.repeat(np.arange(points), starts))
        ends = descend(self.landscape, size, spread, x, self._bounds(size, point, probes))
        self.is_convex &= ends.convex
        x, arrived = ends.x.reshape(points, starts, count), ends.arrived.reshape(points, starts)
        values, answers = self._as_written(size, point, x, 1e-5)
        arrived &= np.isfinite(values) & self._is_tight(size, point, x, values)
        lowest = np.where(arrived, values, np.inf).min(axis=1, keepdims=True)
        slack = (1e-9 if self.is_free else 1e-7) * (np.abs(lowest) + typical)
        stopped = np.where(ends.feasible.reshape(points, starts) & ~arrived, values, np.inf)
        beaten = (
            np.fmin(probed.min(axis=1), (stopped + 100 * slack).min(axis=1))
            < (lowest - slack)[:, 0]
        )
        at_lowest = arrived & (values <= lowest + slack)
        found = at_lowest.any(axis=1) & ~beaten
        ran_off = ((np.abs(x).max(axis=2) > 1e6) & np.isfinite(stopped)).any(axis=1)
        falls = probed[:, _MANY:].min(axis=1) < probed[:, :_MANY].min(axis=1)
        unbounded = ~found & (
            (falls & (starts > _FEW or not self.is_free)) | (ran_off & (not self.is_free))
        )

        # Where several points tie for the optimum, each gets its turn.
        rows = np.arange(points)
        turn = np.argmax(at_lowest * (1 + (np.arange(starts) + rows[:, None]) % starts), axis=1)
        apart = np.abs(answers - answers[rows, turn][:, None]).max(axis=2)
        tied = (
            at_lowest & (apart > 1e-4 * np.abs(answers[rows, turn]).max(axis=1)[:, None] + 1e-6)
        ).any(axis=1)
        others = np.sort(np.where(arrived & ~at_lowest, values, np.inf), axis=1)
        rivals = (np.isfinite(others) & (np.diff(others, prepend=lowest) > slack)).sum(axis=1)
        multipliers = ends.multipliers.reshape(points, starts, -1)[rows, turn]
        solution = np.where(found[:, None], x[rows, turn], np.nan)
        feasible = np.isfinite(np.fmin(values.min(axis=1), probed.min(axis=1)))
        feasible |= ends.feasible.reshape(points, starts).any(axis=1) & (not self.is_free)
        votes = at_lowest.sum(axis=1)
        return _Best(
            solution, multipliers, lowest[:, 0], found, tied, feasible, unbounded, rivals, votes
        )

    def _is_tight(self, size: Extents, point: Point, x: Array, values: Array) -> Array:
        """Whether the smooth objective has the value of the written one."""
        if not self.smooth.slacks:
            return np.ones(values.shape, bool)
        smooth = self.landscape.values(size, point, x)[..., 0]
        smooth = np.sqrt(np.abs(smooth)) if self.smooth.is_squared else smooth
        tight: Array = np.abs(smooth - values) <= 1e-5 * (
            np.abs(values) + np.abs(x).max(axis=2) + 1e-3
        )
        return tight

    def is_tied(self, size: Extents, point: Point) -> bool:
        """Whether this one point has more than one answer."""
        return bool(self._best(size, point, _MANY, 1).tied[0])

    def polish(self, size: Extents, rough: Point, exact: Point, balls: Balls, blur: int) -> Point:
        """One solution at the working precision, less `blur` bits; NaN if it is not confirmed."""
        rough = rough | self._second_look(size, rough)
        x = flatten(rough, self.unknowns)
        refined = (
            self._refined(size, rough, exact, x, balls, blur) if np.isfinite(x).all() else None
        )
        return exact | self.landscape.split(
            size, np.full(x.shape, NAN) if refined is None else refined
        )

    def _second_look(self, size: Extents, rough: Point) -> Point:
        """A few starts may all have ended at a local optimum."""
        if self.is_convex and self.is_plain:
            return {}
        best = self._best(size, rough, _MANY, 0)
        if best.rivals[0] > _MOST_RIVALS:
            message = "this objective has many local optima, so the global one cannot be confirmed"
            hint = "state what makes the point optimal as a hypothesis"
            raise MathError("optimum", message, self.optimum.place.span, hint)
        known = self._as_written(size, rough, flatten(rough, self.unknowns)[None], 1e-5)[0].item()
        if not best.found[0] or best.votes[0] < 2 <= best.rivals[0] + 1:
            return self._as_point(size, best._replace(x=best.x * np.nan))
        is_as_good = known <= best.value[0] + 1e-7 * abs(known) + 1e-12
        return {} if is_as_good else self._as_point(size, best)

    def _refined(
        self, size: Extents, rough: Point, exact: Point, x: Array, balls: Balls, blur: int
    ) -> Array | None:
        """Solve for a level Lagrangian on the taut constraints, with the Jacobian of doubles."""
        landscape, count = self.landscape, x.shape[1]
        y = np.zeros((1, 0)) if self.is_free else rough[self.multipliers][..., 0]
        local, is_bound = landscape.at(size, rough, x), self._bounds(size, rough, x[None])
        scales = np.sqrt((local.slopes[0, 1:] ** 2).sum(axis=1)) * (np.abs(x).max() + LEAST_REACH)
        taut = np.flatnonzero(~is_bound | (local.values[0, 1:] <= _TOUCHING * scales))
        normals = local.slopes[0, 1 + taut]
        hessian = local.hessian(lagrangian_weights(y))[0]
        jacobian = np.block([[hessian, -normals.T], [normals, np.zeros((len(taut), len(taut)))]])
        correct = balls.lift(_balanced_inverse(jacobian))

        def residuals(unknowns: Array) -> tuple[Array, Array]:
            values, slopes, _ = landscape.at(size, exact, unknowns[None, :count], balls)
            slope = slopes[0, 0] - (unknowns[count:] @ slopes[0, 1 + taut] if len(taut) else 0)
            return np.concatenate([slope, values[0, 1 + taut]]), values[0, 1:]

        unknowns, errors = balls.lift(np.concatenate([x[0], y[0, taut]])), [np.inf, np.inf]
        for _ in range(balls.bits // 16):
            residual = residuals(unknowns)[0]
            if all(ball.contains(0) for ball in residual):
                break
            middles = each(lambda ball: ball.mid(), residual)
            errors.append(max(map(log2_size, middles)))
            if not errors[-1] < errors[-3] - 8 or errors[-1] < 24 - balls.bits:
                break
            unknowns = each(lambda ball: ball.mid(), unknowns - correct @ middles)
        unknowns = unknowns + (abs(unknowns) + 1) * arb(0, arb(2) ** (blur - balls.bits))
        residual, constraints = residuals(unknowns)
        signs = balls.sign(np.concatenate([constraints, unknowns[count:][is_bound[taut]]]))
        is_confirmed = (balls.sign(residual) == 0).all() and (signs >= 0).all()
        return unknowns[None, :count] if is_confirmed else None


def _balanced_inverse(jacobian: Array) -> Array:
    """A pseudo-inverse, since a valley or a constraint stated twice makes it singular."""
    jacobian = np.nan_to_num(jacobian, posinf=0, neginf=0)
    scales = np.ones(len(jacobian))
    for _ in range(3):
        largest = np.abs(jacobian * scales * scales[:, None]).max(axis=1)
        scales /= np.sqrt(np.maximum(largest, 1e-2 * largest.max() or 1.0))
    inverse: Array = (
        np.linalg.pinv(jacobian * scales * scales[:, None], 1e-8) * scales * scales[:, None]
    )
    return np.nan_to_num(inverse)
