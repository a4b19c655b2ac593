"""Eigenvalues, singular values, and the exponential, logarithm and root of a matrix."""

from collections.abc import Callable

import numpy as np

from mdx_checks.core.graph import dims
from mdx_checks.core.graph.dims import ONE, Dim, Shape
from mdx_checks.core.graph.node import Fit, Node, Operator
from mdx_checks.core.graph.program import Run
from mdx_checks.core.numeric import eigen
from mdx_checks.core.numeric.backend import Array, Backend
from mdx_checks.core.operators.arithmetic import ADD, DIVIDE, TIMES, no_derivative, scale, subtract
from mdx_checks.core.operators.atoms import identity, size, zeros_like
from mdx_checks.core.operators.elementwise import ABS
from mdx_checks.core.operators.function import Composite
from mdx_checks.core.operators.indexing import counter, entry, tabulate
from mdx_checks.core.operators.matrix import ADJUGATE, MATMUL, STACK, TRACE, adjoint, beside, chain
from mdx_checks.core.operators.norms import greatest_entry


def _column_of_square(fit: Fit, a: Shape, *others: Shape) -> Shape:
    return fit.square(a)[0], ONE


def _eigenvalue_slopes(run: Run, node: Node, a: Array, da: Array) -> Array:
    projectors = (run.backend.eigenspace(a, k) for k in range(a.shape[-1])[::-1])
    return np.stack([(x @ da).trace(axis1=-2, axis2=-1) for x in projectors], axis=-1)[..., None]


def _singular_slopes(out: Node, da: Node, a: Node) -> Node:
    gram, half = MATMUL(adjoint(a), a), MATMUL(adjoint(a), da)
    slopes = EIGENVALUE_SLOPES(gram, ADD(half, adjoint(half)))
    return DIVIDE(MATMUL(identity(a.graph, out.shape[0], a.shape[1]), slopes), scale(2, out))


def _any_slopes(out: Node, da: Node, a: Node) -> Node:
    """At a simple eigenvalue, the adjugate of `λI - A` is a multiple of its projector."""
    graph, order = a.graph, a.shape[0]
    place = counter(graph, order)
    value = entry(out, place, size(graph, ONE))
    projector = SINGULAR_ADJUGATE(subtract(TIMES(value, identity(graph, order)), a))
    return tabulate(place, None, DIVIDE(TRACE(MATMUL(projector, da)), TRACE(projector)))


def _any_eigenvalues(run: Run, node: Node, a: Array) -> Array:
    backend = run.backend
    values = backend.eigenvalues(backend.if_hermitian(a))[..., ::-1, :]
    values = values * (backend.number(1) + 0 * backend.number("i"))
    rest = ~backend.is_defined(values)[..., 0, 0]
    if rest.any():
        values[rest] = np.roll(eigen.complex_eigenvalues(backend, a[rest]), node.param, axis=-2)
    found: Array = values
    return found


# Of a Hermitian matrix, largest first.
EIGENVALUES = Operator(
    "eigenvalues",
    shape=_column_of_square,
    value=lambda run, node, a: run.backend.eigenvalues(a)[..., ::-1, :],
    tangents=(lambda out, da, a: EIGENVALUE_SLOPES(a, da),),
    example=r"\lambda_1(A + A^T) = \lambda_{\max}(A + A^T)",
    real=True,
)
EIGENVALUE_SLOPES: Operator = Operator(
    "slope of an eigenvalue",
    shape=_column_of_square,
    value=lambda run, node, a, da: run.backend.map(
        np.real, lambda z: z.real, _eigenvalue_slopes(run, node, a, da)
    ),
    tangents=(no_derivative(), no_derivative()),
    example=r"\frac{d}{dt} \lambda_1(A + A^T + t I) = 1",
    real=True,
)
# Of any square matrix. Unless it is Hermitian they have no order, and `param` picks one.
SPECTRUM = Operator(
    "complex eigenvalue",
    shape=_column_of_square,
    value=_any_eigenvalues,
    tangents=(_any_slopes,),
    example=r"A \in \mathbb{R}^{n \times n}, \quad \sum_{i=1}^n \lambda_i(A) = \operatorname{tr} A",
)
# The usual rule for its slope would need the inverse.
SINGULAR_ADJUGATE: Operator = Operator(
    "singular adjugate",
    shape=Fit.square,
    value=ADJUGATE.value,
    tangents=(no_derivative(),),
    example=r"A \in \mathbb{R}^{2 \times 2}, \quad \frac{d}{dt} \sum_i \lambda_i(A + t I) = 2",
)
# Largest first. `param` counts them.
SINGULAR_VALUES = Operator(
    "singular values",
    shape=lambda fit, a: (fit.param, ONE),
    value=lambda run, node, a: eigen.singular_values(run.backend, a),
    tangents=(_singular_slopes,),
    example=r"\sum_i \sigma_i(A)^2 = \|A\|_F^2",
    real=True,
)


def _matrix_function(
    name: str, kernel: Callable[[Backend, Array], Array], example: str, grows: bool = False
) -> Operator:
    def tangent(out: Node, da: Node, a: Node) -> Node:
        """The function of `[A, dA; 0, A]` has it in the upper right block."""
        unit, zero = identity(a.graph, a.shape[0]), zeros_like(a)
        doubled = out.op(STACK(beside(a, da), beside(zero, a)))
        return chain(beside(unit, zero), doubled, STACK(zero, unit))

    return Operator(
        name,
        shape=Fit.square,
        value=lambda run, node, a: kernel(run.backend, a),
        tangents=(tangent,),
        example=example,
        smoothness="analytic",
        grows=grows,
    )


MATRIX_EXP = _matrix_function(
    "matrix exp",
    eigen.exponential,
    r"A \in \mathbb{R}^{n \times n}, \quad \det e^A = e^{\operatorname{tr} A}",
    grows=True,
)
MATRIX_LOG = _matrix_function(
    "matrix log",
    eigen.logarithm,
    r"A \in \mathbb{R}^{2 \times 2}, \quad \operatorname{tr} \log(I + A^T A) = \log |I + A^T A|",
)
MATRIX_ROOT = _matrix_function(
    "matrix root",
    eigen.square_root,
    r"A \in \mathbb{R}^{2 \times 2}, \quad \sqrt{I + A^T A} \sqrt{I + A^T A} = I + A^T A",
)


def _lesser(a: Node) -> Dim:
    rows, columns = a.known_shape
    if (excess := dims.as_whole(dims.minus(rows, columns))) is not None:
        return columns if excess > 0 else rows
    greatest, pair = a.graph.sizes.greatest, sorted((rows, columns))
    name = next((name for name in greatest if greatest[name] == pair), f"^{len(greatest)}")
    greatest[name] = pair
    return dims.minus(dims.plus(rows, columns), dims.letter(name))


def singular_values(a: Node) -> Node:
    return SINGULAR_VALUES(a, param=_lesser(a))


def spectrum(a: Node, order: int = 0) -> Node:
    node = SPECTRUM(a, param=order)
    node.complex = True
    return node


def _least_singular_value(a: Node) -> Node:
    values = singular_values(a)
    return entry(values, size(a.graph, values.shape[0]), size(a.graph, ONE))


def _condition_number(a: Node) -> Node:
    one = size(a.graph, ONE)
    return DIVIDE(entry(singular_values(a), one, one), LEAST_SINGULAR_VALUE(a))


LEAST_SINGULAR_VALUE = Composite(
    (), _least_singular_value, r"\sigma_{\min}(A) \le \sigma_{\max}(A)"
)
SPECTRAL_RADIUS = Composite(
    (),
    lambda a: greatest_entry(ABS(spectrum(a))),
    r"A \in \mathbb{R}^{n \times n}, \quad \rho(A) \le \|A\|_2",
)
CONDITION_NUMBER = Composite(
    ("cond",),
    _condition_number,
    r"\operatorname{cond}(A) = \|A\|_2 \|A^{-1}\|_2",
    domain="domain",
)
