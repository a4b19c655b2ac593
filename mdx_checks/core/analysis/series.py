"""Infinite sums and products."""

from mdx_checks.core.graph.node import Node, Operator
from mdx_checks.core.graph.program import Run
from mdx_checks.core.numeric.backend import Array
from mdx_checks.core.operators.arithmetic import DIVIDE, TIMES, scalar_shape
from mdx_checks.model.diagnostics import MathError


def _sum(run: Run, node: Node, at: Array, low: Array, body: Array) -> Array:
    from mdx_checks.core.analysis.computing import series_value

    return series_value(run, node, low)


def _product(run: Run, node: Node, at: Array, low: Array, body: Array) -> Array:
    from mdx_checks.core.analysis.computing import product_value

    return product_value(run, node, low)


def _product_tangent(out: Node, d: Node, k: Node, low: Node, body: Node) -> Node:
    if not body.is_scalar:
        message = "the derivative of an infinite product of matrices is not checked"
        raise MathError("unsupported", message)
    return TIMES(out, SERIES(k, low, DIVIDE(d, body)))


# The variable takes the value of the second operand, and goes up by ones.
SERIES: Operator = Operator(
    "series",
    shape=lambda fit, k, low, body: (scalar_shape(fit, low), body)[1],
    value=_sum,
    tangents=(None, None, lambda out, d, k, low, body: SERIES(k, low, d)),
    example=r"\sum_{k=0}^{\infty} \frac{x^k}{k!} = e^x",
    form="Σ[{0} from {1}] {2}",
    domain="domain",
    binds=1,
    truncates=True,
)
INFINITE_PRODUCT = Operator(
    "infinite product",
    shape=lambda fit, k, low, body: (scalar_shape(fit, low), fit.square(body))[1],
    value=_product,
    tangents=(None, None, _product_tangent),
    example=r"\prod_{k=1}^{\infty} \cos \frac{x}{2^k} = \frac{\sin x}{x}",
    form="Π[{0} from {1}] {2}",
    binds=1,
    grows=True,
    truncates=True,
)


def series(k: Node, low: Node, body: Node) -> Node:
    return SERIES(k, low, body)
