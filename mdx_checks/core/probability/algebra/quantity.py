"""Entrywise arithmetic on nodes with Python's signs, so that a formula reads as it is printed."""

from collections.abc import Callable
from fractions import Fraction

from mdx_checks.core.graph.node import Node
from mdx_checks.core.operators import arithmetic, atoms, elementwise


class Quantity:
    __slots__ = ("node",)

    def __init__(self, node: Node) -> None:
        self.node = node

    def of(self, other: "Operand") -> "Quantity":
        """A number, or a named constant such as `"pi"`, in the same graph."""
        if isinstance(other, Quantity):
            return other
        return Quantity(
            other if isinstance(other, Node) else atoms.constant(self.node.graph, other)
        )

    def apply(self, function: Callable[..., Node], *others: "Operand") -> "Quantity":
        return Quantity(function(self.node, *(self.of(other).node for other in others)))

    def __add__(self, other: "Operand") -> "Quantity":
        return self.apply(plus, other)

    def __sub__(self, other: "Operand") -> "Quantity":
        return self + -self.of(other)

    def __rsub__(self, other: "Operand") -> "Quantity":
        return self.of(other) - self

    def __neg__(self) -> "Quantity":
        return self.apply(arithmetic.negate)

    def __mul__(self, other: "Operand") -> "Quantity":
        return self.apply(times, other)

    def __rmul__(self, other: "Operand") -> "Quantity":
        return self.of(other) * self

    def __truediv__(self, other: "Operand") -> "Quantity":
        return self.apply(arithmetic.divide, other)

    def __rtruediv__(self, other: "Operand") -> "Quantity":
        return self.of(other) / self

    def __pow__(self, other: "Operand") -> "Quantity":
        if atoms.rational(self.of(other).node) == 0:
            return self.of(1)
        return self.apply(elementwise.power, other)

    __radd__ = __add__

    def exp(self) -> "Quantity":
        return self.apply(elementwise.EXP)

    def log(self) -> "Quantity":
        return self.apply(elementwise.LOG)

    def sqrt(self) -> "Quantity":
        return self.apply(elementwise.SQRT)

    def gamma(self) -> "Quantity":
        return self.apply(elementwise.GAMMA)

    def __abs__(self) -> "Quantity":
        return self.apply(elementwise.ABS)

    def has_sign(self, *signs: int) -> "Quantity":
        """1 where the sign is one of these, else 0."""
        return Quantity(arithmetic.test(self.node, *signs))

    def choose(self, then: "Operand", otherwise: "Operand" = 0) -> "Quantity":
        """For a condition. The branch that is not taken may be undefined."""
        a, b = self.of(then).node, self.of(otherwise).node
        return self.apply(arithmetic.CHOOSE, arithmetic.spread(a, b), arithmetic.spread(b, a))

    def where(self, condition: "Quantity") -> "Quantity":
        """Undefined where the condition is zero."""
        return condition.apply(arithmetic.ONLY_IF, self)


Operand = Quantity | Node | Fraction | int | str


def plus(a: Node, b: Node) -> Node:
    first, second = atoms.rational(a), atoms.rational(b)
    if first is not None and second is not None:
        return atoms.constant(a.graph, first + second)
    if first == 0 or second == 0:
        return b if first == 0 else a
    return arithmetic.ADD(arithmetic.spread(a, b), arithmetic.spread(b, a))


def times(a: Node, b: Node) -> Node:
    first, second = atoms.rational(a), atoms.rational(b)
    if first is not None and second is not None:
        return atoms.constant(a.graph, first * second)
    return b if first == 1 else a if second == 1 else arithmetic.TIMES(a, b)
