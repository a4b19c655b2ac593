"""Plan once, run at many sizes.

A value is an array `(points…, indices…, rows, columns)`. Each index has an axis, along which a
value that does not depend on it has length 1. Sums, families, free indices and the directions of
a derivative are all indices, so nothing is ever unrolled.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from copy import copy
from math import prod
from typing import NamedTuple

import numpy as np

from mdx_checks.core.graph import dims
from mdx_checks.core.graph.dims import Dim, Shape
from mdx_checks.core.graph.node import Graph, Node, Symbol, depending_on, reachable
from mdx_checks.core.numeric.backend import Array, Backend
from mdx_checks.model import limits
from mdx_checks.model.diagnostics import MathError

Point = dict[Node, Array]
_AXES = 24
# What calling NumPy once costs, in operations on doubles.
CALL_COST = 600


class Extents:
    """One choice of sizes."""

    def __init__(self, graph: Graph, letters: Mapping[str, int]) -> None:
        self.sizes, self.letters = graph.sizes, dict(letters)
        self._known: dict[Dim, int] = {}
        self._shapes: dict[Shape, tuple[int, int]] = {}

    def __call__(self, dim: Dim) -> int:
        known = self._known.get(dim)
        if known is None:
            resolved = self.sizes.resolve(dim)
            for name in dims.letters(resolved):
                if name not in self.letters:
                    self.letters[name] = max(1, *map(self, self.sizes.greatest[name]))
            known = self._known[dim] = dims.evaluate(resolved, self.letters)
        return known

    def shape(self, shape: Shape) -> tuple[int, int]:
        if known := self._shapes.get(shape):
            return known
        rows, columns = self(shape[0]), self(shape[1])
        if rows < 1 or columns < 1:
            message = "at some allowed sizes, an array here would have no entries"
            raise MathError("size", message, None, "bound the sizes, as in `given: $m > n$`")
        self._shapes[shape] = rows, columns
        return rows, columns


class Program:
    def __init__(
        self, graph: Graph, roots: Iterable[Node], point_axes: int = 1, given: Iterable[Node] = ()
    ) -> None:
        """A point holds a value for each symbol, and for each node that is `given`."""
        nodes = reachable(roots, graph.recipes)
        indices = [node for node in nodes if node in node.indices]
        # Ranges come first, so that the work is known before it is done.
        self.ranges = reachable(indices, graph.recipes)
        early = set(self.ranges)
        self.nodes = self.ranges + [node for node in nodes if node not in early]
        self.recipes = graph.recipes
        self.inputs = [n for n in nodes if isinstance(n.param, Symbol) and n not in graph.recipes]
        self.inputs += given
        self.axes = _axes(indices, nodes) if indices else {}
        self.point_axes = point_axes
        self.ndim = point_axes + 2 + len(set(self.axes.values()))
        # The nodes whose values differ from point to point.
        self.varying = depending_on([*self.inputs, *graph.recipes], nodes)
        self.kinds = Counter((node.indices, node.shape, node in self.varying) for node in nodes)
        self._steps = [(node, node.op.value, node.args) for node in self.nodes]
        self._works: dict[tuple[Extents, int], float] = {}

    def run(self, backend: Backend, size: Extents, point: Point, budget: limits.Budget) -> "Run":
        run = Run(self, backend, size, budget)
        values, recipes, spacer = run.values, self.recipes, (1,) * len(set(self.axes.values()))
        known, points = values.__getitem__, 1
        for node in self.inputs:
            array = point[node]
            points = max(points, prod(array.shape[:-2]))
            values[node] = array.reshape(array.shape[:-2] + spacer + array.shape[-2:])
        split = len(self.ranges)
        for steps in (self._steps[:split], self._steps[split:]):
            if steps and steps[-1] is self._steps[-1]:
                budget.spend(self.work(run, points) * backend.cost + CALL_COST * len(self._steps))
            for node, value, args in steps:
                if args:
                    values[node] = value(run, node, *map(known, args))
                elif node not in values:
                    values[node] = values[recipes[node]] if node in recipes else value(run, node)
        return run

    def work(self, run: "Run", points: int) -> float:
        key = (run.size, points)
        # The range of an index may depend on the point.
        if self.axes or key not in self._works:
            self._works[key] = self._count_work(run, points)
        run.work = self._works[key] / points
        return self._works[key]

    def _count_work(self, run: "Run", points: int) -> float:
        total, size = 0.0, run.size
        for (indices, shape, varies), count in self.kinds.items():
            height, width = size.shape(shape)
            cells = height * width * (points if varies else 1)
            for index in indices:
                cells *= run.values[index].size if index in run.values else 1
            if cells > limits.ARRAY_CELLS:
                raise limits.exceeded("the number of entries in one value", limits.ARRAY_CELLS)
            total += count * cells * (1 + min(height, width) / 4)
        return total


class Remainder(NamedTuple):
    """How an integral, series or limit was computed. `mass` is, for each point, the size of
    what went into it, beside which its remainder is small."""

    proven: bool
    failed: bool
    mass: Array


class Run:
    """The values of one evaluation, and what operators need to make them."""

    __slots__ = (
        "axes",
        "backend",
        "budget",
        "ndim",
        "remainders",
        "size",
        "spans",
        "values",
        "varying",
        "work",
    )

    def __init__(
        self, program: Program, backend: Backend, size: Extents, budget: limits.Budget
    ) -> None:
        self.backend, self.size, self.budget = backend, size, budget
        self.remainders: dict[Node, Remainder] = {}
        self.axes, self.ndim, self.varying = program.axes, program.ndim, program.varying
        self.values: dict[Node, Array] = {}
        # The first and last value of each index whose limits are plain numbers at these sizes.
        self.spans: dict[Node, tuple[int, int]] = {}
        # For one point, in operations.
        self.work = 0.0

    def recomputed(self, nodes: list[Node], changed: Node, value: Array) -> Array:
        """The last of `nodes`, which are in order, had `changed` been `value`."""
        fresh = {changed: value}
        for node in nodes:
            if not fresh.keys().isdisjoint(node.args):
                operands = [fresh.get(arg, self.values[arg]) for arg in node.args]
                fresh[node] = node.op.value(self, node, *operands)
        return fresh[nodes[-1]]

    def changed(self, changes: Point) -> "Run":
        """This run, had these nodes had other values."""
        other = copy(self)
        other.values = values = self.values | changes
        stale = depending_on(changes, self.values)
        for node in self.values:
            if node in stale and node not in changes:
                values[node] = node.op.value(other, node, *map(values.__getitem__, node.args))
        return other

    def matrix(self, doubles: Array) -> Array:
        return self.backend.lift(doubles.reshape((1,) * (self.ndim - 2) + doubles.shape))

    def scalar(self, number: object) -> Array:
        return np.array(number, ndmin=self.ndim)

    def wholes(self, x: Array) -> Array:
        """As doubles; NaN for what is not a whole number."""
        doubles = self.backend.doubles(x).real
        nearest: Array = np.rint(doubles)
        if doubles.size == 1 and doubles.item() == nearest.item():
            return nearest
        return np.where(np.abs(doubles - nearest) < 1e-9, nearest, np.nan)


def _axes(indices: list[Node], nodes: list[Node]) -> dict[Node, int]:
    """Indices that never meet share an axis."""
    groups = {node.indices.union(*[arg.indices for arg in node.args]) for node in nodes}
    met: dict[Node, set[Node]] = {index: set() for index in indices}
    for group in groups:
        for index in group:
            met[index] |= group
    axes: dict[Node, int] = {}
    for index in indices:
        taken = {axes.get(other) for other in met[index]}
        axis = next((axis for axis in range(-3, -3 - _AXES, -1) if axis not in taken), None)
        if axis is None:
            raise limits.exceeded("the number of indices in use at once", _AXES)
        axes[index] = axis
    return axes
