"""Where a sequence is going, if its distance from there is a sum of geometric sequences.

These would as gladly sum a divergent series, so a caller must first see it converge.
"""

from collections.abc import Iterator

import numpy as np

from mdx_checks.core.numeric.backend import Array
from mdx_checks.core.numeric.truncation.estimate import Gauge

# Neighbours in a table of extrapolations can be nearer to each other than to the limit.
_CAUTION = 8


def _richardson(column: Array, ratio: Array) -> Iterator[Array]:
    """For distances that shrink by the powers of `ratio`."""
    factor = ratio
    while column.shape[1] > 3:
        column = (column[:, 1:] * factor - column[:, :-1]) / (factor - 1)
        factor = factor * ratio
        yield column


def _wynn(column: Array) -> Iterator[Array]:
    """The epsilon algorithm, which finds the ratios for itself."""
    before = 0 * column
    while column.shape[1] > 3:
        for _ in range(2):
            before, column = column, before[:, 1 : column.shape[1]] + 1 / np.diff(column, axis=1)
        yield column


def extrapolated(sequences: Array, ratios: list[Array], gauge: Gauge) -> tuple[Array, Array]:
    """Of an array (problems, terms, entries): the limits, and a remainder for each problem."""
    best, least = sequences[:, -1], np.full(len(sequences), np.inf)
    for table in ([sequences], *(_richardson(sequences, x) for x in ratios), _wynn(sequences)):
        for column in table:
            changes = gauge.sizes(column[:, -3:-1] - column[:, -1:]) + gauge.radii(column[:, -1:])
            remainder = _CAUTION * np.maximum(changes[:, -1], changes[:, 0] / _CAUTION)
            better = remainder < least
            best = np.where(better[:, None], column[:, -1], best)
            least = np.where(better, remainder, least)
    return best, least
