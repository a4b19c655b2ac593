"""Limits, and whether a function stays bounded on the way to one."""

from typing import NamedTuple

from mdx_checks.core.analysis.bound import substitute
from mdx_checks.core.graph.dims import SCALAR
from mdx_checks.core.graph.node import Node, Operator
from mdx_checks.core.graph.program import Run
from mdx_checks.core.numeric.backend import Array
from mdx_checks.core.operators.arithmetic import TIMES, scalar_shape
from mdx_checks.core.operators.atoms import constant, zeros_like
from mdx_checks.core.operators.calculus import tangents


class Way(NamedTuple):
    """`side` is 1 from above, -1 from below, and 0 from both.

    With `or_value`, the body's own value is taken where it has one, as in `[F(x)]_a^b`.
    """

    side: int = 0
    or_value: bool = False


def _value(run: Run, node: Node, at: Array, target: Array, body: Array) -> Array:
    from mdx_checks.core.analysis.computing import limit_value

    return limit_value(run, node, target, bounds=node.op is BOUND)


def _by_target(out: Node, d: Node, x: Node, target: Node, body: Node) -> Node:
    slope = tangents([body], {x: constant(x.graph, 1)})[0] or zeros_like(body)
    return TIMES(d, substitute(slope, x, target))


LIMIT: Operator = Operator(
    "limit",
    shape=lambda fit, x, target, body: (scalar_shape(fit, target), body)[1],
    value=_value,
    tangents=(
        None,
        _by_target,
        lambda out, d, x, target, body: LIMIT(x, target, d, param=out.param),
    ),
    example=r"\left[ x \cos(c x) \right]_a^b = b \cos(c b) - a \cos(c a)",
    form="lim[{0} → {1}] {2}",
    binds=1,
    truncates=True,
)
# Of a body that is not negative: 0 if it stays bounded on the way, and ∞ if it does not.
BOUND: Operator = Operator(
    "bound",
    shape=lambda fit, x, target, body: (scalar_shape(fit, target, body), SCALAR)[1],
    value=_value,
    tangents=(None, None, None),
    example=r"\sin h = h + O(h^3)",
    form="unbounded[{0} → {1}] {2}",
    binds=1,
    truncates=True,
)


def limit(x: Node, target: Node, body: Node, side: int = 0) -> Node:
    return LIMIT(x, target, body, param=Way(side))
