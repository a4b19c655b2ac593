"""Try steps at many points: screen in doubles, then confirm on balls whatever decides."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from itertools import product

import numpy as np

from mdx_checks.core.graph import dims
from mdx_checks.core.graph.program import Extents
from mdx_checks.core.graph.relation import STRICT, Relation
from mdx_checks.core.graph.sizes import is_open
from mdx_checks.core.judging import edges
from mdx_checks.core.judging.confirm import examine, roots_of
from mdx_checks.core.judging.evidence import Evidence, Passed, no_sizes
from mdx_checks.core.judging.search import Search
from mdx_checks.core.judging.touching import find_touching
from mdx_checks.core.judging.traits import (
    is_arithmetical,
    is_piecewise,
    is_rational,
    numbers_in,
)
from mdx_checks.core.numeric.backend import Array
from mdx_checks.core.sampling import draws, size_choices
from mdx_checks.core.sampling.domain import Domain, Sample, connected
from mdx_checks.core.sampling.equations import Effort
from mdx_checks.core.sampling.measure import Truth, is_blank, is_noise, margin, worst
from mdx_checks.core.sampling.structures import Assumptions, SizeRule
from mdx_checks.model import limits
from mdx_checks.model.diagnostics import MathError

# Doubles decide nothing. This only picks the points that balls must look at.
_SUSPECT = 1e-10
# No search for an optimum ends this far from it.
_PLAIN = 1e-3
# Rounds of fresh points for a step that is defined at too few. Their turns follow all the sizes'.
_RETRIES = range(draws.FRESH + 1, draws.FRESH + 6)
# Added to a turn, it gives the solver other starts: it is odd, and so changes the stream.
_SECOND_START = 31
# A count is tried at this as well: a prime, and past any pattern that the first ten share.
PRIME_COUNT = 17
# An inequality may fail only for a large count, as `1.1^n < n^5` does.
_LARGE_COUNTS = (11, 12, 13, 14, 15, 16, 40, 55, 200, 1000)
# The numbers in a formula that are tried as counts: smaller ones are anyway, larger cost too much.
_NAMED_COUNTS = range(5, 2000)
# The longest vector for an inequality, and the most rows for a matrix or under an equation.
_LONG_VECTOR, _TALL_MATRIX = 40, 11
# Those that are tried as the rows of a matrix or under an equation, where the work allows.
_NAMED_ROWS = range(5, 130)
# A larger size is an extra, so each may take only this much of the block's work.
_EXTRA_WORK = limits.WORK // 30
# Balls cost some 240 times what doubles do. By the work of one point, how many points they see.
_TRIVIAL, _LIGHT, _AFFORDABLE = 40, 400, 2500
_TRIVIAL_POINTS, _LIGHT_POINTS = 6, 2
# As above, of the points at far scales: three rounds of them, or a few.
_TRIVIAL_FAR_POINTS, _FAR_POINTS = 3 * int(draws.FAR.sum()), 4
# Where doubles gave no value, balls take a second look at this many points of a sample.
_OVERFLOWED_POINTS, _UNDEFINED_POINTS = 12, 8
# How many sizes get that second look or fresh points, and how often balls try to confirm.
_RETRIED_SIZES, _CONFIRMATIONS = 3, 6


class Trial:
    def __init__(
        self,
        assumptions: Assumptions,
        relations: list[Relation],
        seed: int,
        budget: limits.Budget,
    ) -> None:
        self.case_of = {relation: Evidence(relation) for relation in relations}
        self.cases = list(self.case_of.values())
        roots = roots_of(relations)
        self.hypotheses = connected(assumptions.graph, roots, assumptions.relations)
        clashes = [x for relation in relations for x in relation.all_mismatches]
        compared = [dim for x in clashes for pair in (x.sizes, *x.shapes) for dim in pair]
        self.domain = Domain(
            assumptions, self.hypotheses, roots, seed, budget, self._fitting_rules(), compared
        )
        if not (choices := self.domain.sizes()):
            self.domain = Domain(assumptions, self.hypotheses, roots, seed, budget, (), compared)
            choices = self.domain.sizes()
        self.choices = choices
        self.above_one = list(filter(self.domain.is_above_one, choices))
        self.samples: list[Sample] = []
        self.named_numbers: list[float] | None = None
        self.is_extreme = self._is_extra = False
        letters = self.domain.letters
        self._has_counts = len(letters) > 1 and not all(letter.axis for letter in letters)
        # Rational functions that differ do so nearly everywhere: no place needs a special look.
        self.is_rational = all(x.sign == "=" for x in relations) and all(
            is_rational(node) for x in relations for node in x.operands
        )

    def _fitting_rules(self) -> list[SizeRule]:
        """Inferred sizes that unification could not tie, as in `pq = r + s`, are chosen to fit."""
        rules = []
        for mismatch in (x for case in self.cases for x in case.relation.all_mismatches):
            a, b = map(self.cases[0].relation.left.graph.sizes.resolve, mismatch.sizes)
            letters = dims.letters(a) + dims.letters(b)
            if (
                dims.ONE not in (a, b)
                and any(map(is_open, letters))
                and not any(x[0] == "^" for x in letters)
            ):
                rules.append(SizeRule("=", dims.minus(a, b)))
                rules += [
                    SizeRule("≥", dims.minus(dims.letter(x), dims.whole(2)))
                    for x in letters
                    if x[0] == "?"
                ]
        return rules

    def open_cases(self, size: Extents | None = None) -> list[Evidence]:
        return [
            case
            for case in self.cases
            if case.is_open and not (size and case.relation.clashes(size))
        ]

    def run(self) -> None:
        if not self.choices:
            raise no_sizes()
        for turn, size in enumerate(self.choices):
            if not self.open_cases():
                return
            # A table of outcomes grows exponentially, so its larger sizes are tried if they can be.
            is_spare = self.domain.graph.exhibits and turn and size not in self.above_one[:1]
            with self._as_an_extra() if is_spare else nullcontext():
                self.try_size(size, turn)
        self._try_harder()
        inequalities = [x for x in self.open_cases() if x.relation.sign != "=" and x.points]
        # Only these can hold at most points and still fail at some.
        patchy = [
            x
            for x in self.open_cases()
            if x in inequalities or (x.points and is_piecewise(x.relation))
        ]
        self._try_larger(for_inequality=bool(inequalities))
        self._try_small_sizes()
        if patchy:
            self._try_named_lengths()
        self._try_unmixed()
        self._hunt(inequalities)
        for case in patchy:
            self._try_edges(case)
        self._conclude()

    def _conclude(self) -> None:
        """What is still open holds, if it did at enough points and balls confirm that."""
        if self.open_cases() and (rare := self.domain.met_only_by_luck()):
            message = f"the values at which `{rare.place.tex}` holds cannot be searched"
            hint = "name the whole number, as in `given: $k \\in \\mathbb{Z}$, $x = k \\pi$`"
            for case in self.open_cases():
                case.error = MathError("hypotheses", message, rare.place.span, hint)
        self._probe()
        for case in self.open_cases():
            case.error = self._shortfall(case) or (None if case.confirmed else case.unconfirmed())

    def try_size(self, size: Extents, turn: int) -> None:
        domain = self.domain
        # Other branches of the solutions show at a few sizes as well as at all.
        thorough = (
            len(self.choices) < 4 or turn in (1, 2, len(self.choices) - 2) or turn >= draws.FRESH
        )
        effort = Effort.THOROUGH if thorough else Effort.QUICK
        sample = domain.sample(
            size, turn, effort if domain.letters or len(domain.inputs) > 2 else Effort.PATIENT
        )
        if domain.is_searched and not sample.counted.any():
            self.screen(sample)
            sample = domain.sample(size, turn + _SECOND_START, Effort.THOROUGH)
        sample = self.screen(sample, drawn=not domain.is_searched and bool(domain.inputs))
        # A hypothesis may still have a far root, which needs a near start.
        can_hide = not self.is_rational or (bool(self.hypotheses) and turn in (0, 2))
        if can_hide and self.named_numbers and domain.inputs and self.open_cases(size):
            near = draws.near(sample.point, self.named_numbers, domain.seed + turn)
            self.screen(
                domain.settle(size, near, turn)._replace(decimal=True), drawn=not domain.is_searched
            )

    def screen(
        self,
        sample: Sample,
        drawn: bool = False,
        counts: bool = True,
        only: list[Evidence] | None = None,
    ) -> Sample:
        """Try every open case at these points. Of `drawn` ones, only the generic are evidence."""
        domain, points = self.domain, len(sample.usable)
        cases = [case for case in self.open_cases(sample.size) if only is None or case in only]
        relations = [case.relation for case in cases]
        run, usable = domain.evaluate(sample, roots_of(relations))
        counted = sample.counted & usable & counts
        if drawn and (generic := counted & draws.generic(points)).any():
            counted = generic
        sample = sample._replace(usable=usable, counted=counted)
        self.samples.append(sample)
        if self.named_numbers is None:
            self.named_numbers, self.is_extreme = numbers_in(run, any(map(is_piecewise, relations)))
        self._note_clashes(sample)
        suspects = {}
        for case in cases:
            least = worst(case.relation, run, points)
            fine = usable & (
                least > _SUSPECT if case.relation.sign in STRICT else least >= -_SUSPECT
            )
            case.blanks += self._has_counts and is_blank(case.relation, run)
            if fine.all() and not self.is_extreme:
                case.passed.append(Passed(sample, counted, run.work))
                continue
            doubtful = usable & ~fine & ~np.isnan(least)
            if counts and (usable & np.isnan(least)).any():
                case.undefined.append(sample)
            if counts and doubtful.any():
                noisy = is_noise(case.relation, run, points) & doubtful
                fine, doubtful = fine | noisy, doubtful & ~noisy
            is_exact = not domain.inputs and is_arithmetical(case.relation)
            if is_exact or (sample.decimal and is_piecewise(case.relation)):
                # Near a large number in the formula, doubles may have overflowed.
                doubtful[np.flatnonzero(usable & np.isnan(least))[:_OVERFLOWED_POINTS]] = True
            if self.is_extreme:
                fine, doubtful = fine & False, usable
            case.passed.append(Passed(sample, fine & sample.counted, run.work))
            if doubtful.any():
                suspects[case] = np.flatnonzero(doubtful)[
                    np.argsort(least[doubtful], kind="stable")
                ]
        for case, rows in suspects.items():
            # Even in an extra look, what doubles see failing must not be dropped for its cost.
            domain.budget.left += limits.WORK // 4 * self._is_extra
            # One suspect is usually enough to refute. If it is cleared, all must be looked at.
            for chunk in (rows[:1], rows[1:]):
                if case.is_open and len(chunk):
                    self.confirm(sample, chunk, [case], counts=True, suspected=True)
        return sample

    def _note_clashes(self, sample: Sample) -> None:
        """Shapes that disagree refute a step at any size where the hypotheses can be met."""
        for case in self.open_cases():
            if (clashes := case.relation.clashes(sample.size)) and sample.counted.any():
                case.clash = (clashes[0], sample.size)

    def confirm(
        self,
        sample: Sample,
        rows: Array,
        cases: list[Evidence],
        counts: bool = False,
        suspected: bool = False,
    ) -> None:
        found = examine(
            self.domain,
            sample.take(rows),
            [case.relation for case in cases],
            thorough=self.is_extreme or not suspected,
        )
        for position, case in enumerate(cases):
            held = np.zeros(len(sample.usable), bool)
            for row, observed in zip(rows, found, strict=True):
                seen = observed[position]
                held[row] = case.take_in(seen) and sample.counted[row]
                if suspected and self.domain.optimisers and seen.truth == Truth.UNDEFINED:
                    self._doubt_optimum(case, sample.take([row]))
            if counts:
                case.passed.append(Passed(sample, held, np.inf))
            else:
                case.confirmed += int(held.sum())
            case.confirmed += int(counts and self.is_extreme and held.any())

    def _doubt_optimum(self, case: Evidence, sample: Sample) -> None:
        """A plain failure at an optimum that balls cannot confirm is no reason for a tick."""
        run = self.domain.evaluate(sample, case.relation.nodes)[0]
        gap = margin(case.relation, run, 1)
        if case.is_open and (gap.gap < -_PLAIN * (gap.scale + 1)).any():
            message = "this step seems to fail at an optimum that could not be confirmed"
            case.error = MathError("optimum", message, self.domain.optimisers[0].optimum.place.span)

    def _shortfall(self, case: Evidence) -> MathError | None:
        return case.shortfall(self.domain, self.samples, bool(self.above_one))

    def _try_harder(self) -> None:
        """Doubles may have overflowed, or the formula may be defined in few places."""
        domain = self.domain
        lacking = list(filter(self._shortfall, self.open_cases()))
        counted = [sample for sample in self.samples if lacking and sample.counted.any()]
        for sample in counted[::-1][:_RETRIED_SIZES]:
            if cases := [case for case in self.open_cases(sample.size) if case in lacking]:
                self.confirm(
                    sample, np.flatnonzero(sample.counted)[:_UNDEFINED_POINTS], cases, counts=True
                )
        for turn in _RETRIES[: 2 if domain.is_searched else None]:
            if not (lacking and domain.inputs and any(map(self._shortfall, self.open_cases()))):
                return
            for size in (self.above_one or self.choices)[:_RETRIED_SIZES]:
                self.try_size(size, turn)

    def _try_larger(self, for_inequality: bool) -> None:
        domain, letters = self.domain, self.domain.letters
        named = [
            int(x) + step
            for x in self.named_numbers or ()
            if int(x) in _NAMED_COUNTS
            for step in (0, 1)
        ]
        counts = [PRIME_COUNT, *named[:4], *_LARGE_COUNTS * for_inequality]
        signs = (1, -1) if any(letter.signed for letter in letters) else (1,)
        for count, sign in product(counts, signs) if not all(x.axis for x in letters) else ():
            moved = [(count + k) * (sign if x.signed else 1) for k, x in enumerate(letters)]
            self._try_if_affordable(
                {x.name: 3 if x.axis else n for x, n in zip(letters, moved, strict=True)}
            )
        if for_inequality and domain.inputs and any(letter.axis for letter in letters):
            burdens = domain.is_searched + any(node.is_matrix for node in domain.inputs)
            if burdens < 2:
                self._try_length(_TALL_MATRIX if burdens else _LONG_VECTOR)

    def _try_small_sizes(self) -> None:
        """Sides that are zero at most sizes may differ only where the counts line up."""
        domain = self.domain
        cases = [case for case in self.open_cases() if 2 * case.blanks > len(self.samples)]
        if not cases or domain.is_searched:
            return
        with self._as_an_extra():
            for size in domain.extents(size_choices.small(domain.letters, domain.rules)):
                if any(case.is_open for case in cases):
                    self.screen(domain.sample(size, 0, Effort.QUICK), counts=False, only=cases)

    def _try_named_lengths(self) -> None:
        """Just past each number in the formula, and its square, which bounds a norm."""
        numbers = self.named_numbers or []
        lengths = dict.fromkeys(int(x**power) + 1 for power in (1, 2) for x in numbers)
        if any(letter.axis for letter in self.domain.letters):
            has_matrix = any(node.is_matrix for node in self.domain.inputs)
            tried = _NAMED_ROWS if has_matrix or self.domain.is_searched else _NAMED_COUNTS
            for length in [x for x in lengths if x in tried][:_RETRIED_SIZES]:
                self._try_length(length)

    def _try_length(self, length: int) -> None:
        """Every size at about `length`: all equal, or else in an order that the rules allow."""
        names = [letter.name for letter in self.domain.letters]
        known = (self.above_one or self.choices)[0].letters
        least = min(known[name] for name in names)
        for extra in (dict.fromkeys(names, 0), {name: known[name] - least for name in names}):
            letters = {name: length + extra[name] for name in names}
            if size_choices.allows(self.domain.rules, letters):
                self._try_if_affordable(letters)
                return

    def _try_edges(self, case: Evidence) -> None:
        domain, relation, named = self.domain, case.relation, self.named_numbers or []
        held = [passed for passed in case.passed if passed.rows.any()]
        first = next((x for x in held if domain.is_above_one(x.sample.size)), held[0])
        sample = first.sample.take(np.flatnonzero(first.rows))
        with self._as_an_extra():
            if case.is_open and domain.inputs and not domain.optimisers:
                self._look_at(edges.edge_suspects(domain, relation, sample.size), case)
        with self._as_an_extra():
            for suspects in edges.whole_step_suspects(domain, relation, sample, named):
                self._look_at(suspects, case)
        with self._as_an_extra():
            if case.is_open:
                case.refutation = edges.failure_at_a_switch(domain, relation, sample.size)
        with self._as_an_extra():
            for letters in (
                edges.whole_number_suspects(domain, relation, sample, named) if case.is_open else ()
            ):
                self._try_if_affordable(letters)

    def _look_at(self, suspects: Sample, case: Evidence) -> None:
        if case.is_open and len(suspects.usable):
            self.confirm(suspects, np.arange(len(suspects.usable)), [case], suspected=True)

    def _try_unmixed(self) -> None:
        """An inequality that fails for one part of a mixture may hold for most mixtures."""
        domain, size = self.domain, (self.above_one or self.choices)[0]
        cases = [case for case in self.open_cases() if case.relation.sign != "="]
        for weights in domain.graph.mixtures if cases and not domain.is_searched else ():
            if set(weights) <= set(domain.inputs):
                sample = domain.settle(size, draws.unmixed(domain.draw(size, 0), weights))
                self.screen(sample, counts=False, only=cases)

    def _hunt(self, inequalities: list[Evidence]) -> None:
        """Far scales, a descent, and for a strict inequality the point where its sides touch."""
        domain = self.domain
        if inequalities and domain.inputs and not domain.is_searched:
            size = (self.above_one or self.choices)[0]
            far = domain.settle(size, draws.far(domain.draw(size, 0)))
            self.screen(far, counts=False, only=inequalities)
        for case in inequalities:
            search = Search(domain, case.relation)
            for sample in search.promising(case.passed):
                if case.is_open:
                    self.screen(search.lowest(sample), counts=False, only=[case])
            if case.is_open and case.relation.sign in STRICT:
                starts = [passed.sample.size for passed in case.passed if passed.rows.any()]
                found = find_touching(domain, case.relation, starts[:1] + starts[2:3])
                case.refutation, case.error = found

    def _try_if_affordable(self, letters: dict[str, int]) -> None:
        domain = self.domain
        if not self.open_cases() or not size_choices.allows(domain.rules, letters):
            return
        with self._as_an_extra():
            self.try_size(domain.extents([letters])[0], 0)

    @contextmanager
    def _as_an_extra(self) -> Iterator[None]:
        """A further look, which is given up if it costs too much or cannot be taken."""
        budget = self.domain.budget
        left, budget.left = budget.left, min(budget.left, _EXTRA_WORK)
        was_extra, self._is_extra = self._is_extra, True
        try:
            yield
        except MathError as error:
            if error.diagnostic.code not in ("limit", "unsupported"):
                raise
        finally:
            budget.left, self._is_extra = left, was_extra

    def _probe(self) -> None:
        """Rounding can hide a small error, so look at ordinary passing points on balls too."""
        domain = self.domain

        def rank(passed: Passed) -> tuple[bool, bool, float]:
            """The largest sizes that are affordable, or else the cheapest."""
            costly = passed.work > _AFFORDABLE
            return (
                not domain.is_above_one(passed.sample.size),
                costly,
                passed.work * (1 if costly else -1),
            )

        for attempt in range(_CONFIRMATIONS):
            cases = [case for case in self.open_cases() if not case.confirmed and case.points]
            if not cases:
                return
            options = sorted((passed for passed in cases[0].passed if passed.rows.any()), key=rank)
            lap, position = divmod(attempt, len(options))
            sample, rows, work = options[position]
            count = _LIGHT_POINTS if work > _TRIVIAL else _TRIVIAL_POINTS
            count = 1 if domain.is_searched or work > _LIGHT else count
            chosen = set(np.flatnonzero(rows)[lap * count :][: count * (1 + attempt)])
            is_cheap = not attempt and not domain.is_searched and work < _AFFORDABLE
            if is_cheap and any(is_piecewise(case.relation) for case in cases):
                # A piece may begin only where the rest is huge.
                far = np.flatnonzero(rows & np.resize(draws.FAR, len(rows)))
                chosen.update(far[: _TRIVIAL_FAR_POINTS if work < _TRIVIAL else _FAR_POINTS])
            if chosen:
                fitting = [case for case in cases if not case.relation.clashes(sample.size)]
                self.confirm(sample, np.array(sorted(chosen)), fitting)
