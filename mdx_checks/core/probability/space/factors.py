"""The law of one variable given its parents: a table, a formula or a named law."""

from collections.abc import Callable, Sequence
from functools import cached_property, reduce
from operator import add

from mdx_checks.core.graph import dims
from mdx_checks.core.graph.node import Node, reachable
from mdx_checks.core.operators import atoms, indexing, matrix
from mdx_checks.core.operators.arithmetic import DIVIDE, TIMES
from mdx_checks.core.operators.elementwise import LOG, SIN, square
from mdx_checks.core.operators.substitution import substitute
from mdx_checks.core.probability.algebra.degrees import Dependence
from mdx_checks.core.probability.algebra.quantity import Quantity
from mdx_checks.core.probability.averaging.drawn import Drawn
from mdx_checks.core.probability.averaging.mean import mean_over
from mdx_checks.core.probability.averaging.outcomes import weighted
from mdx_checks.core.probability.averaging.polynomials import polynomial_mean
from mdx_checks.core.probability.laws.law_operators import SETTLED
from mdx_checks.core.probability.laws.named_laws import NORMAL, bent
from mdx_checks.core.probability.laws.record import Distribution, Law
from mdx_checks.core.probability.space.variables import Random, cells, positive

# Above this degree, a family's mean is a sum over its outcomes and not one over its cumulants.
_LOW_DEGREE = 2


class Factor:
    """`density` is at the variable's current value. The mean is over that value alone."""

    source: Drawn | None = None
    is_root = True

    def __init__(self, variable: Random) -> None:
        self.variable = variable

    @property
    def density(self) -> Node:
        raise NotImplementedError

    def mean(self, body: Node) -> Node:
        raise NotImplementedError

    def bump(self, member: Node | None = None) -> Quantity:
        """A function of the variable, or of one member, that lies between 0 and 1."""
        raise NotImplementedError

    def _twist(self, member: Node | None) -> Quantity:
        """From -1 to 1. Were two bumps alike, two variables of one law could change places."""
        return Quantity(SIN(cells([member]) if member else self._own_twist))

    @cached_property
    def _own_twist(self) -> Node:
        return atoms.raw(self.variable.symbol.graph, dims.SCALAR)


class NamedFactor(Factor):
    source: Drawn

    def __init__(self, variable: Random, distribution: Distribution) -> None:
        super().__init__(variable)
        self.source = Drawn(variable.symbol, distribution)

    @cached_property
    def density(self) -> Node:
        return self.source.density(self.variable.symbol).node

    def mean(self, body: Node) -> Node:
        return mean_over(body, self.source)

    @cached_property
    def _offset(self) -> Node:
        """So that dependence on a Gaussian favours no direction, and has no symmetry."""
        return SIN(atoms.raw(self.source.x.graph, self.source.x.shape))

    def bump(self, member: Node | None = None) -> Quantity:
        source, x = self.source, self.source.x
        if member:
            last = (Quantity(member) * atoms.size(x.graph, self.variable.block[0])).node
            source = Drawn(indexing.entry(x, last, member.args[0]), source.entry(last))
        source = source if source.law.bump else source.general()
        assert source.law.bump is not None
        at = Quantity(source.x)
        if source.law is NORMAL and not (member and source.x.is_scalar):
            at += source.parameters[1].apply(matrix.TRACE).sqrt() * self._offset
        return source.law.bump(at, self._twist(member), *source.parameters)


class TableFactor(Factor):
    """`chance` gives the probability of the value at the variable's `position`."""

    def __init__(
        self,
        variable: Random,
        chance: Callable[[], Node],
        source: Drawn | None = None,
        has_gaps: bool = False,
    ) -> None:
        super().__init__(variable)
        self._chance, self.source, self.has_gaps = chance, source, has_gaps

    @cached_property
    def chance(self) -> Node:
        return self._chance()

    @cached_property
    def weight(self) -> Node:
        """The probability of the outcome `axis`."""
        variable = self.variable
        if variable.members in ("", "joint", "grid"):
            return self.chance
        return self._over_members(self.chance)

    def _over_members(self, each: Node) -> Node:
        variable = self.variable
        placed = substitute(each, {variable.position: variable.place})
        return indexing.PRODUCT(variable.member, variable.member.args[0], placed)

    @cached_property
    def width(self) -> Node | None:
        width = self.variable.width
        return self._over_members(width) if width and self.variable.is_spread else width

    @cached_property
    def density(self) -> Node:
        return DIVIDE(self.weight, self.width) if self.width else self.weight

    def member_mean(self, body: Node) -> Node:
        return self._summed(self.variable.position, self.chance, body)

    def _summed(self, over: Node, weight: Node, body: Node) -> Node:
        guarded = self.has_gaps or any(node.op is LOG for node in reachable([body]))
        return indexing.total(over, weighted(weight, body) if guarded else TIMES(weight, body))

    def mean(self, body: Node) -> Node:
        variable = self.variable
        if variable.members in ("iid", "independent", "identical"):
            is_unused = variable.axis not in body.indices
            if is_unused and (found := self._without_outcomes(body)):
                return found
        body = variable.grounded(body)
        if variable.axis not in body.indices:
            return body
        return self._summed(variable.axis, self.weight, body)

    def _without_outcomes(self, body: Node) -> Node | None:
        """For one member, or a polynomial of low degree, the members' own law is enough."""
        variable, dependence = self.variable, Dependence([self.variable.symbol])
        picks = variable.picks(body)
        if len(picks) == 1 and picks[0].indices <= body.indices:
            single = substitute(body, {picks[0]: variable.member_value})
            if not dependence.varies(single):
                return substitute(self.member_mean(single), {variable.member: picks[0].args[1]})
        degree = dependence.degree(body)
        if variable.member_shape != dims.SCALAR or not degree or degree > _LOW_DEGREE:
            return None

        def moment(r: int, unused: Quantity) -> Quantity:
            each = self.member_mean((Quantity(variable.member_value) ** r).node)
            return Quantity(indexing.tabulate(variable.member, None, each))

        law = Law((), (), density=lambda x, unused: x, moment=moment, example="")
        source = Drawn(variable.symbol, Distribution(law, (variable.count,)))
        return polynomial_mean(body, source, degree)

    def bump(self, member: Node | None = None) -> Quantity:
        variable = self.variable
        place = (
            substitute(variable.place, {variable.member: member}) if member else variable.position
        )
        return bent(1 / Quantity(place), self._twist(member))


def arbitrary_chance(
    variable: Random,
    parents: Sequence[Factor],
    parameters: Sequence[Node],
    is_positive: bool,
    possible: Node | None = None,
) -> Node:
    """A random conditional table. It is zero wherever `possible` is."""
    own = variable.axis if variable.members == "grid" else variable.position
    axes = [own, *variable.coordinates[1:] * (variable.members == "independent")]
    drivers, bumps = list(parameters), []
    for parent in parents:
        if parent.variable.is_tabular:
            axes.append(parent.variable.axis)
        elif parent.source and parent.source.distribution.is_finite:
            drivers.append(parent.variable.symbol)
        else:
            bumps.append(overall_bump(parent))

    def table() -> Quantity:
        weight = _weight(axes, drivers, is_positive) * (possible or 1)
        total = Quantity(own).apply(indexing.total, weight)
        if possible and len(axes) > 1:
            # A row in which nothing is possible is never reached.
            total += Quantity(indexing.total(own, possible)).has_sign(0).apply(SETTLED)
        return weight / total

    # A mixture keeps the means over a continuous parent in closed form.
    shares = [bump / len(bumps) for bump in bumps]
    base = table()
    return reduce(add, (share * (table() - base) for share in shares), base).node


def overall_bump(factor: Factor) -> Quantity:
    """Of a family, the mean of its members' bumps, each with a weight of its own."""
    variable = factor.variable
    if not (variable.is_spread if variable.is_tabular else variable.members):
        return factor.bump()
    at = indexing.counter(variable.symbol.graph, variable.length)
    share = Quantity(square(SIN(cells([at])))) / at.args[1]
    return Quantity(at).apply(indexing.total, share * factor.bump(at))


def _weight(axes: list[Node], drivers: list[Node], is_positive: bool) -> Quantity:
    """Not yet normalised. It varies smoothly with the drivers, in no special way."""
    graph = axes[0].graph
    # A table cannot be stored along an axis whose length is a power, so that one drives it too.
    stored = [axis for axis in axes if indexing.as_dim(axis.args[1]) is not None]
    drivers = drivers + [square(axis) for axis in axes if axis not in stored]
    stored = stored or [indexing.counter(graph, dims.ONE)]

    def fresh(shape: dims.Shape = dims.SCALAR) -> Node:
        node = cells(stored, shape)
        return node if stored[0] in axes else substitute(node, {stored[0]: stored[0].args[0]})

    weight = Quantity(positive(fresh()) if is_positive else square(fresh()))
    if not drivers:
        return weight
    turns = (Quantity(matrix.TOTAL(TIMES(fresh(x.shape), x))) for x in drivers)
    return weight + (Quantity(fresh()) * reduce(add, turns, Quantity(fresh())).apply(SIN)) ** 2
