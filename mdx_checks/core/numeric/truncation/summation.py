"""Infinite series. Terms are numbered from 0.

Far terms are looked at first: if they do not vanish the series diverges, whatever a method of
summation would make of it. Then, in order of preference, the terms are added until they no longer
matter; or a smooth tail is replaced by its integral; or the series is faded out gently, which
cancels whatever oscillates, and what is left is extrapolated.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from flint import arb

from mdx_checks.core.numeric.backend import Array
from mdx_checks.core.numeric.truncation.acceleration import extrapolated
from mdx_checks.core.numeric.truncation.estimate import (
    ROUNDING,
    Estimate,
    Function,
    Gauge,
    tabulated,
)

_FEWEST_TERMS, _SLOW_TERMS, MOST_TERMS = 16, 128, 4096
# Where a term costs as much as all before it, as with a sum inside.
_MOST_COSTLY_TERMS = 512
_PROBES = np.unique(np.floor(np.concatenate([1.2 ** np.arange(15, 51), 3.0 ** np.arange(9, 30)])))
# Runs of neighbours, so that no period can hide a term.
_RUN = 12
_FAR = np.concatenate([2.0**power + np.arange(_RUN) for power in (24, 48)])
# In bits: how far terms must fall between the two runs, and what counts as rising again.
_FALL, _RISE = 0.5, 8
# How many differences correct the integral of a tail. Each doubles the rounding.
_DIFFERENCES, _DIFFERENCES_IN_DOUBLES = 20, 10
# Where the local mean of the terms must follow one power, for extrapolation to be believed.
_STATIONS, _STATION_TERMS = (11, 18, 25, 32), 256


class Terms(NamedTuple):
    """`features` is the last place, for each series, where its formula changes its ways.

    `tail(rows, start)` integrates the terms as a function of a real number, if they are one.
    """

    function: Function
    features: Array
    tail: Callable[[Array, int], Estimate] | None = None
    are_costly: bool = False


class _Outlook(NamedTuple):
    """`sizes` are logarithms, at the probes. No method may stop short of `features`."""

    sizes: Array
    features: Array
    vanishes: Array
    diverges: Array
    sign: Array


def _look_far(terms: Terms, gauge: Gauge) -> _Outlook:
    count = len(terms.features)
    if terms.are_costly:
        never = np.zeros(count, bool)
        return _Outlook(np.full((count, len(_PROBES)), np.nan), terms.features, *[never] * 3)
    far = tabulated(terms.function, np.arange(count), gauge.lift(np.append(_PROBES, _FAR)))
    sizes = np.fmax.reduce(gauge.logarithms(far), axis=2)
    sizes, runs = sizes[:, : len(_PROBES)], sizes[:, len(_PROBES) :].reshape(count, 2, _RUN)
    before = np.fmax.reduce([sizes[:, :-3], sizes[:, 1:-2], sizes[:, 2:-1]])
    rises = (sizes[:, 3:] > before + _RISE) & np.isfinite(before)
    features = np.maximum(terms.features, (rises * _PROBES[3:]).max(axis=1))
    nearer, farther = np.fmax.reduce(runs, axis=2).T
    # Terms that cancel have no size to tell, but still have a bound.
    last = far[:, -_RUN:]
    bound = np.log2((gauge.sizes(last) + gauge.radii(last)).max(axis=1))
    vanishes = (np.fmin(farther, bound) < nearer - _FALL) | (bound < np.log2(gauge.goal) * 2)
    signs = gauge.backend.sign(last[..., 0])
    is_real = far.shape[2] == 1 and all(x.imag == 0 for x in last.flat)
    sign = np.where((signs == signs[:, :1]).all(axis=1) & is_real, signs[:, 0], 0)
    diverges = np.isfinite(nearer) & (farther > nearer - 1e-6)
    return _Outlook(sizes, features, vanishes & ~diverges, diverges, sign)


def sum_series(terms: Terms, gauge: Gauge) -> Estimate:
    count, outlook = len(terms.features), _look_far(terms, gauge)
    rows = np.arange(count)
    table = tabulated(terms.function, rows, gauge.lift(np.arange(_FEWEST_TERMS)))
    result = gauge.unknown(count, table)
    if gauge.bits:
        for row in np.flatnonzero(outlook.diverges & _is_defined(table, gauge).all(axis=1)):
            result.value[row], result.remainder[row] = arb(outlook.sign[row] * math.inf), 0.0
    most = _MOST_COSTLY_TERMS if terms.are_costly else MOST_TERMS
    keep = ~outlook.diverges & (outlook.features < most)
    rows, table, has_tail = rows[keep], table[keep], terms.tail is not None
    while len(rows):
        length = table.shape[1]
        is_past = outlook.features[rows] < length * 0.7
        defined = _is_defined(table, gauge)
        found = _added(table, defined, outlook.sizes[rows], gauge)
        done = is_past & (found.remainder <= _wanted(found, gauge))
        is_slow = ~done & is_past & defined.all(axis=1) & (length >= _SLOW_TERMS)
        if has_tail and terms.tail and is_slow.any():
            at = np.flatnonzero(is_slow)
            better = _with_tail(table[at], rows[at], terms.tail, gauge)
            at, better = at[~better.failed], better.take(~better.failed)
            found.put(at, better)
            done[at], has_tail = True, bool(len(at)) or length < 4 * _SLOW_TERMS
        at = np.flatnonzero(is_slow & ~done & outlook.vanishes[rows])
        if len(at) and length >= 2 * _SLOW_TERMS:
            better = _faded(table[at], rows[at], terms.function, gauge, length == most)
            found.put(at, better)
            done[at] = better.remainder <= np.maximum(gauge.goal, 8 * ROUNDING) * better.mass
        done |= is_past & ~found.failed & (length == most)
        result.put(rows[done], found.take(done))
        keep = ~done & defined.all(axis=1) & (length < most)
        rows, table = rows[keep], table[keep]
        if len(rows):
            more = tabulated(terms.function, rows, gauge.lift(np.arange(length, 2 * length)))
            table = np.concatenate([table, more], axis=1)
    return result


def _is_defined(table: Array, gauge: Gauge) -> Array:
    defined: Array = gauge.backend.is_defined(table[..., None])[..., 0, 0]
    return defined


def _wanted(found: Estimate, gauge: Gauge) -> Array:
    """Where the terms cancel, a remainder that is small beside them may still hide the sum."""
    floor = found.mass * (gauge.goal if gauge.bits else 1e-3)
    size = np.maximum(gauge.sizes(found.value), floor)
    wanted: Array = np.maximum(gauge.goal * size, 64 * gauge.radii(found.value))
    return wanted


def _added(table: Array, defined: Array, far_sizes: Array, gauge: Gauge) -> Estimate:
    length = table.shape[1]
    sizes = gauge.sizes(table)
    if not gauge.bits:
        # Doubles overflow in terms such as x^k / k!, long after these have ceased to matter.
        overflowed = ~defined & (np.arange(length) > length // 2)
        last = np.take_along_axis(sizes, np.maximum(overflowed.argmax(axis=1) - 1, 0)[:, None], 1)
        table = np.where(overflowed[..., None], 0, table)
        sizes = np.where(overflowed, last, sizes)
    quarters = sizes.reshape(len(table), 4, -1).sum(axis=2)
    beyond = np.nansum(np.where(length <= _PROBES, 2**far_sizes * _PROBES, 0), axis=1)
    total = table.sum(axis=1)
    shrinks = quarters[:, 3] <= np.maximum(quarters[:, 2] / 2, gauge.radii(total))
    remainder = np.where(shrinks | (quarters[:, 3] < quarters[:, 0] * gauge.goal**2), 0, np.inf)
    return Estimate(total, remainder + 4 * quarters[:, 3] + beyond, quarters.sum(axis=1))


@lru_cache(maxsize=1)
def _gregory() -> list[Fraction]:
    """The coefficients of x / ln(1 + x), after the first."""
    known = [Fraction(1)]
    for n in range(1, _DIFFERENCES + 1):
        terms = (known[n - k] * Fraction((-1) ** k, k + 1) for k in range(1, n + 1))
        known.append(-sum(terms, Fraction(0)))
    return known[1:]


def _with_tail(
    table: Array, rows: Array, tail: Callable[[Array, int], Estimate], gauge: Gauge
) -> Estimate:
    """Gregory's formula: a sum is the integral, corrected by differences at its start."""
    order = _DIFFERENCES if gauge.bits else _DIFFERENCES_IN_DOUBLES
    start = table.shape[1] - order
    total, differences, corrections = table[:, :start].sum(axis=1), table[:, start:], []
    for coefficient in _gregory()[:order]:
        corrections.append(differences[:, 0] * gauge.backend.number(coefficient))
        differences = np.diff(differences, axis=1)
    remainder = 4 * (gauge.sizes(corrections[-1]) + gauge.sizes(corrections[-2]))
    head = Estimate(total + sum(corrections), remainder, gauge.sizes(table).sum(axis=1))
    return head.plus(tail(rows, start))


@lru_cache(maxsize=64)
def _fade(length: float) -> Array:
    """Weights that go from 1 to 0 so smoothly that no wave of a few periods gets through."""
    places = 12.4 * (np.arange(math.ceil(length)) / length - 0.5)
    return np.array([math.erfc(x) / 2 for x in places])


def _faded(table: Array, rows: Array, function: Function, gauge: Gauge, is_last: bool) -> Estimate:
    count = 11 if is_last else 3
    lengths = table.shape[1] * 2.0 ** (-np.arange(count)[::-1] / (2 if is_last else 4))
    sums = np.stack(
        [(table[:, : len(w)] * gauge.lift(w)[:, None]).sum(axis=1) for w in map(_fade, lengths)], 1
    )
    mass, changes = gauge.sizes(table).sum(axis=1), gauge.sizes(np.diff(sums, axis=1))
    found = Estimate(sums[:, -1], 4 * changes[:, -2:].sum(axis=1) + ROUNDING * mass, mass)
    if not is_last:
        return found
    slows = (changes[:, -4:] < 0.97 * changes[:, -5:-1]).all(axis=1)
    if len(at := np.flatnonzero(found.failed & slows)):
        at = at[_follows_a_power(function, rows[at], gauge)]
    if len(at):
        root = gauge.lift([2.0]) ** 0.5
        value, remainder = extrapolated(sums[at], [root, root**0.5], gauge)
        found.put(at, Estimate(value, remainder + 64 * ROUNDING * mass[at], mass[at]))
    return found


def _follows_a_power(function: Function, rows: Array, gauge: Gauge) -> Array:
    """A very slow wave or decay looks like a power at first, and would be summed as one."""
    bump = gauge.lift(-np.diff(_fade(_STATION_TERMS + 1)))[:, None]
    places = [2.0**power + np.arange(_STATION_TERMS) - _STATION_TERMS / 2 for power in _STATIONS]
    means = [(tabulated(function, rows, gauge.lift(x)) * bump).sum(axis=1) for x in places]
    means = [x.astype(complex).sum(axis=1) for x in means]
    ratios = np.array([b / a for a, b in pairwise(means)])
    is_steady: Array = (np.abs(ratios[:-1] / ratios[-1] - 1) < 0.05).all(axis=0)
    is_steady &= np.abs(ratios[-1]) < 2.0 ** (_STATIONS[-2] - _STATIONS[-1])
    return is_steady


def multiply_matrices(function: Function, count: int, order: int, gauge: Gauge) -> Estimate:
    """An infinite product of square matrices, left to right, if its factors soon approach I."""
    rows, unit = np.arange(count), gauge.lift(np.eye(order))
    product, result, start = unit, None, 0
    while len(rows) and start < _MOST_COSTLY_TERMS:
        places = np.arange(start, max(2 * start, _FEWEST_TERMS))
        factors = tabulated(function, rows, gauge.lift(places))
        result = result or gauge.unknown(count, factors)
        for factor in np.moveaxis(factors, 1, 0):
            product = product @ factor.reshape(-1, order, order)
        gaps = gauge.sizes(factors - unit.ravel())[:, len(places) * 3 // 4 :].sum(axis=1)
        entries = product.reshape(len(rows), -1)
        done, mass = gaps < gauge.goal, gauge.sizes(entries)
        result.put(rows[done], Estimate(entries, 4 * order * gaps * mass, mass).take(done))
        keep = ~done & np.isfinite(gaps)
        rows, product, start = rows[keep], product[keep], int(places[-1]) + 1
    assert result is not None
    return result
