"""The point that an `argmin` names: Newton's method from several starts, then confirmation."""

import numpy as np

from mdx_checks.core.graph.node import Graph, Node
from mdx_checks.core.graph.program import Extents, Point, Program
from mdx_checks.core.numeric.backend import Array
from mdx_checks.core.numeric.doubles import DOUBLES
from mdx_checks.core.sampling.draws import ORDINARY, noise, take
from mdx_checks.core.sampling.system import System
from mdx_checks.model import limits
from mdx_checks.model.diagnostics import MathError

_ROUNDS = 60
_STRIDES = np.array([1, 0.5, 0.2, 0.03, 0.003, 3])
_SCALES = np.array([1, 1, 4, 0.3, 1, 15, 2, 0.1, 60, 4, 1, 0.02, 400, 8, 2, 1])
_DISTANCES = np.array([1e6, -1e6, 1e12, -1e12, 1e30, -1e30, 1e3, -1e3])


class Optimiser:
    def __init__(self, graph: Graph, variable: Node, budget: limits.Budget) -> None:
        self.variable, self.optimum, self.budget = variable, graph.optima[variable], budget
        self.system = System(graph, [self.optimum.gradient], [variable], budget)
        self.objective = Program(graph, [self.optimum.objective])

    def minimise(self, size: Extents, point: Point, seed: int) -> Array:
        """The minimiser at each point, or NaN where none is confirmed."""
        x, convex = self._best(size, point, 3, seed)
        if not convex:
            x, _ = self._best(size, point, 32, seed)
        return x.reshape(point[self.variable].shape)

    def _values(self, size: Extents, point: Point, x: Array) -> Array:
        """The objective at `x`, which is (points, tries, unknowns). Undefined is infinite."""
        points, tries = x.shape[:2]
        spread = take(point, np.repeat(np.arange(points), tries))
        spread[self.variable] = x.reshape(spread[self.variable].shape)
        value = self.objective.run(DOUBLES, size, spread, self.budget).values[
            self.optimum.objective
        ]
        return np.where(np.isnan(value), np.inf, value).real.reshape(points, tries)

    def _best(self, size: Extents, point: Point, starts: int, seed: int) -> tuple[Array, bool]:
        points, count = len(point[self.variable]), point[self.variable][0].size
        probes = noise(seed, 99, (points, 32, count)) * np.tile(_SCALES, 2)[:, None]
        probes[:, 1::3] = np.abs(probes[:, 1::3])
        probed = self._values(size, point, probes)
        order = np.argsort(np.isinf(probed), axis=1, kind="stable")[:, :starts, None]
        x: Array = np.take_along_axis(probes, order, axis=1).reshape(-1, count)
        spread = take(point, np.repeat(np.arange(points), starts))
        arrived, convex = self._descend(size, spread, x)
        x, arrived = x.reshape(points, starts, count), arrived.reshape(points, starts)
        values = self._values(size, point, x)
        lowest = np.where(arrived, values, np.inf).min(axis=1, keepdims=True)
        slack = 1e-9 * (np.abs(lowest) + np.abs(np.where(np.isinf(probed), 0, probed)[:, :1]))
        at_lowest = arrived & (values <= lowest + slack)
        rivals = arrived & ~at_lowest
        if (
            starts > 3
            and rivals.any()
            and (count > 2 or (at_lowest.sum(axis=1) < 2)[rivals.any(axis=1)].all())
        ):
            message = (
                "this objective has several local optima, so the global one cannot be confirmed"
            )
            raise MathError(
                "optimum",
                message,
                self.optimum.place.span,
                "state what makes the point optimal as a hypothesis",
            )
        distant = self._values(size, point, probes[:, :8] * _DISTANCES[:, None]).min(axis=1)
        least = np.minimum(np.minimum(values.min(axis=1), probed.min(axis=1)), distant)
        beaten = least < (lowest - slack)[:, 0]
        if (
            starts > 3
            and ((beaten | np.isinf(lowest[:, 0])) & (distant < probed.min(axis=1)))[
                : ORDINARY - 2
            ].any()
        ):
            message = "at some points that meet the hypotheses, this objective has no optimum"
            hint = "add the hypothesis that makes it bounded, such as `A \\succ 0`"
            raise MathError("optimum", message, self.optimum.place.span, hint)
        confirmed = (at_lowest.sum(axis=1) >= 1 + rivals.any(axis=1)) & ~beaten
        # Where several points tie for the optimum, each gets its turn.
        turn = np.argmax(
            at_lowest * (1 + (np.arange(starts) + np.arange(points)[:, None]) % starts), axis=1
        )
        return np.where(confirmed[:, None], x[np.arange(points), turn], np.nan), convex

    def _descend(self, size: Extents, point: Point, x: Array) -> tuple[Array, bool]:
        """Moves `x` in place. Returns which starts reached a minimum, and if all looked convex."""
        arrived, convex = np.zeros(len(x), bool), True
        live = np.arange(len(x))
        for _ in range(_ROUNDS):
            here = take(point, live)
            here[self.variable] = x[live].reshape(here[self.variable].shape)
            gradient, hessian = self.system.linearise(size, here)
            broken = ~np.isfinite(gradient.sum(axis=1) + hessian.sum(axis=(1, 2)))
            gradient[broken], hessian[broken] = 0.0, 0.0
            curvatures, axes = np.linalg.eigh(hessian)
            steepest = np.abs(curvatures).max(axis=1, keepdims=True)
            bowl = (curvatures >= -1e-9 * steepest).all(axis=1) & (steepest[:, 0] > 1e-200)
            convex &= bool((bowl | (steepest[:, 0] <= 1e-200)).all())
            slopes = (gradient[:, None, :] @ axes)[:, 0]
            reach = np.abs(x[live]).max(axis=1, keepdims=True) + 1e-4
            level = (np.abs(curvatures) <= 1e-11 * steepest) & (
                np.abs(slopes) <= 1e-11 * steepest * reach
            )
            moves = np.where(
                level,
                0.0,
                slopes / (np.abs(curvatures) + np.abs(slopes) / (1e4 * reach + 1e4) + 1e-300),
            )
            step = (axes @ moves[..., None])[..., 0]
            length = (np.abs(step) / reach).max(axis=1)
            tried = x[live, None] - _STRIDES[:, None] * step[:, None]
            values = self._values(size, here, np.concatenate([tried, x[live, None]], axis=1))
            # Close to the optimum, the objective is too flat for doubles to compare.
            choice = np.where(length < 1e-4, 0, values[:, :-1].argmin(axis=1))
            rows = np.arange(len(live))
            stuck = (length >= 1e-4) & ~(values[rows, choice] < values[:, -1])
            x[live] = np.where(stuck[:, None], x[live], tried[rows, choice])
            settled = length < 1e-9
            arrived[live] = settled & bowl & ~broken
            live = live[~(settled | stuck | broken) & (reach[:, 0] < 1e9)]
            if not len(live):
                break
        return arrived, convex
