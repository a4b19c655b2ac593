"""The evidence that makes a false step a suspect.

Most false steps only lack context. So the evidence must be such as chance would rarely give: a
small edit that makes the step hold, or rows on both sides of it that agree with each other.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

from mdx_checks.audit import terms
from mdx_checks.audit.attempts import attempt_with
from mdx_checks.audit.chains import links_in
from mdx_checks.audit.slips.clues import ENOUGH
from mdx_checks.audit.slips.edit_clues import OF_EDIT, Mending
from mdx_checks.audit.slips.false_step import MIDDLING, FalseStep, size_of
from mdx_checks.audit.slips.miscopies import Originals
from mdx_checks.audit.slips.step_clues import OF_STEP
from mdx_checks.audit.trying import Tried, Trier
from mdx_checks.core.context.heads import is_numeral
from mdx_checks.core.latex.link import Link
from mdx_checks.model.audited import Assessment
from mdx_checks.model.problem import Formula, Repair

# Looking for an edit costs several times what judging does.
_MOST_ADVISED, _MOST_MISCOPIES, _LEAST_LIKELIHOOD = 3, 4, 1
# What an edit of each search can be hoped to add. A step that needs more is not worth that search.
_GOOD_MISCOPY, _GOOD_REPAIR = 9, 6
# What a mended step may gain by being tried with other facts than the false one was.
_OTHER_FACTS = 2
_ROW = "the expressions before and after its right side agree with each other, and it with neither"
# Two bare numbers that differ are said of something else, such as digits or labels.
_LEAST_CALCULATION = 3


class _Finding(NamedTuple):
    points: int
    false: FalseStep
    reason: str
    edit: str


class Suspicion(NamedTuple):
    """`failures` are the step with each attempt that refuted it, the likeliest first.

    `confirming` tries another step in its place.
    """

    failures: list[FalseStep]
    trier: Trier
    confirming: Callable[[Link], Tried | None]
    originals: Originals

    def assessment(self) -> Assessment | None:
        """None if the step is simply open."""
        points = [OF_STEP.total(x) for x in self.failures]
        likely = list(compress(self.failures, (x + _GOOD_MISCOPY >= ENOUGH for x in points)))
        if not likely:
            return None
        copied = self._copied(likely[0])
        is_advised = likely[0].tried.is_refuted and (copied or max(points) + _GOOD_REPAIR >= ENOUGH)
        advised = list(self._advised(likely)) if is_advised else []
        rival = next((y for x in advised for y in x.tried.result.repairs if not y.is_edit), None)
        best = max(self._findings(copied, advised, rival), key=lambda x: x.points, default=None)
        if best and best.points >= ENOUGH:
            return self._suspect(best)
        if rival:
            return Assessment("open", rival.kind, f"the page does not say so, but {rival.advice}")
        return None

    def _advised(self, failures: list[FalseStep]) -> Iterator[FalseStep]:
        for false in failures[: 1 if terms.is_costly(failures[0].attempt.step) else _MOST_ADVISED]:
            tried = self.trier.tried(false.attempt, false.tried.presumed, advise=True)
            yield replace(false, tried=tried)

    def _findings(
        self, copied: Mending | None, advised: list[FalseStep], rival: Repair | None
    ) -> Iterator[_Finding]:
        fitted = [edit for false in advised if (edit := self._fitted(false))]
        for edit in filter(None, (copied, *fitted)):
            edit = replace(
                edit,
                is_seconded=bool(copied and fitted),
                has_rival=bool(rival),
                mends_next=self._mends_next(edit),
            )
            yield _Finding(_points(edit), edit.false, edit.kind, edit.advice)
        whole = next((x for x in self.failures if not x.attempt.is_variant), None)
        if whole and whole.tried.is_refuted and not rival and OF_STEP.total(whole) >= ENOUGH:
            if _is_wrong_arithmetic(whole):
                yield _Finding(OF_STEP.total(whole), whole, "number", "")
            elif self._is_bridged(whole):
                yield _Finding(OF_STEP.total(whole), whole, "row", _ROW)

    def _fitted(self, false: FalseStep) -> Mending | None:
        """The edit that the judge offers, with only the facts that the mended step needs."""
        tried, attempt = false.tried, false.attempt
        repair = next((x for x in tried.result.repairs if x.is_edit), None)
        mended = next(iter(links_in(Formula(repair.mended))), None) if repair else None
        if repair is None or mended is None:
            return None
        needed = self.trier.pruned(tried._replace(attempt=attempt._replace(step=mended))).attempt
        false = replace(false, tried=tried._replace(attempt=needed._replace(step=attempt.step)))
        return Mending(false, repair.kind, attempt.step, mended, repair.advice)

    def _copied(self, false: FalseStep) -> Mending | None:
        """An edit that restores what stands on the other side, in a fact or in a row nearby."""
        step = false.step
        for miscopy in self.originals.miscopies(step, _MOST_MISCOPIES, also_left=false.is_first):
            if miscopy.likelihood < _LEAST_LIKELIHOOD or not (mended := miscopy.mended(step)):
                continue
            edit = Mending(false, miscopy.change.kind, step, mended, "", miscopy.likelihood)
            at_best = replace(edit, is_seconded=True, mends_next=false.following is not None)
            if _points(at_best) + _OTHER_FACTS >= ENOUGH and (proof := self.confirming(mended)):
                tried = self.trier.tried(attempt_with(step, proof.attempt.facts), proof.presumed)
                if tried.holds:
                    return None  # The facts mend it, and the edit does nothing.
                false = replace(false, tried=tried) if tried.is_refuted else false
                return replace(edit, false=false, advice=miscopy.advice)
        return None

    def _mends_next(self, edit: Mending) -> bool:
        """Whether the next step is false as it stands, and holds from the mended row."""
        following = edit.false.following
        if following is None or edit.is_left or edit.false.attempt.is_variant:
            return False
        return self.confirming(replace(following, left=edit.mended.right)) is not None

    def _is_bridged(self, false: FalseStep) -> bool:
        """Whether the rows before and after agree by calculation, and with no further facts."""
        step, following, attempt = false.step, false.following, false.attempt
        if following is None or {step.sign.text, following.sign.text} != {"="}:
            return False
        row = attempt.step.right
        is_named = (
            attempt.unbalanced & terms.symbols_in(row).keys()
            or terms.is_head(step.right)
            or false.size < MIDDLING
        )
        if (
            is_named
            or is_numeral(row)
            or false.defining(attempt.unbalanced)
            or false.tried.code == "shapes"
        ):
            return False
        if (bridge := self.confirming(replace(step, right=following.right))) is None:
            return False
        left, right = bridge.attempt.step.left, bridge.attempt.step.right
        is_calculated = terms.spelling(left) != terms.spelling(right) and not is_numeral(right)
        return is_calculated and {*bridge.attempt.facts} <= {*attempt.facts}

    def _suspect(self, finding: _Finding) -> Assessment:
        tried, edit = finding.false.tried, finding.edit
        attempt, why = tried.attempt, tried.result.diagnostic
        fault = (
            "is false" if tried.is_refuted or not why else f"cannot be confirmed ({why.message})"
        )
        message = f"this step {fault}"
        if attempt.is_part:
            message = f"the sides differ only in `{attempt.step.tex}`, which {fault}"
        for number, call in attempt.renamed:
            edit = edit.replace(number, call)
            message += f", with `{number}` for `{call}`"
        example = self.trier.tried(attempt, tried.presumed, advise=True).result.counterexample
        grounds, reason = tried.grounds, finding.reason
        return Assessment(
            "suspect", reason, message, grounds, tried.presumed, edit, example, finding.points
        )


def _points(edit: Mending) -> int:
    return OF_STEP.total(edit.false) + OF_EDIT.total(edit)


def _is_wrong_arithmetic(false: FalseStep) -> bool:
    """Between numbers, the edit is to write the right one."""
    step = false.step
    has_list = {any(x.kind == "list" for x in side.walk()) for side in (step.left, step.right)}
    is_calculation = len(has_list) == 1 and size_of(step) >= _LEAST_CALCULATION
    is_plain = is_numeral(step.left) and is_numeral(step.right) and step.sign.text == "="
    return is_plain and is_calculation and false.tried.code == "refuted"
