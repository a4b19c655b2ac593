"""Nodes without operands: inputs, numbers, sizes, and the matrices that take the size that fits."""

from fractions import Fraction

import numpy as np

from mdx_checks.core.graph import dims
from mdx_checks.core.graph.dims import SCALAR, Dim, Shape
from mdx_checks.core.graph.node import Graph, Node, Operator, Symbol
from mdx_checks.core.graph.program import Run
from mdx_checks.core.numeric.backend import Array

# The `choices` of an input that stands for any whole number from 0.
WHOLE_STEPS = 256


def _given_value(run: Run, node: Node) -> Array:
    return run.values[node]


INPUT = Operator(
    "input", lambda fit: fit.param.shape, _given_value, (), "x = x", smoothness="rational"
)
CONSTANT = Operator(
    "constant",
    shape=lambda fit: SCALAR,
    value=lambda run, node: run.scalar(run.backend.number(node.param)),
    tangents=(),
    example=r"0.1 + 0.2 = 0.3",
    grows=True,
    smoothness="rational",
)
SIZE = Operator(
    "size",
    shape=lambda fit: SCALAR,
    value=lambda run, node: run.scalar(run.backend.number(run.size(node.param))),
    tangents=(),
    example=r"\operatorname{tr} I_n = n",
    smoothness="rational",
)
FILLED = Operator(
    "filled",
    shape=lambda fit: fit.param[0],
    value=lambda run, node: run.matrix(np.full(run.size.shape(node.shape), float(node.param[1]))),
    tangents=(),
    example=r"\mathbf{1}_n^T \mathbf{1}_n = n",
    smoothness="rational",
)
IDENTITY = Operator(
    "identity",
    shape=lambda fit: fit.param,
    value=lambda run, node: run.matrix(np.eye(*run.size.shape(node.shape))),
    tangents=(),
    example=r"A I = A",
    smoothness="rational",
)
# A defined name, or a parameter in one call: a node to differentiate against.
NAMED = Operator(
    "named",
    shape=lambda fit, a: a,
    value=lambda run, node, a: a,
    tangents=(lambda out, da, a: da,),
    example=r"u := 2x, \quad \frac{d}{du} u^2 = 4x",
    smoothness="rational",
)


def symbol(graph: Graph, what: Symbol) -> Node:
    return graph.node(INPUT, (), what)


def whole_steps(graph: Graph, shape: Shape) -> Node:
    """Random whole numbers from 0: mostly small, but also tried past those that a formula names."""
    return symbol(graph, Symbol("", "raw", shape, choices=WHOLE_STEPS))


def raw(graph: Graph, shape: Shape) -> Node:
    return symbol(graph, Symbol("", "raw", shape))


def constant(graph: Graph, value: Fraction | int | str) -> Node:
    node = graph.node(CONSTANT, (), Fraction(value) if isinstance(value, int) else value)
    node.complex = value == "i"
    return node


def size(graph: Graph, dim: Dim) -> Node:
    number = dims.as_whole(dim)
    return graph.node(SIZE, (), dim) if number is None else constant(graph, number)


def filled(graph: Graph, shape: Shape, entry: int) -> Node:
    return graph.node(FILLED, (), (shape, entry))


def zeros_like(node: Node) -> Node:
    return filled(node.graph, node.shape, 0)


def ones_like(node: Node) -> Node:
    return filled(node.graph, node.shape, 1)


def identity(graph: Graph, rows: Dim, columns: Dim | None = None) -> Node:
    return graph.node(IDENTITY, (), (rows, columns or rows))


def rational(node: Node) -> Fraction | None:
    return node.param if node.op is CONSTANT and isinstance(node.param, Fraction) else None


def is_constant(node: Node, name: str) -> bool:
    """A variable may be called `e` too."""
    return node.op is CONSTANT and node.param == name


def is_zero(node: Node) -> bool:
    return (node.op is FILLED and node.param[1] == 0) or rational(node) == 0
