"""The mean of any graph over one source. Each closed form is tried before any quadrature."""

from functools import reduce

from mdx_checks.core.graph.node import Node, reachable
from mdx_checks.core.operators import atoms, indexing
from mdx_checks.core.operators.arithmetic import ADD, TEST, TIMES
from mdx_checks.core.operators.elementwise import FLOOR, LOG, reciprocal
from mdx_checks.core.operators.substitution import bare, rebuilt, substitute
from mdx_checks.core.probability.algebra.degrees import BILINEAR, LINEAR, folded, simplified, slope
from mdx_checks.core.probability.algebra.factoring import factors_of, logarithm, product
from mdx_checks.core.probability.algebra.quantity import Quantity, times
from mdx_checks.core.probability.averaging import kernels, outcomes, pieces
from mdx_checks.core.probability.averaging.drawn import Drawn, stand_in
from mdx_checks.core.probability.averaging.polynomials import polynomial_mean
from mdx_checks.core.probability.laws.law_operators import SETTLED
from mdx_checks.core.probability.laws.named_laws import NORMAL
from mdx_checks.core.probability.laws.record import Distribution, Law

# How many sums one product may be multiplied out over.
_EXPANSIONS = 4
# How many scalars are tried as the only way in which a body uses a column.
_CANDIDATES = 12


def mean_over(body: Node, source: Drawn) -> Node:
    body = simplified(_within_support(body, source), source.dependence)
    return _mean(body, source)


def _within_support(body: Node, source: Drawn) -> Node:
    if source.dependence.degree(body) is not None:
        return body
    one = atoms.constant(body.graph, 1)
    return substitute(body, {test.node: one for test in source.conditions(source.x)})


def _mean(body: Node, source: Drawn) -> Node:
    degree = source.dependence.degree(body)
    if degree == 0:
        return body
    is_short = source.distribution.is_finite and not source.law.tilt and source.x.is_scalar
    if is_short and degree is None:
        return outcomes.finite_mean(body, source)
    if found := closed_mean(body, source):
        return found
    if not source.x.is_scalar and (found := _by_members(body, source)):
        return found
    if last := _last_possible(body, source):
        return outcomes.finite_mean(body, source, last)
    return outcomes.numerical_mean(body, source)


def closed_mean(body: Node, source: Drawn, expansions: int = _EXPANSIONS) -> Node | None:
    dependence = source.dependence
    degree = dependence.degree(body)
    if degree == 0:
        return body
    has_moments = source.law is NORMAL or source.law.mixed_moment or source.general().law.moment
    if degree is not None:
        return polynomial_mean(body, source, degree) if has_moments else None
    if source.x.is_scalar and pieces.is_stepwise(body, source):
        return _at_one_outcome(body, source) or pieces.stepwise_mean(body, source)
    factors = factors_of(body, dependence)
    if len(factors) == 1 and _is_linear(factors[0], source):
        found = [closed_mean(arg, source, expansions) for arg in factors[0].args]
        return None if None in found else rebuilt(factors[0], filter(None, found))
    fixed = product(body.graph, (x for x in factors if not dependence.varies(x)))
    mean = _of_product(list(filter(dependence.varies, factors)), source, expansions)
    return mean and times(fixed, mean)


def _is_linear(node: Node, source: Drawn) -> bool:
    moving = {k for k, arg in enumerate(node.args) if source.dependence.varies(arg)}
    return len(moving) == 1 if node.op in BILINEAR else moving <= set(LINEAR.get(node.op, ()))


def _of_product(factors: list[Node], source: Drawn, expansions: int) -> Node | None:
    graph, dependence = source.x.graph, source.dependence
    if found := _at_one_outcome(product(graph, factors), source):
        return found
    exponents = {
        factor: exponent
        for factor in factors
        if factor.is_scalar and dependence.degree(factor) is None
        if kernels.can_absorb(exponent := logarithm(factor, dependence), source)
    }
    if exponents:
        whole = reduce(ADD, (exponents[factor] for factor in factors if factor in exponents))
        rest = product(graph, (factor for factor in factors if factor not in exponents))
        mass, tilted = kernels.absorb(whole, source)
        if not dependence.varies(rest):
            return times(mass, rest)
        mean = closed_mean(rest, tilted, expansions) if tilted else None
        return mean and TIMES(mass, mean)
    awkward = [factor for factor in factors if dependence.degree(factor) is None]
    if not awkward or (len(factors) == 1 and _is_linear(factors[0], source)):
        return closed_mean(product(graph, factors), source, expansions)
    if source.x.is_scalar and all(pieces.is_stepwise(factor, source) for factor in factors):
        return pieces.stepwise_mean(product(graph, factors), source)
    for factor in awkward if expansions else ():
        others = list(factors)
        others.remove(factor)
        if found := _multiplied_out(factor, product(graph, others), source, expansions - 1):
            return found
    return None


def _multiplied_out(factor: Node, rest: Node, source: Drawn, expansions: int) -> Node | None:
    """The mean of `factor · rest`, if the factor is a sum or a logarithm."""
    if factor.op is ADD:
        terms = [times(term, rest) for term in _terms(factor)]
        means = [closed_mean(term, source, expansions) for term in terms]
        return None if None in means else reduce(ADD, filter(None, means))
    if factor.op is indexing.SUM and _is_linear(factor, source):
        if factor.args[0] in rest.indices:
            return None
        mean = closed_mean(times(factor.args[2], rest), source, expansions)
        return mean and indexing.SUM(*factor.args[:2], mean)
    if factor.op is not LOG or not factor.is_scalar:
        return None
    apart = logarithm(factor.args[0], source.dependence)
    if apart is not factor:
        return closed_mean(times(apart, rest), source, expansions + 1)
    if not kernels.can_absorb(factor, source):
        return None
    # A logarithm is the derivative of a power by its exponent.
    exponent = stand_in(factor.graph)
    mean = closed_mean(times((Quantity(exponent) * factor).exp().node, rest), source, expansions)
    change = mean and slope(mean, exponent)
    return change and substitute(change, {exponent: atoms.constant(factor.graph, 0)})


def _terms(node: Node) -> list[Node]:
    node = bare(node)
    return [term for arg in node.args for term in _terms(arg)] if node.op is ADD else [node]


def _affine_tests(body: Node, source: Drawn) -> list[tuple[Node, Quantity, Quantity]]:
    """For a whole scalar: the factors that compare it with something, with their slope and root."""
    found = []
    x, zero = source.x, atoms.constant(body.graph, 0)
    for factor in _conjuncts(body, source) if source.law.whole and x.is_scalar else ():
        if factor.op is TEST and source.dependence.degree(factor.args[0]) == 1:
            rise = Quantity(slope(factor.args[0], x) or zero)
            if folded(rise.node):
                found.append(
                    (factor, rise, -Quantity(substitute(factor.args[0], {x: zero})) / rise)
                )
    return found


def _conjuncts(body: Node, source: Drawn) -> list[Node]:
    found = []
    for factor in factors_of(body, source.dependence):
        is_settled = factor.op is SETTLED
        found += _conjuncts(factor.args[0], source) if is_settled else [factor]
    return found


def _at_one_outcome(body: Node, source: Drawn) -> Node | None:
    for factor, _, root in _affine_tests(body, source):
        if factor.param == (0,):
            value = substitute(substitute(body, {factor: root.of(1).node}), {source.x: root.node})
            return outcomes.weighted(source.density(root.node).node, value)
    return None


def _last_possible(body: Node, source: Drawn) -> Quantity | None:
    """Where a factor ends a series."""
    for factor, rise, root in _affine_tests(body, source):
        falling = (folded(rise.node) or 0) < 0
        if (-1 if falling else 1) not in factor.param and not source.distribution.is_finite:
            return root.apply(FLOOR)
    return None


def _by_members(body: Node, source: Drawn) -> Node | None:
    """A body that uses a column only through one scalar needs only that scalar's law."""
    dependence, body = source.dependence, bare(body)
    candidates = [
        node
        for node in reachable([body])
        if node.is_scalar and node.indices <= body.indices and dependence.varies(node)
        if dependence.degree(node) == 1 or node.op is indexing.GREATEST
    ]
    for node in candidates[:_CANDIDATES]:
        single = stand_in(body.graph)
        reduced = substitute(body, {node: single})
        if not dependence.varies(reduced) and (law := _law_of(node, source)):
            return mean_over(reduced, Drawn(single, law))
    if _is_linear(body, source):
        return rebuilt(body, (_mean(arg, source) for arg in body.args))
    if body.op is indexing.PRODUCT and _uses_own_member(body, source):
        return rebuilt(body, (_mean(arg, source) for arg in body.args))
    return _one_at_a_time(body, source)


def _is_member(node: Node, source: Drawn) -> bool:
    return node.op is indexing.PICK and node.is_scalar and bare(node.args[0]) is source.x


def _has_independent_members(source: Drawn) -> bool:
    if source.law is not NORMAL:
        return source.is_family
    covariance = source.distribution.nodes[1]
    return covariance.op is TIMES and atoms.IDENTITY in {arg.op for arg in covariance.args}


def _members(body: Node, source: Drawn) -> list[Node] | None:
    """The members that the body picks, if they are independent and it uses nothing else."""
    found = [node for node in reachable([body]) if _is_member(node, source)]
    without = substitute(body, dict.fromkeys(found, stand_in(body.graph)))
    is_all = _has_independent_members(source) and not source.dependence.varies(without)
    return found if is_all else None


def _uses_own_member(fold: Node, source: Drawn) -> bool:
    members = _members(fold, source)
    return bool(members) and all(member.args[1] is fold.args[0] for member in members or ())


def _one_at_a_time(body: Node, source: Drawn) -> Node | None:
    members = _members(body, source) or []
    places = [folded(member.args[1]) for member in members]
    if not members or None in places or len(set(places)) < len(places):
        return None
    singles = {member: stand_in(body.graph) for member in members}
    body = substitute(body, singles)
    for member, single in singles.items():
        body = mean_over(body, Drawn(single, source.entry(member.args[1])))
    return body


def _law_of(node: Node, source: Drawn) -> Distribution | None:
    if _is_member(node, source):
        return source.entry(node.args[1])
    if node.op is indexing.GREATEST:
        return _law_of_greatest(node, source) if _uses_own_member(node, source) else None
    if source.law is not NORMAL:
        return None
    mean = polynomial_mean(node, source, 1)
    gap = Quantity(node) - mean
    return Distribution(NORMAL, (mean, polynomial_mean((gap * gap).node, source, 2)))


def _law_of_greatest(node: Node, source: Drawn) -> Distribution | None:
    """The greatest of independent members lies below a level if each does."""
    over, condition, member = node.args
    if source.law.whole:
        return None
    level = stand_in(node.graph)
    each = _mean((Quantity(level) - member).has_sign(0, 1).node, source)
    below = indexing.PRODUCT(over, condition, each)
    rise = indexing.SUM(over, condition, _rise_of_one(over, condition, each, level))
    law = Law(
        (),
        (),
        density=lambda x, _: Quantity(substitute(rise, {level: x.node})),
        below=lambda x, _: Quantity(substitute(below, {level: x.node})),
        example="",
    )
    return Distribution(law, (atoms.constant(node.graph, 0),))


def _rise_of_one(over: Node, condition: Node, each: Node, level: Node) -> Node:
    """One term of the product rule. It divides by nothing, since a factor may be zero."""
    other = indexing.index("", *over.args)
    counts = TIMES(
        substitute(condition, {over: other}), (Quantity(other) - over).has_sign(-1, 1).node
    )
    rest = indexing.PRODUCT(other, counts, substitute(each, {over: other}))
    return TIMES(slope(each, level) or atoms.zeros_like(each), rest)


def integral_over(body: Node, source: Drawn) -> Node | None:
    """The integral, or the sum, over the law's support, if it has a closed form."""
    body = simplified(_within_support(body, source), source.dependence)
    return closed_mean(TIMES(body, reciprocal(source.formula(source.x).node)), source)
