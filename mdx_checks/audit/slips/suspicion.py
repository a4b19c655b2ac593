"""The evidence that makes a false step a suspect.

Most false steps only lack context. So the evidence must be such as chance would rarely give: a
small edit that makes the step hold, or rows on both sides of it that agree with each other.
"""

from collections.abc import Callable
from typing import NamedTuple

from mdx_checks.audit import terms
from mdx_checks.audit.chains import links_in
from mdx_checks.audit.slips.edit_doubts import Mending
from mdx_checks.audit.slips.false_step import (
    LARGE,
    MIDDLING,
    OFTEN_MEANT,
    SMALL,
    TELLING,
    FalseStep,
    size_of,
)
from mdx_checks.audit.slips.step_doubts import may_be_slip
from mdx_checks.audit.trying import Tried, Trier
from mdx_checks.core.context.heads import is_numeral
from mdx_checks.model.audited import Assessment
from mdx_checks.model.problem import Formula, Repair

# Looking for an edit costs several times what judging does.
_MOST_ADVISED = 3
_ROW = "the expressions before and after its right side agree with each other, and it with neither"
_NEIGHBOUR_STRENGTH, _MOST_NEIGHBOURS = 20, 2
# Two bare numbers that differ are said of something else, such as digits or labels.
_LEAST_CALCULATION = 3


class Suspicion(NamedTuple):
    """`bridged` tries the step's left side against the right side of the next step."""

    false: FalseStep
    trier: Trier
    bridged: Callable[[], Tried | None]

    def assessment(self, tries: list[Tried]) -> Assessment | None:
        """None if the step is simply open."""
        step = self.false.around.step
        likely = [x for x in tries if x.is_refuted and may_be_slip(self.false, x)]
        likely.sort(
            key=lambda x: (len(x.attempt.unbalanced), x.attempt.is_variant, len(x.attempt.facts))
        )
        for tried in likely[: 1 if terms.is_costly(step) else _MOST_ADVISED]:
            advised = self.trier.tried(tried.attempt, tried.presumed, advise=True)
            repairs = advised.result.repairs
            if other := next((x for x in repairs if x.kind in ("hypothesis", "layout")), None):
                message = f"the page does not say so, but {other.advice}"
                return Assessment("open", other.kind, message)
            if repairs and repairs[0].is_edit and (found := self._by_edit(advised, repairs[0])):
                return found
        whole = next((x for x in likely if not x.attempt.is_variant and x.code == "refuted"), None)
        if whole and is_numeral(step.left) and is_numeral(step.right):
            return self._by_arithmetic(whole)
        return self._by_neighbours(whole) if whole else None

    def _by_edit(self, tried: Tried, repair: Repair) -> Assessment | None:
        false, attempt, kind = self.false, tried.attempt, repair.kind
        mended = next(iter(links_in(Formula(repair.mended))), None)
        if mended is None or not Mending(false, attempt, kind, mended).shows_slip():
            return None
        # Only the facts that the mended step needs have a part in the finding.
        needed = self.trier.pruned(tried._replace(attempt=attempt._replace(step=mended))).attempt
        shaky = [fact for fact in needed.facts if not false.is_firm(fact)]
        is_telling = kind in TELLING and false.is_in_chain and false.size > SMALL
        if shaky and not (
            is_telling
            and all(false.around.is_displayed(x) and not terms.is_name(x.link.right) for x in shaky)
        ):
            return None
        is_leaning = any(x.kind != "trait" and x not in false.around.cited for x in needed.facts)
        stands_out = false.support or (false.is_tidy and false.size >= MIDDLING)
        if kind in OFTEN_MEANT and is_leaning and not stands_out:
            return None
        tried = tried._replace(attempt=needed._replace(step=attempt.step))
        return self._suspect(tried, kind, repair.advice)

    def _by_arithmetic(self, tried: Tried) -> Assessment | None:
        """Between numbers, the edit is to write the right one."""
        step = tried.attempt.step
        has_list = {any(x.kind == "list" for x in side.walk()) for side in (step.left, step.right)}
        if step.sign.text != "=" or len(has_list) > 1 or size_of(step) < _LEAST_CALCULATION:
            return None
        return self._suspect(tried, "number", "")

    def _by_neighbours(self, tried: Tried) -> Assessment | None:
        """If the rows before and after agree by calculation, and with no further facts."""
        attempt, row = tried.attempt, tried.attempt.step.right
        is_named = attempt.unbalanced & terms.symbols_in(row).keys()
        if is_named or is_numeral(row) or self.false.defining(attempt.unbalanced):
            return None
        if (bridge := self.bridged()) is None:
            return None
        left, right = bridge.attempt.step.left, bridge.attempt.step.right
        is_calculated = terms.spelling(left) != terms.spelling(right) and not is_numeral(right)
        if is_calculated and {*bridge.attempt.facts} <= {*attempt.facts}:
            return self._suspect(tried, "row", _ROW)
        return None

    def _suspect(self, tried: Tried, reason: str, edit: str) -> Assessment:
        attempt, example = tried.attempt, tried.result.counterexample
        message = "this step is false"
        if attempt.is_part:
            message = f"the sides differ only in `{attempt.step.tex}`, which is false"
        for number, call in attempt.renamed:
            edit = edit.replace(number, call)
            message += f", with `{number}` for `{call}`"
        leanings = len(attempt.facts) + attempt.is_variant + (reason in OFTEN_MEANT)
        strength = min(size_of(attempt.step), LARGE) - SMALL * leanings
        strength += _NEIGHBOUR_STRENGTH * min(self.false.support, _MOST_NEIGHBOURS)
        return Assessment(
            "suspect", reason, message, tried.grounds, tried.presumed, edit, example, strength
        )
