"""Try steps at many points: screen in doubles, then confirm on balls whatever decides."""

from dataclasses import dataclass, field

import numpy as np

from mdx_checks import limits
from mdx_checks.diagnostics import MathError
from mdx_checks.graph import dims
from mdx_checks.graph.node import Mismatch
from mdx_checks.graph.program import Extents
from mdx_checks.graph.relation import STRICT, Relation
from mdx_checks.graph.sizes import is_open
from mdx_checks.judging.confirm import CONFIRMING, REFUTING, Finding, examine, roots_of
from mdx_checks.judging.search import Search
from mdx_checks.judging.touching import find_touching
from mdx_checks.judging.traits import is_noise, is_piecewise, is_rational, numbers_in
from mdx_checks.numeric.backend import Array
from mdx_checks.sampling import draws, sizes
from mdx_checks.sampling.domain import Domain, Sample, connected
from mdx_checks.sampling.equations import Effort
from mdx_checks.sampling.measure import Truth, worst
from mdx_checks.sampling.structures import Assumptions, SizeRule

# Doubles decide nothing. This only picks the points that balls must look at.
_SUSPECT = 1e-10
_ENOUGH = 6


@dataclass(eq=False)
class Case:
    """One relation on trial, and what is known of it so far."""

    relation: Relation
    refutation: Finding | None = None
    clash: tuple[Mismatch, Extents] | None = None
    error: MathError | None = None
    # For each sample, the points at which the relation held in doubles.
    passed: list[tuple[Sample, Array, float]] = field(default_factory=list)
    confirmed: int = 0
    unsure: int = 0

    @property
    def is_open(self) -> bool:
        return not (self.refutation or self.clash or self.error)

    @property
    def points(self) -> int:
        return sum(int(rows.sum()) for _, rows, _ in self.passed)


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
        return [case for case in self.cases if case.is_open and not (size and _clash(case, size))]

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
        for extra in range(100, 106):
            if lacking := [case for case in self.open_cases() if self._shortfall(case)]:
                self._try_harder(lacking, extra)
        self._try_further()
        self._probe()
        for case in self.open_cases():
            case.error = self._shortfall(case) or (
                None if case.confirmed else self._unconfirmed(case)
            )

    def try_size(self, size: Extents, turn: int) -> None:
        domain = self.domain
        thorough = len(self.choices) < 4 or turn in (1, 2, len(self.choices) - 2) or turn >= 100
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
            if case.is_open and _clash(case, sample.size) and sample.solid.any():
                case.clash = (_clash(case, sample.size)[0], sample.size)
        suspects = {}
        for case in cases:
            least = worst(case.relation, run, points)
            fine = usable & (
                least > _SUSPECT if case.relation.sign in STRICT else least >= -_SUSPECT
            )
            doubtful = usable & ~fine & (least == least)
            if counts and doubtful.any():
                noisy = is_noise(case.relation, run, points) & doubtful
                fine, doubtful = fine | noisy, doubtful & ~noisy
            if sample.decimal and is_piecewise(case.relation):
                # Near a large number in the formula, doubles may have overflowed.
                doubtful[np.flatnonzero(usable & np.isnan(least))[:12]] = True
            if self.is_extreme:
                fine, doubtful = fine & False, usable
            case.passed.append((sample, fine & sample.solid, run.work))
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
                case.passed.append((sample, held, np.inf))
            else:
                case.confirmed += int(held.sum())
            case.confirmed += int(counts and self.is_extreme and held.any())

    def is_roomy(self, size: Extents) -> bool:
        return all(size.letters[letter.name] > 1 for letter in self.domain.letters if letter.axis)

    def _shortfall(self, case: Case) -> MathError | None:
        domain = self.domain
        needs_room = any(map(self.is_roomy, self.choices))
        counted = sum(
            int(rows.sum())
            for sample, rows, _ in case.passed
            if not needs_room or self.is_roomy(sample.size)
        )
        if counted >= (1 if not domain.inputs else 3 if domain.is_searched else _ENOUGH):
            return None
        relevant = [x for x in self.samples if not needs_room or self.is_roomy(x.size)]
        if case.unsure:
            return self._unconfirmed(case)
        if not any(sample.usable.any() for sample in relevant):
            if domain.optimisers:
                message = "no optimum could be found and confirmed"
                return MathError(
                    "optimum",
                    message,
                    domain.optimisers[0].optimum.place.span,
                    "the objective must be smooth, and reach its optimum",
                )
            where = (
                " at sizes above 1" if any(sample.usable.any() for sample in self.samples) else ""
            )
            return MathError(
                "hypotheses",
                f"no point was found{where} that meets all the hypotheses",
                None,
                "check that they do not contradict each other",
            )
        if not any(sample.solid.any() for sample in relevant):
            return MathError(
                "hypotheses",
                "only degenerate points, where a vector or matrix is zero, meet the hypotheses",
            )
        tried = sum(int(sample.usable.sum()) for sample in relevant)
        message = (
            f"both sides are defined at only {counted} of the {tried} points tried"
            + " at sizes above 1" * (needs_room and bool(domain.letters))
        )
        return MathError(
            "undefined-everywhere",
            message,
            None,
            "state where the formula is meant to hold, with `given:`",
        )

    def _unconfirmed(self, case: Case) -> MathError:
        if case.unsure:
            return limits.exceeded(
                "the precision needed to compare the sides, in bits,", limits.BITS
            )
        return MathError(
            "undefined-everywhere",
            "at higher precision, no point was found at which both sides are defined",
        )

    def _try_harder(self, cases: list[Case], turn: int) -> None:
        """Doubles may have overflowed, or the formula may be defined in few places."""
        if turn == 100:
            for sample in [x for x in self.samples if x.solid.any()][::-1][:3]:
                if cases := [
                    case for case in cases if case.is_open and not _clash(case, sample.size)
                ]:
                    self.confirm(sample, np.flatnonzero(sample.solid)[:8], cases, counts=True)
        elif self.domain.inputs and (turn < 103 or not self.domain.is_searched):
            for size in [size for size in self.choices if self.is_roomy(size)][:3] or self.choices[
                :3
            ]:
                self.try_size(size, turn)

    def _try_further(self) -> None:
        """Larger counts for every step; for an inequality, larger sizes and a search."""
        domain = self.domain
        unequal = [case for case in self.open_cases() if case.relation.sign != "=" and case.points]
        named = [int(x) + step for x in self.landmarks or () if 10 <= x < 2000 for step in (0, 1)]
        counts = [17, *named[:4], *((11, 12, 13, 14, 15, 16, 40, 55, 200, 1000) if unequal else ())]
        for count in counts if any(not letter.axis for letter in domain.letters) else ():
            for sign in (1, -1) if any(letter.signed for letter in domain.letters) else (1,):
                self._try_if_affordable(
                    {
                        x.name: 3 if x.axis else (count + k) * (sign if x.signed else 1)
                        for k, x in enumerate(domain.letters)
                    }
                )
        if unequal and domain.inputs and any(letter.axis for letter in domain.letters):
            costly = domain.is_searched or any(node.is_matrix for node in domain.inputs)
            if not (domain.is_searched and any(node.is_matrix for node in domain.inputs)):
                self._try_if_affordable({x.name: 11 if costly else 40 for x in domain.letters})
        if unequal and domain.inputs and not domain.is_searched:
            size = next(filter(self.is_roomy, self.choices), self.choices[0])
            self.screen(
                domain.settle(size, draws.far(domain.draw(size, 0))), counts=False, only=unequal
            )
        for case in unequal:
            search = Search(domain, case.relation)
            for sample in (
                self._promising(case, search) if search.moving and case.relation.sign != "≠" else ()
            ):
                if case.is_open:
                    self.screen(search.lowest(sample), counts=False, only=[case])
            if case.is_open and case.relation.sign in STRICT:
                starts = [sample.size for sample, rows, _ in case.passed if rows.any()]
                case.refutation, case.error = find_touching(
                    domain, case.relation, starts[:1] + starts[2:3]
                )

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

    def _promising(self, case: Case, search: Search) -> list[Sample]:
        """The largest sizes, and those that came nearest to failing."""
        samples = [sample for sample, rows, work in case.passed if rows.any() and work < 20_000]
        small = [
            x
            for x in samples
            if sum(a[0].size for a in x.point.values()) <= (40 if self.domain.is_searched else 80)
        ] or samples[:1]
        if len(small) <= 2:
            return small
        nearest = min(
            small[:-1],
            key=lambda sample: (
                np.sort(search.scores(sample)[0, : draws.ORDINARY])[0]
                + self.is_roomy(sample.size) * -0.5
            ),
        )
        return [nearest, small[-1]]

    def _probe(self) -> None:
        """Rounding can hide a small error, so look at ordinary passing points on balls too."""
        for attempt in range(6):
            cases = [case for case in self.open_cases() if not case.confirmed and case.points]
            if not cases:
                return
            options = [(x, rows, work) for x, rows, work in cases[0].passed if rows.any()]
            options.sort(
                key=lambda x: (
                    not self.is_roomy(x[0].size),
                    x[2] > 2500,
                    -x[2] if x[2] <= 2500 else x[2],
                )
            )
            sample, rows, work = options[attempt % len(options)]
            count = 1 if self.domain.is_searched or work > 400 else 2 if work > 40 else 6
            chosen = np.flatnonzero(rows)[attempt // len(options) * count :][
                : count * (1 + attempt)
            ]
            if (
                not attempt
                and not self.domain.is_searched
                and work < 2500
                and any(is_piecewise(case.relation) for case in cases)
            ):
                # A piece may begin only where the rest is huge.
                far = np.flatnonzero(rows & np.resize(draws.FAR, len(rows)))
                chosen = np.array(sorted({*chosen, *far[: 21 if work < 40 else 4]}))
            if len(chosen):
                self.confirm(
                    sample, chosen, [case for case in cases if not _clash(case, sample.size)]
                )


def _clash(case: Case, size: Extents) -> list[Mismatch]:
    return [x for x in case.relation.all_mismatches if size(x.sizes[0]) != size(x.sizes[1])]
