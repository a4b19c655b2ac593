"""From a problem to its judgement. Every reading is judged, and they must agree."""

from dataclasses import replace
from functools import partial

import numpy as np

from mdx_checks.core.advice.advise import advised
from mdx_checks.core.judging import counterexamples
from mdx_checks.core.judging.conventions import by_other_conventions
from mdx_checks.core.judging.verdicts import Judge, Ruling, describe
from mdx_checks.core.reading.plan import Claim, Plan
from mdx_checks.core.reading.readings import Reading, readings_of
from mdx_checks.model import limits
from mdx_checks.model.diagnostics import Diagnostic, MathError
from mdx_checks.model.problem import Judgement, Note, Problem, Step, Verdict


def judge(problem: Problem, *, advise: bool = True, work: int = limits.WORK) -> Judgement:
    """Without `advise`, a refuted step gets no hints and its counterexample is not shrunk.

    A step that needs more than `work` is an error.
    """
    try:
        with np.errstate(all="ignore"):
            return _judge(problem, advise, limits.Budget(work))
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


def _judge(problem: Problem, advise: bool, budget: limits.Budget) -> Judgement:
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
    rulings = [judge.rulings() for judge in judges]
    agreed = [
        _agreed(readings, list(found), n) for n, found in enumerate(zip(*rulings, strict=True))
    ]
    steps = [_step(plan, claim, x) for claim, x in zip(plan.claims, agreed, strict=True)]
    verdicts = {step.verdict for step in steps}
    unread = any(claim.error for reading in readings for claim in reading.plan.claims)
    verdict: Verdict = "refuted" if "refuted" in verdicts and not unread else "error"
    verdict = verdict if verdicts - {"holds", "assumed"} else "holds"
    points = min((ruling.points for ruling in rulings[0] if ruling.points), default=0)
    judgement = _described(Judgement(verdict, tuple(steps), points=points), plan)
    notes = (*judgement.notes, *(note for ruling in agreed for note in ruling.notes))
    judgement = replace(judgement, notes=tuple(dict.fromkeys(notes)))
    signs, again = list(plan.builder.conventions), partial(_judge, budget=budget)
    if other := by_other_conventions(problem, judgement, signs, again, advise):
        return other
    return advised(judgement, problem, judges[0], agreed) if advise else judgement


def _agreed(readings: list[Reading], rulings: list[Ruling], number: int) -> Ruling:
    readings, rulings = _plausible(readings, rulings)
    first, claim = rulings[0], readings[0].plan.claims[number]
    for reading, ruling in zip(readings, rulings, strict=True):
        if reading.plan.claims[number].error:
            return ruling
    for reading, ruling in zip(readings, rulings, strict=True):
        if ruling.verdict != first.verdict and reading.reason:
            return Ruling("error", _with_layouts(reading.reason, readings, rulings, claim))
    if first.verdict == "refuted" and claim.link.hedged:
        hint = "move a hypothesis to a `given:` line, or put `\\text{and}` before a claim"
        message = (
            "the words before this relation may make it a condition, and as a claim it is false"
        )
        return Ruling("error", Diagnostic("side-condition", message, claim.link.extent, (hint,)))
    return first


def _plausible(
    readings: list[Reading], rulings: list[Ruling]
) -> tuple[list[Reading], list[Ruling]]:
    """Without the readings that do not fit, where a lenient guess has another that does."""
    if len(readings) == 1:
        return readings, rulings
    fits = [x.verdict != "error" and not (x.failed and x.failed[1].clash) for x in rulings]
    fitting = {x.plan.firm_answers for x, fit in zip(readings, fits, strict=True) if fit}
    kept = [n for n, x in enumerate(readings) if fits[n] or x.plan.firm_answers not in fitting]
    return [readings[n] for n in kept], [rulings[n] for n in kept]


def _with_layouts(
    reason: Diagnostic, readings: list[Reading], rulings: list[Ruling], claim: Claim
) -> Diagnostic:
    if reason.code != "layout":
        return reason
    holding = [
        x.plan.layout_taken
        for x, ruling in zip(readings, rulings, strict=True)
        if ruling.verdict == "holds"
    ]
    hints = [f"it holds in {' and '.join(dict.fromkeys(holding))} layout"] * bool(holding)
    return replace(reason, span=claim.link.extent, hints=(*hints, *reason.hints))


def _step(plan: Plan, claim: Claim, ruling: Ruling) -> Step:
    link = claim.link
    step = Step(link.sign.span, link.extent, ruling.verdict, ruling.diagnostic)
    if ruling.diagnostic and ruling.diagnostic.span is None:
        return replace(step, diagnostic=replace(ruling.diagnostic, span=link.extent))
    if ruling.failed is None:
        return step
    trial, case = ruling.failed
    names = plan.size_names()
    if case.clash:
        example = counterexamples.of_shapes(trial.domain, case.relation, *case.clash, names)
        diagnostic = Diagnostic(
            "shapes",
            describe(plan, case.clash[0]),
            link.extent,
            tuple(plan.origins(case.clash[0].place)),
        )
    else:
        assert case.refutation is not None
        example = counterexamples.of_values(trial.domain, case.refutation, names)
        message = "this step is false"
        if (failure := case.relation.failure) and example.left:
            message += ": " + failure.replace("{}", example.left.rows[0][0])
            example = replace(example, left=None, right=None)
        if ruling.converse:
            message = f"`\\iff` fails: its other side can hold without `{case.relation.place.tex}`"
        elif case.relation.place.parts[1] is not link.sign:
            message = f"the label of a brace is false: `{case.relation.place.tex}`"
        diagnostic = Diagnostic("refuted", message, link.extent)
    return replace(step, diagnostic=diagnostic, counterexample=example)


def _described(judgement: Judgement, plan: Plan) -> Judgement:
    return replace(
        judgement,
        hypotheses=tuple(plan.hypotheses_tex()),
        shapes=tuple(plan.inferred_shapes()),
        conditions=tuple(plan.conditions()),
        layout=plan.builder.layout_used,
        notes=tuple(note for note in plan.builder.notes if isinstance(note, Note)),
    )
