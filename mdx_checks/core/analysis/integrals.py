"""The integral, over an interval or over all of a space."""

from collections.abc import Callable

import numpy as np

from mdx_checks.core.analysis.bound import computed, infinity, shape_of_body, variable, varying_with
from mdx_checks.core.graph.dims import ONE, Dim
from mdx_checks.core.graph.node import Graph, Node, Operator, reachable
from mdx_checks.core.operators.arithmetic import (
    ADD,
    CHOOSE,
    NEGATE,
    ONLY_IF,
    TEST,
    TIMES,
    ordered,
    shift,
    subtract,
    test,
)
from mdx_checks.core.operators.atoms import INPUT, constant, size, zeros_like
from mdx_checks.core.operators.elementwise import ABS
from mdx_checks.core.operators.indexing import counter, kronecker_delta, tabulate
from mdx_checks.core.operators.substitution import substitute
from mdx_checks.model.diagnostics import MathError


def _under_the_sign(out: Node, d: Node, x: Node, low: Node, high: Node, body: Node) -> Node:
    """`param` counts the derivatives taken so far: the second can move a jump of the first."""
    refuse_moving_jumps(x, body, out.param or 0)
    return INTEGRAL(x, low, high, d, param=(out.param or 0) + 1)


def refuse_moving_jumps(x: Node, body: Node, derivatives: int) -> None:
    """A jump that moves adds a term which no derivative under the sign would show."""
    parts = varying_with(x, body)
    # A maximum chooses by a test, but does not jump.
    bends = {
        node.args[0]
        for node in parts
        if node.op is CHOOSE
        and node.args[0].op is TEST
        and node.args[0].args[0] is subtract(*node.args[1:])
    }
    for node in parts:
        is_bend = node.op is ABS or node in bends
        if (derivatives > 0 if is_bend else node.op.jumps) and any(
            part.op is INPUT or part.indices - {x} for part in reachable([node])
        ):
            message = "a derivative of an integral whose integrand has a moving jump is not checked"
            raise MathError("unsupported", message, None, "put the jump in the limits instead")


INTEGRAL: Operator = Operator(
    "integral",
    shape=shape_of_body,
    value=computed,
    tangents=(
        None,
        lambda out, d, x, low, high, body: NEGATE(TIMES(d, substitute(body, {x: low}))),
        lambda out, d, x, low, high, body: TIMES(d, substitute(body, {x: high})),
        _under_the_sign,
    ),
    example=r"\int_a^b c \cos(c x) \, dx = \sin(c b) - \sin(c a)",
    form="∫[{0} from {1} to {2}] {3}",
    binds=1,
    truncates=True,
)
# An antiderivative, at its second operand. It has no value to speak of, only a derivative. Unless
# `param` is set, the body is not in terms of the variable, and varies only through that operand.
PRIMITIVE: Operator = Operator(
    "antiderivative",
    shape=shape_of_body,
    value=lambda run, node, x, at, body: run.matrix(np.zeros(run.size.shape(node.shape))),
    tangents=(
        None,
        lambda out, d, x, at, body: TIMES(d, substitute(body, {x: at})),
        lambda out, d, x, at, body: (
            PRIMITIVE(x, at, d, param=True) if out.param else zeros_like(out)
        ),
    ),
    example=r"\int \cos x \, dx = \sin x + C",
    form="∫[{1}] {2}",
    smoothness="rational",
    binds=1,
)


def integral(x: Node, low: Node, high: Node, body: Node) -> Node:
    return INTEGRAL(x, ordered(low), ordered(high), body)


def over_space(graph: Graph, length: Dim, body: Callable[[Node], Node]) -> Node:
    """Over all vectors of this length. It has a value only at lengths 1 and 2."""
    first, second, place = variable(graph, "t_1"), variable(graph, "t_2"), counter(graph, length)
    zero, one = constant(graph, 0), constant(graph, 1)
    entry = CHOOSE(kronecker_delta(place, one), first, second)
    inside = body(first if graph.sizes.resolve(length) == ONE else tabulate(place, None, entry))
    # At length 1 nothing varies with the second variable, which then runs from 0 to 1.
    excess = shift(size(graph, length), -2)
    is_plane = test(excess, 0)
    low, high = CHOOSE(is_plane, infinity(graph, -1), zero), CHOOSE(is_plane, infinity(graph), one)
    start = ADD(infinity(graph, -1), ONLY_IF(test(excess, -1, 0), zero))
    return integral(first, start, infinity(graph), integral(second, low, high, inside))
