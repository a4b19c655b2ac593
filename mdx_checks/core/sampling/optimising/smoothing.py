"""An optimum at a kink has no slope to find it by. So each kink becomes one more unknown.

`|x|` becomes a `t` with `t ≥ x` and `t ≥ -x`, wherever a larger `t` cannot help. That is judged
from the form alone, and the solution is then checked against the problem as it was written.
"""

from collections import defaultdict
from fractions import Fraction
from typing import NamedTuple

from mdx_checks.core.graph import dims
from mdx_checks.core.graph.dims import ONE, SCALAR, Shape
from mdx_checks.core.graph.node import Node, Optimum, depending_on, reachable
from mdx_checks.core.operators import atoms, matrix
from mdx_checks.core.operators.arithmetic import (
    ADD,
    CHOOSE,
    DIVIDE,
    HADAMARD,
    NEGATE,
    ONLY_IF,
    TEST,
    TIMES,
    scale,
    shift,
    subtract,
)
from mdx_checks.core.operators.elementwise import ABS, EXP, LOG, POWER, SQRT, square
from mdx_checks.core.operators.indexing import GREATEST, PICK, SUM, count_of
from mdx_checks.core.operators.norms import inner
from mdx_checks.model.diagnostics import MathError

_PRODUCTS = (TIMES, HADAMARD, matrix.MATMUL, DIVIDE)
# Each of these grows with its last operand, or with the one that it rearranges.
_GATHERING = (SUM, GREATEST, matrix.TOTAL, ONLY_IF)
_REARRANGING = (atoms.NAMED, PICK, matrix.RESHAPE, matrix.TRANSPOSE)
_BOTH = frozenset((1, -1))


class Smooth(NamedTuple):
    """`slacks` are the new unknowns. `zeros` and `nonnegatives` are the constraints."""

    objective: Node
    zeros: list[Node]
    nonnegatives: list[Node]
    slacks: list[Node]
    # Whether the objective is the square of the written one.
    is_squared: bool


def _branches(node: Node) -> tuple[Node, ...]:
    """What a kink is the greatest of."""
    if node.op is ABS and not node.args[0].complex:
        return node.args[0], NEGATE(node.args[0])
    if node.op is GREATEST and node.args[1].op is atoms.CONSTANT:
        return node.args[2:]
    is_choice = node.op is CHOOSE and node.args[0].op is TEST and node.args[0].param == (1,)
    return node.args[1:] if is_choice and node.args[0].args[0] is subtract(*node.args[1:]) else ()


def _measured(node: Node) -> Node | None:
    """The `e` of `‖e‖`."""
    is_root = node.op is SQRT and node.args[0].op is matrix.TOTAL
    factors = node.args[0].args[0].args if is_root else ()
    return factors[0] if len(factors) == 2 and factors[0] is factors[1] else None


def _is_size(node: Node) -> bool:
    """Whether it is plainly never negative."""
    if node.op in (*_GATHERING, *_REARRANGING):
        return _is_size(node.args[-1 if node.op in _GATHERING else 0])
    return node.op in (ABS, SQRT) or any(map(atoms.is_zero, _branches(node)))


def _is_negative(node: Node) -> bool:
    if node.op in (TIMES, DIVIDE):
        return _is_negative(node.args[0]) != _is_negative(node.args[1])
    return node.op is NEGATE or (atoms.rational(node) or 0) < 0


def _passed_on(node: Node, moving: set[Node]) -> list[tuple[Node, int]]:
    """For each operand, 1 if the node grows with it, -1 if it shrinks, and 0 if that is unknown."""
    op, args = node.op, node.args
    if op is CHOOSE and _branches(node):
        return [(arg, 1) for arg in args[1:]]
    if op in (ADD, NEGATE, SQRT, LOG, EXP, *_GATHERING, *_REARRANGING):
        return [(arg, -1 if op is NEGATE else 1) for arg in args]
    is_power = op is POWER and (atoms.rational(args[1]) or 1) > 0 and args[1] not in moving
    if is_power or (op in (TIMES, HADAMARD) and args[0] is args[1]):
        return [(args[0], int(_is_size(args[0])))]
    if op in _PRODUCTS and args[1] not in moving:
        return [(args[0], -1 if _is_negative(args[1]) else 1)]
    if op in _PRODUCTS and op is not DIVIDE and args[0] not in moving:
        return [(args[1], -1 if _is_negative(args[0]) else 1)]
    return [(arg, 0) for arg in args]


def _has_kink(node: Node, moving: set[Node]) -> bool:
    return any(part in moving and _branches(part) for part in reachable([node]))


def smoothed(optimum: Optimum) -> Smooth:
    moving = depending_on(optimum.variables, reachable(optimum.nodes))
    objective, zeros, nonnegatives = optimum.objective, [], list(optimum.nonnegatives)
    # A root changes nothing of where the optimum is.
    while objective.op is atoms.NAMED:
        objective = objective.args[0]
    if is_squared := _measured(objective) is not None:
        objective = objective.args[0]
    for zero in optimum.zeros:
        # `‖x‖_1 = 1` is sought as `‖x‖_1 ≤ 1`.
        kinked = [_has_kink(side, moving) for side in zero.args] if zero.op is ADD else []
        if sorted(kinked) == [False, True]:
            nonnegatives.append(zero if kinked[1] else NEGATE(zero))
        else:
            zeros.append(zero)
    nodes = reachable([objective, *zeros, *nonnegatives])
    moving = depending_on(optimum.variables, nodes)
    # 1 where it would pay to make a node smaller, and -1 where larger.
    pressures: dict[Node, set[int]] = defaultdict(set)
    for roots, signs in (([objective], {1}), (nonnegatives, {-1}), (zeros, _BOTH)):
        for root in roots:
            pressures[root] |= signs
    for node in reversed(nodes):
        for operand, sign in _passed_on(node, moving) if pressures[node] and node in moving else ():
            pressures[operand] |= {x * sign for x in pressures[node]} if sign else _BOTH
    rewriter = _Rewriter(set(reachable([objective])))
    for node in nodes:
        if node in moving:
            rewriter.rewrite(node, pressures[node] == {1})
    new = rewriter.new
    return Smooth(
        new.get(objective, objective),
        [*(new.get(x, x) for x in zeros), *rewriter.zeros],
        [*(new.get(x, x) for x in nonnegatives), *rewriter.nonnegatives],
        rewriter.slacks,
        is_squared,
    )


class _Rewriter:
    def __init__(self, in_objective: set[Node]) -> None:
        self.in_objective = in_objective
        self.new: dict[Node, Node] = {}
        self.zeros: list[Node] = []
        self.nonnegatives: list[Node] = []
        self.slacks: list[Node] = []

    def rewrite(self, node: Node, is_pressed_down: bool) -> None:
        new, measured = self.new, _measured(node)
        can_replace = is_pressed_down and _is_countable(node)
        if node.op is TIMES and node.args[0] is node.args[1] and node.args[0].op is ABS:
            content = node.args[0].args[0]
            new[node] = (
                inner(content, content) if content.complex else square(new.get(content, content))
            )
        elif can_replace and (branches := _branches(node)):
            new[node] = top = self._slack(node, node.shape)
            self.nonnegatives += [subtract(top, self._of(branch)) for branch in branches]
        elif can_replace and measured and node in self.in_objective:
            # `‖e‖` is the least `(p² + ‖q‖²) / 2` with `e = p q`, which is smooth at 0 too.
            p, q = self._slack(node, SCALAR), self._slack(node, measured.shape)
            self.zeros.append(subtract(new[measured], TIMES(p, q)))
            new[node] = scale(Fraction(1, 2), ADD(square(p), inner(q, q)))
        else:
            new[node] = self._of(node)

    def _of(self, node: Node) -> Node:
        operands = tuple(self.new.get(arg, arg) for arg in node.args)
        return self.new.get(node) or node.graph.node(node.op, operands, node.param)

    def _slack(self, like: Node, shape: Shape) -> Node:
        """One for each value of the indices of `like`."""
        indices, one = sorted(like.indices, key=lambda x: x.number), atoms.constant(like.graph, 1)
        counts = (*map(count_of, indices), ONE, ONE)
        whole = (dims.times(counts[0], shape[0]), dims.times(counts[1], shape[1]))
        self.slacks.append(atoms.raw(like.graph, whole))
        at = (*(shift(subtract(x, x.args[0]), 1) for x in indices), one, one)
        return (
            PICK(self.slacks[-1], *at[:2], param=(shape, counts[:2]))
            if indices
            else self.slacks[-1]
        )


def _is_countable(node: Node) -> bool:
    try:
        return len(list(map(count_of, node.indices))) <= 2
    except MathError:
        return False
