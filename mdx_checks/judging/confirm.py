"""The last word on a point: ball arithmetic, at as many bits as its magnitudes call for."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mdx_checks import limits
from mdx_checks.graph.node import Node
from mdx_checks.graph.program import Run
from mdx_checks.graph.relation import Relation
from mdx_checks.numeric.backend import Array
from mdx_checks.numeric.balls import Balls, log2_size
from mdx_checks.operators.atoms import INPUT
from mdx_checks.sampling.domain import Domain, Sample
from mdx_checks.sampling.measure import Truth, decide

_FIRST_BITS = 256
_SEARCHED_BITS = 2048
REFUTING = (Truth.FALSE, Truth.EQUAL)
CONFIRMING = (Truth.TRUE, Truth.TIE)


class Finding(NamedTuple):
    """What one relation is at one point. `at` indexes that point and its worst free indices."""

    truth: Truth
    relation: Relation
    sample: Sample
    run: Run
    at: tuple[int, ...]
    decimal: bool = False


def roots_of(relations: list[Relation]) -> list[Node]:
    return [node for relation in relations for node in relation.nodes]


def examine(
    domain: Domain,
    sample: Sample,
    relations: list[Relation],
    *,
    shown: Sequence[Node] = (),
    decimal: bool = False,
    bits: int = _FIRST_BITS,
) -> list[list[Finding]]:
    """For each point, a finding for each relation."""
    points = len(sample.usable)
    with Balls(bits).working() as balls:
        run, met = domain.evaluate_exactly(sample, [*roots_of(relations), *shown], balls, decimal)
        truths = [decide(relation, run, points) for relation in relations]
        spreads = _spreads(run, sample)
    most = _SEARCHED_BITS if domain.is_searched else limits.BITS
    results = []
    for row in range(points):
        found = [
            _finding(x, truth, row, sample, run)._replace(decimal=decimal)
            for x, truth in zip(relations, truths, strict=True)
        ]
        kinds = {finding.truth for finding in found}
        # Calling two sides equal takes room for the cube of the smallest magnitude in play.
        needed = 160 + 3 * spreads[row]
        needed = max(needed * 3, 1024) if Truth.EQUAL in kinds else needed
        if met[row] == Truth.UNSURE or (Truth.UNSURE in kinds and met[row] >= Truth.TIE):
            needed = max(needed, 2 * bits)
        if bits < needed <= most and met[row] >= Truth.UNSURE:
            more = 2 ** math.ceil(math.log2(needed))
            found = examine(
                domain, sample.take([row]), relations, shown=shown, decimal=decimal, bits=more
            )[0]
        elif met[row] < Truth.TIE:
            found = [finding._replace(truth=Truth.UNDEFINED) for finding in found]
        elif needed > bits:
            doubtful = (Truth.TIE, Truth.EQUAL)
            found = [x._replace(truth=Truth.UNSURE) if x.truth in doubtful else x for x in found]
        results.append(found)
    return results


def _finding(relation: Relation, truths: Array, row: int, sample: Sample, run: Run) -> Finding:
    """A claim needs to hold only at the indices where it is defined."""
    own = np.where(truths[row] == Truth.UNDEFINED, Truth.EXEMPT, truths[row])
    at = np.unravel_index(own.argmin(), own.shape)
    truth = Truth(own[at])
    truth = Truth.UNDEFINED if truth == Truth.EXEMPT else truth
    return Finding(
        truth,
        relation,
        sample.take([row]) if truth in REFUTING else sample,
        run,
        (row, *map(int, at)),
    )


def _spreads(run: Run, sample: Sample) -> list[float]:
    """For each point, how many binary digits from 1 its most extreme number lies."""
    points = len(sample.usable)
    spreads = np.zeros(points)
    for array in sample.point.values():
        exponents = np.abs(np.frexp(np.nan_to_num(array))[1])
        spreads = np.maximum(spreads, exponents.reshape(points, -1).max(axis=1))
    varying: set[Node] = set()
    for node, array in run.values.items():
        if node.op is INPUT or not varying.isdisjoint(node.args):
            varying.add(node)
        if node.op.grows or (node not in varying and array.size == 1):
            extremes = [
                max(
                    (abs(log2_size(x)) for x in row.flat if x.is_finite() and not x.contains(0)),
                    default=0.0,
                )
                for row in array
            ]
            spreads = np.maximum(spreads, extremes)
    return [float(spread) for spread in spreads]
