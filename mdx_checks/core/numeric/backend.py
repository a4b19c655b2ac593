"""What an operator may ask of its numbers. An undefined value is NaN on either backend.

Every array is a stack of matrices: the last two axes are rows and columns.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import Any, Protocol

from numpy.typing import NDArray

Array = NDArray[Any]
Kernel = Callable[[Any], Any]


class Backend(Protocol):
    @property
    def cost(self) -> float:
        """The work of one operation, in operations on doubles."""

    @property
    def undefined(self) -> Any: ...

    def number(self, value: Fraction | int | str) -> Any:
        """A rational, or one of `"pi"`, `"e"` and `"i"`."""

    def lift(self, doubles: Array) -> Array: ...

    def doubles(self, x: Array) -> Array: ...

    def map(self, fast: Kernel, exact: Kernel, x: Array) -> Array:
        """Entry by entry: `fast` takes an array of doubles, `exact` one ball."""

    def is_defined(self, a: Array) -> Array:
        """For each matrix, with its two axes kept."""

    def sign(self, x: Array) -> Array:
        """Doubles -1, 0, 1 or NaN, for real `x`."""

    def greatest(self, x: Array, axis: int) -> Array:
        """Of real `x`, keeping the axis."""

    def divide(self, a: Array, b: Array) -> Array: ...

    def power(self, a: Array, b: Array) -> Array: ...

    def conjugate(self, x: Array) -> Array: ...

    def inverse(self, a: Array) -> Array: ...

    def determinant(self, a: Array) -> Array: ...

    def pseudo_inverse(self, a: Array) -> Array: ...

    def rank(self, a: Array) -> Array: ...

    def if_hermitian(self, a: Array) -> Array:
        """Undefined for any other matrix."""

    def eigenvalues(self, a: Array) -> Array:
        """A column in ascending order, for Hermitian `a`."""

    def eigenspace(self, a: Array, which: int) -> Array:
        """The projector for the eigenvalue at this place, from the lowest, of Hermitian `a`."""

    def hermitian_power(self, a: Array, exponent: Array) -> Array:
        """For positive semidefinite `a`."""
