"""Sums, entrywise products, quotients and choices. A scalar factor scales; nothing else spreads."""

from collections.abc import Callable
from fractions import Fraction
from functools import reduce

import numpy as np

from mdx_checks.core.graph.dims import SCALAR, Shape
from mdx_checks.core.graph.node import Fit, Node, Operator
from mdx_checks.core.graph.program import Run
from mdx_checks.core.numeric.backend import Array
from mdx_checks.core.operators.atoms import constant, ones_like, rational, zeros_like
from mdx_checks.model.diagnostics import MathError


def scaled_shape(fit: Fit, a: Shape, b: Shape) -> Shape:
    if fit.is_scalar(a):
        return b
    return a if fit.is_scalar(b) else fit.same(a, b)


def scalar_shape(fit: Fit, *shapes: Shape) -> Shape:
    for shape in shapes:
        fit.same(shape, SCALAR)
    return SCALAR


def no_derivative(what: str = "of a {}") -> Callable[..., Node]:
    """The tangent rule of a derivative that is not checked. `{}` is the operator's name."""

    def refuse(out: Node, *_: Node) -> Node:
        raise MathError("unsupported", f"the derivative {what.format(out.op.name)} is not checked")

    return refuse


def _choose(run: Run, node: Node, condition: Array, a: Array, b: Array) -> Array:
    truth = run.backend.doubles(condition)
    return np.where(truth == 0, b, np.where(np.isnan(truth), run.backend.undefined, a))


def _test(run: Run, node: Node, x: Array) -> Array:
    sign = run.backend.sign(x)
    return run.backend.lift(sum((sign == wanted for wanted in node.param), 0.0 * sign))


def _where_defined(run: Run, node: Node, x: Array, other: Array) -> Array:
    return np.where(run.backend.is_defined(other), x, run.backend.undefined)


ADD = Operator(
    "add",
    shape=Fit.same,
    value=lambda run, node, a, b: a + b,
    tangents=(lambda out, da, a, b: da, lambda out, db, a, b: db),
    example="A + B = B + A",
    smoothness="rational",
)
NEGATE: Operator = Operator(
    "negate",
    shape=lambda fit, a: a,
    value=lambda run, node, a: -a,
    tangents=(lambda out, da, a: NEGATE(da),),
    example="-(A - B) = B - A",
    smoothness="rational",
    form="(-{0})",
)
TIMES: Operator = Operator(
    "times",
    shape=scaled_shape,
    value=lambda run, node, a, b: a * b,
    tangents=(lambda out, da, a, b: TIMES(da, b), lambda out, db, a, b: TIMES(a, db)),
    example=r"c (A + B) = c A + c B",
    smoothness="rational",
    form="({0} · {1})",
)
HADAMARD = Operator(
    "hadamard",
    shape=Fit.same,
    value=TIMES.value,
    tangents=TIMES.tangents,
    example=r"A \odot B = B \odot A",
    smoothness="rational",
    form="({0} ⊙ {1})",
)
DIVIDE: Operator = Operator(
    "divide",
    shape=scaled_shape,
    value=lambda run, node, a, b: run.backend.divide(a, b),
    tangents=(
        lambda out, da, a, b: DIVIDE(da, b),
        lambda out, db, a, b: NEGATE(TIMES(out, DIVIDE(db, b))),
    ),
    example=r"\frac{x}{y} \cdot y = x",
    smoothness="rational",
    form="({0} / {1})",
)
# 1 where the operand's sign is one of `param`, else 0.
TEST = Operator(
    "test",
    shape=lambda fit, a: a,
    value=_test,
    tangents=(lambda out, da, a: flat_but_for_jumps(da, a),),
    example=r"\mathbb{1}(x > 0) + \mathbb{1}(x \le 0) = 1",
    real=True,
    jumps=True,
    smoothness="stepwise",
)
CHOOSE: Operator = Operator(
    "choose",
    shape=lambda fit, c, a, b: scaled_shape(fit, c, fit.same(a, b)),
    value=_choose,
    tangents=(
        lambda out, dc, c, a, b: WHERE_DEFINED(zeros_like(out), dc),
        lambda out, da, c, a, b: CHOOSE(c, da, zeros_like(b)),
        lambda out, db, c, a, b: CHOOSE(c, zeros_like(a), db),
    ),
    example=r"|x| = \begin{cases} x & x > 0 \\ -x & \text{otherwise} \end{cases}",
)
# The second operand, but undefined where the first is zero.
ONLY_IF: Operator = Operator(
    "only if",
    shape=scaled_shape,
    value=lambda run, node, condition, a: run.backend.divide(a, condition),
    tangents=(None, lambda out, da, condition, a: ONLY_IF(condition, da)),
    example=r"\frac{d}{dt} (t A)^k = k t^{k - 1} A^k",
    smoothness="rational",
)
# The `param` of one whose condition is the domain that a definition states.
STATED_DOMAIN = "stated domain"
# The first operand, wherever the second has a value.
WHERE_DEFINED: Operator = Operator(
    "where defined",
    shape=lambda fit, a, other: a,
    value=_where_defined,
    tangents=(lambda out, da, a, other: da, None),
    example=r"\frac{d}{dx} \ln x = \frac{1}{|x|}",
    smoothness="rational",
)


def flat_but_for_jumps(direction: Node, distance: Node) -> Node:
    """Zero, except that it is undefined where `distance` from a jump is zero."""
    return TIMES(zeros_like(distance), DIVIDE(direction, distance))


def negate(a: Node) -> Node:
    number = rational(a)
    return NEGATE(a) if number is None else constant(a.graph, -number)


def subtract(a: Node, b: Node) -> Node:
    return ADD(a, negate(b))


def divide(a: Node, b: Node) -> Node:
    top, bottom = rational(a), rational(b)
    return constant(a.graph, top / bottom) if top is not None and bottom else DIVIDE(a, b)


def scale(factor: Fraction | int, a: Node) -> Node:
    return TIMES(constant(a.graph, factor), a)


def shift(a: Node, amount: int) -> Node:
    """Add a whole number to every entry."""
    number = rational(a)
    if number is not None or not amount:
        return a if number is None else constant(a.graph, number + amount)
    return ADD(a, spread(constant(a.graph, amount), a))


def spread(number: Node, like: Node) -> Node:
    """A scalar in every entry of `like`'s shape."""
    if like.is_scalar or not number.is_scalar:
        return number
    return TIMES(number, ones_like(like))


def test(a: Node, *signs: int) -> Node:
    return TEST(ordered(a), param=signs)


def ordered(a: Node) -> Node:
    if a.complex:
        raise MathError("unsupported", "complex numbers have no order, sign or whole part")
    return a


def all_of(conditions: list[Node]) -> Node:
    return reduce(TIMES, conditions)
