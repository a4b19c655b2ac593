"""Indices, and what runs over them or picks with them."""

import math

import numpy as np

from mdx_checks.core.graph import dims
from mdx_checks.core.graph.dims import SCALAR, Dim, Shape
from mdx_checks.core.graph.node import Fit, Graph, Node, Operator
from mdx_checks.core.graph.program import Run
from mdx_checks.core.numeric.backend import Array
from mdx_checks.core.operators.arithmetic import (
    ADD,
    CHOOSE,
    DIVIDE,
    NEGATE,
    ONLY_IF,
    TIMES,
    scalar_shape,
    shift,
    subtract,
    test,
)
from mdx_checks.core.operators.atoms import (
    CONSTANT,
    NAMED,
    SIZE,
    constant,
    rational,
    size,
    zeros_like,
)
from mdx_checks.model import limits
from mdx_checks.model.diagnostics import MathError

# A longer polynomial is no count that anyone means, and multiplying it out could take long.
MOST_MONOMIALS = 16


def _range(run: Run, node: Node, low: Array, high: Array) -> Array:
    lows, highs = run.wholes(low), run.wholes(high)
    first, last = (
        (lows.item(), highs.item()) if lows.size == highs.size == 1 else (lows.min(), highs.max())
    )
    if math.isnan(first + last):
        raise MathError("unsupported", "the limits of an index must be whole numbers")
    if last - first >= limits.TERMS:
        raise limits.exceeded("the number of terms", limits.TERMS)
    if lows.size == highs.size == 1 and first <= last:
        run.spans[node] = (int(first), int(last))
    # An empty range keeps one value, which every use masks.
    values = np.arange(first, max(first, last) + 1)
    shape = [1] * run.ndim
    shape[run.axes[node]] = len(values)
    return run.backend.lift(values.reshape(shape))


def _within(run: Run, index: Node, condition: Array) -> Array:
    """Which values of the index count."""
    low, high, at = (run.backend.doubles(run.values[node]) for node in (*index.args, index))
    inside: Array = (low <= at) & (at <= high) & (run.backend.doubles(condition) != 0)
    return inside


def _runs_plainly(run: Run, node: Node) -> bool:
    """Whether every value along the index's axis counts, and the body has a term for each."""
    index, condition, body = node.args
    return (
        index in run.spans
        and condition.op is CONSTANT
        and run.values[body].shape[run.axes[index]] == run.values[index].size
    )


def _fold(run: Run, node: Node, condition: Array, body: Array, fold: np.ufunc) -> Array:
    index = node.args[0]
    if not _runs_plainly(run, node):
        neutral = run.backend.lift(np.array([float(fold.identity)]))
        body = np.where(_within(run, index, condition), body, neutral) + 0 * condition
    result: Array = fold.reduce(body, axis=run.axes[index], keepdims=True)
    return result


def _greatest(run: Run, node: Node, at: Array, condition: Array, body: Array) -> Array:
    axis = run.axes[node.args[0]]
    if _runs_plainly(run, node):
        return run.backend.greatest(body, axis)
    inside, body = np.broadcast_arrays(_within(run, node.args[0], condition), body)
    first = np.take_along_axis(body, inside.argmax(axis=axis, keepdims=True), axis)
    best = run.backend.greatest(np.where(inside, body, first), axis)
    return np.where(inside.any(axis=axis, keepdims=True), best, run.backend.undefined)


def at_greatest(greatest: Node, value: Node) -> Node:
    """`value` at the index of the greatest term. Undefined where two terms tie."""
    index, condition, body = greatest.args
    attains = TIMES(condition, test(subtract(body, greatest), 0))
    is_alone = test(shift(SUM(index, attains, constant(body.graph, 1)), -1), 0)
    return ONLY_IF(is_alone, SUM(index, attains, value))


def _view(run: Run, node: Node, blocks: Array) -> Array | None:
    """The usual pick, by bare indices that stay in range, only moves axes."""
    if node.args[1] is node.args[2] and node.args[1].indices:
        return None
    for at, grid_axis in zip(node.args[1:], (-4, -2), strict=True):
        if at.op is CONSTANT and at.param == 1 and blocks.shape[grid_axis] == 1:
            continue
        first, last = run.spans.get(at, (0, 0))
        if first < 1 or last > blocks.shape[grid_axis] or blocks.shape[run.axes[at] - 2] > 1:
            return None
        blocks = blocks.swapaxes(grid_axis, -1)[..., first - 1 : last].swapaxes(grid_axis, -1)
        blocks = blocks.swapaxes(grid_axis, run.axes[at] - 2)
    return blocks[..., 0, :, 0, :]


def _pick(run: Run, node: Node, a: Array, row: Array, column: Array) -> Array:
    height, width = run.size.shape(node.shape)
    blocks = a.reshape(*a.shape[:-2], a.shape[-2] // height, height, a.shape[-1] // width, width)
    if (view := _view(run, node, blocks)) is not None:
        return view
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
    smoothness="rational",
)
SUM: Operator = Operator(
    "sum",
    shape=lambda fit, index, condition, body: body,
    value=lambda run, node, at, condition, body: _fold(run, node, condition, body, np.add),
    tangents=(None, None, lambda out, d, index, condition, body: SUM(index, condition, d)),
    example=r"\sum_i x_i^2 = \mathbf{x}^T \mathbf{x}",
    binds=1,
    smoothness="rational",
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
    smoothness="rational",
)
GREATEST = Operator(
    "greatest",
    shape=scalar_shape,
    value=_greatest,
    tangents=(None, None, lambda out, d, *operands: at_greatest(out, d)),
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
    smoothness="rational",
    form="{0}[{1}, {2}]",
)
# The matrix whose blocks are the body's values; `param` counts them.
TABULATE: Operator = Operator(
    "tabulate",
    shape=_tabulated_shape,
    value=_tabulate,
    tangents=(None, None, lambda out, d, i, j, body: TABULATE(i, j, d, param=out.param)),
    example=r"\mathbf{x} \in \mathbb{R}^n, \quad \mathbf{x} = (x_1, \dots, x_n)^T",
    binds=2,
    smoothness="rational",
)
UNIT = Operator(
    "unit",
    shape=lambda fit, at: (fit.param, dims.ONE),
    value=_unit,
    tangents=(None,),
    example=r"\frac{\partial}{\partial x_i} \mathbf{x}^T \mathbf{x} = 2 x_i",
    smoothness="rational",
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
        if part is None or max(len(part), len(dims.letters(part))) > MOST_MONOMIALS:
            return None
        parts.append(part)
    if node.op in (ADD, TIMES):
        return (dims.plus if node.op is ADD else dims.times)(parts[0], parts[-1])
    return dims.minus(dims.ZERO, parts[0]) if node.op is NEGATE else parts[0]
