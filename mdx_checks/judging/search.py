"""Random points rarely meet the narrow place where an inequality fails, so go and look for it."""

from collections.abc import Iterator

import numpy as np

from mdx_checks.graph.node import Node
from mdx_checks.graph.relation import Relation
from mdx_checks.numeric.backend import Array
from mdx_checks.numeric.doubles import largest
from mdx_checks.operators.arithmetic import ADD, NEGATE
from mdx_checks.sampling.domain import Domain, Sample
from mdx_checks.sampling.draws import noise
from mdx_checks.sampling.measure import margin
from mdx_checks.sampling.system import flatten, magnitudes, unflatten

_ROUNDS = 14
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
            x for x in domain.inputs if not x.param.choices and x.param.role != "optimum"
        ]

    def scores(self, sample: Sample) -> Array:
        """The margin relative to the terms, and the plain margin: each has flat spots."""
        points = len(sample.usable)
        run, usable = self.domain.evaluate(sample, self.relation.nodes)
        gap = np.fmin.reduce(margin(self.relation, run, points).gap, axis=1)
        weight = sum(
            np.fmax.reduce(largest(x).reshape(len(x), -1), axis=1)
            for x in map(run.values.__getitem__, self.terms)
        )
        scores = np.stack([gap / (weight + 1e-300), gap])
        return np.where(usable & np.isfinite(scores), scores, np.inf)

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
        if self.domain.is_searched:
            return self._wander(start, kinds, current)
        return self._descend(start, kinds, current)

    def _moved(self, start: Sample, x: Array) -> Sample:
        """`x` is (chains, tries, unknowns)."""
        spread = start.take(np.repeat(np.arange(len(x)), x.shape[1]))
        return spread._replace(
            point=unflatten(spread.point, self.moving, x.reshape(-1, x.shape[2]))
        )

    def _score(self, sample: Sample, kinds: Array) -> Array:
        scores = self.scores(sample).reshape(2, len(kinds), -1)
        picked: Array = scores[kinds, np.arange(len(kinds))]
        return picked

    def _descend(self, start: Sample, kinds: Array, current: Array) -> Sample:
        """Along the slope, and along the way travelled in the last two steps."""
        x = flatten(start.point, self.moving)
        trail, chains, unit = [x, x], np.arange(len(x)), np.eye(x.shape[1])
        for _ in range(_ROUNDS):
            reach = magnitudes(unflatten(start.point, self.moving, x), self.moving) + 1e-3
            nudged = self._score(
                self._moved(start, x[:, None] + 1e-6 * reach[:, None] * unit), kinds
            )
            slope = np.nan_to_num(nudged - current[:, None], posinf=0, neginf=0)
            downhill = -reach * slope / (np.abs(slope).max(axis=1, keepdims=True) + 1e-300)
            steps = np.concatenate(
                [
                    _STRIDES[:, None] * downhill[:, None],
                    4 * _STRIDES[:4, None] * (x - trail[-2])[:, None],
                ],
                axis=1,
            )
            tried = np.clip(x[:, None] + steps, -1e6, 1e6)
            scores = self._score(self._moved(start, tried), kinds)
            best = scores.argmin(axis=1)
            better = scores[chains, best] < current - 1e-3 * np.abs(current) * (
                kinds == 1
            ) - 1e-7 * (kinds == 0)
            trail.append(x)
            x = np.where(better[:, None], tried[chains, best], x)
            current = np.where(better, scores[chains, best], current)
            if not better.any() or (current[kinds == 0] < -1e-6).any():
                break
        return self._moved(start, x[:, None])

    def _wander(self, start: Sample, kinds: Array, current: Array) -> Sample:
        """Where equations tie the points down: jump at random, and solve again."""
        domain, tries, chains = self.domain, 5, np.arange(len(kinds))
        for round_ in range(6):
            x = flatten(start.point, self.moving)
            reach = magnitudes(start.point, self.moving) + 1e-3
            jumps = (
                noise(domain.seed, 200 + round_, (len(x), tries, x.shape[1]))
                * _STRIDES[:tries, None]
            )
            jumps[:, -1] = 0
            tried = domain.settle(
                start.size, self._moved(start, x[:, None] + reach[:, None] * jumps).point, round_
            )
            scores = self._score(tried, kinds)
            start, current = tried.take(chains * tries + scores.argmin(axis=1)), scores.min(axis=1)
            if (current[kinds == 0] < -1e-6).any():
                break
        return start
