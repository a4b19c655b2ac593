"""Products, inverses, determinants and rearrangements of matrices."""

from fractions import Fraction

import numpy as np

from mdx_checks.core.graph import dims
from mdx_checks.core.graph.dims import ONE, SCALAR, Shape
from mdx_checks.core.graph.node import Fit, Node, Operator
from mdx_checks.core.graph.program import Run
from mdx_checks.core.numeric.backend import Array
from mdx_checks.core.operators.arithmetic import (
    ADD,
    HADAMARD,
    NEGATE,
    ONLY_IF,
    TIMES,
    negate,
    shift,
    subtract,
    test,
)
from mdx_checks.core.operators.atoms import constant, filled, identity, rational, size, zeros_like
from mdx_checks.core.operators.elementwise import conjugate
from mdx_checks.core.operators.function import Composite
from mdx_checks.core.operators.indexing import (
    counter,
    entry,
    index,
    kronecker_delta,
    tabulate,
    total,
)


def _product_shape(fit: Fit, a: Shape, b: Shape) -> Shape:
    fit.equal(a[1], b[0], a, b)
    return a[0], b[1]


def scalar_of_square(fit: Fit, a: Shape) -> Shape:
    fit.square(a)
    return SCALAR


def _stacked_shape(fit: Fit, a: Shape, b: Shape) -> Shape:
    fit.equal(a[1], b[1], a, b)
    return dims.plus(a[0], b[0]), a[1]


def _stack(run: Run, node: Node, a: Array, b: Array) -> Array:
    stack = np.broadcast_shapes(a.shape[:-2], b.shape[:-2])
    return np.concatenate([np.broadcast_to(x, stack + x.shape[-2:]) for x in (a, b)], axis=-2)


def _kronecker(run: Run, node: Node, a: Array, b: Array) -> Array:
    blocks: Array = a[..., :, None, :, None] * b[..., None, :, None, :]
    return blocks.reshape(*blocks.shape[:-4], *run.size.shape(node.shape))


def _reshape(run: Run, node: Node, a: Array) -> Array:
    rows, columns = run.size.shape(node.shape)
    return a.swapaxes(-1, -2).reshape(*a.shape[:-2], columns, rows).swapaxes(-1, -2)


def _trace(run: Run, node: Node, a: Array) -> Array:
    trace: Array = a.trace(axis1=-2, axis2=-1)[..., None, None]
    return trace


def _adjugate(run: Run, node: Node, a: Array) -> Array:
    """Faddeev and LeVerrier's recurrence, which unlike `det · inverse` allows a singular matrix."""
    order = a.shape[-1]
    unit = run.matrix(np.eye(order))
    result: Array = unit + 0 * a
    for step in range(1, order):
        product = a @ result
        result = unit * _trace(run, node, product) / step - product
    return result


def _matrix_power(run: Run, node: Node, a: Array, exponent: Array) -> Array:
    wholes = run.wholes(exponent)
    base = np.where(wholes < 0, run.backend.inverse(a), a) if (wholes < 0).any() else a
    feasible = np.abs(wholes) < 2**53
    left = np.where(feasible, np.abs(wholes), 0).astype(np.int64)
    result = np.where(left & 1, base, run.matrix(np.eye(a.shape[-1])) + 0 * base)
    while (left := left >> 1).any():
        base = base @ base
        if (left & 1).any():
            result = np.where(left & 1, result @ base, result)
    return np.where(feasible, result, run.backend.undefined)


def _matrix_power_tangent(out: Node, da: Node, a: Node, exponent: Node) -> Node:
    # A negative exponent that is a number has been turned into a power of the inverse.
    last = shift(exponent, -1)
    before = index("", constant(a.graph, 0), last)
    term = chain(MATRIX_POWER(a, before), da, MATRIX_POWER(a, subtract(last, before)))
    return ONLY_IF(test(exponent, 0, 1), total(before, term))


def _adjugate_tangent(out: Node, da: Node, a: Node) -> Node:
    change = MATMUL(INVERSE(a), da)
    return subtract(TIMES(TRACE(change), out), MATMUL(change, out))


def _pseudo_inverse_tangent(out: Node, da: Node, a: Node) -> Node:
    """At full rank: elsewhere the rank jumps and there is no derivative."""
    graph, (rows, columns) = a.graph, a.shape
    left = subtract(identity(graph, rows), MATMUL(a, out))
    right = subtract(identity(graph, columns), MATMUL(out, a))
    turned = (
        chain(out, adjoint(out), adjoint(da), left),
        chain(right, adjoint(da), adjoint(out), out),
    )
    return ONLY_IF(_has_full_rank(a), subtract(ADD(*turned), chain(out, da, out)))


def _has_full_rank(a: Node) -> Node:
    gaps = [subtract(RANK(a), size(a.graph, dim)) for dim in a.shape]
    return test(TIMES(*gaps), 0)


MATMUL: Operator = Operator(
    "matmul",
    shape=_product_shape,
    value=lambda run, node, a, b: a @ b,
    tangents=(lambda out, da, a, b: MATMUL(da, b), lambda out, db, a, b: MATMUL(a, db)),
    example="A (B C) = (A B) C",
    smoothness="rational",
    form="({0} {1})",
)
TRANSPOSE = Operator(
    "transpose",
    shape=lambda fit, a: a[::-1],
    value=lambda run, node, a: a.swapaxes(-1, -2),
    tangents=(lambda out, da, a: transpose(da),),
    example="(A B)^T = B^T A^T",
    smoothness="rational",
    form="{0}^T",
)
TRACE: Operator = Operator(
    "tr",
    shape=scalar_of_square,
    value=_trace,
    tangents=(lambda out, da, a: TRACE(da),),
    example=r"\operatorname{tr} A B = \operatorname{tr} B A",
    spellings=("tr", "Tr", "trace", "Trace"),
    smoothness="rational",
)
INVERSE = Operator(
    "inv",
    shape=Fit.square,
    value=lambda run, node, a: run.backend.inverse(a),
    tangents=(lambda out, da, a: NEGATE(chain(out, da, out)),),
    example="A^{-1} A = I",
    spellings=("inv",),
    domain="invertible",
    smoothness="rational",
    form="{0}^-1",
)
DETERMINANT = Operator(
    "det",
    shape=scalar_of_square,
    value=lambda run, node, a: run.backend.determinant(a),
    tangents=(lambda out, da, a: TRACE(MATMUL(ADJUGATE(a), da)),),
    example=r"\det(A B) = \det A \det B",
    spellings=("det", "Det"),
    smoothness="rational",
)
ADJUGATE: Operator = Operator(
    "adj",
    shape=Fit.square,
    value=_adjugate,
    tangents=(_adjugate_tangent,),
    example=r"A \operatorname{adj} A = |A| I",
    spellings=("adj", "Adj"),
    smoothness="rational",
)
PSEUDO_INVERSE = Operator(
    "pinv",
    shape=lambda fit, a: a[::-1],
    value=lambda run, node, a: run.backend.pseudo_inverse(a),
    tangents=(_pseudo_inverse_tangent,),
    example="A A^+ A = A",
    spellings=("pinv",),
    jumps=True,
)
RANK = Operator(
    "rank",
    shape=lambda fit, a: SCALAR,
    value=lambda run, node, a: run.backend.rank(a),
    tangents=(lambda out, da, a: ONLY_IF(_has_full_rank(a), zeros_like(out)),),
    example=r"\operatorname{rank}(A^T A) = \operatorname{rank} A",
    spellings=("rank", "Rank", "rk"),
    jumps=True,
    real=True,
    smoothness="stepwise",
)
MATRIX_POWER: Operator = Operator(
    "matrix power",
    shape=lambda fit, a, exponent: (fit.same(exponent, SCALAR), fit.square(a))[1],
    value=_matrix_power,
    tangents=(_matrix_power_tangent, None),
    example="A^{k + 1} = A A^k",
    grows=True,
    smoothness="rational",
    form="({0}^{1})",
)
KRONECKER: Operator = Operator(
    "kronecker",
    shape=lambda fit, a, b: (dims.times(a[0], b[0]), dims.times(a[1], b[1])),
    value=_kronecker,
    tangents=(lambda out, da, a, b: KRONECKER(da, b), lambda out, db, a, b: KRONECKER(a, db)),
    example=r"(A \otimes B)^T = A^T \otimes B^T",
    smoothness="rational",
    form="({0} ⊗ {1})",
)
# The same entries in shape `param`, column by column.
RESHAPE: Operator = Operator(
    "reshape",
    shape=lambda fit, a: fit.param,
    value=_reshape,
    tangents=(lambda out, da, a: RESHAPE(da, param=out.param),),
    example=r"\operatorname{vec}(A X B) = (B^T \otimes A) \operatorname{vec} X",
    smoothness="rational",
)
STACK: Operator = Operator(
    "stack",
    shape=_stacked_shape,
    value=_stack,
    tangents=(
        lambda out, da, a, b: STACK(da, zeros_like(b)),
        lambda out, db, a, b: STACK(zeros_like(a), db),
    ),
    example=r"\begin{bmatrix} A \\ B \end{bmatrix} C = \begin{bmatrix} A C \\ B C \end{bmatrix}",
    smoothness="rational",
)
TOTAL: Operator = Operator(
    "total",
    shape=lambda fit, a: SCALAR,
    value=lambda run, node, a: np.add.reduce(a, axis=(-2, -1), keepdims=True),
    tangents=(lambda out, da, a: TOTAL(da),),
    example=r"\|A\|_F^2 = \operatorname{tr} A^T A",
    smoothness="rational",
    form="sum of entries({0})",
)


def transpose(a: Node) -> Node:
    if a.is_scalar:
        return a
    return a.args[0] if a.op is TRANSPOSE else TRANSPOSE(a)


def as_column(vector: Node) -> Node:
    return transpose(vector) if vector.is_row else vector


def adjoint(a: Node) -> Node:
    return conjugate(transpose(a))


def multiply(a: Node, b: Node) -> Node:
    return TIMES(a, b) if a.is_scalar or b.is_scalar else MATMUL(a, b)


def chain(first: Node, *others: Node) -> Node:
    for other in others:
        first = MATMUL(first, other)
    return first


def beside(a: Node, b: Node) -> Node:
    return transpose(STACK(transpose(a), transpose(b)))


def matrix_power(a: Node, exponent: Node) -> Node:
    number = rational(exponent)
    if number is not None and number < 0:
        return matrix_power(INVERSE(a), negate(exponent))
    if number == 1 and a.op is INVERSE:
        return a
    return MATMUL(a, a) if number == Fraction(2) else MATRIX_POWER(a, exponent)


def vec(a: Node) -> Node:
    return RESHAPE(a, param=(dims.times(*a.shape), ONE))


def _diagonal(a: Node) -> Node:
    """Of a matrix, its diagonal as a column; of a vector, the diagonal matrix."""
    graph = a.graph
    if a.is_matrix:
        return MATMUL(TIMES(a, identity(graph, a.shape[0])), filled(graph, (a.shape[1], ONE), 1))
    column = as_column(a)
    count = column.shape[0]
    return TIMES(MATMUL(column, filled(graph, (ONE, count), 1)), identity(graph, count))


def block_diagonal(a: Node, b: Node) -> Node:
    above = beside(a, filled(a.graph, (a.shape[0], b.shape[1]), 0))
    return STACK(above, beside(filled(a.graph, (b.shape[0], a.shape[1]), 0), b))


def without_row(a: Node, row: Node) -> Node:
    graph, count = a.graph, a.shape[0]
    kept, source = counter(graph, dims.minus(count, ONE)), counter(graph, count)
    moved = ADD(kept, test(subtract(kept, row), 0, 1))
    return MATMUL(tabulate(kept, source, kronecker_delta(moved, source)), a)


def _cross(a: Node, b: Node) -> Node:
    graph, one = a.graph, constant(a.graph, 1)
    three = filled(graph, (dims.whole(3), ONE), 1)
    x, y = ([entry(HADAMARD(v, three), constant(graph, k), one) for k in (1, 2, 3)] for v in (a, b))
    parts = [subtract(TIMES(x[k - 2], y[k - 1]), TIMES(x[k - 1], y[k - 2])) for k in range(3)]
    return STACK(STACK(parts[0], parts[1]), parts[2])


CROSS = Composite((), _cross, r"a, b \in \mathbb{R}^3, \quad a^T (a \times b) = 0", 2)
VEC = Composite(("vec", "Vec"), vec, r"\operatorname{vec}(\mathbf{x}) = \mathbf{x}")
DIAGONAL = Composite(
    ("diag", "Diag"),
    _diagonal,
    r"\operatorname{diag}(\mathbf{x}) \mathbf{y} = \mathbf{x} \odot \mathbf{y}",
)
COFACTORS = Composite(
    ("cof", "Cof"),
    lambda a: transpose(ADJUGATE(a)),
    r"\nabla_A \det A = \operatorname{cof} A",
)
