"""From a problem to its judgement. Every reading is judged, and they must agree."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from mdx_checks.core.judging import counterexamples
from mdx_checks.core.judging.hints import hints_for
from mdx_checks.core.judging.verdicts import Judge, Outcome, describe
from mdx_checks.core.meaning.plan import Claim, Plan
from mdx_checks.core.meaning.readings import Reading, readings_of
from mdx_checks.model import limits
from mdx_checks.model.diagnostics import Diagnostic, MathError
from mdx_checks.model.problem import Judgement, Problem, Step, Verdict

# Advice is for the first few failures; mending those often mends the rest.
_ADVISED = 3


def judge(problem: Problem, *, advise: bool = True) -> Judgement:
    """Without `advise`, a refuted step gets no hints and its counterexample is not shrunk."""
    try:
        with np.errstate(all="ignore"):
            return _judge(problem, advise)
    except MathError as error:
        return Judgement("error", diagnostics=(error.diagnostic,))
    except MemoryError:
        too_large = limits.exceeded("the number of entries in one value", limits.ARRAY_CELLS)
        return Judgement("error", diagnostics=(too_large.diagnostic,))
    except RecursionError:
        too_deep = limits.exceeded(
            "the depth of this block's definitions and nesting", limits.NESTING
        )
        return Judgement("error", diagnostics=(too_deep.diagnostic,))
    except Exception as error:
        # A fault of the checker must fail this block, and leave the others to be judged.
        message = f"the checker failed on this block ({type(error).__name__}: {error})"
        hint = "this is a fault of the checker; please report the block"
        return Judgement("error", diagnostics=(Diagnostic("unjudged", message, None, (hint,)),))


def _judge(problem: Problem, advise: bool) -> Judgement:
    budget = limits.Budget()
    readings = readings_of(problem)
    plan = readings[0].plan
    if problem.body is None:
        plan.try_functions()
        Judge(plan, problem.seed, budget).check_hypotheses([])
        return _described(Judgement("holds"), plan)
    if all(claim.assumed for claim in plan.claims):
        hint = "put a relation such as `=` in the body, or make this a `given` block"
        raise MathError("nothing-to-check", "this block has no step to check", None, hint)
    judges = [Judge(reading.plan, problem.seed, budget) for reading in readings]
    outcomes = [judge.outcomes() for judge in judges]
    steps: list[Step] = []
    refuted = 0
    # Advice is a courtesy, so it gets a small budget of its own and never changes a verdict.
    for number in range(len(plan.claims)):
        budget.left = limits.WORK // 10
        outcome = _agreed(readings, [found[number] for found in outcomes], number)
        advised = advise and refuted < _ADVISED
        refuted += outcome.verdict == "refuted"
        # Two false steps in a row usually share one wrong side, which needs only one hint.
        hinted = advised and not (steps and steps[-1].diagnostic and steps[-1].diagnostic.hints)
        steps.append(_step(problem, judges[0], number, outcome, advised, hinted))
    verdicts = {step.verdict for step in steps}
    unread = any(claim.error for reading in readings for claim in reading.plan.claims)
    verdict: Verdict = "refuted" if "refuted" in verdicts and not unread else "error"
    verdict = verdict if verdicts - {"holds", "assumed"} else "holds"
    points = min((outcome.points for outcome in outcomes[0] if outcome.points), default=0)
    return _described(Judgement(verdict, tuple(steps), points=points), plan)


def _agreed(readings: list[Reading], outcomes: list[Outcome], number: int) -> Outcome:
    first, claim = outcomes[0], readings[0].plan.claims[number]
    for reading, outcome in zip(readings, outcomes, strict=True):
        if reading.plan.claims[number].error:
            return outcome
    for reading, outcome in zip(readings, outcomes, strict=True):
        if outcome.verdict != first.verdict and reading.reason:
            return Outcome("error", _with_layouts(reading.reason, readings, outcomes, claim))
    if first.verdict == "refuted" and claim.link.hedged:
        hint = "move a hypothesis to a `given:` line, or put `\\text{and}` before a claim"
        message = (
            "the words before this relation may make it a condition, and as a claim it is false"
        )
        return Outcome("error", Diagnostic("side-condition", message, claim.link.extent, (hint,)))
    return first


def _with_layouts(
    reason: Diagnostic, readings: list[Reading], outcomes: list[Outcome], claim: Claim
) -> Diagnostic:
    if reason.code != "layout":
        return reason
    holding = [
        x.plan.layout_taken
        for x, outcome in zip(readings, outcomes, strict=True)
        if outcome.verdict == "holds"
    ]
    hints = [f"it holds in {' and '.join(dict.fromkeys(holding))} layout"] * bool(holding)
    return replace(reason, span=claim.link.extent, hints=(*hints, *reason.hints))


def _step(
    problem: Problem, judge: Judge, number: int, outcome: Outcome, advised: bool, hinted: bool
) -> Step:
    plan = judge.plan
    link = plan.claims[number].link
    step = Step(link.sign.span, link.extent, outcome.verdict, outcome.diagnostic)
    if outcome.diagnostic and outcome.diagnostic.span is None:
        return replace(step, diagnostic=replace(outcome.diagnostic, span=link.extent))
    if outcome.failed is None:
        return step
    trial, case = outcome.failed
    names = plan.size_names()
    hints = (
        hints_for(problem, judge, number, trial, case) if hinted and not outcome.converse else ()
    )
    if case.clash:
        example = counterexamples.of_shapes(trial.domain, case.relation, *case.clash, names)
        diagnostic = Diagnostic(
            "shapes",
            describe(plan, case.clash[0]),
            link.extent,
            (*hints, *plan.origins(case.clash[0].place)),
        )
    else:
        assert case.refutation is not None
        finding = case.refutation
        with suppress(MathError):
            finding = counterexamples.shrink(trial.domain, finding) if advised else finding
        turned = case.relation.place.parts[1].text in (">", "\\ge", "\\succ", "\\succeq")
        example = counterexamples.of_values(trial.domain, finding, names, turned)
        message = "this step is false"
        if outcome.converse:
            message = f"`\\iff` fails: its other side can hold without `{case.relation.place.tex}`"
        elif case.relation.place.parts[1] is not link.sign:
            message = f"the label of a brace is false: `{case.relation.place.tex}`"
        diagnostic = Diagnostic("refuted", message, link.extent, hints)
    return replace(step, diagnostic=diagnostic, counterexample=example)


def _described(judgement: Judgement, plan: Plan) -> Judgement:
    return replace(
        judgement,
        hypotheses=tuple(plan.hypotheses_tex()),
        shapes=tuple(plan.inferred_shapes()),
        conditions=tuple(plan.conditions()),
        layout=plan.reader.layout_used,
    )
