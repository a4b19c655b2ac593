"""Limits, and whether a function stays bounded on the way to one."""

from typing import NamedTuple

import numpy as np

from mdx_checks.core.analysis.bound import computed, infinite_sign, shape_of_body, variable
from mdx_checks.core.analysis.integrals import INTEGRAL
from mdx_checks.core.analysis.series import INFINITE_PRODUCT, SERIES
from mdx_checks.core.graph.node import Node, Operator
from mdx_checks.core.operators.arithmetic import ADD, TIMES, scalar_shape
from mdx_checks.core.operators.atoms import NAMED, constant, rational, zeros_like
from mdx_checks.core.operators.calculus import tangents
from mdx_checks.core.operators.indexing import PRODUCT, SUM
from mdx_checks.core.operators.substitution import bare, substitute


class Way(NamedTuple):
    """`side` is 1 from above, -1 from below, and 0 from both.

    With `or_value`, the body's own value is taken where it has one, as in `[F(x)]_a^b`.
    """

    side: int = 0
    or_value: bool = False


def _by_target(out: Node, d: Node, x: Node, target: Node, body: Node) -> Node:
    slope = tangents([body], {x: constant(x.graph, 1)})[0] or zeros_like(body)
    return TIMES(d, substitute(slope, {x: target}))


LIMIT: Operator = Operator(
    "limit",
    shape=shape_of_body,
    value=computed,
    tangents=(
        None,
        _by_target,
        lambda out, d, x, target, body: LIMIT(x, target, d, param=out.param),
    ),
    example=r"\left[ \frac{\sin(c x)}{x} \right]_a^b = \frac{\sin(c b)}{b} - \frac{\sin(c a)}{a}",
    form="lim[{0} → {1}] {2}",
    binds=1,
    truncates=True,
)
# Of a body that is not negative: 0 if it stays bounded on the way, and ∞ if it does not.
BOUND: Operator = Operator(
    "bound",
    shape=scalar_shape,
    value=computed,
    tangents=(None, None, None),
    example=r"\sin h = h + O(h^3)",
    form="unbounded[{0} → {1}] {2}",
    binds=1,
    truncates=True,
)
# The greater of two sizes, for a limit to follow. Unlike `max`, it has no step to keep clear of.
LARGER = Operator(
    "larger",
    shape=scalar_shape,
    value=lambda run, node, a, b: run.backend.greatest(
        np.concatenate(np.broadcast_arrays(a, b), -1), -1
    ),
    tangents=(None, None),
    example=r"\sin h \approx h - \frac{h^3}{6} \quad (h \to 0)",
)


def limit(x: Node, target: Node, body: Node, side: int = 0) -> Node:
    """The limit of partial sums is a series, and that of one end of an integral is an integral."""
    body = bare(body)
    if body.op in (SUM, PRODUCT) and infinite_sign(target) > 0:
        (index, condition, term), k = body.args, variable(x.graph, "k", whole=True)
        low, high = index.args
        term = substitute(term, {index: k})
        if rational(condition) and _rises(x, high) and x not in low.indices | term.indices:
            return (SERIES if body.op is SUM else INFINITE_PRODUCT)(k, low, term)
    if body.op is INTEGRAL and x not in body.args[3].indices and not x.param.whole:
        ends = body.args[1:3]
        if sum(x in end.indices for end in ends) == 1 and any(_rises(x, end) for end in ends):
            return substitute(body, {x: target})
    return LIMIT(x, target, body, param=Way(side))


def _rises(x: Node, node: Node) -> bool:
    """Whether it is plainly `x`, but for a shift or a positive number before it."""
    moving = [arg for arg in node.args if x in arg.indices]
    is_scaled = node.op is TIMES and any((rational(arg) or 0) > 0 for arg in node.args)
    if (node.op in (NAMED, ADD) or is_scaled) and len(moving) == 1:
        return _rises(x, moving[0])
    return node is x
