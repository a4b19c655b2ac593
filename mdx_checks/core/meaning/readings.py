"""All the readings of a block that its declarations leave open."""

from collections.abc import Hashable
from itertools import combinations, islice
from typing import NamedTuple

from mdx_checks.core.meaning.outline import Outline, outline
from mdx_checks.core.meaning.plan import Plan, plan
from mdx_checks.core.meaning.reader import Guess
from mdx_checks.core.meaning.scope import Scope
from mdx_checks.core.meaning.usage import Usage
from mdx_checks.model import limits
from mdx_checks.model.diagnostics import Diagnostic
from mdx_checks.model.problem import Layout, Problem

_KIND_TRIALS = 40


class Reading(NamedTuple):
    """`reason` is what to say if this reading's verdict differs from the first one's."""

    plan: Plan
    reason: Diagnostic | None = None


def readings_of(problem: Problem, edited: Outline | None = None) -> list[Reading]:
    links = edited or outline(problem)
    if len(links.givens) + len(links.body) > limits.STEPS:
        raise limits.exceeded("the number of steps and hypotheses", limits.STEPS)
    scope = Scope(links, problem.defined_elsewhere)
    usage = Usage(scope)
    readings: list[Reading] = []
    pending: list[tuple[dict[Hashable, int], Diagnostic | None]] = [({}, None)]
    while pending:
        choices, reason = pending.pop(0)
        fitted = _best_kinds(scope, usage, problem.layout, Guess(choices))
        readings += [Reading(found, own or reason) for found, own in fitted]
        if error := fitted[0].plan.error:
            raise error
        settled = dict(choices)
        for key, fork in fitted[-1].plan.reader.forks.items():
            if key not in settled:
                pending += [({**settled, key: n}, fork.diagnostic) for n in range(1, fork.options)]
                settled[key] = 0
        if len(readings) + len(pending) > limits.READINGS:
            raise limits.exceeded("the number of ways to read this block", limits.READINGS)
    return readings


def _best_kinds(scope: Scope, usage: Usage, layout: Layout | None, guess: Guess) -> list[Reading]:
    """Settle which undeclared small letters are vectors: as their use suggests, if that fits."""
    first = best = plan(scope, usage, layout, guess)
    letters = list(first.reader.open_kinds)
    if not (first.trouble and letters):
        return [Reading(first)]
    doubtful = None
    likely = {letter for letter in letters if usage.vectors.get(letter) == "likely"}
    subsets = (x for count in range(1, len(letters) + 1) for x in combinations(letters, count))
    for flipped in islice(subsets, _KIND_TRIALS):
        trial = plan(scope, usage, layout, guess._replace(flipped=frozenset(flipped)))
        if likely.intersection(flipped):
            doubtful = doubtful or (None if trial.trouble else trial)
        elif trial.trouble < best.trouble and (bool(best.error) or not _has_errors(trial)):
            best = trial
        if not best.trouble:
            return [Reading(best)]
    if doubtful is None:
        return [Reading(best)]
    name = min(likely & doubtful.guess.flipped).rstrip("_")
    message = f"`{name}` is used like a vector, but only a scalar fits"
    hint = f"add `given: ${name} \\in \\mathbb{{R}}$` or `given: ${name} \\in \\mathbb{{R}}^n$`"
    return [Reading(best), Reading(doubtful, Diagnostic("ambiguous", message, None, (hint,)))]


def _has_errors(trial: Plan) -> bool:
    return bool(trial.error) or any(claim.error for claim in trial.claims)
