"""A strict inequality can fail at a single point, where its sides touch. Solve for that point."""

from dataclasses import replace

import numpy as np

from mdx_checks.core.graph.program import Extents
from mdx_checks.core.graph.relation import Relation
from mdx_checks.core.judging.confirm import REFUTING, Observation, examine
from mdx_checks.core.sampling.domain import Domain, Sample
from mdx_checks.core.sampling.draws import noise
from mdx_checks.core.sampling.equations import Effort, is_smooth
from mdx_checks.core.sampling.measure import Truth
from mdx_checks.model.diagnostics import MathError

# How far to either side to look. Meeting the equations again takes back most of a step.
_STEP, _STEP_UNDER_EQUATIONS = 1e-4, 1e-2


def find_touching(
    domain: Domain, relation: Relation, sizes: list[Extents]
) -> tuple[Observation | None, MathError | None]:
    equality = replace(relation, sign="=")
    whole = relation.sign == "≠" or relation.left.is_scalar
    if not whole or domain.optimisers or not domain.inputs or not is_smooth(equality):
        return None, None
    relations = [*domain.relations, equality]
    touching = Domain(domain.assumptions, relations, [], domain.seed, domain.budget)
    for turn, size in enumerate(sizes):
        sample = touching.settle(size, touching.draw(size, turn), turn, effort=Effort.PATIENT)
        rows = np.flatnonzero(touching.evaluate(sample, [])[1])[:4]
        if not len(rows):
            continue
        sample = sample.take(rows)
        # Where the sides only graze, the solver gets half the digits; rounding finds the rest.
        digits = {node: np.round(x, 4) for node, x in sample.point.items()}
        rounded = domain.settle(size, digits, turn=None)._replace(decimal=True)
        for found in examine(touching, sample, [relation]) + examine(domain, rounded, [relation]):
            if found[0].truth in REFUTING:
                return found[0], None
        first = domain.settle(size, sample.take([0]).point, turn=None)
        if domain.evaluate(rounded, [])[1][0] and _grazes(domain, first, relation):
            message = "the two sides come too close to be told apart from equal"
            return None, MathError(
                "undecided", message, None, "if they can be equal, use `\\le` or `\\ge`"
            )
    return None, None


def _grazes(domain: Domain, sample: Sample, relation: Relation) -> bool:
    """Whether the gap is far smaller here than a little to either side."""
    around = sample.take([0, 0, 0])
    step = _STEP_UNDER_EQUATIONS if domain.is_searched else _STEP
    steps = step * np.array([0, 1, -1])[:, None, None]
    moved = {
        node: x * (1 + steps * noise(0, slot, x.shape[1:]) * (not node.param.choices))
        for slot, (node, x) in enumerate(around.point.items())
    }
    # Off the hypotheses, the gap would have a slope.
    beside = (
        domain.settle(sample.size, moved, 0) if domain.is_searched else around._replace(point=moved)
    )
    gaps = []
    for (seen,) in examine(domain, beside, [relation]):
        if seen.truth != Truth.TRUE:
            return False
        values = seen.run.values
        difference = values[relation.right] - values[relation.left]
        gaps.append(abs(difference[seen.at[0] % len(difference)]).sum())
    return bool(gaps[0] * 1000 < gaps[1] and gaps[0] * 1000 < gaps[2])
