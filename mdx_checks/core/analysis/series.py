"""Infinite sums and products."""

from mdx_checks.core.analysis.bound import computed, shape_of_body
from mdx_checks.core.graph.node import Node, Operator
from mdx_checks.core.operators.arithmetic import DIVIDE, TIMES
from mdx_checks.model.diagnostics import MathError


def _product_tangent(out: Node, d: Node, k: Node, low: Node, body: Node) -> Node:
    if not body.is_scalar:
        message = "the derivative of an infinite product of matrices is not checked"
        raise MathError("unsupported", message)
    return TIMES(out, SERIES(k, low, DIVIDE(d, body)))


# The variable takes the value of the second operand, and goes up by ones.
SERIES: Operator = Operator(
    "series",
    shape=shape_of_body,
    value=computed,
    tangents=(None, None, lambda out, d, k, low, body: SERIES(k, low, d)),
    example=r"\sum_{k=0}^{\infty} \frac{x^k}{k!} = e^x",
    form="Σ[{0} from {1}] {2}",
    domain="domain",
    binds=1,
    truncates=True,
)
INFINITE_PRODUCT = Operator(
    "infinite product",
    shape=lambda fit, *shapes: fit.square(shape_of_body(fit, *shapes)),
    value=computed,
    tangents=(None, None, _product_tangent),
    example=r"\prod_{k=1}^{\infty} \cos \frac{x}{2^k} = \frac{\sin x}{x}",
    form="Π[{0} from {1}] {2}",
    binds=1,
    grows=True,
    truncates=True,
)
