"""A part of a graph as a function of one variable, which a numerical method can call.

Each point of the run, with each value of the indices that are free in the result, is one problem.
The arguments of a call lie along the axis of points, so a body may hold sums and other integrals.
"""

import re
from collections.abc import Callable, Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np
from flint import acb, arb

from mdx_checks.core.analysis.bound import VARIABLE
from mdx_checks.core.graph.node import Node
from mdx_checks.core.graph.program import Remainder, Run
from mdx_checks.core.numeric.backend import Array, Backend
from mdx_checks.core.numeric.balls import Balls, blurred, each
from mdx_checks.core.numeric.truncation.estimate import (
    SMALLEST,
    TOLERABLE,
    Estimate,
    Function,
    Gauge,
)
from mdx_checks.core.operators.arithmetic import CHOOSE
from mdx_checks.core.operators.indexing import INDEX
from mdx_checks.core.operators.matrix import INVERSE, MATMUL, MATRIX_POWER
from mdx_checks.model import limits

# A call is split so that no value has many more entries than this.
_CELLS = 100_000
# In operations on doubles: calling NumPy for one node, and the method's own work for one argument.
_CALL, _OVERHEAD = 700, 8
# A function such as `exp` costs this many additions.
_FUNCTION = 5
_ELEMENTARY = re.compile("power|exp|ln|sqrt|(arc?)?(sin|cos|tan)h?")
# Any other is computed one number at a time, even in doubles.
_SPECIAL, _SPECIAL_IN_DOUBLES = 20, 100
# For each entry and each column of the operand.
_MATRIX_WORK = {MATMUL: 1.5, INVERSE: 8, MATRIX_POWER: 40}
# A ball costs this share of the backend's figure, which allows for the work of judging it.
_BALL_SHARE = 0.2
_GOAL_IN_DOUBLES = 1e-10


class BodyRun(Run):
    """One call of a body."""

    __slots__ = ("goal", "owners")

    def __init__(self, outer: Run, gauge: Gauge, owners: Array) -> None:
        self.backend, self.goal, self.owners = gauge.backend, gauge.goal, owners
        self.size, self.axes, self.ndim = outer.size, outer.axes, outer.ndim
        self.budget, self.varying = outer.budget, outer.varying
        self.values, self.spans, self.remainders, self.work = {}, {}, {}, 0.0


def gauge_for(run: Run) -> Gauge:
    """More bits ask for a smaller remainder."""
    if isinstance(run, BodyRun):
        return Gauge(run.backend, run.goal)
    if isinstance(run.backend, Balls):
        return Gauge(run.backend, 2.0 ** -(64 if run.backend.bits <= 256 else 96))
    return Gauge(run.backend, _GOAL_IN_DOUBLES)


class _Recipe(NamedTuple):
    """`steps` are computed at each call, from the variable and from `captured` values."""

    steps: list[Node]
    captured: list[Node]


def _recipe(run: Run, owner: Node, roots: Sequence[Node]) -> _Recipe:
    dummy, seen, recipe = owner.args[0], set(), _Recipe([], [])

    def visit(node: Node) -> None:
        if node in seen or node is dummy:
            return
        seen.add(node)
        is_outer = dummy not in node.indices and node.indices <= owner.indices
        if is_outer and node in run.values:
            recipe.captured.append(node)
            # A sum reads the limits of its index.
            for limit in node.args if node.op is INDEX else ():
                visit(limit)
            return
        for arg in node.args:
            visit(arg)
        # What varies with an inner variable is left to that variable's operator.
        if not any(x.op is VARIABLE and x is not dummy for x in node.indices - owner.indices):
            recipe.steps.append(node)

    for root in roots:
        visit(root)
    return recipe


class Problems:
    """What one node asks in one run. Its first operand is the variable, and its last the body."""

    def __init__(self, run: Run, node: Node) -> None:
        self.run, self.node, self.gauge = run, node, gauge_for(run)
        sources = _recipe(run, node, node.args[1:]).captured
        shapes = [run.values[source].shape[:-2] for source in sources]
        self.stack = np.broadcast_shapes((1,) * (run.ndim - 2), *shapes)
        self.count = prod(self.stack)

    def flat(self, value: Array) -> Array:
        """A scalar operand, with one number for each problem."""
        return np.broadcast_to(value, (*self.stack, 1, 1)).reshape(-1)

    def _captured(self, node: Node, backend: Backend) -> Array:
        value = self.run.values[node]
        if backend is not self.run.backend:
            value = value.astype(complex if node.complex else float)
        if prod(value.shape[:-2]) == 1:
            return value
        spread = np.broadcast_to(value, self.stack + value.shape[-2:])
        return spread.reshape(self.count, *(1,) * (self.run.ndim - 3), *value.shape[-2:])

    def function(
        self, roots: Sequence[Node], inspect: Callable[[BodyRun], None] | None = None
    ) -> Function:
        """All the entries of all the roots, side by side. `inspect` is shown each call."""
        run, gauge, dummy = self.run, self.gauge, self.node.args[0]
        recipe = _recipe(run, self.node, roots)
        captured = {node: self._captured(node, gauge.backend) for node in recipe.captured}
        cost = gauge.backend.cost * (_BALL_SHARE if gauge.bits else 1)
        weights = [cost * self._weight(node) * (1 + 2 * node.complex) for node in recipe.steps]
        stride = max(
            1, _CELLS // max(prod(run.size.shape(x.shape)) for x in (*roots, *recipe.steps))
        )

        def call(owners: Array, x: Array) -> Array:
            if len(x) > stride:
                starts = range(0, len(x), stride)
                return np.concatenate([call(owners[k:][:stride], x[k:][:stride]) for k in starts])
            inner, count = BodyRun(run, gauge, owners), len(x)
            values = inner.values
            values.update((n, v if len(v) == 1 else v[owners]) for n, v in captured.items())
            values[dummy] = x.reshape(count, *(1,) * (run.ndim - 1))
            work = _OVERHEAD * (count * cost + _CALL)
            for node, weight in zip(recipe.steps, weights, strict=True):
                value = values[node] = node.op.value(inner, node, *map(values.get, node.args))
                work += _CALL + weight * value.size
                if node.op is INDEX:
                    self._afford(node, inner, count, cost)
            run.budget.spend(work)
            if inspect:
                inspect(inner)
            for node, remainder in inner.remainders.items():
                run.remainders.setdefault(node, remainder._replace(mass=np.zeros(1), failed=False))
            rows = [values[root].reshape(len(values[root]), -1) for root in roots]
            rows = [np.broadcast_to(row, (count, row.shape[1])) for row in rows]
            return np.concatenate(rows, axis=1)

        return call

    def _weight(self, node: Node) -> float:
        op = node.op
        if op in _MATRIX_WORK:
            return _MATRIX_WORK[op] * self.run.size(node.args[0].shape[1])
        if op.smoothness == "rational" or op.truncates:
            return 1
        if (op.smoothness == "analytic" or op.grows) and not _ELEMENTARY.fullmatch(op.name):
            return _SPECIAL if self.gauge.bits and op.entrywise else _SPECIAL_IN_DOUBLES
        return _FUNCTION * (
            _SPECIAL if node.is_matrix and not (op.entrywise or op.jumps or op is CHOOSE) else 1
        )

    def _afford(self, index: Node, inner: BodyRun, count: int, cost: float) -> None:
        """Refuse before the values along a new index are made, not after."""
        cells = count * prod(inner.values[x].size for x in index.indices if _runs(x, inner))
        if cells > limits.ARRAY_CELLS:
            raise limits.exceeded("the number of entries in one value", limits.ARRAY_CELLS)
        self.run.budget.spend(cells * cost * _FUNCTION)

    def result(self, found: Estimate, proven: bool = False) -> Array:
        """As a value of the run: NaN where the method failed, and on balls with the remainder."""
        run, failed = self.run, found.failed
        value = found.value
        if isinstance(run, BodyRun) and failed.any() and len(failed) == len(run.owners):
            # A slice near the edge of a region is too thin to get many digits, or to need them.
            largest = np.zeros(run.owners.max() + 1)
            np.maximum.at(largest, run.owners, np.where(failed, 0, found.mass))
            failed &= ~(found.remainder < np.minimum(found.mass, TOLERABLE * largest[run.owners]))
        if isinstance(run.backend, Balls):
            value = value if value.dtype == object else run.backend.lift(value)
            value = each(
                _widened,
                value,
                np.where(failed, 0, found.remainder)[:, None],
                (found.mass < SMALLEST)[:, None],
            )
        else:
            # What is left of an exact cancellation would look like a difference from zero.
            value = np.where(np.abs(value) < 1e-13 * found.mass[:, None], 0, value)
        value = np.where(failed[:, None], run.backend.undefined, value)
        mass = found.mass.reshape(self.stack[0], -1).max(axis=1)
        run.remainders[self.node] = Remainder(proven, bool(failed.any()), mass)
        return value.reshape(*self.stack, *run.size.shape(self.node.shape))


def _runs(index: Node, inner: BodyRun) -> bool:
    return index.op is INDEX and len(inner.values.get(index, ())) == 1


def _widened(ball: arb | acb, remainder: float, is_rough: bool) -> Any:
    return blurred(ball, float(remainder) + SMALLEST * (not ball.is_zero() and is_rough))
