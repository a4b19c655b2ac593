"""One joint law: a network of factors, and sums and integrals over its variables."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce
from itertools import combinations

from mdx_checks.core.graph.node import Node, reachable
from mdx_checks.core.operators import atoms, indexing
from mdx_checks.core.operators.arithmetic import ADD, test
from mdx_checks.core.operators.substitution import substitute
from mdx_checks.core.probability.algebra.degrees import Dependence
from mdx_checks.core.probability.algebra.factoring import product
from mdx_checks.core.probability.algebra.quantity import Quantity, times
from mdx_checks.core.probability.averaging.drawn import Drawn
from mdx_checks.core.probability.laws.law_operators import SETTLED
from mdx_checks.core.probability.laws.record import Distribution
from mdx_checks.core.probability.space import independence
from mdx_checks.core.probability.space.couplings import Bond, Coupled, groups_of
from mdx_checks.core.probability.space.factors import (
    Factor,
    NamedFactor,
    TableFactor,
    arbitrary_chance,
)
from mdx_checks.core.probability.space.independence import Consequences, Independent
from mdx_checks.core.probability.space.variables import Random
from mdx_checks.model.diagnostics import MathError

# Among so many variables, every three may depend on each other beyond their pairs.
_FEW = 4
# What is done in place of taking the mean over a variable.
Special = Mapping[Random, Callable[[Node], Node]]


@dataclass(frozen=True)
class StatedLaw:
    """What a hypothesis says of one variable, given `parents`.

    `build` gives a named law, or the formula of a density. Without it the law is arbitrary, and
    the same as that of the variable `like`, if there is one.
    """

    parents: tuple[Random, ...] = ()
    build: Callable[[], Distribution | Node] | None = None
    like: Random | None = None
    # Whether it depends on the others through its parents alone.
    is_alone: bool = False


@dataclass(eq=False)
class Joint:
    """`parameters` are stand-ins, on which each arbitrary table depends smoothly.

    `restrictions` are indicators, each with the variables that it is about, that are 1 for sure.
    """

    variables: Sequence[Random]
    statements: Sequence[Independent[Random]] = ()
    stated: Mapping[Random, StatedLaw] = field(default_factory=dict)
    parameters: Sequence[Node] = ()
    restrictions: Sequence[tuple[Collection[Random], Callable[[], Node]]] = ()
    is_positive: bool = False
    needs_density: bool = False
    _factors: dict[Random, Factor | None] = field(default_factory=dict)

    @cached_property
    def known(self) -> Consequences[Random]:
        return Consequences(self.statements)

    @cached_property
    def parents(self) -> dict[Random, tuple[Random, ...]]:
        """In an order in which parents come first."""
        ruled = {variable: law.parents for variable, law in self.stated.items()}
        for variable, parents in ruled.items():
            if variable in independence.ancestors(
                {v: ruled.get(v, ()) for v in self.variables}, parents
            ):
                message = f"the law of `{variable.name}` is given in terms of itself"
                raise MathError("hypotheses", message, None, "state one of the two laws as a claim")
        found = independence.network(self.variables, self.known, ruled)
        is_met = all(independence.separates(found, x) for x in self.statements)
        if is_met or any(x.given for x in self.statements):
            return found
        # No network says that variables are independent only in pairs, but couplings do.
        self.stated = dict.fromkeys(self.known.variables, StatedLaw()) | dict(self.stated)
        ruled = {variable: law.parents for variable, law in self.stated.items()}
        return independence.network(self.variables, self.known, ruled)

    @cached_property
    def unmet(self) -> list[Independent[Random]]:
        """The statements that the network does not make true."""
        return [x for x in self.statements if not independence.separates(self.parents, x)]

    def factor(self, variable: Random) -> Factor:
        if variable not in self._factors:
            is_root = not self.parents[variable]
            self._factors[variable] = None
            try:
                found = self._factors[variable] = self._new_factor(variable)
            except BaseException:
                del self._factors[variable]
                raise
            found.is_root = is_root
        if (factor := self._factors[variable]) is None:
            raise MathError("definition", f"the law of `{variable.name}` rests on itself")
        return factor

    def _new_factor(self, variable: Random) -> Factor:
        law = self.stated.get(variable, StatedLaw())
        built = law.build() if law.build else None
        if isinstance(built, Distribution) and not variable.is_tabular:
            return NamedFactor(variable, built)
        if isinstance(built, Distribution):
            source = Drawn(variable.symbol, built)
            return TableFactor(
                variable, lambda: variable.grounded(source.formula(source.x).node), source
            )
        if built:
            formula = built
            one = atoms.constant(formula.graph, 1)
            return TableFactor(
                variable, lambda: times(variable.grounded(formula), variable.width or one)
            )
        if law.like:
            like = law.like
            return TableFactor(
                variable,
                lambda: substitute(self.table(like).chance, {like.position: variable.position}),
            )
        return TableFactor(
            variable, lambda: self._arbitrary(variable), None, bool(self.restrictions)
        )

    def has_asked(self, variable: Random) -> bool:
        return self._factors.get(variable) is not None

    @property
    def is_coupled(self) -> bool:
        """Whether any question so far has needed a coupling."""
        return "groups" in vars(self)

    def table(self, variable: Random) -> TableFactor:
        factor = self.factor(variable)
        assert isinstance(factor, TableFactor)
        return factor

    def _arbitrary(self, variable: Random) -> Node:
        parents = [self.factor(parent) for parent in self.parents[variable]]
        possible = self._possible(variable)
        return arbitrary_chance(variable, parents, self.parameters, self.is_positive, possible)

    def _possible(self, variable: Random) -> Node | None:
        """Whether the later variables can still be chosen so as to meet the restrictions."""
        about = {v for variables, _ in self.restrictions for v in variables}
        if variable not in about:
            return None
        order = [v for v in self.parents if v in about]
        met = self.grounded(product(variable.symbol.graph, (x() for _, x in self.restrictions)))
        for other in order:
            if other is not variable and other not in self.parents[variable]:
                met = indexing.total(other.axis, met)
        return SETTLED(test(met, 1))

    def grounded(self, node: Node) -> Node:
        """With each variable that has a table read from it."""
        for variable in reversed(self.parents):
            node = variable.grounded(node) if variable.is_tabular else node
        return node

    def used_in(self, *nodes: Node) -> set[Random]:
        present = set(reachable(nodes))
        free = frozenset[Node]().union(*(node.indices for node in nodes))
        return {
            v
            for v in self.variables
            if v.symbol in present or (free and v.is_tabular and v.axis in free)
        }

    def above(self, variables: Iterable[Random]) -> set[Random]:
        return independence.ancestors(self.parents, variables)

    @cached_property
    def _bonds(self) -> list[tuple[Random, ...]]:
        stated = [v for v in self.parents if v in self.stated and not self.stated[v].is_alone]
        bonds: list[tuple[Random, ...]] = [
            (v,) for v in stated if v.members in ("joint", "identical")
        ]
        for a, b in combinations(stated, 2):
            if a not in self.parents[b] and not self._are_parted(a, b):
                bonds.append((a, b))
        roots = [v for v in stated if not self.parents[v]]
        for three in combinations(roots, 3):
            # What three share, beyond their pairs, is lost when any one of them is averaged away.
            is_free = not any(x.variables.issuperset(three) for x in self.statements)
            is_parted = any(self.known.hold([a], [b]) for a, b in combinations(three, 2))
            if is_free and (is_parted or len(roots) <= _FEW):
                bonds.append(three)
        return bonds

    def _are_parted(self, a: Random, b: Random) -> bool:
        sides = ((x.first, x.second)[::turn] for x in self.statements for turn in (1, -1))
        return any(a in first and b in second for first, second in sides)

    @cached_property
    def groups(self) -> list[Coupled]:
        bonds = [tuple(map(self.factor, bond)) for bond in self._bonds if not self._is_remote(bond)]
        return groups_of(bonds, self._centre, self.needs_density)

    @cached_property
    def _remote_groups(self) -> list[Coupled]:
        """A variable may also depend on the parents of the parents that its law names."""
        bonds = [tuple(map(self.factor, bond)) for bond in self._bonds if self._is_remote(bond)]
        return groups_of(bonds, self._centre, needs_density=True)

    def _is_remote(self, bond: Sequence[Random]) -> bool:
        return len(bond) == 2 and bond[0] in self.above([bond[1]])

    def _centre(self, bump: Node, factor: Factor, bond: Bond) -> Node:
        variables = [x.variable for x in bond]
        if factor is bond[-1] or not self._is_remote(variables):
            return factor.mean(bump)
        given = set(self.parents[variables[-1]])
        one = atoms.constant(bump.graph, 1)
        top, bottom = (self.integral(x, given, coupled=False) for x in (bump, one))
        return (Quantity(top) / bottom).node

    def coupled(self, variables: set[Random]) -> list[Coupled]:
        """The groups that matter to a question about these variables."""
        if not self._bonds:
            return []
        needed = self.above(variables)
        if not any(needed.issuperset(bond) for bond in self._bonds):
            return []
        return [
            *(group for group in self.groups if group.touches(needed)),
            *(group for group in self._remote_groups if group.touches(variables)),
        ]

    def integral(
        self,
        body: Node,
        fixed: Collection[Random] = (),
        unweighted: Collection[Random] = (),
        special: Special | None = None,
        coupled: bool = True,
        also: Collection[Random] = (),
    ) -> Node:
        """The body times the joint density, over all the variables that are not `fixed`.

        The densities of the `unweighted` ones are left out, where they would only cancel.
        """
        if special is None:
            special = {}
        # A value that follows other variables must be in place before any of those is averaged.
        for variable in reversed(self.parents):
            body = variable.grounded(body) if variable.is_mixed else body
        asked = self.used_in(body).union(fixed, special, also)
        needed = self.above(asked)
        is_linear = not (fixed or special) and self._is_linear(body, needed)
        groups = self.coupled(asked) if coupled and not is_linear else []

        def under(remaining: Sequence[Coupled], body: Node) -> Node:
            if not remaining:
                return self._eliminate(body, needed, fixed, unweighted, special)
            couplings = remaining[0].couplings(needed)
            return reduce(
                ADD, ((x.share * under(remaining[1:], x.apply(body))).node for x in couplings)
            )

        return under(groups, body)

    def _is_linear(self, body: Node, needed: set[Random]) -> bool:
        """The mean of a sum is the same under every coupling."""
        if not self._bonds or any(self.parents[v] for v in needed):
            return False
        axes = {v.axis for v in needed if v.is_tabular}
        dependence = Dependence(v.symbol for v in needed)
        return axes.isdisjoint(body.indices) and dependence.is_at_most(body, 1)

    def _eliminate(
        self,
        body: Node,
        needed: set[Random],
        fixed: Collection[Random],
        unweighted: Collection[Random],
        special: Special,
    ) -> Node:
        for variable in reversed(self.parents):
            if variable not in needed:
                continue
            if variable in special:
                body = special[variable](body)
            elif variable not in fixed:
                body = self.factor(variable).mean(body)
            elif variable not in unweighted:
                body = times(self.factor(variable).density, body)
        return body
