"""Random points rarely meet the narrow place where an inequality fails, so go and look for it."""

from collections.abc import Iterator

import numpy as np

from mdx_checks.core.graph.node import Node
from mdx_checks.core.graph.relation import Relation
from mdx_checks.core.judging.evidence import Passed
from mdx_checks.core.numeric.backend import Array
from mdx_checks.core.numeric.doubles import largest
from mdx_checks.core.operators.arithmetic import ADD, NEGATE
from mdx_checks.core.sampling.domain import Domain, Sample
from mdx_checks.core.sampling.draws import ORDINARY
from mdx_checks.core.sampling.equations import CLEARANCE
from mdx_checks.core.sampling.measure import margin, per_point
from mdx_checks.core.sampling.system import flatten, magnitudes, unflatten

_ROUNDS = 14
# A slope costs an evaluation for each unknown, so a descent is only for small, cheap samples.
_MOST_WORK, _MOST_UNKNOWNS = 20_000, 80
_STRIDES = np.array([2, 0.8, 0.3, 0.1, 0.03, 0.01, 0.002, 0.0003])


def _terms(node: Node) -> Iterator[Node]:
    pending = [node]
    while pending:
        node = pending.pop()
        if node.op in (ADD, NEGATE):
            pending += node.args
        else:
            yield node


class Search:
    def __init__(self, domain: Domain, relation: Relation) -> None:
        self.domain, self.relation = domain, relation
        self.terms = list(dict.fromkeys([*_terms(relation.left), *_terms(relation.right)]))
        self.moving = [
            x
            for x in domain.inputs
            if not x.param.choices and x.param.role != "optimum" and x.param is not CLEARANCE
        ]

    def scores(self, sample: Sample, screened: bool = True) -> Array:
        """The margin relative to the terms, and the plain margin: each has flat spots."""
        points = len(sample.usable)
        run, usable = self.domain.evaluate(sample, self.relation.nodes)
        gap = per_point(np.fmin, margin(self.relation, run, points).gap)
        weight = sum(per_point(np.fmax, largest(run.values[term])) for term in self.terms)
        scores = np.array([gap / (weight + 1e-300), gap])
        return np.where((usable | (not screened)) & np.isfinite(scores), scores, np.inf)

    def promising(self, passed: list[Passed]) -> list[Sample]:
        """Where to descend: the largest sizes that are cheap, and those nearest to failing."""
        if not self.moving or self.relation.sign == "≠":
            return []
        samples = [x.sample for x in passed if x.rows.any() and x.work < _MOST_WORK]
        most = _MOST_UNKNOWNS // (2 if self.domain.is_searched else 1)
        small = [x for x in samples if sum(array[0].size for array in x.point.values()) <= most]
        if len(small) <= 2:
            return small or samples[:1]

        def least_margin(sample: Sample) -> float:
            return (
                float(self.scores(sample)[0, :ORDINARY].min())
                - self.domain.is_above_one(sample.size) / 2
            )

        return [min(small[:-1], key=least_margin), small[-1]]

    def lowest(self, sample: Sample) -> Sample:
        """Descend from the points with the least margin."""
        scores = self.scores(sample)
        chains = 3 if len(sample.usable) < 64 else 6
        # Points that are level already, such as zero, would only stay where they are.
        ranked = np.argsort(np.where(np.abs(scores[0]) < 1e-9, np.inf, scores), axis=1)
        rows = np.concatenate([ranked[0, :chains], [0, 1], ranked[1, : chains - 1]]) % len(
            sample.usable
        )
        kinds = (np.arange(len(rows)) >= chains + 2).astype(int)
        start, current = sample.take(rows), scores[kinds, rows]
        return self._descend(start, kinds, current)

    def _moved(self, start: Sample, x: Array) -> Sample:
        """`x` is (chains, tries, unknowns)."""
        fixed = {node: array for node, array in start.point.items() if node not in self.moving}
        spread = start._replace(point=fixed).take(np.arange(len(x)).repeat(x.shape[1]))
        moved = unflatten(start.point, self.moving, x.reshape(-1, x.shape[2]))
        return spread._replace(point=moved | spread.point)

    def _score(self, sample: Sample, kinds: Array, screened: bool = True) -> Array:
        scores = self.scores(sample, screened).reshape(2, len(kinds), -1)
        picked: Array = scores[kinds, np.arange(len(kinds))]
        return picked

    def _descend(self, best: Sample, kinds: Array, current: Array) -> Sample:
        """Step downhill and along the way lately travelled, then back onto the hypotheses."""
        domain = self.domain
        chains, x = np.arange(len(kinds)), flatten(best.point, self.moving)
        trail, unit = [x, x], np.eye(x.shape[1])
        clearances = {x: 0 * best.point[x] + 1e-6 for x in domain.inputs if x.param is CLEARANCE}
        best = best._replace(point=best.point | clearances)
        for _ in range(_ROUNDS // 2 if domain.is_searched else _ROUNDS):
            reach = magnitudes(best.point, self.moving) + 1e-3
            nudged = self._moved(best, x[:, None] + 1e-6 * reach[:, None] * unit)
            slope = self._score(nudged, kinds, screened=False) - current[:, None]
            slope[~np.isfinite(slope)] = 0
            downhill = -reach * slope / (np.abs(slope).max(axis=1, keepdims=True) + 1e-300)
            onward = 4 * _STRIDES[:4, None] * (x - trail[-2])[:, None]
            steps = np.concatenate([_STRIDES[:, None] * downhill[:, None], onward], axis=1)
            steps = steps[:, ::2] if domain.is_searched else steps
            steps[:, -1] = 0
            tried = self._moved(best, np.clip(x[:, None] + steps, -1e6, 1e6))
            if domain.is_searched:
                tried = domain.settle(best.size, tried.point, turn=None)
            scores = self._score(tried, kinds)
            best, lowest = (
                tried.take(chains * steps.shape[1] + scores.argmin(axis=1)),
                scores.min(axis=1),
            )
            # Creeping towards zero from above is what a true inequality does.
            gaining = lowest < current - 0.01 * np.abs(current) - 1e-7 * (kinds == 0)
            trail.append(x)
            x, current = flatten(best.point, self.moving), lowest
            if not gaining[kinds == 0].any() and not (gaining & (current > 1e-3)).any():
                break
            if (current[kinds == 0] < -1e-6).any():
                break
        return best
