"""Repairs for a refuted step. One is offered only if the repaired step then holds."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple, get_args

from mdx_checks.core.advice import rewrites, unstated
from mdx_checks.core.advice.edits import Edit, Slot, is_symbol, places_in
from mdx_checks.core.advice.fitting import Fitter, with_bases
from mdx_checks.core.advice.screening import Prospect, Screen, can_jump
from mdx_checks.core.graph.dims import SCALAR, Shape
from mdx_checks.core.graph.relation import Relation
from mdx_checks.core.judging.evidence import Evidence
from mdx_checks.core.judging.trial import Trial
from mdx_checks.core.judging.verdicts import Judge, Ruling
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.signs import RELATION_SIGNS, SET_TO
from mdx_checks.core.latex.syntax import Syntax, leaf
from mdx_checks.core.operators.atoms import is_zero
from mdx_checks.core.operators.indexing import INDEX
from mdx_checks.core.reading.outline import Outline, outline
from mdx_checks.core.reading.plan import Stage
from mdx_checks.core.reading.readings import readings_of
from mdx_checks.model.diagnostics import MathError
from mdx_checks.model.problem import LAYOUTS, Formula, Problem, Repair, Slip

# How many repairs are judged for one step, and how many edits are read and tried before that.
_JUDGED, _FITTED, _REWRITTEN = 4, 10, {"right": 28, "left": 8}
# No one kind of edit may use those up, and a very large step gets none.
_OF_A_KIND, _LARGEST_REWRITTEN = 14, 300
_COMMONEST_FIRST: tuple[Slip, ...] = get_args(Slip)
# What such an edit mends may just as well rest on a symmetry or the like that was never stated.
_MAY_BE_UNSTATED = ("transpose", "order", "index", "letter", "term", "operator")


class Proposal(NamedTuple):
    """A changed problem, or a changed step and the relations that it states."""

    repair: Repair
    problem: Problem
    link: Link | None = None
    relations: list[Relation] | None = None
    prospect: Prospect = Prospect.MAY_HOLD


def repairs_for(
    problem: Problem, judge: Judge, number: int, ruling: Ruling, *, trust_left: bool = False
) -> tuple[Repair, ...]:
    """The usual repairs with which step `number`, refuted by `ruling`, holds: mostly one, or none.

    With `trust_left`, as after a step that holds, only the right side is edited.
    """
    if ruling.failed is None or ruling.message:
        return ()

    def first(proposals: Iterator[Proposal]) -> tuple[Repair, ...]:
        with suppress(MathError):
            for proposal in islice(proposals, _JUDGED):
                with suppress(MathError):
                    if _mends(proposal, judge, number):
                        return (proposal.repair,)
        return ()

    try:
        proposer = _Proposer(problem, judge, number, *ruling.failed, trust_left)
    except MathError:
        return ()
    found = first(proposer.likely())
    if found and found[0].kind in _MAY_BE_UNSTATED:
        found += first(proposer.hypotheses(structural=found[0].kind != "operator"))
    return found


def _mends(proposal: Proposal, judge: Judge, number: int) -> bool:
    plan, claim = judge.plan, judge.plan.claims[number]
    if not (plan.builder.guesses or proposal.repair.kind == "premise"):
        # There is one reading, and the repair has been tried in it.
        if proposal.prospect is Prospect.HOLDS:
            return True
        if proposal.link and proposal.relations:
            mended = replace(claim, link=proposal.link, relations=proposal.relations)
            return judge.rulings([mended])[0].verdict == "holds"
    givens, body = outline(proposal.problem)
    body = [*body[:number], proposal.link or body[number], *body[number + 1 :]]
    mended_in: dict[object, bool] = {}
    stage = plan.stage
    if proposal.repair.kind == "premise":
        stage = Stage((*stage.conditions, body[number]), frozenset(range(number + 1, len(body))))
    for reading in readings_of(proposal.problem, Outline(givens, body), stage, judge.budget.left):
        claims, firm = reading.plan.claims, reading.plan.firm_answers
        # A step that becomes a premise is mended only if what follows it then holds.
        wanted = claims[number + 1 :] if proposal.repair.kind == "premise" else [claims[number]]
        rulings = Judge(reading.plan, judge.seed, judge.budget).rulings(wanted)
        if any(x.failed and not x.failed[1].clash for x in rulings):
            return False
        # Where only a lenient guess parts two readings, one that does not fit gives way.
        mended_in[firm] = mended_in.get(firm, False) or {x.verdict for x in rulings} - {
            "assumed"
        } == {"holds"}
    return all(mended_in.values())


class _Proposer:
    """Proposes the repairs that work at a few ordinary points."""

    def __init__(
        self,
        problem: Problem,
        judge: Judge,
        number: int,
        trial: Trial,
        case: Evidence,
        trust_left: bool,
    ) -> None:
        self.problem, self.plan, self.number = problem, judge.plan, number
        self.relation, self.screen = case.relation, Screen(trial, case)
        self.link = self.plan.claims[number].link
        self.sides = {"right": places_in(self.link.right)}
        self.sides |= {} if trust_left else {"left": places_in(self.link.left)}
        self.read = with_bases(self.plan.builder.nodes_read())
        known = self.screen.sample.size.letters
        self.size_letters = {x: known[x] for x in sorted(self.plan.usage.sizes) if x in known}
        self._tried = {self.link.tex}

    def likely(self) -> Iterator[Proposal]:
        is_equation = self.relation.sign == "="
        yield from self._approximately() if self.link.sign.text == "=" else ()
        if len(self.screen.sample.usable) and self.relation.place.parts[1] is self.link.sign:
            # Another layout mostly turns a side round, so it is otherwise the last resort.
            may_be_turned = self.screen.clashes or self.relation.right.is_matrix
            yield from self._layouts() if may_be_turned else ()
            for side in self.sides:
                yield from self._edited(side, self._frobenius(side))
            yield from self._other_signs() if not is_equation else ()
            for side in self.sides:
                yield from self._edited(side, islice(self._fitted(side), _FITTED))
                if len(self.relation.operands) <= _LARGEST_REWRITTEN and not self.screen.is_blind:
                    yield from self._edited(side, islice(self._rewritten(side), _REWRITTEN[side]))
            yield from self._suggested()
            yield from self.hypotheses()
            yield from self._layouts() if not may_be_turned else ()
            yield from self._other_signs() if is_equation and self._may_be_a_bound() else ()
        yield from self._premise()

    def _with_sign(self, text: str) -> tuple[Repair, Link]:
        old = self.link.sign
        link = replace(self.link, sign=leaf("sign", text, old.span))
        return Repair("relation", f"it holds with `{text}`", text, old.text, link.tex), link

    def _approximately(self) -> Iterator[Proposal]:
        """Beside a rounded decimal, or under a hypothesis such as `h → 0`."""
        has_decimal = any(x.kind == "number" and "." in x.text for x in self.link.walk())
        if has_decimal or any(x.sign.text in ("\\to", "\\ll") for x in self.plan.usage.hypotheses):
            repair, link = self._with_sign("\\approx")
            with suppress(MathError):
                yield Proposal(repair, self.problem, link, self.plan.reread(link))

    def _may_be_a_bound(self) -> bool:
        """Many a wrong equation is a true inequality by chance, so there must be a sign of it."""
        chain = [x.link for x in self.plan.claims if x.link.chain == self.link.chain]
        is_near_bounds = any(x.sign.text in RELATION_SIGNS["="].mistaken_for for x in chain)
        is_real = self.relation.left.is_scalar and not any(x.complex for x in self.relation.nodes)
        return is_real and (is_near_bounds or can_jump(self.relation))

    def _suggested(self) -> Iterator[Proposal]:
        """What the block's topic knows to be left unsaid, or written loosely."""
        interpreter, old = self.plan.builder.interpreter, self.link.sign
        if interpreter is None:
            return
        if old.text == "=" and ("\\mid" in self.link.tex or ";" in self.link.tex):
            repair, link = self._with_sign("\\propto")
            with suppress(MathError):
                relations = self.plan.reread(link)
                if all(map(self.screen.prospect, relations)):
                    yield Proposal(repair, self.problem, link, relations)
        for tex, words in interpreter.suggestions(self.link):
            advice = f"it holds if {words}: `{tex}`" if words else f"it holds if `{tex}`"
            givens = (*self.problem.givens, Formula(tex, display=False))
            yield Proposal(Repair("hypothesis", advice, tex), replace(self.problem, givens=givens))

    def _layouts(self) -> Iterator[Proposal]:
        for layout in LAYOUTS if self.plan.builder.layout_used else ():
            if layout != self.problem.layout:
                repair = Repair("layout", f"it holds in {layout} layout", layout)
                yield Proposal(repair, replace(self.problem, layout=layout))

    def _premise(self) -> Iterator[Proposal]:
        """Only where later steps follow from it: alone, a premise would leave nothing checked."""
        is_last = self.number + 1 == len(self.plan.claims)
        if (
            self.link.sign.text == "="
            and not is_last
            and any(map(is_zero, self.relation.nodes[:2]))
        ):
            premise = replace(self.link, sign=leaf("sign", SET_TO, self.link.sign.span))
            advice = f"if this is a premise, mark it with `{SET_TO}`"
            yield Proposal(Repair("premise", advice, premise.tex), self.problem, premise)

    def _with_step(self, link: Link) -> tuple[list[Relation], Prospect]:
        """The relations of an edited step, and how they fare."""
        if link.tex in self._tried:
            return [], Prospect.FAILS
        self._tried.add(link.tex)
        try:
            relations = self.plan.reread(link)
            # Making both sides the same formula mends nothing.
            if any(x.left is x.right for x in relations):
                return [], Prospect.FAILS
            return relations, min(map(self.screen.prospect, relations), default=Prospect.FAILS)
        except (MathError, KeyError):
            # The edit does not read, or it calls for an input or a size that was never drawn.
            return [], Prospect.FAILS

    def _edited(self, side: str, found: Iterable[Edit]) -> Iterator[Proposal]:
        for edit in found:
            new_side = edit.place.side_with(edit.new)
            if _idle_parts(new_side) > _idle_parts(self.sides[side][0].syntax):
                continue
            link = (
                replace(self.link, right=new_side)
                if side == "right"
                else replace(self.link, left=new_side)
            )
            relations, prospect = self._with_step(link)
            if prospect:
                old, new = edit.quoted()
                repair = Repair(edit.kind, edit.advice(side), new.tex, old.tex, link.tex)
                yield Proposal(repair, self.problem, link, relations, prospect)

    def _other_signs(self) -> Iterator[Proposal]:
        old = self.link.sign
        for text in RELATION_SIGNS[old.text].mistaken_for if old.text in RELATION_SIGNS else ():
            repair, link = self._with_sign(text)
            relations, prospect = self._with_step(link)
            if prospect:
                yield Proposal(repair, self.problem, link, relations)

    def _frobenius(self, side: str) -> Iterator[Edit]:
        if "\\|_{2}" in self.link.tex:
            matrices = {x.tex for x, node in self.read.items() if node.is_matrix}
            yield from rewrites.frobenius(self.sides[side][0], matrices)

    @cached_property
    def _fitter(self) -> Fitter | None:
        run, derivatives = self.screen.plain_failure, self.plan.builder.captions
        if run is None:
            return None
        sizes = {name: run.size.letters[name] for name in self.size_letters}
        return Fitter(self.relation, run, self.read, derivatives, sizes)

    def _fitted(self, side: str) -> Iterator[Edit]:
        fitter, places = self._fitter, self.sides[side]
        if fitter is None:
            return
        fitter.follow(places, self.relation.right if side == "right" else self.relation.left)
        yield from islice(fitter.rescalings(), _FITTED // 3)
        found = sorted(fitter.others(), key=_cost)
        if found and found[0].kind == "term":
            # A term too few or too many is often a limit that is off by one.
            yield from islice(rewrites.of_limits(places, ()), _FITTED // 2)
        yield from found

    def _rewritten(self, side: str) -> Iterator[Edit]:
        places = self.sides[side]
        if self.screen.clashes:
            kinds = self._against_a_clash(places)
        elif self._fitter:
            kinds = self._beyond_fitting(places, self._fitter)
        elif self.relation.sign != "=":
            kinds = [rewrites.of_bounds(places, self.size_letters)]
        else:
            kinds = [rewrites.of_decimals(places)]
        return chain(*(islice(found, _OF_A_KIND) for found in kinds))

    @cached_property
    def _shapes(self) -> dict[str, Shape]:
        return {written.tex: node.known_shape for written, node in self.read.items()}

    @cached_property
    def _letters(self) -> tuple[list[str], list[str]]:
        """The step's indices, and its symbols."""
        sides = (self.link.left, self.link.right)
        written = dict.fromkeys(x.text for side in sides for x in side.walk() if x.kind == "name")
        counters = {node.param[1] for node in self.relation.operands if node.op is INDEX}
        named = {x.base.text for x in self.read} - counters
        return [x for x in written if x in counters], [x for x in written if x in named]

    @property
    def _stray_indices(self) -> set[str]:
        return {x.param[1] for x in self.relation.left.indices ^ self.relation.right.indices}

    def _against_a_clash(self, places: list[Slot]) -> list[Iterator[Edit]]:
        """The slip lies in or beside what does not fit."""
        clash = self.relation.clashes(self.screen.sample.size)[0].place
        span = clash[0].span.to(clash[-1].span) if clash else self.link.extent
        near = [
            x
            for x in places
            if x.syntax.span.to(span) == span or x.syntax.span.to(span) == x.syntax.span
        ]
        symbols = list({x.tex: x for x in self.read if is_symbol(x)}.values())
        return [
            rewrites.of_scalar_terms(near),
            rewrites.of_transposes(near, self._shapes),
            rewrites.of_order(near),
            rewrites.of_indices(places, self._letters[0], self._stray_indices),
            rewrites.of_shapes(near, self._shapes, symbols),
            rewrites.of_limits(places, [*self._letters[0], *self.size_letters]),
            rewrites.of_brackets(near),
        ]

    def _beyond_fitting(self, places: list[Slot], fitter: Fitter) -> list[Iterator[Edit]]:
        indices, symbols = self._letters
        unfitted = [x for x in places if not fitter.covers(x)]
        arrays = {tex for tex, shape in self._shapes.items() if shape != SCALAR}
        products = [x for x in places if sum(y.tex in arrays for y in x.syntax.parts) > 1]
        is_complex = any(node.complex for node in self.relation.operands)
        return [
            rewrites.of_indices(places, indices, self._stray_indices),
            rewrites.of_order(products),
            rewrites.of_limits(places, [*indices, *self.size_letters]),
            rewrites.of_fractions(places),
            rewrites.of_conjugates(places if is_complex else []),
            rewrites.of_transposes(unfitted, self._shapes),
            rewrites.of_values(unfitted, symbols),
            rewrites.of_names(places, symbols + indices),
            rewrites.of_brackets(places),
            rewrites.of_other_shapes(places, [x for x in symbols if x in arrays]),
        ]

    def hypotheses(self, structural: bool = False) -> Iterator[Proposal]:
        screen, seen = self.screen, self.screen.case.refutation
        found = [] if screen.domain.is_searched else [unstated.of_structure(screen)]
        if not structural:
            if seen and screen.mostly_holds():
                found.insert(0, islice(unstated.against_degeneracy(seen), 2))
            if not screen.domain.is_searched:
                found += [unstated.of_values(screen), unstated.of_counts(screen)]
        for hypotheses, move, known in chain(*found):
            prospect = screen.prospect(self.relation, move) if move else known
            if prospect and not _restates(self.link, hypotheses):
                givens = (*self.problem.givens, *(Formula(x, display=False) for x in hypotheses))
                advice = "it holds if " + " and ".join(f"`{tex}`" for tex in hypotheses)
                repair = Repair("hypothesis", advice, ", ".join(hypotheses))
                yield Proposal(repair, replace(self.problem, givens=givens), prospect=prospect)


def _cost(edit: Edit) -> tuple[int, int]:
    """The smallest change first, and of those the commonest slip."""
    growth = len(edit.new.tex) - len(edit.place.syntax.tex)
    if edit.kind == "transpose" and not edit.place.parent and edit.words:
        return -1, 0
    adds = edit.kind in ("factor", "term", "operator")
    return max(growth, 0) // 8 + adds, _COMMONEST_FIRST.index(edit.kind)


def _idle_parts(side: Syntax) -> int:
    """Factors of 0, and terms that are both added and taken away. Such would mend anything."""
    count = 0
    for node in side.walk():
        if node.kind == "sum":
            terms = [part.tex for part in node.parts]
            count += sum("-" + term in terms for term in terms)
        elif node.kind in ("product", "frac"):
            count += sum(part.unbracketed.text == "0" for part in node.parts)
    return count


def _terms(link: Link) -> set[str]:
    """Without their signs and coefficients."""

    def bare(term: Syntax) -> str:
        return " ".join(x.tex for x in term.unsigned.items("product") if x.kind != "number")

    sides = (link.left, link.right)
    return {bare(term).replace("\\top", "T") for side in sides for term in side.items("sum")} - {""}


def _restates(link: Link, hypotheses: tuple[str, ...]) -> bool:
    """Whether to assume these would be to assume the step itself."""
    stated = outline(Problem(tuple(Formula(x, display=False) for x in hypotheses))).givens
    return _terms(link) <= {term for hypothesis in stated for term in _terms(hypothesis)}
