"""One attempt at a step, put to the judge."""

from collections.abc import Iterable
from typing import NamedTuple

from mdx_checks.audit.attempts import Attempt
from mdx_checks.core.judge import judge
from mdx_checks.model import limits
from mdx_checks.model.audited import Ground
from mdx_checks.model.diagnostics import NOWHERE
from mdx_checks.model.problem import Formula, Judgement, Layout, Problem, Step, StepVerdict
from mdx_checks.running.cache import Cache
from mdx_checks.running.records import from_json, to_json

# There are thousands of steps, and most attempts at them fail, so each gets little.
WORK = limits.WORK // 20


class Tried(NamedTuple):
    """`presumed` are hypotheses that no fact states."""

    attempt: Attempt
    result: Step
    presumed: tuple[str, ...] = ()

    @property
    def holds(self) -> bool:
        return self.result.verdict == "holds"

    @property
    def is_refuted(self) -> bool:
        return self.result.verdict == "refuted"

    @property
    def grounds(self) -> tuple[Ground, ...]:
        return tuple(Ground(fact.link.tex, fact.offset) for fact in self.attempt.ordered)

    @property
    def code(self) -> str:
        return self.result.diagnostic.code if self.result.diagnostic else ""


class Trier(NamedTuple):
    cache: Cache
    layout: Layout | None
    seed: int

    def tried(self, attempt: Attempt, presumed: Iterable[str] = (), advise: bool = False) -> Tried:
        presumed = tuple(presumed)
        givens = (*presumed, *(fact.link.tex for fact in attempt.givens))
        problem = Problem(
            tuple(Formula(tex, display=False) for tex in givens),
            (Formula(" \\text{ or } ".join(x.tex for x in (attempt.step, *attempt.step.others))),),
            self.layout,
            seed=self.seed,
            at_face_value=True,
        )
        judgement = self._judged(problem, advise)
        if judgement.steps:
            return Tried(attempt, judgement.steps[0], presumed)
        why = next(iter(judgement.diagnostics), None)
        verdict: StepVerdict = "assumed" if why and why.code == "nothing-to-check" else "error"
        return Tried(attempt, Step(NOWHERE, NOWHERE, verdict, why), presumed)

    def pruned(self, tried: Tried) -> Tried:
        """Without the givens that its step holds without."""
        for fact in tried.attempt.givens:
            fewer = tried.attempt.without(fact)
            is_optional = fact in tried.attempt.facts and not fact.widens
            if is_optional and self.tried(fewer, tried.presumed).holds:
                tried = tried._replace(attempt=fewer)
        return tried

    def _judged(self, problem: Problem, advise: bool) -> Judgement:
        """Stored, for the page's translations and for when one of its formulas is edited."""
        name = f"attempt {advise} {problem!r}"
        if (known := self.cache.get(name)) is None:
            self.cache.put(name, known := to_json(judge(problem, advise=advise, work=WORK)))
        judgement: Judgement = from_json(known)
        return judgement
