"""Whether a false step is a slip, or only leans on something that the page does not state.

Most false steps are the second kind. One is a suspect only on evidence that chance would rarely
give: a small edit that makes it hold, or rows on both sides of it that agree with each other.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from mdx_checks.audit import terms
from mdx_checks.audit.attempts import NOT_FUNCTIONS, Attempt, Surroundings, restatements
from mdx_checks.audit.chains import links_in
from mdx_checks.audit.facts import Fact
from mdx_checks.audit.presuming import PageUsage
from mdx_checks.audit.trying import Tried, Trier
from mdx_checks.core.context import names
from mdx_checks.core.context.heads import is_numeral
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.model.audited import Assessment
from mdx_checks.model.problem import Counterexample, Formula, Repair

_MOST_ADVISED = 2
# A slip brings in one wrong letter for one right one.
_MOST_UNBALANCED = 2
# In symbols and numbers. A smaller step is one edit from many things, and a large one from few.
_SMALL, _LARGE = 6, 24
# A decimal that is nearer than this has been rounded.
_ROUNDING = 0.06
_OTHER_ARITHMETIC = re.compile(
    r"mod\b|modul|\\equiv|≡|[取模]模|模意义|同余|합동|\bxor\b|异或|进制", re.IGNORECASE
)
_ROW = "the expressions before and after its right side agree with each other, and it with neither"
_NEIGHBOUR_STRENGTH = 20


@dataclass(frozen=True)
class Suspicion:
    """`facts` are all the page's, later ones too. `support` counts the chain's confirmed steps."""

    trier: Trier
    usage: PageUsage
    facts: Sequence[Fact]
    around: Surroundings
    support: int

    def assessment(
        self, tries: list[Tried], bridged: Callable[[], Tried | None]
    ) -> Assessment | None:
        likely = [x for x in tries if x.is_refuted and not any(self._doubts(x))]
        likely.sort(
            key=lambda x: (len(x.attempt.unbalanced), x.attempt.is_variant, len(x.attempt.facts))
        )
        for tried in likely[:_MOST_ADVISED]:
            advised = self.trier.tried(tried.attempt, tried.presumed, advise=True)
            repairs = advised.result.repairs
            if other := next((x for x in repairs if x.kind in ("hypothesis", "layout")), None):
                return Assessment(
                    "open", other.kind, f"the page does not say so, but {other.advice}"
                )
            if (
                repairs
                and repairs[0].is_edit
                and not any(self._edit_doubts(tried.attempt, repairs[0]))
            ):
                return self._suspect(advised, repairs[0].kind, repairs[0].advice)
        whole = next((x for x in likely if not x.attempt.is_variant and x.code == "refuted"), None)
        if (
            whole
            and not whole.attempt.unbalanced
            and (bridge := bridged())
            and self._isolates(bridge, whole)
        ):
            return self._suspect(whole, "row", _ROW)
        return None

    def _doubts(self, tried: Tried) -> Iterator[bool]:
        """Signs that the step was never meant as an identity, or was not judged as it was meant."""
        around, attempt = self.around, tried.attempt
        step, chain = around.step, around.chain
        yield around.is_restated or step.hedged or bool(chain.passage.omitted)
        yield len(attempt.unbalanced) > _MOST_UNBALANCED
        yield bool(_OTHER_ARITHMETIC.search(around.written.lead_in + around.written.maths.tex))
        yield "." in step.tex.replace("\\left.", "") and _is_rounded(tried.result.counterexample)
        yield "\\%" in around.written.maths.tex
        # A name that the page defines somewhere may be what makes the difference.
        yield any(
            x.kind == "value" and x.subjects & attempt.unbalanced and not is_numeral(x.link.right)
            for x in self.facts
        )
        yield attempt.is_part and _is_argument(attempt.step, step)
        is_set_to = is_numeral(step.right) != is_numeral(step.left)
        yield is_set_to and _size(attempt.step) < _SMALL + 2
        yield any(not self._is_firm(fact) for fact in attempt.facts)
        if len(chain.links) == 1 and not self._follows_on(attempt):
            yield from self._doubts_alone(attempt)

    def _follows_on(self, attempt: Attempt) -> bool:
        """Whether the step is a row of a calculation, and was tried as following the row above."""
        around = self.around
        above = [fact for fact in around.previous() if fact in attempt.facts]
        if not (above and above[0].chain and around.written.maths.display):
            return False
        is_arrowed = around.chain.links[0].connective not in ("", "\\land")
        is_below = above[0].chain.passage is around.chain.passage
        return (is_arrowed or is_below) and _size(around.step) >= _SMALL

    def _is_firm(self, fact: Fact) -> bool:
        """Whether a fact is surely meant to hold here, and was not said of another case."""
        around = self.around
        if fact.link.sign.text == "\\perp" and fact.chain:
            return bool(fact.symbols & self.usage.arrays)  # Of numbers, it says "coprime".
        if fact in around.cited or fact.kind == "trait" or fact in around.previous():
            return True
        if fact.kind == "inequality" or not terms.is_head(fact.link.left):
            return False
        rivals = {id(x.chain) for x in around.earlier if x.link.left.tex == fact.link.left.tex}
        return len(rivals) == 1 or not is_numeral(fact.link.right)

    def _doubts_alone(self, attempt: Attempt) -> Iterator[bool]:
        """With no chain round it, a relation is more often a condition or a new case."""
        step, is_large = self.around.step, _size(self.around.step) >= _LARGE
        is_display = self.around.written.maths.display
        yield step.sign.text != "=" and not (is_display and _size(step) > _SMALL)
        yield bool(attempt.unbalanced) and _size(step) < 2 * _SMALL
        yield attempt.is_variant and not is_large
        yield _size(step) < 4 and not attempt.facts and not is_numeral(step.left)
        for fact in attempt.facts:
            is_said_again = terms.leaves(fact.link.left) == terms.leaves(step.left)
            is_equation = fact.kind == "equation" and not terms.is_head(fact.link.left)
            yield (is_said_again or is_equation) and not (is_large and is_display)

    def _edit_doubts(self, attempt: Attempt, repair: Repair) -> Iterator[bool]:
        """Signs that the edit only undoes what the author meant to do in this step."""
        step = attempt.step
        yield repair.kind == "relation" and step.sign.text == "="
        symbols = terms.symbols_in(step.left, step.right)
        has_arrays = any(x in self.usage.arrays or names.is_bold(x) for x in symbols)
        yield repair.kind in ("order", "transpose") and not (has_arrays or attempt.givens)
        for mended in links_in(Formula(repair.mended))[:1] if repair.mended else ():
            yield terms.spelling(mended.left) == terms.spelling(mended.right)
            is_rearranged = terms.leaves(mended.left) == terms.leaves(mended.right)
            yield is_rearranged and (repair.kind in ("term", "letter") or _size(step) < _SMALL)
            yield bool(restatements(attempt.givens, mended))
            # The left side is then a fact's own text, and the step may be another case of it.
            yield (
                step.left.tex != self.around.step.left.tex
                and step.left.tex != mended.left.tex
                and not attempt.is_variant
                and repair.kind == "term"
            )
            yield self._unknown_calls(mended.left, attempt) != self._unknown_calls(
                mended.right, attempt
            )

    def _unknown_calls(self, side: Syntax, attempt: Attempt) -> set[str]:
        """If the sides differ in these, the step rests on what the functions are."""
        known = {symbol for x in attempt.givens if x.kind != "trait" for symbol in x.symbols}
        return {
            head.tex + bracket.base.tex
            for node in side.walk()
            for head, bracket in terms.calls_among(node)
            if terms.symbol_of(head) in self.usage.functions - known
            and head.base.tex not in NOT_FUNCTIONS
        }

    def _isolates(self, bridge: Tried, tried: Tried) -> bool:
        """Whether the rows before and after agree by calculation, and with no further facts."""
        step = bridge.attempt.step
        is_calculated = terms.spelling(step.left) != terms.spelling(step.right)
        return (
            is_calculated
            and not any(map(is_numeral, (step.right, tried.attempt.step.right)))
            and {*bridge.attempt.facts} <= {*tried.attempt.facts}
        )

    def _suspect(self, tried: Tried, reason: str, edit: str) -> Assessment:
        attempt = tried.attempt
        for number, call in attempt.renamed:
            edit = edit.replace(number, call)
        message = "this step is false"
        if attempt.is_part:
            message = f"the sides differ only in `{attempt.step.tex}`, which is false"
        message += "".join(f", with `{number}` for `{call}`" for number, call in attempt.renamed)
        strength = min(_size(attempt.step), _LARGE) + _NEIGHBOUR_STRENGTH * min(self.support, 2)
        strength -= _SMALL * (
            len(attempt.facts) + attempt.is_variant + (reason in ("term", "letter"))
        )
        return Assessment(
            "suspect",
            reason,
            message,
            tried.grounds,
            tried.presumed,
            edit,
            tried.result.counterexample,
            strength,
        )


def _size(step: Link) -> int:
    return terms.size(step.left) + terms.size(step.right)


def _is_argument(part: Link, whole: Link) -> bool:
    """A function may well have one value at two places."""
    calls = (bracket for node in whole.left.walk() for _, bracket in terms.calls_among(node))
    return any(part.left.tex in x.tex and x.base.tex not in whole.right.tex for x in calls)


def _is_rounded(example: Counterexample | None) -> bool:
    if example and example.left and example.right:
        with suppress(ValueError):
            left, right = (
                [complex(x.replace("i", "j")) for row in side.rows for x in row]
                for side in (example.left, example.right)
            )
            gap = max(abs(a - b) for a, b in zip(left, right, strict=True))
            return gap <= _ROUNDING * max(map(abs, left + right))
    return True
