"""Conditional means and densities under a joint law."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from mdx_checks.core.graph import dims
from mdx_checks.core.graph.node import Node
from mdx_checks.core.operators import atoms, indexing, matrix
from mdx_checks.core.operators.arithmetic import ADD, ONLY_IF, divide, subtract, test
from mdx_checks.core.operators.substitution import bare, substitute
from mdx_checks.core.probability.algebra.degrees import Dependence, slope
from mdx_checks.core.probability.algebra.factoring import product
from mdx_checks.core.probability.algebra.quantity import Quantity
from mdx_checks.core.probability.algebra.roots import NoRootsError, crossings
from mdx_checks.core.probability.averaging.drawn import Drawn, stand_in
from mdx_checks.core.probability.averaging.outcomes import weighted
from mdx_checks.core.probability.laws.law_operators import OR_ELSE, SETTLED
from mdx_checks.core.probability.laws.named_laws import NORMAL
from mdx_checks.core.probability.laws.record import Distribution
from mdx_checks.core.probability.space.joint import Joint
from mdx_checks.core.probability.space.variables import Random, coincide, outer, shaped
from mdx_checks.model.diagnostics import MathError

# A root that an inverse gave is a true one if it comes this near. An idle one misses by far.
_NEAR = Fraction(1, 10**9)


class Observed(NamedTuple):
    """That a random quantity has a value. With no `value`, the subject is an event's indicator."""

    subject: Node
    value: Node | None = None


class _Sorted:
    """Clauses by kind. Each value is put in only at the end, so that no mean runs over it."""

    def __init__(self, joint: Joint, clauses: Sequence[Observed]) -> None:
        self.joint = joint
        self.fixed: dict[Random, Node] = {}
        self.events: list[Node] = []
        # Continuous quantities, each with the stand-in for its value.
        self.levels: list[tuple[Node, Node]] = []
        self.values: dict[Node, Node] = {}
        by_symbol = {variable.symbol: variable for variable in joint.variables}
        for subject, value in clauses:
            variable = by_symbol.get(bare(subject))
            if value is None:
                self.events.append(subject)
            elif variable and variable not in self.fixed and not variable.is_mixed:
                self.fixed[variable] = value
            elif used := joint.used_in(subject):
                level = held(subject, self.values, value)
                if all(is_discrete(joint, v) for v in used):
                    self.events.append(coincide(subject, level))
                else:
                    self.levels.append((subject, level))

    def mass(self, body: Node, unweighted: set[Random]) -> Node:
        body = product(body.graph, [*self.events, body])
        special = {}
        for subject, level in self.levels:
            used = [v for v in self.joint.parents if v in self.joint.used_in(subject)]
            free = [v for v in used if v not in self.fixed and not is_discrete(self.joint, v)]
            if not free or free[-1] in special:
                raise _no_density()
            special[free[-1]] = _at_level(self.joint, free[-1], subject, level)
            if any(v not in self.fixed for v in used[used.index(free[-1]) + 1 :]):
                raise _no_density()
        also = self.joint.used_in(*(subject for subject, _ in self.levels))
        return self.joint.integral(body, self.fixed, unweighted, special, also=also)

    def cancelling(self) -> set[Random]:
        """The fixed variables whose densities involve fixed ones only."""
        return {v for v in self.fixed if self.joint.above([v]) <= self.fixed.keys()}

    def placed(self, node: Node, targets: Sequence[Random] = ()) -> Node:
        """At the clauses' values. A value that cannot occur has density zero, if it is a target."""
        values, moves = dict(self.values), {}
        tabular = [variable for variable in reversed(self.joint.parents) if variable in self.fixed]
        for variable in tabular:
            if variable.is_tabular and bare(self.fixed[variable]) is not variable.symbol:
                node = substitute(node, {variable.symbol: variable.value})
        for variable, value in self.fixed.items():
            if not variable.is_tabular:
                values[variable.symbol] = value
                continue
            variable.is_told_apart = True
            if bare(value) in variable.positions:
                moves[variable.axis] = variable.positions[bare(value)]
            elif bare(value) is not variable.symbol:
                matches = coincide(variable.value, held(variable.symbol, values, value))
                node = indexing.total(variable.axis, weighted(matches, node))
                if variable not in targets:
                    node = ONLY_IF(SETTLED(test(indexing.total(variable.axis, matches), 1)), node)
        return substitute(substitute(node, moves), values)


def held(like: Node, values: dict[Node, Node], value: Node) -> Node:
    """A stand-in for `value`, which is noted in `values`."""
    found = next(
        (key for key, known in values.items() if known is value and not key.param.name), None
    )
    if found is None:
        found = stand_in(like.graph, like.shape)
        values[found] = shaped(value, like.shape)
    return found


def _no_density() -> MathError:
    message = "the density of this function of continuous variables is not checked"
    return MathError("unsupported", message, None, "state the step for its distribution function")


def is_discrete(joint: Joint, variable: Random) -> bool:
    source = None if variable.is_tabular else joint.factor(variable).source
    return source is None or source.law.whole


def _at_level(joint: Joint, variable: Random, subject: Node, level: Node) -> Callable[[Node], Node]:
    """A change of variables: the body times the density, at each point where the level is met."""
    source = joint.factor(variable).source
    assert source is not None
    x, member = source.x, None
    if not x.is_scalar:
        picks = variable.picks(subject) if source.is_family or source.law.entry else []
        if len(picks) != 1:
            raise _no_density()
        member, x = picks[0], stand_in(level.graph)
        source = Drawn(x, source.entry(member.args[1]))
        subject = substitute(subject, {member: x})
    try:
        roots = dict.fromkeys(
            at.node for at in crossings(subject, Quantity(level), x, source.dependence)
        )
    except NoRootsError:
        raise _no_density() from None
    stretch = abs(Quantity(slope(subject, x) or atoms.zeros_like(x)))
    is_met = (_NEAR * (abs(Quantity(level)) + 1) - abs(Quantity(subject) - level)).has_sign(1)

    def change(body: Node) -> Node:
        body = substitute(body, {member: x} if member else {})
        if member and Dependence([variable.symbol]).varies(body):
            raise _no_density()
        term = source.density(x) / stretch * body
        if source.dependence.degree(subject) == 1:
            return substitute(term.node, {x: next(iter(roots))})
        counts = [
            OR_ELSE(substitute(is_met.node, {x: root}), atoms.constant(x.graph, 0))
            for root in roots
        ]
        terms = (
            Quantity(SETTLED(count)).choose(substitute(term.node, {x: root})).node
            for count, root in zip(counts, roots, strict=True)
        )
        return reduce(ADD, terms)

    return change


def is_gaussian(joint: Joint, quantities: Sequence[Node]) -> bool:
    """Whether these are affine in variables that are jointly Gaussian."""
    asked = joint.used_in(*quantities)
    needed = joint.above(asked)
    if not needed or any(v.is_tabular for v in needed) or joint.coupled(asked):
        return False
    dependence = Dependence(v.symbol for v in needed)
    for variable in needed:
        source = joint.factor(variable).source
        if source is None or source.law is not NORMAL:
            return False
        centre, covariance = source.distribution.nodes
        if dependence.varies(covariance) or not dependence.is_at_most(centre, 1):
            return False
    return all(dependence.is_at_most(quantity, 1) for quantity in quantities)


def _is_regression(joint: Joint, body: Node, given: Sequence[Observed]) -> bool:
    if any(clause.value is None for clause in given):
        return False
    symbols = [v.symbol for v in joint.used_in(body)]
    return is_gaussian(joint, [*symbols, *(clause.subject for clause in given)])


def stacked(nodes: Sequence[Node]) -> Node:
    return reduce(
        matrix.STACK, (x if x.known_shape[1] == dims.ONE else matrix.vec(x) for x in nodes)
    )


def _regressed(joint: Joint, body: Node, given: Sequence[Observed]) -> Node:
    """Matheron's rule: given a value, a Gaussian is moved by its regression on that."""
    known = stacked([clause.subject for clause in given])
    level = stand_in(body.graph, known.shape)
    pull = matrix.multiply(matrix.INVERSE(covariance(joint, known, known)), subtract(level, known))
    moved = {
        v.symbol: ADD(v.symbol, matrix.multiply(covariance(joint, v.symbol, known), pull))
        for v in joint.used_in(body)
    }
    values = [shaped(value, subject.shape) for subject, value in given if value]
    return substitute(joint.integral(substitute(body, moved)), {level: stacked(values)})


def _relevant(joint: Joint, clauses: Sequence[Observed]) -> list[Observed]:
    """A value of something that is not random says nothing."""
    return [x for x in clauses if x.value is None or joint.used_in(x.subject)]


def mean(joint: Joint, body: Node, given: Sequence[Observed] = ()) -> Node:
    given = _relevant(joint, given)
    if not given:
        return joint.integral(body)
    known = _Sorted(joint, given)
    cancelling = known.cancelling()
    is_plain = len(cancelling) == len(given) and not joint.coupled(joint.used_in(body) | cancelling)
    if not is_plain and _is_regression(joint, body, given):
        return _regressed(joint, body, given)
    top = known.mass(body, cancelling)
    return known.placed(
        top if is_plain else divide(top, known.mass(atoms.constant(body.graph, 1), cancelling))
    )


def covariance(joint: Joint, a: Node, b: Node, given: Sequence[Observed] = ()) -> Node:
    centres: dict[Node, Node] = {}
    gaps = [subtract(x, held(x, centres, mean(joint, x, given))) for x in dict.fromkeys((a, b))]
    # Each mean is put in afterwards: at a condition's own value, it would be averaged over.
    if not given:
        gaps, centres = [substitute(gap, centres) for gap in gaps], {}
    return substitute(mean(joint, outer(gaps[0], gaps[-1]), given), centres)


def gaussian_law(joint: Joint, subject: Node, given: Sequence[Observed]) -> Distribution:
    nodes = mean(joint, subject, given), covariance(joint, subject, subject, given)
    return Distribution(NORMAL, nodes)


def density(joint: Joint, targets: Sequence[Observed], given: Sequence[Observed] = ()) -> Node:
    """For events and discrete variables, the probability."""
    given, one = _relevant(joint, given), atoms.constant(targets[0].subject.graph, 1)
    if all(value is None for _, value in targets):
        return mean(joint, product(one.graph, (subject for subject, _ in targets)), given)
    known, whole = _Sorted(joint, given), _Sorted(joint, [*given, *targets])
    cancelling = known.cancelling()
    wanted = [variable for variable in whole.fixed if variable not in known.fixed]
    if _is_stated(joint, whole, wanted):
        return whole.placed(product(one.graph, (joint.factor(v).density for v in wanted)), wanted)
    clauses = [*targets, *given]
    if all(x.value for x in clauses) and is_gaussian(joint, [x.subject for x in clauses]):
        law = gaussian_law(joint, stacked([x.subject for x in targets]), given)
        at = stacked([shaped(value, subject.shape) for subject, value in targets if value])
        return NORMAL.density(Quantity(at), *law.parameters).node
    top = whole.mass(one, cancelling)
    whole.values |= known.values
    return whole.placed(divide(top, known.mass(one, cancelling)) if given else top, wanted)


def _is_stated(joint: Joint, clauses: _Sorted, wanted: Sequence[Random]) -> bool:
    """Whether the density is just the factors of the wanted variables."""
    if clauses.events or clauses.levels or not wanted or joint.coupled(set(clauses.fixed)):
        return False
    given = clauses.fixed.keys() - wanted
    has_parents = all(clauses.fixed.keys() >= set(joint.parents[v]) for v in wanted)
    return has_parents and joint.above(given).isdisjoint(wanted)
