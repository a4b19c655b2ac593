"""The variable of an integral, series or limit, and what can be done with a body in it."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mdx_checks.core.graph.dims import SCALAR, Shape
from mdx_checks.core.graph.node import Fit, Graph, Node, Operator, reachable
from mdx_checks.core.graph.program import Run
from mdx_checks.core.numeric.backend import Array
from mdx_checks.core.operators.arithmetic import NEGATE, scalar_shape
from mdx_checks.core.operators.atoms import NAMED


@dataclass(eq=False)
class Dummy:
    name: str
    whole: bool
    # What has been worked out about each body in this variable, so that it is done only once.
    plans: dict[Any, Any] = field(default_factory=dict)


# It counts as an index, so that a node knows whether it varies with it. Its operator gives it
# values by calling the body; a program gives it only a stand-in.
VARIABLE = Operator(
    "variable",
    shape=lambda fit: SCALAR,
    value=lambda run, node: run.scalar(run.backend.number(1)),
    tangents=(),
    example=r"\int_0^1 x \, dx = \frac{1}{2}",
    smoothness="rational",
)
INFINITY = Operator(
    "infinity",
    shape=lambda fit: SCALAR,
    value=lambda run, node: run.matrix(np.full((1, 1), math.inf)),
    tangents=(),
    example=r"\int_0^\infty e^{-x} \, dx = 1",
    form="∞",
    smoothness="rational",
    truncates=True,
)
# A side of a chain that ends in ∞. Anywhere else, a side that diverges is undefined.
MAY_BE_INFINITE = Operator(
    "may be infinite",
    shape=lambda fit, a: a,
    value=lambda run, node, a: a,
    tangents=(None,),
    example=r"\int_1^\infty \frac{dx}{x} = \left[ \ln x \right]_1^\infty = \infty",
    form="{0}",
    smoothness="rational",
)


def computed(run: Run, node: Node, at: Array, *ends_and_body: Array) -> Array:
    """The value of any operator that calls its body. The methods load only when one is needed."""
    from mdx_checks.core.analysis.computing import value_of

    return value_of(run, node, *ends_and_body[:-1])


def shape_of_body(fit: Fit, variable: Shape, *ends_and_body: Shape) -> Shape:
    scalar_shape(fit, *ends_and_body[:-1])
    return ends_and_body[-1]


def variable(graph: Graph, name: str, whole: bool = False) -> Node:
    node = graph.node(VARIABLE, (), Dummy(name, whole))
    node.indices = frozenset((node,))
    return node


def infinity(graph: Graph, sign: int = 1) -> Node:
    return graph.node(INFINITY) if sign > 0 else NEGATE(graph.node(INFINITY))


def infinite_sign(node: Node) -> int:
    """±1 for a node that is plainly ±∞, and 0 for any other."""
    if node.op in (NEGATE, NAMED):
        return infinite_sign(node.args[0]) * (-1 if node.op is NEGATE else 1)
    return int(node.op is INFINITY)


def varying_with(dummy: Node, body: Node) -> list[Node]:
    """The parts of the body that vary with the variable, operands first."""
    return [node for node in reachable([body]) if dummy in node.indices]
