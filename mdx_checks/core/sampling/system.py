"""Residuals as functions of one flat vector of unknowns, with their exact Jacobian."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np
from flint import arb

from mdx_checks.core.graph.node import Graph, Node
from mdx_checks.core.graph.program import Extents, Point, Program
from mdx_checks.core.numeric.backend import Array
from mdx_checks.core.numeric.balls import Balls, each, log2_size
from mdx_checks.core.numeric.doubles import DOUBLES
from mdx_checks.core.operators import atoms
from mdx_checks.core.operators.calculus import tangents
from mdx_checks.model import limits


def flatten(point: Point, nodes: Sequence[Node]) -> Array:
    return np.concatenate([point[node].reshape(len(point[node]), -1) for node in nodes], axis=1)


def widths(point: Point, nodes: Sequence[Node]) -> list[int]:
    return [point[node].shape[-2] * point[node].shape[-1] for node in nodes]


def unflatten(point: Point, nodes: Sequence[Node], x: Array) -> Point:
    ends = list(accumulate(widths(point, nodes)))
    return point | {
        node: x[:, start:end].reshape(len(x), *point[node].shape[-2:])
        for node, start, end in zip(nodes, [0, *ends], ends, strict=False)
    }


def magnitudes(point: Point, nodes: Sequence[Node]) -> Array:
    """For each unknown, the greatest magnitude in the input that it belongs to."""
    counts = widths(point, nodes)
    starts = [0, *accumulate(counts[:-1])]
    return np.repeat(
        np.maximum.reduceat(np.abs(flatten(point, nodes)), starts, axis=1), counts, axis=1
    )


class System:
    def __init__(
        self, graph: Graph, residuals: list[Node], unknowns: list[Node], budget: limits.Budget
    ) -> None:
        self.residuals, self.unknowns, self.budget = residuals, unknowns, budget
        self.directions = {node: atoms.raw(graph, node.shape) for node in unknowns}
        self.slopes = tangents(residuals, self.directions, graph.recipes)
        self.plain = Program(graph, residuals)
        self.sloped = Program(graph, [*residuals, *filter(None, self.slopes)], point_axes=2)
        # One direction for each unknown, at the sizes last used.
        self._basis: tuple[Extents | None, Point] = None, {}

    def linearise(self, size: Extents, point: Point) -> tuple[Array, Array]:
        """Residuals `(points, equations)` and Jacobians `(points, equations, unknowns)`."""
        points, count = len(point[self.unknowns[0]]), sum(widths(point, self.unknowns))
        if count > limits.UNKNOWNS:
            raise limits.exceeded("the number of unknowns to solve for", limits.UNKNOWNS)
        if size is not self._basis[0]:
            basis = unflatten(point, self.unknowns, np.eye(count))
            self._basis = size, {to: basis[node][None] for node, to in self.directions.items()}
        inputs = {node: array[:, None] for node, array in point.items()} | self._basis[1]
        values = self.sloped.run(DOUBLES, size, inputs, self.budget).values
        rows, slopes = [], []
        for residual, slope in zip(self.residuals, self.slopes, strict=True):
            tail = values[residual].shape[2:]
            rows.append(_spread(values[residual], (points, 1, *tail)).reshape(points, -1))
            change = values[slope] if slope else np.zeros(())
            slopes.append(_spread(change, (points, count, *tail)).reshape(points, count, -1))
        residuals = np.concatenate(rows, axis=1)
        self.budget.spend(points * count * residuals.shape[1] * min(count, residuals.shape[1]))
        return residuals, np.concatenate(slopes, axis=2).swapaxes(1, 2)

    def polish(
        self, size: Extents, rough: Point, exact: Point, free: Array, balls: Balls, blur: int
    ) -> Point:
        """Refine one solution to the working precision, less `blur` bits which become its radius.

        The Jacobian stays that of the doubles, so each round gains about 40 bits. If the rounds
        gain nothing there is no solution here, and the caller's check of the equations fails.
        """
        x, correct = flatten(exact, self.unknowns), None
        moving = np.flatnonzero(free)
        error = np.inf
        for _ in range(balls.bits // 16):
            values = self.plain.run(balls, size, exact, self.budget).values
            residual = np.concatenate([values[node].ravel() for node in self.residuals])
            if all(ball.contains(0) for ball in residual):
                if correct is None and all(ball.is_exact() for ball in residual):
                    return exact
                break
            middles = each(lambda ball: ball.mid(), residual)
            before, error = error, max(map(log2_size, middles))
            if not error < before - 4 or error < 24 - balls.bits:
                break
            if correct is None:
                correct = balls.lift(_right_inverse(self.linearise(size, rough)[1][0][:, moving]))
            x = x.copy()
            x[0, moving] = each(lambda ball: ball.mid(), x[0, moving] - correct @ middles)
            exact = unflatten(exact, self.unknowns, x)
        radius = arb(0, arb(2) ** (blur - balls.bits))
        x = x.copy()
        x[0, moving] += (abs(x[0, moving]) + 1) * radius
        return unflatten(exact, self.unknowns, x)


def _spread(array: Array, shape: tuple[int, ...]) -> Array:
    return array if array.shape == shape else np.broadcast_to(array, shape)


def row_scales(jacobian: Array) -> Array:
    lengths = np.sqrt((jacobian * jacobian).sum(axis=-1))
    scales: Array = np.maximum(lengths, 1e-7 * lengths.max(axis=-1, keepdims=True)) + 1e-300
    return scales


def _right_inverse(jacobian: Array) -> Array:
    jacobian = np.nan_to_num(jacobian, posinf=0, neginf=0)
    scales = row_scales(jacobian)
    inverse: Array = np.nan_to_num(np.linalg.pinv(jacobian / scales[:, None], 1e-9) / scales)
    return inverse
