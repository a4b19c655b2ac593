"""Ball arithmetic (Arb): each number carries a bound on its own error.

A ball that excludes zero certifies a difference. One that holds zero counts as zero only if it
is narrow; a wide one is undefined.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from operator import methodcaller
from typing import Any

import numpy as np
from flint import acb, acb_mat, arb, arb_mat, ctx

from mdx_checks.core.numeric.backend import Array, Kernel

NAN: Any = arb("nan")
_lift_real: Any = np.frompyfunc(arb, 1, 1)
_lift_complex: Any = np.frompyfunc(acb, 1, 1)
_is_finite: Any = np.frompyfunc(methodcaller("is_finite"), 1, 1)


def each(kernel: Callable[..., Any], *arrays: Array) -> Array:
    result: Array = np.frompyfunc(kernel, len(arrays), 1)(*arrays)
    return result


def whole_in(ball: Any) -> Any:
    """The whole number in a narrow ball, or None.

    Asked of a ball with a vast exponent, Arb's `unique_fmpz` aborts the process.
    """
    middle = ball.real.mid()
    nearest = middle if middle.is_integer() else (middle + 0.5).mid().floor()
    return nearest.unique_fmpz() if nearest.is_exact() and ball.contains(nearest) else None


def log2_size(x: Any) -> float:
    """About log2 |x|, even where |x| is far outside the range of doubles."""
    size = x.abs_upper()
    if not size.is_finite():
        return math.inf
    mantissa, exponent = size.man_exp()
    if abs(exponent) > 2**60:
        return math.copysign(2.0**60, 1 if exponent > 0 else -1)
    return float(int(exponent) + mantissa.bit_length()) if mantissa else -math.inf


def root(x: Any) -> Any:
    """The square root, also of a zero that rounding has spread to both sides."""
    if isinstance(x, arb) and x.is_finite() and x.contains(0):
        return arb(0, x.abs_upper().sqrt().abs_upper())
    return x.sqrt()


def blurred(ball: Any, radius: Any) -> Any:
    """Wider by this much, in both directions if it is complex."""
    blur = arb(0, radius)
    return ball + (acb(blur, blur) if isinstance(ball, acb) else blur)


def _is_complex(a: Array) -> bool:
    return any(isinstance(entry, acb) for entry in a.flat)


def as_matrix(a: Array) -> Any:
    return (acb_mat if _is_complex(a) else arb_mat)(a.shape[0], a.shape[1], a.ravel().tolist())


def as_array(matrix: Any) -> Array:
    entries = np.empty(matrix.nrows() * matrix.ncols(), object)
    entries[:] = matrix.entries()
    return entries.reshape(matrix.nrows(), matrix.ncols())


def principal_sums(a: Array) -> Array:
    """The sums of the principal minors of each order, as a column.

    For a Hermitian matrix the least of their signs is that of the lowest eigenvalue, or one is
    negative if that is. They cost far less than eigenvalues.
    """

    def sums(matrix: Array) -> Array:
        coefficients = as_matrix(matrix).charpoly().coeffs()[-2::-1]
        return np.array([[x if order % 2 else -x] for order, x in enumerate(coefficients)])

    return per_matrix(sums, a, a.shape[-1], 1)


def per_matrix(kernel: Callable[[Array], Any], a: Array, rows: int, columns: int) -> Array:
    """Apply `kernel` to each defined matrix of a stack. It returns None where it is undefined."""
    stack = a.reshape(-1, *a.shape[-2:])
    results = np.full((len(stack), rows, columns), NAN, object)
    for number, matrix in enumerate(stack):
        if all(entry.is_finite() for entry in matrix.flat):
            result = kernel(matrix)
            if result is not None:
                results[number] = result
    return results.reshape(*a.shape[:-2], rows, columns)


class Balls:
    undefined = NAN

    def __init__(self, bits: int) -> None:
        self.bits = bits
        self.cost = 240 * max(1.0, bits / 512) ** 1.6
        self.narrow = arb(2) ** (-bits // 3)

    @contextmanager
    def working(self) -> Iterator["Balls"]:
        with ctx.workprec(self.bits):
            yield self

    def number(self, value: Fraction | int | str) -> Any:
        if isinstance(value, str):
            return acb(0, 1) if value == "i" else arb.pi() if value == "pi" else arb.const_e()
        return arb(value.numerator) / value.denominator

    def lift(self, doubles: Array) -> Array:
        lifted: Array = (_lift_complex if doubles.dtype.kind == "c" else _lift_real)(doubles)
        return lifted

    def lift_decimals(self, doubles: Array) -> Array:
        """Read 0.7 as seven tenths, not as the double nearest to it."""
        return each(lambda x: arb(repr(x)), doubles)

    def doubles(self, x: Array) -> Array:
        def nearest(ball: Any) -> complex | float:
            if not ball.is_finite():
                return math.nan
            if isinstance(ball, acb):
                return complex(nearest(ball.real), nearest(ball.imag))
            return 0.0 if self._sign(ball) == 0 else float(ball)

        return each(nearest, x).astype(complex if _is_complex(x) else float)

    def map(self, fast: Kernel, exact: Kernel, x: Array) -> Array:
        return each(exact, x)

    def is_defined(self, a: Array) -> Array:
        finite = _is_finite(a).astype(bool)
        defined: Array = np.logical_and.reduce(finite, axis=(-2, -1), keepdims=True)
        return defined

    def _sign(self, ball: Any) -> float:
        ball = ball.real
        if ball > 0:
            return 1.0 if ball.is_finite() else math.nan
        if ball < 0:
            return -1.0 if ball.is_finite() else math.nan
        return 0.0 if ball.is_finite() and ball.rad() < self.narrow else math.nan

    def sign(self, x: Array) -> Array:
        return each(self._sign, x).astype(float)

    def greatest(self, x: Array, axis: int) -> Array:
        best: Array = np.frompyfunc(lambda a, b: a.real.max(b.real), 2, 1).reduce(
            x, axis=axis, keepdims=True
        )
        return best

    def divide(self, a: Array, b: Array) -> Array:
        quotient: Array = a / b
        return quotient

    def power(self, a: Array, b: Array) -> Array:
        return each(self._power, a, b)

    def _power(self, base: Any, exponent: Any) -> Any:
        if not (base.is_finite() and exponent.is_finite()):
            return NAN
        if not exponent.is_exact() and abs(exponent) < 2**60 and exponent.rad() < self.narrow:
            whole = whole_in(exponent)
            exponent = exponent if whole is None else arb(whole)
        if not base.contains(0):
            return base**exponent
        if exponent.is_zero():
            return arb(1)
        if not exponent.real > 0:
            return NAN
        return arb(0, (base.abs_upper() ** exponent.real).abs_upper())

    def conjugate(self, x: Array) -> Array:
        return each(lambda ball: ball.conjugate() if isinstance(ball, acb) else ball, x)

    def inverse(self, a: Array) -> Array:
        def invert(matrix: Array) -> Array:
            return as_array(as_matrix(matrix).inv(nonstop=True))

        return per_matrix(invert, a, *a.shape[-2:])

    def determinant(self, a: Array) -> Array:
        return per_matrix(lambda matrix: as_matrix(matrix).det(), a, 1, 1)

    def _column_basis(self, a: Array) -> list[Array] | None:
        """Orthogonal columns that span those of `a`."""
        basis: list[tuple[Array, Array]] = []
        for column in a.T:
            for vector, dual in basis:
                column = column - vector * (dual @ column)
            conjugate = self.conjugate(column)
            length = (conjugate @ column).real
            sign = self._sign(length)
            if math.isnan(sign):
                return None
            if sign:
                basis.append((column, conjugate / length))
        return [vector for vector, _ in basis]

    def pseudo_inverse(self, a: Array) -> Array:
        def invert(matrix: Array) -> Any:
            basis = self._column_basis(matrix)
            if not basis:
                return None if basis is None else arb(0)
            left = self.conjugate(np.array(basis))
            right = self.conjugate(left @ matrix).T
            return right @ self.inverse(left @ matrix @ right) @ left

        return per_matrix(invert, a, a.shape[-1], a.shape[-2])

    def rank(self, a: Array) -> Array:
        def count(matrix: Array) -> Any:
            basis = self._column_basis(matrix)
            return None if basis is None else arb(len(basis))

        return per_matrix(count, a, 1, 1)

    def if_hermitian(self, a: Array) -> Array:
        skew = self.sign(abs(a - self.conjugate(a).swapaxes(-1, -2)))
        return np.where((skew == 0).all(axis=(-2, -1), keepdims=True), a, NAN)

    def _eigen(self, a: Array) -> tuple[Array, Array, Any]:
        """Ascending eigenvalues, orthonormal eigenvectors, and a bound on the values' error.

        Arb certifies only simple eigenvalues, so take approximate ones and bound them by the
        residual, as the Hermitian structure allows.
        """
        values, right = acb_mat(as_matrix(a)).mid().eig(right=True, algorithm="approx")
        order = sorted(range(len(values)), key=lambda k: values[k].real.mid())
        spectrum = np.array([values[k].real.mid() for k in order], object)
        basis = self._column_basis(each(lambda z: z.mid(), as_array(right))[:, order])
        if basis is None or len(basis) < len(order):
            return spectrum * NAN, a * NAN, NAN
        vectors = np.array([v / root((self.conjugate(v) @ v).real) for v in basis]).T
        error = np.abs(a @ vectors - vectors * spectrum).sum()
        blur = arb(0, 2 * error.abs_upper())
        return spectrum + blur, vectors, blur

    def _like(self, result: Array, a: Array) -> Array:
        return result if _is_complex(a) else each(lambda z: z.real, result)

    def eigenvalues(self, a: Array) -> Array:
        if a.shape[-1] == 1:
            return each(lambda z: z.real, a)
        return per_matrix(lambda matrix: self._eigen(matrix)[0][:, None], a, a.shape[-1], 1)

    def eigenspace(self, a: Array, which: int) -> Array:
        def project(matrix: Array) -> Array:
            values, vectors, blur = self._eigen(matrix)
            drift = sum(blur / abs(values[which] - x) for x in np.delete(values, which))
            vector = vectors[:, which, None] + drift
            return self._like(vector @ self.conjugate(vector).T, matrix)

        return per_matrix(project, a, *a.shape[-2:])

    def hermitian_power(self, a: Array, exponent: Array) -> Array:
        def raise_(matrix: Array) -> Array:
            values, vectors, blur = self._eigen(matrix)
            powers = self.power(values, exponent.ravel()[:1])
            # A power is not Lipschitz at zero, so there the error is that of the power itself.
            slope = np.abs(powers / values).sum()
            slack = 16 * blur * slope if slope.is_finite() else self._power(blur, exponent.flat[0])
            return self._like(vectors * powers @ self.conjugate(vectors).T + slack, matrix)

        return per_matrix(raise_, a, *a.shape[-2:])
