"""What there is to say about a named law, and a law with its parameters filled in."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from mdx_checks.core.graph.node import Node
from mdx_checks.core.operators.elementwise import FLOOR
from mdx_checks.core.probability.algebra.quantity import Quantity

Formula = Callable[..., Quantity]
Extent = Literal["real", "positive", "probability", "count", "covariance", "simplex", "above first"]
End = Quantity | int | None


class Parameter(NamedTuple):
    """`role` is how the mark names it. A `vector` has an entry for each of the law's own."""

    role: str
    extent: Extent = "real"
    vector: bool = False


class Slopes(NamedTuple):
    """The factor `exp(linear · x) · x^log · (1 - x)^log_rest`. None stands for zero."""

    linear: Quantity | None = None
    log: Quantity | None = None
    log_rest: Quantity | None = None


class Tilted(NamedTuple):
    """A density times a factor is `mass` times the density with these parameters."""

    mass: Quantity
    parameters: tuple[Quantity, ...]


@dataclass(frozen=True, eq=False)
class Law:
    """Each formula takes the parameters last. For a law of scalars, all work entry by entry.

    `density(x)` and `below(x)`, the probability of at most `x`, are asked only within the support.
    `moment(r)` is the mean of the r-th power. `example` is a true formula that uses the law.
    """

    spellings: tuple[str, ...]
    parameters: tuple[Parameter, ...]
    density: Formula
    example: str
    support: Callable[..., tuple[End, End]] = lambda *parameters: (None, None)
    whole: bool = False
    # Whether one value is a whole array, and not a column of independent members.
    of_arrays: bool = False
    moment: Formula | None = None
    below: Formula | None = None
    # For a law of vectors: the mean of the product of the entries at a list of positions.
    mixed_moment: Formula | None = None
    # For a law of vectors: the sum of the entries, and the name and parameters of one entry's law.
    total: Callable[..., Quantity | int] | None = None
    entry: Callable[..., tuple[str, tuple[Quantity, ...]]] | None = None
    # Which `Slopes` leave the law in its family, and how they change it.
    absorbs: tuple[str, ...] = ()
    tilt: Callable[..., Tilted] | None = None
    # The mean of `exp(t x)`, where `tilt` does not give it.
    transform: Formula | None = None
    # A function of `x` between 0 and 1 with an easy mean, through which others can depend on `x`.
    # After `x` it takes a number from -1 to 1, which changes its shape.
    bump: Formula | None = None
    # A shift and a scale after which no parameter is left, and whether the shape is symmetric.
    standard: Callable[..., tuple[Quantity | int, Quantity]] | None = None
    symmetric: bool = False
    # For a special case of another law: its name and parameters there.
    special_case: Callable[..., tuple[str, tuple[Quantity, ...]]] | None = None


@dataclass(frozen=True)
class Distribution:
    law: Law
    nodes: tuple[Node, ...]

    @cached_property
    def parameters(self) -> tuple[Quantity, ...]:
        return tuple(map(Quantity, self.nodes))

    @property
    def ends(self) -> tuple[Quantity | None, Quantity | None]:
        some = self.parameters[0]
        low, high = (x if x is None else some.of(x) for x in self.law.support(*self.parameters))
        return low, high

    @property
    def is_finite(self) -> bool:
        return self.law.whole and self.ends[1] is not None

    def conditions(self, x: Node) -> list[Quantity]:
        """The tests, entry by entry, that `x` passes if it lies in the support."""
        at, (low, high) = Quantity(x), self.ends
        tests = [(at - low).has_sign(0, 1)] if low else []
        tests += [(high - at).has_sign(0, 1)] if high else []
        return tests + [(at - at.apply(FLOOR)).has_sign(0)] * self.law.whole


def distribution(law: Law, parameters: tuple[Quantity, ...]) -> Distribution:
    return Distribution(law, tuple(parameter.node for parameter in parameters))
