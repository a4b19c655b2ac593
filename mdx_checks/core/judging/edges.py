"""Places that random points miss, and where an inequality or a piecewise formula may yet fail."""

from collections.abc import Iterator

import numpy as np

from mdx_checks.core.graph import dims
from mdx_checks.core.graph.node import Node, depending_on, reachable
from mdx_checks.core.graph.program import Extents, Program
from mdx_checks.core.graph.relation import STRICT, Relation
from mdx_checks.core.judging.confirm import REFUTING, Observation, examine
from mdx_checks.core.judging.traits import is_noise
from mdx_checks.core.numeric.doubles import DOUBLES
from mdx_checks.core.operators import atoms
from mdx_checks.core.operators.arithmetic import CHOOSE, TEST, shift, subtract
from mdx_checks.core.operators.elementwise import ABS, FLOOR
from mdx_checks.core.sampling import draws, size_choices
from mdx_checks.core.sampling.domain import Domain, Sample
from mdx_checks.core.sampling.equations import Effort
from mdx_checks.core.sampling.measure import is_met, worst

# Doubles are at their worst at an edge. So only a clear failure is a suspect, and only a few are.
_CLEAR, _SUSPECTS = 1e-9, 4
# How many choices of whole numbers are tried at once. With a sum over them, each costs far more.
# A `≠` fails at single points, and gets the most.
_GRID, _GRID_FOR_UNEQUAL, _GRID_WITH_SUMS = 4096, 32_768, 400
_HIGHEST, _HIGHEST_WITH_SUMS = 2000, 100
# The switches of one formula that are solved for, and how far beside one its two pieces are tried.
_SWITCHES, _BESIDE = 6, 1e-7


def edge_suspects(domain: Domain, relation: Relation, size: Extents) -> Sample:
    """Near the ends of ranges, nearly singular, or with a few symbols of another magnitude."""
    start = draws.edges(domain.inputs, size, domain.seed, moderate=domain.is_searched)
    sample = domain.settle(size, start, turn=None, effort=Effort.QUICK, keep_small=True)
    run, usable = domain.evaluate(sample, relation.nodes)
    failing = usable & (worst(relation, run, len(usable)) < -_CLEAR)
    if failing.any():
        failing &= ~is_noise(relation, run, len(usable))
    return sample.take(np.flatnonzero(failing)[:_SUSPECTS])


def whole_number_suspects(
    domain: Domain, relation: Relation, sample: Sample
) -> Iterator[dict[str, int]]:
    """The smallest counts at which it seems to fail, of all the small ones."""
    counts = [letter for letter in domain.letters if not letter.axis]
    nodes = domain.program(relation.nodes).nodes
    has_sums = any(node.indices for node in nodes)
    if not counts or domain.is_searched or (has_sums and relation.sign == "="):
        return
    grid, highest = (_GRID_WITH_SUMS, _HIGHEST_WITH_SUMS) if has_sums else (_GRID, _HIGHEST)
    grid = _GRID_FOR_UNEQUAL if relation.sign == "≠" and not has_sums else grid
    side = min(round(grid ** (1 / len(counts))), highest)
    if side < 3:
        return
    places = np.indices((side,) * len(counts)).reshape(len(counts), -1)
    letters = {name: np.full(places.shape[1], n) for name, n in sample.size.letters.items()}
    for letter, place in zip(counts, places, strict=True):
        letters[letter.name] = place - side // 2 if letter.signed else place + 1
    allowed = np.ones(places.shape[1], bool) & size_choices.allows_each(domain.rules, letters)
    letters = {name: values[allowed] for name, values in letters.items()}
    points = int(allowed.sum())
    if not points:
        return
    resolve = domain.graph.sizes.resolve
    sizes = {
        node: (np.zeros(points) + dims.evaluate(resolve(node.param), letters))[:, None, None]
        for node in nodes
        if node.op is atoms.SIZE
    }
    point = draws.take(sample.point, np.arange(points) % len(sample.usable)) | sizes
    program = Program(domain.graph, [*domain.required, *relation.nodes], given=sizes)
    run = program.run(DOUBLES, sample.size, point, domain.budget)
    least = worst(relation, run, points)
    failing = least <= 0 if relation.sign in STRICT else least < -_CLEAR
    for hypothesis in domain.screened:
        failing &= is_met(hypothesis, run, points)
    rows = np.flatnonzero(failing & ~is_noise(relation, run, points))
    totals = sum(np.abs(letters[letter.name][rows]) for letter in counts)
    for row in rows[np.argsort(totals, kind="stable")[:2]]:
        yield {letter.name: int(letters[letter.name][row]) for letter in domain.letters}


def _is_maximum(node: Node) -> bool:
    """Its two pieces agree where it switches."""
    if node.op is not CHOOSE or node.args[0].op is not TEST:
        return False
    gap = node.args[0].args[0]
    return gap.args[:1] == node.args[1:2] and gap is subtract(*node.args[1:])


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
            if has_slope and not gap.complex and gap not in inputs:
                found[shift(gap, -1) if node.op is FLOOR else gap] = None
    return list(found)[:_SWITCHES]


def failure_at_a_switch(domain: Domain, relation: Relation, size: Extents) -> Observation | None:
    """Solve for each place where a piecewise formula switches, and look there and just beside."""
    for gap in _switches(domain, relation) if not domain.optimisers else ():
        switch = Relation("=", gap, atoms.zeros_like(gap), relation.place)
        hypotheses, roots = [*domain.relations, switch], list(relation.nodes)
        there = Domain(domain.assumptions, hypotheses, roots, domain.seed, domain.budget)
        start = draws.take(there.draw(size, 0), range(draws.ORDINARY))
        solved = there.settle(size, start, effort=Effort.THOROUGH)
        rows = np.flatnonzero(there.evaluate(solved, [])[1])[:2]
        if not len(rows):
            continue
        found = examine(there, solved.take(rows), [relation])
        beside = draws.beside(solved.take(rows).point, _BESIDE, domain.seed)
        near = domain.settle(size, beside, turn=None)
        run, usable = domain.evaluate(near, relation.nodes)
        failing = np.flatnonzero(usable & (worst(relation, run, len(usable)) < -_CLEAR))
        found += examine(domain, near.take(failing[:1]), [relation]) if len(failing) else []
        for (seen,) in found:
            if seen.truth in REFUTING:
                return seen
    return None
