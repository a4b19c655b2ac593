"""Limits, from the values of a function on a ladder of arguments that nears the target.

Only balls will do: a limit is where doubles cancel, and a ball shows when its digits are gone.
"""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise, takewhile
from typing import Any, Literal, NamedTuple

import numpy as np
from flint import acb, arb

from mdx_checks.core.numeric.backend import Array
from mdx_checks.core.numeric.balls import NAN
from mdx_checks.core.numeric.truncation.acceleration import extrapolated
from mdx_checks.core.numeric.truncation.estimate import TOLERABLE, Gauge

# How far a function can be followed. A `free` one goes to 2^(2^62), where even 1 / ln x is small.
# A `stepwise` one must not come within rounding of its step. One with an integral inside is
# `costly`, and one whose argument counts the terms of a sum is `counted`: these are extrapolated.
Reach = Literal["free", "stepwise", "costly", "counted"]
# The logarithms of the rungs. None is whole, so that no period divides them all.
# They begin close together, since `e^{-x}` soon takes all the digits.
_FREE = np.concatenate(
    [np.arange(3.1, 10, 0.6), 12.1 * 2 ** (np.arange(19) / 3), 1104.1 * 4.0 ** np.arange(1, 27)]
)
_STEPWISE_RUNGS = 16
_POWERS = {"costly": range(4, 26, 2), "counted": range(2, 12)}
# The distance still to go, in spreads of the last three rungs.
_CAUTION = 16
_FEWEST_RUNGS, _RISING_RUNGS = 5, 10
_SURE_BITS = 20


@lru_cache(maxsize=32)
def ladders(reach: Reach, is_whole: bool, bits: int) -> list[Array]:
    """Rising arguments. If there are two ladders, they must lead to the same place."""
    if reach in _POWERS:
        even = np.array([arb(2**power) for power in _POWERS[reach]], object)
        # A whole number must also be tried odd, and a real one not whole.
        return [even, 1.5 * even + 1] if is_whole else [even * arb(2).sqrt().mid()]
    exponents = _FREE if reach == "free" else np.geomspace(6.1, bits / 5, _STEPWISE_RUNGS)
    rungs = [arb(2) ** arb(float(exponent)) for exponent in exponents]
    for number, exponent in enumerate(exponents):
        if is_whole and exponent < bits - 16:
            # Every remainder comes up, to any small modulus.
            modulus = 60 if exponent > 12 else 2
            rungs[number] = (rungs[number].mid() / modulus).floor() * modulus + number % modulus
        elif is_whole:
            rungs[number] += arb(0, 1)
    return [np.array(rungs, object)]


class Ladder(NamedTuple):
    """`blurred` marks the rungs so far out that a wave in the function has every phase there.

    Such a rung bounds all that the function does nearby, where a sharp one sees only one value.
    """

    rungs: Array
    reach: Reach
    gauge: Gauge
    has_waves: bool
    blurred: Array

    def bounds(self, values: list[Any]) -> list[Any]:
        return [x for x, wide in zip(values, self.blurred, strict=True) if wide and x.is_finite()]

    def hides_poles(self, values: list[Any]) -> bool:
        """As those of `tan x` lie between any rungs."""
        return bool(self.blurred.any()) and not self.bounds(values)


def limit_of(values: list[Any], ladder: Ladder) -> Any:
    """A ball that holds the remainder; ±∞; or NaN if the values do not settle."""
    if any(isinstance(value, acb) for value in values):
        real, imaginary = (
            limit_of([getattr(value, part) for value in values], ladder)
            for part in ("real", "imag")
        )
        return acb(real, imaginary) if real.is_finite() and imaginary.is_finite() else NAN
    finite, gauge = [value for value in values if value.is_finite()], ladder.gauge
    if len(finite) < _FEWEST_RUNGS or ladder.hides_poles(values):
        return NAN
    for sequence in _sequences(values, ladder.rungs):
        found = _settled([value for value in sequence if value.is_finite()])
        if ladder.reach in _POWERS and not _is_sharp(found, finite, gauge):
            found = _extrapolated(sequence, _POWERS[ladder.reach].step, gauge)
        if _is_sharp(found, finite, gauge):
            return found
    return _runaway(values, ladder)


def _extrapolated(values: list[Any], doublings: int, gauge: Gauge) -> Any:
    """From the first rungs, as far as cancellation has left them their digits."""
    scale = max((value.abs_lower() for value in values if value.is_finite()), default=0)
    sharp = list(takewhile(lambda value: value.rad() < scale * TOLERABLE / 64, values))
    if len(sharp) < _FEWEST_RUNGS or not _slows(sharp):
        return NAN
    ratio = gauge.lift([2**doublings])
    table = np.array(sharp, object)[None, :, None]
    value, remainder = extrapolated(table, [ratio, ratio**0.5], gauge)
    found = value[0, 0] + arb(0, float(remainder[0]))
    # A rung that is less sharp must still be on its way there.
    reach = abs(sharp[-1] - found)
    return NAN if any(abs(value - found) > reach for value in values[len(sharp) :]) else found


def _sequences(values: list[Any], rungs: Array) -> Iterator[list[Any]]:
    """The values, and then a sequence with the same limit that is rid of a term in 1 / ln x.

    That is the theorem of Stolz and Cesàro, with the logarithm for its denominator.
    """
    yield values
    pairs = [(value * rung.log(), rung.log()) for value, rung in zip(values, rungs, strict=True)]
    yield [(b[0] - a[0]) / (b[1] - a[1]) for a, b in pairwise(pairs)]


def _is_sharp(found: Any, values: list[Any], gauge: Gauge) -> bool:
    if not found.is_finite():
        return False
    scale = abs(found.mid())
    if found.contains(0):
        # Values that all cancel, as an odd integrand's do, have only 1 to be measured by.
        largest = max(value.abs_lower() for value in values)
        scale = min(arb(1), largest) if largest > 0 else arb(1) / 1024
    return bool(found.rad() <= scale * TOLERABLE or found.rad() < arb(2) ** (-gauge.bits // 3))


def _settled(values: list[Any]) -> Any:
    """The narrowest ball round three rungs in a row that no later rung contradicts."""
    best = NAN
    for at in range(len(values) - 1, 1, -1):
        here = values[at]
        spread = max((value - here).abs_upper() for value in values[at - 2 : at])
        if not best.is_finite() or spread * _CAUTION < best.rad():
            ball = here + arb(0, spread * _CAUTION)
            best = ball if all(ball.overlaps(later) for later in values[at + 1 :]) else best
    return best


def _slows(values: list[Any]) -> bool:
    steps = [abs(b - a) for a, b in pairwise(values[-_FEWEST_RUNGS:])]
    return all(b < 0.9 * a for a, b in pairwise(steps))


def _sure(values: list[Any]) -> list[Any]:
    return [value for value in values if value.rel_accuracy_bits() > _SURE_BITS]


def _runaway(values: list[Any], ladder: Ladder) -> Any:
    """±∞ if the values move one way by steps that never shrink."""
    sure, is_short = _sure(values), ladder.reach in _POWERS
    fewest = _FEWEST_RUNGS if is_short else _RISING_RUNGS
    last = sure[-max(fewest, len(sure) // 3) :]
    steps = [b - a for a, b in pairwise(last)]
    # On a short ladder, a very slow convergence differs from a logarithm only by a hair.
    least = 0.999 if is_short else 0.97
    if len(last) < fewest or not all(b / a > least for a, b in pairwise(steps)):
        return NAN
    way = 1 if steps[-1] > 0 else -1
    first = next(at for at, value in enumerate(values) if value is last[0])
    if any(way * (value - last[0]) < 0 for value in values[first + 1 :]):
        return NAN
    # `x sin² x` rises from rung to rung, and falls to 0 between them.
    bounds = ladder.bounds(values)
    if ladder.has_waves and not (bounds and way * (bounds[0] - last[0]) > 0):
        return NAN
    return arb(way * math.inf)


def bound_of(values: list[Any], ladder: Ladder) -> Any:
    """For values that are not negative: 0 if they stay bounded, ∞ if not, NaN if it is unclear."""
    limit = limit_of(values, ladder)
    if not limit.is_nan():
        return arb(0) if limit.is_finite() else limit
    sure = _sure(values)
    if len(sure) < _FEWEST_RUNGS + 1:
        return NAN
    half = len(sure) // 2
    early, late = (max(x.mid() for x in part) for part in (sure[:half], sure[half:]))
    if late > early * 2**_SURE_BITS and sure[-1] > early and ladder.reach not in _POWERS:
        return arb(math.inf)
    if ladder.blurred.any():
        bounds = ladder.bounds(values)
        return arb(0) if bounds and all(x < 64 * early for x in bounds[:_RISING_RUNGS]) else NAN
    rises = all(b > a for a, b in pairwise(sure[-_FEWEST_RUNGS:]))
    return arb(0) if (_slows(sure) if rises else late < 2 * early) else NAN
