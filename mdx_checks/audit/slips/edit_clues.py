"""Whether an edit that mends a step undoes a slip, or only what its author meant to do there."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from mdx_checks.audit import terms
from mdx_checks.audit.attempts import restatements
from mdx_checks.audit.facts import Fact
from mdx_checks.audit.slips.clues import VETO, Clues
from mdx_checks.audit.slips.false_step import MIDDLING, SMALL, FalseStep
from mdx_checks.core.context import names
from mdx_checks.core.context.heads import is_numeral
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.model.problem import RepairKind

_UNDOING = re.compile(r"1 - (?:\\left)?\(1 - |\(\\sqrt\{.*?\)\^\{2\}")
# In letters, numbers and signs.
_SHORT = 2
# On the scale of a miscopy's likelihood.
_SOME_ECHO, _LONG_ECHO = 3, 8


@dataclass(frozen=True)
class Mending:
    """An edit that turns `step` into `mended`, which holds given the attempt's facts.

    One that restores what stands nearby has a `likelihood`. It `is_seconded` if the judge and the
    search for miscopies each found an edit, and `has_rival` if a hypothesis would mend it too.
    """

    false: FalseStep
    kind: RepairKind
    step: Link
    mended: Link
    advice: str
    likelihood: int = 0
    is_seconded: bool = False
    has_rival: bool = False
    mends_next: bool = False

    @property
    def is_left(self) -> bool:
        return self.step.left.tex != self.mended.left.tex

    @property
    def sides(self) -> tuple[Syntax, Syntax]:
        """The edited side, before and after."""
        if self.is_left:
            return self.step.left, self.mended.left
        return self.step.right, self.mended.right

    @cached_property
    def symbols(self) -> tuple[Counter[str], Counter[str]]:
        """Those that go, and those that come."""
        before, after = map(terms.symbols_in, self.sides)
        return before - after, after - before

    @cached_property
    def length(self) -> int:
        """How many letters, numbers and signs it takes out or puts in."""
        before, after = map(terms.leaves, self.sides)
        return max((before - after).total(), (after - before).total())

    @cached_property
    def work(self) -> int:
        """In how many of those the sides of the mended step differ."""
        left, right = terms.leaves(self.mended.left), terms.leaves(self.mended.right)
        return (left - right).total() + (right - left).total()

    @property
    def equations(self) -> list[Fact]:
        return [fact for fact in self.false.attempt.facts if fact.kind != "trait"]


OF_EDIT = Clues[Mending]()


@OF_EDIT.worth(6)
def _changes_a_sign(edit: Mending) -> bool:
    """An author means to drop a term or to rename a letter far more often."""
    return edit.kind == "sign"


@OF_EDIT.worth(5)
def _mends_the_next_step_too(edit: Mending) -> bool:
    """One wrong row makes two steps false."""
    return edit.mends_next


@OF_EDIT.worth(3)
def _restores_an_echo(edit: Mending) -> bool:
    return edit.likelihood >= _SOME_ECHO


@OF_EDIT.worth(3)
def _restores_a_long_echo(edit: Mending) -> bool:
    return edit.likelihood >= _LONG_ECHO


@OF_EDIT.worth(3)
def _is_found_both_ways(edit: Mending) -> bool:
    return edit.is_seconded


@OF_EDIT.worth(2)
def _gives_a_plain_identity(edit: Mending) -> bool:
    """With no facts and no lone symbol, a small edit seldom fits by chance."""
    attempt = edit.false.attempt._replace(step=edit.mended)
    return not (edit.equations or attempt.unbalanced) and edit.work > 0 and edit.length <= _SHORT


@OF_EDIT.worth(1)
def _is_one_token(edit: Mending) -> bool:
    return edit.length <= 1


@OF_EDIT.worth(1)
def _changes_a_number(edit: Mending) -> bool:
    return edit.kind in ("number", "power", "limit") or (
        edit.kind == "factor" and not any(edit.symbols)
    )


@OF_EDIT.worth(1)
def _leaves_a_calculation(edit: Mending) -> bool:
    return edit.work >= SMALL


@OF_EDIT.worth(-1)
def _needs_an_equation(edit: Mending) -> bool:
    return bool(edit.equations)


@OF_EDIT.worth(-2)
def _changes_a_factor(edit: Mending) -> bool:
    """With all the parts of a step to choose from, some factor often fits by chance."""
    return edit.kind == "factor"


@OF_EDIT.worth(-2)
def _leaves_a_rearrangement(edit: Mending) -> bool:
    return not edit.work


@OF_EDIT.worth(-2)
def _moves_a_symbol(edit: Mending) -> bool:
    """One that comes or goes may be 0 or 1."""
    gone, come = edit.symbols
    is_lone = edit.false.attempt.unbalanced & {*gone, *come}
    return edit.kind not in ("letter", "index") and bool(is_lone)


@OF_EDIT.worth(-3)
def _is_long(edit: Mending) -> bool:
    return edit.length > SMALL


@OF_EDIT.worth(-3)
def _changes_a_modulus(edit: Mending) -> bool:
    old, new = (re.findall(r"mod\W*(\w[^ }]*)", side.tex) for side in edit.sides)
    return old != new


@OF_EDIT.worth(-3)
def _raises_a_whole_side(edit: Mending) -> bool:
    """That side may be 0 or 1."""
    old, new = edit.sides
    return edit.kind == "power" and new.kind == "script" and new.parts[0].unbracketed.tex == old.tex


@OF_EDIT.worth(-3)
def _undoes_an_operation(edit: Mending) -> bool:
    """As the root of a square does, or `1 - (1 - p)`."""
    old, new = (len(_UNDOING.findall(side.tex)) for side in edit.sides)
    return new > old


@OF_EDIT.worth(-3)
def _stands_for_symmetry(edit: Mending) -> bool:
    """It turns two indices round, or adds a transpose though the shapes fit without."""
    if edit.kind == "index":
        return not edit.length and terms.spelling(edit.sides[0]) != terms.spelling(edit.sides[1])
    fits = edit.false.tried.code != "shapes" and not edit.is_seconded
    return edit.kind == "transpose" and fits and len(edit.sides[1].tex) > len(edit.sides[0].tex)


@OF_EDIT.worth(-3)
def _leaves_the_sides_the_same(edit: Mending) -> bool:
    """It took away the one change that the step makes."""
    return terms.spelling(edit.mended.left) == terms.spelling(edit.mended.right)


@OF_EDIT.worth(-4)
def _changes_a_call(edit: Mending) -> bool:
    """It may make a product of what is a function, as `a^{-1}(y)` for `g^{-1}(y)` does."""
    old, new = (
        sorted(
            head.tex
            for head, after in side.side_by_side()
            if terms.symbol_of(head) and after.base.is_bracket("(", "[")
        )
        for side in edit.sides
    )
    return old != new


@OF_EDIT.worth(-5)
def _needs_a_shaky_fact(edit: Mending) -> bool:
    return not all(map(edit.false.is_firm, edit.false.attempt.facts))


@OF_EDIT.worth(-6)
def _a_hypothesis_would_do(edit: Mending) -> bool:
    return edit.has_rival


@OF_EDIT.worth(-6)
def _is_on_the_left(edit: Mending) -> bool:
    return edit.is_left


@OF_EDIT.worth(-6)
def _undoes_a_substitution(edit: Mending) -> bool:
    """The page defines the one letter by the other, or they differ only in style."""
    gone, come = edit.symbols
    if edit.kind not in ("letter", "index"):
        return False
    changed = {*gone, *come}
    defined = edit.false.defining(changed & edit.false.attempt.unbalanced)
    if any(changed <= fact.symbols for fact in defined):
        return True
    if any(map(terms.is_member, gone)) != any(map(terms.is_member, come)):
        return True
    letters = [{names.letter_of(terms.stem(x)).lower() for x in side} for side in (gone, come)]
    styles = [{(terms.stem(x), "^{*}" in x) for x in side} for side in (gone, come)]
    return letters[0] == letters[1] and styles[0] != styles[1]


@OF_EDIT.worth(-6)
def _takes_away(edit: Mending) -> bool:
    """Slips lose things more often than they add them."""
    return terms.size(edit.sides[1]) < terms.size(edit.sides[0])


@OF_EDIT.worth(-9)
def _changes_the_relation(edit: Mending) -> bool:
    return edit.kind in ("relation", "operator", "bracket")


@OF_EDIT.worth(VETO)
def _says_too_little(edit: Mending) -> bool:
    """By itself, such a step is a substitution, or an equation to solve, as `2x = 3x` is."""
    is_backed, is_small = edit.false.support or edit.mends_next, edit.false.size < MIDDLING
    if _leaves_the_sides_the_same(edit):
        return is_small or not is_backed
    if is_backed or not is_small:
        return False
    if restatements(edit.equations, edit.mended):
        return True
    if edit.equations:
        return edit.kind == "term" and is_numeral(edit.step.right)
    return edit.false.size < SMALL and (edit.is_left or not _changes_a_number(edit))


@OF_EDIT.worth(VETO)
def _stands_for_a_hypothesis(edit: Mending) -> bool:
    """That the capitals are numbers or symmetric, or that a letter is whole or positive."""
    false, (old, new) = edit.false, edit.sides
    if edit.kind in ("order", "transpose"):
        arrays = (x in false.usage.arrays or names.is_bold(x) for x in terms.symbols_in(old))
        return not (any(arrays) or false.attempt.givens)
    return new.tex.count("|") > old.tex.count("|") or new.tex.count("sqrt") > old.tex.count("sqrt")
