"""The verdict on each step of one reading."""

from dataclasses import dataclass, field, replace

from mdx_checks.core.graph import dims
from mdx_checks.core.graph.node import Mismatch, mismatches_in
from mdx_checks.core.graph.program import Extents
from mdx_checks.core.graph.relation import Relation
from mdx_checks.core.judging import definedness
from mdx_checks.core.judging.costly import CostlyTrial
from mdx_checks.core.judging.evidence import Evidence, no_point, no_sizes
from mdx_checks.core.judging.trial import Trial
from mdx_checks.core.reading.plan import Claim, Plan
from mdx_checks.core.sampling import size_choices
from mdx_checks.core.sampling.domain import Domain, connected, letters_in
from mdx_checks.core.sampling.structures import Assumptions
from mdx_checks.model import limits
from mdx_checks.model.diagnostics import Diagnostic, MathError
from mdx_checks.model.problem import Note, StepVerdict


@dataclass
class Ruling:
    """`failed` is the case that was refuted. A `message` says how, if that is not plain."""

    verdict: StepVerdict
    diagnostic: Diagnostic | None = None
    failed: tuple[Trial, Evidence] | None = None
    message: str = ""
    judge: "Judge | None" = None
    points: int = 0
    trials: list[Trial] = field(default_factory=list)
    notes: tuple[Note, ...] = ()
    # Of a step with a lookalike: the ruling that it would have had.
    at_face_value: "Ruling | None" = None


class Judge:
    def __init__(self, plan: Plan, seed: int, budget: limits.Budget) -> None:
        self.plan, self.seed, self.budget = plan, seed, budget
        self.assumptions = Assumptions(plan.graph, plan.hypotheses)
        self._check_shapes()

    def _check_shapes(self) -> None:
        """A hypothesis whose shapes fit only at some sizes would narrow them in secret."""
        plan = self.plan
        if not plan.graph.sizes.pending and not plan.graph.sizes.greatest:
            return
        found = [x for relation in plan.hypotheses for x in relation.all_mismatches]
        for mismatch in found + mismatches_in(
            [*plan.defined, *(node for x in plan.graph.optima.values() for node in x.nodes)]
        ):
            if self._can_differ(mismatch):
                span = (
                    mismatch.place[0].span.to(mismatch.place[-1].span) if mismatch.place else None
                )
                raise MathError(
                    "shapes", f"in a hypothesis or an objective, {describe(plan, mismatch)}", span
                )

    def _can_differ(self, mismatch: Mismatch) -> bool:
        graph = self.plan.graph
        rules = self.assumptions.resolved_rules()
        names = letters_in(graph, [*mismatch.sizes, *(rule.dim for rule in rules)])
        letters = [size_choices.Letter(name, True, False) for name in sorted(names)]
        choices = [
            Extents(graph, choice) for choice in size_choices.choose(letters, rules, self.seed)
        ]
        return any(size(mismatch.sizes[0]) != size(mismatch.sizes[1]) for size in choices)

    def trial(self, relations: list[Relation]) -> Trial:
        kind = CostlyTrial if any(x.truncated for x in relations) else Trial
        trial = kind(self.assumptions, relations, self.seed, self.budget)
        try:
            trial.run()
        except MathError as error:
            for case in trial.open_cases():
                case.error = error
        return trial

    def rulings(self, claims: list[Claim] | None = None) -> list[Ruling]:
        claims = self.plan.claims if claims is None else claims
        groups: dict[bool, list[Relation]] = {}
        for claim in claims:
            if not (claim.assumed or claim.error):
                groups.setdefault(_is_costly(claim), []).extend(claim.relations)
        trials = {is_costly: self.trial(group) for is_costly, group in groups.items()}
        self.check_hypotheses([x for trial in trials.values() for x in trial.hypotheses])
        return [replace(self._ruling(x, trials.get(_is_costly(x))), judge=self) for x in claims]

    def check_hypotheses(self, tried: list[Relation]) -> None:
        """Hypotheses that no step depends on must still be possible."""
        assumptions = self.assumptions
        if assumptions.rules:
            rules = assumptions.resolved_rules()
            names = sorted(letters_in(self.plan.graph, [rule.dim for rule in rules]))
            letters = [
                size_choices.Letter(name, False, name in assumptions.signed) for name in names
            ]
            if not any(
                name[0] == "^" for rule in rules for name in dims.letters(rule.dim)
            ) and not size_choices.smallest(letters, rules, self.seed):
                raise no_sizes()
        rest = [x for x in assumptions.relations if x not in tried and x not in assumptions.built]
        while rest:
            group = (
                connected(self.plan.graph, list(rest[0].nodes), assumptions.relations) or rest[:1]
            )
            if not self._can_be_met(Domain(assumptions, group, [], self.seed, self.budget)):
                raise no_point(rest[0].place.span)
            rest = [relation for relation in rest if relation not in group]

    def _can_be_met(self, domain: Domain) -> bool:
        choices = domain.sizes()
        from_middle = choices[1:] + choices[:1]
        for turn, size in enumerate(from_middle * (1 + (len(from_middle) < 3))):
            sample = domain.settle(size, domain.draw(size, turn), turn)
            if domain.evaluate(sample, [])[1].any():
                return True
        return False

    def _ruling(self, claim: Claim, trial: Trial | None) -> Ruling:
        if claim.error:
            return Ruling("error", claim.error)
        if claim.assumed or trial is None:
            return Ruling("assumed")
        return self._conclude(trial, claim.relations)

    def _conclude(self, trial: Trial, relations: list[Relation]) -> Ruling:
        cases = [trial.case_of[relation] for relation in relations]
        for case in cases:
            if case.refutation or case.clash:
                doubts = self.plan.builder.doubts
                doubt = next((doubts[x] for x in case.relation.operands if x in doubts), None)
                doubt = doubt or _tie(trial.domain, case)
                return (
                    Ruling("error", doubt)
                    if doubt
                    else Ruling("refuted", failed=(trial, case), trials=[trial])
                )
        if fault := next(filter(None, (self._fault(trial, case) for case in cases)), None):
            return Ruling("error", fault, trials=[trial])
        notes = tuple(note for case in cases for note in case.notes)
        return Ruling(
            "holds", points=min(case.points for case in cases), trials=[trial], notes=notes
        )

    def _fault(self, trial: Trial, case: Evidence) -> Diagnostic | None:
        """Why a relation that was not refuted still gets no tick."""
        if not (case.undefined or case.outrun):
            return case.error.diagnostic if case.error else None
        plan, names = self.plan, self.plan.size_names()
        if case.error:
            fault = case.error.diagnostic
            is_nowhere = fault.code == "undefined-everywhere"
            hints = definedness.size_hypotheses(trial, case, names) if is_nowhere else ()
            return replace(fault, hints=hints or fault.hints)
        undeclared = {plan.builder.nodes.get(x) for x in plan.builder.inferred.values()}
        written = {node: syntax.unbracketed for syntax, node in plan.builder.nodes_read().items()}
        try:
            return (
                definedness.only_where_empty(trial, case)
                or definedness.only_at_equal_sizes(trial, case, names)
                or definedness.narrower_on_the_right(trial, case, undeclared, plan.defined, written)
            )
        except MathError as error:
            return error.diagnostic


def _is_costly(claim: Claim) -> bool:
    """Such steps get few points, so the others have a trial of their own."""
    return any(relation.truncated for relation in claim.relations)


def _tie(domain: Domain, case: Evidence) -> Diagnostic | None:
    """Where an `arg` has several answers, one that differs from the formula refutes nothing."""
    seen, relation = case.refutation, case.relation
    for optimiser in domain.optimisers if seen and not relation.failure else ():
        optimum = optimiser.optimum
        is_named = optimum.is_single and optimum.answer in relation.operands
        if seen and is_named and optimiser.is_tied(seen.sample.size, seen.sample.point):
            message = "at some points that meet the hypotheses, this optimum has several answers"
            hint = "add the hypothesis that makes it unique, or compare the optimal values"
            return Diagnostic("optimum", message, optimum.place.span, (hint,))
    return None


def describe(plan: Plan, mismatch: Mismatch) -> str:
    names = plan.size_names()
    first, second = (
        "×".join(f"({x})" if " " in x else x for x in plan.shape_tex(shape, names))
        for shape in mismatch.shapes
    )
    written = [
        f"`{part.tex if len(part.tex) < 60 else part.tex[:57] + '…'}`" for part in mismatch.place
    ]
    if (
        mismatch.shapes[0][1] == mismatch.shapes[1][1] == dims.ONE
        and len(written) == 1
        and mismatch.place[0].kind == "script"
    ):
        reach, count = (plan.shape_tex(shape, names)[0] for shape in mismatch.shapes)
        return f"an index runs to {reach}, but there are {count} entries for it to pick"
    if len(written) == 1 and mismatch.shapes[0] == mismatch.shapes[1][::-1]:
        return f"{written[0]} is {first}, but must be square"
    if len(written) == 2:
        return f"the shapes disagree: {written[0]} is {first}, and {written[1]} is {second}"
    return f"the shapes {first} and {second} disagree" + "".join(f" in {x}" for x in written[:1])
