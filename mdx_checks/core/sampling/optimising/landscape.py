"""An objective and its constraints as functions of one flat vector, with exact derivatives."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mdx_checks.core.graph.node import Graph, Node
from mdx_checks.core.graph.program import Extents, Point, Program
from mdx_checks.core.numeric.backend import Array, Backend
from mdx_checks.core.numeric.doubles import DOUBLES
from mdx_checks.core.operators import atoms
from mdx_checks.core.operators.calculus import tangents
from mdx_checks.model import limits


class Local(NamedTuple):
    """For each point: the functions' values, their gradients, and the Hessians that are not zero,
    each with the place of its first function."""

    values: Array
    slopes: Array
    curvatures: list[tuple[int, Array]]

    def hessian(self, weights: Array) -> Array:
        """Of the functions' weighted sum."""
        points, _, count = self.slopes.shape
        total = np.zeros((points, count, count))
        for start, block in self.curvatures:
            total += (block @ weights[:, None, start : start + block.shape[-1], None])[..., 0]
        return total


class Landscape:
    def __init__(
        self, graph: Graph, functions: list[Node], unknowns: list[Node], budget: limits.Budget
    ) -> None:
        self.functions, self.unknowns, self.budget = functions, unknowns, budget
        self.directions = [{x: atoms.raw(graph, x.shape) for x in unknowns} for _ in range(2)]
        self.slopes = tangents(functions, self.directions[0])
        known = list(filter(None, self.slopes))
        second = dict(zip(known, tangents(known, self.directions[1]), strict=True))
        self.curvatures = [slope and second[slope] for slope in self.slopes]
        self.plain = Program(graph, functions, point_axes=2)
        self.sloped = Program(graph, [*functions, *known], point_axes=3)
        curved = [*functions, *known, *filter(None, self.curvatures)]
        self.curved = Program(graph, curved, point_axes=3)

    def count(self, size: Extents) -> int:
        return sum(rows * columns for rows, columns in (size.shape(x.shape) for x in self.unknowns))

    def split(self, size: Extents, x: Array) -> Point:
        """The unknowns, from the last axis of `x`."""
        found, start = {}, 0
        for node in self.unknowns:
            rows, columns = size.shape(node.shape)
            found[node] = x[..., start : start + rows * columns].reshape(
                *x.shape[:-1], rows, columns
            )
            start += rows * columns
        return found

    def each(
        self, program: Program, roots: Sequence[Node], size: Extents, point: Point, x: Array
    ) -> list[Array]:
        """The roots at `x`, which is (points, tries, unknowns), with their entries in a row."""
        inputs = {node: array[:, None] for node, array in point.items()} | self.split(size, x)
        values = program.run(DOUBLES, size, inputs, self.budget).values
        return [_rows(values[node].real, x.shape[:2], values[node].shape[2:]) for node in roots]

    def values(self, size: Extents, point: Point, x: Array) -> Array:
        return np.concatenate(self.each(self.plain, self.functions, size, point, x), axis=-1)

    def at(self, size: Extents, point: Point, x: Array, backend: Backend = DOUBLES) -> Local:
        """`x` is (points, unknowns). On balls, there are no Hessians."""
        points, count = x.shape
        inputs = {
            node: array[:, None, None] for node, array in (point | self.split(size, x)).items()
        }
        for node, basis in self.split(size, backend.lift(np.eye(count))).items():
            inputs[self.directions[0][node]] = basis[None, :, None]
            inputs[self.directions[1][node]] = basis[None, None, :]
        program = self.curved if backend is DOUBLES else self.sloped
        found = program.run(backend, size, inputs, self.budget).values
        values, slopes, curvatures, start = [], [], [], 0
        for node, slope, curvature in zip(
            self.functions, self.slopes, self.curvatures, strict=True
        ):
            tail = found[node].shape[3:]
            values.append(_rows(found[node], (points, 1, 1), tail)[:, 0, 0])
            change = found[slope] if slope else backend.lift(np.zeros(1))
            slopes.append(_rows(change, (points, count, 1), tail)[:, :, 0])
            if curvature and backend is DOUBLES:
                curvatures.append((start, _rows(found[curvature], (points, count, count), tail)))
            start += values[-1].shape[1]
        self.budget.spend(points * count**2 * (start + 2 * count) * (backend is DOUBLES))
        gradients = np.concatenate(slopes, axis=2).swapaxes(1, 2)
        return Local(np.concatenate(values, axis=1), gradients, curvatures)


def _rows(array: Array, stack: tuple[int, ...], tail: tuple[int, ...]) -> Array:
    shape = (*stack, *tail)
    return (array if array.shape == shape else np.broadcast_to(array, shape)).reshape(*stack, -1)
