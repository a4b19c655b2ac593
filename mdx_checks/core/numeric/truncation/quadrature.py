"""The double exponential rule of Takahasi and Mori, on pieces that end at an integrand's cuts.

A change of variable makes the integrand vanish so fast towards both ends that the trapezoid rule
doubles its digits each time the step is halved. Singular ends and infinite ranges cost no more.
The remainder is the change that the last halving made.
"""

from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from flint import arb

from mdx_checks.core.numeric.backend import Array
from mdx_checks.core.numeric.balls import each
from mdx_checks.core.numeric.truncation.breakpoints import SAME, Cuts
from mdx_checks.core.numeric.truncation.estimate import (
    ROUNDING,
    TOLERABLE,
    Estimate,
    Function,
    Gauge,
)

_FIRST_STEP = 0.5
_FEWEST_HALVINGS, MOST_HALVINGS = 2, 8
# Out to 6 the nodes stay within the range of doubles. Balls go on, to exp(1e19), for a slow tail.
_REACH, _FAR_REACH = 6, 44
# How many times the last term that could be computed is allowed for all that lie beyond it.
_BEYOND = 16
_RUNGS = np.concatenate([np.arange(2, _REACH, 1 / 8), np.arange(_REACH, _FAR_REACH + 1)])
_FEWEST_RUNGS = 12
_MIDDLE = 1.5
_NEARLY = 1e-7


class Stretches(NamedTuple):
    """Each runs from `start` to `end`. An `endless` one runs the way of its `width`, ±1."""

    owner: Array
    start: Array
    end: Array
    width: Array
    endless: Array

    def take(self, rows: Array) -> "Stretches":
        return Stretches(*(part[rows] for part in self))


def cut_up(low: Array, high: Array, cuts: Cuts, gauge: Gauge) -> Stretches:
    """For `low ≤ high`. Zero is always a cut."""
    count, bottom, top = len(low), gauge.middles(low), gauge.middles(high)
    owner = np.concatenate([cuts.owner, np.arange(count)])
    place = np.concatenate([cuts.place, gauge.lift(np.zeros(count))])
    at = gauge.middles(place)
    slack = SAME * np.abs(at)
    order = np.lexsort((at, owner))
    order = order[((bottom[owner] + slack < at) & (at < top[owner] - slack))[order]]
    repeated = (np.diff(owner[order]) == 0) & (np.diff(at[order]) <= slack[order][1:])
    order = np.delete(order, 1 + np.flatnonzero(repeated))
    owner = np.concatenate([np.arange(count), owner[order], np.arange(count)])
    place = np.concatenate([low, place[order], high])[np.argsort(owner, kind="stable")]
    owner = np.sort(owner)
    first = np.flatnonzero(np.diff(owner) == 0)
    start, end = place[first], place[first + 1]
    leftwards, rightwards = np.isinf(gauge.middles(start)), np.isinf(gauge.middles(end))
    endless = leftwards | rightwards
    width = np.where(endless, gauge.lift(np.where(leftwards, -1, 1)), end - start)
    start = np.where(leftwards, end, start)
    return Stretches(owner[first], start, np.where(endless, start, end), width, endless)


def _nodes(t: Array, bits: int) -> tuple[Array, Array]:
    """Offsets from the nearer end, and weights: a row for bounded pieces, and one for endless."""

    def exp(x: Array) -> Array:
        return each(arb.exp, x) if bits else np.exp(x)

    pi: Any = arb.pi() if bits else np.pi
    rising = exp(each(arb, np.abs(t)) if bits else np.abs(t))
    slope = (rising + 1 / rising) * (pi / 4)
    far = exp((rising - 1 / rising) * (pi / 4))
    near = 1 / (1 + far * far)
    along = np.where(t > 0, far, 1 / far)
    offsets = np.stack([np.where(t > 0, -near, near), along])
    return offsets, np.stack([2 * slope * near * (1 - near), slope * along])


@lru_cache(maxsize=64)
def _level(halvings: int, reach: int, bits: int) -> tuple[Array, Array, Array]:
    """The nodes that this halving adds."""
    step = _FIRST_STEP / 2**halvings
    t = np.arange(-reach, reach + step / 2, step)
    t = t[1::2] if halvings else t
    return (t, *_nodes(t, bits))


def _terms(
    function: Function, pieces: Stretches, nodes: tuple[Array, ...], row: Array, column: Array
) -> Array:
    """Weighted, but not yet by the step or the width."""
    t, offsets, weights = nodes
    kind = pieces.endless[row].astype(np.intp)
    anchor = np.where(t[column] > 0, pieces.end[row], pieces.start[row])
    x = anchor + pieces.width[row] * offsets[kind, column]
    terms: Array = function(pieces.owner[row], x) * weights[kind, column][:, None]
    return terms


def integrate_pieces(
    function: Function, pieces: Stretches, gauge: Gauge, halvings: int = MOST_HALVINGS
) -> Estimate:
    """An estimate for each piece. Its mass is that of all the pieces of its owner."""
    found, lingers = _Refinement(function, pieces, gauge, _REACH).run(halvings)
    if gauge.bits and lingers.any():
        rows = np.flatnonzero(lingers)
        slow = _Refinement(function, pieces.take(rows), gauge, _FAR_REACH)
        found.put(rows, slow.run(min(halvings, 5))[0])
    if gauge.bits and found.value.shape[1] == 1:
        for row in np.flatnonzero(found.failed):
            ends = [_runaway(function, pieces.take(np.array([row])), gauge, s) for s in (-1, 1)]
            # An end that neither settles nor runs away could cancel the other.
            if any(ends) and None not in ends:
                found.value[row], found.remainder[row] = sum(arb(end) for end in ends), 0.0
    return found


class _Refinement:
    def __init__(self, function: Function, pieces: Stretches, gauge: Gauge, reach: int) -> None:
        self.function, self.pieces, self.gauge, self.reach = function, pieces, gauge, reach
        self.widths = np.abs(gauge.middles(pieces.width))
        # A ball wider than this, which depends on the mass, has lost its digits to cancellation.
        self.blur = np.zeros(len(self.widths))

    def shared(self, masses: Array) -> Array:
        total: Array = np.bincount(self.pieces.owner, masses)[self.pieces.owner]
        return total

    def _sums(self, halving: int, row: Array, column: Array) -> tuple[Array, Array, Array]:
        """For each piece in `row`, the sum. For each term, its size (NaN if lost) and radius."""
        gauge = self.gauge
        nodes = _level(halving, self.reach, gauge.bits)
        terms = _terms(self.function, self.pieces, nodes, row, column)
        sizes, radii = gauge.sizes(terms), gauge.radii(terms)
        lost = ~np.isfinite(sizes + radii)
        if gauge.bits:
            if not halving:
                sure = np.where(lost, 0, np.maximum(sizes - radii, 0))
                self.blur = self.shared(np.bincount(row, sure) * self.widths) / self.widths
                self.blur = np.fmax(self.blur * TOLERABLE / 64, 2.0 ** -min(gauge.bits / 2, 900))
            lost |= radii > np.maximum(self.blur[row], TOLERABLE * sizes)
        terms[lost] = gauge.lift([0.0])[0]
        starts = np.flatnonzero(np.diff(row, prepend=-1))
        sizes = np.where(lost, np.nan, sizes * self.widths[row])
        return np.add.reduceat(terms, starts), sizes, radii * self.widths[row]

    def run(self, halvings: int) -> tuple[Estimate, Array]:
        """Also says which pieces failed because a tail had not died away within reach."""
        gauge, count = self.gauge, len(self.widths)
        t = _level(0, self.reach, gauge.bits)[0]
        row, column = np.indices((count, len(t))).reshape(2, -1)
        sums, sizes, radii = self._sums(0, row, column)
        sizes, radii = sizes.reshape(count, -1), radii.reshape(count, -1)
        masses = np.nansum(sizes, axis=1) * _FIRST_STEP
        mass = self.shared(masses)
        lingers = _lingers(sizes, radii, mass * (gauge.goal if self.reach == _REACH else TOLERABLE))
        beyond = _BEYOND * np.nansum(sizes[:, [0, -1]], axis=1)
        matters = sizes > mass[:, None] * gauge.goal / 1024
        # Refine from one step before the first term that matters to one step after the last.
        first = t[matters.argmax(axis=1)] - _FIRST_STEP
        last = t[::-1][matters[:, ::-1].argmax(axis=1)] + _FIRST_STEP
        # Only towards an end can terms be lost to rounding. In the middle there is no function.
        hopeless = lingers | np.isnan(sizes[:, np.abs(t) <= _MIDDLE]).all(axis=1)
        remainder = np.where(hopeless, np.inf, _BEYOND * masses)
        steps, previous = np.full(count, _FIRST_STEP), np.zeros(count)
        live = np.flatnonzero(matters.any(axis=1) & ~hopeless)
        sizes = sizes[live]
        for halving in range(1, halvings + 1):
            if not len(live):
                break
            t = _level(halving, self.reach, gauge.bits)[0]
            row, column = np.nonzero((first[live, None] < t) & (t < last[live, None]))
            added, new, _ = self._sums(halving, live[row], column)
            step = steps[live] = _FIRST_STEP / 2**halving
            change = gauge.sizes(added - sums[live]) * step * self.widths[live]
            sums[live] += added
            woven = np.zeros((len(live), 2 * len(t) + 1))
            woven[:, ::2], woven[row, 2 * column + 1] = sizes, new
            masses[live] = masses[live] / 2 + np.bincount(row, np.nan_to_num(new)) * step
            mass, edge = self.shared(masses)[live], _edges(woven) + beyond[live]
            noise = gauge.radii(sums[live]) * step * self.widths[live]
            done = change <= np.maximum(gauge.goal * mass / 8, np.maximum(edge, 4 * noise))
            if not gauge.bits and gauge.goal >= TOLERABLE:
                # For a first look: where the digits are doubling, the next change is foreseen.
                foreseen = 8 * change**2 / (previous[live] + 1e-300)
                doubles = (change < _NEARLY * mass) & (foreseen < gauge.goal * mass / 8) & ~done
                done, change = done | doubles, np.where(doubles, foreseen, change)
            done &= halving >= _FEWEST_HALVINGS + (edge > TOLERABLE * mass)
            # Where the digits are not doubling, one small change may be luck.
            remainder[live] = edge + np.where(done, change, 8 * np.maximum(change, previous[live]))
            previous[live] = change
            live, sizes = live[~done], woven[~done]
        mass = self.shared(masses)
        # The terms that did not matter were left out.
        remainder += mass * gauge.goal / 16 + masses * ROUNDING * (not gauge.bits)
        value = sums * (gauge.lift(steps) * abs(self.pieces.width))[:, None]
        return Estimate(value, remainder, mass), lingers


def _edges(sizes: Array) -> Array:
    """What lost terms may have held, judged by their neighbours."""
    lost = np.isnan(sizes)
    if not lost.any():
        return np.zeros(len(sizes))
    row, column = np.nonzero(lost[:, 1:] != lost[:, :-1])
    neighbours = np.fmax(sizes[row, column], sizes[row, column + 1])
    return _BEYOND / 4 * np.bincount(row, neighbours, len(sizes))


def _lingers(sizes: Array, radii: Array, negligible: Array) -> Array:
    """Whether, towards either end, the terms still matter, or still grow."""
    rows, lingers = np.arange(len(sizes)), np.zeros(len(sizes), bool)
    for own, blur in ((sizes, radii), (sizes[:, ::-1], radii[:, ::-1])):
        at = np.minimum(np.isfinite(own).argmax(axis=1), own.shape[1] - 2)
        lingers |= _BEYOND * own[:, 0] > negligible
        lingers |= (own[rows, at] > 0.99 * own[rows, at + 1]) & (own[rows, at] > 4 * blur[rows, at])
    return lingers


@lru_cache(maxsize=8)
def _rungs(side: int, bits: int) -> tuple[Array, Array, Array]:
    return (side * _RUNGS, *_nodes(side * _RUNGS, bits))


def _runaway(function: Function, piece: Stretches, gauge: Gauge, side: int) -> float | None:
    """±∞ if towards this end the terms keep one sign and never shrink; 0 if they die away."""
    columns = np.arange(len(_RUNGS))
    terms = _terms(function, piece, _rungs(side, gauge.bits), 0 * columns, columns)[:, 0]
    finite = [x for x in terms if x.is_finite()]
    if any(abs(x) < abs(finite[0]) * TOLERABLE or x.is_zero() for x in finite[-1:]):
        return 0.0
    sure = [x.real for x in finite if x.imag.is_zero() and x.rel_accuracy_bits() > 20]
    last = sure[-max(_FEWEST_RUNGS, len(sure) // 3) :]
    rises = all(b / a > 0.9999 for a, b in pairwise(last))
    if len(last) < _FEWEST_RUNGS or not rises:
        return None
    return np.inf if last[0] > 0 else -np.inf


def gathered(pieces: Stretches, found: Estimate) -> Estimate:
    """From an estimate for each piece to one for each owner."""
    starts = np.flatnonzero(np.diff(pieces.owner, prepend=-1))
    return Estimate(
        np.add.reduceat(found.value, starts),
        np.add.reduceat(found.remainder, starts),
        np.maximum.reduceat(found.mass, starts),
    )
