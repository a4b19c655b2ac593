"""An integral from end to end: cut the range up, integrate the pieces, and sum endless waves."""

from typing import NamedTuple

import numpy as np
from flint import arb

from mdx_checks.core.numeric.backend import Array
from mdx_checks.core.numeric.truncation.breakpoints import Signs, find_cuts
from mdx_checks.core.numeric.truncation.estimate import (
    ROUNDING,
    SMALLEST,
    Estimate,
    Function,
    Gauge,
    restricted,
    tabulated,
)
from mdx_checks.core.numeric.truncation.quadrature import (
    MOST_HALVINGS,
    Stretches,
    cut_up,
    gathered,
    integrate_pieces,
)
from mdx_checks.core.numeric.truncation.summation import Terms, sum_series

_WAVY_HALVINGS = 6
# A phase is taken for a power of x by its values at these places.
_NEAR, _FAR = 2.0**30, 2.0**40
# Panels start this many quarter waves beyond the last cut, where a short Gauss rule is exact.
_CLEARANCE = 8
_GAUSS_NODES, _CHECK_NODES = 12, 20


class Integrand(NamedTuple):
    """`phases` are the angles of whatever oscillates in it."""

    function: Function
    signs: Signs
    phases: Function | None

    def of(self, rows: Array) -> "Integrand":
        levels, heights, phases = (x and restricted(x, rows) for x in (*self.signs, self.phases))
        return Integrand(restricted(self.function, rows), Signs(levels, heights), phases)


def integrate(integrand: Integrand, low: Array, high: Array, gauge: Gauge) -> Estimate:
    """The limits may be infinite, and come in either order, but must be numbers."""
    found = _integrated(integrand, low, high, gauge)
    if not gauge.bits or found.value.shape[1] > 1:
        return found
    # Sizes are doubles, so a far tail is integrated again in units of its first rough value.
    for row in np.flatnonzero(found.mass < SMALLEST**0.9):
        if (unit := abs(found.value[row, 0]).mid()) > 0:
            own = integrand.of(rows := np.array([row]))
            again = _integrated(_in_units(own, unit), low[rows], high[rows], gauge)
            if not again.failed[0]:
                found.value[row] = (again.value[0] + arb(0, again.remainder[0])) * unit
                found.remainder[row], found.mass[row] = 0, SMALLEST
    return found


def _in_units(integrand: Integrand, unit: arb) -> Integrand:
    return integrand._replace(function=lambda owners, x: integrand.function(owners, x) / unit)


def _integrated(integrand: Integrand, low: Array, high: Array, gauge: Gauge) -> Estimate:
    backwards = gauge.middles(high - low) < 0
    low, high = np.where(backwards, high, low), np.where(backwards, low, high)
    cuts = find_cuts(integrand.signs, gauge.middles(low), gauge.middles(high), gauge)
    pieces = cut_up(low, high, cuts, gauge)
    phases = integrand.phases if pieces.endless.any() else None
    halvings = _WAVY_HALVINGS if phases else MOST_HALVINGS
    found = integrate_pieces(integrand.function, pieces, gauge, halvings)
    if phases and len(rows := np.flatnonzero(found.failed & pieces.endless)):
        found.put(rows, _waves(integrand.function, phases, pieces.take(rows), gauge))
    found = gathered(pieces, found)
    return found._replace(value=np.where(backwards[:, None], -found.value, found.value))


def _waves(function: Function, phases: Function, pieces: Stretches, gauge: Gauge) -> Estimate:
    """An oscillating tail is a series: each term is the integral over a quarter of a wave."""
    direction, count = gauge.middles(pieces.width), len(pieces.owner)
    angles = tabulated(phases, pieces.owner, gauge.lift(np.outer(direction, [_NEAR, _FAR])))
    near, far = np.fmax.reduce(np.abs(gauge.middles(angles)), axis=2).T
    power = np.round(12 * np.log(far / near) / np.log(_FAR / _NEAR)) / 12
    is_wave = (power > 0) & (power < 8)
    power = np.where(is_wave, power, 1)
    rate = np.where(is_wave, far / _FAR**power / (np.pi / 2), 1)
    first = np.ceil(rate * (1.5 * np.abs(gauge.middles(pieces.start))) ** power) + _CLEARANCE

    def edge(rows: Array, number: Array) -> Array:
        return gauge.lift(
            direction[rows] * ((first[rows] + number) / rate[rows]) ** (1 / power[rows])
        )

    def panels(rows: Array, number: Array, order: int = _GAUSS_NODES) -> Array:
        number = gauge.middles(number)
        start, end = edge(rows, number), edge(rows, number + 1)
        nodes, weights = np.polynomial.legendre.leggauss(order)
        places = start[:, None] + (end - start)[:, None] * gauge.lift((nodes + 1) / 2)
        values = tabulated(function, pieces.owner[rows], places) * gauge.lift(weights / 2)[:, None]
        integrals: Array = values.sum(axis=1) * abs(end - start)[:, None]
        return integrals

    rows = np.arange(count)
    end = edge(rows, np.zeros(count))
    bounded = Stretches(rows, pieces.start, end, end - pieces.start, np.zeros(count, bool))
    head = integrate_pieces(restricted(function, pieces.owner), bounded, gauge)
    tail = sum_series(Terms(panels, np.where(is_wave, 0, np.inf)), gauge)
    # A longer rule, over the first whole wave, shows what the short one misses.
    sample = gauge.lift(np.arange(4))
    short = tabulated(panels, rows, sample)
    long = tabulated(lambda row, number: panels(row, number, _CHECK_NODES), rows, sample)
    missed = gauge.sizes(long - short).sum(axis=1) / (gauge.sizes(long).sum(axis=1) + 1e-300)
    tail = tail._replace(remainder=tail.remainder + (4 * missed + ROUNDING) * tail.mass)
    return head.plus(tail)
