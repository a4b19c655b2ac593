"""Make a counterexample small enough to check by hand."""

import numpy as np

from mdx_checks.core.graph.program import Run
from mdx_checks.core.graph.relation import STRICT, Relation
from mdx_checks.core.judging.confirm import REFUTING, Observation, examine
from mdx_checks.core.judging.counterexamples import visible_symbols
from mdx_checks.core.judging.exhibits import exhibits_of
from mdx_checks.core.numeric.backend import Array
from mdx_checks.core.numeric.doubles import DOUBLES
from mdx_checks.core.sampling import draws, size_choices
from mdx_checks.core.sampling.domain import Domain
from mdx_checks.core.sampling.equations import Effort
from mdx_checks.core.sampling.measure import worst


def shrink(domain: Domain, seen: Observation) -> Observation:
    """The smallest sizes first, then the simplest numbers."""
    relation, limit = (
        seen.relation,
        sum(seen.sample.size.letters[x.name] for x in domain.letters),
    )
    symbols = visible_symbols(domain, relation)
    columns = [x for exhibit in exhibits_of(domain, relation) for x in exhibit.columns]
    roots = [*relation.nodes, *symbols, *columns]
    smallest = size_choices.smallest(domain.letters, domain.rules, domain.seed)
    choices = [x for x in smallest if sum(x.values()) < limit]
    if relation.sign in "≺⪯":
        # A matrix of one entry would show nothing of the Loewner order.
        choices = [x for x in smallest if min(x.values(), default=0) > 1][:2] + choices
    for size in [
        *domain.extents(choices[-3:] if domain.is_searched else choices),
        seen.sample.size,
    ]:
        if relation.clashes(size):
            continue
        sample = domain.settle(
            size, draws.draw_small(domain.inputs, size, domain.seed), effort=Effort.QUICK
        )
        run, usable = domain.evaluate(sample, roots)
        least = worst(relation, run, len(usable))
        failing = np.flatnonzero(
            usable & (least <= 0 if relation.sign in STRICT else least < -1e-9)
        )
        if relation.truncated and not len(failing):
            # Doubles know no limits, so balls must try the plainest points.
            failing = (
                np.flatnonzero(usable & np.isnan(least))
                if "{}" not in relation.failure
                else failing
            )
        if len(failing):
            ugliness = sum(
                _ugliness(run.values[node], len(usable))
                for node in dict.fromkeys(roots)
                if node in run.varying
            )
            ugliness += 200 * _lacks_a_witness(relation, run, len(usable))
            for row in failing[
                np.argsort((ugliness + 100 * ~sample.counted)[failing], kind="stable")[:2]
            ]:
                found = examine(domain, sample.take([row]), [relation], shown=symbols)[0][0]
                if found.truth in REFUTING:
                    return found
    found = examine(domain, seen.sample, [relation], shown=symbols)[0][0]
    return found if found.truth in REFUTING else seen


def _lacks_a_witness(relation: Relation, run: Run, points: int) -> Array:
    """Against the Loewner order, where the sides merely differ by an unsymmetric matrix."""
    if relation.sign not in "≺⪯":
        return np.zeros(points, bool)
    gap = run.values[relation.right] - run.values[relation.left]
    lowest = DOUBLES.eigenvalues(gap + gap.conj().swapaxes(-1, -2))[..., 0, 0]
    return np.resize(lowest.reshape(len(lowest), -1).min(axis=1) > -1e-9, points)


def _ugliness(array: Array, points: int) -> Array:
    """Small positive whole numbers are best; a zero shows little; fractions are hard to follow."""
    x = np.abs(np.nan_to_num(array))
    score = np.minimum(x, 20) + 1.5 * (x == 0) + 0.5 * (array.real < 0)
    score += 3 * (np.abs(x - np.rint(x)) > 1e-9) + 30 * (np.abs(20 * x - np.rint(20 * x)) > 1e-7)
    total: Array = score.reshape(len(score), -1).mean(axis=1) + np.zeros(points)
    return total
