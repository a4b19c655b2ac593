"""A false step, with all that tells for or against its being a slip."""

from collections.abc import Sequence, Set
from dataclasses import dataclass

from mdx_checks.audit import terms
from mdx_checks.audit.attempts import Attempt, Surroundings
from mdx_checks.audit.facts import NOT_FUNCTIONS, Fact
from mdx_checks.audit.presuming import PageUsage
from mdx_checks.audit.trying import Tried
from mdx_checks.core.context.heads import is_numeral
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.syntax import Syntax

# In symbols and numbers. A small step is one edit from many things.
SMALL, MIDDLING = 6, 10
# In formulas: a name that has had several values keeps the latest for this long.
_NEAR = 6


def size_of(step: Link) -> int:
    return terms.size(step.left) + terms.size(step.right)


@dataclass(frozen=True)
class FalseStep:
    """`tried` refuted it, or found no value for it. `facts` are all the page's, later ones too.

    `support` counts the confirmed steps of its display. On a page that `is_tidy`, few steps are
    false, so that one which is stands out. `following` is the next step, if that is false too.
    """

    around: Surroundings
    tried: Tried
    usage: PageUsage
    facts: Sequence[Fact]
    support: int
    is_tidy: bool
    following: Link | None

    @property
    def step(self) -> Link:
        """As it is written."""
        return self.around.step

    @property
    def attempt(self) -> Attempt:
        return self.tried.attempt

    @property
    def size(self) -> int:
        return size_of(self.step)

    @property
    def is_first(self) -> bool:
        return self.step is self.around.chain.links[0]

    @property
    def is_display(self) -> bool:
        return self.around.written.maths.display

    def defining(self, symbols: Set[str]) -> list[Fact]:
        """What the page says anywhere that these stand for, which may make the difference."""
        values = (x for x in self.facts if x.kind == "value" and not is_numeral(x.link.right))
        return [fact for fact in values if fact.subjects & symbols]

    def is_firm(self, fact: Fact) -> bool:
        """Whether a fact is surely meant to hold here, and was not said of another case."""
        around, link = self.around, fact.link
        if link.sign.text == "\\perp" and fact.chain:
            return bool(fact.symbols & self.usage.arrays)  # Of numbers, it says "coprime".
        if fact.kind == "trait" or fact in (*around.cited, *around.beside, *around.previous()):
            return True
        if fact.kind == "inequality" or not terms.is_head(link.left):
            return False
        is_case = is_numeral(link.right) or terms.is_name(link.right)
        if is_case and not (around.is_displayed(fact) or self.is_tidy):
            return False
        rivals = {id(x.chain) for x in around.earlier if x.link.left.tex == link.left.tex}
        is_near = around.step.sign.span.formula - fact.formula <= _NEAR
        return len(rivals) == 1 or (is_near and not is_numeral(link.right))

    def unknown_calls(self, side: Syntax) -> set[str]:
        """Those of functions that neither the judge nor the attempt's facts know."""
        told = (x for fact in self.attempt.facts if fact.kind != "trait" for x in fact.symbols)
        known = NOT_FUNCTIONS.union(map(terms.stem, told))
        return {
            head.tex + bracket.base.tex
            for node in side.walk()
            for head, bracket in terms.calls_among(node)
            if terms.symbol_of(head) in self.usage.functions or bracket.base.is_bracket("[")
            if head.base.tex not in known
        }
