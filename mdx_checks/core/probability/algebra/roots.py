"""Where a function of one scalar changes sign, found by undoing it one operator at a time."""

from mdx_checks.core.graph.node import Node, Operator
from mdx_checks.core.operators import atoms, elementwise
from mdx_checks.core.operators.arithmetic import ADD, CHOOSE, DIVIDE, NEGATE, ONLY_IF, TEST, TIMES
from mdx_checks.core.operators.elementwise import ABS, EXP, FLOOR, LOG, POWER, SQRT
from mdx_checks.core.operators.special_functions import NORMAL_CDF, NORMAL_QUANTILE
from mdx_checks.core.operators.substitution import bare, substitute
from mdx_checks.core.probability.algebra.degrees import Dependence, slope
from mdx_checks.core.probability.algebra.quantity import Quantity

_INVERSES: dict[Operator, Operator] = {
    EXP: LOG,
    LOG: EXP,
    NEGATE: NEGATE,
    elementwise.TANH: elementwise.ARTANH,
    elementwise.ARTANH: elementwise.TANH,
    elementwise.ARCTAN: elementwise.TAN,  # type: ignore[dict-item]
    NORMAL_CDF: NORMAL_QUANTILE,
    NORMAL_QUANTILE: NORMAL_CDF,
}


class NoRootsError(Exception):
    """The function cannot be undone."""


def crossings(function: Node, level: Quantity, x: Node, dependence: Dependence) -> list[Quantity]:
    """Every `x` at which the function may pass `level`, by a root or by a jump.

    Some of them may be idle or undefined, which does no harm to one who cuts a range there.
    """
    node = bare(function)
    if node is x:
        return [level]
    degree = dependence.degree(node)
    if degree == 0:
        return []
    if not node.is_scalar:
        raise NoRootsError
    if degree in (1, 2):
        return _of_polynomial(node, level, x, degree == 2)

    def within(part: Node, *levels: Quantity | int) -> list[Quantity]:
        return [at for to in levels for at in crossings(part, level.of(to), x, dependence)]

    op, args = node.op, node.args
    moving = [dependence.varies(arg) for arg in args]
    if op in _INVERSES:
        edge = within(args[0], 0) if op is LOG else []
        return within(args[0], level.apply(_INVERSES[op])) + edge
    if op is ABS:
        return within(args[0], level, -level)
    if op is SQRT:
        return within(args[0], level * level, 0)
    if op is TEST:
        return within(args[0], 0)
    if op is FLOOR:
        whole = level.apply(FLOOR)
        return within(args[0], whole, whole + 1)
    if op is CHOOSE:
        return within(args[0], 1) + within(args[1], level) + within(args[2], level)
    if op is ONLY_IF and not moving[0]:
        return within(args[1], level)
    if op is TIMES and args[0] is args[1]:
        return within(args[0], level.sqrt(), -level.sqrt())
    if op in (TIMES, DIVIDE) and all(moving) and atoms.rational(level.node) == 0:
        return within(args[0], 0) + within(args[1], 0)
    if op is DIVIDE and all(moving):
        return within((Quantity(args[0]) - level * args[1]).node, 0) + within(args[1], 0)
    if op not in (ADD, TIMES, DIVIDE, POWER) or all(moving):
        raise NoRootsError
    part, other = args if moving[0] else args[::-1]
    if op is ADD:
        return within(part, level - other)
    if op is TIMES:
        return within(part, level / other)
    if op is DIVIDE:
        return (
            within(part, level * other) if moving[0] else within(part, Quantity(other) / level, 0)
        )
    if not moving[0]:
        return within(part, level.log() / LOG(other))
    root = abs(level) ** (1 / Quantity(other))
    return within(part, root, -root, 0)


def _of_polynomial(function: Node, level: Quantity, x: Node, quadratic: bool) -> list[Quantity]:
    zero = atoms.constant(x.graph, 0)
    first = slope(function, x) or zero
    c, b = (Quantity(substitute(node, {x: zero})) for node in (function, first))
    straight = (level - c) / b
    if not quadratic:
        return [straight]
    curvature = Quantity(slope(first, x) or zero)
    root = (b * b - 2 * curvature * (c - level)).sqrt()
    flat = curvature.has_sign(0)
    return [flat.choose(straight, (root - b) / curvature), (-root - b) / curvature]
