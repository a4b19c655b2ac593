"""Places that random points miss, and where an inequality or a piecewise formula may yet fail."""

from collections.abc import Iterator, Sequence

import numpy as np

from mdx_checks.core.graph.node import Node, depending_on, reachable
from mdx_checks.core.graph.program import Extents
from mdx_checks.core.graph.relation import STRICT, Relation
from mdx_checks.core.judging.confirm import REFUTING, Observation, examine
from mdx_checks.core.judging.traits import is_arithmetical
from mdx_checks.core.operators import atoms
from mdx_checks.core.operators.arithmetic import CHOOSE, TEST, shift, subtract
from mdx_checks.core.operators.elementwise import ABS, FLOOR
from mdx_checks.core.operators.indexing import PICK
from mdx_checks.core.operators.substitution import substitute
from mdx_checks.core.sampling import draws
from mdx_checks.core.sampling.domain import Domain, Sample
from mdx_checks.core.sampling.equations import Effort
from mdx_checks.core.sampling.measure import is_noise, worst
from mdx_checks.core.sampling.whole_grid import Space, screened

# Doubles are at their worst at an edge. So only a clear failure is a suspect, and only a few are.
_CLEAR, _SUSPECTS = 1e-9, 4
# Balls look at this many of the whole numbers whose remainders are past the reach of doubles.
_TOO_LARGE = 24
# The switches of one formula that are solved for, and how far beside one its two pieces are tried.
_SWITCHES, _BESIDE = 6, 1e-7


def edge_suspects(domain: Domain, relation: Relation, size: Extents) -> Sample:
    """Near the ends of ranges, nearly singular, or with a few symbols of another magnitude."""
    start = draws.edges(domain.inputs, size, domain.seed, moderate=domain.is_searched)
    sample = domain.settle(size, start, turn=None, effort=Effort.QUICK, keep_small=True)
    return _failing(domain, relation, sample)


def whole_step_suspects(
    domain: Domain, relation: Relation, sample: Sample, named: Sequence[float]
) -> Iterator[Sample]:
    """Each whole input at one value after another, since no solver finds where it switches."""
    wholes = [x for x in domain.inputs if x.param.choices == atoms.WHOLE_STEPS]
    for node in wholes[:_SWITCHES] if named and not domain.is_searched else ():
        swept = draws.swept(sample.point, node, named)
        yield _failing(domain, relation, domain.settle(sample.size, swept, turn=None))


def _failing(domain: Domain, relation: Relation, sample: Sample) -> Sample:
    run, usable = domain.evaluate(sample, relation.nodes)
    failing = usable & (worst(relation, run, len(usable)) < -_CLEAR)
    if failing.any():
        failing &= ~is_noise(relation, run, len(usable))
    return sample.take(np.flatnonzero(failing)[:_SUSPECTS])


def whole_number_suspects(
    domain: Domain, relation: Relation, sample: Sample, named: Sequence[float]
) -> Iterator[dict[str, int]]:
    """The smallest counts at which it seems to fail, of all the small ones."""
    counts = [letter for letter in domain.letters if not letter.axis]
    has_sums = any(node.indices for node in relation.operands)
    is_exact = is_arithmetical(relation)
    if not counts or domain.is_searched or (has_sums and relation.sign == "=" and not is_exact):
        return
    space = Space(counts, domain.rules, domain.screened, domain.seed, domain.budget, named)
    grid = screened(space, sample.size, sample.point, relation.nodes, dense=relation.sign == "≠")
    if grid is None:
        return
    least = worst(relation, grid.run, len(grid.usable))
    failing = least <= 0 if relation.sign in STRICT else least < -_CLEAR
    failing &= ~is_noise(relation, grid.run, len(least))
    yield from map(grid.letters, np.flatnonzero(failing & grid.usable)[:_SUSPECTS])
    if is_exact and not domain.inputs:
        yield from map(grid.letters, np.flatnonzero(np.isnan(least) & grid.usable)[:_TOO_LARGE])


def _is_maximum(node: Node) -> bool:
    """Its two pieces agree where it switches."""
    if node.op is not CHOOSE or node.args[0].op is not TEST:
        return False
    gap = node.args[0].args[0]
    return gap.args[:1] == node.args[1:2] and gap is subtract(*node.args[1:])


def _whole_of(gap: Node) -> Node:
    """To solve for zero at every index of a recipe's ingredient is to make all of it zero."""
    if gap.op is PICK and gap.indices and gap.args[0].op is atoms.INPUT:
        whole = gap.args[0]
        return whole if whole.param.role == "raw" and whole.is_column else gap
    return gap


def _switches(domain: Domain, relation: Relation) -> list[Node]:
    """What is zero where the formula jumps, unless the awkward points reach that anyway."""
    inputs = [x for x in domain.inputs if not x.param.choices]
    varying = depending_on([*inputs, *domain.graph.recipes], relation.operands)
    seamless = {x.args[0] for x in relation.operands if _is_maximum(x)}
    found: dict[Node, None] = {}
    for node in relation.operands:
        if node.op in (TEST, FLOOR) and node in varying and node not in seamless:
            gap = node.args[0].args[0] if node.args[0].op is ABS else node.args[0]
            parts = reachable([gap])
            has_slope = all(part.op.smoothness != "stepwise" for part in parts if part in varying)
            if has_slope and not gap.complex and _whole_of(gap) not in inputs:
                found[shift(gap, -1) if node.op is FLOOR else gap] = None
    return list(found)[:_SWITCHES]


def _at_zero(domain: Domain, relation: Relation, size: Extents, gap: Node) -> tuple[Domain, Sample]:
    """The domain in which `gap` is zero, and up to two points of it."""
    switch = Relation("=", gap, atoms.zeros_like(gap), relation.place)
    hypotheses, roots = [*domain.relations, switch], list(relation.nodes)
    there = Domain(domain.assumptions, hypotheses, roots, domain.seed, domain.budget)
    start = draws.take(there.draw(size, 0), range(draws.ORDINARY))
    solved = there.settle(size, start, effort=Effort.THOROUGH)
    return there, solved.take(np.flatnonzero(there.evaluate(solved, [])[1])[:2])


def failure_at_a_switch(domain: Domain, relation: Relation, size: Extents) -> Observation | None:
    """Solve for each place where a piecewise formula switches, and look there and just beside."""
    for gap in _switches(domain, relation) if not domain.optimisers else ():
        there, solved = _at_zero(domain, relation, size, gap)
        if gap.indices and not len(solved.usable):
            # Values that must differ cannot all be at the switch, but one of them can.
            first = substitute(gap, {index: index.args[0] for index in gap.indices})
            there, solved = _at_zero(domain, relation, size, first)
        if not len(solved.usable):
            continue
        found = examine(there, solved, [relation])
        beside = draws.beside(solved.point, _BESIDE, domain.seed)
        near = domain.settle(size, beside, turn=None)
        run, usable = domain.evaluate(near, relation.nodes)
        failing = np.flatnonzero(usable & (worst(relation, run, len(usable)) < -_CLEAR))
        found += examine(domain, near.take(failing[:1]), [relation]) if len(failing) else []
        for (seen,) in found:
            if seen.truth in REFUTING:
                return seen
    return None
