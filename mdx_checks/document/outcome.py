"""Whether a judged block passes, and if it does not, why."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from mdx_checks.document.page import Block, Fault, Page
from mdx_checks.document.question import PlacedBlock
from mdx_checks.model.diagnostics import Diagnostic
from mdx_checks.model.problem import Counterexample, Judgement, Step


class Failure(NamedTuple):
    """A reason for the build to fail."""

    fault: Fault
    counterexample: Counterexample | None = None


@dataclass(frozen=True)
class Outcome:
    """A block and its judgement. The block passes if it has no `failures`."""

    question: PlacedBlock
    judgement: Judgement

    @property
    def block(self) -> Block:
        return self.question.block

    @cached_property
    def first_refuted(self) -> int | None:
        """The number, from 1, of the first step that is refuted."""
        numbered = enumerate(self.judgement.steps, 1)
        return next((number for number, step in numbered if step.verdict == "refuted"), None)

    @cached_property
    def failures(self) -> list[Failure]:
        block, judgement = self.block, self.judgement
        if self.question.faults:
            return list(map(Failure, self.question.faults))
        failing = ("error",) if block.kind == "erratum" else ("error", "refuted")
        found = [Failure(self._placed(diagnostic)) for diagnostic in judgement.diagnostics]
        found += [self.failure_at(step) for step in judgement.steps if step.verdict in failing]
        if not found and judgement.verdict in failing:
            found = [Failure(Fault("unjudged", "this block could not be judged", block.fence))]
        if not found and block.kind == "erratum" and self.first_refuted != block.wrong_step:
            found = [self._unsound_erratum()]
        return list({failure.fault: failure for failure in found}.values())

    def failure_at(self, step: Step) -> Failure:
        extent = self.question.extent
        diagnostic = step.diagnostic or Diagnostic("unjudged", "this step could not be judged")
        fault = self._placed(diagnostic)
        if diagnostic.span in (None, step.sign, step.extent):
            fault = fault._replace(extent=extent(step.extent), focus=extent(step.sign))
        return Failure(fault, step.counterexample)

    def _placed(self, diagnostic: Diagnostic) -> Fault:
        extent = self.question.extent(diagnostic.span)
        return Fault(diagnostic.code, diagnostic.message, extent, diagnostic.hints)

    def _unsound_erratum(self) -> Failure:
        named, first = self.block.wrong_step, self.first_refuted
        if first is None:
            message = "this is marked as a mistake, but every step holds"
            hint = "if it is right, make it an `identity`; if not, check the hypotheses in force"
            return Failure(Fault("erratum-holds", message, self.block.fence, (hint,)))
        fault, counterexample = self.failure_at(self.judgement.steps[first - 1])
        message = f"the first wrong step is step {first}, but this erratum names step {named}"
        hint = f"if this is the mistake to show, set the option `step: {first}`"
        fault = fault._replace(code="erratum-step", message=message, hints=(hint,))
        return Failure(fault, counterexample)


def failures_of(page: Page, outcomes: Sequence[Outcome]) -> Iterator[Failure]:
    yield from map(Failure, page.faults)
    for outcome in outcomes:
        yield from outcome.failures
