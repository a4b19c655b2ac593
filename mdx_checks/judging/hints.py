"""Repairs for a refuted step. One is offered only if the repaired step is then judged to hold."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np

from mdx_checks import limits
from mdx_checks.diagnostics import MathError
from mdx_checks.graph.node import Node
from mdx_checks.graph.program import Point
from mdx_checks.graph.relation import Relation
from mdx_checks.graph.sizes import is_open
from mdx_checks.judging.edits import edits, negated, scaled
from mdx_checks.judging.trial import Case, Trial
from mdx_checks.judging.verdicts import Judge
from mdx_checks.latex.spellings import SET_TO
from mdx_checks.latex.statements import Link
from mdx_checks.latex.syntax import Syntax, bracketed, leaf, scripted
from mdx_checks.meaning.outline import Outline, outline
from mdx_checks.meaning.readings import readings_of
from mdx_checks.operators.atoms import INPUT
from mdx_checks.problem import LAYOUTS, Formula, Problem
from mdx_checks.sampling import draws
from mdx_checks.sampling.domain import Sample
from mdx_checks.sampling.measure import worst

_EDITS = 24
_VERIFICATIONS = 6


class Repair(NamedTuple):
    """A changed problem, and in it a changed step."""

    advice: str
    problem: Problem
    link: Link | None = None


def hints_for(
    problem: Problem, judge: Judge, number: int, trial: Trial, case: Case
) -> tuple[str, ...]:
    budget = limits.Budget(limits.WORK // 10)
    try:
        for repair in islice(
            _Repairs(problem, judge, number, trial, case).likely(), _VERIFICATIONS
        ):
            if _mends(repair, number, budget):
                return (repair.advice,)
    except MathError:
        pass
    return ()


def _mends(repair: Repair, number: int, budget: limits.Budget) -> bool:
    givens, body = outline(repair.problem)
    body = [*body[:number], repair.link or body[number], *body[number + 1 :]]
    try:
        for reading in readings_of(repair.problem, Outline(givens, body)):
            claims = reading.plan.claims
            # A premise is of use only if what follows it then holds.
            wanted = claims[number + 1 :] if claims[number].assumed else [claims[number]]
            outcomes = Judge(reading.plan, repair.problem.seed, budget).outcomes(wanted)
            if any(outcome.verdict not in ("holds", "assumed") for outcome in outcomes):
                return False
    except MathError:
        return False
    return True


class _Repairs:
    """Proposes the repairs that work at a few ordinary points."""

    def __init__(
        self, problem: Problem, judge: Judge, number: int, trial: Trial, case: Case
    ) -> None:
        self.problem, self.plan, self.case, self.domain = problem, judge.plan, case, trial.domain
        self.link = self.plan.claims[number].link
        self.is_last = number + 1 == len(self.plan.claims)
        self.relation = case.relation
        roomy = [size for size in trial.choices if trial.is_roomy(size)] or trial.choices
        failing = (
            case.clash[1]
            if case.clash
            else case.refutation.sample.size
            if case.refutation
            else roomy[0]
        )
        size = failing if trial.is_roomy(failing) else roomy[0]
        known = next((x for x in trial.samples if x.size is size and x.solid.any()), None)
        sample = known or self.domain.settle(size, self.domain.draw(size, 0))
        self.sample = sample.take(np.flatnonzero(sample.solid)[: 2 * draws.ORDINARY])

    def likely(self) -> Iterator[Repair]:
        problem = self.problem
        if len(self.sample.usable) and self.relation.place.parts[1] is self.link.sign:
            if self.plan.reader.layout_used:
                for layout in LAYOUTS:
                    if layout != problem.layout:
                        yield Repair(
                            f"it holds in {layout} layout", replace(problem, layout=layout)
                        )
            yield from self._whole_side()
            yield from self._hypotheses()
            yield from self._small_edits()
        zero = (
            "0" in (self.link.left.tex, self.link.right.tex) or "\\mathbf{0}" in self.link.right.tex
        )
        if (
            self.link.sign.text == "="
            and zero
            and any(x in self.link.tex for x in ("\\partial", "\\nabla", "{d")) | (not self.is_last)
        ):
            premise = replace(self.link, sign=leaf("sign", SET_TO, self.link.sign.span))
            yield Repair("if this is a premise, mark it with `\\overset{!}{=}`", problem, premise)

    def _holds_at(self, relation: Relation, sample: Sample) -> bool:
        if any(sample.size(x.sizes[0]) != sample.size(x.sizes[1]) for x in relation.all_mismatches):
            return False
        run, usable = self.domain.evaluate(sample, relation.nodes)
        least = worst(relation, run, len(usable))[usable]
        return bool(
            (least > -1e-7).sum() > (least <= -1e-7).sum() * (1 if relation.sign == "=" else 100)
        )

    def _edited(
        self, advice: str, *, left: Syntax | None = None, right: Syntax | None = None
    ) -> Iterator[Repair]:
        link = replace(self.link, left=left or self.link.left, right=right or self.link.right)
        try:
            relations = self.plan.reread(link)
            works = all(self._holds_at(relation, self.sample) for relation in relations)
        except (MathError, KeyError):
            # The edit does not read, or it calls for an input or a size that was never drawn.
            return
        if works:
            yield Repair(advice, self.problem, link)

    def _whole_side(self) -> Iterator[Repair]:
        right = self.link.right
        if self.relation.sign == "=" and not self.relation.right.is_scalar:
            turned = scripted(bracketed(right), None, leaf("mark", "\\top", right.span))
            yield from self._edited("the right side is transposed", right=turned)
        if self.relation.sign != "=" and self.link.sign.text in _REVERSED:
            sign = leaf("sign", _REVERSED[self.link.sign.text], self.link.sign.span)
            reverse = replace(self.link, sign=sign)
            if all(self._holds_at(x, self.sample) for x in self.plan.reread(reverse)):
                yield Repair(f"it holds with `{sign.text}`", self.problem, reverse)
        ratio = self._ratio()
        if ratio is None:
            return
        signed = negated(right) if ratio < 0 else right
        if abs(ratio) == 1:
            yield Repair(
                "the right side is off by a sign", self.problem, replace(self.link, right=signed)
            )
            return
        top, bottom = abs(ratio.numerator), ratio.denominator
        factors = [str(top) if bottom == 1 else f"\\frac{{{top}}}{{{bottom}}}"]
        for name, value in self.sample.size.letters.items():
            if (
                name in self.plan.usage.sizes
                and "{" not in name
                and value in (abs(ratio), 1 / abs(ratio))
            ):
                factors.append(name if bottom == 1 else f"\\frac{{1}}{{{name}}}")
        for factor in factors:
            said = "-" * (ratio < 0) + factor.replace("\\frac{", "").replace("}{", "/").rstrip("}")
            advice = f"the right side is off by a factor of {said}: multiply it by that"
            yield Repair(advice, self.problem, replace(self.link, right=scaled(signed, factor)))

    def _ratio(self) -> Fraction | None:
        relation, sample = self.relation, self.sample
        if relation.sign != "=" or any(
            sample.size(x.sizes[0]) != sample.size(x.sizes[1]) for x in relation.all_mismatches
        ):
            return None
        values = self.domain.evaluate(sample, relation.nodes)[0].values
        ratios = (values[relation.left] / values[relation.right])[: draws.ORDINARY]
        ratios = ratios[np.isfinite(ratios)]
        if not len(ratios) or abs(ratios[0]) > 1e6:
            return None
        ratio = Fraction(float(ratios[0].real)).limit_denominator(64)
        return ratio if ratio not in (0, 1) and np.abs(ratios - float(ratio)).max() < 1e-6 else None

    def _given(self, *hypotheses: str) -> Repair:
        givens = (*self.problem.givens, *(Formula(tex, display=False) for tex in hypotheses))
        return Repair(
            "it holds if " + " and ".join(f"`{tex}`" for tex in hypotheses),
            replace(self.problem, givens=givens),
        )

    def _holds_with(self, changes: Point) -> bool:
        return self._holds_at(
            self.relation, self.sample._replace(point=self.sample.point | changes)
        )

    def _hypotheses(self) -> Iterator[Repair]:
        point = self.sample.point
        symbols: list[Node] = [
            x
            for x in self.relation.operands
            if x.op is INPUT and x in point and not x.param.member_name
        ]
        directions = [x for x in symbols if x.param.role == "direction"]
        for count in range(1, min(len(directions), 4)):
            for held in islice(combinations(directions, count), 10):
                if self._holds_with({x: 0 * point[x] for x in held}):
                    yield self._given(*(x.param.name.replace(" ", "", 1) + " = 0" for x in held))
        square = [
            x
            for x in symbols
            if x.param.role == "value" and x.is_matrix and len(set(x.known_shape)) == 1
        ]
        for group in [[x] for x in square[:4]] + [square] * (len(square) > 1):
            if self._holds_with({x: point[x] + point[x].swapaxes(1, 2) for x in group}):
                yield self._given(*(f"{x.param.name} = {x.param.name}^T" for x in group))
        sizes = self.sample.size.letters
        named = [x.name for x in self.domain.letters if not is_open(x.name)]
        for a, b in islice(combinations(named, 2), 6) if not self.domain.is_searched else ():
            size = self.domain.extents(
                [{x.name: sizes[x.name] for x in self.domain.letters} | dict.fromkeys((a, b), 3)]
            )[0]
            if self._holds_at(
                self.relation,
                self.domain.settle(
                    size, draws.take(self.domain.draw(size, 0), range(draws.ORDINARY))
                ),
            ):
                yield self._given(f"{a} = {b}")

    def _small_edits(self) -> Iterator[Repair]:
        has_arrays = not all(node.is_scalar for node in self.relation.operands)
        for which, most in (("right", _EDITS), ("left", _EDITS // 3)):
            side: Syntax = getattr(self.link, which)
            for old, new, advice in islice(edits(side, has_arrays), most):
                yield from self._edited(
                    f"on the {which}, {advice}", **{which: side.replacing(old, new)}
                )


_REVERSED = {
    "<": "\\le",
    ">": "\\ge",
    "\\le": "\\ge",
    "\\ge": "\\le",
    "\\succ": "\\succeq",
    "\\prec": "\\preceq",
    "\\succeq": "\\preceq",
    "\\preceq": "\\succeq",
}
