"""Norms, inner products and the spectra of symmetric matrices."""

from fractions import Fraction

from mdx_checks.core.graph.dims import ONE
from mdx_checks.core.graph.node import Fit, Node, Operator
from mdx_checks.core.operators.arithmetic import ADD, HADAMARD, no_derivative, scale, test
from mdx_checks.core.operators.atoms import constant, filled, rational
from mdx_checks.core.operators.elementwise import ABS, SQRT, conjugate, power, real, reciprocal
from mdx_checks.core.operators.function import Composite
from mdx_checks.core.operators.indexing import GREATEST, counter, entry
from mdx_checks.core.operators.matrix import (
    MATMUL,
    TOTAL,
    TRACE,
    adjoint,
    scalar_of_square,
    transpose,
    vec,
)
from mdx_checks.model.diagnostics import MathError

# The lowest (`param` 0) or highest (-1) eigenvalue of a Hermitian matrix.
EXTREME_EIGENVALUE = Operator(
    "extreme eigenvalue",
    shape=scalar_of_square,
    value=lambda run, node, a: run.backend.eigenvalues(a)[..., [node.param], :],
    tangents=(lambda out, da, a: real(TRACE(MATMUL(EIGENSPACE(a, param=out.param), da))),),
    example=r"\|A\|_2^2 = \lambda_{\max}(A^T A)",
    real=True,
)
EIGENSPACE: Operator = Operator(
    "spectral projector",
    shape=lambda fit, a: a,
    value=lambda run, node, a: run.backend.eigenspace(a, node.param),
    tangents=(no_derivative(),),
    example=r"\operatorname{tr}(A^T \nabla_A \|A\|_2) = \|A\|_2",
)
HERMITIAN_POWER = Operator(
    "fractional matrix power",
    shape=lambda fit, a, exponent: fit.square(a),
    value=lambda run, node, a, exponent: run.backend.hermitian_power(a, exponent),
    tangents=(no_derivative(), None),
    example=r"(A^T A)^{1/2} (A^T A)^{1/2} = A^T A",
    smoothness="analytic",
    domain="semidefinite",
)


IF_HERMITIAN: Operator = Operator(
    "if Hermitian",
    shape=Fit.square,
    value=lambda run, node, a: run.backend.if_hermitian(a),
    tangents=(lambda out, da, a: hermitian_part(da),),
    example=r"\lambda_{\min}(A + A^T) \le 2 A_{11}",
    smoothness="rational",
)


def hermitian_part(a: Node) -> Node:
    return scale(Fraction(1, 2), ADD(a, adjoint(a)))


def inner(a: Node, b: Node) -> Node:
    """Conjugate-linear in `a`."""
    return TOTAL(HADAMARD(conjugate(a), b))


def euclidean(a: Node) -> Node:
    return SQRT(real(inner(a, a)))


def raised(base: Node, exponent: Node) -> Node:
    """An even power of a norm has no kink at zero, so it skips the root."""
    number = rational(exponent)
    squares = base.op is SQRT and TOTAL in (base.args[0].op, *(x.op for x in base.args[0].args))
    if squares and number and number % 2 == 0 and _is_sum_of_squares(base.args[0]):
        return power(base.args[0], constant(base.graph, number / 2))
    return power(base, exponent)


def _is_sum_of_squares(node: Node) -> bool:
    summed = node if node.op is TOTAL else node.args[0]
    factors = summed.args[0].args
    return len(factors) == 2 and node is real(inner(factors[1], factors[1]))


def greatest_entry(a: Node) -> Node:
    column, one = vec(a), constant(a.graph, 1)
    position = counter(a.graph, column.shape[0])
    return GREATEST(position, one, entry(column, position, one))


def entrywise_norm(a: Node, order: Node | None) -> Node:
    """No order means ∞."""
    if order is None:
        return greatest_entry(ABS(a))
    if rational(order) == 2:
        return euclidean(a)
    if rational(order) == 0:
        return TOTAL(test(ABS(a), 1))
    if rational(order) == 1:
        return TOTAL(ABS(a))
    return power(TOTAL(power(ABS(a), order)), reciprocal(order))


def induced_norm(a: Node, order: Node | None) -> Node:
    if order is None:
        return greatest_entry(MATMUL(ABS(a), filled(a.graph, (a.shape[1], ONE), 1)))
    if rational(order) == 1:
        return induced_norm(transpose(a), None)
    if rational(order) == 2:
        return SQRT(EXTREME_EIGENVALUE(MATMUL(adjoint(a), a), param=-1))
    raise MathError("unsupported", "the norms of a matrix that are checked are F, 1, 2, ∞ and *")


def nuclear_norm(a: Node) -> Node:
    half = constant(a.graph, Fraction(1, 2))
    return real(TRACE(HERMITIAN_POWER(MATMUL(adjoint(a), a), half)))


def weighted_norm(a: Node, weight: Node) -> Node:
    return SQRT(real(inner(a, MATMUL(weight, a))))


SPECTRAL_FUNCTIONS = {
    r"\lambda_{\max}": Composite(
        (),
        lambda a: EXTREME_EIGENVALUE(IF_HERMITIAN(a), param=-1),
        r"\lambda_{\max}(A + A^T) = -\lambda_{\min}(-A - A^T)",
    ),
    r"\lambda_{\min}": Composite(
        (),
        lambda a: EXTREME_EIGENVALUE(IF_HERMITIAN(a), param=0),
        r"\lambda_{\min}(A + A^T) \le \lambda_{\max}(A + A^T)",
    ),
    r"\sigma_{\max}": Composite(
        (), lambda a: induced_norm(a, constant(a.graph, 2)), r"\sigma_{\max}(A) \le \|A\|_F"
    ),
}
