"""The rulings on a block's steps, as a `Judgement`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from mdx_checks.core.graph.relation import Relation
from mdx_checks.core.judging import counterexamples
from mdx_checks.core.judging.verdicts import Ruling, describe
from mdx_checks.core.latex.link import Link
from mdx_checks.core.reading.plan import Plan
from mdx_checks.model.diagnostics import Diagnostic
from mdx_checks.model.problem import Judgement, Note, Step, Verdict

# More inferred shapes than these would bury the hint.
_SHAPES_NAMED = 4


def summed_up(body: Sequence[Link], rulings: list[Ruling]) -> Judgement:
    steps = tuple(_step(link, ruling) for link, ruling in zip(body, rulings, strict=True))
    plans = list(dict.fromkeys(ruling.judge.plan for ruling in rulings if ruling.judge))
    verdicts = {step.verdict for step in steps}
    unread = any(claim.error for plan in plans for claim in plan.claims)
    verdict: Verdict = "refuted" if "refuted" in verdicts and not unread else "error"
    verdict = verdict if verdicts - {"holds", "assumed"} else "holds"
    points = min((ruling.points for ruling in rulings if ruling.points), default=0)
    notes = tuple(note for ruling in rulings for note in ruling.notes)
    return described(Judgement(verdict, steps, points=points, notes=notes), plans)


def described(judgement: Judgement, plans: list[Plan]) -> Judgement:
    """With all that the verdict rests on."""
    notes = [x for plan in plans for x in plan.builder.notes if isinstance(x, Note)]
    return replace(
        judgement,
        hypotheses=tuple(dict.fromkeys(x for plan in plans for x in plan.hypotheses_tex())),
        shapes=tuple(dict.fromkeys(x for plan in plans for x in plan.inferred_shapes())),
        conditions=tuple(dict.fromkeys(x for plan in plans for x in plan.conditions())),
        layout=next((x.builder.layout_used for x in plans if x.builder.layout_used), None),
        notes=tuple(dict.fromkeys((*notes, *judgement.notes))),
    )


def _step(link: Link, ruling: Ruling) -> Step:
    step = Step(link.sign.span, link.extent, ruling.verdict, ruling.diagnostic)
    if ruling.diagnostic and ruling.diagnostic.span is None:
        return replace(step, diagnostic=replace(ruling.diagnostic, span=link.extent))
    if ruling.failed is None or ruling.judge is None:
        return step
    (trial, case), plan = ruling.failed, ruling.judge.plan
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
        if case.relation.failure:
            message += ": " + counterexamples.failure_of(case.refutation)
        if ruling.message:
            message = ruling.message
        elif case.relation.place.parts[1].span != link.sign.span:
            message = f"the label of a brace is false: `{case.relation.place.tex}`"
        diagnostic = Diagnostic(
            "refuted", message, link.extent, tuple(read_with(plan, case.relation))
        )
    return replace(step, diagnostic=diagnostic, counterexample=example)


def read_with(plan: Plan, relation: Relation) -> Iterator[str]:
    """What was inferred, where a refutation rests on it."""
    builder, names, read = plan.builder, plan.size_names(), []
    for declaration in builder.inferred.values():
        node = builder.nodes.get(declaration)
        if node and node in relation.operands:
            rows, columns = plan.shape_tex(node.param.member, names)
            shape = (
                f"a vector of length {rows}" if columns == "1" else f"a matrix of {rows}×{columns}"
            )
            if rows != "1" or node.complex:
                read.append(
                    f"`{declaration.key}` as {shape if rows != '1' else 'a complex number'}"
                )
    read += [f"`{note}`" for note in builder.notes if isinstance(note, str)]
    if read:
        yield "read with " + ", ".join(read[:_SHAPES_NAMED])
