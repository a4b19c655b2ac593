"""Special functions beyond Γ and erf: beta, digamma, ζ, the normal law's, and incomplete Γ."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any

from flint import acb, acb_series, arb

from mdx_checks.core.graph.node import Node, Operator
from mdx_checks.core.graph.program import Run
from mdx_checks.core.numeric import balls
from mdx_checks.core.numeric.backend import Array
from mdx_checks.core.operators.arithmetic import (
    ADD,
    DIVIDE,
    NEGATE,
    TIMES,
    no_derivative,
    scale,
    scaled_shape,
    shift,
)
from mdx_checks.core.operators.atoms import constant
from mdx_checks.core.operators.elementwise import (
    EXP,
    GAMMA,
    POLYGAMMA,
    POWER,
    SQRT,
    erf_tangent,
    square,
)
from mdx_checks.core.operators.function import Composite

# Doubles get these functions from balls of this many bits, where the result is this accurate.
_BITS, _ACCURATE = 96, 45
# Past this, Arb's series take too many terms.
_FARTHEST = 5000


def by_arb(
    exact: Callable[..., Any], fast: Callable[[float], float] | None = None
) -> Callable[..., Array]:
    """`exact(*balls)` makes the value on both backends, unless `fast` does for reals."""

    def value(run: Run, node: Node, *arrays: Array) -> Array:
        if arrays[0].dtype == object:
            return balls.each(exact, *arrays)
        number: Any = complex if any(x.dtype.kind == "c" for x in arrays) else float
        ball: Any = acb if number is complex else arb

        def rounded(*numbers: Any) -> Any:
            found = exact(*map(ball, numbers))
            is_good = found.rel_accuracy_bits() > _ACCURATE or found.rad() < 2.0**-_BITS
            return number(found) if is_good else math.nan

        with balls.Balls(_BITS).working():
            return balls.each(fast if fast and number is float else rounded, *arrays).astype(number)

    return value


def _zeta(order: int, s: Any) -> Any:
    if not (s.is_finite() and s.real > -_FARTHEST and abs(s.imag) < _FARTHEST) or s.contains(1):
        return balls.NAN
    if not order:
        return s.zeta()
    value = acb_series([s, 1], prec=order + 1).zeta()[order] * math.factorial(order)
    return value if isinstance(s, acb) else value.real


def _incomplete(method: str) -> Callable[..., Any]:
    def exact(s: Any, x: Any) -> Any:
        if not (abs(s) < _FARTHEST and x.is_finite()):
            return balls.NAN
        if isinstance(s, acb) or isinstance(x, acb):
            return getattr(acb(x), method)(s)
        return getattr(x, method)(s) if x >= 0 else balls.NAN

    return exact


_by_order = no_derivative("of the {} function by its order")


def _gamma_integrand(s: Node, x: Node) -> Node:
    return TIMES(POWER(x, shift(s, -1)), EXP(NEGATE(x)))


ERFC = Operator(
    "erfc",
    shape=lambda fit, a: a,
    value=by_arb(lambda x: x.erfc(), math.erfc),
    tangents=(lambda y, dx, x: NEGATE(erf_tangent(y, dx, x)),),
    example=r"\operatorname{erfc} x = 1 - \operatorname{erf} x",
    spellings=("erfc",),
    smoothness="analytic",
    entrywise=True,
    saturation=lambda x: 1.5 * x * x,
)
NORMAL_DENSITY = Composite(
    (),
    lambda x: DIVIDE(
        EXP(scale(Fraction(-1, 2), square(x))), SQRT(scale(2, constant(x.graph, "pi")))
    ),
    r"x \varphi(x) = -\varphi'(x)",
    entrywise=True,
)
NORMAL_QUANTILE = Operator(
    "normal quantile",
    shape=lambda fit, a: a,
    value=by_arb(
        lambda p: -arb(2).sqrt() * (2 * p.real).erfcinv() if 0 < p.real < 1 else balls.NAN
    ),
    tangents=(lambda y, dp, p: DIVIDE(dp, NORMAL_DENSITY(y)),),
    example=r"\Phi^{-1}(1 - p) = -\Phi^{-1}(p)",
    smoothness="analytic",
    entrywise=True,
    real=True,
)
NORMAL_CDF = Operator(
    "normal cdf",
    shape=lambda fit, a: a,
    value=by_arb(
        lambda z: (-z / arb(2).sqrt()).erfc() / 2, lambda z: math.erfc(-z / math.sqrt(2)) / 2
    ),
    tangents=(lambda y, dz, z: TIMES(NORMAL_DENSITY(z), dz),),
    example=r"\Phi(-x) = 1 - \Phi(x)",
    smoothness="analytic",
    entrywise=True,
    saturation=lambda z: 0.75 * z * z,
)
BETA_FUNCTION = Composite(
    (),
    lambda a, b: DIVIDE(TIMES(GAMMA(a), GAMMA(b)), GAMMA(ADD(a, b))),
    r"B(a + 1, b) + B(a, b + 1) = B(a, b)",
    2,
)
DIGAMMA = Composite(
    (), lambda x: POLYGAMMA(x, param=0), r"\psi(x + 1) = \psi(x) + \frac{1}{x}", entrywise=True
)


def eulers_constant(one: Node) -> Node:
    return NEGATE(DIGAMMA(one))


# Riemann's function, differentiated `param` times.
ZETA: Operator = Operator(
    "zeta",
    shape=lambda fit, a: a,
    value=lambda run, node, s: by_arb(partial(_zeta, node.param))(run, node, s),
    tangents=(lambda out, ds, s: TIMES(ZETA(s, param=out.param + 1), ds),),
    example=r"\zeta(1 - s) = 2 (2 \pi)^{-s} \cos(\pi s / 2) \, \Gamma(s) \zeta(s)",
    smoothness="analytic",
    entrywise=True,
    grows=True,
    saturation=lambda s: s,
)
UPPER_GAMMA = Operator(
    "upper incomplete gamma",
    shape=scaled_shape,
    value=by_arb(_incomplete("gamma_upper")),
    tangents=(_by_order, lambda out, dx, s, x: NEGATE(TIMES(_gamma_integrand(s, x), dx))),
    example=r"\Gamma(s + 1, x) = s \Gamma(s, x) + x^s e^{-x}",
    smoothness="analytic",
    grows=True,
)
LOWER_GAMMA = Operator(
    "lower incomplete gamma",
    shape=scaled_shape,
    value=by_arb(_incomplete("gamma_lower")),
    tangents=(_by_order, lambda out, dx, s, x: TIMES(_gamma_integrand(s, x), dx)),
    example=r"\gamma(s + 1, x) = s \gamma(s, x) - x^s e^{-x}",
    smoothness="analytic",
    grows=True,
)
