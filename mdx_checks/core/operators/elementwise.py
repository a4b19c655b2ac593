"""Scalar functions, applied entry by entry."""

import math
from collections.abc import Callable
from fractions import Fraction
from operator import methodcaller
from typing import Any

import numpy as np
from flint import acb, arb

from mdx_checks.core.graph.node import Node, Operator
from mdx_checks.core.graph.program import Run
from mdx_checks.core.numeric import balls
from mdx_checks.core.numeric.backend import Array, Kernel
from mdx_checks.core.operators.arithmetic import (
    ADD,
    CHOOSE,
    DIVIDE,
    NEGATE,
    TIMES,
    flat_but_for_jumps,
    scale,
    scaled_shape,
    shift,
    spread,
    subtract,
    test,
)
from mdx_checks.core.operators.atoms import constant, is_constant, rational, zeros_like
from mdx_checks.core.operators.function import Composite

# A power of numbers is worked out at once only if the result is shorter than this.
_MOST_FOLDED_BITS = 4096


def _function(
    spellings: str,
    fast: Kernel,
    exact: str | Kernel,
    tangent: Callable[[Node, Node, Node], Node],
    example: str,
    **traits: Any,
) -> Operator:
    kernel = methodcaller(exact) if isinstance(exact, str) else exact
    return Operator(
        spellings.split()[0],
        shape=lambda fit, a: a,
        value=lambda run, node, a: run.backend.map(fast, kernel, a),
        tangents=(tangent,),
        example=example,
        spellings=tuple(spellings.split()),
        entrywise=True,
        **traits,
    )


def _through_balls(kernel: Kernel) -> Kernel:
    """For the special functions that NumPy lacks."""

    def fast(x: Array) -> Array:
        number: Any = complex if x.dtype.kind == "c" else float
        ball: Any = acb if number is complex else arb
        with balls.Balls(64).working():
            return balls.each(lambda entry: number(kernel(ball(entry))), x).astype(number)

    return fast


def _from_math(kernel: Callable[[float], float], method: str) -> Kernel:
    of_complex = _through_balls(methodcaller(method))
    return lambda x: of_complex(x) if x.dtype.kind == "c" else balls.each(kernel, x).astype(float)


def _gamma(x: float) -> float:
    try:
        return math.gamma(x)
    except (ValueError, OverflowError):
        return math.nan


def _floor(x: Any) -> Any:
    whole = balls.whole_in(x) if abs(x) < 2**60 and x.rad() < 2.0**-60 else None
    return x.real.floor() if whole is None else arb(whole)


def _polygamma(run: Run, node: Node, x: Array) -> Array:
    def exact(ball: Any) -> Any:
        if isinstance(ball, arb) and node.param == 0:
            return ball.digamma()
        # Far to the left, Arb walks to the positive axis one step at a time.
        value = acb(ball).polygamma(node.param) if ball.real > -200 else acb(balls.NAN)
        return value if isinstance(ball, acb) else value.real

    return run.backend.map(_through_balls(exact), exact, x)


def _power_by_base(out: Node, da: Node, a: Node, b: Node) -> Node:
    if rational(b) is not None:
        return TIMES(TIMES(b, power(a, shift(b, -1))), da) if rational(b) else zeros_like(out)
    slope = TIMES(b, POWER(a, shift(b, -1)))
    return TIMES(CHOOSE(test(ABS(b), 1), slope, zeros_like(slope)), da)


def square(a: Node) -> Node:
    return TIMES(a, a)


def _one_minus_square(a: Node) -> Node:
    return shift(NEGATE(square(a)), 1)


def erf_tangent(out: Node, dx: Node, x: Node) -> Node:
    return TIMES(DIVIDE(scale(2, EXP(NEGATE(square(x)))), SQRT(constant(x.graph, "pi"))), dx)


POWER: Operator = Operator(
    "power",
    shape=scaled_shape,
    value=lambda run, node, a, b: run.backend.power(a, b),
    tangents=(_power_by_base, lambda out, db, a, b: TIMES(TIMES(out, LOG(a)), db)),
    example=r"x^a x^b = x^{a + b}",
    grows=True,
    smoothness="analytic",
    domain="positive",
    form="({0}^{1})",
)
EXP = _function(
    "exp",
    np.exp,
    "exp",
    lambda y, dx, x: TIMES(y, dx),
    r"\exp(x + y) = e^x e^y",
    grows=True,
    smoothness="analytic",
)
LOG: Operator = _function(
    "ln log",
    lambda x: np.log(np.where(x == 0, math.nan, x)),
    "log",
    lambda y, dx, x: DIVIDE(dx, x),
    r"\ln(x y) = \ln x + \ln y",
    smoothness="analytic",
    domain="positive",
)
SQRT = _function(
    "sqrt",
    np.sqrt,
    balls.root,
    lambda y, dx, x: DIVIDE(dx, scale(2, y)),
    r"\sqrt{x^2} = |x|",
    smoothness="analytic",
    domain="nonnegative",
)
ARCSIN = _function(
    "arcsin asin",
    np.arcsin,
    "asin",
    lambda y, dx, x: DIVIDE(dx, SQRT(_one_minus_square(x))),
    r"\sin(\arcsin x) = x",
    smoothness="analytic",
    domain="domain",
)
ARCCOS = _function(
    "arccos acos",
    np.arccos,
    "acos",
    lambda y, dx, x: NEGATE(DIVIDE(dx, SQRT(_one_minus_square(x)))),
    r"\arccos x + \arcsin x = \frac{\pi}{2}",
    smoothness="analytic",
    domain="domain",
)
ARCTAN = _function(
    "arctan atan",
    np.arctan,
    "atan",
    lambda y, dx, x: DIVIDE(dx, shift(square(x), 1)),
    r"\tan(\arctan x) = x",
    smoothness="analytic",
)
ARSINH: Operator = _function(
    "arsinh arcsinh asinh",
    np.arcsinh,
    "asinh",
    lambda y, dx, x: DIVIDE(dx, COSH(y)),
    r"\operatorname{arsinh} x = \ln(x + \sqrt{x^2 + 1})",
    smoothness="analytic",
)
ARCOSH: Operator = _function(
    "arcosh arccosh acosh",
    np.arccosh,
    "acosh",
    lambda y, dx, x: DIVIDE(dx, SINH(y)),
    r"\cosh(\operatorname{arcosh} x) = x",
    smoothness="analytic",
    domain="domain",
)
ARTANH = _function(
    "artanh arctanh atanh",
    np.arctanh,
    "atanh",
    lambda y, dx, x: DIVIDE(dx, _one_minus_square(x)),
    r"\tanh(\operatorname{artanh} x) = x",
    smoothness="analytic",
    domain="domain",
)
SIN: Operator = _function(
    "sin",
    np.sin,
    "sin",
    lambda y, dx, x: TIMES(COS(x), dx),
    r"\sin 2x = 2 \sin x \cos x",
    smoothness="analytic",
    inverse=ARCSIN,
)
COS: Operator = _function(
    "cos",
    np.cos,
    "cos",
    lambda y, dx, x: NEGATE(TIMES(SIN(x), dx)),
    r"\cos^2 x + \sin^2 x = 1",
    smoothness="analytic",
    inverse=ARCCOS,
)
SINH: Operator = _function(
    "sinh",
    np.sinh,
    "sinh",
    lambda y, dx, x: TIMES(COSH(x), dx),
    r"2 \sinh x = e^x - e^{-x}",
    grows=True,
    smoothness="analytic",
    inverse=ARSINH,
)
COSH: Operator = _function(
    "cosh",
    np.cosh,
    "cosh",
    lambda y, dx, x: TIMES(SINH(x), dx),
    r"2 \cosh x = e^x + e^{-x}",
    grows=True,
    smoothness="analytic",
    inverse=ARCOSH,
)
TANH = _function(
    "tanh",
    np.tanh,
    "tanh",
    lambda y, dx, x: DIVIDE(dx, square(COSH(x))),
    r"\tanh x = \frac{\sinh x}{\cosh x}",
    saturation=lambda x: 3 * x,
    smoothness="analytic",
    inverse=ARTANH,
)
ERF = _function(
    "erf",
    _from_math(math.erf, "erf"),
    "erf",
    erf_tangent,
    r"\operatorname{erf}(-x) = -\operatorname{erf}(x)",
    saturation=lambda x: 1.5 * x * x,
    smoothness="analytic",
)
GAMMA = _function(
    "Gamma",
    _from_math(_gamma, "gamma"),
    "gamma",
    lambda y, dx, x: TIMES(TIMES(y, POLYGAMMA(x, param=0)), dx),
    r"\Gamma(x + 1) = x \Gamma(x)",
    grows=True,
    smoothness="analytic",
    domain="domain",
)
POLYGAMMA: Operator = Operator(
    "polygamma",
    shape=lambda fit, a: a,
    value=_polygamma,
    tangents=(lambda out, da, a: TIMES(POLYGAMMA(a, param=out.param + 1), da),),
    example=r"\frac{d}{dx} \ln \Gamma(x + 1) = \frac{1}{x} + \frac{d}{dx} \ln \Gamma(x)",
    smoothness="analytic",
    entrywise=True,
)
REAL: Operator = _function(
    "Re",
    np.real,
    lambda z: z.real,
    lambda y, dx, x: REAL(dx),
    r"z \in \mathbb{C}, \quad z + \bar{z} = 2 \operatorname{Re} z",
    real=True,
    smoothness="analytic",
)
IMAGINARY: Operator = _function(
    "Im",
    lambda z: np.imag(z) + 0.0 * np.real(z),
    lambda z: z.imag + 0 * z.real,
    lambda y, dx, x: IMAGINARY(dx),
    r"z \in \mathbb{C}, \quad \operatorname{Im} \bar{z} = -\operatorname{Im} z",
    real=True,
    smoothness="analytic",
)
CONJUGATE: Operator = Operator(
    "conjugate",
    shape=lambda fit, a: a,
    value=lambda run, node, a: run.backend.conjugate(a),
    tangents=(lambda out, da, a: conjugate(da),),
    example=r"z \in \mathbb{C}, \quad z \bar{z} = |z|^2",
    spellings=("conj",),
    smoothness="rational",
    entrywise=True,
)
ABS = _function(
    "abs",
    np.abs,
    abs,
    lambda y, dx, x: DIVIDE(real(TIMES(conjugate(x), dx)), y),
    r"|x y| = |x| \, |y|",
    real=True,
)
FLOOR = _function(
    "floor",
    lambda x: np.floor(np.real(x)),
    _floor,
    lambda y, dx, x: flat_but_for_jumps(dx, subtract(x, y)),
    r"\lfloor x + 1 \rfloor = \lfloor x \rfloor + 1",
    jumps=True,
    real=True,
    smoothness="stepwise",
)


def conjugate(a: Node) -> Node:
    return CONJUGATE(a) if a.complex else a


def real(a: Node) -> Node:
    return REAL(a) if a.complex else a


def power(base: Node, exponent: Node) -> Node:
    number = rational(exponent)
    if is_constant(base, "e"):
        return EXP(exponent)
    known = rational(base)
    if (
        known
        and number is not None
        and number.denominator == 1
        and abs(number) * (known.numerator * known.denominator).bit_length() < _MOST_FOLDED_BITS
    ):
        return constant(base.graph, known ** int(number))
    if number in (1, 2):
        return base if number == 1 else square(base)
    return SQRT(base) if number == Fraction(1, 2) else POWER(base, exponent)


def whole_exponent(node: Node) -> int | None:
    """Of a power, if it is a number from 1 up."""
    exponent = rational(node.args[1])
    return int(exponent) if exponent and exponent > 0 and exponent.denominator == 1 else None


def root(radicand: Node, degree: Node) -> Node:
    exponent = DIVIDE(constant(degree.graph, 1), degree)
    if (rational(degree) or 0) % 2 == 1 and not radicand.complex:
        return TIMES(SIGN(radicand), POWER(ABS(radicand), exponent))
    return POWER(radicand, exponent)


def reciprocal(a: Node) -> Node:
    return DIVIDE(constant(a.graph, 1), a)


def _greater(a: Node, b: Node) -> Node:
    a, b = spread(a, b), spread(b, a)
    return CHOOSE(test(subtract(a, b), 1), a, b)


def factorial(a: Node) -> Node:
    return GAMMA(shift(a, 1))


def binomial(n: Node, k: Node) -> Node:
    """Zero where `k` or `n - k` is a negative whole number, as a count would be."""

    def is_pole(x: Node) -> Node:
        return TIMES(test(x, -1), test(subtract(x, FLOOR(x)), 0))

    rest = subtract(n, k)
    ratio = DIVIDE(factorial(n), TIMES(factorial(k), factorial(rest)))
    return CHOOSE(ADD(is_pole(k), is_pole(rest)), TIMES(zeros_like(n), factorial(n)), ratio)


SIGN = Composite(
    ("sgn", "sign"),
    lambda a: subtract(test(a, 1), test(a, -1)),
    r"x = |x| \operatorname{sgn} x",
    entrywise=True,
)
CEILING = Composite(
    ("ceil",), lambda a: NEGATE(FLOOR(NEGATE(a))), r"\lceil x \rceil \ge x", entrywise=True
)
MAXIMUM = Composite(("max",), _greater, r"\max(x, y) \ge x", 2, entrywise=True)
MINIMUM = Composite(
    ("min",),
    lambda a, b: NEGATE(_greater(NEGATE(a), NEGATE(b))),
    r"\min(x, y) \le y",
    2,
    entrywise=True,
)
TAN = Composite(
    ("tan", "tg"),
    lambda a: DIVIDE(SIN(a), COS(a)),
    r"\tan(-x) = -\tan x",
    entrywise=True,
    domain="domain",
    inverse=ARCTAN,
)
COT = Composite(
    ("cot",),
    lambda a: DIVIDE(COS(a), SIN(a)),
    r"\cot x \tan x = 1",
    entrywise=True,
    domain="domain",
)
SEC = Composite(
    ("sec",),
    lambda a: reciprocal(COS(a)),
    r"\sec^2 x = 1 + \tan^2 x",
    entrywise=True,
    domain="domain",
)
CSC = Composite(
    ("csc",),
    lambda a: reciprocal(SIN(a)),
    r"\csc^2 x = 1 + \cot^2 x",
    entrywise=True,
    domain="domain",
)
COTH = Composite(
    ("coth",),
    lambda a: reciprocal(TANH(a)),
    r"\coth x \tanh x = 1",
    entrywise=True,
    domain="domain",
)
SECH = Composite(
    ("sech",),
    lambda a: reciprocal(COSH(a)),
    r"\operatorname{sech}^2 x = 1 - \tanh^2 x",
    entrywise=True,
)
