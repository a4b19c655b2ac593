"""Try a repaired step in doubles, at the points of the trial that refuted it."""

from collections.abc import Callable, Iterable
from copy import copy
from enum import IntEnum
from functools import cached_property
from math import ceil

import numpy as np

from mdx_checks.core.graph.node import depending_on
from mdx_checks.core.graph.program import Extents, Point, Program, Run
from mdx_checks.core.graph.relation import STRICT, Relation
from mdx_checks.core.judging.evidence import Evidence
from mdx_checks.core.judging.trial import Trial
from mdx_checks.core.numeric.backend import Array
from mdx_checks.core.numeric.doubles import DOUBLES
from mdx_checks.core.operators.atoms import INPUT, is_zero
from mdx_checks.core.sampling import draws, size_choices
from mdx_checks.core.sampling.domain import Sample
from mdx_checks.core.sampling.equations import Effort
from mdx_checks.core.sampling.measure import is_noise, margin, worst

# The points of a first look: fewer if the step holds an integral or the like.
_POINTS, _COSTLY_POINTS = 12, 4
# The sizes of a second look, besides the one at which the step failed.
_SIZES = 3
# A relative gap below the first is rounding, and one above the second is a failure.
_ROUNDING, _PLAIN = 1e-9, 1e-6
# Beside a number this large, a gap may be all rounding.
_HUGE = 1e50

Move = Callable[[Point], Point]


class Prospect(IntEnum):
    FAILS = 0
    # It must be judged in full.
    MAY_HOLD = 1
    # Continuous sides that agree at every point of several sizes need no further search.
    HOLDS = 2


def can_jump(relation: Relation) -> bool:
    """As its symbols vary. A test of sizes alone, as in a binomial coefficient, does not count."""
    symbols = [node for node in relation.operands if node.op is INPUT]
    return any(node.op.jumps for node in depending_on(symbols, relation.operands))


class Screen:
    def __init__(self, trial: Trial, case: Evidence) -> None:
        self.trial, self.domain, self.case = trial, trial.domain, case
        self._samples: dict[Extents, Sample] = {x.size: x for x in trial.samples[::-1]}
        self._programs: dict[Relation, Program] = {}
        self.sample = self._ordinary_points()
        self.clashes = bool(case.relation.clashes(self.sample.size))

    def _ordinary_points(self) -> Sample:
        """If it fails there, at sizes that cannot be mistaken for each other or for 1 or 2."""
        case, domain = self.case, self.domain
        larger = self.trial.above_one or self.trial.choices
        failing = case.clash[1] if case.clash else case.refutation and case.refutation.sample.size
        failing = failing if failing and domain.is_above_one(failing) else larger[0]

        def distinctness(size: Extents) -> tuple[int, int]:
            values = {size.letters[letter.name] for letter in domain.letters} - {-1, 0, 1, 2}
            # With nothing random in a formula, many a wrong edit fits it at small counts.
            return len(values), 0 if domain.inputs else sum(values)

        apart = max((failing, *larger), key=distinctness)
        if apart is not failing and case.relation.sign == "=" and not case.clash:
            sample = self.few_points(apart)
            if len(sample.usable) and not self.holds_at(case.relation, sample):
                return sample
        return self.few_points(failing)

    def _points(self, size: Extents) -> Sample:
        if size not in self._samples:
            domain = self.domain
            sample = domain.sample(size, 0, Effort.QUICK)
            usable = domain.evaluate(sample, [])[1] if domain.screened else sample.usable
            self._samples[size] = sample._replace(usable=usable, counted=sample.counted & usable)
        return self._samples[size]

    def few_points(self, size: Extents) -> Sample:
        sample = self._points(size)
        most = _COSTLY_POINTS if self.case.relation.truncated else _POINTS
        return sample.take(np.flatnonzero(sample.counted)[:most])

    def run(
        self, relation: Relation, sample: Sample, move: Move | None = None
    ) -> tuple[Run, Array]:
        """Also returns which points meet the hypotheses."""
        domain, usable = self.domain, sample.usable
        if move:
            run, usable = domain.evaluate(
                sample._replace(point=sample.point | move(sample.point)), relation.nodes
            )
            return run, usable
        if relation not in self._programs:
            self._programs[relation] = Program(domain.graph, relation.nodes)
        return self._programs[relation].run(
            DOUBLES, sample.size, sample.point, domain.budget
        ), usable

    def holds_at(self, relation: Relation, sample: Sample, move: Move | None = None) -> bool:
        """Most points must pass, since doubles may fail at a few."""
        points = len(sample.usable)
        if relation.clashes(sample.size) or not points:
            return False
        run, usable = self.run(relation, sample, move)
        if is_zero(relation.left) or is_zero(relation.right):
            least = np.fmin.reduce(margin(relation, run, points).gap, axis=1)[usable]
        else:
            least = worst(relation, run, points)[usable]
        failing = np.count_nonzero(least <= (0 if relation.sign in STRICT else -_PLAIN))
        allowed = 1 / 3 if relation.sign == "=" else 0
        passing = np.count_nonzero(least > -_PLAIN)
        return bool(passing and failing <= allowed * passing)

    def mostly_holds(self) -> bool:
        """Whether the step fails only at special points. A solver finds those as often as any."""
        if self.domain.is_searched:
            return self.case.points > 0
        return self.holds_at(self.case.relation, self.sample)

    @cached_property
    def plain_failure(self) -> Run | None:
        """The values at one ordinary point at which doubles see the equation fail."""
        relation, sample = self.case.relation, self.sample
        if relation.sign != "=" or self.clashes:
            return None
        # With the hypotheses, whose symbols are among those that a slip may have lost.
        run, usable = self.domain.evaluate(sample, relation.nodes)
        usable = usable & ~is_noise(relation, run, len(usable))
        failing = np.flatnonzero(usable & (worst(relation, run, len(usable)) < -10 * _PLAIN))
        if not len(failing):
            return self._failure_on_balls() if self.is_blind else None
        # Where all is positive, every root and logarithm can be tried.
        row = draws.POSITIVE if draws.POSITIVE in failing else failing[0]
        run.values = {node: x[row : row + 1] if len(x) > 1 else x for node, x in run.values.items()}
        grown = (x for node, x in run.values.items() if node.op.grows and node.args)
        return None if any((np.abs(x) > _HUGE).any() for x in grown) else run

    @cached_property
    def is_blind(self) -> bool:
        """Whether doubles give no value, as for a series that settles slowly."""
        relation, points = self.case.relation, len(self.sample.usable)
        if not relation.truncated or self.clashes:
            return False
        return bool(np.isnan(worst(relation, self.run(relation, self.sample)[0], points)).all())

    def _failure_on_balls(self) -> Run | None:
        seen = self.case.refutation
        if seen is None or is_zero(seen.relation.right):
            return None
        run, row = copy(seen.run), seen.at[0]
        rows = {node: x[row % len(x)][None] for node, x in run.values.items()}
        run.values, run.backend = (
            {node: run.backend.doubles(x) for node, x in rows.items()},
            DOUBLES,
        )
        return run

    def prospect(self, relation: Relation, move: Move | None = None) -> Prospect:
        """Of an edited relation, or of the relation itself at points that are moved."""
        if self.is_blind:
            return Prospect.FAILS if move else Prospect.MAY_HOLD
        if not self.holds_at(relation, self.sample, move):
            return Prospect.FAILS
        if relation.truncated:
            return Prospect.MAY_HOLD
        prospect = Prospect.MAY_HOLD if relation.all_mismatches else self._at_best(relation)
        choices = self.trial.choices
        stride = ceil(len(choices) / _SIZES)
        refuted_at = self.case.refutation and self.case.refutation.sample.size
        own = [x for x in self.trial.samples if x.size is refuted_at][:_SIZES]
        for size in choices[-1::-stride] if not self.domain.is_searched else choices[1:3]:
            own += [self._points(size)] * (size is not refuted_at)
        for sample in own:
            prospect = min(prospect, self._prospect_at(relation, sample, move))
            if prospect is Prospect.FAILS:
                break
        return prospect

    def _at_best(self, relation: Relation) -> Prospect:
        is_plain = relation.sign == "=" and not (can_jump(relation) or relation.truncated)
        is_seen = (self.clashes or self.plain_failure) and not self.trial.is_extreme
        return Prospect.HOLDS if is_plain and is_seen else Prospect.MAY_HOLD

    def prospect_at_sizes(self, choices: Iterable[dict[str, int]]) -> Prospect:
        """Of the relation itself, where it is confined to sizes like these."""
        relation, domain = self.case.relation, self.domain
        prospect = self._at_best(relation)
        for letters in choices:
            if not size_choices.allows(domain.rules, letters):
                return Prospect.MAY_HOLD
            sample = self._points(domain.extents([letters])[0])
            prospect = min(prospect, self._prospect_at(relation, sample, None))
        return prospect

    def _prospect_at(self, relation: Relation, sample: Sample, move: Move | None) -> Prospect:
        points = len(sample.usable)
        if relation.clashes(sample.size):
            return Prospect.FAILS
        run, usable = self.run(relation, sample, move)
        least = worst(relation, run, points)
        doubtful = usable & ~(least > -_ROUNDING)
        if not doubtful.any():
            return Prospect.HOLDS
        is_ordinary, is_real = np.arange(points) < draws.ORDINARY, ~is_noise(relation, run, points)
        if (doubtful & is_real & is_ordinary & (least < -_PLAIN)).sum() > (points > 1):
            return Prospect.FAILS
        # Rounding may swamp a gap at an extreme point, but must not at an ordinary one.
        doubtful &= is_real | is_ordinary
        if points == self.domain.batch and not self.domain.is_searched:
            doubtful &= ~np.resize(draws.EXTREME, points)
        # An awkward point, such as zero, may well be undefined.
        return (
            Prospect.MAY_HOLD
            if (doubtful & (is_ordinary | ~np.isnan(least))).any()
            else Prospect.HOLDS
        )
