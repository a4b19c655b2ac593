"""All the readings of a block that its declarations leave open."""

from collections.abc import Callable
from functools import lru_cache, partial
from itertools import combinations, islice
from typing import NamedTuple

from mdx_checks.core.context.introductions import Setting
from mdx_checks.core.context.names import is_bold, is_capital
from mdx_checks.core.context.usage import usage_of
from mdx_checks.core.latex.link import Link
from mdx_checks.core.lower.builder import Choices
from mdx_checks.core.lower.symbols import NUMBERS, ROWS
from mdx_checks.core.reading.language import GRAMMAR, prepared_setting
from mdx_checks.core.reading.outline import Outline, outline
from mdx_checks.core.reading.plan import Plan, Stage, plan
from mdx_checks.core.resolve.resolver import Resolver
from mdx_checks.core.resolve.tree import Guess
from mdx_checks.model import limits
from mdx_checks.model.diagnostics import NOWHERE, Diagnostic
from mdx_checks.model.problem import Problem

_KIND_TRIALS = 40
# What it costs to build one node, in operations on doubles.
_NODE_WORK = 6_000
_WHOLE = Stage()


class Reading(NamedTuple):
    """`reason` is what to say if this reading's verdict differs from the first one's."""

    plan: Plan
    reason: Diagnostic | None = None


def setting_for(
    problem: Problem, edited: Outline | None = None, conditions: tuple[Link, ...] = ()
) -> Setting:
    links = edited or outline(problem)
    return _setting(tuple(links.givens), tuple(links.body), problem.defined_elsewhere, conditions)


@lru_cache(maxsize=16)
def _setting(
    givens: tuple[Link, ...],
    body: tuple[Link, ...],
    not_new: frozenset[str],
    conditions: tuple[Link, ...],
) -> Setting:
    if len(givens) + len(body) > limits.STEPS:
        raise limits.exceeded("the number of steps and hypotheses", limits.STEPS)
    return prepared_setting(givens, body, conditions, not_new)


def readings_of(
    problem: Problem, edited: Outline | None = None, stage: Stage = _WHOLE, work: int = limits.WORK
) -> list[Reading]:
    """Beside the first, all the plans that are tried may cost `work`."""
    setting = setting_for(problem, edited)
    # A condition can change what a topic makes of the whole block.
    if setting.interpreter and stage.conditions:
        setting = setting_for(problem, edited, stage.conditions)
    else:
        setting = setting.assuming(stage.conditions)
    resolver = Resolver(usage_of(setting), GRAMMAR)
    budget = limits.Budget(work)

    def planned(choices: Choices) -> Plan:
        found = plan(setting, stage, resolver, problem.layout, choices)
        budget.spend(_NODE_WORK * len(found.graph.nodes) * bool(choices.answers or choices.flipped))
        return found

    read = partial(_fitted, planned)
    readings: list[Reading] = []
    first = read(Choices(dict.fromkeys(problem.conventions, 1)))
    pending: list[tuple[list[Reading], Diagnostic | None]] = [(first, None)]
    while pending:
        fitted, reason = pending.pop(0)
        own = fitted[0].plan
        settled, fits = dict(own.choices.answers), True
        for key, guess in fitted[-1].plan.builder.guesses.items():
            if key in settled:
                continue
            for answer in range(1, len(guess.readings)):
                other = read(Choices({**settled, key: answer}))
                # Where the guess is lenient, a reading that fits worse is nobody's reading.
                if not (guess.lenient and other[0].plan.trouble > own.trouble):
                    pending.append((other, _if_it_matters(guess)))
                fits &= not (guess.lenient and other[0].plan.trouble < own.trouble)
                if len(readings) + len(pending) >= limits.READINGS:
                    raise limits.exceeded("the number of ways to read this block", limits.READINGS)
            settled[key] = 0
        if fits and own.error:
            raise own.error
        readings += [Reading(found, why or reason) for found, why in fitted if fits]
    for reading in readings if problem.at_face_value else ():
        reading.plan.builder.doubts.clear()
    return readings


def _if_it_matters(guess: Guess) -> Diagnostic:
    span, hints = None if guess.place.span == NOWHERE else guess.place.span, (guess.hint,)
    if guess.key == "layout":
        message = "the verdict depends on the layout of derivatives, and none is set"
        return Diagnostic("layout", message, span, hints)
    readings = " or ".join(guess.readings)
    message = f"`{guess.place.tex}` can be read as {readings}, and the verdict depends on which"
    return Diagnostic("ambiguous", message, span, hints)


def _fitted(planned: Callable[[Choices], Plan], choices: Choices) -> list[Reading]:
    """Shapes that rest on nothing but the look of letters are no ground for a refutation."""
    readings = _best_kinds(planned, choices)
    best, kinds = readings[0].plan, readings[0].plan.usage.kinds
    if not best.trouble or len(readings) > 1:
        return readings

    def read_as(kind: str) -> Plan:
        return planned(choices._replace(flipped=frozenset([kind])))

    inferred = {key: d.subject.base for key, d in best.builder.inferred.items()}
    capitals = [key for key, base in inferred.items() if is_capital(base)]
    bold = [key for key, base in inferred.items() if is_bold(base) and key not in capitals]
    if bold and not (rows := read_as(ROWS)).trouble:
        message = f"`{bold[0]}` is read as a column, but only a row fits"
        return [*readings, _unless_declared(rows, message, bold[0], "^{1 \\times n}")]
    if not capitals or kinds.surely_arrays:
        return readings
    numbers = read_as(NUMBERS)
    # A prime on a number cannot be read, but that too is no fault of the shapes.
    if numbers.trouble and (numbers.graph.sizes.pending or numbers.error or _has_errors(best)):
        return readings
    if kinds.hints_at_numbers or best.error:
        return [Reading(numbers)]
    message = f"`{capitals[0]}` is used like a matrix, but only a number fits"
    return [*readings, _unless_declared(numbers, message, capitals[0], "")]


def _unless_declared(other: Plan, message: str, name: str, shape: str) -> Reading:
    hint = f"add `given: ${name} \\in \\mathbb{{R}}{shape}$`, or give it another shape"
    return Reading(other, Diagnostic("ambiguous", message, None, (hint,)))


def _best_kinds(planned: Callable[[Choices], Plan], choices: Choices) -> list[Reading]:
    """Settle which undeclared small letters are vectors: as their use suggests, if that fits."""
    first = best = planned(choices)
    letters = list(first.builder.open_kinds)
    if not (first.trouble and letters):
        return [Reading(first)]
    doubtful = None
    likely = {letter for letter in letters if first.usage.vectors.get(letter) == "likely"}
    subsets = (x for count in range(1, len(letters) + 1) for x in combinations(letters, count))
    for flipped in islice(subsets, _KIND_TRIALS):
        trial = planned(choices._replace(flipped=frozenset(flipped)))
        if likely.intersection(flipped):
            doubtful = doubtful or (None if trial.trouble else trial)
        elif trial.trouble < best.trouble and (bool(best.error) or not _has_errors(trial)):
            best = trial
        if not best.trouble:
            return [Reading(best)]
    if doubtful is None:
        return [Reading(best)]
    name = min(likely & doubtful.choices.flipped).rstrip("_")
    message = f"`{name}` is used like a vector, but only a scalar fits"
    hint = f"add `given: ${name} \\in \\mathbb{{R}}$` or `given: ${name} \\in \\mathbb{{R}}^n$`"
    return [Reading(best), Reading(doubtful, Diagnostic("ambiguous", message, None, (hint,)))]


def _has_errors(trial: Plan) -> bool:
    return bool(trial.error) or any(claim.error for claim in trial.claims)
