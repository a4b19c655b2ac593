"""A few signs have two standard meanings, and a block holds if it does with one for each sign."""

from collections.abc import Callable
from dataclasses import replace
from itertools import combinations

from mdx_checks.model.diagnostics import MathError
from mdx_checks.model.problem import Judgement, Problem


def by_other_conventions(
    problem: Problem,
    first: Judgement,
    signs: list[str],
    judge: Callable[[Problem, bool], Judgement],
    advise: bool,
) -> Judgement | None:
    """The judgement to give in place of `first`, which took each sign's first meaning."""
    if first.verdict == "holds" or problem.conventions or not signs:
        return None
    found = {problem: first}
    for chosen in (x for count in range(len(signs)) for x in combinations(signs, count + 1)):
        other = replace(problem, conventions=frozenset(chosen))
        try:
            found[other] = judge(other, False)
        except MathError as error:
            found[other] = Judgement("error", diagnostics=(error.diagnostic,))
        if found[other].verdict == "holds":
            return found[other]
    best = min(found, key=lambda read: _distance(found[read]))
    if best is problem:
        return None
    return judge(best, True) if advise and found[best].verdict == "refuted" else found[best]


def _distance(judgement: Judgement) -> tuple[bool, bool, int, list[bool]]:
    """How far from holding. What is refuted in one meaning and open in another is left open."""
    faults = [*judgement.diagnostics, *(x.diagnostic for x in judgement.steps if x.diagnostic)]
    meaningless = any(fault.code == "undefined-everywhere" for fault in faults)
    refuted = [step.verdict == "refuted" for step in judgement.steps]
    misfits = sum(fault.code == "shapes" for fault in faults)
    return meaningless, judgement.verdict == "refuted", sum(refuted) + misfits, refuted
