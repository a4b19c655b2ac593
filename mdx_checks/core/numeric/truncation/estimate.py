"""What the methods of this folder take and give.

Each solves many problems at once, numbered from 0. A function is told, for each argument, which
problem *owns* it, and returns a row of entries for each.
"""

import math
from collections.abc import Callable
from operator import methodcaller
from typing import Any, NamedTuple

import numpy as np

from mdx_checks.core.numeric.backend import Array, Backend
from mdx_checks.core.numeric.balls import Balls, each, log2_size

Function = Callable[[Array, Array], Array]

# A remainder above this share of the mass is no result: it could hide a slip of 1e-8.
TOLERABLE = 1e-10
# What is lost where the weights of a rule, or all the numbers, are doubles.
ROUNDING = 1e-14
# Sizes are kept as doubles, which tell nothing below this.
SMALLEST = 1e-290


class Estimate(NamedTuple):
    """For each problem: its entries, a remainder for all of them, and the sum of the magnitudes.

    An infinite remainder means that the method failed. An infinite value means divergence.
    """

    value: Array
    remainder: Array
    mass: Array

    def put(self, rows: Array, other: "Estimate") -> None:
        for own, new in zip(self, other, strict=True):
            own[rows] = new

    def take(self, rows: Array) -> "Estimate":
        return Estimate(*(part[rows] for part in self))

    def plus(self, other: "Estimate") -> "Estimate":
        return Estimate(*(a + b for a, b in zip(self, other, strict=True)))

    @property
    def failed(self) -> Array:
        failed: Array = ~(self.remainder <= TOLERABLE * self.mass + SMALLEST) | np.isinf(self.mass)
        return failed


class Gauge:
    """Measures doubles and balls alike. `goal` is the remainder to aim at, beside the mass."""

    def __init__(self, backend: Backend, goal: float) -> None:
        self.backend, self.goal = backend, goal
        self.bits = backend.bits if isinstance(backend, Balls) else 0

    def lift(self, doubles: Any) -> Array:
        return self.backend.lift(np.asarray(doubles, float))

    def middles(self, x: Array) -> Array:
        """The real parts, as doubles."""
        return x.astype(complex).real if self.bits else x.real

    def sizes(self, x: Array) -> Array:
        """The largest magnitude along the last axis, as a double."""
        return _largest(np.abs(x.astype(complex) if self.bits else x))

    def radii(self, x: Array) -> Array:
        if not self.bits:
            return np.zeros(x.shape[:-1])
        return _largest(each(methodcaller("rad"), x).astype(float))

    def logarithms(self, x: Array) -> Array:
        """Of each magnitude, to base 2, with no overflow on balls. NaN where it is not known."""
        logarithms: Array = each(_known_size, x).astype(float) if self.bits else np.log2(np.abs(x))
        return logarithms

    def unknown(self, count: int, like: Array) -> Estimate:
        value = np.full((count, like.shape[-1]), self.backend.undefined, like.dtype)
        return Estimate(value, np.full(count, np.inf), np.zeros(count))


def _largest(x: Array) -> Array:
    largest: Array = x[..., 0] if x.shape[-1] == 1 else x.max(axis=-1)
    return largest


def _known_size(ball: Any) -> float:
    if ball.is_zero():
        return -math.inf
    if not ball.is_finite() or ball.rel_accuracy_bits() < 2:
        return math.nan
    size = float(abs(ball))
    return math.log2(size) if SMALLEST < size < math.inf else log2_size(ball)


def tabulated(function: Function, owners: Array, arguments: Array) -> Array:
    """At one row of arguments for each owner, or the same row for all: (owners, row, entries)."""
    arguments = np.broadcast_to(arguments, (len(owners), arguments.shape[-1]))
    values = function(owners.repeat(arguments.shape[1]), arguments.ravel())
    return values.reshape(*arguments.shape, -1)


def restricted(function: Function, rows: Array) -> Function:
    """The function of only these problems, numbered afresh."""
    return lambda owners, x: function(rows[owners], x)
