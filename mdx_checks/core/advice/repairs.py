"""Repairs for a refuted step. One is offered only if the repaired step is then judged to hold."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import chain, combinations, islice
from typing import NamedTuple

import numpy as np

from mdx_checks.core.advice.edits import (
    Edit,
    Factor,
    identities,
    miscounts,
    rearrangements,
    rescaled,
    scaled,
    squared,
    terms,
)
from mdx_checks.core.graph.node import Node, reachable
from mdx_checks.core.graph.program import Point
from mdx_checks.core.graph.relation import Relation
from mdx_checks.core.graph.sizes import is_open
from mdx_checks.core.judging.evidence import Evidence
from mdx_checks.core.judging.trial import Trial
from mdx_checks.core.judging.verdicts import Judge, Ruling
from mdx_checks.core.latex.signs import SET_TO
from mdx_checks.core.latex.statements import Link
from mdx_checks.core.latex.syntax import bracketed, leaf, scripted
from mdx_checks.core.numeric.backend import Array
from mdx_checks.core.operators.atoms import INPUT, is_zero
from mdx_checks.core.reading.outline import Outline, outline
from mdx_checks.core.reading.readings import readings_of
from mdx_checks.core.sampling import draws
from mdx_checks.core.sampling.domain import Sample
from mdx_checks.core.sampling.measure import margin, worst
from mdx_checks.model.diagnostics import MathError
from mdx_checks.model.problem import LAYOUTS, Formula, Problem, Repair

_EDITS = 24
_LARGEST_REWRITTEN = 100
_VERIFICATIONS = 6


class Proposal(NamedTuple):
    """A changed problem, and in it a changed step."""

    repair: Repair
    problem: Problem
    link: Link | None = None
    # For a step that becomes an assumption: it is of use only if what follows then holds.
    onward: bool = False


def repair_for(problem: Problem, judge: Judge, number: int, ruling: Ruling) -> Repair | None:
    """One usual repair with which step `number`, refuted by `ruling`, holds."""
    if ruling.failed is None or ruling.converse:
        return None
    with suppress(MathError):
        likely = _Repairs(problem, judge, number, *ruling.failed).likely()
        for proposal in islice(likely, _VERIFICATIONS):
            with suppress(MathError):
                if _mends(proposal, judge, number):
                    return replace(
                        proposal.repair, mended=proposal.link.tex if proposal.link else ""
                    )
    return None


def _mends(repair: Proposal, judge: Judge, number: int) -> bool:
    plan, claim = judge.plan, judge.plan.claims[number]
    settled = not (plan.builder.inferred or plan.builder.guesses or claim.converses)
    if settled and repair.link and not repair.onward:
        # With every shape declared, the edit cannot change how the rest is read.
        mended = replace(claim, link=repair.link, relations=plan.reread(repair.link))
        return judge.rulings([mended])[0].verdict == "holds" and not plan.builder.guesses
    givens, body = outline(repair.problem)
    body = [*body[:number], repair.link or body[number], *body[number + 1 :]]
    for reading in readings_of(repair.problem, Outline(givens, body)):
        claims = reading.plan.claims
        wanted = claims[number + 1 :] if repair.onward else [claims[number]]
        rulings = Judge(reading.plan, judge.seed, judge.budget).rulings(wanted)
        if any(ruling.verdict not in ("holds", "assumed") for ruling in rulings):
            return False
    return True


class _Repairs:
    """Proposes the repairs that work at a few ordinary points."""

    def __init__(
        self, problem: Problem, judge: Judge, number: int, trial: Trial, case: Evidence
    ) -> None:
        self.problem, self.plan, self.domain = problem, judge.plan, trial.domain
        self.link = self.plan.claims[number].link
        self.number = number
        self.is_last = number + 1 == len(self.plan.claims)
        self.relation = case.relation
        above_one = trial.above_one or trial.choices
        failing = (
            case.clash[1]
            if case.clash
            else case.refutation.sample.size
            if case.refutation
            else above_one[0]
        )
        size = failing if trial.domain.is_above_one(failing) else above_one[0]
        known = next((x for x in trial.samples if x.size is size and x.counted.any()), None)
        sample = known or self.domain.settle(size, self.domain.draw(size, 0))
        self.sample = sample.take(np.flatnonzero(sample.counted)[: 2 * draws.ORDINARY])

        fits = len(self.sample.usable) and not self.relation.clashes(size)
        self._run = self.domain.evaluate(self.sample, self.relation.nodes)[0] if fits else None

    def likely(self) -> Iterator[Proposal]:
        problem = self.problem
        if len(self.sample.usable) and self.relation.place.parts[1] is self.link.sign:
            if self.plan.builder.layout_used:
                for layout in LAYOUTS:
                    if layout != problem.layout:
                        yield Proposal(
                            Repair("layout", f"it holds in {layout} layout", layout),
                            replace(problem, layout=layout),
                        )
            yield from self._whole_side()
            yield from self._rescaled_terms()
            yield from self._hypotheses()
            yield from self._rewritten()
        zero = any(map(is_zero, self.relation.nodes[:2]))
        derived = any(node in self.plan.builder.captions for node in self.relation.operands)
        if self.link.sign.text == "=" and zero and (derived or not self.is_last):
            premise = replace(self.link, sign=leaf("sign", SET_TO, self.link.sign.span))
            yield Proposal(
                Repair(
                    "premise", "if this is a premise, mark it with `\\overset{!}{=}`", premise.tex
                ),
                problem,
                premise,
                onward=True,
            )
        elif not self.is_last and self.plan.claims[self.number + 1].link.connective:
            advice = f"if this is where you start, state it: `given: ${self.link.tex}$`"
            yield self._given(self.link.tex)._replace(
                repair=Repair("premise", advice, self.link.tex), onward=True
            )

    def _holds_at(self, relation: Relation, sample: Sample) -> bool:
        if relation.clashes(sample.size):
            return False
        run, usable = self.domain.evaluate(sample, relation.nodes)
        if is_zero(relation.left) or is_zero(relation.right):
            return (
                bool((np.abs(margin(relation, run, len(usable)).gap) < 1e-9).mean() > 0.5)
                or relation.sign != "="
            )
        least = worst(relation, run, len(usable))[usable]
        failing = (least <= -1e-7).sum()
        return bool((least > -1e-7).sum() > failing * (4 if relation.sign == "=" else 100))

    def _if_it_works(self, edit: Edit) -> Iterator[Proposal]:
        link = self._applied(edit)
        try:
            relations = self.plan.reread(link)
            # Making both sides the same formula mends nothing.
            works = all(x.left is not x.right and self._holds_at(x, self.sample) for x in relations)
        except (MathError, KeyError):
            # The edit does not read, or it calls for an input or a size that was never drawn.
            return
        if works:
            yield Proposal(edit.repair, self.problem, link)

    def _whole_side(self) -> Iterator[Proposal]:
        right = self.link.right
        if self.relation.sign == "=" and not self.relation.right.is_scalar:
            turned = scripted(bracketed(right), None, leaf("mark", "\\top", right.span))
            yield from self._if_it_works(
                Edit("transpose", right, turned, "the right side is transposed")
            )
        if self.relation.sign != "=" and self.link.sign.text in _REVERSED:
            sign = leaf("sign", _REVERSED[self.link.sign.text], self.link.sign.span)
            reverse = replace(self.link, sign=sign)
            if all(self._holds_at(x, self.sample) for x in self.plan.reread(reverse)):
                yield Proposal(
                    Repair(
                        "relation", f"it holds with `{sign.text}`", sign.text, self.link.sign.text
                    ),
                    self.problem,
                    reverse,
                )
        if self.relation.sign != "=" or self._run is None:
            return
        ratio = _constant(
            self._run.values[self.relation.left] / self._run.values[self.relation.right]
        )
        for factor in self._spellings(ratio) if ratio else ():
            advice = f"the right side is off by a factor of {factor.words}: multiply it by that"
            advice = "the right side is off by a sign" if factor.kind == "sign" else advice
            edit = Edit(factor.kind, right, scaled(right, factor), advice)
            yield Proposal(edit.repair, self.problem, self._applied(edit))

    def _given(self, *hypotheses: str) -> Proposal:
        givens = (*self.problem.givens, *(Formula(tex, display=False) for tex in hypotheses))
        return Proposal(
            Repair(
                "hypothesis",
                "it holds if " + " and ".join(f"`{tex}`" for tex in hypotheses),
                ", ".join(hypotheses),
            ),
            replace(self.problem, givens=givens),
        )

    def _holds_with(self, changes: Point) -> bool:
        return self._holds_at(
            self.relation, self.sample._replace(point=self.sample.point | changes)
        )

    def _hypotheses(self) -> Iterator[Proposal]:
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
        for x in (
            symbols[:3] if all(x.is_scalar for x in symbols) and not self.domain.is_searched else ()
        ):
            if x.param.role == "value" and self._holds_with({x: np.abs(point[x])}):
                yield self._given(f"{x.param.name} > 0")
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

    def _rescaled_terms(self) -> Iterator[Proposal]:
        """Try factors on each term's value, recomputing only what depends on that term."""
        relation, run = self.relation, self._run
        if run is None or relation.sign != "=":
            return
        read = self.plan.builder.nodes_read()
        for which, side, root, other in (
            ("right", self.link.right, relation.right, relation.left),
            ("left", self.link.left, relation.left, relation.right),
        ):
            operands, wanted = reachable([root]), run.values[other]
            for whole, position in islice(terms(side), _EDITS):
                term = read.get(whole.parts[position])
                if term is None or term not in operands:
                    continue
                # If the side is linear in the term, one probe gives the factor.
                doubled = run.recomputed(operands, term, 2 * run.values[term])
                fitted = _constant(1 + (wanted - run.values[root]) / (doubled - run.values[root]))
                tried: list[tuple[Array | float, Edit]] = []
                for factor in (Fraction(-1), Fraction(0)) if fitted is None else (fitted,):
                    tried += [
                        (float(factor), rescaled(whole, position, x))
                        for x in self._spellings(factor)
                    ]
                for part in whole.parts[position].unsigned.items("product"):
                    if (
                        part in read
                        and read[part].is_scalar
                        and read[part] in run.values
                        and read[part].indices <= term.indices
                        and part.kind != "number"
                    ):
                        tried.append((run.values[read[part]], squared(whole, position, part)))
                for multiplier, edit in tried:
                    gap = np.abs(
                        run.recomputed(operands, term, multiplier * run.values[term]) - wanted
                    )
                    if (gap < 1e-8 * (np.abs(wanted) + 1e-3)).sum() > 4 * (gap > 1e-6).sum():
                        yield Proposal(edit.on(which).repair, self.problem, self._applied(edit))

    def _spellings(self, factor: Fraction) -> list[Factor]:
        """As a number, and as each size letter that has that value here."""
        top, bottom, negative = abs(factor.numerator), factor.denominator, factor < 0
        letters = [
            name
            for name, value in self.sample.size.letters.items()
            if name in self.plan.usage.sizes and "{" not in name and value == top * bottom > 1
        ]
        if 1 not in (top, bottom):
            return [Factor(negative, str(top), str(bottom))]
        values = [str(top * bottom), *letters][:: 1 if top * bottom <= 2 else -1]
        return [Factor(negative, *((x, "1") if bottom == 1 else ("1", x))) for x in values]

    def _rewritten(self) -> Iterator[Proposal]:
        has_arrays = not all(node.is_scalar or node.op is INPUT for node in self.relation.operands)
        if len(self.relation.operands) > _LARGEST_REWRITTEN:
            return
        for which, side, most in (
            ("right", self.link.right, _EDITS // 2),
            ("left", self.link.left, _EDITS // 4),
        ):
            found = chain(
                identities(side) if self._run is None else (),
                miscounts(side, self.plan.usage.sizes),
                rearrangements(side) if has_arrays else (),
            )
            for edit in islice(found, most):
                yield from self._if_it_works(edit.on(which))

    def _applied(self, edit: Edit) -> Link:
        left, right = (
            side.replacing(edit.old, edit.new) for side in (self.link.left, self.link.right)
        )
        return replace(self.link, left=left, right=right)


def _constant(ratios: Array) -> Fraction | None:
    """The simple fraction that all the ordinary points agree on, if it is not 1."""
    ratios = ratios[: draws.ORDINARY]
    ratios = ratios[np.abs(ratios) < 1e6]
    if not len(ratios):
        return None
    middle = float(np.sort(ratios.real)[len(ratios) // 2])
    if np.count_nonzero(np.abs(ratios - middle) < 1e-6) < 0.7 * len(ratios):
        return None
    ratio = Fraction(middle).limit_denominator(64)
    return ratio if ratio != 1 and abs(ratio - middle) < 1e-6 else None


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
