"""Signs that an edit which mends a step only undoes what its author meant to do there."""

from collections import Counter

from mdx_checks.audit import terms
from mdx_checks.audit.attempts import Attempt, restatements
from mdx_checks.audit.slips.false_step import (
    MIDDLING,
    OFTEN_MEANT,
    SMALL,
    TELLING,
    FalseStep,
    size_of,
)
from mdx_checks.core.context import names
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.model.problem import RepairKind


class Mending:
    """`old` and `new` are the edited side, and `before` and `after` count its symbols."""

    def __init__(self, false: FalseStep, attempt: Attempt, kind: RepairKind, mended: Link) -> None:
        self.false, self.attempt, self.kind, self.mended = false, attempt, kind, mended
        self.step = step = attempt.step
        self.is_left = step.left.tex != mended.left.tex
        self.old, self.new = (
            (step.left, mended.left) if self.is_left else (step.right, mended.right)
        )
        self.before, self.after = terms.symbols_in(self.old), terms.symbols_in(self.new)

    def shows_slip(self) -> bool:
        return not (
            self._is_too_little()
            or self._would_mend_anything()
            or self._stands_for_a_hypothesis()
            or self._leaves_nothing_said()
            or self._edits_a_fact()
            or self._rests_on_a_function()
            or (
                self._is_substitution()
                if self.kind in ("letter", "index")
                else self._moves_a_symbol()
            )
        )

    def _is_too_little(self) -> bool:
        """For so small a step, with so little round it."""
        false, kind = self.false, self.kind
        if kind in OFTEN_MEANT and false.size <= SMALL:
            return True
        if kind == "relation" and not (
            self.step.sign.text != "=" and false.support and false.is_display
        ):
            return True
        if not false.is_weak:
            return False
        is_plain = kind in TELLING or (kind == "factor" and self.before == self.after)
        is_among_rows = (
            false.is_display and sum(len(x.links) for x in false.around.chain.passage.chains) > 1
        )
        return (
            (size_of(self.step) < MIDDLING and not (is_among_rows and kind in ("sign", "number")))
            or not (is_plain or false.is_in_chain)
            or (kind in OFTEN_MEANT and self.before.keys() != self.after.keys())
        )

    def _would_mend_anything(self) -> bool:
        """A long insertion, a factor of 0, or a term that takes another away."""
        growth = terms.size(self.new) - terms.size(self.old)
        adds_zero = terms.leaves(self.new)["0"] > terms.leaves(self.old)["0"]
        is_set_to_zero = "0" in (self.step.left.tex, self.step.right.tex) and bool(self.before)
        is_miscopied = self.kind in ("sign", "power") and bool(self.attempt.facts)
        return (
            growth > (SMALL // 2 if self.kind == "factor" else SMALL)
            or (self.kind == "number" and adds_zero and "matrix" not in self.old.tex)
            or (_cancels(self.new) and not _cancels(self.old))
            or (is_set_to_zero and not (is_miscopied or self.false.support))
        )

    def _stands_for_a_hypothesis(self) -> bool:
        """That the capitals are numbers, a letter is whole or positive, or a shape is otherwise."""
        if self.kind in ("order", "transpose"):
            arrays = (x in self.false.usage.arrays or names.is_bold(x) for x in self.before)
            if not (any(arrays) or self.attempt.givens):
                return True
        if self.kind == "operator":
            adds_bars = self.new.tex.count("|") > self.old.tex.count("|")
            has_identity = names.IDENTITIES & terms.leaves(self.old).keys()
            if adds_bars or has_identity or self.attempt.is_part:
                return True
        return "\\lfloor" in self.step.tex and self.kind not in TELLING

    def _leaves_nothing_said(self) -> bool:
        """The edit took away the one change that the step makes."""
        left, right = self.mended.left, self.mended.right
        is_same = terms.spelling(left) == terms.spelling(right)
        is_rearranged = terms.leaves(left) == terms.leaves(right)
        return (
            (is_same and not (self.kind in TELLING and self.false.support))
            or (is_rearranged and (self.kind in OFTEN_MEANT or size_of(self.step) < SMALL))
            or bool(restatements(self.attempt.givens, self.mended))
        )

    def _edits_a_fact(self) -> bool:
        """A fact was written in on the left, and the step may be another case of it."""
        written_in = (x for x in self.attempt.facts if x not in self.attempt.givens)
        return self.is_left and any(
            x.link.left.tex in self.false.around.step.left.tex for x in written_in
        )

    def _rests_on_a_function(self) -> bool:
        sides = (self.mended.left, self.mended.right)
        left, right = (self.false.unknown_calls(side, self.attempt) for side in sides)
        return left != right

    def _is_substitution(self) -> bool:
        gone, come = self.before - self.after, self.after - self.before
        changed = {*gone, *come}
        defined = self.false.defining(changed & self.attempt.unbalanced)
        vanished = self.before.keys() - self.after.keys() - terms.symbols_in(self.step.right).keys()
        return (
            any(changed <= fact.symbols for fact in defined)
            or _are_kin(gone, come)
            or (self.is_left and bool(vanished))
        )

    def _moves_a_symbol(self) -> bool:
        """One that comes or goes may be 0 or 1."""
        known = terms.symbols_in(self.step.left, self.step.right).keys()
        moved = {*(self.before - self.after), *(self.after - self.before)}
        return bool(moved & self.attempt.unbalanced or self.after.keys() - known)


def _are_kin(gone: Counter[str], come: Counter[str]) -> bool:
    """A mean for its members, or an estimate for what it estimates, is seldom a slip."""
    if any(map(terms.is_member, gone)) != any(map(terms.is_member, come)):
        return True
    letters = [{names.letter_of(terms.stem(x)) for x in side} for side in (gone, come)]
    styles = [{(terms.stem(x), "^{*}" in x) for x in side} for side in (gone, come)]
    return letters[0] == letters[1] and styles[0] != styles[1]


def _cancels(side: Syntax) -> bool:
    """Whether a term is both added and taken away."""
    sums = ([x.tex for x in node.parts] for node in side.walk() if node.kind == "sum")
    return any("-" + term in written for written in sums for term in written)
