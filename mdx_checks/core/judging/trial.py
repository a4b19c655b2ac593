"""Try steps at many points: screen in doubles, then confirm on balls whatever decides."""

from itertools import product

import numpy as np

from mdx_checks.core.graph import dims
from mdx_checks.core.graph.program import Extents
from mdx_checks.core.graph.relation import STRICT, Relation
from mdx_checks.core.graph.sizes import is_open
from mdx_checks.core.judging.case import Case, Passed
from mdx_checks.core.judging.confirm import CONFIRMING, REFUTING, examine, roots_of
from mdx_checks.core.judging.search import Search
from mdx_checks.core.judging.touching import find_touching
from mdx_checks.core.judging.traits import is_noise, is_piecewise, is_rational, numbers_in
from mdx_checks.core.numeric.backend import Array
from mdx_checks.core.sampling import draws, sizes
from mdx_checks.core.sampling.domain import Domain, Sample, connected
from mdx_checks.core.sampling.equations import Effort
from mdx_checks.core.sampling.measure import Truth, worst
from mdx_checks.core.sampling.structures import Assumptions, SizeRule
from mdx_checks.model import limits
from mdx_checks.model.diagnostics import MathError

# Doubles decide nothing. This only picks the points that balls must look at.
_SUSPECT = 1e-10
# Rounds of fresh points for a step that is defined at too few. Their turns follow all the sizes'.
_RETRIES = range(draws.FRESH + 1, draws.FRESH + 6)
# Further values for a count: 17 for every step, the rest for an inequality.
_LARGE_COUNTS = (11, 12, 13, 14, 15, 16, 40, 55, 200, 1000)
# The most work, for one point, that is spent on a look with balls when there is a choice.
_AFFORDABLE = 2500


class Trial:
    def __init__(
        self,
        assumptions: Assumptions,
        premises: tuple[Relation, ...],
        relations: list[Relation],
        seed: int,
        budget: limits.Budget,
    ) -> None:
        self.case_of = {relation: Case(relation) for relation in relations}
        self.cases = list(self.case_of.values())
        roots = roots_of([*relations, *premises])
        self.hypotheses = [*connected(assumptions.graph, roots, assumptions.relations), *premises]
        clashes = [x for relation in relations for x in relation.all_mismatches]
        compared = [dim for x in clashes for pair in (x.sizes, *x.shapes) for dim in pair]
        self.domain = Domain(
            assumptions, self.hypotheses, roots, seed, budget, self._fitting_rules(), compared
        )
        if not (choices := self.domain.sizes()):
            self.domain = Domain(assumptions, self.hypotheses, roots, seed, budget, (), compared)
            choices = self.domain.sizes()
        self.choices = choices
        self.roomy = list(filter(self.domain.is_roomy, choices))
        self.samples: list[Sample] = []
        self.landmarks: list[float] | None = None
        self.is_extreme = False
        # Rational functions that differ do so nearly everywhere: no place needs a special look.
        self.is_rational = all(x.sign == "=" for x in relations) and all(
            is_rational(node) for x in (*relations, *premises) for node in x.operands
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

    def open_cases(self, size: Extents | None = None) -> list[Case]:
        return [
            case
            for case in self.cases
            if case.is_open and not (size and case.relation.clashes(size))
        ]

    def run(self) -> None:
        if not self.choices:
            raise MathError(
                "hypotheses",
                "no sizes meet the hypotheses",
                None,
                "sizes are tried from 1 to 5, and near the numbers that the hypotheses name",
            )
        for turn, size in enumerate(self.choices):
            if not self.open_cases():
                return
            self.try_size(size, turn)
        self._try_harder()
        inequalities = [x for x in self.open_cases() if x.relation.sign != "=" and x.points]
        self._try_larger(for_inequality=bool(inequalities))
        self._hunt(inequalities)
        self._probe()
        for case in self.open_cases():
            case.error = self._shortfall(case) or (None if case.confirmed else case.unconfirmed())

    def try_size(self, size: Extents, turn: int) -> None:
        domain = self.domain
        thorough = (
            len(self.choices) < 4 or turn in (1, 2, len(self.choices) - 2) or turn >= draws.FRESH
        )
        effort = Effort.THOROUGH if thorough else Effort.QUICK
        sample = domain.sample(
            size, turn, effort if domain.letters or len(domain.inputs) > 2 else Effort.PATIENT
        )
        if domain.is_searched and not sample.solid.any():
            self.screen(sample)
            sample = domain.sample(size, turn + 31, Effort.THOROUGH)
        sample = self.screen(sample, drawn=not domain.is_searched and bool(domain.inputs))
        # A hypothesis may still have a far root, which needs a near start.
        is_patchy = not self.is_rational or (bool(self.hypotheses) and turn in (0, 2))
        if is_patchy and self.landmarks and domain.inputs and self.open_cases(size):
            near = draws.near(sample.point, self.landmarks, domain.seed + turn)
            self.screen(
                domain.settle(size, near, turn)._replace(decimal=True), drawn=not domain.is_searched
            )

    def screen(
        self,
        sample: Sample,
        drawn: bool = False,
        counts: bool = True,
        only: list[Case] | None = None,
    ) -> Sample:
        """Try every open case at these points. Of `drawn` ones, only the generic are evidence."""
        domain, points = self.domain, len(sample.usable)
        cases = [case for case in self.open_cases(sample.size) if only is None or case in only]
        relations = [case.relation for case in cases]
        run, usable = domain.evaluate(sample, roots_of(relations))
        solid = sample.solid & usable & counts
        if drawn and (generic := solid & np.resize(draws.GENERIC, points)).any():
            solid = generic
        sample = sample._replace(usable=usable, solid=solid)
        self.samples.append(sample)
        if self.landmarks is None:
            self.landmarks, self.is_extreme = numbers_in(run, any(map(is_piecewise, relations)))
        for case in self.cases:
            if case.is_open and case.relation.clashes(sample.size) and sample.solid.any():
                case.clash = (case.relation.clashes(sample.size)[0], sample.size)
        suspects = {}
        for case in cases:
            least = worst(case.relation, run, points)
            fine = usable & (
                least > _SUSPECT if case.relation.sign in STRICT else least >= -_SUSPECT
            )
            doubtful = usable & ~fine & ~np.isnan(least)
            if counts and doubtful.any():
                noisy = is_noise(case.relation, run, points) & doubtful
                fine, doubtful = fine | noisy, doubtful & ~noisy
            if sample.decimal and is_piecewise(case.relation):
                # Near a large number in the formula, doubles may have overflowed.
                doubtful[np.flatnonzero(usable & np.isnan(least))[:12]] = True
            if self.is_extreme:
                fine, doubtful = fine & False, usable
            case.passed.append(Passed(sample, fine & sample.solid, run.work))
            if doubtful.any():
                suspects[case] = np.flatnonzero(doubtful)[
                    np.argsort(least[doubtful], kind="stable")
                ]
        for case, rows in suspects.items():
            # One suspect is usually enough to refute. If it is cleared, all must be looked at.
            for chunk in (rows[:1], rows[1:]):
                if case.is_open and len(chunk):
                    self.confirm(sample, chunk, [case], counts=True, suspected=True)
        return sample

    def confirm(
        self,
        sample: Sample,
        rows: Array,
        cases: list[Case],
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
            for row, findings in zip(rows, found, strict=True):
                finding = findings[position]
                if finding.truth in REFUTING and case.is_open:
                    case.refutation = finding
                held[row] = finding.truth in CONFIRMING and sample.solid[row]
                case.unsure += finding.truth == Truth.UNSURE
            if counts:
                case.passed.append(Passed(sample, held, np.inf))
            else:
                case.confirmed += int(held.sum())
            case.confirmed += int(counts and self.is_extreme and held.any())

    def _shortfall(self, case: Case) -> MathError | None:
        return case.shortfall(self.domain, self.samples, bool(self.roomy))

    def _try_harder(self) -> None:
        """Doubles may have overflowed, or the formula may be defined in few places."""
        domain = self.domain
        lacking = list(filter(self._shortfall, self.open_cases()))
        solid = [sample for sample in self.samples if lacking and sample.solid.any()]
        for sample in solid[::-1][:3]:
            if cases := [case for case in self.open_cases(sample.size) if case in lacking]:
                self.confirm(sample, np.flatnonzero(sample.solid)[:8], cases, counts=True)
        for turn in _RETRIES[: 2 if domain.is_searched else None]:
            if not (lacking and domain.inputs and any(map(self._shortfall, self.open_cases()))):
                return
            for size in (self.roomy or self.choices)[:3]:
                self.try_size(size, turn)

    def _try_larger(self, for_inequality: bool) -> None:
        domain, letters = self.domain, self.domain.letters
        named = [int(x) + step for x in self.landmarks or () if 10 <= x < 2000 for step in (0, 1)]
        counts = [17, *named[:4], *_LARGE_COUNTS * for_inequality]
        signs = (1, -1) if any(letter.signed for letter in letters) else (1,)
        for count, sign in product(counts, signs) if not all(x.axis for x in letters) else ():
            moved = [(count + k) * (sign if x.signed else 1) for k, x in enumerate(letters)]
            self._try_if_affordable(
                {x.name: 3 if x.axis else n for x, n in zip(letters, moved, strict=True)}
            )
        if for_inequality and domain.inputs and any(letter.axis for letter in letters):
            burdens = domain.is_searched + any(node.is_matrix for node in domain.inputs)
            if burdens < 2:
                self._try_if_affordable({letter.name: 11 if burdens else 40 for letter in letters})

    def _hunt(self, inequalities: list[Case]) -> None:
        """Far scales, a descent, and for a strict inequality the point where its sides touch."""
        domain = self.domain
        if inequalities and domain.inputs and not domain.is_searched:
            size = (self.roomy or self.choices)[0]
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
        if not self.open_cases() or not sizes.allows(domain.rules, letters):
            return
        left, domain.budget.left = domain.budget.left, min(domain.budget.left, limits.WORK // 30)
        try:
            self.try_size(domain.extents([letters])[0], 0)
        except MathError as error:
            if error.diagnostic.code != "limit":
                raise
        finally:
            domain.budget.left = left

    def _probe(self) -> None:
        """Rounding can hide a small error, so look at ordinary passing points on balls too."""
        domain = self.domain

        def rank(passed: Passed) -> tuple[bool, bool, float]:
            """The largest sizes that are affordable, or else the cheapest."""
            costly = passed.work > _AFFORDABLE
            return (
                not domain.is_roomy(passed.sample.size),
                costly,
                passed.work * (1 if costly else -1),
            )

        for attempt in range(6):
            cases = [case for case in self.open_cases() if not case.confirmed and case.points]
            if not cases:
                return
            options = sorted((passed for passed in cases[0].passed if passed.rows.any()), key=rank)
            lap, position = divmod(attempt, len(options))
            sample, rows, work = options[position]
            count = 1 if domain.is_searched or work > 400 else 2 if work > 40 else 6
            chosen = set(np.flatnonzero(rows)[lap * count :][: count * (1 + attempt)])
            is_cheap = not attempt and not domain.is_searched and work < _AFFORDABLE
            if is_cheap and any(is_piecewise(case.relation) for case in cases):
                # A piece may begin only where the rest is huge.
                far = np.flatnonzero(rows & np.resize(draws.FAR, len(rows)))
                chosen.update(far[: 21 if work < 40 else 4])
            if chosen:
                fitting = [case for case in cases if not case.relation.clashes(sample.size)]
                self.confirm(sample, np.array(sorted(chosen)), fitting)
