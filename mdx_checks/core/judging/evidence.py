"""What is known of one relation on trial, and whether that is enough for a tick."""

from dataclasses import dataclass, field
from typing import NamedTuple

from mdx_checks.core.graph.node import Mismatch, Node
from mdx_checks.core.graph.program import Extents
from mdx_checks.core.graph.relation import Relation
from mdx_checks.core.judging.confirm import CONFIRMING, REFUTING, Observation
from mdx_checks.core.numeric.backend import Array
from mdx_checks.core.sampling.domain import Domain, Sample
from mdx_checks.core.sampling.measure import Truth
from mdx_checks.model import limits
from mdx_checks.model.diagnostics import MathError, Span
from mdx_checks.model.problem import Note

# One random point tells analytic formulas apart; more guard against a domain in pieces. Solutions
# cost far more than points.
_ENOUGH_POINTS = 6
_ENOUGH_SOLUTIONS = 3


def no_sizes() -> MathError:
    hint = "sizes are tried from 1 to 5, and near the numbers that the hypotheses name"
    return MathError("hypotheses", "no sizes meet the hypotheses", None, hint)


def no_point(span: Span | None = None, where: str = "") -> MathError:
    message = f"no point was found{where} that meets all the hypotheses"
    return MathError("hypotheses", message, span, "check that they do not contradict each other")


class Passed(NamedTuple):
    """The `rows` of a sample at which a relation held, and the `work` of one evaluation there."""

    sample: Sample
    rows: Array
    work: float


@dataclass(eq=False)
class Evidence:
    relation: Relation
    refutation: Observation | None = None
    clash: tuple[Mismatch, Extents] | None = None
    error: MathError | None = None
    passed: list[Passed] = field(default_factory=list)
    # The samples in which it is undefined at some point that meets the hypotheses.
    undefined: list[Sample] = field(default_factory=list)
    # How many points balls have confirmed, and at how many they could not tell.
    confirmed: int = 0
    unsure: int = 0
    # In how many samples both its sides were zero throughout.
    blanks: int = 0
    # A series on the right that diverges at a point where the left side has a value.
    outrun: Node | None = None
    # What a tick would rest on, such as an estimate.
    notes: dict[Note, None] = field(default_factory=dict)

    def take_in(self, seen: Observation) -> bool:
        """Record what balls show at one point. True if the relation held there."""
        if seen.truth in REFUTING and self.is_open:
            self.refutation = seen
        self.unsure += seen.truth == Truth.UNSURE
        return seen.truth in CONFIRMING

    @property
    def is_open(self) -> bool:
        return not (self.refutation or self.clash or self.error)

    @property
    def points(self) -> int:
        return sum(int(passed.rows.sum()) for passed in self.passed)

    def shortfall(
        self, domain: Domain, samples: list[Sample], needs_above_one: bool
    ) -> MathError | None:
        """Why the points that passed are too few. Size 1 may not count."""

        def counts(sample: Sample) -> bool:
            return not needs_above_one or domain.is_above_one(sample.size)

        counted = sum(int(passed.rows.sum()) for passed in self.passed if counts(passed.sample))
        enough = _ENOUGH_SOLUTIONS if domain.is_searched else _ENOUGH_POINTS
        if counted >= (enough if domain.inputs else 1):
            return None
        if self.unsure or Note("converges") in self.notes:
            return self.unconfirmed()
        relevant = list(filter(counts, samples))
        tried = sum(int(sample.usable.sum()) for sample in relevant)
        above_one = " at sizes above 1" * (needs_above_one and bool(domain.letters))
        if not tried and domain.optimisers:
            place = domain.optimisers[0].optimum.place.span
            hint = "the objective must reach its optimum, at a point that meets the constraints"
            return MathError("optimum", "no optimum could be found and confirmed", place, hint)
        if not tried:
            return no_point(None, above_one * any(sample.usable.any() for sample in samples))
        if not any(sample.counted.any() for sample in relevant):
            message = (
                "only degenerate points, where a vector or matrix is zero, meet the hypotheses"
            )
            return MathError("hypotheses", message)
        message = f"both sides are defined at only {counted} of the {tried} points tried{above_one}"
        hint = "state where the formula is meant to hold, with `given:`"
        return MathError("undefined-everywhere", message, None, hint)

    def unconfirmed(self) -> MathError:
        if self.relation.truncated:
            message = "an integral, series or limit here diverges, or does not settle to 10 digits"
            hint = "if it converges only for some values, state them with `given:`"
            return MathError("convergence", message, None, hint)
        if self.unsure:
            what = "the precision needed to compare the sides, in bits,"
            return limits.exceeded(what, limits.BITS)
        message = "at higher precision, no point was found at which both sides are defined"
        return MathError("undefined-everywhere", message)
