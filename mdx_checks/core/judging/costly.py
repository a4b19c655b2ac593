"""The trial of steps that hold an integral, a series or a limit.

One point of these costs as much as hundreds of others. So the moderate points come first, and the
awkward and extreme ones only as far as a fixed amount of work allows.
"""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import numpy as np

from mdx_checks.core.analysis.series import SERIES
from mdx_checks.core.graph.node import Node
from mdx_checks.core.graph.program import Extents
from mdx_checks.core.graph.relation import STRICT
from mdx_checks.core.judging.confirm import Observation, examine, roots_of
from mdx_checks.core.judging.evidence import Evidence, Passed, no_sizes
from mdx_checks.core.judging.search import Search
from mdx_checks.core.judging.traits import numbers_in
from mdx_checks.core.judging.trial import PRIME_COUNT, Trial
from mdx_checks.core.numeric.backend import Array
from mdx_checks.core.sampling import draws, size_choices
from mdx_checks.core.sampling.domain import Sample
from mdx_checks.core.sampling.equations import Effort
from mdx_checks.core.sampling.measure import Truth, is_noise, worst
from mdx_checks.model import limits
from mdx_checks.model.diagnostics import MathError
from mdx_checks.model.problem import Note

# The kinds of point in a batch: ordinary ones of both signs, the awkward, and last the extreme.
_EARLY = (0, 2, 10, 3, 5, 9, 1, 4, 7, 16, 17, 6, 14, 8, 27, 25)
_ORDER = np.array((*_EARLY, 24, 19, 13, 28, 15, 29, 12, 18, 20, 21, 22, 23, 11, 26, 31, 30))
_EXTREME = 4
# The first round at a size takes this many points. Later ones grow, as far as their cost allows.
_FIRST_ROUND, _GROWTH, _LAST_ROUND = 3, 3, 48
# The work that goes on points beyond the fewest, for an equation and for anything else.
_EXTRA_WORK, _EXTRA_FOR_INEQUALITY = limits.WORK // 60, limits.WORK // 15
# No further point is begun past this much work: if there are enough, or if there are too few and
# the sides have had no value yet, or have.
_OPTIONAL_WORK = limits.WORK // 4
_SEARCH_WORK = {False: limits.WORK // 8, True: limits.WORK * 3 // 4}
# A later round may take this much, or a few times as much as the one before.
_ROUND_WORK = limits.WORK // 5
# Doubles are good to about this here, so balls must look at any larger gap.
_SUSPECT = 1e-9
# Where doubles have values at some points, how many of the others balls look at in a round.
_UNDEFINED_POINTS = 2
_CONFIRMATIONS = 4


class CostlyTrial(Trial):
    def run(self) -> None:
        if not self.choices:
            raise no_sizes()
        budget, self._escalations = self.domain.budget, _CONFIRMATIONS
        self._start, self._spare, self._point_work = budget.left, 0, 0.0
        is_plain = all(x.relation.sign == "=" for x in self.cases)
        self._share = (_EXTRA_WORK if is_plain else _EXTRA_FOR_INEQUALITY) / len(self.choices)
        waiting = {size: self._rounds(size, turn) for turn, size in enumerate(self.choices)}
        for rounds in waiting.values():
            if self.open_cases():
                self._take_share(rounds)
        # Too few points so far: go on where a point counts and the sides have had values.
        promising = [rounds for size, rounds in waiting.items() if self._is_promising(size)]
        while promising and self._is_lacking() and self._can_search():
            promising = [x for x in promising if not self._is_lacking() or next(x, False)]
        if not self._is_lacking():
            self._try_extras()
        elif not self._can_search():
            for case in self.open_cases():
                if case.points and not case.unsure and self._shortfall(case):
                    case.error = limits.exceeded(
                        "the work that this block needs, in operations,", limits.WORK
                    )
        self._conclude()

    def _can_search(self) -> bool:
        has_points = any(case.points for case in self.open_cases())
        most = _OPTIONAL_WORK if not self._is_lacking() else _SEARCH_WORK[has_points]
        return self._start - self.domain.budget.left < most

    def _is_lacking(self) -> bool:
        return any(map(self._shortfall, self.open_cases()))

    def _is_promising(self, size: Extents) -> bool:
        counting = self.above_one or self.choices
        passed = [x.sample.size for case in self.cases for x in case.passed if x.rows.any()]
        return size in ([x for x in counting if x in passed] or counting)

    def _take_share(self, rounds: Iterator[bool]) -> None:
        """Once there are enough points, any further ones must be cheap."""
        budget, goes_on = self.domain.budget, True
        start = budget.left
        while goes_on and start - budget.left < self._share:
            goes_on = False
            if not self._can_search():
                return
            if self._is_lacking():
                goes_on = next(rounds, False)
            else:
                with self._if_affordable(2 * _EXTRA_WORK):
                    goes_on = next(rounds, False)

    def _rounds(self, size: Extents, turn: int) -> Iterator[bool]:
        """Try ever more points at this size, pausing after each round."""
        domain = self.domain
        sample = domain.sample(size, turn, Effort.THOROUGH)
        usable, points = domain.evaluate(sample, [])[1], len(sample.usable)
        order, counted = np.arange(points), sample.counted & usable
        if domain.inputs and not domain.is_searched:
            batches = np.arange(0, points, draws.BATCH)[:, None] + _ORDER
            order = np.append(batches[:1], batches[1:, :-_EXTREME])
            generic = counted & draws.generic(points)
            counted = generic if generic.any() else counted
        sample, order = sample._replace(usable=usable, counted=counted), order[usable[order]]
        if not len(order):
            self.samples.append(sample)
        most, work = _FIRST_ROUND, self._point_work
        while len(order) and self.open_cases():
            count = int(np.clip(self._share / (work + 1), 1 + self._is_lacking(), most))
            start, rows, order = domain.budget.left, order[:count], order[count:]
            # One hard point must not use up the work that the points still lacking will need.
            is_capped = most > _FIRST_ROUND and self._is_lacking()
            cap = int(max(_ROUND_WORK, _GROWTH * work * len(rows)))
            with self._if_affordable(cap) if is_capped else nullcontext():
                self.screen(sample.take(rows))
            work = self._point_work = (start - domain.budget.left) / len(rows)
            most = min(_GROWTH * most, _LAST_ROUND)
            yield True

    def screen(
        self,
        sample: Sample,
        drawn: bool = False,
        counts: bool = True,
        only: list[Evidence] | None = None,
    ) -> Sample:
        domain, points, start = self.domain, len(sample.usable), self.domain.budget.left
        self._note_clashes(sample)
        cases = [case for case in self.open_cases(sample.size) if only is None or case in only]
        run, usable = domain.evaluate(sample, roots_of([case.relation for case in cases]))
        sample = sample._replace(usable=usable, counted=sample.counted & usable & counts)
        self.samples.append(sample)
        if self.named_numbers is None:
            self.named_numbers = numbers_in(run, piecewise=True).named
        work, unknown = (start - domain.budget.left) / points, np.zeros(points, bool)
        for case in cases:
            least = worst(case.relation, run, points)
            fine = least > _SUSPECT if case.relation.sign in STRICT else least >= -_SUSPECT
            fine = usable & (fine | is_noise(case.relation, run, points))
            case.passed.append(Passed(sample, fine & sample.counted, work))
            suspects = np.flatnonzero(usable & ~fine & ~np.isnan(least))
            for rows in np.split(suspects, [1, 2]):
                if case.is_open and len(rows):
                    with self._in_earnest():
                        self.confirm(sample, rows, [case], counts=True, suspected=True)
            blank = np.flatnonzero(usable & np.isnan(least))
            case.undefined += [sample] * (counts and len(blank) > 0)
            unknown[blank[: _UNDEFINED_POINTS if fine.any() else None]] = True
        for rows in np.split(np.flatnonzero(unknown), [1]):
            if len(rows) and (cases := [case for case in cases if case.is_open]):
                self.confirm(sample, rows, cases, counts=True)
        return sample

    def confirm(
        self,
        sample: Sample,
        rows: Array,
        cases: list[Evidence],
        counts: bool = False,
        suspected: bool = False,
    ) -> None:
        relations = [case.relation for case in cases]
        # More accuracy is dear, so it is given up once it has often failed to help.
        thorough = self._escalations > 0 and (
            suspected or not counts or self._is_lacking() or self._point_work < _EXTRA_WORK / 8
        )
        found = examine(self.domain, sample.take(rows), relations, thorough=thorough)
        self._escalations -= all(any(x.truth == Truth.UNSURE for x in own) for own in found)
        for case, observed in zip(cases, zip(*found, strict=True), strict=True):
            held = np.zeros(len(sample.usable), bool)
            for row, seen in zip(rows, observed, strict=True):
                held[row] = case.take_in(seen) and sample.counted[row]
                used = [x for n, x in seen.run.remainders.items() if n in case.relation.truncated]
                if held[row] and not all(x.proven for x in used):
                    case.notes[Note("estimate")] = None
                elif seen.truth == Truth.UNDEFINED and sample.counted[row] and _diverges(seen):
                    case.notes[Note("converges")] = None
                    case.outrun = case.outrun or _outrun(seen)
                elif seen.truth == Truth.UNSURE and case.relation.sign in STRICT:
                    self._doubt_strictness(case, sample, row)
            case.confirmed += int(held.sum())
            if counts:
                already = [x.rows for x in case.passed if x.sample is sample]
                case.passed.append(
                    Passed(sample, held & ~np.any([held & False, *already], axis=0), np.inf)
                )

    def _doubt_strictness(self, case: Evidence, sample: Sample, row: int) -> None:
        """Far out, sides may well differ by less than can be seen. At 0 or 1, they are equal."""
        run = self.domain.evaluate(sample.take([row]), case.relation.nodes)[0]
        if (
            case.is_open
            and not sample.counted[row]
            and abs(worst(case.relation, run, 1)[0]) < _SUSPECT
        ):
            message = "the two sides come too close to be told apart from equal"
            hint = "if they can be equal, use `\\le` or `\\ge`"
            case.error = MathError("undecided", message, None, hint)

    @contextmanager
    def _if_affordable(self, work: int) -> Iterator[None]:
        budget = self.domain.budget
        self._spare = max(budget.left - work, 0)
        budget.left -= self._spare
        try:
            yield
        except MathError as error:
            if error.diagnostic.code != "limit":
                raise
        finally:
            budget.left, self._spare = max(budget.left, 0) + self._spare, 0

    @contextmanager
    def _in_earnest(self) -> Iterator[None]:
        """A point that doubles suspect is never given up for its cost."""
        budget, spare = self.domain.budget, self._spare
        budget.left += spare
        try:
            yield
        except MathError as error:
            for case in self.open_cases():
                case.error = error
            raise
        finally:
            self._spare = min(spare, max(budget.left, 0))
            budget.left -= self._spare

    def _try_extras(self) -> None:
        """A larger count, the numbers that the formula names, and a descent for an inequality."""
        domain, size = self.domain, (self.above_one or self.choices)[0]
        with self._if_affordable(_SEARCH_WORK[True]):
            self._try_unmixed()
        larger = {x.name: 2 if x.axis else PRIME_COUNT + k for k, x in enumerate(domain.letters)}
        if not all(x.axis for x in domain.letters) and size_choices.allows(domain.rules, larger):
            with self._if_affordable(_EXTRA_WORK):
                next(self._rounds(domain.extents([larger])[0], 0), False)
        if domain.inputs and self.named_numbers and self.open_cases():
            near = draws.near(domain.draw(size, 0), self.named_numbers, domain.seed)
            with self._if_affordable(_EXTRA_WORK):
                sample = domain.settle(
                    size, draws.take(near, _ORDER[:12] % len(near[domain.inputs[0]]))
                )
                self.screen(sample._replace(decimal=True), counts=False)
        for case in self.open_cases():
            passed = [x for x in case.passed if x.rows.any() and x.work < np.inf]
            search = Search(domain, case.relation)
            if case.relation.sign not in "=≠" and passed and search.moving:
                with self._if_affordable(_EXTRA_FOR_INEQUALITY):
                    widest = max(passed, key=lambda x: len(x.rows))
                    self.screen(search.lowest(widest.sample), counts=False, only=[case])

    def _probe(self) -> None:
        """Doubles see ten digits at most, so one passing point goes to balls as well."""
        for attempt in range(_CONFIRMATIONS):
            cases = [case for case in self.open_cases() if not case.confirmed and case.points]
            if not cases:
                return
            options = [(x.sample, row) for x in cases[0].passed for row in np.flatnonzero(x.rows)]
            options.sort(key=lambda option: not self.domain.is_above_one(option[0].size))
            sample, row = options[attempt % len(options)]
            self.confirm(
                sample, np.array([row]), [x for x in cases if not x.relation.clashes(sample.size)]
            )


def _is_defined(seen: Observation, node: Node) -> bool:
    value = seen.run.values[node]
    return bool(seen.run.backend.is_defined(value[seen.at[0] % len(value)]).all())


def _diverges(seen: Observation) -> list[Node]:
    computed = [x for x in seen.relation.truncated if x in seen.run.remainders and not x.indices]
    return [node for node in computed if not _is_defined(seen, node)]


def _outrun(seen: Observation) -> Node | None:
    series = [x for x in _diverges(seen) if x.op is SERIES and not seen.run.remainders[x].failed]
    return series[0] if series and _is_defined(seen, seen.relation.left) else None
