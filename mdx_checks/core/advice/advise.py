"""Add advice to a finished judgement. Its verdicts, codes and places stay as they are."""

from contextlib import suppress
from dataclasses import replace

from mdx_checks.core.advice.repairs import repairs_for
from mdx_checks.core.advice.shrinking import shrink
from mdx_checks.core.judging.counterexamples import of_values
from mdx_checks.core.judging.verdicts import Judge, Ruling
from mdx_checks.model import limits
from mdx_checks.model.problem import Judgement, Problem, Step

# Advice is for the first few failures; mending those often mends the rest.
_ADVISED = 3
# It is a courtesy, so it gets a small budget of its own for each step.
_WORK, _COSTLY_WORK = limits.WORK // 10, limits.WORK // 2
_UNSYMMETRIC = "the Loewner order needs the difference of the sides to be symmetric; here it is not"


def advised(judgement: Judgement, problem: Problem, rulings: list[Ruling]) -> Judgement:
    steps = list(judgement.steps)
    failures = [(n, x.judge) for n, x in enumerate(rulings) if x.failed and x.judge]
    for number, judge in failures[:_ADVISED]:
        judge.budget.left = _COSTLY_WORK if _is_costly(rulings[number]) else _WORK
        # Not even a fault in the making of advice may cost a verdict.
        with suppress(Exception):
            steps[number] = _with_small_counterexample(steps[number], judge, rulings[number])
        before = steps[number - 1] if number and _share_a_side(judge, number) else None
        # Two false steps in a row usually share one wrong side, which has been tried already.
        if before is None or before.verdict != "refuted":
            trust_left = before is not None and before.verdict == "holds"
            with suppress(Exception):
                repairs = repairs_for(
                    problem, judge, number, rulings[number], trust_left=trust_left
                )
                hints = [repair.advice for repair in repairs]
                steps[number] = replace(_hinted(steps[number], *hints), repairs=repairs)
    return replace(judgement, steps=tuple(steps))


def _is_costly(ruling: Ruling) -> bool:
    return bool(ruling.failed and ruling.failed[1].relation.truncated)


def _share_a_side(judge: Judge, number: int) -> bool:
    return judge.plan.claims[number - 1].link.right is judge.plan.claims[number].link.left


def _hinted(step: Step, *hints: str) -> Step:
    known = step.diagnostic
    return replace(step, diagnostic=known and replace(known, hints=(*hints, *known.hints)))


def _with_small_counterexample(step: Step, judge: Judge, ruling: Ruling) -> Step:
    assert ruling.failed is not None
    trial, case = ruling.failed
    # Sizes are tried from the smallest up, so with no symbols there is little to shrink.
    if case.clash or not case.refutation or not trial.domain.inputs:
        return step
    small = shrink(trial.domain, case.refutation)
    example = of_values(trial.domain, small, judge.plan.size_names())
    step = replace(step, counterexample=example)
    return (
        _hinted(step, _UNSYMMETRIC) if case.relation.sign in "≺⪯" and not example.witness else step
    )
