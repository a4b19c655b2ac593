"""Matrices of mpmath numbers. A scalar is 1×1, and nothing broadcasts."""

import operator
from typing import NamedTuple

import mpmath
import numpy as np

from tests.evidence.oracle.tokens import UnreadError

mp = mpmath.mp.clone()
mp.dps = 80
STEP = mp.mpf(10) ** -20
TOLERANCE = mp.mpf(10) ** -24


class ShapeError(Exception):
    """The shapes disagree."""


class UndefinedError(Exception):
    """There is no value at this point."""


class Elastic(NamedTuple):
    """`factor` times the identity, or times all ones, at the size that fits."""

    factor: object
    pattern: object = np.eye

    def at(self, shape):
        if self.pattern is np.eye and self.factor and shape[0] != shape[1]:
            raise ShapeError
        return (np.eye(*shape) if self.pattern is np.eye else np.ones(shape)) * self.factor


ZERO = Elastic(mp.zero)


def matrix(entries):
    return each(mp.mpf, np.array(entries, object, ndmin=2))


def each(function, a):
    try:
        result = np.frompyfunc(function, 1, 1)(fixed(a))
    except ValueError as pole:
        raise UndefinedError from pole
    if not all(isinstance(x, mp.mpf) and mp.isfinite(x) for x in result.flat):
        raise UndefinedError
    return result


def fixed(a):
    if a is ZERO:
        return ZERO.at((1, 1))
    if isinstance(a, Elastic):
        raise UnreadError("nothing gives this its size")
    return a


def is_scalar(a):
    return not isinstance(a, Elastic) and a.shape == (1, 1)


def number(a):
    if not is_scalar(a := fixed(a)):
        raise ShapeError
    return a[0, 0]


def square(a):
    if len(a := fixed(a)) != a.shape[1]:
        raise ShapeError
    return mp.matrix(a.tolist())


def alike(a, b):
    if isinstance(a, Elastic):
        b = fixed(b)
        a = a.at(b.shape)
    b = b.at(a.shape) if isinstance(b, Elastic) else b
    if a.shape != b.shape:
        raise ShapeError
    return a, b


def add(a, b):
    return operator.add(*alike(a, b))


def multiply(a, b):
    if isinstance(a, Elastic) and is_scalar(b):
        a, b = b, a
    if isinstance(b, Elastic):
        if is_scalar(a):
            return b._replace(factor=b.factor * number(a))
        columns = fixed(a).shape[1]
        b = b.at((columns, columns if b.pattern is np.eye else 1))
    if isinstance(a, Elastic):
        a = a.at((len(b) if a.pattern is np.eye else 1, len(b)))
    if is_scalar(a) or is_scalar(b):
        return a * b
    if a.shape[1] != len(b):
        raise ShapeError
    return a @ b


def dot(a, b):
    columns = not isinstance(a, Elastic) and a.shape == fixed(b).shape and a.shape[1] == 1
    return multiply(a.T if columns else a, b)


def divide(a, b):
    reciprocal = each(lambda x: 1 / x if x else mp.nan, b)
    return multiply(a, reciprocal) if is_scalar(b) else operator.mul(*alike(a, reciprocal))


def transpose(a):
    return a if isinstance(a, Elastic) else a.T


def singular_values(a):
    return list(mp.svd_r(mp.matrix(a.tolist()), compute_uv=False))


def rank(a):
    return sum(value > TOLERANCE for value in singular_values(a))


def inverse(a):
    if abs(mp.det(square(a))) < TOLERANCE**2:
        raise UndefinedError
    return matrix((square(a) ** -1).tolist())


def pseudo_inverse(a):
    """The limit of ridge regression."""
    with mp.workdps(200):
        gram = square(a.T @ a + np.eye(a.shape[1]) * TOLERANCE**2)
        return matrix((gram**-1).tolist()) @ a.T


def power(a, exponent):
    exponent = number(exponent)
    if is_scalar(a := fixed(a)):
        return each(lambda x: x**exponent if x or exponent >= 0 else mp.nan, a)
    if not mp.isint(exponent) or len(a) != a.shape[1]:
        raise UnreadError("a power that is not a repeated product")
    return matrix((square(inverse(a) if exponent < 0 else a) ** abs(int(exponent))).tolist())


def norm(a, order):
    sizes = np.abs(a)
    if order == "F" or (order in ("", "2") and 1 in a.shape):
        return matrix(mp.sqrt((sizes**2).sum()))
    if order == "2":
        return matrix(max(singular_values(a)))
    if order not in ("1", r"\infty"):
        raise UnreadError(f"the norm {order!r}")
    sizes = sizes.reshape(-1, 1) if 1 in a.shape else sizes
    return matrix(sizes.sum(axis=int(order != "1")).max())


def blocks(rows):
    heights = [next((len(x) for x in row if not isinstance(x, Elastic)), 0) for row in rows]
    if len({*map(len, rows)}) > 1:
        raise ShapeError
    widths = [
        next((x.shape[1] for x in column if not isinstance(x, Elastic)), 0)
        for column in zip(*rows, strict=True)
    ]
    for i, j in np.ndindex(len(heights), len(widths)):
        if isinstance(rows[i][j], Elastic) and rows[i][j].factor:
            heights[i], widths[j] = heights[i] or widths[j], widths[j] or heights[i]
    if all(x is ZERO for row in rows for x in row if isinstance(x, Elastic)):
        heights, widths = ([size or 1 for size in sizes] for sizes in (heights, widths))
    if 0 in heights + widths:
        raise UnreadError("nothing gives a block its size")
    return np.block(
        [
            [alike(x, np.zeros((height, width)))[0] for x, width in zip(row, widths, strict=True)]
            for row, height in zip(rows, heights, strict=True)
        ]
    )


def compare(a, sign, b, tolerance=TOLERANCE):
    a, b = alike(a, b)
    slack = tolerance * (1 + np.abs(a).max() + np.abs(b).max())
    gap = b - a if sign in ("<", r"\le", r"\preceq") else a - b
    if sign in ("=", r"\ne"):
        return (np.abs(gap).max() <= slack) == (sign == "=")
    if sign in (r"\succ", r"\succeq", r"\preceq"):
        if not compare(gap, "=", gap.T):
            return False
        gap = matrix(mp.eigsy(square(gap), eigvals_only=True).tolist())
    elif sign not in ("<", ">", r"\le", r"\ge"):
        raise UnreadError(f"the relation {sign}")
    if sign in ("<", ">") and 0 < gap.min() <= slack:
        raise UnreadError("too close to call")
    return gap.min() > (slack if sign in ("<", ">", r"\succ") else -slack)


FUNCTIONS = {
    "tr": lambda a: matrix(sum(square(a)[k, k] for k in range(len(a)))),
    "det": lambda a: matrix(mp.det(square(a))),
    "adj": lambda a: inverse(a) * mp.det(square(a)),
    "rank": lambda a: matrix(rank(a)),
    "vec": lambda a: a.reshape(-1, 1, order="F"),
    "diag": lambda a: matrix(np.diag(a.ravel())) if 1 in a.shape else np.diag(a)[:, None],
    "max": lambda a, b: matrix(max(number(a), number(b))),
    "min": lambda a, b: matrix(min(number(a), number(b))),
    "Gamma": lambda a: each(mp.gamma, a),
}
