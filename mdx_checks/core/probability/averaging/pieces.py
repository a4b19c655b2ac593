"""The mean of a function that is constant between its jumps, from the distribution function."""

from functools import reduce
from itertools import pairwise

from mdx_checks.core.graph.node import Node, reachable
from mdx_checks.core.operators import atoms
from mdx_checks.core.operators.arithmetic import ADD, TEST
from mdx_checks.core.operators.elementwise import FLOOR
from mdx_checks.core.operators.substitution import substitute
from mdx_checks.core.probability.algebra.degrees import Dependence
from mdx_checks.core.probability.algebra.quantity import Quantity
from mdx_checks.core.probability.algebra.roots import NoRootsError, crossings
from mdx_checks.core.probability.averaging.drawn import Drawn, stand_in
from mdx_checks.core.probability.laws.law_operators import OR_ELSE, SETTLED

# Sorting takes nodes in proportion to the square of this.
_MOST_CUTS = 10


def _tests(body: Node, dependence: Dependence) -> list[Node]:
    return [node for node in reachable([body]) if node.op is TEST and dependence.varies(node)]


def is_stepwise(body: Node, source: Drawn) -> bool:
    tests = _tests(body, source.dependence)
    without = substitute(body, {test: stand_in(body.graph, test.shape) for test in tests})
    return bool(tests) and not source.dependence.varies(without)


def _cuts(body: Node, source: Drawn) -> list[Quantity] | None:
    zero = Quantity(atoms.constant(body.graph, 0))
    try:
        found = [
            at.node
            for test in _tests(body, source.dependence)
            for at in crossings(test.args[0], zero, source.x, source.dependence)
        ]
    except NoRootsError:
        return None
    if any(not at.indices <= body.indices for at in found):
        return None
    cuts = [Quantity(OR_ELSE(at, zero.node)) for at in dict.fromkeys(found)]
    if source.law.whole:
        cuts = [cut.apply(FLOOR) - back for cut in cuts for back in (1, 0)]
    return cuts if 0 < len(cuts) <= _MOST_CUTS else None


def _ordered(a: Quantity, b: Quantity) -> tuple[Quantity, Quantity]:
    swapped = (a - b).has_sign(1).apply(SETTLED)
    return swapped.choose(b, a), swapped.choose(a, b)


def stepwise_mean(body: Node, source: Drawn) -> Node | None:
    cuts = _cuts(body, source) if source.general().law.below else None
    if cuts is None:
        return None
    whole, (low, high) = source.law.whole, source.distribution.ends
    for last in range(1, len(cuts)):
        for k in range(last, 0, -1):
            cuts[k - 1], cuts[k] = _ordered(cuts[k - 1], cuts[k])
    if low:
        low = low - int(whole)
        cuts = [_ordered(cut, low)[1] for cut in cuts]
    if high:
        cuts = [_ordered(cut, high)[0] for cut in cuts]
    ends = [low or cuts[0] - 2, *cuts, high or cuts[-1] + 2]
    below = [cuts[0].of(0), *map(source.below, cuts), cuts[0].of(1)]
    terms = []
    for (start, end), (before, upto) in zip(pairwise(ends), pairwise(below), strict=True):
        inside = end if whole else (start + end) / 2
        value = substitute(body, {source.x: SETTLED(inside.node)})
        # In an empty piece the body may be undefined.
        terms.append((end - start).has_sign(1).apply(SETTLED).choose((upto - before) * value).node)
    return reduce(ADD, terms)
