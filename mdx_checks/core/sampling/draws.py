"""Random points at several scales, and the awkward ones: zero, ties, low rank, sparse."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from mdx_checks.core.graph.node import Node
from mdx_checks.core.graph.program import Extents, Point
from mdx_checks.core.numeric.backend import Array
from mdx_checks.core.operators.atoms import WHOLE_STEPS
from mdx_checks.model import limits

_EDGE = 8
# Each pattern gets noise of the input's own, noise that all inputs share, and one more number.
Pattern = Callable[[Array, Array, Array], Array]


def _whole(x: Array) -> Array:
    rounded: Array = np.rint(1.5 * x)
    return rounded


def _eye(x: Array) -> Array:
    return np.broadcast_to(np.eye(*x.shape[1:]), x.shape)


# The first `ORDINARY` ones are the least likely to trouble a formula.
_PATTERNS: tuple[Pattern, ...] = (
    lambda own, shared, number: own,
    lambda own, shared, number: own,
    lambda own, shared, number: np.abs(own),
    lambda own, shared, number: 3 * own,
    lambda own, shared, number: own,
    lambda own, shared, number: 0.3 * own,
    lambda own, shared, number: _whole(own),
    lambda own, shared, number: 10 * own,
    lambda own, shared, number: own * 4**number,
    lambda own, shared, number: np.abs(np.tanh(own)),
    lambda own, shared, number: -np.abs(own),
    lambda own, shared, number: 60 * own,
    lambda own, shared, number: own * (number > -0.3),
    lambda own, shared, number: _whole(own[..., :1]) * _whole(own[..., :1, :]),
    lambda own, shared, number: shared,
    lambda own, shared, number: 0.03 * own,
    lambda own, shared, number: 0 * own,
    lambda own, shared, number: 0 * own + 1,
    lambda own, shared, number: _eye(own) * _whole(number),
    lambda own, shared, number: shared * np.sign(number),
    lambda own, shared, number: _whole(shared) * _whole(number),
    lambda own, shared, number: _whole(own) * (own > 0.3),
    lambda own, shared, number: np.triu(_whole(own), 1),
    lambda own, shared, number: _eye(own) * own,
    lambda own, shared, number: _whole(own) / 2,
    lambda own, shared, number: np.sign(own),
    lambda own, shared, number: own * 12**number,
    lambda own, shared, number: np.abs(own) * 4**number,
    lambda own, shared, number: 20 * np.abs(own),
    lambda own, shared, number: shared + 0.05 * own,
    lambda own, shared, number: 1000 * own,
    lambda own, shared, number: 0.001 * own,
)
BATCH = len(_PATTERNS)
ORDINARY = 6
# The ordinary pattern in which every number is positive.
POSITIVE = 2
# Sizes share two streams of numbers. From this turn on, each turn has its own.
FRESH = 100
# Points in general position. The others can refute a formula, but alone they are no evidence.
GENERIC = np.array([n < 6 or 7 <= n <= 11 or n == 15 or n >= 26 for n in range(BATCH)])
FAR = np.array([n in (7, 10, 11, 15, 28, 30, 31) for n in range(BATCH)])
# Those whose scales are too far from 1 for doubles to be trusted.
EXTREME = np.array([n in (11, 26, 28, 30, 31) for n in range(BATCH)])
# A solver takes the first of these, and each of the others in turn.
STARTS = (
    (0, 1, 2, 3, 5, 6, 7, 22),
    (4, 8, 9, 10, 11, 12, 13, 14),
    (4, 9, 11, 15, 16, 17, 18, 21),
    (4, 9, 13, 19, 23, 25, 27, 28),
)
SMALL_BATCH = 40
# A whole number may be the length of a sum, so it goes only to this many times a named number.
_FARTHEST_WHOLE = 16
# A whole input counts steps from a start that is seldom further than `_AROUND` from zero.
_AROUND, _LONGEST_SWEEP = 16, 2000
# Up to 1e13, doubles still tell the top of a range from a point near it.
_EDGE_SCALES = 10.0 ** np.array([-2, 3, -4, 6, -8, -13, 13, -30, 30, -100, 100])
_MODERATE_SCALES = 10.0 ** np.array([-5, -12, -40])


@lru_cache(maxsize=16)
def generic(points: int) -> Array:
    """Which of so many drawn points are in general position."""
    return np.resize(GENERIC, points)


def noise(seed: int, slot: int, shape: tuple[int, ...]) -> Array:
    return np.random.default_rng([seed % 2**64, slot]).standard_normal(shape)


@lru_cache(maxsize=256)
def _master(seed: int, slot: int, rounds: int, rows: int, columns: int) -> Array:
    """Every pattern survives being cut down to a smaller shape."""
    shape = (BATCH, rounds, rows, columns)
    own, shared = noise(seed, slot + 1, shape), noise(seed, 0, shape)
    number = noise(seed + 1, slot + 1, (BATCH, rounds, 1, 1))
    drawn = [pattern(*x) for pattern, *x in zip(_PATTERNS, own, shared, number, strict=True)]
    # Adding zero turns -0.0 into 0.0.
    master: Array = np.stack(drawn, axis=1).reshape(-1, rows, columns) + 0.0
    return master


@lru_cache(maxsize=256)
def _small(seed: int, slot: int, rows: int, columns: int) -> Array:
    generator = np.random.default_rng([seed % 2**64, slot, 1])
    pools = (
        (1,),
        (1, 2),
        (0, 1),
        (0, 1, 1, 2),
        (-1, 1, 2),
        (-1, 0, 1, 2, 3),
        (-3, -2, -1, 1, 2, 3, 4, 5),
    )
    counts = (1, 7, 6, 6, 6, 8, 6)
    parts = [
        generator.choice(pool, (n, rows, columns)) for pool, n in zip(pools, counts, strict=True)
    ]
    return np.concatenate(parts).astype(float)


def _cut(node: Node, size: Extents, source: Any, key: tuple[int, ...], points: int) -> Array:
    rows, columns = size.shape(node.shape)
    if rows * columns > limits.ENTRIES:
        what = f"the number of entries of `{node.param.name or 'a matrix'}`"
        raise limits.exceeded(what, limits.ENTRIES)
    if max(rows, columns) > 4 * _EDGE:
        drawn: Array = source.__wrapped__(*key, rows, columns)[:points]
    else:
        # One stored draw serves every smaller shape.
        edges = (
            (rows, columns)
            if points > 2 * BATCH
            else (-(-n // _EDGE) * _EDGE for n in (rows, columns))
        )
        drawn = source(*key, *edges)[:points, :rows, :columns]
    choices = node.param.choices
    return np.floor(np.abs(drawn) * 2.7 + (drawn < 0)) % choices if choices else drawn


def draw(inputs: Sequence[Node], size: Extents, seed: int, points: int) -> Point:
    rounds = -(-points // BATCH)
    return {
        node: _cut(node, size, _master, (seed, slot, rounds), points)
        for slot, node in enumerate(inputs)
    }


def draw_small(inputs: Sequence[Node], size: Extents, seed: int) -> Point:
    """Small whole numbers, which a reader can check by hand."""
    return {
        node: _cut(node, size, _small, (seed, slot), SMALL_BATCH)
        for slot, node in enumerate(inputs)
    }


def near(point: Point, named_numbers: Sequence[float], seed: int) -> Point:
    """Points at, round and beyond the numbers that a formula names."""
    pool, moved = np.array([*named_numbers, 1.0]), {}
    for slot, (node, array) in enumerate(point.items()):
        picks, powers, factors, shifts = _wobble(seed, slot, array.shape, len(pool))
        values = pool[picks] ** powers * factors + shifts
        if node.param.choices == WHOLE_STEPS:
            moved[node] = np.rint(np.minimum(np.abs(values), _FARTHEST_WHOLE * pool.max()))
        else:
            moved[node] = array if node.param.choices else values
    return moved


@lru_cache(maxsize=64)
def _wobble(seed: int, slot: int, shape: tuple[int, ...], marks: int) -> tuple[Array, ...]:
    """Which number each point goes to, and its power, factor and shift."""
    generator = np.random.default_rng([seed % 2**64, slot, 2])
    rows = np.arange(shape[0])[:, None, None]
    # Only the places of awkward points go to the numbers themselves.
    form = np.where(GENERIC[rows % BATCH], 1 + rows % 3, 0)
    wobble = generator.standard_normal(shape)
    signs = np.where(form == 3, 1, generator.choice([1, 1, -1], rows.shape))
    picks = generator.integers(marks, size=rows.shape)
    return picks, 1 + (form == 3), signs * np.exp(wobble * (form > 1)), wobble * (form == 1)


def wholes_up_to(named_numbers: Sequence[float], top: int) -> Array:
    """All from 0 to just past the named numbers, and above `top` only those round one."""
    around = np.rint(named_numbers)[:, None] + np.arange(-_AROUND, _AROUND)
    is_exact = (around >= 0) & (around < 2**53)
    return np.union1d(np.arange(min(around.max(), top)), around[is_exact])


def swept(point: Point, whole: Node, named_numbers: Sequence[float]) -> Point:
    """One whole input at one value after another."""
    values = wholes_up_to(named_numbers, _LONGEST_SWEEP)
    moved = take(point, np.arange(len(values)) % len(point[whole]))
    first = np.arange(moved[whole][0].size).reshape(moved[whole].shape[1:]) == 0
    return moved | {whole: np.where(first, values[:, None, None], moved[whole])}


def far(point: Point) -> Point:
    """Ordinary points, moved many orders of magnitude in and out."""
    scales = np.repeat(10.0 ** np.array([6, -6, 12, -12, 30, -30, 100, -100]), 2)[:, None, None]
    signs = np.tile([1, -1], 8)[:, None, None]
    return {
        node: array[np.arange(16) % ORDINARY] if node.param.choices else array[:1] * scales * signs
        for node, array in point.items()
    }


def unmixed(point: Point, weights: list[Node]) -> Point:
    """Each part of a mixture alone, and the last one with either sign."""
    alone = np.eye(len(weights))
    alone = np.concatenate([alone, -alone[-1:]])
    moved = take(point, [POSITIVE] * len(alone))
    return moved | {node: alone[:, k, None, None] for k, node in enumerate(weights)}


def edges(inputs: Sequence[Node], size: Extents, seed: int, moderate: bool) -> Point:
    """Ordinary points with a part of each made tiny or huge, from the mildest on.

    A recipe turns those into values near the ends of a range, or a nearly singular matrix. A solver
    can start only from the `moderate` ones.
    """
    scales = _MODERATE_SCALES if moderate else _EDGE_SCALES
    # Eight points move two symbols alone, so more symbols need more points.
    each = 8 * min(-(-len(inputs) // 2), 1 if moderate else 4)
    scale = np.repeat(scales, each)[:, None, None]
    turn, count = np.arange(len(scale))[:, None, None], len(inputs)
    point = {}
    for slot, node in enumerate(inputs):
        rows, columns = size.shape(node.shape)
        own, coins = noise(seed, 500 + slot, (2, len(scale), rows, columns))
        # One symbol alone, with either sign; some symbols; some entries; all but one column.
        alone, some = (turn // 8 * 2 + turn % 8 // 2) % count == slot, coins[:, :1, :1] > 0
        thin = np.arange(columns) > 0 if columns > 1 else (rows == 1) & (coins > -1)
        moved = np.select(
            [turn % 8 < 4, turn % 8 < 5, turn % 8 < 6], [alone, some, coins > 0.3], thin
        )
        if moderate:
            # An equation would undo the scaling of a whole symbol.
            moved = moved & (
                (turn % 8 >= 4) | (np.arange(rows * columns).reshape(rows, columns) == 0)
            )
        own = np.where((turn % 8 < 4) & moved, np.abs(own) * (1 - 2 * (turn % 2)), own)
        choices = node.param.choices
        point[node] = (
            np.floor(np.abs(own) * 2.7) % choices if choices else np.where(moved, own * scale, own)
        )
    return point


def beside(point: Point, distance: float, seed: int) -> Point:
    """Each point, moved a little one way and the other."""
    moved = {}
    for slot, (node, array) in enumerate(point.items()):
        step = distance * np.sign(noise(seed, slot, array.shape)) * (np.abs(array) + distance)
        step *= not node.param.choices
        moved[node] = np.concatenate([array + step, array - step])
    return moved


def take(point: Point, rows: Array | Sequence[int]) -> Point:
    return {node: array[rows] for node, array in point.items()}
