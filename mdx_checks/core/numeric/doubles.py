"""Double precision, batched. It only screens points: every verdict is confirmed on balls."""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from mdx_checks.core.numeric.backend import Array, Kernel

_NAMED = {"pi": math.pi, "e": math.e, "i": 1j}
_SINGULAR = 1e13
_NEGLIGIBLE = 1e-11


def largest(a: Array) -> Array:
    """The greatest magnitude in each matrix."""
    return highest(np.abs(a))


def highest(a: Array) -> Array:
    """The greatest entry of each matrix."""
    return a if a.shape[-2:] == (1, 1) else np.maximum.reduce(a, axis=(-2, -1), keepdims=True)


def finite_part(a: Array) -> tuple[Array, Array]:
    """LAPACK refuses a whole stack for one NaN. Adding the second array puts the NaNs back."""
    poison = largest(a) * 0.0
    return (np.where(poison == 0, a, 0.0) if np.isnan(poison).any() else a), poison


class Doubles:
    cost = 1.0
    undefined = math.nan

    def number(self, value: Fraction | int | str) -> Any:
        if isinstance(value, str):
            return _NAMED[value]
        try:
            return value.numerator / value.denominator
        except OverflowError:
            return math.nan

    def lift(self, doubles: Array) -> Array:
        return doubles

    def doubles(self, x: Array) -> Array:
        return x

    def map(self, fast: Kernel, exact: Kernel, x: Array) -> Array:
        result: Array = fast(x)
        return result

    def is_defined(self, a: Array) -> Array:
        defined: Array = np.logical_and.reduce(np.isfinite(a), axis=(-2, -1), keepdims=True)
        return defined

    def sign(self, x: Array) -> Array:
        signs: Array = np.sign(x.real)
        return signs

    def greatest(self, x: Array, axis: int) -> Array:
        best: Array = x.real.max(axis=axis, keepdims=True)
        return best

    def divide(self, a: Array, b: Array) -> Array:
        quotient: Array = a / (b if b.all() else np.where(b == 0, math.nan, b))
        return quotient

    def power(self, a: Array, b: Array) -> Array:
        result: Array = a**b
        # NaN ** 0 and 1 ** NaN are 1 to NumPy, and 0 ** -1 is infinite.
        defined: Array = result + 0.0 * (a + b + result)
        return defined

    def conjugate(self, x: Array) -> Array:
        return x.conj()

    def inverse(self, a: Array) -> Array:
        if a.shape[-1] == 1:
            return self.divide(np.ones(()), a)
        size = largest(a)
        singular = ~(np.abs(self.determinant(a / size)) > 0)
        inverse = np.linalg.inv(np.where(singular, np.eye(a.shape[-1]), a / size))
        return np.where(singular | (largest(inverse) > _SINGULAR), math.nan, inverse / size)

    def determinant(self, a: Array) -> Array:
        determinant: Array = np.linalg.det(a)[..., None, None]
        return determinant

    def pseudo_inverse(self, a: Array) -> Array:
        a, poison = finite_part(a)
        result: Array = np.linalg.pinv(a, _NEGLIGIBLE) + poison
        return result

    def rank(self, a: Array) -> Array:
        a, poison = finite_part(a)
        values = np.linalg.svd(a, compute_uv=False)
        rank: Array = (values > _NEGLIGIBLE * values[..., :1]).sum(-1)[..., None, None] + poison
        return rank

    def if_hermitian(self, a: Array) -> Array:
        skew = largest(a - a.conj().swapaxes(-1, -2))
        return np.where(skew <= _NEGLIGIBLE * largest(a), a, math.nan)

    def eigenvalues(self, a: Array) -> Array:
        a, poison = finite_part(a)
        values: Array = np.linalg.eigvalsh(a)[..., None] + poison
        return values

    def eigenspace(self, a: Array, which: int) -> Array:
        a, poison = finite_part(a)
        vector = np.linalg.eigh(a)[1][..., which, None]
        projector: Array = vector @ vector.conj().swapaxes(-1, -2) + poison
        return projector

    def hermitian_power(self, a: Array, exponent: Array) -> Array:
        a, poison = finite_part(a)
        values, vectors = np.linalg.eigh(a)
        values = np.where(np.abs(values) < 1e-14 * values[..., -1:], 0.0, values)[..., None, :]
        result: Array = vectors * self.power(values, exponent) @ vectors.conj().swapaxes(-1, -2)
        return result + poison


DOUBLES = Doubles()
