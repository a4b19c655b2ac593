"""A symbol with a named law: a scalar, a vector, or a column of independent scalars."""

from dataclasses import dataclass
from functools import cached_property, reduce
from operator import mul

from mdx_checks.core.graph.dims import SCALAR, Shape
from mdx_checks.core.graph.node import Graph, Node
from mdx_checks.core.operators import atoms, indexing, matrix
from mdx_checks.core.operators.arithmetic import spread
from mdx_checks.core.probability.algebra.degrees import Dependence
from mdx_checks.core.probability.algebra.quantity import Quantity
from mdx_checks.core.probability.laws.law_operators import SETTLED
from mdx_checks.core.probability.laws.named_laws import LAWS, product_of_entries
from mdx_checks.core.probability.laws.record import Distribution, Law, distribution


def stand_in(graph: Graph, shape: Shape = SCALAR) -> Node:
    """A symbol that holds a place until something else is put there."""
    return atoms.raw(graph, shape)


@dataclass(frozen=True)
class Drawn:
    """A Gaussian column has a mean and a covariance matrix, whether or not it is a family."""

    x: Node
    distribution: Distribution

    @property
    def law(self) -> Law:
        return self.distribution.law

    @property
    def parameters(self) -> tuple[Quantity, ...]:
        return self.distribution.parameters

    @cached_property
    def dependence(self) -> Dependence:
        return Dependence([self.x])

    @property
    def is_family(self) -> bool:
        return not self.x.is_scalar and not self.law.of_arrays

    def general(self) -> "Drawn":
        """As a member of the family of laws that it is a special case of."""
        if self.law.special_case is None:
            return self
        name, parameters = self.law.special_case(*self.parameters)
        return Drawn(self.x, distribution(LAWS[name], parameters))

    def with_parameters(self, parameters: tuple[Quantity, ...]) -> "Drawn":
        return Drawn(self.x, distribution(self.law, parameters))

    def entry(self, at: Node) -> Distribution:
        """The law of one entry of a column."""
        if self.law.entry:
            name, parameters = self.law.entry(Quantity(at), *self.parameters)
            return distribution(LAWS[name], parameters)
        one = atoms.constant(at.graph, 1)
        nodes = [
            node
            if node.is_scalar or role.vector
            else indexing.entry(node, at, at if role.extent == "covariance" else one)
            for node, role in zip(self.distribution.nodes, self.law.parameters, strict=True)
        ]
        return Distribution(self.law, tuple(nodes))

    def formula(self, at: Node) -> Quantity:
        """The density, where `at` is known to lie in the support."""
        if not self.is_family:
            return self.law.density(Quantity(at), *self.parameters)
        each = indexing.counter(at.graph, self.x.shape[0])
        one = atoms.constant(at.graph, 1)
        member = self.law.density(
            Quantity(indexing.entry(at, each, one)), *self.entry(each).parameters
        )
        return Quantity(indexing.PRODUCT(each, one, member.node))

    def conditions(self, at: Node) -> list[Quantity]:
        tests = [product_of_entries(test) for test in self.distribution.conditions(at)]
        if self.law.total and self.law.whole:
            gap = Quantity(matrix.TOTAL(at)) - self.law.total(*self.parameters)
            tests.append(gap.has_sign(0))
        return tests

    def density(self, at: Node) -> Quantity:
        tests = self.conditions(at)
        # Only a jump at the very edge of the support has no derivative.
        return (
            reduce(mul, tests).apply(SETTLED).choose(self.formula(at))
            if tests
            else self.formula(at)
        )

    def below(self, at: Quantity) -> Quantity:
        """The probability of at most `at`, which must be whole if the law is."""
        assert self.law.below is not None or self.law.special_case is not None
        formula = self.law.below or self.general().law.below
        assert formula is not None
        value = formula(at, *(self if self.law.below else self.general()).parameters)
        low, high = self.distribution.ends
        if high:
            value = (at - high).has_sign(0, 1).apply(SETTLED).choose(1, value)
        if low:
            outside = (low - at).has_sign(*((1,) if self.law.whole else (0, 1)))
            value = outside.apply(SETTLED).choose(0, value)
        return value

    def spread(self, value: Quantity) -> Node:
        """A scalar that all the members share, as a column."""
        return spread(value.node, self.x)
