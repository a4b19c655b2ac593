"""Spectra and matrix functions, for stacks of doubles and of balls alike."""

import math
from typing import Any

import numpy as np
from flint import acb, acb_mat, arb, ctx, fmpq, fmpq_mat

from mdx_checks.core.numeric.backend import Array, Backend
from mdx_checks.core.numeric.balls import NAN, as_array, as_matrix, blurred, each, per_matrix, root
from mdx_checks.core.numeric.doubles import DOUBLES, finite_part, largest

# Eigenvalues are ranked along a slightly tilted axis, so that a conjugate pair has an order too.
_TILT = 1e-3
# Past this entry, an exponential takes more squarings than it is worth.
_LARGEST_EXPONENT = 1e6
# For a matrix of norm 1/4, this many terms of a power series exhaust a double.
_TERMS = 14
_ROOT_ROUNDS = 40


def _is_exact(a: Array) -> bool:
    return bool(a.dtype == object)


def _adjoint(backend: Backend, a: Array) -> Array:
    return backend.conjugate(a).swapaxes(-1, -2)


def _norm(a: Array) -> Array:
    """Of doubles. It is at least the spectral norm."""
    norm: Array = np.sqrt((np.abs(a) ** 2).sum(axis=(-2, -1), keepdims=True))
    return norm


def singular_values(backend: Backend, a: Array) -> Array:
    """A column, largest first."""
    if not _is_exact(a):
        a, poison = finite_part(a)
        values: Array = np.linalg.svd(a, compute_uv=False)[..., None] + poison
        return values
    tall = a if a.shape[-2] >= a.shape[-1] else _adjoint(backend, a)
    return each(root, backend.eigenvalues(_adjoint(backend, tall) @ tall))[..., ::-1, :]


def complex_eigenvalues(backend: Backend, a: Array) -> Array:
    """A column, by falling real part."""
    if _is_exact(a):
        values = per_matrix(_enclosed_eigenvalues, a, a.shape[-1], 1)
    else:
        a, poison = finite_part(a)
        values = np.linalg.eigvals(a).astype(complex)[..., None] + poison
    near = backend.doubles(values)
    return np.take_along_axis(values, np.argsort(-near.real - _TILT * near.imag, axis=-2), axis=-2)


def _enclosed_eigenvalues(a: Array) -> Array:
    # Arb cannot enclose a defective eigenvalue, but a triangular matrix shows its own, and
    # an exact one has an exact characteristic polynomial.
    below = np.tril_indices(len(a), -1)
    if any(all(entry.is_zero() for entry in side[below]) for side in (a, a.T)):
        values = [acb(entry) for entry in a.diagonal()]
    else:
        values = acb_mat(as_matrix(a)).eig(multiple=True, nonstop=True)
    if not values[0].is_finite() and all(isinstance(x, arb) and x.is_exact() for x in a.flat):
        entries = [fmpq(2) ** int(power) * digits for digits, power in map(arb.man_exp, a.flat)]
        roots: Any = fmpq_mat(len(a), len(a), entries).charpoly().complex_roots()
        values = [value for value, count in roots for _ in range(count)]
    return np.array(values, object)[:, None]


def exponential(backend: Backend, a: Array) -> Array:
    a = np.where(largest(backend.doubles(a)) < _LARGEST_EXPONENT, a, backend.undefined)
    if _is_exact(a):
        return per_matrix(lambda matrix: as_array(as_matrix(matrix).exp()), a, *a.shape[-2:])
    a, poison = finite_part(a)
    halvings = np.maximum(np.frexp(_norm(a))[1] + 2, 0)
    small, unit = a / 2.0**halvings, np.eye(a.shape[-1])
    result: Array = unit + poison
    for term in range(_TERMS, 0, -1):
        result = unit + small @ result / term
    for done in range(halvings.max()):
        result = np.where(done < halvings, result @ result, result)
    return result


def square_root(backend: Backend, a: Array) -> Array:
    """The principal one: of a semidefinite matrix, or of one with no eigenvalue at or below 0."""
    half = np.array([backend.number(1) / 2])
    result = backend.hermitian_power(backend.if_hermitian(a), half)
    missing = ~backend.is_defined(result)[..., 0, 0]
    if missing.any():
        result[missing] = _principal_root(backend, a[missing])
    return result


def _principal_root(backend: Backend, a: Array) -> Array:
    if _is_exact(a):
        return per_matrix(lambda matrix: _enclosed_root(backend, matrix), a, *a.shape[-2:])
    values = complex_eigenvalues(DOUBLES, a)
    on_cut = (values.real <= 0) & (np.abs(values.imag) <= 1e-9 * largest(values))
    size = np.where(on_cut.any(axis=-2, keepdims=True), math.nan, largest(a))
    # Denman and Beavers' iteration takes the pair to the root and its inverse.
    near, inverse = a / size, np.eye(a.shape[-1]) + 0 * a
    for _ in range(_ROOT_ROUNDS):
        before = near
        near, inverse = (near + DOUBLES.inverse(inverse)) / 2, (inverse + DOUBLES.inverse(near)) / 2
        if not (largest(near - before) > 1e-9).any():
            break
    result: Array = near * np.sqrt(size)
    return result


def _enclosed_root(backend: Backend, a: Array) -> Array | None:
    """Refine the root that doubles give, and bound its error as Kantorovich does."""
    rough = _principal_root(DOUBLES, backend.doubles(a))
    unit = np.eye(len(a))
    inverse_slope = DOUBLES.inverse(np.kron(rough, unit) + np.kron(unit, rough.T))
    if not np.isfinite(inverse_slope).all():
        return None
    x, correct = backend.lift(rough), as_matrix(backend.lift(inverse_slope))
    for _ in range(ctx.prec // 16):
        residual = a - x @ x
        if all(entry.contains(0) for entry in residual.flat):
            break
        step = as_array(correct * as_matrix(residual.reshape(-1, 1))).reshape(a.shape)
        x = each(lambda ball: ball.mid(), x + step)
    gain = 2 * _norm(inverse_slope).item()
    error = 2 * gain * np.abs(a - x @ x).sum()
    return _blurred(x, error) if error * gain < 1 else None


def _blurred(a: Array, error: Any) -> Array:
    return each(lambda ball: blurred(ball, error.abs_upper()), a)


def logarithm(backend: Backend, a: Array) -> Array:
    """The principal one. Roots bring the matrix near `I`, where a series takes over."""
    unit = backend.lift(np.eye(a.shape[-1]))
    a, scale = a.copy(), np.full((*a.shape[:-2], 1, 1), 2.0)
    for _ in range(_ROOT_ROUNDS):
        far = _norm(backend.doubles(a - unit))[..., 0, 0] > 1 / 4
        if not far.any():
            break
        a[far], scale[far] = _principal_root(backend, a[far]), 2 * scale[far]
    ratio = (a - unit) @ backend.inverse(a + unit)
    # The ratio's norm is at most 1/7, so each term gains five bits.
    terms = ctx.prec // 5 if _is_exact(a) else _TERMS
    result, square = 0 * ratio, ratio @ ratio
    for term in range(terms, -1, -1):
        result = ratio / (2 * term + 1) + square @ result
    if _is_exact(a):
        near = _norm(backend.doubles(a - unit)) <= 1 / 4
        result = np.where(near, _blurred(result, arb(2) ** (-5 * terms)), NAN)
    scaled: Array = result * backend.lift(scale)
    return scaled
