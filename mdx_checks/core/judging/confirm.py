"""The last word on a point: ball arithmetic, at as many bits as its magnitudes call for."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mdx_checks.core.analysis.tending import BOUND, LIMIT
from mdx_checks.core.graph.node import Node
from mdx_checks.core.graph.program import Run
from mdx_checks.core.graph.relation import Relation
from mdx_checks.core.numeric.backend import Array
from mdx_checks.core.numeric.balls import Balls, log2_size
from mdx_checks.core.operators.atoms import rational
from mdx_checks.core.sampling.domain import Domain, Sample
from mdx_checks.core.sampling.measure import Truth, decide
from mdx_checks.model import limits

_FIRST_BITS = 256
_SEARCHED_BITS = 2048
_ACCURACIES = (_FIRST_BITS, 768, 3072)
REFUTING = (Truth.FALSE, Truth.EQUAL)
CONFIRMING = (Truth.TRUE, Truth.TIE)


class Observation(NamedTuple):
    """What one relation is at one point. `at` indexes that point and its worst free indices."""

    truth: Truth
    relation: Relation
    sample: Sample
    run: Run
    at: tuple[int, ...]


def roots_of(relations: list[Relation]) -> list[Node]:
    return [node for relation in relations for node in relation.nodes]


def examine(
    domain: Domain,
    sample: Sample,
    relations: list[Relation],
    *,
    shown: Sequence[Node] = (),
    thorough: bool = True,
    bits: int = _FIRST_BITS,
) -> list[list[Observation]]:
    """For each point, an observation of each relation.

    Unless `thorough`, a tie is taken as it is: enough to clear a point that doubles suspected.
    """
    if any(relation.truncated for relation in (*relations, *domain.relations)):
        return _examine_truncated(domain, sample, relations, shown, thorough)
    points = len(sample.usable)
    with Balls(bits).working() as balls:
        run, met = domain.evaluate_exactly(sample, [*roots_of(relations), *shown], balls)
        truths = [decide(relation, run, points) for relation in relations]
        results = [
            [
                _observation(x, truth, row, sample, run)
                for x, truth in zip(relations, truths, strict=True)
            ]
            for row in range(points)
        ]
        kinds = [{seen.truth for seen in found} for found in results]
        delicate = {Truth.EQUAL, Truth.UNSURE} | ({Truth.TIE} if thorough else set())
        # A hypothesis that is met with a tie may be only nearly met.
        has_ties = Truth.TIE in met or any(node.op.jumps for node in run.values)
        hopeless = thorough and all(own == {Truth.UNDEFINED} for own in kinds)
        matters = hopeless or any(
            own & delicate or (has_ties and Truth.FALSE in own) for own in kinds
        )
        spreads = _spreads(run, sample) if matters else [0.0] * points
    most = _SEARCHED_BITS if domain.is_searched else limits.BITS
    again: dict[int, list[int]] = {}
    for row, found in enumerate(results):
        if met[row] < Truth.TIE and met[row] != Truth.UNSURE:
            results[row] = [seen._replace(truth=Truth.UNDEFINED) for seen in found]
            continue
        if hopeless and spreads[row] > 2**24:
            # Not undefined, but too large for any number to hold.
            results[row] = [seen._replace(truth=Truth.UNSURE) for seen in found]
            continue
        # Calling two sides equal takes room for the cube of the smallest magnitude in play.
        needed = 160 + 3 * spreads[row] if kinds[row] & delicate or has_ties else 0
        needed = max(needed * 3, 1024) if Truth.EQUAL in kinds[row] else needed
        if Truth.UNSURE in (met[row], *kinds[row]) and bits < _SEARCHED_BITS:
            needed = max(needed, 2 * bits)
        if bits < needed <= most:
            again.setdefault(2 ** math.ceil(math.log2(needed)), []).append(row)
        elif needed > bits or met[row] == Truth.UNSURE:
            certain = () if has_ties or met[row] == Truth.UNSURE else (Truth.TRUE, Truth.FALSE)
            results[row] = [
                x if x.truth in (*certain, Truth.UNDEFINED) else x._replace(truth=Truth.UNSURE)
                for x in found
            ]
    for more, rows in again.items():
        redone = examine(
            domain,
            sample.take(rows),
            relations,
            shown=shown,
            thorough=thorough,
            bits=more,
        )
        for row, found in zip(rows, redone, strict=True):
            results[row] = found
    return results


def _examine_truncated(
    domain: Domain,
    sample: Sample,
    relations: list[Relation],
    shown: Sequence[Node],
    thorough: bool,
    accuracy: int = 0,
) -> list[list[Observation]]:
    """A remainder may be only an estimate, so a gap must be seen at two accuracies."""
    points, results, again = len(sample.usable), [], []
    with Balls(_ACCURACIES[accuracy]).working() as balls:
        run, met = domain.evaluate_exactly(sample, [*roots_of(relations), *shown], balls)
        truths = {relation: decide(relation, run, points) for relation in relations}
    # Only a limit gains much from the last accuracy, and only a limit can afford it.
    is_last = accuracy + 1 >= len(_ACCURACIES) - any(
        x.op is not LIMIT and x.op is not BOUND for x in run.remainders
    )
    for row in range(points):
        found = [_observation(x, truths[x], row, sample, run) for x in relations]
        for at, seen in enumerate(found):
            failed = any(
                run.remainders[x].failed for x in run.remainders.keys() & seen.relation.truncated
            )
            if met[row] < Truth.TIE and met[row] != Truth.UNSURE:
                found[at] = seen._replace(truth=Truth.UNDEFINED)
            elif met[row] == Truth.UNSURE or (seen.truth == Truth.UNDEFINED and failed):
                found[at] = seen._replace(truth=Truth.UNSURE)
        kinds = {seen.truth for seen in found}
        if (not accuracy and kinds & set(REFUTING)) or (
            Truth.UNSURE in kinds and thorough and not is_last
        ):
            again.append(row)
        results.append(found)
    if again:
        redone = _examine_truncated(
            domain, sample.take(again), relations, shown, thorough, accuracy + 1
        )
        for row, found in zip(again, redone, strict=True):
            # What held stays so: more accuracy is asked only to settle a doubt.
            results[row] = [
                old if old.truth in CONFIRMING and new.truth not in REFUTING else new
                for old, new in zip(results[row], found, strict=True)
            ]
    return results


def _observation(
    relation: Relation, truths: Array, row: int, sample: Sample, run: Run
) -> Observation:
    """A claim needs to hold only at the indices where it is defined."""
    own = [Truth.EXEMPT if x == Truth.UNDEFINED else x for x in truths[row].ravel().tolist()]
    truth = Truth(min(own))
    at = np.unravel_index(own.index(truth), truths.shape[1:])
    truth = Truth.UNDEFINED if truth == Truth.EXEMPT else truth
    return Observation(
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
        exponents = np.abs(np.frexp(array)[1])
        spreads = np.maximum(spreads, exponents.reshape(points, -1).max(axis=1))
    for node, array in run.values.items():
        if number := rational(node):
            spreads = np.maximum(spreads, (number.numerator * number.denominator).bit_length())
        if node.op.saturation:
            operand = run.values[node.args[0]]
            reach = np.nan_to_num(np.abs(run.backend.doubles(operand))).reshape(len(operand), -1)
            spreads = np.maximum(spreads, [node.op.saturation(x) for x in reach.max(axis=1)])
        if node.op.grows or (node not in run.varying and array.size == 1):
            extremes = [
                max(
                    (abs(log2_size(x)) for x in row.flat if x.is_finite() and not x.contains(0)),
                    default=0.0,
                )
                for row in array
            ]
            spreads = np.maximum(spreads, extremes)
    return [float(spread) for spread in spreads]
