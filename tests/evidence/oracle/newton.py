"""Solve equations by damped Newton steps, with a Jacobian of forward differences."""

import numpy as np

from tests.evidence.oracle.algebra import STEP, TOLERANCE, UndefinedError, mp


def solve(residuals, start):
    """Values near `start`, a dictionary of matrices, at which all of `residuals(values)` vanish."""
    ends = np.cumsum([array.size for array in start.values()])

    def unpacked(x):
        parts = np.split(x, ends[:-1])
        return {n: p.reshape(start[n].shape) for n, p in zip(start, parts, strict=True)}

    def residual(x):
        return np.concatenate([part.ravel() for part in residuals(unpacked(x))])

    x = np.concatenate([array.ravel() for array in start.values()])
    for _ in range(25):
        error = residual(x)
        if np.abs(error).max() < TOLERANCE * 1e-10:
            return unpacked(x)
        slopes = np.array([(residual(x + STEP * unit) - error) / STEP for unit in np.eye(len(x))])
        gram = slopes.T @ slopes + np.eye(len(error)) * (min(error @ error, 1) / 10**6 + STEP**2)
        x = x - slopes @ np.array(list(mp.lu_solve(gram.tolist(), error.tolist())))
    raise UndefinedError
