"""Judges some steps of a block under some conditions. Its readings must agree."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from mdx_checks.core.judging.verdicts import Judge, Ruling
from mdx_checks.core.latex.asides import bounds_if_shared
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.signs import SET_TO
from mdx_checks.core.latex.syntax import leaf
from mdx_checks.core.notation.lookalikes.record import Seen
from mdx_checks.core.reading.language import LOOKALIKES
from mdx_checks.core.reading.outline import Outline, outline
from mdx_checks.core.reading.plan import Claim, Plan, Stage
from mdx_checks.core.reading.readings import Reading, readings_of, setting_for
from mdx_checks.model import limits
from mdx_checks.model.diagnostics import Diagnostic, MathError
from mdx_checks.model.problem import Problem


class Hearing:
    def __init__(self, problem: Problem, budget: limits.Budget) -> None:
        self.problem, self.budget, self._work = problem, budget, budget.left
        setting = setting_for(problem)
        self.body, self.introductions = setting.body, setting.assumed
        # The signs with two standard meanings that have come up.
        self.conventions: dict[str, None] = {}

    def rule(self, steps: Iterable[int], premises: tuple[Link, ...] = ()) -> dict[int, Ruling]:
        """Each step under the premises, and the conditions that stand beside it."""
        stages: dict[tuple[Link, ...], list[int]] = defaultdict(list)
        for number in steps:
            stages[self.body[number].conditions].append(number)
        rulings: dict[int, Ruling] = {}
        for conditions, numbers in stages.items():
            found = self.hear(Stage((*premises, *conditions), frozenset(numbers)))
            found |= self._if_claim_was_lost(found, premises, conditions)
            rulings |= found | self._if_bounds_are_shared(found, (*premises, *conditions))
        return rulings

    def _if_claim_was_lost(
        self, rulings: dict[int, Ruling], premises: tuple[Link, ...], conditions: tuple[Link, ...]
    ) -> dict[int, Ruling]:
        """A relation after `if …,` that no step needs as a condition may be meant as a claim."""
        unsure = [link for link in conditions if link.hedged]
        held = [n for n, ruling in rulings.items() if ruling.verdict == "holds"]
        sure = (*premises, *(link for link in conditions if not link.hedged))
        if not (unsure and held) or self._holding(held, sure) != held:
            return {}
        message = f"`{unsure[0].tex}` may be a further condition, or a claim"
        hint = "put `\\text{and}` before a condition, or `\\text{then}` before a claim"
        doubt = Diagnostic("side-condition", message, unsure[0].extent, (hint,))
        return {held[0]: Ruling("error", doubt, judge=rulings[held[0]].judge)}

    def _if_bounds_are_shared(
        self, rulings: dict[int, Ruling], conditions: tuple[Link, ...]
    ) -> dict[int, Ruling]:
        """`c < a, b < 1` is read as two bounds, but no refutation may rest on that."""
        failed = [n for n, ruling in rulings.items() if ruling.verdict == "refuted"]
        shared = failed and bounds_if_shared([*outline(self.problem).givens, *conditions])
        if not shared:
            return {}
        message = "this holds only if the bounds round a comma apply to both letters"
        hint = "if they do, add `given: " + ", ".join(f"${x.tex}$" for x in shared) + "`"
        doubt = Diagnostic("ambiguous", message, None, (hint,))
        return {
            n: Ruling("error", doubt, judge=rulings[n].judge)
            for n in self._holding(failed, (*conditions, *shared))
        }

    def _holding(self, steps: list[int], conditions: tuple[Link, ...]) -> list[int]:
        """Those of the steps that hold under other conditions than were read."""
        try:
            rulings = self.hear(Stage(conditions, frozenset(steps)))
        except MathError as error:
            if error.diagnostic.code == "limit":
                raise
            return []
        return [n for n in steps if rulings[n].verdict == "holds"]

    def rule_instead(self, number: int, link: Link, premises: tuple[Link, ...]) -> Ruling:
        """On another relation in a step's place."""
        givens, body = outline(self.problem)
        stage = Stage((*premises, *body[number].conditions), frozenset([number]))
        # It opens no chain, so that it cannot pass for a definition.
        link = replace(link, chain=body[number].chain, joined_by="or")
        return self.hear(stage, Outline(givens, [*body[:number], link, *body[number + 1 :]]))[
            number
        ]

    def hear(self, stage: Stage, edited: Outline | None = None) -> dict[int, Ruling]:
        readings = readings_of(self.problem, edited, stage, self._work)
        self.conventions |= dict.fromkeys(readings[0].plan.builder.conventions)
        rulings = [Judge(x.plan, self.problem.seed, self.budget).rulings() for x in readings]
        return {n: _agreed(readings, [own[n] for own in rulings], n) for n in stage.steps or ()}


def as_premise(link: Link) -> Link:
    """As a hypothesis that defines nothing, even if it opens with a new name."""
    sign = leaf("sign", SET_TO, link.sign.span) if link.sign.text == "=" else link.sign
    return replace(link, sign=sign, others=tuple(map(as_premise, link.others)))


def _agreed(readings: list[Reading], rulings: list[Ruling], number: int) -> Ruling:
    readings, rulings = _plausible(readings, rulings)
    first, claim = rulings[0], readings[0].plan.claims[number]
    for reading, ruling in zip(readings, rulings, strict=True):
        if reading.plan.claims[number].error:
            return ruling
    for reading, ruling in zip(readings, rulings, strict=True):
        if ruling.verdict != first.verdict and reading.reason:
            return Ruling(
                "error", _with_layouts(reading.reason, readings, rulings, claim), judge=first.judge
            )
    if first.verdict == "refuted" and (doubt := _doubt_from_words(claim.link, readings[0].plan)):
        return Ruling("error", doubt, judge=first.judge)
    if first.verdict in ("holds", "refuted"):
        for doubt in _lookalikes(claim.link, readings[0].plan, first):
            return Ruling("error", doubt, judge=first.judge, at_face_value=first)
    return first


def _lookalikes(link: Link, plan: Plan, ruling: Ruling) -> Iterator[Diagnostic]:
    """In the step, or in a hypothesis of its block."""
    is_clash = bool(ruling.failed and ruling.failed[1].clash)
    for written in (link, *plan.usage.hypotheses):
        seen = Seen(written, link, plan.usage, is_clash and written is link)
        for table in LOOKALIKES:
            yield from table.found_in(seen, ruling.verdict == "refuted")


def _doubt_from_words(link: Link, plan: Plan) -> Diagnostic | None:
    """Why a step that is false as it stands may not have been claimed so."""
    if link.hedged:
        message = "this relation may be meant as a condition, and as a claim it is false"
        hint = "move a hypothesis to a `given:` line, or put `\\text{and}` before a claim"
    elif link.proviso and not _is_assumed(link.proviso, plan):
        message = f"this is false in general, and the words `{link.proviso}` are not read"
        hint = "say them as maths on a `given:` line, as in `n := 2k` or `x > 0`"
    else:
        return None
    return Diagnostic("side-condition", message, link.extent, (hint,))


def _is_assumed(words: str, plan: Plan) -> bool:
    """Whether they only repeat a hypothesis, as "for positive t" does after `t > 0`."""
    said = re.search(r"(?<!non)(?<!non-)positive \$?(\\?\w+)\W*$", words)
    return bool(said and any(x.tex == f"{said[1]} > 0" for x in plan.usage.hypotheses))


def _plausible(
    readings: list[Reading], rulings: list[Ruling]
) -> tuple[list[Reading], list[Ruling]]:
    """Without the readings that do not fit, where a lenient guess has another that does."""
    if len(readings) == 1:
        return readings, rulings
    fits = [x.verdict != "error" and not (x.failed and x.failed[1].clash) for x in rulings]
    fitting = {x.plan.firm_answers for x, fit in zip(readings, fits, strict=True) if fit}
    kept = [n for n, x in enumerate(readings) if fits[n] or x.plan.firm_answers not in fitting]
    return [readings[n] for n in kept], [rulings[n] for n in kept]


def _with_layouts(
    reason: Diagnostic, readings: list[Reading], rulings: list[Ruling], claim: Claim
) -> Diagnostic:
    if reason.code != "layout":
        return reason
    holding = [
        x.plan.layout_taken
        for x, ruling in zip(readings, rulings, strict=True)
        if ruling.verdict == "holds"
    ]
    hints = [f"it holds in {' and '.join(dict.fromkeys(holding))} layout"] * bool(holding)
    return replace(reason, span=claim.link.extent, hints=(*hints, *reason.hints))
