"""Indices, and what runs over them or picks with them."""

import numpy as np

from mdx_checks import limits
from mdx_checks.diagnostics import MathError
from mdx_checks.graph import dims
from mdx_checks.graph.dims import SCALAR, Dim, Shape
from mdx_checks.graph.node import Fit, Graph, Node, Operator
from mdx_checks.graph.program import Run
from mdx_checks.numeric.backend import Array
from mdx_checks.operators.arithmetic import (
    ADD,
    CHOOSE,
    DIVIDE,
    NEGATE,
    TIMES,
    only_if,
    scalar_shape,
    shift,
    subtract,
    test,
)
from mdx_checks.operators.atoms import NAMED, SIZE, constant, rational, size, zeros_like


def _range(run: Run, node: Node, low: Array, high: Array) -> Array:
    lows, highs = run.wholes(low), run.wholes(high)
    if np.isnan(lows).any() or np.isnan(highs).any():
        raise MathError("unsupported", "the limits of an index must be whole numbers")
    first, last = lows.min(), highs.max()
    if last - first >= limits.TERMS:
        raise limits.exceeded("the number of terms", limits.TERMS)
    # An empty range keeps one value, which every use masks.
    values = np.arange(first, max(first, last) + 1)
    return run.backend.lift(values.reshape(_along(run, node, len(values))))


def _along(run: Run, index: Node, length: int) -> list[int]:
    shape = [1] * run.ndim
    shape[run.axes[index]] = length
    return shape


def _within(run: Run, index: Node, condition: Array) -> Array:
    """Which values of the index count."""
    low, high, at = (run.backend.doubles(run.values[node]) for node in (*index.args, index))
    inside: Array = (low <= at) & (at <= high) & (run.backend.doubles(condition) != 0)
    return inside


def _fold(run: Run, node: Node, condition: Array, body: Array, fold: np.ufunc) -> Array:
    index = node.args[0]
    neutral = run.backend.lift(np.array([float(fold.identity)]))
    terms = np.where(_within(run, index, condition), body, neutral)
    result: Array = fold.reduce(terms, axis=run.axes[index], keepdims=True)
    return result + 0 * condition.sum(axis=run.axes[index], keepdims=True)


def _greatest(run: Run, node: Node, at: Array, condition: Array, body: Array) -> Array:
    axis, backend = run.axes[node.args[0]], run.backend
    inside, body = np.broadcast_arrays(_within(run, node.args[0], condition), body)
    best, seen = np.take(body, [0], axis), np.take(inside, [0], axis)
    for position in range(1, body.shape[axis]):
        term, counts = np.take(body, [position], axis), np.take(inside, [position], axis)
        sign = backend.sign(term - best)
        better = np.where(sign > 0, term, np.where(sign <= 0, best, backend.undefined))
        best, seen = np.where(counts, np.where(seen, better, term), best), seen | counts
    return np.where(seen, best, backend.undefined)


def _greatest_tangent(out: Node, d: Node, index: Node, condition: Node, body: Node) -> Node:
    attains = TIMES(condition, test(subtract(body, out), 0))
    unique = test(shift(SUM(index, attains, constant(out.graph, 1)), -1), 0)
    return only_if(unique, SUM(index, attains, d))


def _pick(run: Run, node: Node, a: Array, row: Array, column: Array) -> Array:
    height, width = run.size.shape(node.shape)
    blocks = a.reshape(*a.shape[:-2], a.shape[-2] // height, height, a.shape[-1] // width, width)
    rows, columns = run.wholes(row)[..., 0, 0] - 1, run.wholes(column)[..., 0, 0] - 1
    inside = (rows >= 0) & (rows < blocks.shape[-4]) & (columns >= 0) & (columns < blocks.shape[-2])
    rows, columns = (np.where(inside, at, 0).astype(np.intp) for at in (rows, columns))
    stack = np.indices(a.shape[:-2], sparse=True)
    picked: Array = blocks[(*stack, rows, slice(None), columns)]
    return (
        picked if inside.all() else np.where(inside[..., None, None], picked, run.backend.undefined)
    )


def _tabulate(run: Run, node: Node, row: Array, column: Array, body: Array) -> Array:
    down, across = (run.axes[index] + run.ndim for index in node.args[:2])
    shape = list(body.shape)
    shape[down], shape[across] = row.size, column.size
    cells = np.moveaxis(np.broadcast_to(body, shape), (down, across), (-4, -2))
    shape[down] = shape[across] = 1
    return cells.reshape(*shape[:-2], row.size * shape[-2], column.size * shape[-1])


def _tabulated_shape(fit: Fit, row: Shape, column: Shape, body: Shape) -> Shape:
    return dims.times(fit.param[0], body[0]), dims.times(fit.param[1], body[1])


def _unit(run: Run, node: Node, at: Array) -> Array:
    positions = np.arange(1.0, run.size(node.param) + 1)[:, None]
    at = run.wholes(at)
    inside = (at >= 1) & (at <= len(positions))
    return run.backend.lift(np.where(inside, positions == at, np.nan))


INDEX = Operator(
    "index",
    shape=scalar_shape,
    value=_range,
    tangents=(None, None),
    example=r"\sum_{k=1}^n k = \frac{n (n + 1)}{2}",
)
SUM: Operator = Operator(
    "sum",
    shape=lambda fit, index, condition, body: body,
    value=lambda run, node, at, condition, body: _fold(run, node, condition, body, np.add),
    tangents=(None, None, lambda out, d, index, condition, body: SUM(index, condition, d)),
    example=r"\sum_i x_i^2 = \mathbf{x}^T \mathbf{x}",
    binds=1,
)
PRODUCT = Operator(
    "product",
    shape=scalar_shape,
    value=lambda run, node, at, condition, body: _fold(run, node, condition, body, np.multiply),
    tangents=(
        None,
        None,
        lambda out, d, index, condition, body: TIMES(out, SUM(index, condition, DIVIDE(d, body))),
    ),
    example=r"\prod_i x_i = \det \operatorname{diag}(\mathbf{x})",
    binds=1,
    grows=True,
)
GREATEST = Operator(
    "greatest",
    shape=scalar_shape,
    value=_greatest,
    tangents=(None, None, _greatest_tangent),
    example=r"\max_i |x_i| = \|\mathbf{x}\|_\infty",
    binds=1,
)
# Block (row, column), counted from 1. `param` is the shape of a block, and of the grid of blocks.
PICK: Operator = Operator(
    "pick",
    shape=lambda fit, a, row, column: (scalar_shape(fit, row, column), fit.param[0])[1],
    value=_pick,
    tangents=(lambda out, da, a, row, column: PICK(da, row, column, param=out.param), None, None),
    example=r"(A^T)_{ij} = A_{ji}",
)
# The matrix whose blocks are the body's values; `param` counts them.
TABULATE: Operator = Operator(
    "tabulate",
    shape=_tabulated_shape,
    value=_tabulate,
    tangents=(None, None, lambda out, d, i, j, body: TABULATE(i, j, d, param=out.param)),
    example=r"\mathbf{x} \in \mathbb{R}^n, \quad \mathbf{x} = (x_1, \dots, x_n)^T",
    binds=2,
)
UNIT = Operator(
    "unit",
    shape=lambda fit, at: (fit.param, dims.ONE),
    value=_unit,
    tangents=(None,),
    example=r"\frac{\partial}{\partial x_i} \mathbf{x}^T \mathbf{x} = 2 x_i",
)


def index(letter: str, low: Node, high: Node) -> Node:
    """A new index. Its number tells it from every other, and names it in a size polynomial."""
    node = INDEX(low, high, param=(f"@{len(low.graph.nodes)}", letter))
    node.indices |= {node}
    return node


def counter(graph: Graph, count: Dim, letter: str = "") -> Node:
    return index(letter, constant(graph, 1), size(graph, count))


def total(over: Node, body: Node) -> Node:
    return SUM(over, constant(over.graph, 1), body)


def tabulate(row: Node, column: Node | None, body: Node) -> Node:
    column = column or counter(body.graph, dims.ONE)
    counts = tuple(count_of(over) for over in (row, column))
    return TABULATE(row, column, body, param=counts)


def count_of(over: Node) -> Dim:
    low, high = (as_dim(limit) for limit in over.args)
    if low is None or high is None or over.indices != {over}:
        raise MathError("unsupported", "the number of entries here must be made of sizes")
    return dims.plus(dims.minus(high, low), dims.ONE)


def entry(a: Node, row: Node, column: Node) -> Node:
    return PICK(a, row, column, param=(SCALAR, a.shape))


def kronecker_delta(a: Node, b: Node) -> Node:
    return test(subtract(a, b), 0)


def when(condition: Node, a: Node) -> Node:
    return CHOOSE(condition, a, zeros_like(a))


def as_dim(node: Node) -> Dim | None:
    """The node as a polynomial in sizes and indices, if it is one."""
    if node.op is SIZE:
        return node.graph.sizes.resolve(node.param)
    if node.op is INDEX:
        return dims.letter(node.param[0])
    if (number := rational(node)) is not None:
        return dims.whole(int(number)) if number.denominator == 1 else None
    if node.op not in (ADD, TIMES, NEGATE, NAMED):
        return None
    parts = []
    for arg in dict.fromkeys(node.args):
        part = as_dim(arg)
        if part is None or len(part) > 16 or len(dims.letters(part)) > 16:
            return None
        parts.append(part)
    if node.op in (ADD, TIMES):
        return (dims.plus if node.op is ADD else dims.times)(parts[0], parts[-1])
    return dims.minus(dims.ZERO, parts[0]) if node.op is NEGATE else parts[0]
