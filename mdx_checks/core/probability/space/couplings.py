"""Dependence between variables whose own laws are fixed.

A group of them is drawn from a mixture of couplings, each of which keeps every one's own law:
independent, monotone, opposed, shifted, and a gentle one that exists for any laws (Sarmanov's).
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, reduce
from itertools import combinations
from operator import add, mul
from typing import NamedTuple

from mdx_checks.core.graph import dims
from mdx_checks.core.graph.node import Node
from mdx_checks.core.operators import atoms, indexing
from mdx_checks.core.operators.elementwise import MAXIMUM, MINIMUM, square
from mdx_checks.core.operators.substitution import substitute
from mdx_checks.core.probability.algebra.quantity import Quantity
from mdx_checks.core.probability.space.factors import Factor, TableFactor, overall_bump
from mdx_checks.core.probability.space.variables import Random, cells

# Factors that may be dependent, or one family whose members may be.
Bond = tuple[Factor, ...]
# The mean of a function of one factor of a bond, which must be taken from it to keep all the laws.
Centre = Callable[[Node, Factor, Bond], Node]


class Coupling(NamedTuple):
    """`apply` turns a body into one whose mean under independence is the mean that is wanted."""

    name: str
    share: Quantity
    apply: Callable[[Node], Node]


class Coupled:
    """With `needs_density`, only couplings under which the variables have a joint density."""

    def __init__(self, bonds: Sequence[Bond], centre: Centre, needs_density: bool) -> None:
        self.bonds, self._centre, self._needs_density = bonds, centre, needs_density
        self.factors = list(dict.fromkeys(factor for bond in bonds for factor in bond))
        self.graph = self.factors[0].variable.symbol.graph

    def touches(self, variables: set[Random]) -> bool:
        return any(all(factor.variable in variables for factor in bond) for bond in self.bonds)

    def couplings(self, variables: set[Random]) -> Iterator[Coupling]:
        """As far as they concern these variables."""
        present = [factor for factor in self.factors if factor.variable in variables]
        for name, share in self.shares.items():
            if name == "independent":
                yield Coupling(name, share, lambda body: body)
            elif name == "mixed":
                tilts = [x for bond, x in self._tilts.items() if set(bond) <= set(present)]
                yield Coupling(name, share, _scaled(reduce(add, tilts, share.of(1))))
            elif name == "shifted":
                yield Coupling(name, share, _scaled(self._shifted(present)))
            else:
                yield Coupling(name, share, self._extreme(present, name == "opposed"))

    @cached_property
    def _roots(self) -> dict[str, Node]:
        """Of the weights. The sign of the last says which way the gentle coupling leans."""
        names = ["independent", *self._extremes, "mixed"]
        roots = {name: atoms.raw(self.graph, dims.SCALAR) for name in names}
        self.graph.mixtures.append(list(roots.values()))
        return roots

    @cached_property
    def shares(self) -> dict[str, Quantity]:
        weights = [Quantity(square(root)) for root in self._roots.values()]
        total = reduce(add, weights)
        return {name: weight / total for name, weight in zip(self._roots, weights, strict=True)}

    @property
    def _extremes(self) -> list[str]:
        """Those that can be computed exactly."""
        factors, first = self.factors, self.factors[0]
        pairs = {frozenset(bond) for bond in self.bonds}
        if any(frozenset(pair) not in pairs for pair in combinations(factors, 2)):
            return []
        if len(factors) == 1:
            return ["monotone"] * self._has_monotone_members(first)
        if not all(factor.variable.symbol.is_scalar and factor.is_root for factor in factors):
            return []
        if all(map(_is_finite, factors)):
            return ["monotone", "opposed", *["shifted"] * (len(factors) == 2)]
        sources = [factor.source for factor in factors if factor.source]
        if self._needs_density or len(sources) < len(factors):
            return []
        law = sources[0].law
        if law.standard and all(source.law is law for source in sources):
            return ["monotone", *["opposed"] * law.symmetric]
        return ["monotone"] * all(x.distribution == sources[0].distribution for x in sources)

    def _has_monotone_members(self, factor: Factor) -> bool:
        if isinstance(factor, TableFactor):
            return True
        assert factor.source is not None
        member = factor.source.entry(factor.variable.member)
        is_shared = not any(node.indices for node in member.nodes)
        is_scalar = factor.variable.block == dims.SCALAR
        return is_scalar and not self._needs_density and (is_shared or bool(member.law.standard))

    def _shifted(self, present: list[Factor]) -> Quantity:
        """Monotone, but with the stretches of one variable moved round [0, 1]."""
        first, *others = map(_stretch, present)
        if not others:
            return self._shift.of(1)
        moved = (others[0].moved(by) for by in (self._shift, self._shift - 1))
        return reduce(add, (_overlap([first, x]) for x in moved))

    @cached_property
    def _shift(self) -> Quantity:
        return 1 / (Quantity(square(atoms.raw(self.graph, dims.SCALAR))) + 1)

    def _extreme(self, present: list[Factor], opposed: bool) -> Callable[[Node], Node]:
        if len(self.factors) == 1:
            return _alike(present[0])
        flips = [opposed and self.factors.index(factor) % 2 == 1 for factor in present]
        if all(map(_is_finite, present)):
            stretches = zip(map(_stretch, present), flips, strict=True)
            return _scaled(_overlap([x.turned() if flip else x for x, flip in stretches]))
        sources = [factor.source for factor in present if factor.source]
        first, standard = sources[0], sources[0].law.standard
        moved = {source.x: first.x for source in sources[1:]}
        if standard:
            shift, scale = standard(*first.parameters)
            z = (Quantity(first.x) - shift) / scale
            for source, flip in zip(sources[1:], flips[1:], strict=True):
                shift, scale = standard(*source.parameters)
                moved[source.x] = (scale * (z if flip == flips[0] else -z) + shift).node
        return lambda body: substitute(body, moved)

    @cached_property
    def _tilts(self) -> dict[Bond, Quantity]:
        """Each has mean zero in either variable, and together they never pass 1."""
        found = {}
        for bond in self.bonds:
            if len(bond) == 1:
                tilt = self._among_members(bond[0])
            else:
                tilt = _bounded(atoms.raw(self.graph, dims.SCALAR))
                for factor in bond:
                    bump = overall_bump(factor)
                    tilt *= bump - self._centre(bump.node, factor, bond)
            found[bond] = _bounded(self._roots["mixed"]) * tilt / len(self.bonds)
        return found

    def _among_members(self, factor: Factor) -> Quantity:
        count = factor.variable.length
        i, j = (indexing.counter(self.graph, count) for _ in "ij")
        bumps = [factor.bump(at) for at in (i, j)]
        first, second = (x - self._centre(x.node, factor, (factor,)) for x in bumps)
        term = _bounded(cells([i, j])) * first * second
        pairs = indexing.total(i, indexing.SUM(j, (Quantity(i) - j).has_sign(1).node, term.node))
        return Quantity(pairs) / Quantity(i.args[1]) ** 2


def _bounded(free: Node) -> Quantity:
    """From -1 to 1."""
    return 2 * Quantity(free) / (Quantity(square(free)) + 1)


def _scaled(factor: Quantity) -> Callable[[Node], Node]:
    return lambda body: (factor * body).node


def _is_finite(factor: Factor) -> bool:
    return factor.variable.is_tabular or bool(
        factor.source and factor.source.distribution.is_finite
    )


class _Stretch(NamedTuple):
    """The part of [0, 1] that a value owns. Its length is the value's `chance`."""

    end: Quantity
    chance: Quantity

    def turned(self) -> "_Stretch":
        return self._replace(end=1 - (self.end - self.chance))

    def moved(self, by: Quantity) -> "_Stretch":
        return self._replace(end=self.end + by)


def _stretch(factor: Factor) -> _Stretch:
    if isinstance(factor, TableFactor):
        chance, axis = Quantity(factor.weight), factor.variable.axis
        other = indexing.index("", *axis.args)
        reached = (Quantity(axis) - other).has_sign(0, 1).node
        end = indexing.SUM(other, reached, substitute(chance.node, {axis: other}))
        return _Stretch(Quantity(end), chance)
    assert factor.source is not None
    source = factor.source
    return _Stretch(source.below(Quantity(source.x)), source.formula(source.x))


def _overlap(stretches: list[_Stretch]) -> Quantity:
    """An outcome is as likely as its stretches overlap."""
    starts, ends = [(x.end - x.chance).node for x in stretches], [x.end.node for x in stretches]
    shared = Quantity(reduce(MINIMUM, ends)) - reduce(MAXIMUM, starts)
    return shared.apply(MAXIMUM, 0) / reduce(mul, (x.chance for x in stretches))


def _alike(factor: Factor) -> Callable[[Node], Node]:
    """Every member of a family moves with the first."""
    variable = factor.variable
    member, one = variable.member, variable.member.args[0]
    if isinstance(factor, TableFactor):
        first = substitute(variable.place, {member: one})
        same = indexing.PRODUCT(member, one, indexing.kronecker_delta(variable.place, first))
        return _scaled(
            Quantity(substitute(factor.chance, {variable.position: first})) / factor.weight * same
        )
    assert factor.source is not None
    source = factor.source
    value = Quantity(indexing.entry(source.x, one, one))
    if standard := source.law.standard:
        shift, scale = standard(*source.entry(one).parameters)
        z = (value - shift) / scale
        shift, scale = standard(*source.entry(member).parameters)
        value = scale * z + shift
    column = indexing.tabulate(member, None, value.node)
    return lambda body: substitute(body, {source.x: column})


def groups_of(bonds: Sequence[Bond], centre: Centre, needs_density: bool) -> list[Coupled]:
    """Bonds that share a variable belong together."""
    found: list[list[Bond]] = []
    for bond in bonds:
        joined = [group for group in found if any(set(bond) & set(other) for other in group)]
        found = [group for group in found if group not in joined]
        found.append([*(other for group in joined for other in group), bond])
    return [Coupled(group, centre, needs_density) for group in found]
