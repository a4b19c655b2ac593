"""Remainders, divisors and their kin. They are exact, and undefined where that cannot be."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from flint import arb, fmpz

from mdx_checks.core.graph.dims import SCALAR
from mdx_checks.core.graph.node import Fit, Node, Operator
from mdx_checks.core.graph.program import Run
from mdx_checks.core.numeric import balls
from mdx_checks.core.numeric.backend import Array
from mdx_checks.core.operators.arithmetic import (
    ADD,
    DIVIDE,
    NEGATE,
    TIMES,
    flat_but_for_jumps,
    scalar_shape,
    scaled_shape,
    subtract,
)

# Up to here, doubles hold every whole number.
_EXACT = 2**53
# Factoring and double factorials stop here.
_FACTORED, _DOUBLE_FACTORIAL = 2**64, 20_000
# What one call of Python costs, in operations on doubles.
_CALL = 100


def _rounded(x: Array) -> Array:
    """Doubles, without the rounding that a binomial has; NaN where digits are lost."""
    nearest = np.rint(x.real)
    is_near = np.abs(x - nearest) <= 1e-13 * np.abs(nearest)
    return np.where(np.abs(x) < _EXACT, np.where(is_near, nearest, x.real), math.nan)


def _integer(x: Any) -> int | None:
    if isinstance(x, float):
        return int(x) if x.is_integer() else None
    is_narrow = x.is_finite() and x.real.rad() < 2.0**-60 and balls.log2_size(x) < 2**16
    found = balls.whole_in(x) if is_narrow else None
    return None if found is None else int(found)


def _exactly(kernel: Callable[..., int | None]) -> Callable[..., Array]:
    """`kernel` takes Python's integers, and gives None where it is undefined."""

    def of_entries(*entries: Any) -> Any:
        wholes = list(map(_integer, entries))
        result = None if None in wholes else kernel(*wholes)
        if isinstance(entries[0], float):
            return math.nan if result is None or result.bit_length() > 1000 else float(result)
        return balls.NAN if result is None else arb(result)

    def value(run: Run, node: Node, *arrays: Array) -> Array:
        run.budget.spend(_CALL * np.broadcast(*arrays).size)
        if arrays[0].dtype == object:
            return balls.each(of_entries, *arrays)
        return balls.each(of_entries, *map(_rounded, arrays)).astype(float)

    return value


def _double_factorial(n: int) -> int | None:
    if not -1 <= n < _DOUBLE_FACTORIAL:
        return None
    half = (n + 1) // 2
    factorial = fmpz.fac_ui(fmpz(half))
    return int(fmpz.bin_uiui(2 * half, half) * factorial >> half if n % 2 else factorial << half)


def _of_entries(kernel: Callable[..., int]) -> Callable[..., Array]:
    def value(run: Run, node: Node, a: Array) -> Array:
        entries = a.reshape(*a.shape[:-2], 1, -1)
        return _exactly(kernel)(run, node, *np.split(entries, entries.shape[-1], axis=-1))

    return value


def _remainder(run: Run, node: Node, a: Array, m: Array) -> Array:
    if a.dtype != object:
        return np.where(m.real > 0, np.mod(_rounded(a), _rounded(m)), math.nan)

    def of_balls(x: Any, modulus: Any) -> Any:
        if not modulus.real > 0:
            return balls.NAN
        whole, divisor = _integer(x), _integer(modulus)
        if whole is not None and divisor:
            return arb(whole % divisor)
        times = _integer(x / modulus)
        times = _integer((x / modulus).real.floor()) if times is None else times
        return balls.NAN if times is None else x - times * modulus

    return balls.each(of_balls, a, m)


def _only_whole(run: Run, node: Node, a: Array) -> Array:
    if a.dtype == object:
        return _exactly(int)(run, node, a)
    return np.where(_rounded(a) % 1 == 0, _rounded(a), math.nan)


def _first_defined(run: Run, node: Node, a: Array, b: Array) -> Array:
    return np.where(run.backend.is_defined(a), a, b)


def _modular_power(base: int, exponent: int, modulus: int) -> int | None:
    has_value = modulus > 0 and (exponent >= 0 or math.gcd(base, modulus) == 1)
    return pow(base, exponent, modulus) if has_value else None


def _by_factors(method: str) -> Callable[..., Array]:
    return _exactly(lambda n: int(getattr(fmpz(n), method)()) if 0 < n < _FACTORED else None)


def _of_wholes(name: str, value: Callable[..., Array], example: str, **traits: Any) -> Operator:
    """It has no value between whole numbers, and so no slope."""
    traits = {"shape": lambda fit, a: a, "tangents": (None,), **traits}
    return Operator(
        name, value=value, example=example, smoothness="stepwise", jumps=True, real=True, **traits
    )


# From 0 up to the modulus, which must be positive. Either may be real.
REMAINDER = _of_wholes(
    "mod",
    _remainder,
    r"x \in \mathbb{R}, \quad x \bmod 3 = x - 3 \lfloor x / 3 \rfloor",
    shape=scaled_shape,
    tangents=(
        lambda out, da, a, m: ADD(da, flat_but_for_jumps(da, out)),
        lambda out, dm, a, m: ADD(
            NEGATE(TIMES(DIVIDE(subtract(a, out), m), dm)), flat_but_for_jumps(dm, out)
        ),
    ),
    form="({0} mod {1})",
)
ONLY_WHOLE = _of_wholes("only if whole", _only_whole, r"n^2 \equiv n \pmod{2}", form="{0}")
# A negative exponent takes the inverse modulo the third operand.
MODULAR_POWER = _of_wholes(
    "modular power",
    _exactly(_modular_power),
    r"2^{4 n - 1} \equiv 2^{-1} \pmod{5}",
    shape=scalar_shape,
    tangents=(None, None, None),
    form="({0}^{1} mod {2})",
)
GCD = _of_wholes(
    "gcd",
    _of_entries(math.gcd),
    r"\gcd(a, b) = \gcd(a + b, b)",
    shape=lambda fit, a: SCALAR,
    spellings=("gcd", "GCD"),
)
LCM = _of_wholes(
    "lcm",
    _of_entries(math.lcm),
    r"\operatorname{lcm}(a, b) \gcd(a, b) = a b",
    shape=lambda fit, a: SCALAR,
    spellings=("lcm", "LCM"),
)
DOUBLE_FACTORIAL = _of_wholes(
    "double factorial",
    _exactly(_double_factorial),
    r"(2 n)!! = 2^n n!",
    grows=True,
    form="{0}!!",
)
TOTIENT = _of_wholes("totient", _by_factors("euler_phi"), r"\sum_{d \mid n} \varphi(d) = n")
MOEBIUS = _of_wholes("Möbius", _by_factors("moebius_mu"), r"\sum_{d \mid n} \mu(d) = [n = 1]")
IS_PRIME = _of_wholes(
    "is prime",
    _exactly(lambda n: int(n > 1 and fmpz(n).is_prime()) if n < _FACTORED else None),
    r"2^5 - 1 \in \mathbb{P}",
)
# The first operand where it has a value, and otherwise the second.
FIRST_DEFINED = _of_wholes(
    "first defined",
    _first_defined,
    r"\frac{n (n + 1)}{2} \equiv \frac{n (n - 1)}{2} \pmod{n}",
    shape=Fit.same,
    tangents=(None, None),
    form="{1}",
)
# A claim with one of these may fail at a rare whole number.
ARITHMETICAL = frozenset((REMAINDER, MODULAR_POWER, GCD, LCM, TOTIENT, MOEBIUS, IS_PRIME))
