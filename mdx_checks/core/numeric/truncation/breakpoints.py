"""Where an integrand has its kinks, poles and narrow peaks.

No rule can see a peak that lies between its nodes. But the parts of a formula are far tamer than
the whole: a Gaussian of any width has an exponent with one broad maximum. So the range is cut
where a part changes sign or peaks, and the nodes crowd towards each cut.
"""

from typing import NamedTuple

import numpy as np

from mdx_checks.core.numeric.backend import Array
from mdx_checks.core.numeric.balls import each
from mdx_checks.core.numeric.truncation.estimate import Function, Gauge, tabulated

_MAGNITUDES = 10.0 ** np.concatenate(
    [np.arange(-12, -2, 2), np.arange(-2, 4, 1 / 6), np.arange(4, 10), np.arange(10, 31, 5)]
)
_LINE = np.concatenate([-_MAGNITUDES, [0.0], _MAGNITUDES])
_EDGE = 10.0 ** np.array([-12, -8, -5, -3, -2])
_FRACTIONS = np.concatenate([_EDGE, np.arange(1, 31) / 31, 1 - _EDGE])
_MOST_CUTS = 64
# A peak is narrow if its logarithm, to base 2, falls by this much two points to either side.
_NARROW = 5.0
# Logarithms level off here.
_HIGHEST = 2.0**59
# Two places closer than this, relative to their size, are one.
SAME = 1e-14
# Round a secant's guess, in widths of the bracket: a straight line is solved in one round.
_AROUND = np.array([-3e-2, -1e-4, -1e-9, -3e-15, 0, 3e-15, 1e-9, 1e-4, 3e-2])
_QUARTERS = np.linspace(0, 1, 5)
_SIXTEENTHS = np.linspace(0, 1, 17)
_PASSES, _ROOT_ROUNDS, _PEAK_ROUNDS, _SECANT_STEPS = 3, 10, 12, 6


class Signs(NamedTuple):
    """The parts to watch. `levels` matter where they change sign, `heights` where they peak.

    Heights are doubles, and logarithms to base 2.
    """

    levels: Function | None = None
    heights: Function | None = None


class Cuts(NamedTuple):
    owner: Array
    place: Array


def find_cuts(signs: Signs, low: Array, high: Array, gauge: Gauge) -> Cuts:
    """Between `low` and `high`, which are doubles, in no order and perhaps repeated."""
    owners, places = [np.zeros(0, int)], [gauge.lift([])]
    if signs.levels is None and signs.heights is None:
        return Cuts(owners[0], places[0])
    grid, known = _grid(low, high), np.zeros((len(low), 1))
    # One cut can show the next: |x - 5| < 0.001 is seen only once the grid holds 5.
    rows = np.arange(len(low))
    for _ in range(_PASSES):
        before = len(owners)
        for search, function in ((_roots, signs.levels), (_peaks, signs.heights)):
            if function is None:
                continue
            owner, place = search(function, rows, grid[rows], known[rows], gauge)
            if len(owner):
                owners.append(owner)
                places.append(place)
                found = _by_owner(owner, gauge.middles(place), len(low))
                known, grid = np.hstack([known, found]), np.sort(np.hstack([grid, found]), axis=1)
        if len(owners) == before:
            break
        rows = np.unique(np.concatenate(owners[before:]))
    return Cuts(np.concatenate(owners), np.concatenate(places))


def _grid(low: Array, high: Array) -> Array:
    """A sorted row of places for each problem, with NaN to fill it up."""
    low, high = low[:, None], high[:, None]
    bounded = np.isfinite(high - low)
    parts = [np.broadcast_to(_LINE, (len(low), len(_LINE)))]
    if bounded.any():
        parts.append(low + (high - low) * _FRACTIONS)
    if not bounded.all():
        steps = _MAGNITUDES[::3]
        parts.append(np.where(bounded, np.nan, np.where(low > -np.inf, low + steps, high - steps)))
    grid = np.hstack(parts)
    grid = np.sort(np.where((low < grid) & (grid < high), grid, np.nan), axis=1)
    grid[:, 1:][grid[:, 1:] == grid[:, :-1]] = np.nan
    return np.sort(grid, axis=1)[:, : max(5, int(np.isfinite(grid).sum(axis=1).max()))]


def _by_owner(owner: Array, place: Array, count: int) -> Array:
    order = np.argsort(owner, kind="stable")
    column = _ranks(owner[order])
    table = np.full((count, column.max() + 1), np.nan)
    table[owner[order], column] = place[order]
    return table


def _ranks(ascending: Array) -> Array:
    """How many equal numbers come before each."""
    return np.arange(len(ascending)) - np.searchsorted(ascending, ascending)


def _scan(function: Function, rows: Array, grid: Array, gauge: Gauge) -> Array:
    row, column = np.nonzero(np.isfinite(grid))
    if not len(row):
        return np.full((*grid.shape, 1), np.nan)
    values = function(rows[row], gauge.lift(grid[row, column]))
    table = np.full((*grid.shape, values.shape[1]), np.nan)
    table[row, column] = gauge.middles(values)
    return table


def _is_known(place: Array, known: Array) -> Array:
    near: Array = (np.abs(known - place[:, None]) <= 8 * SAME * np.abs(known)).any(axis=1)
    return near


def _nearest(row: Array, place: Array, wanted: Array) -> Array:
    """Of a part with countless kinks, those near 0 are the likeliest to matter."""
    order = np.flatnonzero(wanted)
    order = order[np.lexsort((np.abs(place[order]), row[order]))]
    chosen: Array = order[_ranks(row[order]) < _MOST_CUTS]
    return chosen


def _roots(levels: Function, rows: Array, grid: Array, known: Array, gauge: Gauge) -> Cuts:
    signs = np.sign(_scan(levels, rows, grid, gauge))
    before, after = signs[:, :-1], signs[:, 1:]
    row, column, part = np.nonzero((before * after <= 0) & (before != 0))
    low, high = grid[row, column], grid[row, column + 1]
    # At a known cut, rounding can put the sign on either side.
    fresh = ~((after[row, column, part] == 0) & _is_known(high, known[row]))
    chosen = _nearest(row, low, fresh)
    row, part, low, high = row[chosen], part[chosen], low[chosen], high[chosen]
    if not len(row):
        return Cuts(row, gauge.lift(low))
    owner, guess, found = rows[row], (low + high) / 2, np.zeros(len(row), bool)
    for _ in range(_ROOT_ROUNDS):
        live = np.flatnonzero(~found)
        if not len(live):
            break
        a, b, each_one = low[live, None], high[live, None], np.arange(len(live))
        tried = np.hstack([a + (b - a) * _QUARTERS[:-1], b, guess[live, None] + (b - a) * _AROUND])
        tried = np.sort(np.clip(tried, a, b), axis=1)
        values = tabulated(levels, owner[live], gauge.lift(tried))[each_one, :, part[live]]
        values = gauge.middles(values)
        at = np.maximum((np.sign(values) != np.sign(values[:, :1])).argmax(axis=1), 1)
        a, b = low[live], high[live] = tried[each_one, at - 1], tried[each_one, at]
        first, second = values[each_one, at - 1], values[each_one, at]
        guess[live] = b - (b - a) * np.nan_to_num(second / (second - first))
        found[live] = (second == 0) | (b - a <= SAME * np.abs(b))
    found &= ~_is_known(guess, known[row])
    return Cuts(owner[found], _polished(levels, owner[found], part[found], guess[found], gauge))


def _polished(levels: Function, owner: Array, part: Array, guess: Array, gauge: Gauge) -> Array:
    """A singular point must be placed as finely as the nodes come near to it."""
    start = gauge.lift(guess)
    if not gauge.bits or not len(owner):
        return start

    def level(x: Array) -> Array:
        return each(lambda ball: ball.real.mid(), levels(owner, x)[np.arange(len(x)), part])

    old, new = gauge.lift(guess * (1 + SAME)), start
    was = level(old)
    for _ in range(_SECANT_STEPS):
        now = level(new)
        moved = each(lambda ball: ball.mid(), new - now * (new - old) / (now - was))
        moves = np.abs(gauge.middles(moved - start)) <= 8 * SAME * np.abs(guess)
        moves &= gauge.middles(moved - new) != 0
        if not moves.any():
            break
        old, was, new = new, now, np.where(moves, moved, new)
    return new


def _peaks(heights: Function, rows: Array, grid: Array, known: Array, gauge: Gauge) -> Cuts:
    table = _scan(heights, rows, grid, gauge)
    wide = np.pad(table, ((0, 0), (2, 2), (0, 0)), constant_values=np.nan)
    is_top = (table > wide[:, 1:-3]) & (table >= wide[:, 3:-1]) & (np.abs(table) < _HIGHEST)
    fall = 2 * table - np.fmin(wide[:, :-4], wide[:, 1:-3]) - np.fmin(wide[:, 4:], wide[:, 3:-1])
    row, column, part = np.nonzero(is_top & (fall > _NARROW))
    chosen = _nearest(row, grid[row, column], ~_is_known(grid[row, column], known[row]))
    row, column, part = row[chosen], column[chosen], part[chosen]
    low, top, high = (grid[row, column + step] for step in (-1, 0, 1))
    live, is_new = np.arange(len(row)), np.ones(len(row), bool)
    for _ in range(_PEAK_ROUNDS):
        if not len(live):
            break
        tried = low[live, None] + (high - low)[live, None] * _SIXTEENTHS
        each_one = np.arange(len(live))
        values = tabulated(heights, rows[row[live]], gauge.lift(tried))[each_one, :, part[live]]
        values = np.where(np.isnan(values), -np.inf, values)
        at = np.clip(values.argmax(axis=1), 1, len(_SIXTEENTHS) - 2)
        low[live], top[live], high[live] = (tried[each_one, at + step] for step in (-1, 0, 1))
        # The top is near enough once its neighbours are nearly as high.
        fall = 2 * values[each_one, at] - values[each_one, at - 1] - values[each_one, at + 1]
        live = live[~(fall < 1)]
    is_new &= ~((low[:, None] <= known[row]) & (known[row] <= high[:, None])).any(axis=1)
    # Several parts may peak together.
    order = np.lexsort((top, row))
    is_new[order[1:]] &= ~((row[order[1:]] == row[order[:-1]]) & (low[order[1:]] < top[order[:-1]]))
    return Cuts(rows[row[is_new]], gauge.lift(top[is_new]))
