"""The operators that only laws need: distribution functions, and a covariance's triangular root."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb

from mdx_checks.core.graph.node import Fit, Node, Operator
from mdx_checks.core.graph.program import Run
from mdx_checks.core.numeric import balls
from mdx_checks.core.numeric.backend import Array
from mdx_checks.core.operators.arithmetic import ADD, HADAMARD, no_derivative, scale, test
from mdx_checks.core.operators.atoms import identity
from mdx_checks.core.operators.indexing import counter, tabulate
from mdx_checks.core.operators.integers import FIRST_DEFINED
from mdx_checks.core.operators.matrix import INVERSE, MATMUL, chain, transpose
from mdx_checks.core.operators.special_functions import BETA_FUNCTION, by_arb
from mdx_checks.core.probability.algebra.quantity import Quantity

# Past this, Arb's series for a distribution function take too many terms.
_LARGEST_SHAPE = 5000
# They take about as many terms as the shapes add up to, each of this many operations on doubles.
_TERM_COST = 150


def _alike(fit: Fit, *shapes: Any) -> Any:
    return next((shape for shape in shapes if not fit.is_scalar(shape)), shapes[0])


_by_shape = no_derivative("of a distribution function by its shape")


def _lower_gamma(x: Any, shape: Any) -> Any:
    if not (0 < shape < _LARGEST_SHAPE and x.is_finite()):
        return balls.NAN
    return x.gamma_lower(shape, regularized=1)


def _lower_beta(x: Any, a: Any, b: Any) -> Any:
    if not (0 < a < _LARGEST_SHAPE and 0 < b < _LARGEST_SHAPE and x.is_finite()):
        return balls.NAN
    return x.beta_lower(a, b, regularized=1)


def _by_series(exact: Callable[..., Any]) -> Callable[..., Array]:
    summed = by_arb(exact)

    def value(run: Run, node: Node, x: Array, *shapes: Array) -> Array:
        terms = sum((np.abs(run.backend.doubles(shape)) for shape in shapes), np.zeros(x.shape))
        run.budget.spend(_TERM_COST * terms[terms < len(shapes) * _LARGEST_SHAPE].sum())
        return summed(run, node, x, *shapes)

    return value


def _gamma_slope(out: Node, dx: Node, at: Node, shape: Node) -> Node:
    x, a = Quantity(at), Quantity(shape)
    return (x ** (a - 1) * (-x).exp() / a.gamma() * dx).node


def _beta_slope(out: Node, dx: Node, *operands: Node) -> Node:
    x, a, b = map(Quantity, operands)
    return (x ** (a - 1) * (1 - x) ** (b - 1) / a.apply(BETA_FUNCTION, b) * dx).node


# The probability below the first operand, for a Gamma law of this shape and rate 1.
GAMMA_CDF = Operator(
    "gamma cdf",
    shape=_alike,
    value=_by_series(_lower_gamma),
    tangents=(_gamma_slope, _by_shape),
    example=r"X \sim \operatorname{Gamma}(2, 1), \quad P(X > 1) = 2 / e",
    smoothness="analytic",
    grows=True,
    saturation=lambda x: 1.5 * x,
)
BETA_CDF = Operator(
    "beta cdf",
    shape=_alike,
    value=_by_series(_lower_beta),
    tangents=(_beta_slope, _by_shape, _by_shape),
    example=r"X \sim \operatorname{Beta}(a, a), \quad P(X < 1/2) = 1/2",
    smoothness="analytic",
    grows=True,
)


def _cholesky(run: Run, node: Node, a: Array) -> Array:
    """A pivot that vanishes leaves its column empty, so a singular covariance has a root too."""
    backend, order = run.backend, a.shape[-1]
    rest, columns = backend.if_hermitian(a) if order > 1 else a, []
    zero = backend.lift(np.zeros(1))
    for k in range(order):
        pivot, column = rest[..., k : k + 1, k : k + 1], rest[..., :, k : k + 1]
        if a.dtype == object:
            vanishes = (backend.sign(column) == 0).all(axis=-2, keepdims=True)
        else:
            noise = 1e-12 * np.abs(a[..., :, k : k + 1]).max(axis=-2, keepdims=True)
            vanishes = (np.abs(column) <= noise).all(axis=-2, keepdims=True)
        column = backend.divide(column, backend.map(np.sqrt, arb.sqrt, pivot))
        column = np.where(vanishes | (np.arange(order)[:, None] < k), zero, column)
        rest = rest - column * column.swapaxes(-1, -2)
        columns.append(column)
    root = np.concatenate(columns, axis=-1)
    return np.where(backend.is_defined(root), root, backend.undefined)


def _cholesky_tangent(out: Node, da: Node, a: Node) -> Node:
    graph, order = a.graph, a.shape[0]
    row, column = counter(graph, order), counter(graph, order)
    below = tabulate(row, column, test((Quantity(row) - column).node, 1))
    mask = ADD(below, scale(Fraction(1, 2), identity(graph, order)))
    return MATMUL(out, HADAMARD(mask, chain(INVERSE(out), da, transpose(INVERSE(out)))))


CHOLESKY = Operator(
    "cholesky",
    shape=Fit.square,
    value=_cholesky,
    tangents=(_cholesky_tangent,),
    example=r"x \sim \mathcal{N}(0, \Sigma), \quad \operatorname{Cov}(x) = \Sigma",
    smoothness="analytic",
)


# The first operand, or the second wherever the first is undefined.
OR_ELSE: Operator = Operator(
    "or else",
    shape=Fit.same,
    value=FIRST_DEFINED.value,
    tangents=(lambda out, da, a, b: OR_ELSE(ADD(da, scale(0, a)), scale(0, b)), None),
    example=r"X \sim \mathcal{N}(0, 1), \quad P(X^2 < -1) = 0",
)
# Its operand, which no derivative looks into: a choice that a small move does not change.
SETTLED = Operator(
    "settled",
    shape=lambda fit, a: a,
    value=lambda run, node, a: a,
    tangents=(None,),
    example=r"X \sim U(0, 1), \quad \frac{d}{dt} P(X^2 \le t^2) \ge -1",
    smoothness="rational",
)


def _digit(run: Run, node: Node, number: Array, place: Array, base: Array) -> Array:
    number, place, base = map(run.wholes, (number, place, base))
    return run.backend.lift(np.floor(number / base ** (place - 1)) % base)


# Digit `place` of a whole number, counted from 1 at the right: one index that stands for many.
DIGIT = Operator(
    "digit",
    shape=_alike,
    value=_digit,
    tangents=(None, None, None),
    example=r"X_1, \dots, X_n \overset{\text{iid}}{\sim} p, \quad E[X_1 X_2^2] = E[X_1^2 X_2]",
    smoothness="rational",
)
