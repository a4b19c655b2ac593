"""How a block was read, for `mdx-checks explain`."""

from collections.abc import Sequence

import numpy as np

from mdx_checks.core.analysis.bound import VARIABLE
from mdx_checks.core.deciding.arguments import rulings_on
from mdx_checks.core.deciding.hearing import Hearing
from mdx_checks.core.graph import dims
from mdx_checks.core.graph.node import Node
from mdx_checks.core.judging.verdicts import Judge, Ruling
from mdx_checks.core.lower.symbols import Family
from mdx_checks.core.operators import atoms
from mdx_checks.core.operators.arithmetic import ADD, NEGATE
from mdx_checks.core.operators.indexing import INDEX
from mdx_checks.core.reading.plan import Claim, Plan, Stage
from mdx_checks.core.reading.readings import readings_of
from mdx_checks.model import limits
from mdx_checks.model.diagnostics import MathError
from mdx_checks.model.problem import Problem


def explain(problem: Problem) -> str:
    try:
        with np.errstate(all="ignore"):
            rulings = rulings_on(Hearing(problem, limits.Budget()))
            stages = dict.fromkeys(x.judge.plan.stage for x in rulings if x.judge) or [Stage()]
            readings = [x for stage in stages for x in readings_of(problem, stage=stage)]
            lines = []
            for number, (plan, reason) in enumerate(readings, 1):
                if len(readings) > 1:
                    why = f" ({reason.message})" if reason else ""
                    lines += [f"Reading {number} of {len(readings)}{why}", ""]
                lines += _reading(plan, Judge(plan, problem.seed, limits.Budget()).rulings())
    except MathError as error:
        return f"The block could not be read: {error}"
    except Exception:
        # The verdict, which is printed with this, says what went wrong.
        return "The block could not be read."
    return "\n".join(lines).rstrip()


def _reading(plan: Plan, rulings: list[Ruling]) -> list[str]:
    names = plan.size_names()
    sections: dict[str, Sequence[str]] = {
        "Hypotheses in force": plan.hypotheses_tex(),
        "Symbols": _symbols(plan, names),
        "Layout": [plan.layout_taken]
        * (bool(plan.builder.layout_used) or "layout" in plan.builder.guesses),
        "Defined where": [f"{x.tex}: {x.requirement}" for x in plan.conditions()],
    }
    for number, (claim, ruling) in enumerate(zip(plan.claims, rulings, strict=True), 1):
        if plan.stage.steps is None or number - 1 in plan.stage.steps:
            sections[f"Step {number}: {ruling.verdict}"] = _step(plan, claim, ruling, names)
    return [
        line
        for title, body in sections.items()
        if body
        for line in (title, *("  " + x for x in body), "")
    ]


def _grouped(text: str) -> str:
    return f"({text})" if any(sign in text for sign in "+-/") else text


def _shape(plan: Plan, shape: dims.Shape, names: dict[str, str]) -> str:
    rows, columns = map(_grouped, plan.shape_tex(shape, names))
    return "scalar" if rows == columns == "1" else f"{rows} × {columns}"


def _symbols(plan: Plan, names: dict[str, str]) -> list[str]:
    lines = [
        f"{name}: a whole number, as it is used as a size or a count"
        for name in sorted(plan.usage.sizes)
    ]
    for declaration in (*plan.usage.declarations, *plan.builder.inferred.values()):
        if node := plan.builder.nodes.get(declaration) or plan.builder.nodes.get((declaration,)):
            link = declaration.link
            origin = (
                f"from {link.tex}"
                if link and link.tex
                else "inferred from its spelling and its use"
            )
            shape = "each member " * bool(declaration.indices) + _shape(
                plan, node.param.member, names
            )
            lines.append(f"{declaration.key}: {shape}, {origin}")
    return lines


def _step(plan: Plan, claim: Claim, ruling: Ruling, names: dict[str, str]) -> list[str]:
    lines = [claim.link.tex]
    for relation in claim.relations:
        left, right = (
            f"{_bracketed(plan, x, names)}    [{_shape(plan, x.shape, names)}]"
            for x in relation.nodes[:2]
        )
        lines += [f"read as  {left}", f"      {relation.sign}  {right}"]
    if ruling.diagnostic:
        lines.append(ruling.diagnostic.message)
    for trial in ruling.trials:
        letters = [x.name for x in trial.domain.letters]
        cases = [trial.case_of[x] for x in claim.relations if x in trial.case_of]
        counted = (
            [x for x in min(cases, key=lambda case: case.points).passed if x.rows.any()]
            if cases
            else []
        )
        tried = dict.fromkeys(
            tuple(x.sample.size.letters[name] for name in letters) for x in counted
        )
        points = sum(int(x.rows.sum()) for x in counted)
        lines.append(f"held at {points} {'point' if points == 1 else 'points'} that counted")
        if letters and tried:
            heading = ", ".join(names.get(name, name) for name in letters)
            lines.append(
                f"with ({heading}) = " + ", ".join(f"({', '.join(map(str, x))})" for x in tried)
            )
    return lines


def _bracketed(plan: Plan, node: Node, names: dict[str, str], depth: int = 10) -> str:
    """The operations that were built, each in its own brackets."""

    def inner(part: Node) -> str:
        return _bracketed(plan, part, names, depth - 1) if depth else "…"

    if caption := plan.builder.captions.get(node):
        return f"{caption[0]}[{inner(caption[1])}]"
    if node in plan.graph.captions:
        return f"⟨{plan.graph.captions[node]}⟩"
    if node.op is atoms.INPUT:
        return str(node.param.name or "random")
    if node.op is atoms.NAMED:
        return node.param.key if isinstance(node.param, Family) else inner(node.args[0])
    if node.op is atoms.CONSTANT:
        return _grouped(str(node.param))
    if node.op is atoms.SIZE:
        return _grouped(dims.tex(plan.graph.sizes.resolve(node.param), names))
    if node.op in (atoms.IDENTITY, atoms.FILLED):
        return "I" if node.op is atoms.IDENTITY else str(node.param[1])
    if node.op is INDEX:
        return str(node.param[1] or "k")
    if node.op is VARIABLE:
        return str(node.param.name)
    if node.op is ADD:
        terms = [node]
        while terms[0].op is ADD:
            terms[:1] = terms[0].args
        later = (
            f" - {inner(x.args[0])}" if x.op is NEGATE else f" + {inner(x)}" for x in terms[1:]
        )
        return f"({inner(terms[0])}{''.join(later)})"
    parts = [inner(part) for part in node.args]
    if node.op.binds == 1 and node.args[0].op is INDEX:
        low, high = map(inner, node.args[0].args)
        condition = f" if {parts[1]}" * (parts[1] != "1")
        return f"{node.op.name}({parts[0]} = {low}…{high}{condition}: {parts[2]})"
    form = node.op.form
    return form.format(*parts) if form else f"{node.op.name}({', '.join(parts)})"
