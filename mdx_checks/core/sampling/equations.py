"""Solutions of the hypotheses, by Gauss–Newton from many starts.

Each start moves its own choice of symbols. Moving only `x`, or only `y`, finds both branches of
`xy = 0`; moving all of them finds a singular `A` with `Ax = 0`.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from mdx_checks.core.graph.dims import SCALAR
from mdx_checks.core.graph.node import Graph, Node, Symbol, reachable, symbols_in
from mdx_checks.core.graph.program import Extents, Point
from mdx_checks.core.graph.relation import Relation
from mdx_checks.core.numeric.backend import Array
from mdx_checks.core.operators import atoms, matrix
from mdx_checks.core.operators.arithmetic import CHOOSE, spread, subtract, test
from mdx_checks.core.operators.elementwise import ABS, IMAGINARY, REAL
from mdx_checks.core.operators.indexing import when
from mdx_checks.core.operators.norms import EXTREME_EIGENVALUE, hermitian_part
from mdx_checks.core.sampling.draws import take
from mdx_checks.core.sampling.system import (
    System,
    flatten,
    magnitudes,
    row_scales,
    unflatten,
    widths,
)
from mdx_checks.model import limits

_ROUNDS = 48
# The input that says how far inside an inequality a stray point is put.
CLEARANCE = Symbol("", "raw", SCALAR)


class Effort(IntEnum):
    """How many rounds the slow starts get, once enough others have arrived.

    Starts that move only what the equations are linear in arrive at once. The slow ones find the
    other branches, which show at a few sizes as well as at all.
    """

    QUICK = 1
    THOROUGH = 8
    PATIENT = _ROUNDS


class Solutions(NamedTuple):
    """`free` marks the unknowns that moved. A `counted` solution has no array that vanished."""

    point: Point
    found: Array
    counted: Array
    free: Array


def is_smooth(relation: Relation) -> bool:
    """Whether following a slope can lead to where the relation holds."""
    sides = relation.nodes[:2]
    return relation.sign != "≠" and all(
        side.op.smoothness != "stepwise" or not symbols_in(side) for side in sides
    )


def residuals_of(relation: Relation) -> tuple[list[Node], list[Node]]:
    """What must be exactly zero, and what is zero wherever an inequality is met with room."""
    gap = subtract(relation.right, relation.left)
    exact, hinges = [], []
    if relation.sign == "=":
        exact = [gap]
    else:
        if relation.sign in "≺⪯":
            exact = [subtract(gap, matrix.adjoint(gap))]
            gap = EXTREME_EIGENVALUE(hermitian_part(gap), param=0)
        gap = REAL(gap) if gap.complex else gap
        room = spread(ABS(atoms.symbol(gap.graph, CLEARANCE)), gap)
        hinges = [CHOOSE(test(gap, -1), subtract(gap, room), atoms.zeros_like(gap))]
    exact = [
        part
        for node in exact
        for part in ((REAL(node), IMAGINARY(node)) if node.complex else (node,))
    ]
    guard = relation.guard
    return (
        ([when(guard, x) for x in exact], [when(guard, x) for x in hinges])
        if guard
        else (exact, hinges)
    )


class Solver:
    def __init__(
        self, graph: Graph, exact: list[Node], hinges: list[Node], budget: limits.Budget
    ) -> None:
        nodes = reachable(exact + hinges, graph.recipes)
        self.inputs = [
            node for node in nodes if node.op is atoms.INPUT and node not in graph.recipes
        ]
        self.unknowns = [x for x in self.inputs if not x.param.choices and x.param is not CLEARANCE]
        self.system = (
            System(graph, exact + hinges, self.unknowns, budget) if self.unknowns else None
        )
        same = self.system if not hinges else None
        self.exact = same or (
            System(graph, exact, self.unknowns, budget) if exact and self.unknowns else None
        )
        # Vectors and scalars are what one usually solves for, so they are tried first.
        order = sorted(
            range(len(self.unknowns)),
            key=lambda k: (self.unknowns[k].is_matrix, self.unknowns[k].param.role == "raw"),
        )
        single = np.eye(len(order), dtype=bool)[order]
        everything = np.ones(len(order), bool)
        small = np.array([not node.is_matrix for node in self.unknowns], bool)
        small = small if small.any() else everything
        self.masks = np.array([small, everything, *single[:2], everything, *single[2:], small])

    def solve(
        self, size: Extents, start: Point, turn: int | None, effort: Effort, keep_small: bool
    ) -> Solutions:
        """`turn` shifts which start moves which symbols; without one, every symbol moves.

        With `keep_small`, tiny entries stay, so that a start near the edge of a simplex ends there.
        """
        points = len(next(iter(start.values()))) if start else 1
        if self.system is None:
            return Solutions(
                start, np.ones(points, bool), np.ones(points, bool), np.zeros((points, 0), bool)
            )
        unknowns, counts = self.unknowns, widths(start, self.unknowns)
        which = (
            np.ones(points, int) if turn is None else (np.arange(points) + turn) % len(self.masks)
        )
        free = np.repeat(self.masks[which], counts, axis=1)
        x, initial = flatten(start, unknowns), magnitudes(start, unknowns)
        if keep_small:
            free &= np.abs(x) >= 1e-3 * initial
        floor = np.where(initial > 0, 1e-3 * initial, 1e-3)
        is_telling = _is_uneven(x)
        found = self._iterate(size, start, x, free, floor, effort * (2 if x.shape[1] <= 3 else 1))
        self._snap(size, start, x, found)
        point = unflatten(start, unknowns, x)
        final = magnitudes(point, unknowns)
        x[free & (np.abs(x) < 1e-10 * np.maximum(final, floor))] = 0.0
        arrays = np.repeat([not node.is_scalar for node in unknowns], counts)
        counted = found & is_telling & ~((final < 1e-3 * floor) & arrays).any(axis=1)
        return Solutions(unflatten(start, unknowns, x), found, counted, free)

    def _snap(self, size: Extents, start: Point, x: Array, found: Array) -> None:
        """At a multiple root, Newton's method gets half the digits. Try the round number nearby."""
        assert self.system is not None
        rounded = np.round(x * 64) / 64
        distance = np.abs(rounded - x).max(axis=1)
        rows = np.flatnonzero((distance < 1e-4) & (distance > 1e-13))
        if len(rows):
            point = unflatten(take(start, rows), self.unknowns, rounded[rows])
            exact = rows[~self.system.linearise(size, point)[0].any(axis=1)]
            x[exact], found[exact] = rounded[exact], True

    def _iterate(
        self, size: Extents, start: Point, x: Array, free: Array, floor: Array, patience: int
    ) -> Array:
        """Moves `x` in place, and returns which points arrived."""
        assert self.system is not None
        found = np.zeros(len(x), bool)
        live, is_telling = np.arange(len(x)), _is_uneven(x)
        previous, stalls = x.copy(), np.zeros(len(x))
        best, last = np.full(len(x), np.inf), np.full(len(x), np.inf)
        fixed = {node: array for node, array in start.items() if node not in self.unknowns}
        for round_ in range(_ROUNDS):
            here = x[live]
            point = unflatten(start, self.unknowns, here) | take(fixed, live)
            residual, jacobian = self.system.linearise(size, point)
            reach = np.maximum(magnitudes(point, self.unknowns), floor[live])
            jacobian = jacobian * reach[:, None, :]
            exact = ~residual.any(axis=1)
            error = np.abs(residual).max(axis=1)
            broken = ~np.isfinite(error + jacobian.sum(axis=(1, 2))) & ~exact
            residual[broken], jacobian[broken | exact] = 0.0, 0.0
            small = (np.abs(residual) <= 1e-9 * row_scales(jacobian)).all(axis=1) & ~broken
            step = _least_step(jacobian * free[live, None, :], residual)
            length = np.abs(step).max(axis=1)
            step *= reach * np.minimum(1, 30 / (length + 1e-300))[:, None]
            # Go half the way back from a step that left the domain or made things far worse.
            back = broken | ((error > 30 * last[live]) & ~small)
            x[live] = np.where(back[:, None], (here + previous[live]) / 2, here - step)
            previous[live] = np.where(back[:, None], previous[live], here)
            last[live] = np.where(back, last[live], error)
            stalls[live] = np.where(error < 0.7 * best[live], 0, stalls[live] + 1)
            best[live] = np.fmin(best[live], error)
            settled = (length < 1e-6) & ~back
            found[live] = settled & small
            live = live[
                ~(settled & (small | (length < 1e-11)))
                & (stalls[live] < 5)
                & ~(broken & (round_ == 0))
            ]
            # Slow starts are not worth more rounds once enough have arrived.
            enough = 4 if round_ < 2 * patience + 6 else 2
            if not len(live) or (round_ >= patience and (found & is_telling).sum() >= enough):
                break
        return found


def _is_uneven(starts: Array) -> Array:
    """Where all the unknowns are equal, many equations are met, and many false steps hold."""
    uneven: Array = (starts != starts[:, :1]).any(axis=1) | (starts.shape[1] == 1)
    return uneven


def _least_step(jacobian: Array, residual: Array) -> Array:
    """The shortest step that best cancels the residual, slightly damped for dependent rows."""
    scales = row_scales(jacobian)
    jacobian, residual = (
        jacobian / scales[..., None],
        np.clip(residual / scales, -1e100, 1e100)[..., None],
    )
    turned = jacobian.swapaxes(1, 2)
    rows, columns = jacobian.shape[1:]
    # The rows have length 1 or less, unless their squares underflowed.
    damping = 1e-12 * np.maximum(1, np.abs(jacobian).max(axis=(1, 2), keepdims=True)) ** 2
    if rows <= columns:
        step = turned @ np.linalg.solve(jacobian @ turned + damping * np.eye(rows), residual)
    else:
        step = np.linalg.solve(turned @ jacobian + damping * np.eye(columns), turned @ residual)
    result: Array = step[..., 0]
    return result
