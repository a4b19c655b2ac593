"""Add advice to a finished judgement. Its verdicts, codes and places stay as they are."""

from contextlib import suppress
from dataclasses import replace

from mdx_checks.core.advice.repairs import repair_for
from mdx_checks.core.advice.shrinking import shrink
from mdx_checks.core.judging.counterexamples import of_values
from mdx_checks.core.judging.verdicts import Judge, Ruling
from mdx_checks.model import limits
from mdx_checks.model.problem import Judgement, Problem

# Advice is for the first few failures; mending those often mends the rest.
_ADVISED = 3
# It is a courtesy, so it gets a small budget of its own for each step.
_WORK = limits.WORK // 10


def advised(
    judgement: Judgement, problem: Problem, judge: Judge, rulings: list[Ruling]
) -> Judgement:
    steps = list(judgement.steps)
    names = judge.plan.size_names() if any(ruling.failed for ruling in rulings) else {}
    failures = [(number, x, x.failed) for number, x in enumerate(rulings) if x.failed]
    for number, ruling, (trial, case) in failures[:_ADVISED]:
        judge.budget.left, step = _WORK, steps[number]
        # Not even a fault in the making of advice may cost a verdict.
        with suppress(Exception):
            if case.refutation and not case.clash:
                small = shrink(trial.domain, case.refutation)
                step = replace(step, counterexample=of_values(trial.domain, small, names))
        # Two false steps in a row usually share one wrong side, which needs only one repair.
        with suppress(Exception):
            is_due = not (number and steps[number - 1].repairs)
            if (
                is_due
                and step.diagnostic
                and (repair := repair_for(problem, judge, number, ruling))
            ):
                hints = (repair.advice, *step.diagnostic.hints)
                step = replace(
                    step, diagnostic=replace(step.diagnostic, hints=hints), repairs=(repair,)
                )
        steps[number] = step
    return replace(judgement, steps=tuple(steps))
